"""Prices and lines that are not understood. Each stops the read, with the option to pass."""

import re
from collections import Counter, defaultdict
from itertools import combinations
from typing import NoReturn

import numpy as np

from scoreline.history.schema import SIDES
from scoreline.markets.base import FULL_TIME
from scoreline.sources.columns.bets import SELECTIONS, Bet, bet_of
from scoreline.sources.columns.checks import ask, doubtful_columns, same_cells
from scoreline.sources.columns.columns import Columns, ignoring_hint, mapping_hint
from scoreline.sources.columns.markets import Markets, chances

_MOST_COMPARED = 24  # unknown columns of which each two and three are tried as a book


def check_prices(columns: Columns, markets: Markets) -> None:
    unread = doubtful_columns(columns, "xg")
    priced = [header for header in unread if columns.cells[header].are("price")]
    priced = [h for h in priced if not columns.cells[h].whole or _worded_as_price(columns, h)]
    worded = [
        header
        for header in unread
        if (header in priced and _worded_as_price(columns, header))
        or (columns.has(header, "odds") and _has_prices_in_text(columns, header))
    ]
    if worded:
        _ask_about_prices(columns, worded)
    _check_books(columns, markets)
    lone = [header for header, bet in markets.bets.items() if bet and _is_lone(bet, markets)]
    if book := _book_among(columns, priced[:_MOST_COMPARED], lone[:_MOST_COMPARED]):
        _ask_about_prices(columns, book)
    _check_lines(columns, markets, unread)
    for header in unread if markets.bets else ():
        if any(text.lower().startswith("closing") for text in columns.cells[header].counts):
            ask(columns, "the moments of prices", {"closing": header})


def _worded_as_price(columns: Columns, header: str) -> bool:
    words = columns.words[header][0]
    selection = bool(words.has(*SIDES, "draw", "over", "under") or words.numbers)
    if columns.cells[header].whole:
        american = all(re.match(r"[+-]?\d{3}", text) for text in columns.cells[header].counts)
        return words.has("odds") and (selection or american)
    plain = bet_of(columns.titles[header]) and words.has("over", "under", "draw")
    bookmaker = words.bookmaker not in (None, "average", "best") and selection
    return bool(words.has("odds") or plain or bookmaker)


def _has_prices_in_text(columns: Columns, header: str) -> bool:
    """Several prices in one cell, or prices of a kind that is not read, such as 0.95."""
    texts = list(columns.cells[header].counts)
    return 2 * sum(bool(re.search(r"\d[.,]\d", text)) for text in texts) > len(texts)


def _ask_about_prices(columns: Columns, headers: list[str]) -> NoReturn:
    """Suggest names only where each header's unknown word can be a bookmaker's."""
    bets = {header: bet_of(columns.titles[header], bookmaker=True) for header in headers}
    names = {_name(bet): header for header, bet in bets.items() if bet}
    whole = Counter(
        bet._replace(selection="") for bet in bets.values() if bet and bet.market == "1x2"
    )
    sound = len(names) == len(headers) and all(count == 3 for count in whole.values())
    if sound and all(columns.cells[h].are("price") for h in headers):
        ask(columns, "prices", names)
    ask(columns, "prices", {}, *headers)


def _name(bet: Bet) -> str:
    return f"{str(bet).replace('1x2 ', '').replace('total ', '')} odds".replace(" ", "_")


def _is_lone(bet: Bet, markets: Markets) -> bool:
    same_book = [b for b in markets.bets.values() if b and b[:3] == bet[:3] and b[5:] == bet[5:]]
    return len({one.selection for one in same_book}) == 1


def _book_among(columns: Columns, unknown: list[str], lone: list[str]) -> list[str]:
    """Unknown columns whose cells, taken as prices, add up to a book in nearly every row."""
    if not unknown:
        return []
    chance = dict(zip(unknown + lone, chances(columns, unknown + lone, whole=False), strict=True))
    for book in (*combinations(chance, 3), *combinations(chance, 2)):
        sums = sum(chance[header] for header in book)
        sums = np.compress(np.isfinite(sums), sums)
        if book[0] in unknown and len(sums) and np.mean((sums > 0.98) & (sums < 1.15)) >= 0.9:
            return [header for header in book if header in unknown]
    return []


def _check_books(columns: Columns, markets: Markets) -> None:
    """A result's three prices come together, and no price comes twice."""
    books: dict[Bet, dict[str, str]] = defaultdict(dict)
    for header, bet in markets.bets.items():
        if bet and columns.cells[header] and "[]" not in header:
            other = books[bet._replace(selection="")].setdefault(bet.selection, header)
            if not same_cells(columns, header, other):
                columns.stop(
                    f"{other} and {header} both seem to hold the price of {bet}. Name the "
                    f"bookmaker or market of one, as in "
                    f"{mapping_hint({f'mybook_{_name(bet)}': header})}, or pass "
                    f"{ignoring_hint(header)}.",
                    header,
                )
    described = any(role == "bet" for role, _ in markets.roles.values())
    for bet, headers in books.items():
        wanted = [bet._replace(selection=pick) for pick in SELECTIONS["1x2"]]
        missing = [_name(one) for one in wanted if one not in markets.bets.values()]
        if bet[:3] == ("goals", FULL_TIME, "1x2") and missing and not bet.lay and not described:
            columns.stop(
                f"it has no column for {', '.join(missing)}. Pass "
                f"{mapping_hint(dict.fromkeys(missing, 'HEADER'))}, or "
                f"{ignoring_hint(*headers.values())}."
            )


def _check_lines(columns: Columns, markets: Markets, unread: list[str]) -> None:
    """Prices with no line must not take the usual one while a column may hold theirs."""
    for header, bet in markets.bets.items():
        if not bet or bet.market not in ("total", "handicap") or bet.line is not None:
            continue
        if header in markets.lines or markets.qualifiers("line", header, bet):
            continue
        for other in unread:
            cells = columns.cells[other]
            # Whole lines are known only by a header's words.
            lined = cells.are("line") and (not cells.whole or columns.has(other, "ou", "handicap"))
            if lined or columns.has(other, "line"):
                ask(columns, "lines", {f"{bet.market}_line": other})
