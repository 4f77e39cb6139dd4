"""Two independent negative binomial counts, each with mean λ and variance λ + αλ².

P(y) = λʸ / y! · (1 + αλ)^−(y + 1/α) · Π (1 + jα), over j below y
"""

from math import log, log1p

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import kernel
from scoreline.families.base import Family, Shape
from scoreline.families.poisson import fill_poisson, with_rates


class Overdispersion(Family):
    """α = s², so that Poisson goals are an ordinary optimum in s."""

    name = "negative-binomial"
    _overwrites = True
    shapes = (Shape("dispersion", start=0.15, prior_mean=0.0, prior_sd=0.4),)

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        _disperse(goals, linear, value, with_rates(linear, slope), curvature)

    def natural(self, shape: Floats) -> Floats:
        return shape**2

    def grid(self, rates: Floats, shape: Floats, width: int) -> Floats:
        # The sides are independent, so the first column and row give the rest.
        edges = np.kron(np.eye(2), np.arange(width)).astype(np.float64)
        margins = self.probabilities(edges, rates, shape).reshape(-1, 2, width)
        margins /= margins.sum(axis=2, keepdims=True)
        return margins[:, 0, :, None] * margins[:, 1, None, :]


@kernel
def _disperse(
    goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
) -> None:
    fill_poisson(goals, linear, value, slope, curvature)
    for i in range(len(value)):
        s = linear[2, i]
        alpha, by_alpha, by_alpha_twice = s * s, 0.0, 0.0
        for side in range(2):
            y, rate = goals[side, i], curvature[side, side, i]
            w = alpha * rate
            damp = 1 / (1 + w)
            # g = log(1 + w) / w and its derivatives; near zero, only their series are precise.
            if w < 1e-3:
                g = 1 - w * (1 / 2 - w * (1 / 3 - w * (1 / 4 - w / 5)))
                g1 = -1 / 2 + w * (2 / 3 - w * (3 / 4 - w * 4 / 5))
                g2 = 2 / 3 - w * (3 / 2 - w * 12 / 5)
            else:
                g = log1p(w) / w
                g1 = (damp - g) / w
                g2 = -(damp * damp + 2 * g1) / w
            product = 1.0
            for j in range(1, int(y)):
                product *= 1 + j * alpha
                if product > 1e200:
                    value[i], product = value[i] + log(product), 1.0
                term = j / (1 + j * alpha)
                by_alpha += term
                by_alpha_twice -= term * term
            value[i] += (log(product) if y > 1 else 0.0) - y * w * g - rate * (g - 1)
            by_alpha -= rate * (y * damp + rate * g1)
            by_alpha_twice += rate * rate * (y * damp * damp - rate * g2)
            slope[side, i] = (y - rate) * damp
            curvature[side, side, i] = rate * (1 + alpha * y) * damp * damp
            curvature[side, 2, i] = 2 * s * (y - rate) * rate * damp * damp
        slope[2, i] = 2 * s * by_alpha
        curvature[2, 2, i] = -2 * by_alpha - 4 * alpha * by_alpha_twice
