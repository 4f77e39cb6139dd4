"""The real ties of a knockout, and who is known to have won each."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from scoreline.rules.matches import among, goals_of, sides_of

_THIRD_PLACE = re.compile(r"third|3rd|bronze", re.IGNORECASE)


class Leg(NamedTuple):
    home: int
    away: int
    goals: tuple[int, int]  # −1 where there is no result
    winner: int | None  # after extra time or penalties
    neutral: bool

    @property
    def played(self) -> bool:
        return self.goals[0] >= 0

    def lead(self, team: int) -> int:
        return (self.goals[0] - self.goals[1]) * (1 if team == self.home else -1)


@dataclass(eq=False)
class Tie:
    teams: tuple[int, int]
    legs: list[Leg] = field(default_factory=list)
    through: int | None = None  # the side that later matches show to have gone on

    def other(self, team: int) -> int:
        return sum(self.teams) - team

    @property
    def likely_winner(self) -> int | None:
        """By the last leg's extra time or shoot-out, or else by goals. A series ends with a win."""
        counted = self.legs if len(self.legs) < 3 else self.legs[-1:]
        lead = sum(leg.lead(self.teams[0]) for leg in counted)
        if self.legs[-1].winner is not None or not lead:
            return self.legs[-1].winner
        return self.teams[lead < 0]


def ties_of(matches: pl.DataFrame, teams: list[str]) -> list[Tie]:
    """The ties among these teams, in order of date, without any match for third place.

    A fixture is left out while a side has yet to play another team: it would leak the winner.
    """
    if matches.is_empty():
        return []
    matches = among(matches, teams).filter(pl.col("status") != "cancelled")
    rows = zip(
        sides_of(matches, teams).T.tolist(),
        goals_of(matches).T.tolist(),
        matches.select("winner", "neutral", "status", "round").rows(),
        strict=True,
    )
    ties: dict[frozenset[int], Tie] = {}
    waiting: dict[int, frozenset[int]] = {}
    for_third = set()
    for (home, away), (x, y), (side, neutral, status, name) in rows:
        pair = frozenset((home, away))
        if status == "scheduled":
            if {waiting.setdefault(team, pair) for team in pair} != {pair}:
                continue
        else:
            waiting = {team: tie for team, tie in waiting.items() if team not in pair}
        winner = {"home": home, "away": away}.get(side)
        tie = ties.setdefault(pair, Tie((home, away)))
        tie.legs.append(Leg(home, away, (x, y), winner, bool(neutral)))
        if _THIRD_PLACE.search(name or "") and "round" not in name.lower():
            for_third.add(tie)
    return _with_winners(list(ties.values()), for_third)


def _with_winners(ties: list[Tie], for_third: set[Tie]) -> list[Tie]:
    """Set each tie's `through` from the later ties, and drop any match for third place."""
    last: dict[int, Tie] = {}
    before: dict[Tie, dict[int, Tie]] = {}
    for tie in ties:
        before[tie] = {team: last[team] for team in tie.teams if team in last}
        last |= dict.fromkeys(tie.teams, tie)
    for k, tie in enumerate(ties):
        earlier = before[tie]
        won = {
            old.likely_winner == t for t, old in earlier.items() if old.likely_winner is not None
        }
        # Where the same two ties feed two more, and no result tells, the later one is the final.
        twin = any({*before[later].values()} == {*earlier.values()} for later in ties[k + 1 :])
        ends = all(last[team] is tie for team in tie.teams)
        if len(earlier) == 2 and ends and (won == {False} or (twin and not won)):
            for_third.add(tie)
        for team, old in earlier.items():
            if old.through is None:
                old.through = old.other(team) if tie in for_third else team
    return [tie for tie in ties if tie not in for_third]
