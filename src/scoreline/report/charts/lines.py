"""Lines through time. Each has its own dashes, so that they can be told apart without colour."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from scoreline.arrays import Floats, Ints
from scoreline.report.charts.canvas import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    Chart,
    canvas,
    caption,
    date_scale,
    from_points,
    in_points,
    padded,
    write,
    y_scale,
)
from scoreline.report.charts.lettering import LINE, labels, spread, width

STROKES: list[dict[str, Any]] = [
    {"color": BLUE, "linestyle": "-", "linewidth": 2.4},
    {"color": ORANGE, "linestyle": (0, (3, 1.2)), "linewidth": 2},
    {"color": "#0b7a63", "linestyle": (0, (1, 1)), "linewidth": 2},
    {"color": "#8a3d91", "linestyle": (0, (5, 1.2, 1, 1.2)), "linewidth": 1.7},
    {"color": INK, "linestyle": "-", "linewidth": 1.1},
]
MOST_NAMED = len(STROKES)
_HEIGHT, _NAME, _LEAD = 225, 140, 21
_MOST_POINTS = 1_000  # of a line


class Line(NamedTuple):
    name: str
    dates: pl.Series
    values: Floats
    latest: str = ""  # in words, under its name


def ordinals(dates: pl.Series) -> Any:
    return dates.to_physical().to_numpy() + date(1970, 1, 1).toordinal()


class Lines(NamedTuple):
    lines: Sequence[Line]
    measure: str
    shown: Callable[[float], str]
    limits: tuple[float, float] | None = None
    level: float | None = None


def limits_of(drawn: Lines) -> tuple[float, float]:
    level = [] if drawn.level is None else [drawn.level]
    return drawn.limits or padded(np.concatenate([*(line.values for line in drawn.lines), level]))


def thinned(line: Line) -> Ints:
    return np.unique(np.linspace(0, len(line.values) - 1, _MOST_POINTS).round().astype(np.int64))


def through_time(drawn: Lines) -> Chart:
    """The first five lines are named where they end; the rest are the background."""
    lines, measure, shown, _, level = drawn
    named, limits = lines[:MOST_NAMED], limits_of(drawn)
    names = labels([line.name for line in named], _NAME)
    room = max(map(width, [*names, *(line.latest for line in named)])) + _LEAD + 5
    chart, axes = canvas(_HEIGHT, max(width(shown(end)) for end in limits) + 12, room, 30)
    axes.set_ylim(limits)
    date_scale(axes, min(line.dates[0] for line in lines), max(line.dates[-1] for line in lines))
    y_scale(axes, shown)
    caption(axes, measure)
    if level is not None:
        axes.axhline(level, color=MUTED, linewidth=0.9)
    for k, line in reversed([*enumerate(lines)]):
        stroke = STROKES[k] if k < len(named) else {"color": FAINT, "linewidth": 0.8}
        kept = thinned(line)
        axes.plot(ordinals(line.dates)[kept], line.values[kept], clip_on=False, **stroke)
    _name_ends(axes, named, names)
    return chart


def _name_ends(axes: Axes, lines: Sequence[Line], names: list[str]) -> None:
    ends = in_points(axes, [(ordinals(line.dates)[-1], line.values[-1]) for line in lines])
    (_, low), (edge, high) = in_points(axes, [*zip(axes.get_xlim(), axes.get_ylim(), strict=True)])
    # Of lines that end level, the first is on top.
    heights = spread([y - k * 1e-6 for k, y in enumerate(ends[:, 1])], 2 * LINE + 3, low + 17, high)
    for line, name, end, y, stroke in zip(lines, names, ends, heights, STROKES, strict=False):
        lead = from_points(axes, [end, (edge + 10, y), (edge + _LEAD, y)])
        axes.plot(*lead[:2].T, color=FAINT, linewidth=0.7, clip_on=False, zorder=1)
        axes.plot(*lead[0], "o", color=stroke["color"], markersize=4.5, clip_on=False)
        axes.plot(*lead[1:].T, clip_on=False, **stroke)
        x, y = lead[2]
        write(axes, name, x, y, 3, color=stroke["color"])
        write(axes, line.latest, x, y, 3, -LINE, color=MUTED)
