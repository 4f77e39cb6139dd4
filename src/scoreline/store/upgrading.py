"""The part of the upgrade to version 2 that SQL cannot do."""

import sqlite3

import polars as pl

from scoreline.errors import ScorelineError, StoreError
from scoreline.history.findings import Finding, from_json
from scoreline.history.schema import MATCHES, QUOTES, SUPERSEDED, conform
from scoreline.store import chunks, shards
from scoreline.store.batches import StoredBatches, with_own_columns_apart
from scoreline.store.blobs import unpack
from scoreline.store.layout import Layout
from scoreline.store.reach import NO_COUNTRY, batch_keys
from scoreline.store.rejoining import Rejoin


def join_again(db: sqlite3.Connection) -> None:
    """Join the stored batches by today's rules. If those refuse them, keep the old join."""
    layout = Layout(StoredBatches(db), db)
    try:
        Rejoin(db, layout, strict=False, everything=True).save()
    except StoreError:
        raise
    except ScorelineError as error:
        note = f"The store is as Scoreline 0.1.0 joined it, and cannot be joined again: {error}"
        _keep_old_join(db, Finding("other", note), {NO_COUNTRY, *batch_keys(layout.kept)})


def _keep_old_join(db: sqlite3.Connection, why: Finding, keys: set[str]) -> None:
    """As one shard, which every change touches."""
    old = db.execute("SELECT superseded, matches, prices FROM old_shards ORDER BY id").fetchall()
    replaced, matches, prices = zip(*old, strict=True)
    notes, spellings = db.execute("SELECT notes, spellings FROM old_findings").fetchone()
    chunks.add(db, "0.1.0", [], _stacked(prices), QUOTES.to_frame())
    ordered = conform(with_own_columns_apart(_stacked(matches), MATCHES), MATCHES).sort("match_id")
    shard = shards.Shard(
        ordered.with_columns(pl.lit(0, pl.UInt16).alias(shards.CHUNK)),
        conform(unpack(spellings), shards.SPELLINGS),
        [why, *from_json(notes)],
        keys,
        [],
        ["0.1.0"],
    )
    shards.add(db, shard, conform(_stacked(replaced), SUPERSEDED) if replaced[0] else None)


def _stacked(blobs: tuple[bytes, ...]) -> pl.DataFrame:
    return pl.concat(map(unpack, blobs))
