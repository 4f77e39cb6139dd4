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


class Held(NamedTuple):
    numbers: list[int | None]  # in the record, of each given bet
    record: BetTables
    last: int


class Merged(NamedTuple):
    db: sqlite3.Connection
    numbers: list[int]  # each given bet's, whether it is new or not
    added: list[int]
    before: BetTables


def numbers_held(new: BetTables, history: History, store: Store, *, any_stake: bool) -> Held:
    """Each new bet's number in the record. Identical bets are paired one to one.

    An imported bet that was removed still counts, so another import does not bring it back.
    """
    with store.snapshot() as db:
        held = storage.load(db, removed_imports=bool(new.bets["imported"].any()))
        last = storage.last_number(db)
    ours, theirs = (_keys(bets, history, store, any_stake) for bets in (new, held))
    paired = ours.join(theirs, on=["key", "repeat"], how="left", maintain_order="left")
    return Held(paired["id_right"].to_list(), held, last)


@contextmanager
def merged(
    new: BetTables, history: History, store: Store, *, any_stake: bool = False
) -> Iterator[Merged]:
    """Add the bets that the record lacks, in a transaction that is still open."""
    while True:
        held = numbers_held(new, history, store, any_stake=any_stake)
        lacking = new.bets.filter(pl.Series(held.numbers, dtype=pl.Int64).is_null())
        with store.transaction() as db:
            if storage.last_number(db) != held.last:  # another program has added some
                continue
            added = storage.insert(db, new.having(lacking))
            numbers = [number or added[at] for at, number in enumerate(held.numbers)]
            yield Merged(db, numbers, [*added.values()], held.record)
            return


def _keys(entered: BetTables, history: History, store: Store, any_stake: bool) -> pl.DataFrame:
    names = ("id", "date", "competition", "season", "home", "away", *Selection._fields)
    rows = pl.concat(
        [entered.bets.filter(~IS_ACCUMULATOR).select(names), entered.legs.select(names)]
    )
    unlisted = _text("date", pl.col("home", "away").str.to_lowercase())
    match = pl.coalesce(pl.lit(match_ids(rows, history, store)).cast(pl.String), unlisted)
    legs = rows.select("id", on=_text(match, *Selection._fields))
    legs = legs.group_by("id").agg(pl.col("on").sort().str.join("\n"))
    terms = ("on", "lay", "paper", "bookmaker", pl.col("odds").round(4))
    bets = entered.bets.join(legs, on="id", maintain_order="left")
    keys = bets.select("id", key=_text(*terms, *[pl.col("stake").round(4)] * (not any_stake)))
    return keys.with_columns(repeat=pl.int_range(pl.len()).over("key"))


def _text(*parts: str | pl.Expr) -> pl.Expr:
    return pl.concat_str(*parts, separator="\t", ignore_nulls=True)
