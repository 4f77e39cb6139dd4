"""The match process's scores, with the 1X2 and the over 2.5 of a Dixon-Coles grid.

Leaders ease off and trailing sides push, so big wins are rarer than Dixon-Coles says. The two rates
and ρ stay as coordinates: they fix the result and the total, and the process fixes the rest.
"""

from functools import lru_cache

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel
from scoreline.errors import SettingError
from scoreline.families.base import Family
from scoreline.families.dixon_coles import LowScoreDependence
from scoreline.families.poisson import IndependentPoisson
from scoreline.process.shape import factors, reshape

_DIXON_COLES, _POISSON = LowScoreDependence(), IndependentPoisson()
_CHUNK = 256


class MatchProcess(Family):
    name = "match-process"
    shapes = LowScoreDependence.shapes

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        raise SettingError("The match process shapes forecasts. Fit strengths with another family.")

    def grid(self, rates: Floats, shape: Floats, width: int) -> Floats:
        rates = np.ascontiguousarray(rates)
        grid = _POISSON.grid(rates, shape, width)
        tau, cells = _DIXON_COLES.low_scores(rates, shape), grid.reshape(-1, width * width)
        _shape(factors(), rates, tau, _overs(width), np.empty((3, 3, 3)), grid, cells)
        return grid

    def probabilities(self, goals: Floats, rates: Floats, shape: Floats) -> Floats:
        home, away = goals.astype(np.intp)
        width = max(self.width(rates, shape), int(goals.max(initial=0)) + 1)
        return self.grid(rates, shape, width)[:, home, away]

    def width(self, rates: Floats, shape: Floats) -> int:
        return _POISSON.width(rates, shape)

    def means(self, rates: Floats, shape: Floats) -> Floats:
        means = np.empty(rates.shape)
        for start in range(0, rates.shape[1], _CHUNK):
            part = np.s_[:, start : start + _CHUNK]
            grid = self.grid(rates[part], shape[part], self.width(rates[part], shape[part]))
            means[part] = mean_goals(grid)
        return means


def mean_goals(grid: Floats) -> Floats:
    """[side, match]."""
    width = grid.shape[1]
    return np.asarray(np.vecdot(grid.reshape(-1, width * width), _scores(width)))


@lru_cache(maxsize=16)
def _scores(width: int) -> Floats:
    return np.indices((width, width), dtype=np.float64).reshape(2, 1, -1)


@lru_cache(maxsize=16)
def _overs(width: int) -> Floats:
    """[home win / draw / away win, score]: 1 for those with more than two goals."""
    home, away = _scores(width)[:, 0]
    results = np.array([home > away, home == away, home < away])
    return np.asarray(results & (home + away > 2), dtype=np.float64)


@kernel
def _shape(
    table: Floats,
    rates: Floats,
    tau: Floats,
    overs: Floats,
    room: Floats,
    grid: Floats,
    cells: Floats,
) -> None:
    """Reshape Poisson grids, then scale by result and by total until both are Dixon-Coles's."""
    wanted, found, low = room[0], room[1], room[2]
    for i in range(len(grid)):
        own, flat = grid[i], cells[i]
        _masses(own, flat, overs, wanted)
        for x in range(2):
            for y in range(2):
                wanted[0, _result(x, y)] += own[x, y] * (tau[x, y, i] - 1)
        reshape(table, rates[0, i], rates[1, i], own)
        _masses(own, flat, overs, found)
        _scale(wanted, found)
        for x in range(3):
            for y in range(3 - x):
                low[x, y] = own[x, y] * found[0, _result(x, y)]
        home, draw, away = found[1, 0], found[1, 1], found[1, 2]
        for s in range(len(flat)):
            flat[s] *= home * overs[0, s] + draw * overs[1, s] + away * overs[2, s]
        for x in range(3):
            for y in range(3 - x):
                own[x, y] = low[x, y]


@inner
def _result(x: int, y: int) -> int:
    return 1 + int(y > x) - int(x > y)


@inner
def _masses(grid: Floats, flat: Floats, overs: Floats, out: Floats) -> None:
    """[under / over 2.5, home / draw / away]."""
    home = draw = away = 0.0
    for s in range(len(flat)):
        home += flat[s] * overs[0, s]
        draw += flat[s] * overs[1, s]
        away += flat[s] * overs[2, s]
    out[1, 0], out[1, 1], out[1, 2] = home, draw, away
    out[0, 0], out[0, 2] = grid[1, 0] + grid[2, 0], grid[0, 1] + grid[0, 2]
    out[0, 1] = grid[0, 0] + grid[1, 1]


@inner
def _scale(wanted: Floats, found: Floats) -> None:
    """Replace `found` by the factors, one a result times one for the over, that give `wanted`."""
    over, by = wanted[1, 0] + wanted[1, 1] + wanted[1, 2], 1.0
    for _ in range(20):
        reached = slope = 0.0
        for k in range(3):
            share = by * found[1, k] / (found[0, k] + by * found[1, k] + 1e-300)
            reached += (wanted[0, k] + wanted[1, k]) * share
            slope += (wanted[0, k] + wanted[1, k]) * share * (1 - share)
        if abs(over - reached) < 1e-14:
            break
        by *= 1 + min(max((over - reached) / (slope + 1e-300), -0.5), 1.0)
    for k in range(3):
        scale = (wanted[0, k] + wanted[1, k]) / (found[0, k] + by * found[1, k] + 1e-300)
        found[0, k], found[1, k] = scale, scale * by
