"""What all charts share. Lengths are in points, and a chart is as wide as a phone."""

import io
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from scoreline.report.charts.lettering import FONT, SIZE, width

WIDTH = 384
INK, MUTED, RULE, FAINT = "#1b1f24", "#5b6470", "#e3e6ea", "#c4cad2"
BLUE, PALE, WASH, ORANGE = "#14508f", "#b7cde4", "#f4f7fa", "#c4560c"


class Chart(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, float]]:
        """A notebook shows a plain figure only once pyplot is loaded."""
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=200)
        return buffer.getvalue(), {"width": self.get_figwidth() * 100}


def canvas(
    height: float,
    left: float = 44,
    right: float = 12,
    top: float = 26,
    bottom: float = 24,
    wide: float = WIDTH,
) -> tuple[Chart, Axes]:
    """A plot of this height, within margins. It has no ticks until a scale is asked for."""
    whole = height + top + bottom
    chart = Chart((wide / 72, whole / 72), dpi=144, facecolor="white")
    chart.set_layout_engine("none")
    box = left / wide, bottom / whole, 1 - (left + right) / wide, height / whole
    axes = chart.add_axes(box)
    axes.set_axis_off()
    return chart, axes


def write(
    axes: Axes, text: str, x: float, y: float, dx: float = 0, dy: float = 0, **style: Any
) -> None:
    """Plain text, never parsed as TeX, at an offset in points from a place in the plot."""
    figure: Any = axes.figure
    at = offset_copy(style.pop("transform", axes.transData), figure, dx, dy, "points")
    plain: dict[str, Any] = {"size": SIZE, "color": INK, "va": "center_baseline", "family": FONT}
    axes.text(x, y, text, transform=at, parse_math=False, usetex=False, **(plain | style))


def caption(axes: Axes, above: str = "", below: str = "") -> None:
    """Label the y axis above the plot, and the x axis below it."""
    whole = axes.figure.transFigure
    if above:
        write(axes, above, 0, 1, 1, -9, transform=whole, color=MUTED)
    if below:
        write(axes, below, 1, 0, -2, 10, transform=whole, color=MUTED, ha="right")


def y_scale(axes: Axes, shown: Callable[[float], str], ticks: Sequence[float] = ()) -> None:
    at, along = ticks or round_ticks(axes.get_ylim()), axes.get_yaxis_transform()
    _rules(axes, [[(0, y), (1, y)] for y in at], along)
    for y in at:
        write(axes, minus(shown(y)), 0, y, -6, transform=along, ha="right", color=MUTED)


def x_scale(axes: Axes, shown: Callable[[float], str], ticks: Sequence[float] = ()) -> None:
    """Labels that would touch the one before, or leave the chart, are left out."""
    at, along = ticks or round_ticks(axes.get_xlim()), axes.get_xaxis_transform()
    _rules(axes, [[(x, 0), (x, 1)] for x in at], along)
    free, edge = 0.0, axes.figure.bbox.width * 72 / axes.figure.dpi
    for x, (middle, _) in zip(at, in_points(axes, [(x, 0) for x in at]), strict=True):
        text = minus(shown(x))
        if free <= middle - width(text) / 2 and middle + width(text) / 2 <= edge:
            write(axes, text, x, 0, 0, -12, transform=along, ha="center", color=MUTED)
            free = middle + width(text) / 2 + 6


def date_scale(axes: Axes, first: date, last: date) -> None:
    """Dates are plotted as ordinals."""
    axes.set_xlim(first.toordinal(), max(last.toordinal(), first.toordinal() + 1))
    text = {day.toordinal(): label for day, label in date_ticks(first, last, 6.5).items()}
    x_scale(axes, lambda x: text[int(x)], [*text])


@lru_cache
def date_ticks(first: date, last: date, most: float) -> dict[date, str]:
    """Whole weeks apart, or on the first of a month."""
    days = [date.fromordinal(n) for n in range(first.toordinal(), last.toordinal() + 1)]
    if len(days) < 70:
        return {day: f"{day.day} {day:%b}" for day in days[:: 7 * (1 + len(days) // 25)]}
    step = next((n for n in (1, 2, 3, 6, 12, 24, 60) if len(days) / 30 / n <= most), 240)
    ticks = [day for day in days if day.day == 1 and (day.year * 12 + day.month - 1) % step == 0]
    years = len(days) > 360  # so that no label appears twice
    return {d: f"{d:%Y}" if d.month == 1 else f"{d:%b %y}" if years else f"{d:%b}" for d in ticks}


def padded(values: Any, share: float = 0.06) -> tuple[float, float]:
    """Limits with some room round the finite values."""
    finite = np.asarray(values, dtype=np.float64)
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    room = (high - low) * share or max(abs(high) * share, 0.01)
    return low - room, high + room


def in_points(axes: Axes, places: Any) -> Any:
    """Places in the plot, as points from the chart's lower left corner."""
    return axes.transData.transform(np.reshape(places, (-1, 2))) * 72 / axes.figure.dpi


def from_points(axes: Axes, places: Any) -> Any:
    return axes.transData.inverted().transform(np.asarray(places) * axes.figure.dpi / 72)


@lru_cache
def round_ticks(limits: tuple[float, float], most: int = 7) -> list[float]:
    low, high = sorted(limits)
    ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [round(float(tick), 12) + 0.0 for tick in ticks if low <= tick <= high]


def _rules(axes: Axes, lines: Any, along: Any) -> None:
    rules = LineCollection(lines, colors=RULE, linewidths=0.8, zorder=0, transform=along)
    rules.set_clip_on(False)
    axes.add_collection(rules, autolim=False)


def minus(text: str) -> str:
    return text.replace("-", "−") if text.startswith("-") else text
