"""The bet that a price is for, from the words of its header and of the cells beside it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from scoreline.history import quotes
from scoreline.markets import catalogue
from scoreline.markets.base import FULL_TIME
from scoreline.sources.columns.terms import DECIMALS, MARKETS, RESULT, RESULTS, Terms, terms

SELECTIONS = {market: tuple(filter(None, picks)) for market, picks in quotes.SELECTIONS.items()}
_WORDED = (*MARKETS.values(), "home-total", "away-total")


class Bet(NamedTuple):
    """What a price is for."""

    of: str
    period: str
    market: str
    line: float | None
    selection: str
    lay: bool
    timing: str | None
    bookmaker: str | None

    def __str__(self) -> str:
        line = None if self.line is None else f"{self.line:g}"
        parts = (self.bookmaker, self.timing, self.period != FULL_TIME and self.period)
        parts_too = (self.of != "goals" and self.of, self.market, line, self.selection)
        return " ".join(part for part in (*parts, *parts_too, self.lay and "lay") if part)


def bet_of(header: str, *cells: str, bookmaker: bool = False) -> Bet | None:
    """The bet that a header names, with the cells that describe its row.

    With `bookmaker`, the header's unknown words are a bookmaker's name.
    """
    texts = (header, *cells)
    if any("&" in text for text in texts):
        return _combination(texts)
    worded = (bet for said in _merged(header, cells, bookmaker) if (bet := _bet(said)))
    return _catalogued(" ".join(texts)) or next(worded, None)


def line_kind(market: str) -> str | None:
    """Whether a market's line is a "total" or a "handicap". None if it has none."""
    if catalogue.is_known(market):
        return catalogue.market_type(market).line
    return "handicap" if "handicap" in market else None


def _combination(texts: tuple[str, ...]) -> Bet | None:
    """Such as the market "1x2 & total" with the selection "home & over 2.5"."""
    parts = [text.split("&") for text in texts]
    size = max(map(len, parts))
    if size > 3 or any(len(part) not in (1, size) for part in parts):
        return None
    legs = [bet for n in range(size) if (bet := bet_of(*(part[n % len(part)] for part in parts)))]
    lined = [leg for leg in legs if line_kind(leg.market)]
    if len(legs) < size or len(lined) > 1 or any(leg[:2] != legs[0][:2] for leg in legs):
        return None
    return legs[0]._replace(
        market=catalogue.AND.join(leg.market for leg in legs),
        selection=catalogue.AND.join(leg.selection for leg in legs),
        line=lined[0].line if lined else None,
    )


def _catalogued(text: str) -> Bet | None:
    """A bet on a market that has no words here, by the catalogue's names for it."""
    text = text.lower().replace("_", " ")
    for kind in catalogue.market_types():
        if kind.name in _WORDED or not (rest := _without(text, kind.name)):
            continue
        margins = re.findall(r"(?:home|away)[ -]\d\d?\+?", rest)
        for selection in sorted(kind.selections or margins, key=len, reverse=True):
            others = _without(rest, selection)
            for said in terms(others) if others else ():
                if not (said.unknown or said.picks or said.market):
                    return _priced(said, kind.name, re.sub(" ", "-", selection), said.numbers)
    return None


@lru_cache(maxsize=1 << 12)
def _without(text: str, words: str) -> str | None:
    pattern = "[ -]?".join(map(re.escape, re.split("[ _-]", words.lower())))
    rest, count = re.subn(rf"(?<![a-z\d]){pattern}(?![a-z\d])", " ", text, count=1)
    return rest if count else None


def _merged(header: str, cells: tuple[str, ...], bookmaker: bool) -> Iterator[Terms]:
    for said, *others in product(*map(terms, (header, *cells))):
        if (said.unknown and (said.bookmaker or not bookmaker)) or any(t.unknown for t in others):
            continue
        said = said._replace(bookmaker=said.bookmaker or "-".join(said.unknown) or None)
        for other in others:
            known = {_value(number) for number in said.numbers}
            said = Terms(
                other.market or said.market,
                other.period or said.period,
                other.of or said.of,
                other.timing or said.timing,
                other.bookmaker or said.bookmaker,
                said.picks + other.picks,
                said.numbers + tuple(n for n in other.numbers if _value(n) not in known),
                said.tags | other.tags,
            )
        yield said


