"""A sheet of title, top-four and relegation prices."""

import os
import re
from collections.abc import Sequence

import polars as pl

from scoreline import teams
from scoreline.errors import DataError, TeamError
from scoreline.odds.formats import parse_odds
from scoreline.sources.sheets.files import load_table
from scoreline.sources.sheets.odds_formats import bookmaker

_TEAM = ("team", "club", "selection", "name")
_MARKET = ("market", "outcome", "bet")
_ODDS = ("odds", "price")
_BOOK = ("bookmaker", "book", "bookie")
_HEADERS = (*_TEAM, *_MARKET, *_ODDS, *_BOOK, "title", "winner", "top 4", "top four", "relegation")
_SAME = {"winner": "title", "champion": "title", "win": "title", "relegated": "relegation"}
_NUMBERS = {"two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "ten": "10"}


def read_outrights(
    prices: str | os.PathLike[str] | pl.DataFrame, league: Sequence[str], outcomes: Sequence[str]
) -> pl.DataFrame:
    """`team`, `bookmaker`, `outcome` and `odds`, for a league's teams and its table's zones."""
    table = load_table(prices, "The prices", _HEADERS)
    table.check_width()

    def team(text: str) -> str:
        try:
            return teams.resolve(text, list(league))
        except TeamError as error:
            near = "".join(re.findall(r"\. Did you mean [^?]*", str(error))[-1:])
            raise ValueError(
                f"which is not in this league{near.replace('Did you mean', 'Try')}"
            ) from None

    def market(text: str) -> str:
        words = [_NUMBERS.get(word, word) for word in re.findall(r"[a-z]+|\d+", text.lower())]
        name = "_".join(word for word in words if word not in ("odds", "price", "to", "be"))
        name = _SAME.get(name, name)
        top = re.fullmatch(r"top_(\d+)", name)
        if name in outcomes or (top and 0 < int(top[1]) < len(league)):
            return name
        raise ValueError(f"which is not one of: {', '.join(outcomes)}, top N")

    names, kinds, odds, books = (table.find(*h) for h in (_TEAM, _MARKET, _ODDS, _BOOK))
    columns = {odds: table.convert(kinds, market, pl.String)} if kinds and odds else {}
    for header in () if columns else table.frame.columns:
        try:
            columns[header] = pl.Series([market(header)] * table.frame.height, dtype=pl.String)
        except ValueError:
            continue
    if not names or not columns:
        raise DataError(
            f"{table.name} needs the columns team, market and odds; "
            "or team, and one of odds for each market, such as title, top 4 and relegation."
        )
    none = pl.Series([None] * table.frame.height, dtype=pl.String)
    shared = {
        "team": table.convert(names, team, pl.String),
        "bookmaker": table.convert(books, bookmaker, pl.String) if books else none,
    }
    parts = []
    for header, outcome in columns.items():
        price = table.convert(header, parse_odds, pl.Float64)
        unnamed = outcome.is_null() | shared["team"].is_null()
        for at in (price.is_not_null() & unnamed).arg_true()[:1]:
            table.refuse(at, "this price has no team or no market")
        parts.append(pl.DataFrame(shared | {"outcome": outcome, "odds": price}))
    return pl.concat(parts).drop_nulls("odds")
