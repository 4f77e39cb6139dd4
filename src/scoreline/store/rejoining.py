"""Bringing the stored join up to date with the layout."""

import sqlite3
from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreline.history import History
from scoreline.history.findings import Finding, in_order
from scoreline.history.regions import regions
from scoreline.history.schema import PRICES, QUOTES, SIDES
from scoreline.sources import Linked
from scoreline.store import chunks, shards, superseded
from scoreline.store.layout import Layout
from scoreline.store.reach import Reach, batch_keys, competition_keys, keys_of
from scoreline.store.recent import Recent, join_recent
from scoreline.store.shards import CHUNK, Shard


class Rejoin:
    """The regions that a change touches, `before` and `after` it. `save` stores the new ones.

    Both histories leave out the prices that have not changed, and may leave out the earlier
    seasons. They are None if they are empty.
    """

    def __init__(
        self, db: sqlite3.Connection, layout: Layout, *, strict: bool, everything: bool
    ) -> None:
        self._db, self._layout = db, layout
        self._stored, self._fresh = shards.chunk_keys(db), [[PRICES.to_frame(), QUOTES.to_frame()]]
        reach = Reach(db, layout, strict, everything)
        recent = None if everything else join_recent(db, layout, reach)
        self.linked = recent.linked if recent else reach.join()
        self._numbers = pl.Series((recent or reach).numbers, dtype=pl.Int64)
        self._touched, self._shards, self.after = reach.touched, [], None
        if self.linked:
            matches = recent.after if recent else self.linked.history.matches
            self._shards = [self._extended(recent)] if recent else list(self._split(self.linked))
            # The matches and names under which replaced facts are looked up.
            self._whole = (
                (self._shards[0].matches, recent.rest.spellings)
                if recent
                else (matches, self.linked.names)
            )
            prices, quotes = map(pl.concat, zip(*self._fresh, strict=True))
            notes = in_order(found for shard in self._shards for found in shard.findings)
            self.after = History(matches, prices, other_quotes=quotes, notes=notes)
        touched = self._touched
        old = dict.fromkeys(touched, recent.before) if recent else shards.matches_of(db, touched)
        kept = {key for shard in self._shards for key in shard.chunks}
        self.before = shards.load(db, old, shards.findings(db, touched), kept)

    def matches_in(self, batches: set[int]) -> pl.Series:
        """The ids in `after` of the matches that some stored batches list."""
        assert self.linked
        positions = self._numbers.is_in(batches).arg_true().cast(pl.Int64)
        return self.linked.rows.filter(pl.col("batch").is_in(positions.implode()))["match_id"]

    def save(self) -> None:
        db = self._db
        db.executemany("DELETE FROM shards WHERE id = ?", [(shard,) for shard in self._touched])
        replaced = superseded.load(db, *self._whole, shards.homes(db)) if self.linked else None
        for shard in self._shards:
            shards.add(db, shard, replaced)
        chunks.drop_unused(db)
        self._layout.save(db)

    def _extended(self, recent: Recent) -> Shard:
        """The stored region, with its latest seasons replaced."""
        rest, facts = recent.rest, self._price_facts(recent.linked)
        own = recent.after.with_columns(chunks.number_chunks(recent.after))
        rows = facts.filter(facts["match_id"] >= own["match_id"][0])
        priced = [*rest.chunks, *self._chunks(own, rows)]
        own = own.drop("match_id").with_columns(pl.col(CHUNK) + len(rest.chunks))
        return rest._replace(
            matches=pl.concat([rest.matches, own]).with_row_index("match_id"),
            findings=[*rest.findings, *chunks.findings(self._db, priced)],
            chunks=priced,
        )

    def _price_facts(self, linked: Linked) -> pl.DataFrame:
        facts = linked.price_facts
        return facts.with_columns(_batch=self._numbers.gather(facts["_batch"]))

    def _split(self, linked: Linked) -> Iterator[Shard]:
        matches, spellings = linked.history.matches, linked.names
        names = regions(matches)
        home = {name: number for number, some in enumerate(names) for name in some}
        region = matches["competition"].replace_strict(home, return_dtype=pl.Int64)
        clubs = dict.fromkeys(spellings["team"], 0)
        if len(names) > 1:
            sides = pl.concat(matches.select(team=side, region=region) for side in SIDES)
            clubs = dict(sides.unique("team").rows())
        facts = self._price_facts(linked)
        owners = [_owner(found, home, clubs) for found in linked.history.findings]
        # What belongs to no region is kept with the first, and ties it to all the others.
        unplaced = set(self._numbers) - set(self._numbers.gather(linked.rows["batch"].unique()))
        if None in owners or not set(spellings["team"]) <= clubs.keys():
            unplaced.add(self._numbers[0])
        spelt = spellings["team"].replace_strict(clubs, default=0, return_dtype=pl.Int64)
        for number in range(len(names)):
            own = matches
            if len(names) > 1:
                own = matches.filter(region == number)
                own = own.drop(name for name in linked.history.context if not own[name].count())
            rows = facts.filter(region.gather(facts["match_id"]) == number)
            own = own.with_columns(chunks.number_chunks(own))
            priced = list(self._chunks(own, rows))
            pairs = zip(linked.history.findings, owners, strict=True)
            found = [one for one, owner in pairs if (owner or 0) == number]
            teams = spellings.filter(spelt == number)
            keys = keys_of(teams, own) | batch_keys({*rows["_batch"].unique(), *unplaced})
            keys |= competition_keys(name for one in found for name in one.competitions)
            found += chunks.findings(self._db, priced)
            yield Shard(own, teams, found, keys, linked.kinds, priced)

    def _chunks(self, matches: pl.DataFrame, facts: pl.DataFrame) -> Iterator[str]:
        """The keys of a region's chunks. Those that are not yet stored are joined."""
        ids, chunk = matches["match_id"].to_numpy(), matches[CHUNK].to_numpy()
        members = [ids[chunk == number] for number in range(chunk.max() + 1)]
        place = np.zeros((2, ids[-1] + 1), dtype=np.uint32)
        for number, some in enumerate(members):
            place[0, some], place[1, some] = number, np.arange(len(some))
        of_row, position = place[:, facts["match_id"].to_numpy()]
        parts = facts.with_columns(match_id=position, _chunk=of_row).partition_by(
            CHUNK, as_dict=True
        )
        for number, some in enumerate(members):
            rows = parts[number,].drop(CHUNK)
            yield (key := chunks.key_of(rows, self._layout))
            if key not in self._stored:
                frames = chunks.join(self._db, key, rows, self._layout)
                self._fresh.append([shards.renumber(frame, some) for frame in frames])


def _owner(found: Finding, homes: dict[str, int], clubs: dict[str, int]) -> int | None:
    regions = [*map(homes.get, found.competitions), *map(clubs.get, found.teams)]
    return next((region for region in regions if region is not None), None)
