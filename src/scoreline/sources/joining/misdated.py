"""The second half of a season that a file dates in the year of the first."""

from collections.abc import Sequence

import polars as pl

from scoreline.history.findings import Finding
from scoreline.sources.batch import Batch
from scoreline.sources.joining.expressions import SPAN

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
