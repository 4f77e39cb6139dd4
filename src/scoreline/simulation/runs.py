"""Sharing blocks of runs among threads. Counts are whole numbers, so their order cannot matter."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from scoreline.arrays import Ints
from scoreline.errors import check_whole
from scoreline.simulation.sampler import Block, MatchSampler

# Not a power of two, so that rows of runs do not compete for the same lines of the cache.
BLOCK = 1984
_FEWEST_SHARED = 8  # blocks; fewer are quicker in the calling thread
MAX_RUNS = 1_000_000_000


@dataclass(frozen=True)
class Runs:
    count: int
    seed: int
    threads: int | None = None
    progress: Callable[[int], object] | None = None

    def __post_init__(self) -> None:
        check_whole("runs", self.count, 1, MAX_RUNS, floats=True)
        check_whole("seed", self.seed, 0, 2**64 - 1, floats=True)
        if self.threads is not None:
            check_whole("threads", self.threads, 1, 256, floats=True)

    def count_up(
        self, sampler: MatchSampler, play: Callable[..., None], *shapes: tuple[int, ...]
    ) -> list[Ints]:
        """Call `play(block, *counts)` on every block; it adds to counts of these shapes."""
        runs, seed = int(self.count), int(self.seed)
        blocks, threads = -(-runs // BLOCK), int(self.threads or _cores())
        threads = threads if blocks >= _FEWEST_SHARED else 1
        stride = min(-(-blocks // (4 * threads)), 32)

        def task(first: int) -> list[Ints]:
            counts: list[Ints] = [np.zeros(shape, dtype=np.int64) for shape in shapes]
            for number in range(first, min(first + stride, blocks)):
                play(Block(sampler, seed, number, min(BLOCK, runs - number * BLOCK)), *counts)
            return counts

        totals: list[Ints] = [np.zeros(shape, dtype=np.int64) for shape in shapes]
        firsts = range(0, blocks, stride)
        # Once glibc has freed an array this large, it keeps smaller ones for reuse. Otherwise
        # each block's memory goes back to the system, and the page faults double the time.
        np.empty(30 << 20, dtype=np.uint8)
        pool = ThreadPoolExecutor(threads)
        try:
            done = pool.map(task, firsts) if threads > 1 else map(task, firsts)
            for first, counts in zip(firsts, done, strict=True):
                for total, count in zip(totals, counts, strict=True):
                    total += count
                if self.progress:
                    self.progress(min(stride * BLOCK, runs - first * BLOCK))
        finally:
            pool.shutdown(cancel_futures=True)
        return totals


def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return min(len(usable(0)) if usable else os.cpu_count() or 1, 16)
