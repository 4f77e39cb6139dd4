"""Two independent Poisson counts."""

from math import lgamma

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel
from scoreline.families.base import TAIL, Family, poisson_width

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
        grid = np.zeros((rates.shape[1], width, width))
        _outer_product(rates, 1 / np.arange(1, width + 1), np.empty(width), np.empty(width), grid)
        return grid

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
        x, y = np.uint32(min(goals[0, i], _MOST)), np.uint32(min(goals[1, i], _MOST))
        value[i] = -_LOG_FACTORIAL[x] - _LOG_FACTORIAL[y]
    for side in range(2):
        for i in range(len(value)):
            curvature[side, side, i] = rate = slope[side, i]
            value[i] += goals[side, i] * linear[side, i] - rate
            slope[side, i] = goals[side, i] - rate


_log_poisson = kernel(fill_poisson)


@kernel
def _outer_product(
    rates: Floats, inverse: Floats, home: Floats, away: Floats, grid: Floats
) -> None:
    """Each match ends at its own tail, so its grid does not depend on its batch."""
    for i in range(len(grid)):
        rows, columns = _margin(rates[0, i], inverse, home), _margin(rates[1, i], inverse, away)
        for x in range(rows):
            share = home[x]
            for y in range(columns):
                grid[i, x, y] = share * away[y]


@inner
def _margin(rate: float, inverse: Floats, out: Floats) -> int:
    term, total, count = 1.0, 0.0, 0
    while count < len(out) and (count <= rate or term > total * TAIL):
        out[count] = term
        total += term
        term *= rate * inverse[count]
        count += 1
    scale = 1 / total
    for k in range(count):
        out[k] *= scale
    return count
