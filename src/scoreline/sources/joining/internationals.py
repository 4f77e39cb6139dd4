"""Corrections for the list of internationals: extra time in its scores, and today's names."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from scoreline.history.findings import Finding, listed
from scoreline.history.schema import LISTING
from scoreline.sources.batch import Batch
from scoreline.sources.joining.expressions import IS_TIE, finding_about
from scoreline.sources.readers import counts_extra_time, international


def at_ninety_minutes(batches: Sequence[Batch]) -> list[Batch]:
    """Take the goals that the goalscorers' list places in extra time off the internationals."""
    lists = [batch.matches for batch in batches if batch.source == international.GOALSCORERS]
    if not lists:
        return list(batches)
    extra = pl.concat(one.select(*LISTING, h="home_goals", a="away_goals") for one in lists)
    extra = extra.unique(LISTING, keep="last")

    def corrected(batch: Batch) -> Batch:
        if batch.source == international.SOURCE:
            return replace(batch, matches=_less(batch.matches, extra))
        if batch.source == international.GOALSCORERS:
            return replace(batch, matches=batch.matches.drop("home_goals", "away_goals"))
        return batch

    return list(map(corrected, batches))


def _less(results: pl.DataFrame, extra: pl.DataFrame) -> pl.DataFrame:
    home, away, h, a = map(pl.col, ("home_goals", "away_goals", "h", "a"))
    fits = (h <= home) & (a <= away)
    won = pl.when(h > a).then(pl.lit("home")).when(h < a).then(pl.lit("away"))
    stated = ["winner"] if "winner" in results else []
    return (
        results.join(extra, on=LISTING, how="left", maintain_order="left")
        .with_columns(
            home_goals=pl.when(fits).then(home - h).otherwise(home),
            away_goals=pl.when(fits).then(away - a).otherwise(away),
            winner=pl.coalesce(*stated, pl.when(fits).then(won)),
        )
        .drop("h", "a")
    )


def unmarked_extra_time(matches: pl.DataFrame, batches: Sequence[Batch]) -> list[Finding]:
    """A finding for each such source that alone gives the score of a tie."""
    sources = {batch.source for batch in batches}
    if international.GOALSCORERS in sources:
        sources.discard(international.SOURCE)
    findings = []
    for source in sorted(filter(counts_extra_time, sources)):
        ties = matches.filter(
            pl.col("_source") == source,
            IS_TIE,
            pl.col("home_goals") + pl.col("away_goals") > 0,
        )
        if ties.height:
            other = "goalscorers.csv" if source == international.SOURCE else "another source"
            text = (
                f"Scores from {source} include any extra time. Read {other} too, for the scores "
                "after 90 minutes."
            )
            findings.append(finding_about(ties, "other", text))
    return findings


def under_listed_names(
    rows: pl.DataFrame, names: list[str], findings: list[Finding]
) -> pl.DataFrame:
    """Give a match the list's name for one side, where the list has the other's match that day.

    That changes the match alone: Serbia's of 1998 were Yugoslavia's, but not all Yugoslavia's are
    Serbia's. The two names must have the same score at least once.
    """
    in_list = rows["_source"] == international.SOURCE
    if in_list.all() or not in_list.any():
        return rows
    numbered = rows.with_row_index().with_columns(in_list=in_list)
    views = pl.concat(
        numbered.select(
            "index", "date", "in_list",
            side=pl.lit(f"_{other}"), team=f"_{own}", opponent=f"_{other}",
            scored=f"{own}_goals", conceded=f"{other}_goals",
        )
        for own, other in (("home", "away"), ("away", "home"))
    )  # fmt: skip
    theirs = views.filter("in_list", pl.len().over("in_list", "date", "team") == 1)
    twins = (
        views.filter(~pl.col("in_list"))
        .join(views.filter("in_list").select("date", "opponent"), ["date", "opponent"], "anti")
        .join(theirs, on=["date", "team"], suffix="2")
    )
    same = (pl.col("scored") == pl.col("scored2")) & (pl.col("conceded") == pl.col("conceded2"))
    twins = twins.filter(same.any().over("opponent", "opponent2")).sort("date", "index")
    if twins.is_empty():
        return rows
    pairs = twins.select("opponent", "opponent2").unique(maintain_order=True).rows()
    text = listed([f"{names[ours]} as {names[its]}" for ours, its in pairs])
    dates = twins["date"][0], twins["date"][-1]
    text = f"Where the list of internationals has the same match, its name is used: {text}."
    findings.append(Finding("other", text, (), (), *dates))
    return rows.with_columns(
        rows[side].clone().scatter(part["index"], part["opponent2"])
        for (side,), part in twins.sort("index").partition_by("side", as_dict=True).items()
    )
