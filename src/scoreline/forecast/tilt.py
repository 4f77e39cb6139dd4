"""An exponential tilt: each score's probability is scaled by what some markets pay on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.forecast.payoffs import payoffs
from scoreline.markets import Market


@dataclass(frozen=True, eq=False)
class Tilt:
    """A score's log factor is the sum, over a match's terms, of weights × (won, lost)."""

    markets: tuple[Market, ...]
    which: Ints  # [match, term]: a place in `markets`, or −1 for no term
    weights: Floats  # [match, term, won / lost]

    @classmethod
    def concat(cls, parts: Sequence["Tilt | None"], sizes: Sequence[int]) -> "Tilt | None":
        """The tilts of several batches, end to end."""
        terms = max((part.which.shape[1] for part in parts if part), default=0)
        if not terms:
            return None
        places: dict[Market, int] = {}
        which, weights = np.full((sum(sizes), terms), -1), np.zeros((sum(sizes), terms, 2))
        for part, size, stop in zip(parts, sizes, np.cumsum(sizes), strict=True):
            if part:
                at = np.array([*(places.setdefault(m, len(places)) for m in part.markets), -1])
                block = np.s_[stop - size : stop, : part.which.shape[1]]
                which[block], weights[block] = at[part.which], part.weights
        return cls(tuple(places), which, weights)

    def __getitem__(self, rows: slice | Ints) -> "Tilt":
        return Tilt(self.markets, self.which[rows], self.weights[rows])

    def apply(self, grid: Floats) -> Floats:
        """Tilt grids [match, home goals, away goals] in place."""
        width = grid.shape[1]
        cells = np.ascontiguousarray(grid).reshape(-1, width * width)
        _apply(cells, payoffs(self.markets, width), self.which, self.weights, np.empty(width**2))
        return cells.reshape(grid.shape)


@kernel
def _apply(cells: Floats, paid: Floats, which: Ints, weights: Floats, logs: Floats) -> None:
    for i in range(len(cells)):
        for s in range(len(logs)):
            logs[s] = 0.0
        terms = 0
        for j in range(which.shape[1]):
            if which[i, j] >= 0:
                terms += 1
                won, lost = paid[2 * which[i, j]], paid[2 * which[i, j] + 1]
                for s in range(len(logs)):
                    logs[s] += weights[i, j, 0] * won[s] + weights[i, j, 1] * lost[s]
        if not terms:
            continue
        top = logs[0]
        for s in range(len(logs)):
            top = max(top, logs[s])
        total, last, factor = 0.0, top, 1.0
        for s in range(len(logs)):
            if logs[s] != last:  # neighbouring scores mostly pay alike
                last, factor = logs[s], exp(logs[s] - top)
            cells[i, s] *= factor
            total += cells[i, s]
        for s in range(len(logs)):
            cells[i, s] /= total
