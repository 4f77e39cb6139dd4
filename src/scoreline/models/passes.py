"""Models that forecast many moments in one pass through the results."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.moments import from_micros, to_micros
from scoreline.models.base import Model, results_of


class OnePass(Model):
    @abstractmethod
    def _pass(self, history: History, fixtures: pl.DataFrame, moments: Ints) -> Iterator[Forecast]:
        """The forecasts in order, in parts of any size. No correction lies among the moments."""

    def replay(
        self,
        history: History,
        fixtures: pl.DataFrame,
        moments: Ints,
        progress: Callable[[int], object] | None = None,
    ) -> Forecast:
        if not len(moments):
            return self.fit(history).forecast(fixtures)
        results_of(history.as_of(from_micros(moments[0])))
        parts = []
        for known, rows in between_corrections(history, moments):
            for part in self._pass(known, fixtures[rows], moments[rows]):
                parts.append(part)
                if progress:
                    progress(len(part))
        return Forecast.concat(parts, fixtures)


def between_corrections(history: History, moments: Ints) -> Iterator[tuple[History, slice]]:
    """Runs of moments that one pass can serve, each with its facts. A correction ends a run."""
    corrections = [to_micros(at) for at in history.corrections]
    edges = sorted({0, *np.searchsorted(moments, corrections).tolist(), len(moments)})
    for start, stop in pairwise(edges):
        yield history.as_of(from_micros(moments[stop - 1])), slice(start, stop)


def interleaved(known_at: Ints, moments: Ints, teams: Ints) -> tuple[Ints, Bools]:
    """The order in time of rows that hold results, then fixtures; and the fixtures' newcomers.

    `teams` is [row, side], and the newcomers are [side, fixture].
    """
    count, before = len(known_at), known_at.searchsorted(moments, "right")
    order = np.insert(np.arange(count), before, count + np.arange(len(moments)))
    first = np.full(teams.max() + 1, count)
    np.minimum.at(first, teams[:count].ravel(), np.arange(count).repeat(2))
    return order, first[teams[count:].T] >= before
