"""A table's prices as books on the three main markets, and as quotes on the rest."""

from collections import Counter

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.history.labels import distinct_rows, number_rows
from scoreline.history.quotes import SELECTIONS
from scoreline.history.schema import ODDS
from scoreline.markets.base import FULL_TIME
from scoreline.sources.batch import RAW_PRICES, RAW_QUOTES, no_prices, no_quotes
from scoreline.sources.columns.columns import Columns

_MOMENT = ("closing", "known_at", "pre_match", "local")
_BOOK = ("book", "bookmaker", "of", "period", "market", "line", "lay", *_MOMENT)
_ORDER = ("row", *_BOOK[1:6], "closing", "pre_match", "lay", "selection")


def as_books(quotes: pl.DataFrame, columns: Columns) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The books, and the quotes that are left."""
    if quotes.is_empty():
        return no_prices(), no_quotes()
    quotes = _home_lines(_three_way(quotes), columns)
    column = _columns_in_books(quotes)
    others = quotes.clear()
    if not (main := column >= 0).all():
        quotes, others, column = quotes.filter(main), quotes.filter(~main), column[main]
    keys = [quotes[name] for name in ("book", "bookmaker", "market", "line", *_MOMENT)]
    if again := (quotes["book"] < 0).any():  # a match's rows may price a selection several times
        keys.append(quotes.select(pl.int_range(pl.len()).over(*_BOOK, "selection")).to_series())
    firsts, book = number_rows(keys)
    odds = np.full((len(ODDS), len(firsts)), np.nan)
    np.fmax.at(odds.ravel(), column * len(firsts) + book, quotes["odds"].to_numpy())
    rows = quotes["row"].to_numpy()
    np.minimum.at(first_rows := rows[firsts], book, rows)
    books = quotes[firsts].with_columns(
        *(pl.Series(name, one, nan_to_null=True) for name, one in zip(ODDS, odds, strict=True)),
        row=first_rows,
    )
    if again or books["row"].n_unique() < books["book"].n_unique():
        books = books.unique(list(RAW_PRICES), keep="first", maintain_order=True)
    if others.height:
        others = others.unique(list(RAW_QUOTES), keep="first", maintain_order=True)
    return _as_batch(books, RAW_PRICES), _as_batch(others, RAW_QUOTES)


def _columns_in_books(quotes: pl.DataFrame) -> Ints:
    """Each quote's position in `ODDS`, or -1 where it is no part of a book."""
    names = ["of", "period", "lay", "market", "bookmaker", "fixed", "selection"]
    bets, which = distinct_rows(quotes[names])
    sides = Counter(bet[:-1] for bet in bets.rows())
    # A market of which the table only ever gives one side makes no books.
    positions = [
        SELECTIONS[bet[3]].index(bet[-1])
        if bet[:3] == ("goals", FULL_TIME, False)
        and bet[3] in SELECTIONS
        and (sides[bet[:-1]] > 1 or bet[3] == "1x2")
        else -1
        for bet in bets.rows()
    ]
    return np.array(positions)[which]


def _as_batch(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """In an order that does not follow that of the table's columns."""
    if frame.is_empty():
        return pl.DataFrame(schema=schema)
    frame = pl.DataFrame([frame[name].cast(dtype) for name, dtype in schema.items()])
    return frame.sort([name for name in _ORDER if name in schema], maintain_order=True)


def _three_way(quotes: pl.DataFrame) -> pl.DataFrame:
    """A handicap with a price for the draw is not an Asian one."""
    market = pl.col("market")
    if not (quotes["market"] == "european-handicap").any():
        return quotes
    draws = (market == "european-handicap") & (pl.col("selection") == "draw")
    keys = [*(key for key in _BOOK if key not in ("market", "line")), pl.col("line").abs()]
    sides = ((market == "european-handicap") & ~draws).any().over(keys)
    three_way = (market == "handicap") & draws.any().over(keys) & ~sides
    return quotes.with_columns(
        market=pl.when(three_way).then(pl.lit("european-handicap")).otherwise(market)
    )


def _home_lines(quotes: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """An away price may have its own handicap or the home side's. The books' sums tell which."""
    for market in quotes["market"].filter(quotes["either"]).unique().sort():
        mine = pl.col("market") == market
        line = pl.when(mine & pl.col("either")).then(0.0 - pl.col("line")).otherwise("line")
        turned = quotes.with_columns(line=line)
        as_given, as_turned = (_sound_books(one.filter(mine)) for one in (quotes, turned))
        if as_given == as_turned > 0 and quotes.filter(mine)["line"].abs().max():
            columns.stop(
                "the prices do not show whether each handicap is the home side's or the "
                "selection's own. Give the home side's in a column named handicap_line."
            )
        quotes = quotes if as_given > as_turned else turned
    return quotes


def _sound_books(quotes: pl.DataFrame) -> int:
    books = quotes.group_by(_BOOK).agg(pl.len(), total=(1 / pl.col("odds")).sum())
    return books.filter(pl.col("len") > 1, pl.col("total").is_between(0.98, 1.25)).height
