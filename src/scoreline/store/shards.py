"""The joined history as stored: by region, so that a job reads only the part that it needs."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline import competitions
from scoreline.arrays import Ints
from scoreline.history import History
from scoreline.history.findings import Finding, from_json, in_order, to_json
from scoreline.history.schema import PRICES, QUOTES, SUPERSEDED, conform
from scoreline.store.blobs import pack, unpack

SPELLINGS = pl.Schema(
    dict.fromkeys(("team", "country", "spelling", "source"), pl.String())
    | {"matches": pl.UInt32(), "merged_by": pl.String()}
)
CHUNK = "_chunk"
# Frames whose `match_id` is a position in the ids beside them.
_Parts = list[tuple[bytes, Ints]]


class Shard(NamedTuple):
    """One region, ready to be stored."""

    matches: pl.DataFrame  # with `CHUNK`
    spellings: pl.DataFrame
    findings: Sequence[Finding]
    keys: Collection[str]
    kinds: Collection[str]
    chunks: Sequence[str]


def add(db: sqlite3.Connection, shard: Shard, replaced: pl.DataFrame | None) -> None:
    matches = shard.matches
    ids = matches["match_id"]
    if replaced is not None:
        replaced = replaced.filter(pl.col("match_id").is_in(ids.implode()))
        replaced = replaced.with_columns(match_id=ids.search_sorted(replaced["match_id"]))
    db.execute(
        "INSERT INTO shards VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            json.dumps(matches["competition"].unique().sort().to_list()),
            *(matches.height, json.dumps(sorted(shard.keys)), json.dumps(sorted(shard.kinds))),
            json.dumps(shard.chunks),
            *(to_json(shard.findings), pack(shard.spellings)),
            pack(replaced) if replaced is not None and replaced.height else None,
            pack(matches.drop("match_id")),
        ),
    )


def read(db: sqlite3.Connection, shard: int) -> Shard:
    """Its matches have no `match_id`."""
    row = db.execute("SELECT * FROM shards WHERE id = ?", (shard,)).fetchone()
    lists = (json.loads(row[name]) for name in ("keys", "kinds", "chunks"))
    return Shard(
        unpack(row["matches"]), unpack(row["spellings"]), from_json(row["findings"]), *lists
    )


def matches_of(db: sqlite3.Connection, shards: Collection[int]) -> dict[int, pl.DataFrame]:
    query = "SELECT matches FROM shards WHERE id = ?"
    return {shard: unpack(db.execute(query, (shard,)).fetchone()[0]) for shard in sorted(shards)}


def history(db: sqlite3.Connection, competition: str | None, prices: bool) -> History | None:
    """All regions, or that of one competition. None where nothing is stored."""
    found = homes(db)
    chosen = set(found.values())
    if competition and found:
        chosen = {found[competitions.resolve(competition, sorted(found))]}
    notes = findings(db, set(found.values()))
    return load(db, matches_of(db, chosen), notes, without=() if prices else chunk_keys(db))


def load(
    db: sqlite3.Connection,
    shards: Mapping[int, pl.DataFrame],
    notes: Sequence[Finding],
    without: Collection[str],
) -> History | None:
    """Some shards' matches, or their last chunks', `without` the prices of some chunks."""
    if not shards:
        return None
    query = "SELECT size, chunks, superseded FROM shards WHERE id = ?"
    stored = [db.execute(query, (shard,)).fetchone() for shard in shards]
    frames = list(shards.values())
    matches = pl.concat(frames, how="diagonal_relaxed").drop(CHUNK).with_row_index("match_id")
    ids = np.arange(matches.height)
    if len(frames) > 1:
        matches = matches.sort("date", "kickoff", "home", "match_id", nulls_last=True)
        ids[matches["match_id"].to_numpy()] = np.arange(matches.height)
        matches = matches.drop("match_id").with_row_index("match_id")
    replaced: _Parts = []
    prices: _Parts = []
    quotes: _Parts = []
    starts = np.cumsum([frame.height for frame in frames])[:-1]
    for row, frame, own in zip(stored, frames, np.split(ids, starts), strict=True):
        replaced += [(row["superseded"], own)] if len(own) == row["size"] else []
        chunk = frame[CHUNK].to_numpy()
        for number, key in enumerate(json.loads(row["chunks"])):
            if key not in without:
                query = "SELECT prices, quotes FROM chunks WHERE key = ?"
                books, others = db.execute(query, (key,)).fetchone()
                prices.append((books, own[chunk == number]))
                quotes.append((others, prices[-1][1]))
    return History(
        matches,
        partial(_renumbered, prices, PRICES),
        other_quotes=partial(_renumbered, quotes, QUOTES),
        superseded=_renumbered(replaced, SUPERSEDED),
        notes=notes,
    )


def _renumbered(parts: _Parts, schema: pl.Schema) -> pl.DataFrame:
    frames = [renumber(conform(unpack(blob), schema), ids) for blob, ids in parts if blob]
    return pl.concat(frames, rechunk=True) if frames else schema.to_frame()


def renumber(frame: pl.DataFrame, ids: Ints) -> pl.DataFrame:
    """Replace each `match_id` by the id at that position."""
    return frame.with_columns(match_id=pl.Series(ids, dtype=pl.UInt32).gather(frame["match_id"]))


def findings(db: sqlite3.Connection, shards: Collection[int]) -> list[Finding]:
    stored = db.execute("SELECT id, findings FROM shards ORDER BY id")
    return in_order(found for n, text in stored if n in shards for found in from_json(text))


def spellings(db: sqlite3.Connection) -> pl.DataFrame:
    found = [unpack(blob) for (blob,) in db.execute("SELECT spellings FROM shards")]
    return pl.concat(found).sort("team", "spelling", "source") if found else SPELLINGS.to_frame()


def size(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT total(size) FROM shards").fetchone()[0])


def chunk_keys(db: sqlite3.Connection) -> set[str]:
    return {key for (key,) in db.execute("SELECT key FROM chunks")}


def homes(db: sqlite3.Connection) -> dict[str, int]:
    """The shard of each competition."""
    listed = db.execute("SELECT id, competitions FROM shards")
    return {name: shard for shard, names in listed for name in json.loads(names)}
