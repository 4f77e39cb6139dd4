"""The facts that each import replaced, kept so that an earlier moment still sees them."""

import sqlite3
from collections.abc import Collection
from datetime import datetime

import polars as pl

from scoreline.history.schema import MOMENT
from scoreline.sources import Linked
from scoreline.store.blobs import pack, unpack
from scoreline.store.changes import attach
from scoreline.store.identity import locate


def add(db: sqlite3.Connection, import_id: int, facts: pl.DataFrame, moment: datetime) -> None:
    if facts.height:
        facts = facts.with_columns(replaced_at=pl.lit(moment, MOMENT))
        db.execute("INSERT INTO superseded VALUES (?, ?)", (import_id, pack(facts)))


def load(
    db: sqlite3.Connection, matches: pl.DataFrame, spellings: pl.DataFrame, others: Collection[str]
) -> pl.DataFrame | None:
    """The facts under their matches' ids in a join, which lacks the `others` competitions."""
    parts = [unpack(row[0]) for row in db.execute("SELECT facts FROM superseded ORDER BY rowid")]
    if not parts:
        return None
    facts = pl.concat(parts, how="diagonal_relaxed").filter(
        ~pl.col("competition").is_in(list(others))
    )
    return attach(facts, matches, spellings) if facts.height else None


def forget(
    db: sqlite3.Connection, imports: Collection[int], misread: bool, ids: pl.Series, linked: Linked
) -> None:
    """Drop the past scores of some matches that older readers may have invented.

    That is all of them in a file that was misread, and otherwise the goalless ones.
    """
    for import_id, blob in db.execute("SELECT import_id, facts FROM superseded").fetchall():
        if import_id in imports:
            facts = unpack(blob)
            own = locate(facts, linked.history.matches, linked.names).is_in(ids.implode())
            goals = facts["home_goals"] + facts["away_goals"]
            doubtful = (own & (goals.is_not_null() if misread else goals == 0)).fill_null(False)
            db.execute(
                "UPDATE superseded SET facts = ? WHERE import_id = ?",
                (pack(facts.filter(~doubtful)), import_id),
            )
