"""Parsed files as stored. Each is kept as it came, whatever comes later."""

import json
import sqlite3
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cache

import polars as pl

from scoreline.history.schema import MOMENT, conform
from scoreline.sources import Batch
from scoreline.sources.batch import RAW_MATCHES, RAW_PRICES, RAW_QUOTES, no_prices, no_quotes
from scoreline.store.arrivals import READERS, Arrival
from scoreline.store.blobs import pack, unpack


@dataclass(frozen=True)
class Label:
    """Where a stored batch came from."""

    import_id: int
    origin: str
    part: str
    sha256: str
    source: str
    last_date: str
    readers: int
    first_at: str | None  # set where the batch is another reading of stored bytes


class StoredBatches:
    """The batches of a store by number, each read at most once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._read: dict[int, Batch] = {}
        self.unpriced = cache(self._unpriced)
        self.labels: dict[int, Label] = {}
        self._list()

    def __getitem__(self, number: int) -> Batch:
        if number not in self._read:
            query = "SELECT prices, quotes FROM batches WHERE id = ?"
            books, others = self._db.execute(query, (number,)).fetchone()
            prices = unpack(books) if books else no_prices()
            if self.labels[number].readers == 1:  # 0.1.0 took every undated price for an early one
                prices = prices.with_columns(pre_match=True)
            quotes = unpack(others) if others else no_quotes()
            self._read[number] = replace(self.unpriced(number), prices=prices, quotes=quotes)
        return self._read[number]

    def _unpriced(self, number: int) -> Batch:
        """A batch without its prices, which are most of its size."""
        if number in self._read:
            return self._read[number].unpriced()
        name, source, columns, set_aside, blob = self._db.execute(
            "SELECT name || part, b.source, columns, set_aside, matches "
            "FROM batches b JOIN files ON files.id = file_id WHERE b.id = ?",
            (number,),
        ).fetchone()
        matches = unpack(blob)
        if self.labels[number].readers == 1:
            matches = with_own_columns_apart(matches, RAW_MATCHES)
        headers, left_out = tuple(json.loads(columns)), json.loads(set_aside)
        return Batch(name, source, matches, columns=headers, set_aside=left_out)

    def add(self, arrival: Arrival, import_id: int, moment: datetime, first_at: str | None) -> int:
        """Store a file, and give its number."""
        (file_id,) = self._db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (
                *(import_id, arrival.origin, arrival.name, arrival.sha256, arrival.options),
                ", ".join(dict.fromkeys(batch.source for batch in arrival.batches)),
                sum(batch.matches.height for batch in arrival.batches),
                *(json.dumps(arrival.validators), READERS, first_at),
            ),
        ).fetchone()
        for parsed in arrival.batches:
            batch = _dated(parsed, datetime.fromisoformat(first_at) if first_at else moment)
            prices, quotes = (pack(f) if f.height else None for f in (batch.prices, batch.quotes))
            (number,) = self._db.execute(
                f"INSERT INTO batches VALUES (NULL{', ?' * 12}) RETURNING id",
                (
                    *(file_id, batch.name.removeprefix(arrival.name), batch.source),
                    *(_competition(batch), *_extent(batch.matches)),
                    *(json.dumps(batch.columns), json.dumps(dict(batch.set_aside))),
                    *(pack(batch.matches), prices, quotes),
                ),
            ).fetchone()
            self._read[number] = batch
        self._list()
        return int(file_id)

    def _list(self) -> None:
        listed = self._db.execute(
            "SELECT b.id, import_id, origin, part, sha256, b.source, last_date, "
            "readers, first_at FROM batches b JOIN files ON files.id = file_id "
            "WHERE b.id > ? ORDER BY b.id",
            (next(reversed(self.labels), 0),),
        )
        self.labels |= {row[0]: Label(*row[1:]) for row in listed}


def with_own_columns_apart(matches: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """A user's column may have a name that has since become ours. One that does not fit moves."""
    for name, dtype in matches.schema.items():
        if dtype != schema.get(name, dtype):
            column = matches[name].cast(schema[name], strict=False)
            fits = column.cast(dtype, strict=False).equals(matches[name])
            matches = (
                matches.with_columns(column) if fits else matches.rename({name: f"{name}_own"})
            )
    return matches


def _dated(batch: Batch, moment: datetime) -> Batch:
    """An undated price for a coming match is known from the day of its import."""
    coming = batch.matches["row"].filter(batch.matches["date"] > moment.date())
    if coming.is_empty():
        return batch
    today = pl.lit(datetime.combine(moment, time(), moment.tzinfo), MOMENT)
    undated = pl.col("row").is_in(coming.implode()) & ~pl.col("closing")
    known_at = pl.coalesce("known_at", pl.when(undated).then(today))
    return replace(
        batch,
        prices=conform(batch.prices, RAW_PRICES).with_columns(known_at=known_at),
        quotes=conform(batch.quotes, RAW_QUOTES).with_columns(known_at=known_at),
    )


def _competition(batch: Batch) -> str | None:
    """The one competition of a file, as the file names it."""
    if "competition" not in batch.matches:
        return None
    names = batch.matches["competition"].unique()
    return names.item() if len(names) == 1 else None


def _extent(matches: pl.DataFrame) -> tuple[str, str | None, bool]:
    """A file's last date and last result, and whether it has more results to come."""
    dates = matches["date"]
    last = (
        dates.filter(matches["home_goals"].is_not_null()).max() if "home_goals" in matches else None
    )
    teams = matches["home"].n_unique()
    unfinished = last != dates.max() or (teams <= 24 and matches.height < teams * (teams - 1))
    return str(dates.max()), None if last is None else str(last), unfinished
