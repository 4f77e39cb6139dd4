"""Dixon and Coles (1997): P(x, y) = τ(x, y) · Poisson(x; λ) · Poisson(y; μ).

τ(0, 0) = 1 − λμρ    τ(0, 1) = 1 + λρ
τ(1, 0) = 1 + μρ     τ(1, 1) = 1 − ρ      and 1 elsewhere.
"""

from math import inf, log
from typing import Any

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner, kernel
from scoreline.families.base import Shape
from scoreline.families.poisson import IndependentPoisson, fill_poisson, with_rates

_HOME, _AWAY = np.indices((2, 2, 1), dtype=np.float64, sparse=True)[:2]  # goals of the low scores


class LowScoreDependence(IndependentPoisson):
    name = "dixon-coles"
    _overwrites = True
    shapes = (Shape("rho", start=0.0, prior_mean=-0.05, prior_sd=0.06),)

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        low = np.empty(len(value), np.uint32)
        _log_probability(goals, linear, value, with_rates(linear, slope), curvature, low)

    def low_scores(self, rates: Floats, shape: Floats) -> Floats:
        # A ρ that suits the fitted matches may not suit a lopsided one: use the nearest that does.
        low, high = rho_range(rates)
        tau = np.minimum(np.maximum(shape[0], low), high) * tau_slope(_HOME, _AWAY, *rates) + 1
        return np.asarray(np.maximum(tau, 0.0, out=tau), order="C")


def rho_range(rates: Floats) -> tuple[Floats, Floats]:
    """For each match, the least and greatest ρ that leave no τ negative."""
    home, away = rates
    return -1 / np.maximum(home, away), np.minimum(1 / (home * away), 1.0)


@inner
def tau_slope(x: Any, y: Any, home_rate: Any, away_rate: Any) -> Any:
    """τ = 1 + ρ × this, for x and y of 0 or 1."""
    return (home_rate * (1 - x) - x) * (y - away_rate * (1 - y))


@kernel
def _log_probability(
    goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats, low: Ints
) -> None:
    fill_poisson(goals, linear, value, slope, curvature)
    # Listing the low scores first avoids a branch that no processor can predict.
    count = 0
    for match in range(len(value)):
        low[np.uint64(count)] = match
        count += (goals[0, match] <= 1) & (goals[1, match] <= 1)
    for k in range(count):
        i = low[k]
        x, y = goals[0, i], goals[1, i]
        c = tau_slope(x, y, curvature[0, 0, i], curvature[1, 1, i])
        rho = linear[2, i]
        tau = 1 + rho * c
        value[i] += log(tau) if tau > 0 else -inf
        # c is proportional to λ where x is 0, and to μ where y is 0.
        home, away, inverse = 1 - x, 1 - y, 1 / tau
        first = c * inverse
        second = first * inverse
        slope[0, i] += home * rho * first
        slope[1, i] += away * rho * first
        slope[2, i] = first
        curvature[0, 0, i] -= home * rho * second
        curvature[1, 1, i] -= away * rho * second
        curvature[0, 1, i] = -home * away * rho * second
        curvature[0, 2, i] = -home * second
        curvature[1, 2, i] = -away * second
        curvature[2, 2, i] = first * first
