"""What a column's cells look like, to check a reading of its header against."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import polars as pl

from scoreline.odds.formats import parse_odds
from scoreline.sources import rounds
from scoreline.sources.sheets import cells, scores, statuses
from scoreline.sources.sheets.dates import parse_clock, parse_date
from scoreline.sources.sheets.odds_formats import parse_line
from scoreline.sources.sheets.table import BLANKS, Table
from scoreline.sources.sheets.words import readings

_SAMPLE = 120
_PAIRING = re.compile(r"\s+(vs?\.?|versus|x|[-–—:]|gegen|contre|contra|tegen|@|at)\s+", re.I)


def teams_of(text: str) -> tuple[str, str, bool]:
    """The home and away sides of "A v B" or "B @ A", and whether the away side came first."""
    marks = list(_PAIRING.finditer(text))
    marks = [mark for mark in marks if mark[1].lower().startswith("v")] or marks
    if len(marks) != 1:
        raise ValueError("which does not name two teams. Write it as Alder v Birch")
    first, second = text[: marks[0].start()], text[marks[0].end() :]
    return (second, first, True) if marks[0][1] in ("@", "at") else (first, second, False)


def says(text: str, *tags: str) -> str | None:
    """The one of these tags that a cell states, as "Home win" states home."""
    words = readings(text)[0]
    found = {tag for tag in words.tags if tag in tags}
    return found.pop() if len(found) == 1 and not words.unknown else None


def outcome(text: str) -> str | None:
    """Home, draw or away, from H, 1, X or "Away team win"."""
    return {"1": "home", "2": "away"}.get(text) or says(text, "home", "draw", "away")


def is_live(text: str) -> bool:
    """Whether a price was given in play, from a flag or from such as "live" or "pre-match"."""
    words = readings(text)[0]
    if words.has("live") or re.fullmatch(r"(?i)pre\W?(match|game|live)?", text):
        return not words.has("derived") and words.has("live")
    return cells.flag(text)


def _is_date(text: str) -> bool:
    with suppress(ValueError):
        return bool(parse_date(text, "dmy"))
    return bool(re.match(r"\d{1,4}([-/.])\d\d?\1\d{2,4}", text) or parse_date(text, "mdy"))


def _is_price(text: str) -> bool:
    return parse_odds(text) <= 1001 or text[0] in "+-"


_SHAPES: dict[str, Callable[[str], object]] = {
    "any": lambda text: True,
    "name": lambda text: re.search(r"[^\W\d_]", text) and not scores.is_score(text),
    "pairing": teams_of,
    "date": _is_date,
    "clock": lambda text: parse_clock(text) is not None,
    "number": lambda text: cells.number(text) is not None,
    "count": lambda text: cells.count(text) is not None,
    "goals": lambda text: cells.count(text) < 10,
    "year": lambda text: 1850 <= cells.number(text) <= 2200,
    "length": lambda text: cells.count(text) in (90, 120),
    "live": lambda text: not text[0].isdigit() and is_live(text) is not None,
    "years": lambda text: re.fullmatch(r"\d{2,4}(\W{1,3}\d{1,4})?", text),
    "round": lambda text: rounds.stage(text) or rounds.is_numbered(text),
    "score": scores.is_score,
    "flag": lambda text: cells.flag(text) is not None,
    "status": statuses.status,
    "outcome": outcome,
    "ground": lambda text: text.upper() == "N" or says(text, "home", "away", "neutral"),
    "timing": lambda text: says(text, "opening", "closing"),
    "price": _is_price,
    "line": lambda text: (line := parse_line(text) * 4).is_integer() and abs(line) <= 400,
}


class Cells:
    """A sample of one column's cells that are not blank."""

    def __init__(self, table: Table, header: str) -> None:
        column = table[header]
        column = column.drop_nulls() if column.has_nulls() else column
        self.counts = _sample(column)
        if 4 * self.counts.total() < min(len(column), _SAMPLE):  # mostly NA, or the like
            self.counts = _sample(column.filter(~column.str.to_lowercase().is_in(BLANKS)))
        self._shares: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self.counts)

    def share(self, shape: str) -> float:
        """The share of cells with a shape, among those that could have it. 1 if there are none."""
        if shape not in self._shares:
            fitting = total = 0
            for text, count in self.counts.items():
                if (fits := _has_shape(text, shape)) is not None:
                    total += count
                    fitting += count * fits
            self._shares[shape] = fitting / total if total else 1.0
        return self._shares[shape]

    def fit(self, shape: str) -> bool:
        """Whether most cells have a shape, or none says otherwise."""
        return self.share(shape) > 0.5

    def are(self, shape: str) -> bool:
        """Whether there are cells with a shape, and hardly any without."""
        return self.share(shape) > 0.9 and not all(_stands_in(text, shape) for text in self.counts)

    @property
    def whole(self) -> bool:
        """Whether no cell has a fraction."""
        return all(re.fullmatch(r"[+-]?\d+([.,]0*)?", text) for text in self.counts)


def _sample(column: pl.Series) -> Counter[str]:
    counts = Counter(column.gather_every(len(column) // _SAMPLE + 1).to_list())
    return Counter({text: n for text, n in counts.items() if text.lower() not in BLANKS})


@lru_cache(maxsize=1 << 14)
def _has_shape(text: str, shape: str) -> bool | None:
    """None for a cell that only stands in for a value."""
    try:
        return None if _stands_in(text, shape) else bool(_SHAPES[shape](text))
    except ValueError:
        return False


def _stands_in(text: str, shape: str) -> bool:
    """Whether a cell only says that there is no value yet."""
    if shape == "price":
        return bool(re.fullmatch(r"0([.,]0*)?", text))
    if shape in ("score", "count", "goals", "date", "clock"):
        return statuses.status(text) in statuses.NO_RESULT or text.lower() in ("v", "vs", "vs.")
    return False
