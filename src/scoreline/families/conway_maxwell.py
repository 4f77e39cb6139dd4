"""Two dependent counts, each of which may vary more or less than a Poisson count.

P(x, y) ∝ aˣ bʸ / (x! y!)^ν / (x + y)!^κ · exp(−g (x + y)² / (2λ + 2μ + 1))

This is the Conway-Maxwell-Poisson distribution with two terms for the total. a and b are solved so
that the means are the rates λ and μ. The total's variance is near 1 / (ν + κ + g) times a Poisson
count's, and that of its split between the sides is near 1 / ν times a binomial's. The shapes are
those two ratios, and g, which thins the upper tail.
"""

from dataclasses import dataclass
from math import exp, log, sqrt

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel
from scoreline.errors import SettingError
from scoreline.families.base import MAX_RATE, Family, Shape


@dataclass(frozen=True)
class ConwayMaxwell(Family):
    count: str

    name = "conway-maxwell"
    shapes = (
        Shape("total_dispersion", start=1.0, prior_mean=1.0, prior_sd=0.3),
        Shape("split_dispersion", start=1.0, prior_mean=1.0, prior_sd=0.3),
        Shape("thin_tail", start=0.0, prior_mean=0.0, prior_sd=0.3),
    )

    @property
    def of(self) -> str:
        return self.count

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        raise SettingError("This family shapes forecasts of counts. Fit strengths with another.")

    def grid(self, rates: Floats, shape: Floats, width: int) -> Floats:
        grid = np.zeros((rates.shape[1], width, width))
        ends = np.minimum(_ends(rates, shape), width)
        _fill(
            np.ascontiguousarray(rates),
            np.ascontiguousarray(shape),
            ends,
            np.empty((3, 2 * width)),
            grid,
        )
        return grid

    def width(self, rates: Floats, shape: Floats) -> int:
        if not (most := rates.max(initial=0.0)) <= MAX_RATE:
            raise SettingError(
                f"A rate of {most:.3g} {self.of.replace('_', ' ')} is beyond the limit of "
                f"{MAX_RATE:g}."
            )
        return int(_ends(rates, shape).max(initial=2))


def _ends(rates: Floats, shape: Floats) -> Floats:
    """[side, match]: where each count's tail is under 1e-9, so no grid depends on its batch."""
    spread = shape[:2].max(axis=0)
    return np.asarray(np.ceil(rates + 6.3 * np.sqrt(spread * rates) + 6 * spread + 2), order="C")


@kernel
def _fill(rates: Floats, shape: Floats, ends: Floats, room: Floats, grid: Floats) -> None:
    home, away, total = room[0], room[1], room[2]
    for i in range(len(grid)):
        rows, columns, nu = int(ends[0, i]), int(ends[1, i]), 1 / shape[1, i]
        _powers(rates[0, i], nu, home[:rows])
        _powers(rates[1, i], nu, away[:columns])
        size, thin = rates[0, i] + rates[1, i], shape[2, i]
        _powers(size, 1 / shape[0, i] - nu - thin, total[: rows + columns])
        for k in range(rows + columns):
            total[k] *= exp(-thin * (k - size) ** 2 / (2 * size + 1))
        _tilt(home[:rows], log(rates[0, i] / (rates[0, i] + 0.5)))
        _tilt(away[:columns], log(rates[1, i] / (rates[1, i] + 0.5)))
        mass = _match_means(rates[0, i], rates[1, i], home[:rows], away[:columns], total)
        for x in range(rows):
            for y in range(columns):
                grid[i, x, y] = home[x] / mass * away[y] * total[x + y]


@inner
def _powers(mean: float, power: float, out: Floats) -> None:
    """(cᵏ / k!)^power, with c near the mean, which keeps the terms in range."""
    out[0] = 1.0
    for k in range(1, len(out)):
        out[k] = out[k - 1] * ((mean + 0.5) / k) ** power


@inner
def _tilt(weights: Floats, by: float) -> None:
    step, factor = exp(by), 1.0
    for k in range(len(weights)):
        weights[k] *= factor
        factor *= step


@inner
def _match_means(
    home_rate: float, away_rate: float, home: Floats, away: Floats, total: Floats
) -> float:
    """Newton's method on log a and log b. It returns the sum of the weights."""
    for attempt in range(51):
        mass = by_x = by_y = by_xx = by_xy = by_yy = 0.0
        for x in range(len(home)):
            row = row_y = row_yy = 0.0
            for y in range(len(away)):
                weight = away[y] * total[x + y]
                row += weight
                row_y += weight * y
                row_yy += weight * y * y
            mass += home[x] * row
            by_x += home[x] * row * x
            by_xx += home[x] * row * x * x
            by_y += home[x] * row_y
            by_xy += home[x] * row_y * x
            by_yy += home[x] * row_yy
        mean_x, mean_y = by_x / mass, by_y / mass
        xx, yy = by_xx / mass - mean_x * mean_x, by_yy / mass - mean_y * mean_y
        xy = by_xy / mass - mean_x * mean_y
        miss_x, miss_y, determinant = home_rate - mean_x, away_rate - mean_y, xx * yy - xy * xy
        if abs(miss_x) + abs(miss_y) < 1e-10 or attempt == 50:
            break
        step_x = (yy * miss_x - xy * miss_y) / determinant
        step_y = (xx * miss_y - xy * miss_x) / determinant
        damping = 1 / max(1.0, sqrt(step_x * miss_x + step_y * miss_y))
        _tilt(home, damping * step_x)
        _tilt(away, damping * step_y)
    return mass
