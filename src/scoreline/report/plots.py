"""Line charts for a page. Names and scales are HTML text, so they wrap and are never shortened."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np

from scoreline.report.charts.canvas import date_ticks, minus, round_ticks
from scoreline.report.charts.lines import MOST_NAMED, Line, Lines, limits_of, ordinals, thinned


class Path(NamedTuple):
    name: str
    latest: str
    points: str  # in a square of 100 by 100
    end: tuple[float, float]


class Plot(NamedTuple):
    named: list[Path]
    others: list[Path]
    across: list[tuple[str, float]]
    up: list[tuple[str, float]]
    level: float | None


def plot(drawn: Lines, most: int = MOST_NAMED) -> Plot:
    lines, limits = drawn.lines, limits_of(drawn)
    first: date = min(line.dates[0] for line in lines)
    last: date = max(line.dates[-1] for line in lines)
    span = first.toordinal(), max(last.toordinal(), first.toordinal() + 1)

    def x(days: Any) -> Any:
        return np.interp(np.asarray(days, float), span, (0, 100)).round(1).tolist()

    def y(values: Any) -> Any:
        return np.interp(np.asarray(values, float), limits, (100, 0)).round(1).tolist()

    def path(line: Line) -> Path:
        kept = thinned(line)
        points = [*zip(x(ordinals(line.dates)[kept]), y(line.values[kept]), strict=True)]
        return Path(line.name, line.latest, " ".join(f"{a:g},{b:g}" for a, b in points), points[-1])

    paths = [*map(path, lines)]
    return Plot(
        paths[:most],
        paths[most:],
        [(text, x(day.toordinal())) for day, text in date_ticks(first, last, 5).items()],
        [(minus(drawn.shown(tick)), y(tick)) for tick in round_ticks(limits, 5)],
        None if drawn.level is None else y(drawn.level),
    )
