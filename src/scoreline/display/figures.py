"""Numbers and names as people read them."""

import re
from collections.abc import Callable
from functools import partial
from math import ceil, inf
from typing import Any

import polars as pl

Format = str | Callable[[Any], str]

# Control characters, and those that change the direction of the text after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
CONTROL = r"[\x00-\x09\x0b-\x1f\x7f-\x9f]"


def percent(probability: float) -> str:
    """Never 0% or 100% for what is merely unlikely or likely."""
    return worded(probability) if 0 < probability < 1 else f"{probability:.1%}"


def worded(probability: float, settled: bool = False, runs: float = inf, places: int = 1) -> str:
    """A percentage, or a bound such as <0.1% where it would round to 0% or 100%."""
    if settled:
        return "100%" if probability else "–"
    steps = 10**places
    # By the rule of three, an event that is never seen may still have a chance of 3 / runs.
    bound = min(max(ceil(300 * steps / runs), 1) / steps, 50)
    text = f"{probability:.{places}%}"
    shown = float(text[:-1])
    return f"<{bound:g}%" if shown == 0 else f">{100 - bound:g}%" if shown == 100 else text


whole_percent = partial(worded, places=0)


def chance_texts(chances: pl.DataFrame, runs: int, places: int = 0) -> pl.Series:
    """A simulation's `probability` and `settled` columns, as one column of percentages."""
    rows = chances["probability", "settled"].iter_rows()
    return pl.Series("chance", [worded(p, sure, runs, places) for p, sure in rows], pl.String)


def chance_columns(chances: pl.DataFrame, runs: int, places: int = 0) -> list[pl.Series]:
    """The same, as a column for each outcome."""
    outcomes = chances.partition_by("outcome", as_dict=True).items()
    return [chance_texts(rows, runs, places).alias(f"p_{name}") for (name,), rows in outcomes]


def odds(price: float) -> str:
    return f"{price:.2f}" if price < 100 else f"{price:,.0f}" if price < 1e6 else "–"


def handicap(line: float) -> str:
    return f"{line:+g}" if line else "0"


def signed(places: int, scale: float = 1) -> Callable[[float], str]:
    """A change, with no sign where it rounds to nothing."""

    def text(value: float) -> str:
        rounded = round(value * scale, places)
        return f"{rounded:+.{places}f}" if rounded else f"{0:.{places}f}"

    return text


signed_points = signed(1, 100)  # a change in a chance, in percentage points


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def heading(name: str) -> str:
    words = name.replace("_", " ")
    words = re.sub("(champions|europa|conference) league", lambda name: name[0].title(), words)
    words = re.sub("(quarter|semi) final", r"\1-final", words)
    return words[:1].upper() + words[1:]


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return re.sub(CONTROL, "\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def formatted(value: Any, how: Format) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool) and not how:
        return "yes" if value else ""
    return how(value) if callable(how) else format(value, how)
