"""Checks that need two imports, or the passing of time."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from datetime import date

from scoreline.history.moments import STALE_AFTER
from scoreline.store.arrivals import READERS

_MOST_NOTES = 5


def against_earlier(
    db: sqlite3.Connection, files: Collection[int], import_id: int | None, today: date
) -> list[str]:
    """Compare each source's latest file among `files` with its latest from an earlier import."""
    batches = db.execute(
        "SELECT file_id, import_id, origin, name || part AS name, part, b.source, competition, "
        "last_date, last_result, unfinished, columns FROM batches b "
        "JOIN files ON files.id = file_id ORDER BY last_date, b.id"
    ).fetchall()
    earlier = [batch for batch in batches if batch["import_id"] != import_id]
    latest = {_feed(batch): batch for batch in earlier}
    versions = {(batch["origin"], batch["part"]): batch for batch in earlier}
    notes = []
    for feed, new in {_feed(b): b for b in batches if b["file_id"] in files}.items():
        version = versions.get((new["origin"], new["part"]))
        old = latest.get(feed, version)
        # A past season that is added later says nothing about its source today.
        if old and (new["last_date"] >= old["last_date"] or old is version):
            notes += _columns(old, new) + _progress(old, new, today)
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([f"There are {more} more such notes."] if more > 0 else [])


def outdated_files(db: sqlite3.Connection) -> list[str]:
    """The files whose latest version older readers parsed."""
    latest = db.execute(
        "SELECT name FROM live_files WHERE readers < ? AND origin != sha256 "
        "AND id IN (SELECT file_id FROM batches JOIN layout ON batch_id = batches.id) "
        "AND id IN (SELECT max(id) FROM live_files GROUP BY origin) ORDER BY id",
        (READERS,),
    )
    names = [name for (name,) in latest]
    note = "An older Scoreline read these files. Import or fetch them again, to read them afresh"
    return [f"{note}: {_some(names, 3)}."] if names else []


def _feed(batch: sqlite3.Row) -> tuple[str, str, bool]:
    """Files that should look alike. A source's fixture lists differ from its results."""
    what = batch["competition"] or batch["origin"] + batch["part"]
    return batch["source"], what, batch["last_result"] is None


def _columns(old: sqlite3.Row, new: sqlite3.Row) -> list[str]:
    before, after = json.loads(old["columns"]), json.loads(new["columns"])
    changes = {
        "appeared": [name for name in after if name not in before],
        "vanished": [name for name in before if name not in after],
    }
    since = "its last import" if old["origin"] == new["origin"] else old["name"]
    return [
        f"Columns that {verb} in {new['name']} since {since}: {_some(names)}."
        for verb, names in changes.items()
        if names
    ]


def _progress(old: sqlite3.Row, new: sqlite3.Row, today: date) -> list[str]:
    before, after = old["last_result"], new["last_result"]
    if not (before and after):
        return []
    if after < before:
        if new["last_date"] >= before and new["origin"] == old["origin"]:
            return []  # the file has withdrawn those results
        return [f"Stale: results in {new['name']} end on {after}; the store has them to {before}."]
    if after == before and new["unfinished"] and date.fromisoformat(after) < today - STALE_AFTER:
        return [f"Stale: {new['name']} has no result after {after}, and its season is unfinished."]
    return []


def _some(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
