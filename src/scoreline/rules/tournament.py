"""A tournament as data: groups or a league phase, a bracket, and the rounds of the knockout."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from scoreline.rules.parts import Decision, Places, Round, Scoring
from scoreline.rules.section import Section


class Slot(NamedTuple):
    """A team by name; a place in a group; one of the best in that place of several; or a bye."""

    team: str | None = None
    place: int = 0  # from 0
    groups: tuple[str, ...] = ()
    pot: str = ""  # the slots of one pot are shuffled by a draw


BYE = Slot()


@dataclass(frozen=True, kw_only=True)
class Tournament:
    name: str
    competition: str | None
    season: str | None  # the season that these rules are for; None is the latest
    start: date | None  # without it, an edition is one season of the competition
    end: date | None
    days: int  # how long an edition lasts, where it has no `end`
    hosts: tuple[str, ...]
    neutral: bool  # whether group matches are on neutral ground, but for the hosts'
    sizes: dict[str, int]  # of the groups
    groups: dict[str, tuple[str, ...]]  # empty where the data must name the teams
    meetings: int
    matches: int | None  # for each team, in a league phase, whose opponents are drawn
    scoring: Scoring
    zones: dict[str, Places]  # outcomes of the groups
    slots: tuple[Slot, ...]  # neighbours meet, and so do the winners of neighbouring ties
    rounds: tuple[Round, ...]
    fields: tuple[int, ...]  # the teams in each round, not counting byes, and then 1
    placings: tuple[tuple[str, ...], ...]  # the groups that fill the shared slots, in order
    decisions: tuple[Decision, ...]
    draws: tuple[Decision, ...]  # one team from each equal part of the bracket, in order
    unknown: str  # why this season's format is not known, if it is not
    file: Section = field(repr=False, compare=False)
    shipped: bool = False

    @property
    def entrants(self) -> list[str]:
        """The teams that the file puts straight into the knockout."""
        first = (slot.team for slot in self.slots if slot.team)
        return [*first, *(team for stage in self.rounds for team in stage.enter)]

    @property
    def named(self) -> bool:
        """Whether the file names every team."""
        return bool(self.groups) if self.sizes else all(s.team != "" for s in self.slots)

    @property
    def entries(self) -> list[int]:
        """For each slot, the round in which its team first has an opponent."""
        byes = [slot == BYE for slot in self.slots]

        def first(seat: int) -> int:
            k = 0
            while all(byes[(other := (seat >> k ^ 1) << k) : other + (1 << k)]):
                k += 1
            return k

        fixed = not self.rounds[0].draw
        return [first(seat) if fixed and not bye else 0 for seat, bye in enumerate(byes)]

    @property
    def round_names(self) -> list[str]:
        usual = {2: "final", 4: "semi_final", 8: "quarter_final"}
        return [
            stage.name or usual.get(n) or (f"round_{k}" if n & (n - 1) else f"round_of_{n}")
            for k, (stage, n) in enumerate(zip(self.rounds, self.fields, strict=False), 1)
        ]
