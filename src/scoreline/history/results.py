"""Played matches as arrays, in the order in which their results became known."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.history.labels import text_codes
from scoreline.history.schema import STAGE

T = TypeVar("T")
_STAGES = STAGE.categories.to_list()
_CODED = [pl.col("home", "away", "competition", "season").hash(), pl.col("stage").to_physical()]
LEAGUE, FRIENDLY = map(_STAGES.index, ("league", "friendly"))  # in `Results.stage`


@dataclass(frozen=True, eq=False, slots=True)
class Results:
    """What models learn from. Arrays of shape (2, n) hold the home row, then the away row.

    Teams and competitions are positions in `team_names` and `competition_names`. Those lists
    are the same at every moment of a history, so that state can be carried between moments.
    """

    team_names: list[str]
    competition_names: list[str]
    countries: list[str | None]  # for each competition
    tiers: Floats  # for each competition; NaN where unknown
    teams: Ints
    goals: Floats
    competition: Ints
    season: Ints  # ascending with the seasons' names
    stage: Ints  # positions in `schema.STAGE`
    day: Floats  # the match date, in days since 1970
    known_at: Ints  # microseconds since 1970, ascending
    neutral: Bools
    _matches: pl.DataFrame
    _rows: Ints  # of `_matches`
    _whole: "Results | None" = None
    _derived: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, matches: pl.DataFrame) -> "Results":
        # Series and NumPy throughout: each Polars query costs as much as a small fit.
        from scoreline.history.coding import encode_hashes  # reading alone needs no compiler

        column, goals = matches.get_column, pair(matches, "goals")
        day, known_at = (column(name).to_numpy().view(np.int64) for name in ("date", "known_at"))
        rows = (~np.isnan(goals[0] + goals[1])).nonzero()[0]
        rows = rows[known_at[rows].argsort(kind="stable")]
        known_at, count = known_at[rows], len(rows)
        home, away, leagues, seasons, stage = map(pl.Series.to_numpy, matches.select_seq(_CODED))

        def coded(hashes: list[Ints], *names: str) -> tuple[list[str], Ints, list[int]]:
            cells = [column(name).item for name in names]
            values = np.concatenate([own[rows] for own in hashes])
            return encode_hashes(values, lambda at: cells[at // count](rows.item(at % count)))

        teams, sides, _ = coded([home, away], "home", "away")
        competitions, competition, first = coded([leagues], "competition")
        _, season, _ = coded([seasons], "season")
        country, tier, first = column("country"), column("tier"), rows[first].tolist()
        # Results of one moment go by the home and away names.
        sides, moment = sides.reshape(2, count), np.zeros(count, np.int64)
        np.not_equal(known_at[1:], known_at[:-1], out=moment[1:])
        order = ((moment.cumsum() * len(teams) + sides[0]) * len(teams) + sides[1]).argsort(
            kind="stable"
        )
        rows = rows[order]
        return cls(
            teams,
            competitions,
            [*map(country.item, first)],
            np.array([*map(tier.item, first)], dtype=np.float64),
            sides.take(order, axis=1),
            goals.take(rows, axis=1),
            competition[order],
            season[order],
            stage[rows],
            day[rows].astype(np.float64),
            known_at,
            column("neutral").to_numpy()[rows],
            matches,
            rows,
        )

    def in_stage(self, stage: str) -> Bools:
        return np.equal(self.stage, _STAGES.index(stage))

    def __len__(self) -> int:
        return len(self.day)

    @property
    def frame(self) -> pl.DataFrame:
        """The same matches, in the same order, with every column."""
        if "frame" not in self._derived:
            self._derived["frame"] = self._matches[self._rows]
        return cast(pl.DataFrame, self._derived["frame"]).head(len(self))

    def pair(self, statistic: str) -> Floats:
        """`pair` of `frame`, without making it."""
        return pair(self._matches, statistic).take(self._rows[: len(self)], axis=1)

    def never_has(self, statistic: str) -> bool:
        """Whether it is missing at every moment, so that looking for it can be skipped."""
        column = self._matches.get_column(f"home_{statistic}")
        return column.null_count() == len(column)

    def until(self, micros: int) -> "Results":
        n = int(self.known_at.searchsorted(micros, "right"))
        return Results(
            self.team_names,
            self.competition_names,
            self.countries,
            self.tiers,
            self.teams[:, :n],
            self.goals[:, :n],
            self.competition[:n],
            self.season[:n],
            self.stage[:n],
            self.day[:n],
            self.known_at[:n],
            self.neutral[:n],
            self._matches,
            self._rows,
            self if self._whole is None else self._whole,
            self._derived,
        )

    def derived(self, compute: Callable[["Results"], T]) -> T:
        """An array with one entry per match on its last axis, computed once for all moments.

        An entry may depend on its own match and earlier ones only.
        """
        if compute not in self._derived:
            self._derived[compute] = compute(self if self._whole is None else self._whole)
        return cast(T, self._derived[compute][..., : len(self)])


def encode(names: pl.Series) -> tuple[list[str], Ints]:
    """The sorted distinct names, and each value's position among them."""
    distinct, codes = text_codes(names)
    order = distinct.arg_sort().to_numpy()
    return distinct[order].to_list(), order.argsort().astype(np.int32)[codes]


def pair(frame: pl.DataFrame, statistic: str) -> Floats:
    """The home and away columns of a statistic, as rows. What is missing is NaN."""
    sides = [frame.get_column(f"{side}_{statistic}").to_numpy() for side in ("home", "away")]
    return np.array(sides, dtype=np.float64)


def figures_frame(columns: Mapping[str, Floats]) -> pl.DataFrame:
    """NaN becomes null. Given a dict, Polars would start a thread for each column."""
    return pl.DataFrame([pl.Series(*column, nan_to_null=True) for column in columns.items()])
