"""A club's name in a cup across borders, matched to its name in its own country's league."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.countries import HOSTS
from scoreline.groups import distinct
from scoreline.sources.joining.club_matches import ClubMatches
from scoreline.sources.joining.clubs import Clubs
from scoreline.teams import likeness

_A_SEASON = 400  # days
_SAME = 1.0  # the fit of names that differ only in words such as FC


@dataclass
class _Record:
    names: set[str]
    country: str | None
    days: Ints  # of its results
    files: set[int]

    def absorb(self, other: "_Record") -> None:
        self.names |= other.names
        self.files |= other.files
        self.days = np.union1d(self.days, other.days)


def place_visitors(rows: pl.DataFrame, clubs: Clubs) -> None:
    """Join each club seen only in such cups to the one club of its country that fits it best."""
    sides, leader = clubs.sides.all, clubs.groups.leader
    at_home = {leader[n] for n, side in enumerate(sides) if side.country and not side.visiting}
    visitors = {leader[n] for n, side in enumerate(sides) if side.visiting} - at_home
    if not visitors:
        return
    index: dict[tuple[str | None, str], set[int]] = defaultdict(set)
    for n, side in enumerate(sides):
        for word in likeness.core(side.bare) if side.country else ():
            index[side.country, word[:3]].add(leader[n])
    likely = {club: some for club in sorted(visitors) if (some := _likely(clubs, club, index))}
    matches = ClubMatches(clubs.number(rows))
    records = {
        club: _Record(
            {side.bare for side in clubs.members(club)},
            clubs.country(club),
            distinct(matches[club].played().day),
            set(matches[club].file.tolist()),
        )
        for club in set(likely).union(*likely.values())
    }

    def join(club: int, other: int) -> None:
        if _fit(records[club], records[other]) and clubs.merge(club, other, "name and country"):
            records[other].absorb(records[club])
            records[club] = records[other]

    choices = []
    for club, others in likely.items():
        fits = {other: _fit(records[club], records[other]) for other in others if other in at_home}
        best = [other for other, fit in fits.items() if fit and fit == max(fits.values())]
        choices += [(-fits[best[0]], club, best[0])] if len(best) == 1 else []
    for _, club, other in sorted(choices):
        join(club, other)
    # Two spellings that only cups have need the same name.
    for club, others in likely.items():
        for other in sorted(visitors.intersection(others)):
            placed = all(at_home.intersection(clubs.groups.members(one)) for one in (club, other))
            if not placed and _fit(records[club], records[other]) == _SAME:
                join(club, other)


def _likely(clubs: Clubs, club: int, index: dict[tuple[str | None, str], set[int]]) -> list[int]:
    """The clubs of its country or a neighbour's league with a short or long form of its name."""
    country, own = clubs.country(club), {side.bare for side in clubs.members(club)}
    stems = {word[:3] for name in own for word in likeness.core(name)}
    places = (country, HOSTS.get(country or "", country))
    near = {other for place in places for stem in stems for other in index.get((place, stem), ())}
    shipped = bool(clubs.shipped(club))
    return [
        other
        for other in sorted(near - {club})
        if any(likeness.abbreviates(one, side.bare) for one in own for side in clubs.members(other))
        and not (shipped and clubs.shipped(other))
        and clubs.may_merge(club, other)
    ]


def _fit(visitor: _Record, club: _Record) -> float:
    """How well two names fit, or 0 if their clubs' matches show them to be two.

    A short form fits only a club of the same country, in other files, within a season.
    """
    bounded = np.concatenate([[-(2**40)], club.days, [2**40]])
    after = bounded.searchsorted(visitor.days)
    gaps = np.minimum(bounded[after] - visitor.days, visitor.days - bounded[after - 1])
    if (gaps == 0).any() or (gaps == 1).sum() > 1:
        return 0
    cores = [
        (likeness.core(one), likeness.core(other))
        for one in visitor.names
        for other in club.names
        if likeness.abbreviates(one, other)
    ]
    if any(sorted(one) == sorted(other) for one, other in cores):
        return _SAME
    long_ago = len(gaps) and len(club.days) and gaps.min() > _A_SEASON
    if visitor.files & club.files or visitor.country != club.country or long_ago:
        return 0
    return max(min(map(len, pair)) / (max(map(len, pair)) + 0.5) for pair in cores)
