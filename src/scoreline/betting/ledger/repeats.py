"""Adding bets to the record, but not those that it holds already."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl

from scoreline.betting.ledger import storage
from scoreline.betting.ledger.settling import match_ids
from scoreline.betting.ledger.storage import IS_ACCUMULATOR, BetTables
from scoreline.betting.selections import Selection
from scoreline.history import History
from scoreline.store.store import Store


class Merged(NamedTuple):
    db: sqlite3.Connection
    numbers: list[int]  # each given bet's, whether it is new or not
    added: list[int]
    before: BetTables


@contextmanager
def merged(
    new: BetTables, history: History, store: Store, *, any_stake: bool = False
) -> Iterator[Merged]:
    """Add the bets that the record lacks, in a transaction that is still open.

    Identical bets are paired one to one. An imported bet that was removed still counts, so another
    import does not bring it back.
    """
    ours = _keys(new, history, store, any_stake)
    while True:
        with store.snapshot() as db:
            before = storage.load(db, removed_imports=bool(new.bets["imported"].any()))
            last = storage.last_number(db)
        theirs = _keys(before, history, store, any_stake)
        held = ours.join(theirs, ["key", "repeat"], how="left", maintain_order="left")["id_right"]
        with store.transaction() as db:
            if storage.last_number(db) != last:  # another program has added some
                continue
            added = storage.insert(db, new.having(new.bets.filter(held.is_null())))
            numbers = [number or added[at] for at, number in enumerate(held)]
            yield Merged(db, numbers, [*added.values()], before)
            return


def _keys(tables: BetTables, history: History, store: Store, any_stake: bool) -> pl.DataFrame:
    names = ("id", "date", "competition", "season", "home", "away", *Selection._fields)
    rows = pl.concat([tables.bets.filter(~IS_ACCUMULATOR).select(names), tables.legs.select(names)])
    unlisted = _text("date", pl.col("home", "away").str.to_lowercase())
    match = pl.coalesce(pl.lit(match_ids(rows, history, store)).cast(pl.String), unlisted)
    legs = rows.select("id", on=_text(match, *Selection._fields))
    legs = legs.group_by("id").agg(pl.col("on").sort().str.join("\n"))
    terms = ("on", "lay", "paper", "bookmaker", pl.col("odds").round(4))
    bets = tables.bets.join(legs, on="id", maintain_order="left")
    keys = bets.select("id", key=_text(*terms, *[pl.col("stake").round(4)] * (not any_stake)))
    return keys.with_columns(repeat=pl.int_range(pl.len()).over("key"))


def _text(*parts: str | pl.Expr) -> pl.Expr:
    return pl.concat_str(*parts, separator="\t", ignore_nulls=True)
