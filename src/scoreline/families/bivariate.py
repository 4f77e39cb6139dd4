"""Karlis and Ntzoufras (2003): each side's own Poisson goals, plus a Poisson count for both.

P(x, y) = exp(−c) · Poisson(x; λ) · Poisson(y; μ) · Σₖ C(x, k) C(y, k) k! (c / λμ)ᵏ
"""

from math import log

from scoreline.arrays import Floats
from scoreline.compiled import kernel
from scoreline.families.base import Family, Shape
from scoreline.families.poisson import fill_poisson, with_rates


class SharedGoals(Family):
    """The covariance is c = s², so that none at all is an ordinary optimum in s."""

    name = "bivariate-poisson"
    _overwrites = True
    shapes = (Shape("covariance", start=0.25, prior_mean=0.0, prior_sd=0.5),)

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        _share(goals, linear, value, with_rates(linear, slope), curvature)

    def natural(self, shape: Floats) -> Floats:
        return shape**2

    def means(self, rates: Floats, shape: Floats) -> Floats:
        return rates + self.natural(shape)


@kernel
def _share(goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats) -> None:
    fill_poisson(goals, linear, value, slope, curvature)
    for i in range(len(value)):
        x, y, s = goals[0, i], goals[1, i], linear[2, i]
        per_rate = 1 / (curvature[0, 0, i] * curvature[1, 1, i])
        z, z_by_s = s * s * per_rate, 2 * s * per_rate
        # The sum as a polynomial in z, with two derivatives, by Horner's rule.
        total, first, second = 1.0, 0.0, 0.0
        for k in range(int(min(x, y)), 0, -1):
            ratio = (x - k + 1) * (y - k + 1) / k
            second = ratio * (z * second + 2 * first)
            first = ratio * (z * first + total)
            total = 1 + ratio * z * total
        first /= total
        second = second / total - first * first
        bend = first + z * second
        value[i] += log(total) - s * s
        for side in range(2):
            slope[side, i] -= z * first
            curvature[side, side, i] -= z * bend
            curvature[side, 2, i] = z_by_s * bend
        curvature[0, 1, i] = -z * bend
        slope[2, i] = z_by_s * first - 2 * s
        curvature[2, 2, i] = 2 - z_by_s * z_by_s * second - 2 * per_rate * first
