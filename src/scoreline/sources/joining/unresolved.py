"""Names that may be a second spelling of a club, with nothing to prove it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from scoreline import teams
from scoreline.history.findings import Finding
from scoreline.history.moments import to_date
from scoreline.sources.joining import evidence
from scoreline.sources.joining.club_matches import ClubMatches
from scoreline.sources.joining.clubs import Clubs
from scoreline.sources.joining.expressions import IN_LEAGUE
from scoreline.sources.readers import international
from scoreline.teams import kinds, likeness

_MOST_COMPARED, _MOST_MISSPELT = 5000, 5
_FEW_MATCHES = 3


def unresolved_names(rows: pl.DataFrame, clubs: Clubs, names: list[str]) -> list[Finding]:
    """Alike names that no file tells apart, and names that only a list of fixtures has."""
    unknown = [club for club in sorted(set(clubs.groups.leader)) if not clubs.shipped(club)]
    if not unknown:
        return []
    index = _ClubIndex(rows, clubs, names)
    found: list[Finding] = []
    stand_ins = defaultdict(list)
    for pair in evidence.shared_opponents(rows):
        for one, other in (pair, pair[::-1]) if index.same_competition(*pair) else ():
            stand_ins[one].append(other)
    paired: set[frozenset[int]] = set()
    for club in reversed(unknown):
        if club in index.vouched or club not in index.sheets:
            continue
        alike = [
            other
            for other in index.alike(club, stand_ins[club])
            if frozenset((club, other)) not in paired
        ]
        paired.update(frozenset((club, other)) for other in alike)
        if alike:
            found.append(index.finding(club, alike))
        elif index.only_in_fixtures(club):
            absent = {names[other]: other for other in index.absent_from(club)}
            close = teams.suggest(names[club], list(absent), limit=2, least=75)
            found.append(index.finding(club, [absent[name] for name in close]))
    return sorted(found, key=lambda one: (one.kind, one.teams))


def look_alikes(name: str, others: Sequence[str]) -> list[str]:
    """Those of some names that could be paired with one, by their letters alone."""
    bare, *rest = (kinds.of_team(one)[1] for one in (name, *others))
    stems = {word[:4] for word in likeness.core(bare)}
    (found,) = _misspelt([bare], rest)
    for at, other in enumerate(rest):
        near = any(word[:4] in stems for word in likeness.core(other))
        found += [at] if near and likeness.abbreviates(bare, other) else []
    return [others[at] for at in found]


def _misspelt(names: Sequence[str], others: Sequence[str]) -> list[list[int]]:
    """For each name, the positions of the others that differ from it by a typing error."""
    from rapidfuzz import distance, process

    keys = (list(map(teams.fold, some)) for some in (names, others))
    edits = process.cdist(*keys, scorer=distance.OSA.distance, score_cutoff=2, dtype=np.uint8)
    found = []
    for name, row in zip(names, edits, strict=True):
        close = np.flatnonzero(row <= (len(name) >= 6) + (len(name) >= 16)).tolist()
        close = sorted(close, key=row.item)[:_MOST_MISSPELT]
        found.append([at for at in close if likeness.marks(name) == likeness.marks(others[at])])
    return found


class _ClubIndex:
    """Where each club appears. A sheet is one file's share of one competition's season."""

    def __init__(self, rows: pl.DataFrame, clubs: Clubs, names: list[str]) -> None:
        self.clubs, self.names = clubs, names
        self._clubs_of, self._misspellings = cache(self._list_clubs), cache(self._list_misspellings)
        self.bare = [side.bare for side in clubs.sides.all]
        self.sheets: dict[int, set[int]] = defaultdict(set)
        self.files: dict[int, set[int]] = defaultdict(set)
        self.vouched: set[int] = set()
        self.files_with_results: set[int] = set()
        self.competitions: dict[int, set[str]] = defaultdict(set)
        self.competitions_with_results: set[str] = set()
        sheets = rows.group_by("_batch", "_season").agg(
            pl.col("competition", "_source").first(),
            pl.col("home_goals").count(),
            pl.col("_home").unique(),
            pl.col("_away").unique(),
        )
        ties = rows["competition"].filter(rows["stage"].is_in(["cup", "knockout"]))
        leagues = rows.select(pl.col("competition").filter(IN_LEAGUE)).to_series()
        self.cups = set(ties.unique()) - set(leagues.unique()) if len(ties) else set()
        for n, (batch, _, competition, source, results, homes, aways) in enumerate(sheets.rows()):
            if results:
                self.files_with_results.add(batch)
                self.competitions_with_results.add(competition)
            self.vouched.update(homes + aways if source == international.SOURCE else ())
            for club in {*homes, *aways}:
                self.sheets[club].add(n)
                self.files[club].add(batch)
                self.competitions[club].add(competition)
        self.games = ClubMatches(rows)
        self.by_country: dict[str | None, list[int]] = defaultdict(list)
        self.by_stem: dict[str, set[int]] = defaultdict(set)
        for club in sorted(self.sheets):
            self.by_country[clubs.country(club)].append(club)
            for word in likeness.core(self.bare[club]):
                self.by_stem[word[:4]].add(club)

    def finding(self, club: int, others: list[int]) -> Finding:
        names = tuple(self.names[one] for one in (club, *others))
        days = [day for one in (club, *others) for day in self._opponents(one)]
        return Finding(
            "possible-split" if others else "unknown-team",
            f"{names[0]!r} ({'perhaps ' + ' or '.join(names[1:3]) if others else 'no results'})",
            tuple(sorted({name for one in (club, *others) for name in self.competitions[one]})),
            names,
            to_date(min(days)) if others else None,
            to_date(max(days)),
        )

    def same_competition(self, one: int, other: int) -> bool:
        return bool(self.competitions[one] & self.competitions[other])

    def only_in_fixtures(self, club: int) -> bool:
        """Whether a club has no results, in a competition where others have."""
        others_have = self.competitions[club] & self.competitions_with_results
        return bool(others_have) and not self.files[club] & self.files_with_results

    def absent_from(self, club: int) -> list[int]:
        """The clubs that a name could stand for: those that its files lack."""
        compatriots = self._clubs_of(self.clubs.country(club))
        return [o for o in compatriots if not self.files[o] & self.files[club]]

    def alike(self, club: int, stand_ins: list[int]) -> list[int]:
        """The clubs with a like name, or listed in the same match, that may be this one."""
        own = self.clubs.country(club)
        stems = [self.by_stem[word[:4]] for word in likeness.core(self.bare[club])]
        rare = set[int]().union(*(stem for stem in stems if len(stem) <= 50))
        found = [
            o
            for o in rare - {club}
            if (not own or self.clubs.country(o) in (own, None))
            and likeness.abbreviates(self.bare[club], self.bare[o])
            and not self.clubs.have_met(club, o)
            and not self._entrants(club, o)
        ]
        found += self._misspellings(own).get(club, [])
        return [
            o for o in sorted({*found, *stand_ins}) if o != club and not self._told_apart(club, o)
        ]

    def _list_clubs(self, country: str | None) -> list[int]:
        return self.by_country[country] + self.by_country[None] if country else list(self.sheets)

    def _list_misspellings(self, country: str | None) -> dict[int, list[int]]:
        """For each club of a country, the clubs whose names differ by a typing error."""
        own, rivals = self.by_country[country], self._clubs_of(country)
        if len(rivals) > _MOST_COMPARED:
            return {}
        close = _misspelt(*([self.bare[club] for club in some] for some in (own, rivals)))
        return {club: [rivals[at] for at in some] for club, some in zip(own, close, strict=True)}

    def _told_apart(self, one: int, other: int) -> bool:
        if not self.clubs.may_merge(one, other):
            return True
        few = min(len(self.games[club].day) for club in (one, other)) <= _FEW_MATCHES
        if self.sheets[one] & self.sheets[other] and not few and len(self.sheets[one]) > 1:
            return True
        # Two clubs that play different opponents on one day are two clubs.
        first, second = map(self._opponents, (one, other))
        clashes = sum(first[day] != second[day] for day in first.keys() & second.keys())
        apart_in_time = self.files[one].isdisjoint(self.files[other])
        return clashes > (0 if not apart_in_time else 5)

    def _entrants(self, one: int, other: int) -> bool:
        """Whether a cup has both names as two clubs, as it has many from one town.

        One club may take a new name, or win a tie under one name and play on under another.
        """
        cups = self.competitions[one] & self.competitions[other] & self.cups
        if not cups or not any(self.competitions[club] <= self.cups for club in (one, other)):
            return False
        days = {club: self._opponents(club) for club in (one, other)}
        early, late = sorted(days, key=lambda club: max(days[club]))
        if max(days[early]) >= min(days[late]):
            return True
        games = self.games[early]
        scored, conceded = np.divmod(games.score[games.day == max(days[early])], 1000)
        return bool(self.sheets[one] & self.sheets[other]) and bool((scored < conceded).any())

    def _opponents(self, club: int) -> dict[int, int]:
        return self.games[club].opponents()
