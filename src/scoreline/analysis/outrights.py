"""Title, top-four and relegation prices against a season's outlook."""

import os
import re
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from scoreline.betting.offers import best_prices, net_odds, with_edges, worst_price
from scoreline.betting.strategy import Strategy, as_strategy
from scoreline.errors import DataError, SettingError
from scoreline.history.labels import distinct_rows
from scoreline.history.schema import MOMENT
from scoreline.sources.outrights import read_outrights

if TYPE_CHECKING:
    from scoreline.simulation.outlook import Outlook

_UNTESTED = "a season is one result, with no close: no plan can show an edge in outrights"


def outright_value(
    outlook: "Outlook",
    prices: str | os.PathLike[str] | pl.DataFrame,
    strategy: Strategy | None = None,
) -> pl.DataFrame:
    """Fair odds, the best price, the edge and the lowest price worth recording. Never a tip.

    Parameters
    ----------
    outlook : Outlook
        From `simulate_season`.
    prices : path or data frame
        Has `team`, `market` and `odds`, and may have `bookmaker`; or has `team` and a column of
        odds for each market.
    strategy : Strategy, optional
        Gives the bookmakers within reach, their commission and the threshold.

    Returns
    -------
    polars.DataFrame
        A row for each team and market. `edge_error` is the simulation's standard error alone.

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> history = sl.sample().as_of("2016-05-04")
    >>> outlook = sl.simulate_season(sl.DixonColes().fit(history), history, runs=100)
    >>> prices = pl.DataFrame({"team": ["Leicester City"], "title": [1.1]})
    >>> round(sl.outright_value(outlook, prices)["edge"].item(), 2)
    0.1
    """
    if not hasattr(outlook, "chances"):
        raise SettingError("Outrights are priced from an outlook: see simulate_season.")
    strategy = as_strategy(strategy)
    quotes = read_outrights(prices, list(outlook.teams), list(outlook.outcomes))
    # Each team's outcome stands for a match, and each unnamed price for a bookmaker of its own.
    unnamed = pl.format("#{}", pl.int_range(pl.len()).over("team", "outcome"))
    books = quotes.select(
        pl.coalesce("bookmaker", unnamed),
        match_id=pl.lit(distinct_rows(quotes.select("team", "outcome"))[1]),
        line=pl.lit(None, pl.Float64),
        **dict.fromkeys(("moment", "known_at"), pl.lit(0).cast(MOMENT)),
    )
    odds = quotes.select("odds").to_numpy()
    offers, book, _ = best_prices(books, odds, np.ones(quotes.height), strategy)
    if not len(book):
        source = f" from {', '.join(strategy.bookmakers)}" * bool(strategy.bookmakers)
        raise DataError(f"The sheet has no price{source}.")
    places = {m: (1, int(m[4:])) for m in quotes["outcome"].unique() if re.fullmatch(r"top_\d+", m)}
    chances = outlook.chances(**places).with_columns(pl.col("team", "outcome").cast(pl.String))
    best = quotes[book].hstack(offers.frame.select("commission", "lone", lay=False))
    best = best.join(chances, on=["team", "outcome"])
    chance = best["probability"].to_numpy()
    possible = pl.when(pl.col("probability") > 0)
    return (
        with_edges(best, chance, 1 - chance)
        .select(
            "team",
            pl.col("outcome").alias("market"),
            "probability",
            possible.then("fair_odds"),
            "bookmaker",
            "odds",
            "edge",
            edge_error=pl.col("error") * net_odds(),
            lowest_odds=possible.then(worst_price(strategy.threshold)),
            verdict=pl.lit("NO BET"),
            reason=pl.lit(_UNTESTED),
        )
        .sort("market", "probability", "team", descending=[False, True, False])
    )
