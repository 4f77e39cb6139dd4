"""The record of bets as a sheet that can be imported again."""

import polars as pl

from scoreline.betting.ledger.storage import IS_ACCUMULATOR
from scoreline.betting.selections import MARKET_NAME

_MATCH = ("competition", "season", "home", "away")
_ORDER = (
    *("id", "placed_at", "match_date", *_MATCH, "market", "selection", "line", "lay", "bookmaker"),
    *("decimal_odds", "stake", "commission_rate", "paper", "result", "profit", "clv"),
    *("accumulator", "total_odds", "leg_result"),
)


def as_sheet(bets: pl.DataFrame, legs: pl.DataFrame) -> pl.DataFrame:
    """A row for each single and each leg. An accumulator's money is on its first row alone."""
    rows = bets.filter(~IS_ACCUMULATOR).with_columns(
        leg=1, accumulator=None, total_odds=None, leg_result=None
    )
    if legs.height:
        money = ("stake", "outcome", "profit", "clv", "total_odds")
        whole = bets.with_columns(total_odds="odds", accumulator="id").select(
            "id", "placed_at", "bookmaker", "commission", "paper", "accumulator", *money
        )
        legs = legs.rename({"outcome": "leg_result"}).join(whole, on="id")
        legs = legs.with_columns(pl.when(pl.col("leg") == 1).then(pl.col(money)))
        rows = pl.concat([rows, legs], how="diagonal_relaxed").sort("id", "leg")
    # A kick-off keeps its zone's date, as an offset, where that is not the date in UTC.
    shift = (pl.col("date") - pl.col("kickoff").dt.date()).dt.total_days()
    local = (pl.col("kickoff") + pl.duration(hours=12 * shift)).dt.to_string("%Y-%m-%dT%H:%M:%S")
    zone = shift.replace_strict({-1: "-12:00", 0: "Z", 1: "+12:00"}, default=None)
    return rows.with_columns(
        match_date=pl.coalesce(local + zone, pl.col("date").dt.to_string()),
        market=MARKET_NAME,
        decimal_odds="odds",
        commission_rate="commission",
        result="outcome",
    ).select(_ORDER)
