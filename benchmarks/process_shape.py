"""Write the match process's table of final scores: python -m benchmarks.process_shape

`learn_process` does so too, whenever it changes the parameters.
"""

from math import exp

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import kernel
from scoreline.process.effects import Effects, effects
from scoreline.process.shape import LOWEST, NODES, STEP, TABLE, WIDTH, factors
from scoreline.process.stepping import forward, read, set_rates, start, workspace


def tabulate() -> np.ndarray:
    table = np.empty((NODES, NODES, WIDTH, WIDTH))
    _tabulate(effects(), *workspace(WIDTH), table)
    return table.astype(np.float32)


def write() -> None:
    np.save(TABLE, tabulate())
    factors.cache_clear()


@kernel
def _tabulate(effects: Effects, rates: Floats, work: Floats, table: Floats) -> None:
    for i in range(NODES):
        for j in range(i + 1):
            home, away = exp(LOWEST + i * STEP), exp(LOWEST + j * STEP)
            set_rates(effects, home, away, 0, 0, rates)
            start(work, WIDTH)
            forward(work, WIDTH, rates, effects.edges, 0, (0.0, 1.0), 0)
            row, own = exp(-home - away), table[i, j]
            for x in range(WIDTH):
                poisson = row
                for y in range(WIDTH):
                    if poisson > 1e-14 or x + y < 12:
                        own[x, y] = read(work, WIDTH, x, y) / poisson
                    else:  # too rare for the series to reach
                        own[x, y] = own[max(x - 1, 0), max(y - 1, 0)]
                    table[j, i, y, x] = own[x, y]
                    poisson *= away / (y + 1)
                row *= home / (x + 1)


if __name__ == "__main__":
    write()
