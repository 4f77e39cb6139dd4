"""The odds calculator: typed prices in every format, without their margin, and as goal rates."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline import odds
from scoreline.arrays import Floats
from scoreline.errors import SettingError
from scoreline.odds.margin import method_name
from scoreline.odds.rates import USUAL_RHO

Lined = tuple[str, str, str] | None  # a line and its two prices


class Book(NamedTuple):
    market: str
    line: float | None
    selections: Sequence[str]
    prices: Floats


def typed_books(prices: Sequence[str], total: Lined, handicap: Lined, written: str) -> list[Book]:
    """Three prices are a 1X2. `written` is the format of plain numbers."""
    books = []
    if len(prices) == 3:
        books.append(Book("1x2", None, ["home", "draw", "away"], odds.to_decimal(prices, written)))
    elif prices:
        numbered = [str(n + 1) for n in range(len(prices))]
        books.append(Book("book", None, numbered, odds.to_decimal(prices, written)))
    lined = {"total": total, "handicap": handicap}
    books += [_lined_book(market, typed, written) for market, typed in lined.items() if typed]
    if not books:
        raise SettingError("Give a price or a whole book, as in: scoreline odds 1.80 3.60 4.75")
    return books


def doubts(books: list[Book]) -> Iterator[str]:
    for book in books:
        if not -0.1 < (margin := float(odds.book_margin(book.prices))) < 0.5:
            yield f"These prices add up to {1 + margin:.0%}. Check that they are one whole market."


def converted(prices: Floats) -> pl.DataFrame:
    formats = {name: name for name in ("decimal", "fractional", "american")}
    formats["implied"] = "probability"
    return pl.DataFrame({name: odds.from_decimal(prices, to) for name, to in formats.items()})


def fair_prices(
    books: list[Book], method: str, rho: float | None, margin: float | None
) -> pl.DataFrame:
    """A row for each selection, by one method or "all". With `margin`, each is priced again."""
    methods = odds.METHODS if method.strip().lower() == "all" else [method_name(method)]
    return pl.concat([_fair(books, name, rho, margin) for name in methods])


def _lined_book(market: str, typed: Sequence[str], written: str) -> Book:
    from scoreline.markets.catalogue import market_type
    from scoreline.sources.sheets.odds_formats import parse_line

    try:
        line = parse_line(typed[0])
    except ValueError:
        raise SettingError(f"--{market} starts with its line, not {typed[0]!r}.") from None
    kind = market_type(market)
    kind.market(kind.selections[0], line)  # refuses a line that the market cannot have
    return Book(market, line, kind.selections, odds.to_decimal(typed[1:], written))


def _fair(books: list[Book], method: str, rho: float | None, margin: float | None) -> pl.DataFrame:
    fair, frames = {}, []
    for market, line, selections, prices in books:
        p = fair[market] = odds.remove_margin(prices, method)
        columns = {"method": method, "market": market, "line": line, "selection": list(selections)}
        figures = {"margin": float(odds.book_margin(prices)), "probability": p, "fair_odds": 1 / p}
        if margin is not None:
            figures["odds_with_margin"] = odds.add_margin(p, margin, method)
        row = {**columns, **converted(prices).to_dict(), **figures}
        frames.append(pl.DataFrame(row, schema_overrides={"line": pl.Float64}))
    frame = pl.concat(frames)
    if "1x2" not in fair and not {"total", "handicap"} <= fair.keys():
        return frame
    lines = {book.market: book.line or 0.0 for book in books}
    rates = odds.goal_rates(
        fair.get("1x2"),
        over=fair.get("total", [np.nan])[0],
        total_line=lines.get("total", np.nan),
        cover=fair.get("handicap", [np.nan])[0],
        handicap_line=lines.get("handicap", np.nan),
        rho=USUAL_RHO if rho is None else rho,
        fit_rho=rho is None,
    )
    names = ("home_rate", "away_rate", "rho", "miss")
    return frame.with_columns(**{name: float(v[0]) for name, v in zip(names, rates, strict=True)})
