"""Matches on which files disagree. Each function takes their rows, the most trusted first."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from scoreline.history.findings import Finding, Kind
from scoreline.sources.batch import Batch
from scoreline.sources.joining.expressions import SCORED
from scoreline.sources.readers import counts_extra_time


def conflicts(rows: pl.DataFrame, batches: Sequence[Batch]) -> list[Finding]:
    # Some sources count goals in extra time, which is no disagreement.
    extra_time = pl.col("winner").is_not_null().any().over("_match")
    counting = [batch.source for batch in batches if counts_extra_time(batch.source)]
    scores = rows.filter(SCORED, ~(extra_time & pl.col("_source").is_in(counting)))
    scores = scores.unique(
        ("_match", "home_goals", "away_goals"), keep="first", maintain_order=True
    )
    found = []
    for match in scores.filter(pl.col("_match").is_duplicated()).partition_by("_match"):
        claims = match.select("home_goals", "away_goals", "_batch", "row").rows()
        said = [f"{h}-{a} ({batches[n].name}, row {row})" for h, a, n, row in claims]
        found.append(_about("conflict", match.row(0, named=True), f"is {' and '.join(said)}"))
    return found


def overturned(rows: pl.DataFrame) -> list[Finding]:
    awarded = pl.col("home_awarded").is_not_null()
    both = rows.filter(awarded.any().over("_match")).group_by("_match", maintain_order=True)
    said = "was played {home_goals}-{away_goals} and awarded {home_awarded}-{away_awarded}"
    return [
        _about("overturned", match, said.format(**match))
        for match in both.first(ignore_nulls=True).filter(SCORED).rows(named=True)
    ]


def _about(kind: Kind, match: dict[str, Any], what: str) -> Finding:
    home, away, day = match["home"], match["away"], match["date"]
    text = f"{home} v {away} on {day} {what}"
    return Finding(kind, text, (match["competition"],), (home, away), day, day)
