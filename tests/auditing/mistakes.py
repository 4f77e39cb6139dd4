"""Honest mistakes in a sheet of one bookmaker's early prices."""

import numpy as np
import polars as pl

ODDS = ("odds_1", "odds_x", "odds_2")
MINE = "my-bookie"


def swap(a, b):
    return lambda books, rng: books.with_columns(**{a: b, b: a})


def turned(books, rng):
    return books.with_columns(odds_1="odds_2", odds_2="odds_1", line=0.0 - pl.col("line"))


def away_handicap(books, rng):
    return books.with_columns(line=0.0 - pl.col("line"))


def wrong_line(books, rng):
    return books.with_columns(pl.col("line") + rng.choice([-1, -0.5, -0.25, 0.25, 0.5, 1]))


def varying_lines(books, rng):
    """Prices near evens, at each match's main line, all filed under 2.5."""
    near_evens = pl.Series(rng.uniform(0.48, 0.52, books.height))
    return books.with_columns(odds_1=0.95 / near_evens, odds_2=0.95 / (1 - near_evens))


def shifted(books, rng):
    by = int(rng.choice([-2, -1, 1, 2]))
    order = np.roll(np.arange(books.height), by)
    return books.with_columns(books[name].gather(order) for name in (*ODDS, "line"))


def other_dates(books, rng):
    order = rng.permutation(books.height)
    return books.with_columns(books[name].gather(order) for name in (*ODDS, "line"))


def wrong_format(books, rng):
    """Decimal odds taken for fractions, a wrong conversion, or American odds without their sign."""
    how = rng.integers(3)

    def misread(odds):
        unsigned = pl.when(odds >= 2).then(odds).otherwise(1 + 1 / (odds - 1))
        return (odds + 1, odds + 0.1, unsigned)[how]

    return books.with_columns(misread(pl.col(name)).alias(name) for name in ODDS)


# Each mistake, and the markets in which it can be made.
MISTAKES = {
    "sides swapped": (swap("odds_1", "odds_2"), ("1x2", "total", "handicap")),
    "home and draw swapped": (swap("odds_1", "odds_x"), ("1x2",)),
    "draw and away swapped": (swap("odds_x", "odds_2"), ("1x2",)),
    "teams swapped": (turned, ("handicap",)),
    "handicap from the away side": (away_handicap, ("handicap",)),
    "wrong line": (wrong_line, ("total", "handicap")),
    "varying lines": (varying_lines, ("total",)),
    "shifted rows": (shifted, ("1x2", "total", "handicap")),
    "wrong dates": (other_dates, ("1x2", "total", "handicap")),
    "wrong format": (wrong_format, ("1x2", "total", "handicap")),
}


def copied(prices, bookmaker="bet365"):
    """A bookmaker's early prices, under a user's own name for it."""
    books = prices.filter(bookmaker=bookmaker, closing=False)
    return books.with_columns(bookmaker=pl.lit(MINE)).sort("market", "match_id")


def spoilt(sheet, mistake, market, rng, share=1.0, scattered=False):
    """A sheet with a mistake in a share of one market's rows: one run of them, or any."""
    books = sheet.filter(market=market)
    count = round(share * books.height)
    start = rng.integers(books.height - count + 1)
    place = rng.permutation(books.height) if scattered else np.arange(books.height)
    hit = pl.Series((place >= start) & (place < start + count))
    wrong = MISTAKES[mistake][0](books.filter(hit), rng)
    return pl.concat([sheet.filter(pl.col("market") != market), books.filter(~hit), wrong])
