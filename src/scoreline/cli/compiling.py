"""While a command compiles its first loops, spare cores compile those that come later."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_MOST_WORKERS = 2  # each takes about 300 MB
# Functions of `warm_up`, in order. Some commands need others sooner.
_USUAL = ("grids", "seasons", "halves", "likelihood", "bets")
_FIRST = {"price": ("grids", "halves"), "checklist": ("likelihood", "halves")}
_FIRST |= dict.fromkeys(("value", "bets", "audit"), ("grids", "bets"))


@contextmanager
def compiling_ahead(command: str | None) -> Iterator[None]:
    """The workers start when the command has to compile, and stop when it ends."""
    handler = _Workers([*dict.fromkeys([*_FIRST.get(command or "", ()), *_USUAL])])
    log = logging.getLogger("scoreline.compiled")
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        for worker in handler.workers:
            worker.kill()
            worker.wait()


class _Workers(logging.Handler):
    def __init__(self, jobs: list[str]) -> None:
        super().__init__()
        self.jobs = jobs
        self.workers: list[Any] = []

    def emit(self, record: logging.LogRecord) -> None:
        from subprocess import DEVNULL, Popen

        from joblib import cpu_count
        from numba import config

        if record.levelno != logging.INFO:  # what they compiled could not be kept
            return
        count = min(cpu_count() - 1, config.NUMBA_NUM_THREADS - 1, _MOST_WORKERS)
        for first in range(count):
            words = [sys.executable, "-P", "-m", "scoreline.cli.warm_up", *self.jobs[first::count]]
            with suppress(OSError):
                self.workers.append(Popen(words, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL))