def _bet(said: Terms) -> Bet | None:
    return _priced(said, *chosen) if (chosen := _selection(said)) else None


def _priced(said: Terms, market: str, selection: str, numbers: tuple[str, ...]) -> Bet | None:
    if "live" in said.tags or len(numbers) > (line_kind(market) is not None):
        return None
    line = _value(numbers[0], said.of) if numbers else None
    if line is not None and not (line * 4).is_integer():
        return None
    if line and "total" in market:
        line = abs(line)
    period, lay = said.period or FULL_TIME, "lay" in said.tags
    return Bet(
        said.of or "goals", period, market, line, selection, lay, said.timing, said.bookmaker
    )


def _selection(said: Terms) -> tuple[str, str, tuple[str, ...]] | None:
    """The market, the selection, and the numbers that are left for a line."""
    market, picks, numbers = said.market, said.picks, said.numbers
    if market == "correct-score":
        if "other" in picks:
            return (
                market,
                "-".join(["other", *(pick for pick in picks if pick != "other")]),
                numbers,
            )
        return (market, "-".join(numbers), ()) if len(numbers) == 2 and not picks else None
    if market == "half-time-full-time":
        return (market, "-".join(picks), numbers) if len(picks) == 2 else None
    sides = [pick for pick in RESULTS if pick in picks]
    others = [pick for pick in picks if pick not in RESULTS]
    if others in (["over"], ["under"]) and market in (None, "total") and "draw" not in sides:
        if "team" in said.tags and len(numbers) == 2 and numbers[0] in ("1", "2"):
            sides, numbers = [RESULT[numbers[0]]], numbers[1:]
        return ("-".join([*sides, "total"]), others[0], numbers) if len(sides) < 2 else None
    if market == "both-teams-to-score":
        return (
            (market, (others or ["yes"])[0], numbers) if _yes_or_no(others) and not sides else None
        )
    if market in (None, "double-chance") and numbers == ("12",) and not picks:
        return "double-chance", "home-away", ()
    by_number = bool(numbers) and numbers[0] in ("1", "2")
    if by_number and (not sides or market == "double-chance"):
        sides, numbers = [p for p in RESULTS if p in (*sides, RESULT[numbers[0]])], numbers[1:]
    if len(sides) == 2 and market in (None, "double-chance") and not others:
        return "double-chance", "-".join(sides), numbers
    if len(sides) != 1 or market == "double-chance":
        return None
    if market in ("clean-sheet", "win-to-nil") and _yes_or_no(others):
        return market, sides[0] + "-no" * (others == ["no"]), numbers
    if market == "total":  # as in an export, where odds_1 is the first selection of any market
        chosen = {"home": "over", "away": "under"}.get(sides[0]) if by_number else None
        return (market, chosen, numbers) if chosen and not others else None
    if sides == ["draw"] and market == "handicap":
        market = "european-handicap"
    return None if others else (market or "1x2", sides[0], numbers)


def _yes_or_no(picks: list[str]) -> bool:
    return picks in ([], ["yes"], ["no"])


def _value(number: str, of: str | None = None) -> float:
    """A line, also where its point is left out: Over25 is 2.5, and Corners_Over105 is 10.5."""
    digits = number.lstrip("+-")
    if "." in digits or len(digits) == 1 or (of == "corners" and not digits.endswith("5")):
        return float(number)
    hundredths = len(digits) == 3 and of != "corners" and digits[1:] in DECIMALS
    return float(number) / (100 if hundredths else 10)


def scope(said: Terms, bet: Bet) -> int | None:
    """How closely the header of a line, bookmaker or moment names a bet. None if it is another."""
    market = said.market or ("total" if said.tags & {"over", "under", "goals"} else None)
    line = abs(_value(said.numbers[-1], said.of)) if said.numbers else None
    theirs = line_kind(bet.market) if market in ("total", "handicap") else None
    pairs = (
        (market, theirs or bet.market),
        (said.period, bet.period),
        (said.of, bet.of),
        (bet.timing and said.timing, bet.timing),
        (bet.bookmaker and said.bookmaker, bet.bookmaker),
        (said.numbers and (line, said.numbers[-1].startswith("-")), _signed(bet.line)),
    )
    stated = [mine == other for mine, other in pairs if mine]
    return len(stated) if all(stated) else None


def _signed(line: float | None) -> tuple[float, bool] | None:
    return None if line is None else (abs(line), line < 0)
