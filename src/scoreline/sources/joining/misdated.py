"""Dates that cannot be right: a season's second half a year early, and results after today."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from scoreline.errors import DataError
from scoreline.history.findings import Finding
from scoreline.history.schema import OUTCOME
from scoreline.sources.batch import OWN_TABLE, Batch
from scoreline.sources.joining import coverage
from scoreline.sources.joining.expressions import SCORED, SPAN

_MOST_LISTED = 4
_SHEET = ("_batch", "competition", "season")
_LEAST_ROUND = 10
_LEAST_OPENERS = 3


def correct_years(
    rows: pl.DataFrame, batches: Sequence[Batch], findings: list[Finding]
) -> pl.DataFrame:
    """Move a year on the late rounds of a winter season that are dated before its first round.

    Left as they are, their results would be known before the season began.
    """
    if not rows["round"].count():
        return rows
    date = pl.col("date")
    opening_year = pl.col("season").str.extract(r"^(\d{4})/").cast(pl.Int32)
    spring = rows.select(*_SHEET, "date", "round").with_row_index()
    spring = spring.with_columns(spring=(date.dt.year() == opening_year) & (date.dt.month() <= 6))
    sheets = spring.filter(pl.col("spring").any().over(_SHEET))
    number = pl.col("round").str.extract(r"^\D*(\d+)\D*$").cast(pl.Int32, strict=False)
    openers = date.filter(number == 1)
    early = sheets.filter(
        "spring",
        number >= _LEAST_ROUND,
        openers.len().over(_SHEET) >= _LEAST_OPENERS,
        openers.min().over(_SHEET) > pl.date(opening_year, 6, 30),
    )
    if early.is_empty():
        return rows
    for (file, title, season), moved in early.group_by(_SHEET, maintain_order=True):
        text = f"{batches[file].name} dates {moved.height:,} matches of {season} before its first "
        text += "round, so they are taken to be a year later"
        days = moved.select(**SPAN).select(pl.all().dt.offset_by("1y"))
        names = (title,) if title else ()
        first, last = days.row(0)
        findings.append(Finding("suspect-source", text, names, (), first, last, moved.height))
    wrong = pl.when(pl.int_range(pl.len()).is_in(early["index"].implode()))
    return rows.with_columns(
        wrong.then(pl.col(name).dt.offset_by("1y")).otherwise(name) for name in ("date", "kickoff")
    )


def without_future_results(
    rows: pl.DataFrame, batches: Sequence[Batch], findings: list[Finding], strict: bool
) -> pl.DataFrame:
    """Stop at a result after today in a user's table, and leave out one in a published file.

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
        if strict and row["_mistyped"] and batch.source == OWN_TABLE:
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
