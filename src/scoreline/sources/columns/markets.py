"""Which columns hold prices, and which give their lines, bookmakers and moments."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.markets.base import FULL_TIME
from scoreline.sources.columns.bets import SELECTIONS, Bet, bet_of, scope
from scoreline.sources.columns.columns import Columns
from scoreline.sources.columns.terms import Terms, terms
from scoreline.sources.sheets.books import read_odds
from scoreline.sources.sheets.odds_formats import known_bookmaker
from scoreline.sources.sheets.price_codes import price_columns
from scoreline.sources.sheets.words import readings

# The names under which a user maps such a column, each with its role and the words of its scope.
QUALIFIERS = {
    "bookmaker": ("bookmaker", ""),
    "closing": ("closing", ""),
    "priced_at": ("priced_at", ""),
    "total_line": ("line", "total"),
    "handicap_line": ("line", "handicap"),
    "away_handicap_line": ("line", "away handicap"),
    "market": ("bet", ""),
    "selection": ("bet", ""),
}
_MOMENT = frozenset(["priced", "updated", "date", "time", "timestamp"])
_LABELS = frozenset(["id", "short", "type"])
_ROLES = {"bookmaker": "bookmaker", "market": "bet", "selection": "bet", "period": "bet"}
# Headers that differ in these words belong to different books.
_WORDING = frozenset(["goals", "score", "result", "name", "line", "full"])
_BOOK_SUMS = (0.8, 1.5)
# Against the geometric mean of the two wins, the chance of a draw over 90 minutes.
_FULL_TIME_DRAW = (0.45, 1.2)


@dataclass
class Markets:
    """The columns about prices. A `bet` of None is named by other cells of its row."""

    bets: dict[str, Bet | None] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)  # the words of each price column
    roles: dict[str, tuple[str, Terms]] = field(default_factory=dict)
    lines: dict[str, str] = field(default_factory=dict)  # where a format fixes a price's line

    def qualifiers(self, role: str, header: str, bet: Bet | None) -> list[str]:
        """The columns with a role that suit a price best."""
        fits: dict[str, tuple[int, int]] = {}
        for other, (kind, said) in self.roles.items():
            nest = other[: other.rfind("[]") + 1]  # an item of a list describes only that item
            closeness = scope(said, bet) if bet else 0
            if kind == role and header.startswith(nest) and closeness is not None:
                fits[other] = (len(nest), closeness)
        return [other for other in fits if role == "bet" or fits[other] == max(fits.values())]


def find_prices(columns: Columns, mapping: Mapping[str, str]) -> Markets:
    """`mapping` has the headers of the prices and qualifiers that the user named."""
    markets = Markets()
    for name, header in mapping.items():
        if name in QUALIFIERS:
            role, words = QUALIFIERS[name]
            markets.roles[header] = role, terms(words)[0]
            columns.readings[header] = name
        else:
            _add(columns, markets, header, bet_of(name, bookmaker=True), name)
    _coded(columns, markets)
    books: dict[tuple[object, ...], dict[str, Bet]] = defaultdict(dict)
    for header in columns.unread():
        title = columns.titles[header]
        if not columns.cells[header].fit("price"):
            continue
        bet = bet_of(title) or bet_of(title, bookmaker=True)
        if bet:
            said = next(iter(terms(title)), Terms())
            wording: object = said.stated or said.tags & _WORDING
            market = bet._replace(selection="", line=bet.line and abs(bet.line))
            books[wording, market][header] = bet
        elif any("odds" in said.tags and not said.unknown for said in terms(title)):
            roles = [_role(columns, other) for other in columns.unread()]
            if "bet" in (*roles, *(role for role, _ in markets.roles.values())):
                _add(columns, markets, header, None, title)
    vouched = {bet.bookmaker for book in books.values() if (bet := _full_time_book(columns, book))}
    for (wording, _), book in sorted(books.items(), key=lambda item: item[0][0] is not True):
        if wording is True or _are_prices(columns, book, markets):
            for header, bet in book.items():
                title, name = columns.titles[header], str(bet.bookmaker)
                if (
                    bet_of(title)
                    or (wording is True and name in vouched)
                    or re.search("bet|book", name)
                ):
                    _add(columns, markets, header, bet, title)
    if None in markets.bets.values():
        find_qualifiers(columns, markets, only="bet")
    return markets


def _add(columns: Columns, markets: Markets, header: str, bet: Bet | None, title: str) -> None:
    markets.bets[header], markets.titles[header] = bet, title
    columns.readings[header] = f"price: {bet}" if bet else "price"


def _coded(columns: Columns, markets: Markets) -> None:
    """Prices under football-data's codes, such as B365H, which are not words."""
    for book in price_columns(columns.table):
        headers = [header for header in (book.odds_1, book.odds_x, book.odds_2) if header]
        if any(header in columns.readings for header in headers):
            continue
        line = None if isinstance(book.line, str) else book.line
        timing = "closing" if book.closing else None
        for header, pick in zip(headers, SELECTIONS[book.market], strict=True):
            bet = Bet("goals", FULL_TIME, book.market, line, pick, False, timing, book.bookmaker)
            _add(columns, markets, header, bet, "")
            if isinstance(book.line, str):
                markets.lines[header] = book.line
                columns.readings[book.line] = "handicap_line"


