"""The process's final scores, as factors on independent Poisson ones.

The factors change slowly with the two rates, so they are interpolated from a lattice. That is
shipped, as its loop is slow to compile: `benchmarks/process_shape.py` writes it.
"""

from functools import cache
from math import log
from pathlib import Path

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel

TABLE = Path(__file__).with_name("shape.npy")
LOWEST, STEP, NODES = log(0.1), 0.25, 19  # rates from 0.1 to 9
WIDTH = 20  # higher scores take the factor of the nearest one


@cache
def factors() -> Floats:
    """[home node, away node, home goals, away goals], in single precision."""
    table: Floats = np.load(TABLE)
    return table


@kernel
def reshape_all(table: Floats, rates: Floats, grids: Floats) -> None:
    for i in range(len(grids)):
        reshape(table, rates[0, i], rates[1, i], grids[i])


@inner
def reshape(table: Floats, home: float, away: float, grid: Floats) -> None:
    """Turn one match's independent Poisson grid into the process's, up to a constant."""
    i, u = _node(home)
    j, v = _node(away)
    a, b, c, d = table[i, j], table[i, j + 1], table[i + 1, j], table[i + 1, j + 1]
    wa, wb, wc, wd = (1 - u) * (1 - v), (1 - u) * v, u * (1 - v), u * v
    width, last = len(grid), WIDTH - 1
    for x in range(width):
        k = min(x, last)
        if x and grid[x, 0] == 0:  # the grid ends here
            break
        for y in range(min(width, WIDTH)):
            grid[x, y] *= wa * a[k, y] + wb * b[k, y] + wc * c[k, y] + wd * d[k, y]
        for y in range(WIDTH, width):
            grid[x, y] *= wa * a[k, last] + wb * b[k, last] + wc * c[k, last] + wd * d[k, last]


@inner
def _node(rate: float) -> tuple[int, float]:
    place = (log(rate) - LOWEST) / STEP
    place = min(place, NODES - 1.0) if place > 0 else 0.0
    node = min(int(place), NODES - 2)
    return node, place - node
