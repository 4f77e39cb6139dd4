"""The words of a price: its market, selection, period, line, bookmaker and moment."""

import re
from functools import lru_cache
from typing import NamedTuple

from scoreline.history.schema import AVERAGE, BEST
from scoreline.markets.base import FULL_TIME
from scoreline.sources.sheets.words import Words, readings

MARKETS = {
    "cs": "correct-score",
    "htft": "half-time-full-time",
    "dc": "double-chance",
    "dnb": "draw-no-bet",
    "btts": "both-teams-to-score",
    "cleansheet": "clean-sheet",
    "tonil": "win-to-nil",
    "qualify": "to-qualify",
    "european": "european-handicap",
    "handicap": "handicap",
    "ou": "total",
    "1x2": "1x2",
    "total": "total",
}
_PERIODS = {"half": "first-half", "second": "second-half", "full": FULL_TIME, "ninety": FULL_TIME}
_COUNTS = {"corners": "corners", "yellow": "yellow_cards", "cards": "yellow_cards"}
_TIMINGS = {"opening": "opening", "closing": "closing"}
RESULTS = ("home", "draw", "away")
_PICKS = (*RESULTS, "over", "under", "yes", "no", "other")
_STATED = ("odds", "market", "back", "lay", "opening", "closing")
_PLAIN = "bookmaker selection period line match name team win winner result goals score minus live"
_TAGS = frozenset([*MARKETS, *_PERIODS, *_COUNTS, *_PICKS, *_STATED, *_PLAIN.split()])
RESULT = {"1": "home", "x": "draw", "2": "away", "h": "home", "d": "draw", "a": "away"}
_TWO_RESULTS = re.compile(r"(?<![a-z])(home|draw|away|[12xhda])[\W_]*(home|draw|away|[12xhda])\b")
DECIMALS = ("0", "00", "5", "50", "25", "75")


class Terms(NamedTuple):
    """What one header or cell says about a price. None is what it does not say."""

    market: str | None = None
    period: str | None = None
    of: str | None = None
    timing: str | None = None
    bookmaker: str | None = None
    picks: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    tags: frozenset[str] = frozenset()
    unknown: tuple[str, ...] = ()

    @property
    def stated(self) -> bool:
        """Whether the words alone show a price: "home odds" does, and "home win" does not."""
        return bool(self.tags.intersection(_STATED)) or self.bookmaker not in (None, AVERAGE, BEST)


@lru_cache(maxsize=1 << 12)
def terms(text: str, also: frozenset[str] = frozenset()) -> tuple[Terms, ...]:
    """Each reading of a text whose known words are all about prices, or among `also`."""
    ways = (words for words in readings(text) if not words.zone)
    return tuple(_terms(words, text) for words in ways if not set(words.tags) - _TAGS - also)


def _terms(words: Words, text: str) -> Terms:
    market, period, of, timing = (
        next((name for tag, name in names.items() if tag in words.tags), None)
        for names in (MARKETS, _PERIODS, _COUNTS, _TIMINGS)
    )
    picks = tuple(dict.fromkeys(tag for tag in words.tags if tag in _PICKS))
    numbers = [number.replace(",", ".") for number in words.numbers if number != "90"]
    if {"over", "under"} <= set(picks):
        market, picks = "total", tuple(p for p in picks if p not in ("over", "under"))
    if market == "correct-score" and (goals := re.findall(r"(\d)\s*[-x_: ]\s*(\d)", text.lower())):
        picks, numbers = (), list(goals[-1])
    elif market == "half-time-full-time":
        both = _TWO_RESULTS.findall(text.lower().replace("_", " "))
        picks, numbers = tuple(RESULT[word[0]] for word in both[-1]) if both else (), []
    elif len(numbers) > 1 and numbers[-1] in DECIMALS and "." not in numbers[-2]:
        numbers[-2:] = [".".join(numbers[-2:])]
    if numbers and words.has("minus"):
        numbers[-1] = "-" + numbers[-1].lstrip("+-")
    tags = frozenset(words.tags)
    return Terms(
        market, period, of, timing, words.bookmaker, picks, tuple(numbers), tags, words.unknown
    )
