"""Measuring, shortening and placing labels."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from scoreline.arrays import Bools, Floats
from scoreline.display.figures import one_line

# It comes with Matplotlib, and is wider than the fonts that browsers use in its place.
FONT = "DejaVu Sans"
SIZE = 12
LINE = 15

_JOINS = " =_-"
_WORD = re.compile(f"[^{_JOINS}]+[{_JOINS}]*|[{_JOINS}]+")
_LONGEST = 200
_REACHES = (6, 10, 16, 24, 34, 46, 60, 80, 105, 135)
_TURNS = np.radians([0, 180, 90, 270, *(turn for turn in range(15, 360, 15) if turn % 90)])


def width(text: str) -> float:
    return sum(map(_advance, text))


@cache
def _advance(letter: str) -> float:
    font = FontProperties(family=[FONT], size=SIZE, style="normal", weight="normal")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a missing glyph is measured as its stand-in
        between, without = (
            text_to_path.get_text_width_height_descent(text, font, False)[0]
            for text in (f"|{letter}|", "||")
        )
    return float(between - without)


def labels(names: Sequence[str], room: float) -> list[str]:
    """Names that fit the room and differ from each other.

    A long name keeps whole words, first those that fewest of the other names have.
    """
    split = {name: _WORD.findall(one_line(name)[:_LONGEST]) for name in names}
    uses = Counter(word for words in split.values() for word in {w.strip(_JOINS) for w in words})
    short = {name: _shortened(words, uses, room) for name, words in split.items()}
    taken = Counter(short.values())
    numbers = {name: k for k, name in enumerate(split, 1) if taken[short[name]] > 1}
    for name, number in numbers.items():
        short[name] = f"{_shortened(split[name], uses, room - width(f' #{number}'))} #{number}"
    return [short[name] for name in names]


def fitted(name: str, room: float) -> str:
    return labels([name], room)[0]


def _shortened(words: list[str], uses: Counter[str], room: float) -> str:
    def joined(kept: Collection[int]) -> str:
        parts = (word if k in kept else "…" for k, word in enumerate(words))
        return re.sub(f"[{_JOINS}]*…[…{_JOINS}]*", "…", "".join(parts)).strip()

    if width(whole := "".join(words).strip()) <= room:
        return whole
    plain = [word.strip(_JOINS) for word in words]
    first, *others = sorted(range(len(words)), key=lambda k: (uses[plain[k]], len(plain[k]) < 3, k))
    kept = {first}
    for k in others:
        kept |= {k} if width(joined({*kept, k})) <= room else set()
    text = joined(kept)
    while width(text) > room and len(text) > 2:
        text = text[:-2] + "…"
    return text


def spread(wanted: Sequence[float], gap: float, low: float, high: float) -> Floats:
    """Heights near those wanted, which keep their order and lie a gap apart."""
    order, steps = np.argsort(wanted, kind="stable"), gap * np.arange(len(wanted))
    own = np.take(wanted, order) - steps
    packed = (np.maximum.accumulate(own) + np.minimum.accumulate(own[::-1])[::-1]) / 2
    heights = np.empty(len(wanted))
    heights[order] = np.clip(packed, low, high - steps[-1]) + steps
    return heights


def beside(dots: Floats, widths: Sequence[float], bounds: Floats) -> dict[int, Floats]:
    """For each dot that has room: its label's centre, and the end of a pointer to it, as (2, 2).

    The most crowded dots choose first. `bounds` holds the lower left and upper right corners.
    """
    ways = np.array([np.cos(_TURNS), np.sin(_TURNS)]).T
    reach = np.repeat(_REACHES, len(ways))
    ways = np.tile(ways, (len(_REACHES), 1))
    crowding = np.exp(-(((dots[:, None] - dots) / [60, 25]) ** 2).sum(axis=2)).sum(axis=1)
    centres, halves = dots, np.full(dots.shape, 4.5)  # the boxes already occupied
    pointers, found = np.empty((0, 2)), {}
    for k in np.argsort(-crowding, kind="stable").tolist():
        half = np.array([widths[k], LINE]) / 2
        ends = dots[k] + ways * reach[:, None]
        at = ends + half * np.clip(ways * 2.5, -1, 1)
        free = ((at - half >= bounds[0]) & (at + half <= bounds[1])).all(axis=1)
        free &= ~_within(at, centres, halves + half).any(axis=1)
        if not free.any():
            continue
        at, ends = at[free], ends[free]
        paths = dots[k] + (ends - dots[k])[:, None] * np.linspace(0.1, 1, 10)[:, None]
        struck = _within(paths, centres, halves).max(axis=1)
        struck[:, k] = False
        covered = _within(at, pointers, half).any(axis=1)
        rivals = _within(at, np.delete(dots, k, axis=0), half + 9).sum(axis=1)
        best = (reach[free] + 45 * struck.sum(axis=1) + 45 * covered + 5 * rivals).argmin()
        found[k] = np.array([at[best], ends[best]])
        centres, halves = np.vstack([centres, at[best]]), np.vstack([halves, half])
        pointers = np.vstack([pointers, paths[best]])
    return found


def _within(points: Floats, centres: Floats, halves: Floats) -> Bools:
    """[..., box]: whether each point is inside each box, given by its centre and half sizes."""
    x, y = (abs(points[..., k, None] - centres[:, k]) < halves[..., k] for k in (0, 1))
    return np.asarray(x & y)
