"""Prices that cannot be true."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.history.labels import number_rows
from scoreline.history.schema import AVERAGE, BEST, EXCHANGE, MARKET, ODDS, QUOTE
from scoreline.sources.joining.expressions import arrays

PINNACLE_STALE_FROM = date(2025, 7, 23)
_LEAST_BOOK, _LEAST_PUBLISHED_BOOK, _MOST_BOOK = 0.8, 0.95, 1.5
_FAR = 1.6  # the least ratio between a stray price and the middle one
_THREE_WAY, _TOTAL = (MARKET.categories.to_list().index(name) for name in ("1x2", "total"))
_LONGEST_LINE = 30  # of a quote, which may be on corners
_BOOK = [name for name in QUOTE if name != "selection"]
_BLOCK = 1 << 15  # books whose prices fit in the processor's cache

BAD_PRICE, BAD_LINE, BAD_SUM, LATE, STALE, STRAY = range(1, 7)
CAUSES = {
    BAD_PRICE: "books with a price that is missing, unreadable or not above 1",
    BAD_LINE: "books with an impossible line",
    BAD_SUM: "books that add up to far from 100%",
    LATE: "books priced after kick-off",
    STALE: f"Pinnacle books that football-data has had stale since {PINNACLE_STALE_FROM}",
    STRAY: "books with a stray price",
}


def book_faults(prices: pl.DataFrame, odds: Sequence[Floats], published: Bools) -> Ints:
    """What is wrong with each book by itself, or 0. `odds` are its columns of `ODDS`."""
    fault = np.zeros(prices.height, dtype=np.uint8)
    lean = np.zeros(prices.height, dtype=bool)
    for start in range(0, prices.height, _BLOCK):
        part = slice(start, start + _BLOCK)
        one, draw, two = (column[part] for column in odds)
        line, market = arrays(prices.slice(start, _BLOCK), "line", "market")
        draw = np.where(market == _THREE_WAY, draw, np.inf)
        with np.errstate(all="ignore"):
            book = 1 / one + 1 / draw + 1 / two
        quarter = (np.rint(line * 4) == line * 4) & (np.abs(line) <= 15)
        lean[part] = book < _LEAST_PUBLISHED_BOOK
        fault[part][(book < _LEAST_BOOK) | (book > _MOST_BOOK)] = BAD_SUM
        impossible = ~quarter | ((market == _TOTAL) & (line <= 0))
        fault[part][(market != _THREE_WAY) & impossible] = BAD_LINE
        fault[part][~((one > 1) & (draw > 1) & (two > 1) & np.isfinite(one + two))] = BAD_PRICE
    # Best prices across bookmakers, and a user's own, may add up to less than 100%.
    at = np.flatnonzero(lean & published & (fault == 0))
    fault[at[~prices["bookmaker"].gather(at).is_in([BEST, EXCHANGE]).to_numpy()]] = BAD_SUM
    return fault


def strays(prices: pl.DataFrame, odds: Sequence[Floats], fault: Ints) -> Ints:
    """Books far from the middle of the others, and averages that a stray best price spoiled."""
    match, market, closing = arrays(prices, "match_id", "market", "closing")
    group = (match * len(MARKET.categories) + market) * 2 + closing
    # Medians are slow, so they are taken only where a price is far from the last of its group.
    suspect = np.zeros(group.max() + 1, dtype=bool)
    last = np.empty(len(suspect), dtype=np.uint32)
    last[group] = np.arange(len(group), dtype=np.uint32)
    for start in range(0, len(group), _BLOCK):
        own = group[start : start + _BLOCK]
        other = last.take(own).astype(np.intp)
        with np.errstate(all="ignore"):
            for ratio in (one[start : start + _BLOCK] / one.take(other) for one in odds):
                suspect[own[(ratio > _FAR) | (ratio < 1 / _FAR)]] = True
    suspect[group[fault > 0]] = True
    at = np.flatnonzero(suspect.take(group) & ((fault == 0) | (fault == BAD_SUM)))
    if not len(at):
        return at
    books = prices[at]
    peers = number_rows([pl.Series(group[at]), books["line"], books["known_at"].cast(pl.Date)])[1]
    books = books.with_columns(sound=fault[at] == 0, peers=peers)
    far = pl.lit(False)
    for name in ODDS:
        chance, middle = 1 / pl.col(name), (1 / pl.col(name)).median().over("peers")
        times = pl.max_horizontal(chance / middle, middle / chance)
        far |= ((times > 4) | ((times > _FAR) & ((chance - middle).abs() > 0.1))).fill_null(False)
    books = books.with_columns(far=far & (pl.len().over("peers") >= 3))
    best = (pl.col("bookmaker") == BEST) & (pl.col("far") | ~pl.col("sound"))
    spoiled = (pl.col("bookmaker") == AVERAGE) & best.any().over("peers")
    stray: Ints = at[
        books.select((pl.col("far") | spoiled) & pl.col("sound")).to_series().to_numpy()
    ]
    return stray


def quote_faults(quotes: pl.DataFrame) -> Ints:
    """What is wrong with each quote, or 0. A book is added up where it has all its selections."""
    from scoreline.markets.catalogue import is_known, market_type

    known = {name: market_type(name) for name in quotes["market"].unique() if is_known(name)}
    odds, line, market = pl.col("odds"), pl.col("line"), pl.col("market")
    size, winners = (
        market.replace_strict(numbers, default=None, return_dtype=pl.UInt32)
        for numbers in (
            {name: len(kind.selections) for name, kind in known.items()},
            {name: kind.winners for name, kind in known.items()},
        )
    )
    whole = (pl.len().over(_BOOK) == size) & (pl.col("selection").n_unique().over(_BOOK) == size)
    priced = ((odds > 1) & odds.is_finite()).fill_null(False)
    on_total = market.is_in([name for name, kind in known.items() if kind.line == "total"])
    needs_line = market.is_in([name for name, kind in known.items() if kind.line])
    lined = ((line * 4).round() == line * 4) & (line.abs() <= _LONGEST_LINE)
    lined &= ~on_total | (line > 0)
    adds_up = ((1 / odds).sum().over(_BOOK) / winners).is_between(_LEAST_BOOK, _MOST_BOOK)
    fault = (
        pl.when(~priced).then(BAD_PRICE)
        .when(pl.when(line.is_null()).then(needs_line).otherwise(~lined)).then(BAD_LINE)
        .when(whole & priced.all().over(_BOOK) & ~pl.col("lay") & ~adds_up).then(BAD_SUM)
        .otherwise(0)
    )  # fmt: skip
    return quotes.select(fault.cast(pl.UInt8)).to_series().to_numpy(writable=True)
