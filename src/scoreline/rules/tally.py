"""A table's totals. Real and simulated tables are ranked by the same code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from scoreline.arrays import Ints
from scoreline.errors import DataError
from scoreline.rules.matches import occurrence
from scoreline.rules.parts import AT_SPLIT, HEAD_TO_HEAD, MINI_TABLES, OPPONENTS, Scoring
from scoreline.rules.ranking import (
    DECIDED,
    DIFFERENCE,
    FEWER_PLAYED,
    GOALS,
    MAX_POINTS,
    OPPONENTS_POINTS,
    POINTS,
    ROWS,
    UNROUNDED,
    VOID,
    WINS,
    row_weights,
)

Scores = NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class Tally:
    """Each team's totals so far, and the matches still to come."""

    scoring: Scoring
    record: Ints  # [row, team]
    drawn: Ints  # for each team
    past: Ints  # [home, away, (matches, home points, away points, home goals, away goals)]
    pairs: Ints  # (2, matches to come)
    between: Ints  # [home, away, k]: positions in `pairs`, then −1
    criteria: Ints

    @classmethod
    def of(
        cls, scoring: Scoring, teams: int, played: Ints, goals: Ints, pairs: Ints | None = None
    ) -> "Tally":
        """`played` holds the home and away teams of the matches whose `goals` are known."""
        won = goals > goals[::-1]
        points = np.array(scoring.points)[1 - np.sign(goals - goals[::-1])]
        away, one = np.array([[0], [1]]), np.ones_like(goals)
        used = set(scoring.tiebreaks)
        kept = OPPONENTS_POINTS if used & set(AT_SPLIT) else UNROUNDED
        record = np.zeros((len(ROWS) if used & set(OPPONENTS) else kept, teams), dtype=np.int32)
        rows = points, goals - goals[::-1], goals, won, goals * away, won * away, -one
        for row, values in enumerate(rows):
            record[row] = np.bincount(played.ravel(), values.ravel(), teams)
        drawn = np.bincount(played[:, goals[0] == goals[1]].ravel(), minlength=teams)
        past = np.zeros((teams, teams, 5), dtype=np.int32)
        np.add.at(past, tuple(played), np.vstack([one[:1], points, goals]).T)
        pairs = (
            np.zeros((2, 0), np.int64) if pairs is None else np.array(pairs, np.int64, order="C")
        )
        meeting = occurrence(pairs[0] * teams + pairs[1])
        between = np.full((teams, teams, meeting.max(initial=-1) + 1), -1, dtype=np.int32)
        between[pairs[0], pairs[1], meeting] = np.arange(len(meeting))
        to_come = np.bincount(pairs.ravel(), minlength=teams)
        if (np.abs(record[POINTS]) + scoring.points[0] * to_come).max(initial=0) > MAX_POINTS:
            raise DataError(f"A table can hold up to {MAX_POINTS:,} points for a team.")
        names = ("points", *scoring.tiebreaks, "decided")
        criteria = np.array([(*ROWS, *HEAD_TO_HEAD).index(name) for name in names])
        return cls(scoring, record, drawn, past, pairs, between, criteria)

    def decide(self, decisions: Iterable[Sequence[int]]) -> None:
        """Record orders that hold where every tie-break is level."""
        for order in decisions:
            self.record[DECIDED, order] = np.arange(len(order), 0, -1)

    def columns(self) -> dict[str, Ints]:
        """The columns of the real table, with the teams in their own order."""
        record = self.record.astype(np.int64)
        return {
            "played": -record[FEWER_PLAYED],
            "won": record[WINS],
            "drawn": self.drawn,
            "lost": -record[FEWER_PLAYED] - record[WINS] - self.drawn,
            "goals_for": record[GOALS],
            "goals_against": record[GOALS] - record[DIFFERENCE],
            "goal_difference": record[DIFFERENCE],
            "points": record[POINTS],
        }

    def order(
        self, sections: Ints | None = None, meetings: int = 0, per_match: bool = False
    ) -> Ints:
        """The teams of the real table, from the top. `per_match` ranks by points per match."""
        scores = np.full((self.pairs.shape[1], 1), VOID, dtype=np.uint16)
        records = self.records(scores, real=True)
        if per_match:
            mean = records[POINTS] / np.maximum(-records[FEWER_PLAYED], 1)
            records[POINTS] = np.unique(mean, return_inverse=True)[1].reshape(-1, 1)
        sections = None if sections is None else sections[:, None].copy()
        return self.rank(records, scores, None, sections, meetings, real=True)[0][:, 0]

    def records(self, scores: Scores, real: bool = False) -> Ints:
        """[row, team, run], once the matches to come have these scores [match, run]."""
        records = np.empty((*self.record.shape, scores.shape[1]), dtype=np.int32)
        records[:] = self.record[:, :, None]
        loops = _loops(real)
        sums = np.empty((5, scores.shape[1]), dtype=np.uint16)
        loops.add_up(self.pairs, scores, row_weights(self.scoring.points), sums, records)
        if len(records) > OPPONENTS_POINTS:
            hosted = self.past[:, :, 0] + (self.between >= 0).sum(axis=2, dtype=np.int32)
            loops.add_opponents(hosted + hosted.T, records)
        return records

    def rank(
        self,
        records: Ints,
        scores: Scores,
        lots: NDArray[np.uint32] | None = None,
        sections: Ints | None = None,
        meetings: int = 0,
        real: bool = False,
    ) -> tuple[Ints, Ints]:
        """The team at each position and each team's position, from 0, both [·, run].

        Without `lots`, teams that nothing separates stay in their order. Head to head counts only
        among teams that have all really met `meetings` times. After a split, `sections` rank first.
        """
        loops, (teams, runs) = _loops(real), records.shape[1:]
        order, position, keys, ranked = np.empty((4, teams, runs), dtype=np.int32)
        sections = np.zeros((0, runs), np.int32) if sections is None else sections
        loops.rank_by_key(records, sections, self.criteria[1], keys, ranked, order, position)
        loops.break_ties(
            records,
            ranked,
            self.criteria,
            MINI_TABLES.index(self.scoring.mini_table),
            meetings,
            self.past,
            self.between,
            scores,
            np.array(self.scoring.points),
            np.zeros(0, np.uint32) if lots is None else lots,
            np.empty((9, teams + 1), dtype=np.int64),
            np.empty(runs, dtype=np.uint32),
            order,
            position,
        )
        return order, position


def _loops(real: bool) -> ModuleType:
    return import_module("scoreline.rules.ranking" if real else "scoreline.rules.ranking_kernels")
