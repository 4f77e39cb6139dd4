"""Means for bets that share match days, and corrections for multiple testing."""

from math import ceil, inf, isfinite, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from scoreline.arrays import Floats, Ints
from scoreline.errors import SettingError, check_range
from scoreline.scoring import clustered_mean

ALPHA = 0.05  # two-sided, so that luck alone puts an interval above zero one time in forty
POWER = 0.8
_LEAST_ERROR = 1e-9


class Mean(NamedTuple):
    """A mean with its 95% interval. With under two match days, all but the mean is NaN."""

    mean: float
    low: float
    high: float
    se: float
    days: int
    least: float = -inf  # what the mean cannot be below

    def corrected(self, trials: int) -> "Mean":
        """Bonferroni's interval, which holds for the best of that many trials, however related."""
        level = 1 - ALPHA / 2 / max(trials, 1)
        half = self.se * float(stdtrit(self.days - 1, level)) if self.days > 1 else nan
        return self._replace(low=max(self.mean - half, self.least), high=self.mean + half)

    @property
    def detectable(self) -> float:
        """The least true distance from zero that such an interval shows four times in five."""
        return (self.high - self.mean) + float(ndtri(POWER)) * self.se

    def __str__(self) -> str:
        if not isfinite(self.mean):
            return "not measured"
        # Values that are all the same, such as a few lost bets, say nothing about their spread.
        measured = self.days > 1 and self.se > _LEAST_ERROR
        spread = f" ({self.low:+.2%} to {self.high:+.2%})" if measured else ""
        return f"{self.mean:+.2%}{spread}"


def mean_by_day(
    values: Floats, day: Ints, weights: Floats | None = None, least: float = -inf
) -> Mean:
    """A weighted mean, whose error treats each match day as one observation."""
    if np.isnan(values).all():
        return Mean(nan, nan, nan, nan, 0)
    if weights is not None:
        mean = values @ weights / weights.sum()
        values = mean + (values - mean) * weights / weights.mean()
    found = clustered_mean(values, day)
    # The floor stops rounding noise in identical values from looking significant.
    se = max(found.error, _LEAST_ERROR) if found.clusters > 1 else nan
    return Mean(found.mean, nan, nan, se, found.clusters, least).corrected(1)


def bets_needed(edge: float, sd: float) -> int | None:
    """How many bets of this spread show a true edge four times in five. None without an edge."""
    if not (edge > 0 and isfinite(sd)):
        return None
    return max(1, ceil(float((ndtri(1 - ALPHA / 2) + ndtri(POWER)) * sd / edge) ** 2))


class FalsePositives(NamedTuple):
    trials: int
    expected: float
    at_least_one: float  # if the trials are independent


def false_positives(trials: int, alpha: float = ALPHA) -> FalsePositives:
    """The false positives to expect from some tests, if none has a real effect.

    Parameters
    ----------
    trials : int
        The number of tests.
    alpha : float
        Each one's significance level.

    Returns
    -------
    FalsePositives
        `expected` is their mean number, and `at_least_one` the chance of any.

    Examples
    --------
    >>> import scoreline as sl
    >>> round(sl.false_positives(144).expected, 1)
    7.2
    """
    check_range("The number of trials", trials, 0, np.inf)
    check_range("alpha", alpha, 0, 1)
    return FalsePositives(trials, trials * alpha, 1 - (1 - alpha) ** trials)


def adjust_p_values(p_values: ArrayLike, method: str = "holm") -> Floats:
    """Correct p-values for many tests.

    Parameters
    ----------
    p_values : array of float
        One for each test.
    method : {"holm", "bonferroni", "benjamini-hochberg"}
        The correction.

    Returns
    -------
    numpy.ndarray
        In the same order.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.adjust_p_values([0.01, 0.04]).tolist()
    [0.02, 0.04]
    """
    p = np.asarray(p_values, dtype=np.float64).ravel()
    if not np.all((p >= 0) & (p <= 1)):
        raise SettingError("A p-value lies between 0 and 1.")
    order, n = np.argsort(p), len(p)
    rank = np.arange(1, n + 1)
    methods = {
        "bonferroni": p[order] * n,
        "holm": np.maximum.accumulate(p[order] * (n + 1 - rank)),
        "benjamini-hochberg": np.minimum.accumulate((p[order] * n / rank)[::-1])[::-1],
    }
    if method not in methods:
        raise SettingError(f"{method!r} is not a correction. Use one of: {', '.join(methods)}.")
    return np.asarray(np.minimum(methods[method], 1)[np.argsort(order)])
