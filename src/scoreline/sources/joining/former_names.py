"""The list of internationals gives old matches under today's names, and other files may not."""

import polars as pl

from scoreline.history.findings import Finding, listed
from scoreline.sources.readers import international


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
