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

_MOST_LISTED = 4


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
    # A file's later ones are counted, so that the findings stay few.
    number, count = pl.int_range(1, pl.len() + 1).over("_batch"), pl.len().over("_batch")
    shown = pl.when("_mistyped").then(_MOST_LISTED).otherwise(1)
    more = pl.when(pl.col("_mistyped") & (number == shown)).then(count - number).otherwise(0)
    listed = listed.with_columns(_more=more).filter(number <= shown)
    for row in listed.rows(named=True):
        batch = batches[row["_batch"]]
        match = "{home} {home_goals}-{away_goals} {away} is dated {date}".format(**row)
        where = f"{batch.name}, row {row['row']}: {match}"
        if strict and row["_mistyped"] and batch.source == own.SOURCE:
            raise DataError(f"{where}, which is after today. Correct the date, or clear the score.")
        done = "so its score is left out" if row["_mistyped"] else "and no result there is past"
        teams = row["home"], row["away"]
        findings.append(Finding("future-result", f"{where}, {done}", (row["competition"],), teams))
        if row["_more"]:
            text = f"{batch.name} has {row['_more']:,} more, whose scores are left out too"
            names = rows.filter(mistyped, _batch=row["_batch"])["competition"].unique().sort()
            findings.append(Finding("future-result", text, tuple(names), count=row["_more"]))
    facts = [name for name in OUTCOME if name in rows]
    return rows.with_columns(pl.when(~mistyped).then(name).alias(name) for name in facts)
