"""Each club's matches, for comparing two names that may be one club."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.sources.joining.expressions import CLUBS, arrays, stable_order


class Games(NamedTuple):
    day: Ints
    file: Ints
    opponent: Ints
    score: Floats  # as the club sees it; NaN where there is none

    def played(self) -> "Games":
        """Those with a score, in order of day."""
        at = np.flatnonzero(~np.isnan(self.score))
        at = at[np.argsort(self.day[at], kind="stable")]
        return Games(self.day[at], self.file[at], self.opponent[at], self.score[at])

    def opponents(self, files: Collection[int] | None = None) -> dict[int, int]:
        """By day, in all files or in some."""
        listed = zip(self.day.tolist(), self.file.tolist(), self.opponent.tolist(), strict=True)
        return {day: opponent for day, file, opponent in listed if files is None or file in files}


class ClubMatches:
    """`clubs` has a row of home numbers and one of away numbers: by default, those of `rows`."""

    def __init__(self, rows: pl.DataFrame, clubs: Ints | None = None) -> None:
        self._clubs = np.array(arrays(rows, *CLUBS)) if clubs is None else clubs
        self._day, self._file = arrays(rows, "date", "_batch")
        self._goals = np.array(arrays(rows, "home_goals", "away_goals"), dtype=np.float64)
        self._order = stable_order(self._clubs.T.ravel())
        self._ends = np.cumsum(np.bincount(self._clubs.ravel()))

    def __getitem__(self, club: int) -> Games:
        """In the order of the rows."""
        row, side = np.divmod(self._order[self._ends[club - 1] * (club > 0) : self._ends[club]], 2)
        score = self._goals[side, row] * 1000 + self._goals[1 - side, row]
        return Games(self._day[row], self._file[row], self._clubs[1 - side, row], score)
