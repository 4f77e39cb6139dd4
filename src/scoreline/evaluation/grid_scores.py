"""What the scores of a backtest need from a forecast's grids, in one pass over them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner, kernel
from scoreline.forecast import Forecast

FIGURES = ("p_home", "p_draw", "p_away", "p_btts", "p_score", "margin_rps", "total_rps")


class Sums(NamedTuple):
    """Some matches' chances [match, value] of each home lead and each total, from the least."""

    rows: slice
    width: int
    by_lead: Floats
    by_total: Floats


def summed(forecast: Forecast, counts: Ints, figures: Floats) -> Iterator[Sums]:
    """Each chunk's sums. On the way it fills in `figures` [match, each of `FIGURES`]."""
    for rows, grid in forecast.chunks():
        count, width = grid.shape[:2]
        by_lead, by_total = np.zeros((2, count, 2 * width - 1))
        home, away = np.ascontiguousarray(counts[:, rows])
        _sum(np.ascontiguousarray(grid), home, away, by_lead, by_total, figures[rows])
        yield Sums(rows, width, by_lead, by_total)


@kernel
def _sum(
    grids: Floats, home: Ints, away: Ints, by_lead: Floats, by_total: Floats, figures: Floats
) -> None:
    width = grids.shape[1]
    for i in range(len(grids)):
        grid, leads, totals, out = grids[i], by_lead[i], by_total[i], figures[i]
        both = wins = losses = 0.0
        for x in range(width):
            for y in range(width):
                leads[np.uint64(width - 1 + x - y)] += grid[x, y]
                totals[np.uint64(x + y)] += grid[x, y]
                both += grid[x, y] if x * y else 0.0
        for k in range(width - 1):
            losses += leads[k]
            wins += leads[np.uint64(width + k)]
        out[0], out[1], out[2], out[3] = wins, leads[width - 1], losses, min(both, 1.0)
        out[4] = grid[home[i], away[i]] if max(home[i], away[i]) < width else 0.0
        out[5] = _rps(leads, home[i] - away[i] + width - 1)
        out[6] = _rps(totals, home[i] + away[i])


@inner
def _rps(chances: Floats, seen: int) -> float:
    below = total = 0.0
    for k in range(len(chances)):
        below += chances[k]
        total += (below - (k >= seen)) ** 2
    return total
