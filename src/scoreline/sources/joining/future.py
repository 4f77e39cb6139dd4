"""Results dated after today, which come from a mistyped date."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from scoreline.errors import DataError
from scoreline.history.findings import Finding
from scoreline.history.schema import OUTCOME
from scoreline.sources.batch import Batch
from scoreline.sources.joining import coverage
from scoreline.sources.joining.expressions import SCORED
from scoreline.sources.readers import own


def without_future_results(
    rows: pl.DataFrame, batches: Sequence[Batch], findings: list[Finding], strict: bool
) -> pl.DataFrame:
    """Stop at one in a user's table, and leave out the score of one in a published file.

    A file whose results all lie ahead is an invented one, and is kept.
    """
    ahead = SCORED & (pl.col("date") > coverage.today() + timedelta(days=1))  # in any zone
    if not rows.select(ahead.any()).item():
        return rows
    mistyped = ahead & (SCORED & ~ahead).any().over("_batch")
    listed = rows.with_columns(_mistyped=mistyped).filter(ahead)
    listed = listed.filter(pl.col("_mistyped") | pl.col("_batch").is_first_distinct())
    for row in listed.rows(named=True):
        batch = batches[row["_batch"]]
        match = "{home} {home_goals}-{away_goals} {away} is dated {date}".format(**row)
        where = f"{batch.name}, row {row['row']}: {match}"
        if strict and row["_mistyped"] and batch.source == own.SOURCE:
            raise DataError(f"{where}, which is after today. Correct the date, or clear the score.")
        done = "so its score is left out" if row["_mistyped"] else "and no result there is past"
        teams = row["home"], row["away"]
        findings.append(Finding("future-result", f"{where}, {done}", (row["competition"],), teams))
    facts = [name for name in OUTCOME if name in rows]
    return rows.with_columns(pl.when(~mistyped).then(name).alias(name) for name in facts)
