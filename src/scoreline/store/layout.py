"""Which stored rows still count, once files have been imported in several versions."""

import json
import sqlite3
from collections.abc import Iterable

import polars as pl

from scoreline.history.schema import LISTING
from scoreline.sources import Batch
from scoreline.store.batches import StoredBatches
from scoreline.store.versions import Remainder, is_misread, remainder

_SNAPSHOTS = "the-odds-api"  # each reply holds the prices of one moment, and replaces none


class Layout:
    """The batches to join, in order, each with what is left of it (None for all)."""

    def __init__(self, stored: StoredBatches, db: sqlite3.Connection | None = None) -> None:
        self.stored = stored
        query = "SELECT batch_id, kept, blanked FROM layout ORDER BY position"
        self.kept: dict[int, Remainder | None] = {
            number: rows and Remainder(json.loads(rows), json.loads(blanked or "{}"))
            for number, rows, blanked in (db.execute(query) if db else ())
        }
        self.saved = db is not None  # whether the stored join is this layout's, but for `changed`
        self.changed: set[int] = set()
        # Batches whose differences from the store are a better reading, and no correction.
        self.reread: set[int] = set()
        # For a batch, the imports of its file by older readers, and whether they misread it.
        self.outdated: dict[int, tuple[set[int], bool]] = {}

    def save(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM layout")
        rows = [
            (number, left and json.dumps(left.rows), left and json.dumps(left.blanked))
            for number, left in self.kept.items()
        ]
        db.executemany("INSERT INTO layout VALUES (NULL, ?, ?, ?)", rows)
        self.saved, self.changed = True, set()

    def batch(self, number: int) -> Batch:
        left = self.kept[number]
        return left.of(self.stored[number]) if left else self.stored[number]

    def matches(self, number: int) -> Batch:
        """A batch without its prices."""
        left, batch = self.kept[number], self.stored.unpriced(number)
        return left.of(batch) if left else batch

    def extend(self, import_id: int) -> None:
        for number, label in self.stored.labels.items():
            if label.import_id == import_id:
                self._append(number)

    def _append(self, number: int) -> None:
        labels, new = self.stored.labels, self.stored.labels[number]
        order = list(self.kept)
        readings = [
            n
            for n in (order if new.first_at else ())
            if labels[n].sha256 == new.sha256 and labels[n].import_id != new.import_id
        ]
        origins = {new.origin, *(labels[n].origin for n in readings)}
        versions = [n for n in order if labels[n].origin in origins and labels[n].part == new.part]
        versions = [] if new.source == _SNAPSHOTS else versions
        self.kept[number] = None
        self.changed |= {number, *versions, *readings}
        if not (versions or readings):
            return
        misread = self._check_older_readers(number, versions)
        if new.first_at or misread:
            self.reread.add(number)
        for old in {*versions, *readings}:
            whole, batch = self.stored[old], self.stored[number]
            left = None if old in readings else remainder(whole, self.kept[old], batch, misread)
            if not (left and left.rows):
                del self.kept[old]
            elif left.blanked or len(left.rows) < whole.matches.height:
                self.kept[old] = left
        # Teams print as first spelled, so a new version keeps its file's position, unless a later
        # file lists the same matches and would then win. A new reading always keeps it.
        later = order[max(map(order.index, readings or versions)) + 1 :]
        if readings or not self._contested(number, later):
            self.kept |= {n: self.kept.pop(n) for n in later if n in self.kept}

    def _check_older_readers(self, number: int, versions: list[int]) -> bool:
        """Whether older readers misread the file's last version."""
        labels, new = self.stored.labels, self.stored.labels[number]
        if not versions or (last := labels[max(versions)]).readers == new.readers:
            return False
        misread = is_misread(self.stored[max(versions)], self.stored[number], bool(new.first_at))
        imports = {
            label.import_id
            for label in labels.values()
            if (label.origin, label.readers) == (last.origin, last.readers)
        }
        self.outdated[number] = imports, misread
        return misread

    def _contested(self, number: int, others: Iterable[int]) -> bool:
        labels, matches = self.stored.labels, self.stored[number].matches
        first = str(matches["date"].min())
        rivals = [
            n
            for n in others
            if labels[n].source == labels[number].source and labels[n].last_date >= first
        ]
        listings = [self.stored.unpriced(n).matches.select(LISTING) for n in rivals]
        return bool(rivals) and len(matches.join(pl.concat(listings), on=LISTING, how="semi")) > 0
