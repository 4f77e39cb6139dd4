"""Which stored regions a change can affect. Only those are joined again.

Files affect each other through a country, a competition or a name, which are a shard's keys. A
club with no country can also turn out to be any club with its results, or with a name like its own.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from scoreline import teams
from scoreline.countries import HOSTS
from scoreline.errors import ScorelineError
from scoreline.history.schema import SIDES
from scoreline.sources import Linked, link
from scoreline.sources.joining.unresolved import look_alikes
from scoreline.store import rulings, shards
from scoreline.store.layout import Layout
from scoreline.teams.kinds import MEN

NO_COUNTRY = "country:"  # the key of the shards that have a club with no country
_MOST_LOOKED_UP = 200  # names with no country; for more, to join everything is quicker


def batch_keys(numbers: Iterable[int]) -> set[str]:
    return {f"batch:{number}" for number in numbers}


def batches_of(keys: Iterable[str]) -> set[int]:
    return {int(key[6:]) for key in keys if key.startswith("batch:")}


def competition_keys(names: Iterable[str]) -> set[str]:
    return {f"competition:{teams.fold(name)}" for name in names}


def keys_of(spellings: pl.DataFrame, matches: pl.DataFrame) -> set[str]:
    countries = {*spellings["country"], *matches["country"].unique()}
    for name in spellings.filter(pl.col("country").is_null())["spelling"]:
        countries.update(entry[0] for entry in teams.aliases(None).get(teams.fold(name), ()))
    countries |= {HOSTS[country] for country in countries & HOSTS.keys()}
    return {
        *(f"country:{country or ''}" for country in countries),
        *competition_keys(matches["competition"].unique()),
        *_name_keys({*spellings["team"], *spellings["spelling"]}),
    }


class Reach:
    """The shards that a change touches, and the join of their batches as they are now."""

    def __init__(
        self, db: sqlite3.Connection, layout: Layout, strict: bool, everything: bool
    ) -> None:
        self._db, self._layout, self._strict = db, layout, strict
        self._rulings = rulings.load(db)
        stored = db.execute("SELECT id, keys FROM shards")
        self._others = {shard: set(json.loads(keys)) for shard, keys in stored}
        self.touched: set[int] = set()
        self.numbers: list[int] = []  # of the batches that were joined, in order
        if everything:
            self._touch_all()
        elif self._others:
            changed = [layout.matches(n).matches for n in layout.changed if n in layout.kept]
            names = {name for rows in changed for side in SIDES for name in rows[side]}
            self._touch({NO_COUNTRY, *batch_keys(layout.changed), *_name_keys(names)})

    def join(self) -> Linked | None:
        """The matches, without their prices. None where there are none."""
        # Some files can be joined only with others, so an error counts only for all of them.
        with suppress(ScorelineError):
            while self._others:
                linked = self._link_touched()
                if not (linked and self._touch(self._keys_beyond(linked))):
                    return linked
        self._touch_all()
        return self._link_touched()

    def link(self, layout: Layout, numbers: Sequence[int], **options: Any) -> Linked:
        batches = [layout.matches(number) for number in numbers]
        return link(batches, **{"strict": self._strict, **self._rulings, **options})

    def _touch_all(self) -> None:
        self.touched |= self._others.keys()
        self._others = {}

    def _touch(self, keys: set[str]) -> bool:
        found = [shard for shard, own in self._others.items() if not own.isdisjoint(keys)]
        if found:
            self.touched.update(found)
            self._touch({key for shard in found for key in self._others.pop(shard)})
        return bool(found)

    def _link_touched(self) -> Linked | None:
        elsewhere = self._elsewhere()
        self.numbers = [number for number in self._layout.kept if number not in elsewhere]
        return self.link(self._layout, self.numbers) if self.numbers else None

    def _elsewhere(self) -> set[int]:
        """The batches of the untouched shards."""
        return batches_of(key for own in self._others.values() for key in own)

    def _keys_beyond(self, linked: Linked) -> set[str]:
        """The keys of a join, with those of the clubs that its clubs with no country may be."""
        keys = keys_of(linked.names, linked.history.matches)
        # A ruling can join any two names.
        for pair in self._rulings["merges"]:
            keys |= _name_keys(pair) if keys & _name_keys(pair) else set()
        countryless = linked.names.filter(pl.col("country").is_null())["team"].unique()
        if len(countryless) > _MOST_LOOKED_UP or self._lacks_kinds(linked):
            return set[str]().union(*self._others.values())
        if countryless.is_empty() or any(keys & own for own in self._others.values()):
            return keys
        stored = shards.spellings(self._db)["team"].unique().to_list()
        alike = [other for name in countryless for other in look_alikes(name, stored)]
        return keys | _name_keys(alike) | self._same_results(linked, countryless)

    def _lacks_kinds(self, linked: Linked) -> bool:
        """Whether women's or youth teams were joined alone, and so are not named as such."""
        stored = self._db.execute("SELECT id, kinds FROM shards")
        joins = {frozenset(json.loads(kinds)) for n, kinds in stored if n in self._others}
        joins.add(linked.kinds)
        return len(joins) > 1 and any(len(one) == 1 and str(MEN) not in one for one in joins)

    def _same_results(self, linked: Linked, countryless: pl.Series) -> set[str]:
        """The stored clubs that have the same results as clubs with no country."""
        either = pl.any_horizontal(pl.col("home", "away").is_in(countryless.implode()))
        played = linked.history.matches.filter(either, pl.col("home_goals").is_not_null())
        if played.is_empty():
            return set()
        own = linked.rows.filter(pl.col("match_id").is_in(played["match_id"].implode()))
        numbers = {self.numbers[position] for position in own["batch"].unique()}
        stored, days = self._layout.stored, played["date"]
        later = (n for n in self._elsewhere() if stored.labels[n].last_date >= str(days.min()))
        others = {
            n for n in later if stored.unpriced(n).matches["date"].is_in(days.implode()).any()
        }
        if not others:
            return set()
        order = [number for number in self._layout.kept if number in numbers | others]
        names = self.link(self._layout, order, strict=False).names
        spelt = linked.names.filter(pl.col("team").is_in(countryless.implode()))["spelling"]
        clubs = names.filter(pl.col("spelling").is_in(spelt.implode()))["team"]
        return _name_keys(names.filter(pl.col("team").is_in(clubs.implode()))["spelling"])


def _name_keys(names: Iterable[str]) -> set[str]:
    return {f"name:{teams.fold(name)}" for name in names}
