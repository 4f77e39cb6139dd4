"""Which side a team is, and matches and prices with their two sides swapped."""

import re
from collections.abc import Collection
from typing import Any

import polars as pl

from scoreline.history.schema import SIDES

_OTHER = {"home": "away", "away": "home"}


def side_of(team: pl.Expr) -> pl.Expr:
    """Whether a name is that of a row's "home" or "away" team. Null if it is neither."""
    return pl.coalesce(pl.when(team == pl.col(side)).then(pl.lit(side)) for side in SIDES)


def swap_record(match: dict[str, Any]) -> dict[str, Any]:
    swapped = {other_side(key): value for key, value in match.items()}
    return swapped | {"winner": _OTHER.get(match.get("winner") or "")}


def swap_matches(frame: pl.DataFrame, where: pl.Expr, keep: Collection[str] = ()) -> pl.DataFrame:
    """Swap the sides of some rows, in all the columns but `keep`."""
    others = {name: other_side(name) for name in frame.columns}
    swapped = {name: pl.col(other) for name, other in others.items() if name != other in frame}
    if "winner" in frame:
        swapped["winner"] = pl.col("winner").replace(_OTHER)
    return frame.with_columns(
        pl.when(where).then(new).otherwise(name).alias(name)
        for name, new in swapped.items()
        if name not in keep
    )


def swap_books(frame: pl.DataFrame, where: pl.Series) -> pl.DataFrame:
    sided = pl.lit(where) & (pl.col("market") != "total")
    return frame.with_columns(
        odds_1=pl.when(sided).then("odds_2").otherwise("odds_1"),
        odds_2=pl.when(sided).then("odds_1").otherwise("odds_2"),
        line=pl.when(sided).then(0.0 - pl.col("line")).otherwise("line"),
    )


def swap_quotes(frame: pl.DataFrame, where: pl.Series) -> pl.DataFrame:
    named = frame.select("market", "selection")
    listed = named.unique()
    other = pl.DataFrame([_mirrored(*row) for row in listed.rows()], ["m", "s"], orient="row")
    mirror = named.join(listed.hstack(other), named.columns, "left", maintain_order="left")
    sided = pl.lit(where) & pl.col("market").str.contains("handicap")
    return frame.with_columns(
        market=pl.when(where).then(mirror["m"]).otherwise("market"),
        selection=pl.when(where).then(mirror["s"]).otherwise("selection"),
        line=pl.when(sided).then(0.0 - pl.col("line")).otherwise("line"),
    )


def _mirrored(market: str, selection: str) -> tuple[str, str]:
    # A double chance names its outcomes in a fixed order.
    chances = {"home-draw": "draw-away", "draw-away": "home-draw"}
    legs = zip(market.split(" & "), selection.split(" & "), strict=False)
    return other_side(market), " & ".join(
        chances.get(side, side) if name == "double-chance" else other_side(side)
        for name, side in legs
    )


def other_side(text: str) -> str:
    """The name of a column, market or selection, with the sides swapped."""
    swapped = re.sub("home|away", lambda side: _OTHER[side[0]], text)
    return re.sub(r"^(\d+)-(\d+)$", r"\2-\1", swapped)
