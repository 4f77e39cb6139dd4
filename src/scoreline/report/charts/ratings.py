"""Charts of ratings."""

from math import ceil

import numpy as np
import polars as pl
from matplotlib.collections import LineCollection, PolyCollection

from scoreline.display.figures import signed
from scoreline.errors import SettingError
from scoreline.report.charts.canvas import (
    BLUE,
    FAINT,
    MUTED,
    PALE,
    WASH,
    WIDTH,
    Chart,
    canvas,
    caption,
    from_points,
    in_points,
    padded,
    write,
    x_scale,
    y_scale,
)
from scoreline.report.charts.lettering import beside, labels, width
from scoreline.report.charts.lines import Line, Lines, ordinals
from scoreline.rules.league import MAX_TEAMS

_COLUMNS, _PANEL, _GUTTER = 3, 72, 8


def attack_defence(ratings: pl.DataFrame) -> Chart:
    """Goals for and against, with a standard error each way, from `fit.ratings()`.

    Parameters
    ----------
    ratings
        From `Fit.ratings`, or a league report's `ratings`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> fit = sl.Elo().fit(history)
    >>> figure = sl.charts.attack_defence(fit.ratings())
    """
    _check(ratings, ("goals_for", "goals_against", "attack_sd", "defence_sd"), "fit.ratings()")
    dots = ratings["goals_for", "goals_against"].to_numpy()
    sd = np.nan_to_num(ratings["attack_sd", "defence_sd"].to_numpy(), posinf=0).clip(max=1)
    low, high = dots * np.exp(-sd), dots * np.exp(sd)
    chart, axes = canvas(float(np.clip(23 * len(dots), 280, 720)), 36, 6, 26, 42)
    # The outermost error bars are clipped, to leave more room for the teams.
    reach = np.log(dots.clip(0.01, 100)) + np.array([-sd, sd]) / 2
    across, up = (tuple(np.exp(padded(reach[..., k], 0.04))) for k in (0, 1))
    axes.set(xscale="log", yscale="log", xlim=across, ylim=up[::-1])
    x_scale(axes, "{:g}".format)
    y_scale(axes, "{:g}".format)
    caption(axes, "↑ Better defence: goals against, a match", "Better attack: goals for, a match →")
    axes.hlines(dots[:, 1], low[:, 0], high[:, 0], PALE, linewidth=1.4, alpha=0.55, zorder=1)
    axes.vlines(dots[:, 0], low[:, 1], high[:, 1], PALE, linewidth=1.4, alpha=0.55, zorder=1)
    axes.plot(*dots.T, "o", color=BLUE, markersize=6.5, markeredgecolor="white", zorder=4)
    names = labels(ratings["team"].to_list(), 150)
    corners = in_points(axes, [*zip(axes.get_xlim(), axes.get_ylim(), strict=True)])
    pointers = []
    for k, found in beside(in_points(axes, dots), [width(n) + 5 for n in names], corners).items():
        (x, y), end = from_points(axes, found)
        # Anchored at the pointer's end, in case the browser's font is narrower.
        side = int(np.sign(round((found[1, 0] - found[0, 0]) / width(names[k] or " ") * 1.2)))
        anchor = ("left", "center", "right")[side + 1]
        write(axes, names[k], x, y, side * width(names[k]) / 2, ha=anchor, zorder=5)
        pointers.append([dots[k], end])
    axes.add_collection(LineCollection(pointers, colors=MUTED, linewidths=0.7), autolim=False)
    return chart


def rating_history(ratings: pl.DataFrame) -> Chart:
    """A panel for each team, all on one scale, from rows of `date`, `team` and `overall`.

    Parameters
    ----------
    ratings
        A league report's `rating_history`, or the default model's `fit.rating_history()`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=4, unplayed=1).history
    >>> report = sl.league_report(history, "elo", runs=100)
    >>> figure = sl.charts.rating_history(report.rating_history)
    """
    _check(ratings, ("date", "overall"), "report.rating_history or fit.rating_history()")
    paths = ratings.sort("date", maintain_order=True).partition_by("team", maintain_order=True)
    paths.sort(key=lambda path: -path["overall"][-1])
    height, step = ceil(len(paths) / _COLUMNS) * _PANEL, (WIDTH - 2 + _GUTTER) / _COLUMNS
    chart, axes = canvas(height, 1, 1, 2, 22)
    axes.set(xlim=(0, WIDTH - 2), ylim=(height, 0))
    days, across = ordinals(ratings["date"]), step - _GUTTER
    scale = padded([*ratings["overall"], 0], 0.02)
    names = labels([path["team"][0] for path in paths], across)
    lines, zeros, areas, panels = [], [], [], []
    for k, path in enumerate(paths):
        left, top = k % _COLUMNS * step, k // _COLUMNS * _PANEL
        box = top + _PANEL - 10, top + 18
        right = left + across - 36
        panels.append([(left, box[0]), (right, box[0]), (right, box[1]), (left, box[1])])
        x = np.interp(ordinals(path["date"]), (days.min(), days.max()), (left, right))
        y, zero = np.interp(path["overall"], scale, box), float(np.interp(0, scale, box))
        lines.append(np.array([x, y]).T)
        areas.append([(x[0], zero), *lines[-1], (x[-1], zero)])
        zeros.append([(left, zero), (right, zero)])
        latest = f"{round(path['overall'][-1], 1) + 0.0:+.1f}".replace("-", "−")
        write(axes, names[k], left, top + 9)
        at = float(np.clip(lines[-1][-1, 1], top + 26, top + _PANEL - 16))
        write(axes, latest, right + 4, at, color=MUTED)
    axes.add_collection(PolyCollection(panels, facecolors=WASH, linewidths=0))
    axes.add_collection(PolyCollection(areas, facecolors=PALE, linewidths=0, alpha=0.8))
    axes.add_collection(LineCollection(zeros, colors=FAINT, linewidths=0.9))
    axes.add_collection(LineCollection(lines, colors=BLUE, linewidths=1.6))
    axes.plot(*np.array([line[-1] for line in lines]).T, "o", color=BLUE, markersize=3.5)
    first, last = ratings["date"].sort().gather([0, -1])
    caption(axes, below=f"Each panel: {first.day} {first:%b %Y} to {last.day} {last:%b %Y}")
    return chart


def rating_lines(ratings: pl.DataFrame, team: str | None = None) -> Lines:
    """Each team's rating through time, the best first; or one team's, on the scale of them all."""
    own = ratings if team is None else ratings.filter(team=team)
    lines = [
        Line(name, path["date"], path["overall"].to_numpy(), signed(2)(path["overall"][-1]))
        for (name,), path in own.partition_by("team", as_dict=True).items()
    ]
    lines.sort(key=lambda line: -line.values[-1])
    return Lines(lines, "Rating", signed(1), padded(np.append(ratings["overall"], 0)), level=0)


def _check(ratings: pl.DataFrame, columns: tuple[str, ...], example: str) -> None:
    if not isinstance(ratings, pl.DataFrame) or not {"team", *columns} <= set(ratings.columns):
        raise SettingError(f"Pass a frame with team, {', '.join(columns)}, such as {example}.")
    if not 0 < ratings["team"].n_unique() <= MAX_TEAMS:
        raise SettingError(f"Chart 1 to {MAX_TEAMS} teams: filter the ratings first.")
