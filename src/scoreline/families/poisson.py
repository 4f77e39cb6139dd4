"""Two independent Poisson counts."""

from math import lgamma

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel
from scoreline.families.base import TAIL, Family, poisson_width

_BLOCK = 128  # matches worked on side by side, in vector instructions
_MOST = 1023.0  # goals
_LOG_FACTORIAL = np.array([lgamma(k + 1) for k in range(int(_MOST) + 1)])


class IndependentPoisson(Family):
    """Fractional goals, such as xG, make this a quasi-likelihood: right up to a constant."""

    name = "poisson"
    _overwrites = True

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        _log_poisson(goals, linear, value, with_rates(linear, slope), curvature)

    def grid(self, rates: Floats, shape: Floats, width: int) -> Floats:
        grid = np.empty((rates.shape[1], width, width))
        _fill_grids(*self._parts(rates, shape, width), np.empty(width), grid)
        return grid

    def expected(self, rates: Floats, shape: Floats, width: int, payoffs: Floats) -> Floats:
        """[match, payoff], for payoffs [payoff, score]: `grid` times them, without building it."""
        expected, payoffs = np.empty((rates.shape[1], len(payoffs))), np.ascontiguousarray(payoffs)
        _fill_expected(*self._parts(rates, shape, width), payoffs, np.empty(_BLOCK), expected)
        return expected

    def _parts(self, rates: Floats, shape: Floats, width: int) -> tuple[Floats, Floats, Floats]:
        """The rates, the factors, and room for `_fill_margins`."""
        rates = np.ascontiguousarray(rates)
        return rates, self.low_scores(rates, shape), np.empty((2, width + 1, _BLOCK))

    def low_scores(self, rates: Floats, shape: Floats) -> Floats:
        """Factors [home goals, away goals, match], for no goal and one."""
        return np.ones((2, 2, rates.shape[1]))

    def width(self, rates: Floats, shape: Floats) -> int:
        return poisson_width(float(rates.max(initial=1.0)))


def with_rates(linear: Floats, slope: Floats) -> Floats:
    """`slope`, with the two rates in its first rows, as `fill_poisson` takes it."""
    np.exp(linear[:2], slope[:2])  # NumPy's is several times as fast as a compiled loop's
    return slope


@inner
def fill_poisson(
    goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
) -> None:
    """The Poisson part, to which other families add. It leaves the rates on the diagonal."""
    for i in range(len(value)):
        x, y = goals[0, i], goals[1, i]
        value[i] = x * linear[0, i] + y * linear[1, i] - slope[0, i] - slope[1, i]
        value[i] -= (
            _LOG_FACTORIAL[np.uint32(min(x, _MOST))] + _LOG_FACTORIAL[np.uint32(min(y, _MOST))]
        )
    for side in range(2):
        for i in range(len(value)):
            curvature[side, side, i] = rate = slope[side, i]
            slope[side, i] = goals[side, i] - rate


_log_poisson = kernel(fill_poisson)


@inner
def _fill_margins(rates: Floats, margins: Floats) -> None:
    """[goals, match] for one side; the last row is for working.

    Each match ends at its own tail, so that its figures do not depend on its batch.
    """
    width = len(margins) - 1
    for i in range(len(rates)):
        margins[0, i] = margins[width, i] = 1.0
    for k in range(1, width):
        inverse, goals = 1 / k, float(k)
        for i in range(len(rates)):
            term = margins[k - 1, i] * (rates[i] * inverse)
            margins[k, i] = term * ((goals <= rates[i]) | (term > margins[width, i] * TAIL))
        for i in range(len(rates)):
            margins[width, i] += margins[k, i]
    for i in range(len(rates)):
        margins[width, i] = 1 / margins[width, i]
    for k in range(width):
        for i in range(len(rates)):
            margins[k, i] *= margins[width, i]


@kernel
def _fill_grids(rates: Floats, low: Floats, margins: Floats, away: Floats, grids: Floats) -> None:
    for i in range(len(grids)):
        at = i % _BLOCK
        for side in range(0 if at else 2):
            _fill_margins(rates[side][i : i + _BLOCK], margins[side])
        for y in range(len(away)):
            away[y] = margins[1, y, at]
        for x in range(len(away)):
            home = margins[0, x, at]
            for y in range(len(away)):
                grids[i, x, y] = home * away[y]
        for x in range(min(len(away), 2)):
            for y in range(min(len(away), 2)):
                grids[i, x, y] *= low[x, y, i]


@kernel
def _fill_expected(
    rates: Floats, low: Floats, margins: Floats, payoffs: Floats, sums: Floats, expected: Floats
) -> None:
    width = margins.shape[1] - 1
    for start in range(0, len(expected), _BLOCK):
        out = expected[start : start + _BLOCK]
        for side in range(2):
            _fill_margins(rates[side][start : start + _BLOCK], margins[side])
        for k in range(len(payoffs)):
            for i in range(len(out)):
                sums[i] = 0.0
            for x in range(width):
                for y in range(width):
                    paid = payoffs[k, x * width + y]
                    if paid != 0 and max(x, y) < 2:
                        factor = low[x, y][start:]
                        for i in range(len(out)):
                            sums[i] += paid * margins[0, x, i] * margins[1, y, i] * factor[i]
                    elif paid != 0:
                        for i in range(len(out)):
                            sums[i] += paid * margins[0, x, i] * margins[1, y, i]
            for i in range(len(out)):
                out[i, k] = sums[i]
