"""Joined prices, a few seasons at a time. A chunk is joined again only if its inputs change."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from scoreline.history.findings import Finding, from_json, to_json
from scoreline.sources import Batch
from scoreline.sources.joining.prices import join_prices
from scoreline.store.arrivals import digest
from scoreline.store.blobs import pack
from scoreline.store.layout import Layout
from scoreline.store.shards import CHUNK

_LEAST_MATCHES = 2000


def number_chunks(matches: pl.DataFrame) -> pl.Series:
    """The chunk of each of a region's matches. Later seasons do not move those of earlier ones."""
    start = pl.col("date").min().over("competition", "season").dt.year()
    years = matches.select(start).to_series().to_numpy()
    chunk_of_year, chunk, size = [], 0, 0
    for count in np.bincount(years - years.min()).tolist():
        chunk, size = (
            (chunk + 1, count) if count and size >= _LEAST_MATCHES else (chunk, size + count)
        )
        chunk_of_year.append(chunk)
    return pl.Series(CHUNK, np.take(chunk_of_year, years - years.min()), pl.UInt16)


def key_of(facts: pl.DataFrame, layout: Layout) -> str:
    """`facts` are the chunk's `price_facts`, with the stored number of each row's batch."""
    left = [layout.kept[number] for number in np.unique(facts["_batch"].to_numpy()).tolist()]
    rows = facts.hash_rows().to_numpy().tobytes()
    return digest(rows + json.dumps([one and one.blanked for one in left]).encode())


def join(
    db: sqlite3.Connection, key: str, facts: pl.DataFrame, layout: Layout
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Join and store a chunk, and give its books and its other quotes."""
    parts = facts.select("_batch", "row").partition_by("_batch")
    batches = [_only(layout.batch(part.item(0, "_batch")), part) for part in parts]
    found: list[Finding] = []
    in_order = facts.with_columns(pl.col("_batch").rle_id())  # of two files, the later wins
    prices, quotes = join_prices(in_order, batches, found)
    add(db, key, found, prices, quotes)
    return prices, quotes


def add(db: sqlite3.Connection, key: str, found: Sequence[Finding], *frames: pl.DataFrame) -> None:
    blobs = (pack(frame) if frame.height else None for frame in frames)
    db.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", (key, to_json(found), *blobs))


def findings(db: sqlite3.Connection, keys: Sequence[str]) -> list[Finding]:
    query = "SELECT findings FROM chunks WHERE key = ?"
    return [found for key in keys for found in from_json(db.execute(query, (key,)).fetchone()[0])]


def drop_unused(db: sqlite3.Connection) -> None:
    used = {key for (keys,) in db.execute("SELECT chunks FROM shards") for key in json.loads(keys)}
    unused = [row for row in db.execute("SELECT key FROM chunks").fetchall() if row[0] not in used]
    db.executemany("DELETE FROM chunks WHERE key = ?", map(tuple, unused))


def _only(batch: Batch, rows: pl.DataFrame) -> Batch:
    if rows.height == batch.matches.height:
        return replace(batch, matches=rows)
    own = pl.col("row").is_in(rows["row"].implode())
    return replace(
        batch, matches=rows, prices=batch.prices.filter(own), quotes=batch.quotes.filter(own)
    )
