"""One name per club, and one club per name."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from scoreline import teams
from scoreline.countries import HOSTS
from scoreline.errors import TeamError
from scoreline.groups import Groups
from scoreline.sources.joining.sides import Side, Sides
from scoreline.teams import kinds

Pairs = Iterable[tuple[str, str]]
Reason: TypeAlias = Literal[
    "same name",
    "shipped alias",
    "your merge",
    "same results",
    "same opponents",
    "fills its schedule",
    "name and country",
]
INFERRED = ("same results", "same opponents", "fills its schedule", "name and country")


class Clubs:
    """Sides grouped into clubs. A club goes by the number of its first side."""

    def __init__(self, sides: Sides, unmerges: Pairs) -> None:
        self.sides = sides
        self.groups = Groups(len(sides.all))
        self.reasons: dict[int, Reason] = {}  # why each side is in its club
        self.namesakes: set[tuple[int, int]] = set()  # sides that play at the same times
        self.listed: set[int] = set()  # sides in the list of internationals
        self._unmerged = {frozenset(pair) for pair in unmerges}
        self._placing = list(sides.all)  # for each club, the side that gives its country
        self._preferred: dict[int, None] = {}

    def __len__(self) -> int:
        return len(self.sides.all)

    def number(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows, with each side's club as a number."""
        home, away = np.array(self.groups.leader, dtype=np.int32)[self.sides.of_rows]
        return rows.with_columns(pl.Series("_home", home), pl.Series("_away", away))

    def members(self, club: int) -> list[Side]:
        return [self.sides.all[member] for member in self.groups.members(club)]

    def country(self, club: int) -> str | None:
        """That of its league, or else the one that it represents."""
        return self._placing[self.groups.leader[club]].country

    def shipped(self, club: int) -> set[tuple[str, str]]:
        """The entries for a club in the shipped aliases."""
        return {side.entry for side in self.members(club) if side.entry}

    def names(self, printed: Mapping[str, str] | None = None) -> list[str]:
        """Each side's printed name, with its kind or place where that tells it from others."""
        # A team of the list of internationals keeps its name when evidence merges an older one.
        vouched = sorted(n for n in self.listed if self.reasons.get(n) in INFERRED)
        chosen = {self.groups.leader[n]: n for n in (*vouched, *self._preferred)}
        mixed = len({side.kind for side in self.sides.all}) > 1
        names: dict[int, str] = {}
        holders: dict[str, int] = {}
        for club in sorted(set(self.groups.leader)):
            side = self.sides.all[chosen.get(club, club)]
            name = (printed or {}).get(side.spelling, side.name)
            if mixed and kinds.of_team(name)[0] != side.kind and not name.endswith(" W"):
                name = f"{name} ({side.kind})"
            while name in holders:
                country = self.country(club)
                abroad = country and country != self.country(holders[name])
                place = side.scope if isinstance(side.scope, str) else "other"
                name = f"{name} ({country if abroad else place})"
            holders[name], names[club] = club, name
        return [names[club] for club in self.groups.leader]

    def spellings(self, names: list[str], sources: pl.Series) -> pl.DataFrame:
        """Each spelling's team, matches and reason for its merge. `sources` are the rows'."""
        described = []
        for n, (side, name) in enumerate(zip(self.sides.all, names, strict=True)):
            own = side.name == name or name.startswith(f"{side.name} (")
            reason = None if own else self.reasons.get(n, "your merge")
            described.append((name, self.country(n), side.spelling, reason))
        schema = dict.fromkeys(("team", "country", "spelling", "merged_by"), pl.String)
        used = pl.concat(pl.DataFrame({"side": at, "source": sources}) for at in self.sides.of_rows)
        counts = used.group_by("side", "source").len("matches")
        listed = pl.DataFrame(described, schema, orient="row")[counts["side"]].hstack(counts)
        return (
            listed.group_by("team", "country", "spelling", "source")
            .agg(pl.col("matches").sum(), pl.col("merged_by").min())
            .sort("team", "spelling", "source")
        )

    def opponents(self, club: int) -> set[int]:
        met = chain.from_iterable(self.sides.opponents[m] for m in self.groups.members(club))
        return set(map(self.groups.leader.__getitem__, met))

    def have_met(self, one: int, other: int) -> bool:
        few, many = sorted((one, other), key=lambda club: len(self.groups.members(club)))
        return self.groups.leader[many] in self.opponents(few)

    def kept_apart(self, one: int, other: int) -> bool:
        """Whether the user unmerged them, or they are namesakes."""
        if not self._unmerged and not self.namesakes:
            return False
        sides, members = self.sides.all, self.groups.members
        return any(
            (min(a, b), max(a, b)) in self.namesakes
            or frozenset((sides[a].spelling, sides[b].spelling)) in self._unmerged
            for a in members(one)
            for b in members(other)
        )

    def may_merge(self, one: int, other: int) -> bool:
        if self.groups.leader[one] == self.groups.leader[other]:
            return False
        return (
            self.sides.all[one].kind == self.sides.all[other].kind
            and not self._abroad(one, other)
            and not self.kept_apart(one, other)
            and not self.have_met(one, other)
        )

    def merge(self, one: int, other: int, reason: Reason) -> bool:
        """Make two clubs one, unless something shows them to be two."""
        if allowed := self.may_merge(one, other):
            self._join(one, other, reason)
        return allowed

    def merge_all(self, pairs: Iterable[tuple[int, int]], reason: Reason) -> int:
        """Merge on evidence, which cannot join two teams of the list of internationals."""
        return sum(
            self.merge(*pair, reason)
            for pair in pairs
            if any(self.listed.isdisjoint(self.groups.members(club)) for club in pair)
        )

    def merge_as_told(self, name: str, into: str) -> None:
        """Merge as the user asks. A name is a spelling, or a club as it prints."""
        ones, others = self._called(name), self._called(into)
        pairs = [(one, other) for one in ones for other in others]
        sides = self.sides.all
        pairs = [(a, b) for a, b in pairs if sides[a].kind == sides[b].kind] or pairs
        for one, other in [(a, b) for a, b in pairs if not self._abroad(a, b)] or pairs:
            if self.groups.leader[one] != self.groups.leader[other]:
                if self.have_met(one, other):
                    raise TeamError(
                        f"{name} and {into} have played each other, so cannot be one club."
                    )
                self._join(one, other, "your merge")
            if into in (sides[other].spelling, sides[other].name):
                self._preferred[other] = None

    def _called(self, typed: str) -> list[int]:
        key = teams.fold(typed)
        spelled = [
            n
            for n, side in enumerate(self.sides.all)
            if key in (teams.fold(side.spelling), teams.fold(side.name))
        ]
        return spelled or [n for n, name in enumerate(self.names()) if name == typed]

    def _abroad(self, one: int, other: int) -> bool:
        first, second = self.country(one), self.country(other)
        if first == second or first is None or second is None:
            return False
        guests = ((one, HOSTS.get(first), second), (other, HOSTS.get(second), first))
        return not any(
            host == league and all(side.visiting or not side.country for side in self.members(club))
            for club, host, league in guests
        )

    def _join(self, one: int, other: int, reason: Reason) -> None:
        first, later = sorted((self.groups.leader[one], self.groups.leader[other]))
        both = self._placing[first], self._placing[later]
        self._placing[first] = min(both, key=lambda side: (not side.country, side.visiting))
        for member in self.groups.members(later):
            if self.reasons.get(member, "same name") == "same name":
                self.reasons[member] = reason
        self.groups.join(one, other)
