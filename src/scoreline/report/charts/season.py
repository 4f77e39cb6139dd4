"""Charts of a season's outlook."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreline.display.figures import heading, whole_percent
from scoreline.errors import SettingError
from scoreline.report.charts.canvas import (
    BLUE,
    INK,
    MUTED,
    PALE,
    WIDTH,
    Chart,
    canvas,
    caption,
    padded,
    write,
    x_scale,
)
from scoreline.report.charts.lettering import labels, width
from scoreline.report.charts.lines import Line, Lines, through_time
from scoreline.report.charts.matches import squares
from scoreline.report.shown import positions_shown, shades
from scoreline.simulation.outlook import Outlook

_ROW = 21


def positions(outlook: Outlook) -> Chart:
    """Each team's chance of each final position, in per cent.

    Parameters
    ----------
    outlook
        From `simulate_season`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> fit = sl.Elo().fit(history)
    >>> figure = sl.charts.positions(sl.simulate_season(fit, history, runs=200))
    """
    names, count = labels(outlook.teams, 260), len(outlook.teams)
    left = max(map(width, names)) + 10
    chart, axes = canvas(_ROW * count, left, 2, 4, 40, left + max(28 * count, 180))
    texts = positions_shown(outlook).drop("team")
    squares(axes, shades(outlook.positions, 0.5), texts.rows(), names, texts.columns)
    caption(axes, below="Chance of each position, %")
    return chart


def points(outlook: Outlook) -> Chart:
    """Points so far, expected final points, and their 95% interval.

    Parameters
    ----------
    outlook
        From `simulate_season`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> fit = sl.Elo().fit(history)
    >>> figure = sl.charts.points(sl.simulate_season(fit, history, runs=200))
    """
    frame = outlook.to_frame()
    names, rows = labels(outlook.teams, 260), np.arange(frame.height)
    now, mean, low, high = frame["points", "expected_points", "points_low", "points_high"]
    left = max(map(width, names)) + 10
    chart, axes = canvas(_ROW * frame.height, left, 28, 4, 40, max(WIDTH, left + 240))
    axes.set(xlim=padded([low, high, now if now.max() else low]), ylim=(len(rows) - 0.5, -0.5))
    x_scale(axes, "{:g}".format)
    axes.hlines(rows, low, high, PALE, linewidth=9)
    axes.plot(mean, rows, "o", color=BLUE, markersize=7)
    if now.max():
        axes.plot(now, rows, "|", color=INK, markersize=9, markeredgewidth=1.5)
    along = axes.get_yaxis_transform()
    for row, name in enumerate(names):
        write(axes, name, 0, row, -6, ha="right", transform=along)
        write(axes, f"{mean[row]:.0f}", 1, row, 26, ha="right", transform=along, color=MUTED)
    caption(axes, below="Final points")
    return chart


def race(chances: pl.DataFrame, outcome: str = "title") -> Chart:
    """One outcome's chances through the season, from a league report's `race`.

    Parameters
    ----------
    chances
        A league report's `race`.
    outcome
        Such as "title" or "relegation".

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=4, unplayed=1).history
    >>> report = sl.league_report(history, "elo", runs=100)
    >>> figure = sl.charts.race(report.race, "title")
    """
    return through_time(race_lines(chances, outcome))


def race_lines(chances: pl.DataFrame, outcome: str) -> Lines:
    own = chances.filter(pl.col("outcome") == outcome).sort("date", maintain_order=True)
    if own.is_empty():
        known = ", ".join(chances["outcome"].unique(maintain_order=True)) or "nothing"
        raise SettingError(f"There are no chances of {outcome!r}. There are of: {known}.")
    out = "safe" if outcome in ("relegation", "last_place") else "ruled out"
    lines = [line._replace(latest=line.latest.replace("–", out)) for line in _lines(own, "team")]
    # The likeliest now come first, then those that were likeliest earlier.
    lines.sort(key=lambda line: -2 * line.values[-1] - line.values.max())
    words = heading(outcome).replace("Title", "the title")
    measure = f"Chance of {words if 'League' in words else words.lower()}"
    return _above_two_per_cent(lines, measure, least=2)


def club_lines(chances: pl.DataFrame, team: str) -> Lines:
    """One team's chances of each outcome through the season."""
    own = _lines(chances.filter(team=team), "outcome")
    lines = [line._replace(name=heading(line.name)) for line in own]
    return _above_two_per_cent(sorted(lines, key=lambda line: -line.values.max()), "Chance", 1)


def _lines(chances: pl.DataFrame, by: str) -> Iterator[Line]:
    for (name,), path in chances.partition_by(by, as_dict=True).items():
        latest = whole_percent(*path["probability", "settled", "runs"].row(-1))
        yield Line(name, path["date"], path["probability"].to_numpy(), latest)


def _above_two_per_cent(lines: list[Line], measure: str, least: int) -> Lines:
    """The first `least` lines, and any others that ever reached 2%."""
    lines = [line for k, line in enumerate(lines) if k < least or line.values.max() >= 0.02]
    top = min(np.ceil(max(line.values.max() for line in lines) * 10 + 0.2) / 10, 1)
    return Lines(lines, measure, "{:.0%}".format, limits=(0, float(top)))
