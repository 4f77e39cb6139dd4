"""The rows of a sheet of bets, with each cell parsed."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, NamedTuple

import polars as pl

from scoreline.betting.ledger.sheets import figures
from scoreline.betting.ledger.sheets.headers import Headers
from scoreline.history.schema import MOMENT
from scoreline.sources.batch import Options
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import date_order, read_times
from scoreline.sources.sheets.odds_formats import parse_line
from scoreline.sources.sheets.table import BLANKS, Table

LEG_MARK = re.compile(r"\s*[;|\n]\s*|\s+[/+]\s+|,\s+(?![+-]?\d)")
_AMOUNTS = ("stake", "liability", "profit", "returned")
_DATES = ("match_date", "date", "placed_at")


class Row(NamedTuple):
    at: int  # its position in the table
    date: date | None
    kickoff: datetime | None
    placed_at: datetime | None
    match: str | None
    home: str | None
    away: str | None
    competition: str | None
    season: str | None
    words: tuple[str, ...]  # those of the market, and then of the selection
    line: float | None
    lay: bool | None
    odds: tuple[float, ...] | None  # several, for an accumulator in one row
    total_odds: float | None
    stake: float | None
    liability: float | None
    profit: float | None
    returned: float | None
    bookmaker: str | None
    commission: float | None
    paper: bool | None
    results: tuple[str, ...]
    leg_result: str | None
    accumulator: str | None


def without_totals(table: Table, headers: Headers) -> Table:
    """Drop the rows of sums and remarks: those with no odds or no date, and with no match."""

    def filled(*roles: str, having: str = ".") -> pl.Expr:
        texts = (pl.col(h).str.to_lowercase() for role in roles for h in headers.of.get(role, ()))
        said = (
            text.str.contains(having)
            & ~text.is_in(BLANKS)
            & ~text.str.contains(r"^(grand |sub)?(totals?|sum|summe|average)\W*$")
            for text in texts
        )
        return pl.any_horizontal(pl.lit(False), *said).fill_null(False)

    dated = filled(*_DATES, having=r"\d") & filled("odds", "total_odds", "stake")
    named = filled("match", "home", "away", "selection")
    return table.filter(table.frame.select(dated | named).to_series())


def read_rows(table: Table, headers: Headers, options: Options) -> list[Row]:
    table.check_width()
    height = table.frame.height

    def texts(*roles: str) -> list[str]:
        found = (table.distinct(header)[0] for role in roles if (header := headers[role]))
        return [text for column in found for text in column if text]

    def column(role: str, parse: Callable[[str], Any]) -> list[Any]:
        return table.each(header, parse) if (header := headers[role]) else [None] * height

    def several(parse: Callable[[str], str], *roles: str) -> list[tuple[str, ...]]:
        found = [table.each(h, parse) for role in roles for h in headers.of.get(role, ())]
        return [tuple(filter(None, row)) for row in zip(*found, strict=True)] or [()] * height

    money = figures.Money(texts(*_AMOUNTS, "odds"))
    odds, total = (figures.odds_reader(headers[r] or "", texts(r)) for r in ("odds", "total_odds"))
    names = ("home", "away", "competition", "season", "bookmaker", "accumulator")
    columns = {
        "at": range(height),
        **_times(table, headers, options),
        **{role: column(role, cells.name) for role in names},
        **{role: column(role, money) for role in _AMOUNTS},
        "match": column("match", _lines),
        "words": several(_lines, "market", "selection"),
        "line": column("line", lambda text: parse_line(text.lstrip("'"))),
        "lay": column("lay", _either("lay", "back")),
        "paper": column("paper", _either("paper", "real")),
        "odds": column("odds", lambda text: tuple(map(odds, _prices(text)))),
        "total_odds": column("total_odds", total),
        "commission": column("commission", figures.commission_reader(headers["commission"] or "")),
        "results": several(figures.result, "result"),
        "leg_result": column("leg_result", figures.result),
    }
    return [*map(Row._make, zip(*(columns[name] for name in Row._fields), strict=True))]


def _times(table: Table, headers: Headers, options: Options) -> dict[str, list[Any]]:
    dated = {role: header for role in _DATES if (header := headers[role])}
    # A column that shows its own order gives it whichever is usual, and settles the others'.
    either = ((date_order(table, h, "dmy"), date_order(table, h, "mdy")) for h in dated.values())
    shown = {first for first, second in either if first == second}
    order = options.date_order or (shown.pop() if len(shown) == 1 else None)
    zone = options.timezone or "UTC"
    read = {r: read_times(table, h, order=order, zone=zone) for r, h in dated.items()}
    days, moments = next(iter(read.values()))["date", "kickoff"]
    placed = [None] * len(days)
    if "placed_at" in read:
        on, at = read["placed_at"]["date", "kickoff"]
        placed = at.fill_null(on.cast(MOMENT)).to_list()
    return {"date": days.to_list(), "kickoff": moments.to_list(), "placed_at": placed}


def _lines(text: str) -> str:
    return "\n".join(map(cells.name, text.splitlines()))


def _prices(text: str) -> list[str]:
    if re.fullmatch(r"\d+ / \d+", text):
        return [text]
    return re.split(r" [x×*] ", LEG_MARK.sub(" x ", text.replace(", ", "; ")))


def _either(yes: str, no: str) -> Callable[[str], bool]:
    words = {yes: True, yes[0]: True, no: False, no[0]: False}
    return lambda text: words[text.lower()] if text.lower() in words else cells.flag(text)
