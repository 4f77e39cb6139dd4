"""A match's markets, arranged as a reader looks them up."""

from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.forecast import Forecast
from scoreline.forecast.price_list import HANDICAP, price_list

_TOTAL, _SCORE = "Total goals", "Correct score"
_MAIN = ("1X2", "Draw no bet", "Both teams to score")


class PriceTables(NamedTuple):
    plain: pl.DataFrame  # the markets without a line
    lines: dict[str, pl.DataFrame]  # for each other market: a line, and each side's fair odds
    scores: pl.DataFrame  # fair odds, with home goals down and away goals across


def price_tables(prices: pl.DataFrame) -> PriceTables:
    """From `Forecast.prices`."""
    lines = {}
    for (market,), book in prices.drop_nulls("line").group_by("market", maintain_order=True):
        sides = {part["selection"][0]: part["fair_odds"] for part in (book[::2], book[1::2])}
        lines[market] = pl.DataFrame({"line": book[::2]["line"], **sides})
    scores = prices.filter(market=_SCORE).select(
        "fair_odds", pl.col("selection").str.extract_groups(r"(?<home>\d+)-(?<away>\d+)")
    )
    return PriceTables(
        prices.filter(pl.col("line").is_null(), pl.col("market") != _SCORE),
        lines,
        scores.unnest("selection").pivot("away", index="home", values="fair_odds"),
    )


def main_markets(forecast: Forecast, fair_handicap: float, fair_total: float) -> pl.DataFrame:
    """One match's best-known markets. Lines are the fair one and its neighbours."""
    market, line = pl.col("market"), pl.col("line")
    home_line = pl.when(selection="home").then(line).otherwise(-line)
    handicaps = fair_handicap + np.array([-0.5, 0, 0.5])
    totals = max(np.floor(fair_total) + 0.5, 1.5) + np.array([-1, 0, 1])
    return price_list(forecast, brief=True).filter(
        market.is_in(_MAIN)
        | ((market == HANDICAP) & home_line.is_in(handicaps.tolist()))
        | ((market == _TOTAL) & line.is_in(totals.tolist()))
    )


def score_chances(grid: Floats) -> Floats:
    """[home goals, away goals]. The last row and column hold all the higher scores too."""
    needed = max(int((grid.sum(axis=side).cumsum() < 0.9).sum()) for side in (0, 1))
    edges = np.arange(min(np.clip(needed + 2, 6, 9), len(grid)))
    return np.add.reduceat(np.add.reduceat(grid, edges, axis=0), edges, axis=1)
