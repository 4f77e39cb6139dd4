"""One row a match, from every row that lists it, and the matches on which they disagree."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from scoreline.history.findings import Finding, Kind
from scoreline.history.schema import MOMENT, STATUS
from scoreline.sources.batch import Batch
from scoreline.sources.joining.expressions import SCORED, listed_twice, score_code
from scoreline.sources.joining.timing import final_whistle
from scoreline.sources.readers import counts_extra_time, international


def separate_awards(rows: pl.DataFrame) -> pl.DataFrame:
    """Move an awarded score out of the goals, and drop the score of an unfinished match."""
    if not rows["status"].count():
        return rows
    awarded = (pl.col("status") == "awarded") & pl.col("home_awarded").is_null()
    unplayed = (awarded | pl.col("status").is_in(["cancelled", "scheduled"])).fill_null(False)
    return rows.with_columns(
        column
        for goals, award in (("home_goals", "home_awarded"), ("away_goals", "away_awarded"))
        for column in (
            pl.when(~unplayed).then(goals).alias(goals),
            pl.when(awarded).then(goals).otherwise(award).alias(award),
        )
    )


def merge(rows: pl.DataFrame, batches: Sequence[Batch], findings: list[Finding]) -> pl.DataFrame:
    """Each match's best facts, with its status and the moment at which they were known."""
    both_xg = pl.col("home_xg").is_not_null() & pl.col("away_xg").is_not_null()
    rows = rows.with_columns(
        home_xg=pl.when(both_xg).then("home_xg"),
        away_xg=pl.when(both_xg).then("away_xg"),
        xg_source=pl.when(both_xg).then("_source"),
        _late=pl.lit(None, MOMENT),
    )
    if (repeated := listed_twice(rows)).any():
        combined = _combine(rows.filter(repeated), batches, findings)
        rows = pl.concat([rows.filter(~repeated), combined.select(rows.columns)])
    status = (
        pl.when(SCORED).then(pl.lit("played", STATUS))
        .when(pl.col("home_awarded").is_not_null()).then(pl.lit("awarded", STATUS))
        .when(pl.col("status").is_in(["cancelled", "drawn"])).then("status")
        .when(pl.col("_current") & (pl.col("status") == "scheduled")).then("status")
        .when(pl.col("_past") | (pl.col("status") == "missing")).then(pl.lit("missing", STATUS))
        .otherwise(pl.lit("scheduled", STATUS))
    )  # fmt: skip
    known_at = pl.max_horizontal(final_whistle(), "_late")
    return rows.filter(~pl.col("_source").is_in(international.SUPPLEMENTS)).with_columns(
        status=status,
        known_at=pl.when(status != "scheduled").then(known_at),
        neutral=pl.col("neutral").fill_null(False),
    )


def _combine(rows: pl.DataFrame, batches: Sequence[Batch], findings: list[Finding]) -> pl.DataFrame:
    rows = _find_awards(rows)
    decided = SCORED | pl.col("home_awarded").is_not_null() | pl.col("status").eq_missing("drawn")
    # The score that most sources give comes first. Of two files from one source the later is a
    # correction. A fixture takes its latest date.
    rows = rows.sort(
        ~SCORED,
        ~decided,
        ~(decided & pl.col("winner").is_not_null()),
        ~decided & pl.col("_past"),
        -pl.col("_source").n_unique().over("_match", "home_goals", "away_goals").cast(pl.Int32)
        * SCORED,
        "_rank",
        pl.when(~decided).then(-pl.col("date").to_physical()),
        -pl.col("_batch"),
        -pl.col("row").cast(pl.Int64),
    )
    findings += _conflicts(rows, batches) + _overturned(rows)
    days_later = pl.col("date").to_physical() - pl.col("date").to_physical().first().over("_match")
    same_day = days_later == 0
    # An evening match in the Americas has the next day's date in a file that is in UTC.
    day_end = pl.when(same_day).then("_day_end").min().over("_match")
    kickoff = pl.col("kickoff").to_physical()
    that_night = (days_later == 1) & (pl.col("_doubt") == 0) & (kickoff < day_end)
    timed = kickoff.is_not_null() & (same_day | that_night)
    surest = timed & (pl.col("_doubt") == pl.when(timed).then("_doubt").min().over("_match"))
    rows = rows.with_columns(
        kickoff=pl.when(surest).then("kickoff"),
        _doubt=pl.when(surest).then("_doubt"),
        _day_end=day_end,
        _late=pl.when(decided & (days_later > 0) & ~timed).then(final_whistle()),
        first_date=pl.min_horizontal(
            "first_date", pl.when(~decided & (days_later < -1)).then("date")
        ),
        # A more exact stage outranks "cup", and an old date's status does not hold for the new.
        _stage=pl.when(pl.col("stage") != "cup").then("stage"),
        status=pl.when(same_day).then("status"),
    )
    special = ("_match", "_late", "first_date", "home_xg", "away_xg", "xg_source", "neutral")
    xg_rank = pl.col("xg_source").replace_strict({"understat": 0}, default=1, return_dtype=pl.Int8)
    xg = rows.filter(pl.col("home_xg").is_not_null()).sort(xg_rank, maintain_order=True)
    xg = xg.select("_match", "home_xg", "away_xg", "xg_source").unique("_match", keep="first")
    combined = rows.group_by("_match").agg(
        *(pl.col(name).first(ignore_nulls=True) for name in rows.columns if name not in special),
        pl.col("_late").max(),
        pl.col("first_date").min(),
        pl.col("neutral").sort_by("_rank").first(ignore_nulls=True),
    )
    combined = combined.join(xg, on="_match", how="left")
    return combined.with_columns(stage=pl.coalesce("_stage", "stage"))


def _find_awards(rows: pl.DataFrame) -> pl.DataFrame:
    """Some sources give an awarded score unmarked. It must not pass for the score as played."""
    home, away = pl.col("home_goals"), pl.col("away_goals")
    on_pitch = pl.col("home_xg").is_not_null() | pl.col("home_shots").is_not_null()
    score = score_code(home, away)
    marked = score_code(pl.col("home_awarded"), pl.col("away_awarded")).max()
    forfeit = (pl.min_horizontal(home, away) == 0) & (home + away).is_in([2, 3])
    seen = pl.when(pl.col("home_xg").is_not_null()).then(score)
    rows = rows.with_columns(_seen=seen, _marked=marked.over("_match"))
    differs = (score != pl.col("_seen").max().over("_match")) & forfeit & ~on_pitch
    awarded = ((score == pl.col("_marked")) & pl.col("home_awarded").is_null()) | differs
    stated = pl.when(awarded).then(pl.lit("awarded", STATUS)).otherwise("status")
    return separate_awards(rows.with_columns(status=stated).drop("_seen", "_marked"))


def _conflicts(rows: pl.DataFrame, batches: Sequence[Batch]) -> list[Finding]:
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


def _overturned(rows: pl.DataFrame) -> list[Finding]:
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