def _are_prices(columns: Columns, book: dict[str, Bet], markets: Markets) -> bool:
    """Where the headers do not say so, the cells must: a whole book must add up."""
    bet = next(iter(book.values()))
    if bet.market not in SELECTIONS:
        return not all(c.are("price") and c.whole for c in map(columns.cells.__getitem__, book))
    if len({one.line for one in book.values()}) > 1:  # both signs of a handicap
        return True
    known = {h: b for h, b in markets.bets.items() if b and b[:4] == bet[:4] and b[5:] == bet[5:]}
    by_selection = {one.selection: header for header, one in {**book, **known}.items()}
    if set(by_selection) != set(SELECTIONS[bet.market]) or len(book | known) > len(by_selection):
        return False
    sums = chances(columns, list(by_selection.values())).sum(axis=0)
    return not len(sums) or bool(_BOOK_SUMS[0] <= np.median(sums) <= _BOOK_SUMS[1])


def chances(columns: Columns, headers: list[str], *, whole: bool = True) -> Floats:
    """Implied probabilities by column, for a sample of rows. If `whole`, those with every price."""
    frame = pl.DataFrame([columns.table[header] for header in headers])
    frame = frame.filter(frame.to_series().is_not_null()) if whole else frame
    odds = read_odds(frame.gather_every(frame.height // 400 + 1).get_columns())
    chance: Floats = 1 / np.where(odds > 1, odds, np.nan)
    return chance[:, np.isfinite(chance).all(axis=0)] if whole else chance


def _full_time_book(columns: Columns, book: Mapping[str, Bet]) -> Bet | None:
    """A book whose prices show it to be on the result, so that a word in it is a bookmaker."""
    headers = {bet.selection: header for header, bet in book.items()}
    bet = next(iter(book.values()))
    if bet[:3] != ("goals", FULL_TIME, "1x2") or len(headers) != 3 or not bet.bookmaker:
        return None
    home, draw, away = chances(columns, [headers[pick] for pick in SELECTIONS["1x2"]])
    if not len(draw) or np.median(home + draw + away) < 1.005:  # a forecast has no margin
        return None
    low, high = _FULL_TIME_DRAW
    return bet if low < np.median(draw / np.sqrt(home * away)) < high else None


def find_qualifiers(columns: Columns, markets: Markets, only: str | None = None) -> None:
    """Among the columns that are left, those that describe the prices."""
    given = list(markets.roles.values())
    for header in columns.unread() if markets.bets else ():
        role = _role(columns, header)
        if role and only in (None, role):
            said = next(iter(_known(columns, header)), Terms())
            if role != "bet" and any(role == kind and said.market == t.market for kind, t in given):
                continue
            markets.roles[header] = role, said
            columns.readings[header] = {"bet": "market or selection"}.get(role, role)


def _known(columns: Columns, header: str) -> list[Terms]:
    ways = terms(re.sub(r"(?i)[\W_]*(utc|gmt)$", "", columns.titles[header]), _MOMENT | _LABELS)
    return [said for said in ways if said.tags and not said.unknown]


def _role(columns: Columns, header: str) -> str | None:
    cells = columns.cells[header]
    if cells.are("timing"):
        return "closing"
    if cells.are("live") and any(readings(text)[0].has("live") for text in cells.counts):
        return "live"
    for said in _known(columns, header):
        if said.tags & _MOMENT:
            if cells.are("date"):
                return "priced_at" if said.tags & {"priced", "odds", "closing"} else "updated_at"
            continue
        if cells.are("flag") and said.tags - {"odds", "line"} in ({"closing"}, {"live"}):
            return "closing" if "closing" in said.tags else "live"
        if cells.are("flag") and said.tags == frozenset(["lay"]):
            return "lay"
        last = [tag for tag in columns.words[header][0].tags if tag in _ROLES][-1:]
        role = _ROLES[last[0]] if last else "bet" if "selection" in said.tags else None
        worded = role and not said.picks and "odds" not in columns.words[header][0].tags[-1:]
        if worded and (cells.fit("name") or (role == "bet" and cells.fit("outcome"))):
            return role
        lined = said.tags & {"line", "handicap", "ou"} or ("total" in said.tags and not cells.whole)
        if lined and "id" not in said.tags and cells.fit("line"):
            return "line"
    if cells and all(map(known_bookmaker, cells.counts)):
        return "bookmaker"
    described = [_describes(text) for text in cells.counts]
    return "bet" if None not in described and any(described) else None


def _describes(text: str) -> bool | None:
    """Whether a cell names a market, a period, a count, or back or lay. None if it says more."""
    said = next((t for t in terms(text) if t.tags and not (t.unknown or t.picks)), None)
    return said and bool(said.market or said.period or said.of or said.tags & {"back", "lay"})
