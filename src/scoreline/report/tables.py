"""A frame as a page's table. Where a row is too wide for the screen, it takes several lines."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import repeat
from typing import NamedTuple

import numpy as np
import polars as pl
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from scoreline.display.columns import Cells, cells
from scoreline.display.figures import one_line, ordinal
from scoreline.report.links import Links

# Pixels, in the widest of the usual fonts.
_DIGIT, _LETTER, _PADDING, _NAME, _BAR, _PHONE = 8.8, 7.4, 11, 150, 100, 296
_HEAT_NAME, _HEAT_CELL = 130, 23


class Column(NamedTuple):
    label: str
    meaning: str
    role: str  # place, lead (text before the figures), figure, or tail (text after them)
    turned: bool  # its label is written upwards on a phone


class Bar(NamedTuple):
    """In per cent of the track."""

    low: float
    high: float
    dot: float | None
    tick: float | None


class Table(NamedTuple):
    columns: list[Column]
    rows: list[Markup]  # each row's cells
    names: list[str]
    needs: int  # pixels, for a row to take one line
    style: str


def laid_out(
    frame: pl.DataFrame,
    links: Links,
    shades: Mapping[str, Sequence[float]] | None = None,
    bars: bool = False,
    heat: bool = False,
) -> Table:
    """`shades` has, for some columns, a depth of colour from 0 to 1 for each row."""
    shades = shades or {}
    shown = cells(frame, {"date": short_day})
    roles = _roles(shown, shades)
    count = {role: max(roles.count(role), 1) for role in ("figure", "tail")}
    figures = [column for column, role in zip(shown, roles, strict=True) if role == "figure"]
    narrowest = max((_width(c.texts, 7.7) + 3 for c in figures), default=0)
    room = max(narrowest, _PHONE / count["figure"])
    columns = [
        Column(c.label, c.meaning, role, role == "figure" and not heat and _word(c.label) > room)
        for c, role in zip(shown, roles, strict=True)
    ]
    name = _NAME if len(shown) > 3 else 100  # a short table has room to wrap its text
    needed = _BAR * bars + sum(
        max(min(_width(c.texts, _DIGIT), name), _word(c.label)) + _PADDING for c in shown
    )
    needed = _HEAT_NAME + _HEAT_CELL * len(figures) if heat else needed
    # The stylesheet wraps rows below a width of 40 em, so this font size sets the breakpoint.
    style = (
        f"font-size:{needed / 40:.1f}px;"
        f"{_lead_widths(shown, roles, bars)}"
        f"--figure:max({narrowest:.0f}px,{99.9 / count['figure']:.3f}%);"
        f"--tail:{99.9 / min(count['tail'], 2):.1f}%"
    )
    names = [column.name for column in shown]
    header = next((k for k, name in enumerate(names) if name not in ("position", "date")), 0)
    html = []
    for k, (column, role) in enumerate(zip(shown, roles, strict=True)):
        contents = zip(_contents(column, links), shades.get(column.name, repeat(0)), strict=False)
        html.append(
            [
                f'<th scope="row" class="{role}">{text}</th>'
                if k == header
                else f"<td{_attributes(column.name, role, depth, k if heat else None)}>{text}</td>"
                for text, depth in contents
            ]
        )
    rows = [Markup("".join(row)) for row in zip(*html, strict=True)]
    return Table(columns, rows, names, round(needed) + 4, style)


def bars(
    low: ArrayLike,
    high: ArrayLike,
    dot: ArrayLike | None = None,
    tick: ArrayLike | None = None,
    most: float | None = None,
) -> list[Bar]:
    """Ranges on one scale, each with perhaps a dot and a tick. The scale may end at `most`."""
    given = [values for values in (low, high, dot, tick) if values is not None]
    marks = np.array(np.broadcast_arrays(*given), dtype=np.float64)
    finite = marks[np.isfinite(marks)]
    least, top = (finite.min(), most or finite.max()) if finite.size else (0, 0)
    placed = np.interp(np.nan_to_num(marks), (least, max(top, least + 1e-12)), (0, 100)).round(1)
    ends, others = np.sort(placed[:2], axis=0), iter(placed[2:].tolist())
    extra = [[None] * marks.shape[1] if mark is None else next(others) for mark in (dot, tick)]
    return [Bar(*row) for row in zip(*ends.tolist(), *extra, strict=True)]


def short_day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def _roles(shown: list[Cells], shaded: Collection[str]) -> list[str]:
    roles: list[str] = []
    for column in shown:
        if column.name == "position":
            roles.append("place")
        elif column.name != "score" or "home" not in (c.name for c in shown):
            figure = column.right or column.name in shaded
            roles.append("figure" if figure else "tail" if "figure" in roles else "lead")
        else:
            roles.append("lead")
    return roles


def _lead_widths(shown: list[Cells], roles: list[str], bars: bool) -> str:
    """The text before the figures shares one line, or two, by the length of its longest words."""
    widths = {
        f"--c{k}": _width([word for text in c.texts for word in text.split()], _DIGIT) + _PADDING
        for k, (c, role) in enumerate(zip(shown, roles, strict=True), 1)
        if role == "lead"
    } | ({"--bar": 90.0} if bars else {})
    above = [f"--c{k}" for k, c in enumerate(shown, 1) if c.name in ("date", "competition")]
    if "date" not in (column.name for column in shown):
        above = []
    lines = [dict.fromkeys(above, 1.0), {k: w for k, w in widths.items() if k not in above}]
    share = 90 if "place" in roles else 99.9
    return "".join(
        f"{key}:{share * width / sum(line.values()) - 0.01:.2f}%;"
        for line in lines
        for key, width in line.items()
    )


def _contents(column: Cells, links: Links) -> Iterator[str]:
    """A column's text as HTML, with links from the names of teams and competitions."""
    link = links.club if column.name in ("team", "home", "away") else None
    link = links.competition if column.name == "competition" else link
    for text in column.texts:
        safe, href = escape(one_line(text)), link and link(text)
        yield f'<a href="{escape(href)}">{safe}</a>' if href else safe


def _attributes(name: str, role: str, depth: float, place: int | None) -> str:
    """`place` is the position that a column of a heat map stands for."""
    shade = round(min(depth, 1), 2)
    kind = role if role != "figure" else "bad" if shade and "relegation" in name else ""
    found = f' class="{kind}"' if kind else ""
    if shade:
        found += f' style="--p:{shade}"' + (f' data-place="{ordinal(place)}"' if place else "")
    return found


def _width(texts: Sequence[str], each: float) -> float:
    return each * max((len(text) + 0.5 * text.count("%") for text in texts), default=0)


def _word(label: str) -> float:
    return _width(label.split(), _LETTER)
