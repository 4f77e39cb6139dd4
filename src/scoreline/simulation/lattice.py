"""Scores from any family, at the cost of one look-up each.

The family's grids are tabulated on a lattice of the two log rates, as alias tables (Walker 1977).
A match's rates are rounded to a node at random, which interpolates between nodes without bias.
"""

from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.families import Family

STEP = 0.125
_LEVELS = 2**20
_LOWEST = log(0.01)
# Scores per side, and the highest usual rate whose tail they hold.
_WIDTHS = ((16, 6.0), (32, 16.0), (64, np.inf))


@dataclass(frozen=True, eq=False)
class Lattice:
    low: Floats  # the first node's log rates: home, away
    size: Ints  # nodes for each side; scores for each side
    table: Any  # [node, score]: 20 bits of threshold, then the alias score

    @classmethod
    def spanning(
        cls, family: Family, shape: Floats, low: Floats, high: Floats, usual: float
    ) -> "Lattice":
        """Nodes from `low` to `high`, where log rates above `usual` are rare."""
        width = next(width for width, rate in _WIDTHS if usual <= log(rate))
        ceiling = log(0.75 * width)
        low, high = (np.clip(end, _LOWEST, ceiling) for end in (low, high))
        counts = np.ceil((high - low) / STEP).astype(int) + 1
        nodes = low[:, None] + STEP * np.indices(tuple(counts)).reshape(2, -1)
        # Rounding adds a variance of STEP² / 6, which would raise the mean rate.
        rates = np.exp(nodes - STEP**2 / 12)
        grids = family.grid(rates, np.repeat(shape[:, None], rates.shape[1], axis=1), width)
        table = np.empty((len(grids), width * width), dtype=np.uint32)
        bits = width.bit_length() - 1
        queue = np.empty(width * width, dtype=np.int64)
        _fill_aliases(np.ascontiguousarray(grids).reshape(table.shape), bits, queue, table)
        return cls(low, np.append(counts, width), table.ravel())

    def place(self, log_rates: Floats) -> Any:
        """Log rates [side, ...] in steps from the first node."""
        return np.ascontiguousarray(((log_rates.T - self.low) / STEP).T, dtype=np.float32)


@kernel
def _fill_aliases(grids: Floats, bits: int, queue: Any, table: Any) -> None:
    cells = grids.shape[1]
    for node in range(len(grids)):
        share, scale = grids[node], 0.0
        for cell in range(cells):
            scale += share[cell]
        small, large, scale = 0, cells, cells / scale
        for cell in range(cells):
            share[cell] *= scale
            table[node, cell] = (cell >> bits) << 6 | cell & ((1 << bits) - 1)
            if share[cell] < 1:
                queue[small] = cell
                small += 1
            else:
                large -= 1
                queue[large] = cell
        while small and large < cells:
            small -= 1
            cell, donor = queue[small], queue[large]
            threshold = np.int64(share[cell] * _LEVELS)  # below _LEVELS, as the share is below 1
            table[node, cell] = threshold << 12 | table[node, donor]
            share[donor] -= 1 - share[cell]
            if share[donor] < 1:
                queue[small] = donor
                small, large = small + 1, large + 1
