"""The forecast that books imply, with the match process's shape."""

from dataclasses import replace

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.families import MatchProcess
from scoreline.forecast import Forecast
from scoreline.history.schema import MOMENT
from scoreline.odds.agreement import Quotes, logit, moved
from scoreline.odds.books import book_rates


def implied_forecast(books: pl.DataFrame, by: str = "match_id") -> tuple[Ints, Forecast]:
    """The keys whose books fix two goal rates, in order, and a forecast that agrees with each book.

    `books` has `market`, `line`, `p_1`, `p_x` and `p_2`, with any number of lines for a key.
    """
    if "known_at" not in books.columns:
        books = books.with_columns(known_at=pl.lit(0).cast(MOMENT))
    main = books
    if books.n_unique([by, "market"]) < books.height:
        nearest_even = (pl.col("p_1") - 0.5).abs()
        main = books.sort(nearest_even, maintain_order=True).unique([by, "market"], keep="first")
    rates = process_rates(main, by)
    forecast = replace(_textbook(rates), family=MatchProcess())
    return rates[by].to_numpy(), _quotes(books, rates, by).imposed_on(forecast)


def process_rates(books: pl.DataFrame, by: str) -> pl.DataFrame:
    """As `book_rates` with ρ fitted, but nearest to the books under the process's shape.

    Each handicap and total is moved by what the shape adds to it, then read as Dixon-Coles's.
    """
    rates = book_rates(books, by=by, fit_rho=True)
    lined = books.filter(pl.col("market") != "1x2")
    quotes, textbook = _quotes(lined, rates, by), _textbook(rates)
    shaped = quotes.chances_in(replace(textbook, family=MatchProcess()))
    shift, given = np.zeros(lined.height), quotes.book >= 0
    shift[quotes.book[given]] = (logit(quotes.chances_in(textbook)) - logit(shaped))[given]
    lined = lined.with_columns(p_1=moved(lined["p_1"].to_numpy(), shift))
    return book_rates(pl.concat([books.filter(market="1x2"), lined]), by=by, fit_rho=True)


def _textbook(rates: pl.DataFrame) -> Forecast:
    return Forecast.from_rates(*rates.select("home_rate", "away_rate", "rho"))


def _quotes(books: pl.DataFrame, rates: pl.DataFrame, by: str) -> Quotes:
    held, asked = rates[by].to_numpy(), books[by].to_numpy()
    rows = np.where(np.isin(asked, held), held.searchsorted(asked), -1)
    return Quotes.of(books, rows, len(held))
