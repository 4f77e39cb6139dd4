"""Price columns side by side, turned into one row a book."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.history.schema import MARKET
from scoreline.odds.formats import parse_odds
from scoreline.sources.sheets.odds_formats import parse_line
from scoreline.sources.sheets.table import BLANKS, Table, unread

# Stands for a cell that is no number, so that the price checks count its book as bad.
_UNREADABLE = -999.0
_MARKETS = MARKET.categories.to_list()


class Book(NamedTuple):
    """The headers of one bookmaker's prices on one market."""

    bookmaker: str
    market: str
    closing: bool
    odds_1: str
    odds_x: str | None
    odds_2: str
    line: str | float | None = None


def read_books(table: Table, books: Sequence[Book]) -> tuple[pl.DataFrame, Ints]:
    """Every book in which a price is given, good or bad, and its position in the table.

    The books lack `known_at`.
    """
    height = table.frame.height
    headers = [header for book in books for header in book[3:6] if header]
    cells = pl.concat([table[header] for header in headers])
    odds = _numbers(cells, parse_odds)
    column = dict(zip(headers, odds.reshape(len(headers), height), strict=True))
    for header in {book.line for book in books if isinstance(book.line, str)}:
        column[header] = read_lines(table[header])
    grid = np.empty((4, len(books), height))
    for n, book in enumerate(books):
        for part, given_as in enumerate(book[3:]):
            grid[part, n] = column[given_as] if isinstance(given_as, str) else given_as
    given = ~np.isnan(grid[:3]).all(axis=0)
    position, which = np.divmod(np.flatnonzero(given.T).astype(np.uint32), len(books))
    flat = which.astype(np.intp) * height + position
    numbers = [
        pl.Series(name, grid[part].take(flat), nan_to_null=True)
        for name, part in (("line", 3), ("odds_1", 0), ("odds_x", 1), ("odds_2", 2))
    ]
    bookmaker = pl.Series("bookmaker", [book.bookmaker for book in books]).gather(pl.Series(which))
    markets = np.array([_MARKETS.index(book.market) for book in books], dtype=np.uint8)
    market = pl.Series("market", _MARKETS, MARKET).gather(pl.Series(markets[which]))
    closing = pl.Series("closing", np.array([book.closing for book in books])[which])
    rows = pl.Series("row", table.rows.to_numpy()[position])
    return pl.DataFrame([rows, bookmaker, market, *numbers, closing]), position


def read_odds(columns: Sequence[pl.Series]) -> Floats:
    """Decimal odds by column and row, from prices in any format. NaN where a cell is blank."""
    cells = pl.concat(columns)
    # A data frame drops the plus from American odds; but then no price is under 100.
    sizes = cells.cast(pl.Float64, strict=False).abs()
    american = bool((sizes >= 100).sum() > 9 * sizes.is_between(0, 100, "none").sum())
    odds = _numbers(cells, lambda text: parse_odds(text, american=american), signed=True)
    return odds.reshape(len(columns), len(columns[0]))


def read_lines(cells: pl.Series) -> Floats:
    return _numbers(cells, parse_line)


def _numbers(cells: pl.Series, parse: Callable[[str], float], *, signed: bool = False) -> Floats:
    """Plain numbers are cast at once; only the other spellings are parsed one by one."""
    cast = cells.cast(pl.Float64, strict=False)
    values: Floats = cast.to_numpy(writable=True)
    positions = unread(cells, cast)
    if signed:
        positions = np.concatenate([positions, np.flatnonzero(np.abs(values) >= 100)])
    if not len(positions):
        return values
    texts = cells.gather(positions).to_list()
    parsed = {}
    for text in set(texts):
        try:
            blank = text.strip().lower() in BLANKS or (signed and not text.strip("0,."))
            parsed[text] = np.nan if blank else parse(unicodedata.normalize("NFKC", text))
        except ValueError:
            parsed[text] = _UNREADABLE
    values[positions] = [parsed[text] for text in texts]
    return values
