"""A share π of matches end 0-0 whatever the rates; the rest are independent Poisson."""

from math import exp, log

from scoreline.arrays import Floats
from scoreline.compiled import kernel
from scoreline.families.base import Family, Shape
from scoreline.families.poisson import fill_poisson, with_rates


class ZeroInflation(Family):
    """π = s² / (1 + s²), so that no inflation at all is an ordinary optimum in s."""

    name = "zero-inflated"
    _overwrites = True
    shapes = (Shape("inflation", start=0.1, prior_mean=0.0, prior_sd=0.3),)

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        _inflate(goals, linear, value, with_rates(linear, slope), curvature)

    def natural(self, shape: Floats) -> Floats:
        return shape**2 / (1 + shape**2)

    def means(self, rates: Floats, shape: Floats) -> Floats:
        return rates * (1 - self.natural(shape))


@kernel
def _inflate(
    goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
) -> None:
    fill_poisson(goals, linear, value, slope, curvature)
    last, log_scale = 0.0, 0.0
    for i in range(len(value)):
        s = linear[2, i]
        if s != last:
            last, log_scale = s, log(1 + s * s)
        scale = 1 / (1 + s * s)
        first, second = -2 * s * scale, 2 * (1 - s * s) * scale * scale
        if goals[0, i] == 0 and goals[1, i] == 0:
            poisson = exp(value[i])
            total = poisson + s * s
            share, by_s = poisson / total, 2 * s / total
            value[i] = log(total)
            first += by_s
            second += by_s * by_s - 2 / total
            curvature[0, 1, i] = -curvature[0, 0, i] * curvature[1, 1, i] * share * (1 - share)
            for side in range(2):
                rate = curvature[side, side, i]
                slope[side, i] = -rate * share
                curvature[side, side, i] = rate * share * (1 - rate * (1 - share))
                curvature[side, 2, i] = -rate * share * by_s
        value[i] -= log_scale
        slope[2, i], curvature[2, 2, i] = first, second
