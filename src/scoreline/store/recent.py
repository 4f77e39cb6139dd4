"""Joining only the latest seasons of a region again, where a change reaches no further back.

The files of those seasons and of the chunk before them are joined twice: as they were, and as they
are. The first join must give what is stored, and the second may differ from it only in those
seasons and in no name. Otherwise the whole region is joined.
"""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import polars as pl

from scoreline.errors import ScorelineError
from scoreline.history.findings import ABOUT_PRICES, Finding
from scoreline.sources import Linked
from scoreline.store import shards
from scoreline.store.layout import Layout
from scoreline.store.reach import NO_COUNTRY, Reach, batch_keys, batches_of
from scoreline.store.shards import CHUNK, Shard

_SPELLING = ["team", "country", "spelling", "source"]
_ABOUT_NAMES = ("possible-split", "unknown-team", "namesakes")


class Recent(NamedTuple):
    linked: Linked  # the join of the recent files as they are
    numbers: list[int]  # of their batches
    before: pl.DataFrame  # the stored matches that are replaced
    after: pl.DataFrame  # the matches of `linked` that replace them
    rest: Shard  # the earlier matches and chunks, with the new names, findings and keys


def join_recent(db: sqlite3.Connection, layout: Layout, reach: Reach) -> Recent | None:
    if len(reach.touched) != 1 or layout.outdated or not layout.changed:
        return None
    stored = shards.read(db, *reach.touched)
    day, chunk = stored.matches["date"], stored.matches[CHUNK]
    earliest = min(layout.stored.unpriced(n).matches["date"].sort()[0] for n in layout.changed)
    first = chunk[min(day.search_sorted(earliest), len(day) - 1)]
    if first < 2 or NO_COUNTRY in stored.keys:
        return None
    settled = int((chunk < first).sum())
    since, until = day.filter(chunk == first - 1)[0], day[settled - 1]
    files = batches_of(stored.keys) | layout.changed
    files = {n for n in files if layout.stored.labels[n].last_date >= str(since)}
    previous = Layout(layout.stored, db)
    were, numbers = ([n for n in one.kept if n in files] for one in (previous, layout))
    if 2 * sum(len(layout.stored.unpriced(n).matches) for n in numbers) > len(day):
        return None  # two such joins would take longer than one of everything
    printed = dict(stored.spellings["spelling", "team"].rows())
    try:
        old = reach.link(previous, were, printed=printed, strict=False)
        new = reach.link(layout, numbers, printed=printed)
    except ScorelineError:
        return None
    (old_lead, old_tail), (lead, after) = (_cut(one.history.matches, until) for one in (old, new))
    before = stored.matches.slice(settled)
    alike = (
        after.height
        and before[CHUNK].min() == first
        and old_tail.drop("match_id").equals(before.drop(CHUNK))
        and lead.equals(old_lead)
        and set(new.history.matches["competition"].unique())
        == set(old.history.matches["competition"].unique())
    )
    spellings = _spellings(stored.spellings, old.names, new.names) if alike else None
    if spellings is None or (findings := _findings(stored.findings, old, new)) is None:
        return None
    keys = {*stored.keys} - batch_keys(layout.changed) | batch_keys(numbers)
    earlier = stored.matches.head(settled)
    rest = Shard(earlier, spellings, findings, keys, stored.kinds, stored.chunks[:first])
    return Recent(new, numbers, before, after, rest)


def _cut(matches: pl.DataFrame, until: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    at = matches["date"].search_sorted(until, "right")
    return matches.head(at), matches.slice(at)


def _spellings(stored: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame | None:
    """With the new counts of matches. None if a name has changed."""
    if not old.drop("matches").equals(new.drop("matches")):
        return None
    gained = new.select(*_SPELLING, gained=pl.col("matches").cast(pl.Int64) - old["matches"])
    both = stored.join(gained, _SPELLING, "left", nulls_equal=True, maintain_order="left")
    total = (pl.col("matches") + pl.col("gained").fill_null(0)).cast(pl.UInt32)
    return both.with_columns(total).drop("gained") if both["gained"].count() == len(new) else None


def _findings(stored: Sequence[Finding], old: Linked, new: Linked) -> list[Finding] | None:
    """Without those about prices. None if they may depend on earlier seasons."""
    were, are = (Counter(one.history.findings) for one in (old, new))
    kept = Counter(found for found in stored if found.kind not in ABOUT_PRICES)
    teams = set(new.names["team"].filter(new.names["matches"] != old.names["matches"]))
    doubtful = any(one.kind in _ABOUT_NAMES and teams & {*one.teams} for one in kept + are)
    if doubtful or not were - are <= kept:
        return None
    return list((kept - (were - are) + (are - were)).elements())
