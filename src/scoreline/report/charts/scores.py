"""Charts of backtests and tuning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from scoreline.analysis.comparison import Comparison
from scoreline.display.figures import heading
from scoreline.errors import SettingError
from scoreline.evaluation.baselines import BASE_RATES
from scoreline.report.charts.canvas import (
    BLUE,
    FAINT,
    MUTED,
    PALE,
    Chart,
    canvas,
    caption,
    minus,
    padded,
    write,
    x_scale,
    y_scale,
)
from scoreline.report.charts.lettering import fitted, labels, width
from scoreline.report.charts.lines import STROKES, Line, Lines, through_time

if TYPE_CHECKING:
    from scoreline.evaluation.scorecard import Backtest

_EVENTS = {"home": "Home", "draw": "Draw", "away": "Away", "over": "Over 2.5"}
_EVENTS |= {"btts": "Both score"}
_FEWEST = 10  # matches in a band that is drawn
_MOST_MODELS = len(STROKES)


def timeline(result: "Backtest") -> Chart:
    """Log loss saved so far against the closing line, or against base rates without odds.

    Parameters
    ----------
    result
        From `backtest`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2017-04-01")
    >>> figure = sl.charts.timeline(result)
    """
    return through_time(saved_lines(Comparison(result)))


def saved_lines(found: Comparison) -> Lines:
    lines = []
    for name in found.ranked[:_MOST_MODELS]:
        dates, total = found.saved(name)
        lines.append(Line(name, dates, total.to_numpy(), minus(f"{total[-1]:+,.1f}")))
    measure = f"↑ Better than the {found.benchmark}: total log loss saved"
    return Lines(lines, measure, lambda y: f"{y:,.3g}" if abs(y) < 100 else f"{y:,.0f}", level=0)


def comparison(result: "Backtest") -> Chart:
    """Each model against the benchmark, and the best against the rest, with 95% intervals.

    Parameters
    ----------
    result
        From `backtest`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2017-04-01")
    >>> figure = sl.charts.comparison(result)
    """
    found = Comparison(result)
    names, model, against = found.ranked[:_MOST_MODELS], pl.col("model"), pl.col("against")
    rivals = names if len(names) > 1 else [BASE_RATES]
    pairs = found.pairs.filter(
        model.is_in(names),
        (against == found.benchmark) | ((model == names[0]) & against.is_in(rivals)),
    ).sort(against != found.benchmark, maintain_order=True)
    chart, axes = canvas(62 * len(pairs), 2, 2, 2, 42)
    everyone = [*names, found.benchmark, BASE_RATES]
    short = dict(zip(everyone, labels(everyone, 180), strict=True))
    figures, along = pairs["difference", "low", "high"].to_numpy(), axes.get_yaxis_transform()
    for k, (name, other, verdict) in enumerate(pairs["model", "against", "verdict"].rows()):
        white: Any = {"facecolor": "white", "linewidth": 0, "pad": 1}
        words = f"{name} v {other}"
        words = words if width(words) <= 376 else f"{short[name]} v {short[other]}"
        write(axes, words, 0, k, dy=29, transform=along, bbox=white)
        words = minus(f"{figures[k, 0]:+.4f}: {verdict}")
        write(axes, words, 0, k, dy=14, transform=along, color=MUTED, bbox=white)
    axes.set(xlim=padded([*figures.ravel(), 0], 0.1), ylim=(len(pairs) - 0.7, -0.7))
    x_scale(axes, "{:g}".format)
    axes.axvline(0, color=MUTED, linewidth=0.9)
    places = np.arange(len(pairs)) + 0.05
    axes.hlines(places + 0.25, 0, 1, FAINT, linewidth=0.8, transform=along)
    low, high = figures[:, 1:].clip(*axes.get_xlim()).T
    axes.hlines(places, low, high, PALE, linewidth=8)
    axes.plot(figures[:, 0], places, "o", color=BLUE, markersize=7)
    caption(axes, below="← The first is better: difference in log loss")
    return chart


def calibration(
    result: "Backtest", model: str | None = None, events: Sequence[str] = ("home", "draw", "away")
) -> Chart:
    """How often things happened against the chance they were given: the best model's, or one's.

    Parameters
    ----------
    result
        From `backtest`.
    model
        A model's label. By default, the one with the lowest log loss.
    events
        Some of "home", "draw", "away", "over" and "btts".

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2017-04-01")
    >>> figure = sl.charts.calibration(result, "elo")
    """
    table, model = result.calibration(), model or Comparison(result).ranked[0]
    if model not in table["model"] or not set(events) <= set(_EVENTS):
        models = ", ".join(table["model"].unique(maintain_order=True))
        raise SettingError(f"Choose a model from {models}, and events from {', '.join(_EVENTS)}.")
    table = table.filter(pl.col("model") == model, pl.col("matches") >= _FEWEST)
    chart, axes = canvas(270, 44, 20, 46, 42)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    x_scale(axes, "{:.0%}".format)
    y_scale(axes, "{:.0%}".format)
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.9)
    left = 0.0
    for event, stroke, marker in zip(events, STROKES, "os^Dv", strict=False):
        bands, ink = table.filter(pl.col("event") == event), stroke["color"]
        axes.vlines(bands["forecast"], bands["low"], bands["high"], ink, linewidth=1, alpha=0.6)
        axes.plot(bands["forecast"], bands["observed"], marker, color=ink, markersize=6)
        axes.plot(left + 0.015, 1.055, marker, color=ink, markersize=6, clip_on=False)
        write(axes, _EVENTS[event], left + 0.015, 1.055, 7, color=ink)
        left += (width(_EVENTS[event]) + 26) / 320
    name = labels([model, *result.models], 230)[0]
    caption(axes, "How often it happened", f"The chance given by {name}")
    return chart


def tuning_curve(curve: pl.DataFrame, setting: str | None = None) -> Chart:
    """One setting's values against the one chosen, from a tuning's `curve`: the first, or one.

    Parameters
    ----------
    curve
        A tuning's `curve`.
    setting
        By default, the first.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> tuning = sl.tune(sl.Elo(), sl.sample(), {"k": [10, 20]})
    >>> figure = sl.charts.tuning_curve(tuning.curve)
    """
    known = curve["setting"].unique(maintain_order=True).to_list()
    setting = setting or next(iter(known), "")
    if setting not in known:
        raise SettingError(f"{setting!r} was not tuned. These were: {', '.join(known) or 'none'}.")
    own = curve.filter(pl.col("setting") == setting).sort("number", maintain_order=True)
    chart, axes = canvas(190, 58, 14, 30, 42)
    places, values = np.arange(own.height), labels(own["value"].to_list(), 90)
    low, middle, high = own["low", "difference", "high"].to_numpy().T
    axes.set(xlim=(-0.5, own.height - 0.5), ylim=padded([low, middle, high], 0.14))
    x_scale(axes, lambda x: values[int(x)], places.tolist())
    y_scale(axes, "{:g}".format)
    axes.axhline(0, color=MUTED, linewidth=0.9)
    low, high = np.clip([low, high], *axes.get_ylim())
    axes.vlines(places, low, high, PALE, linewidth=8)
    joined = "o" if own["number"].has_nulls() else "o-"
    axes.plot(places, middle, joined, color=BLUE, markersize=6, markerfacecolor="white")
    chosen = own["chosen"].to_numpy()
    axes.plot(places[chosen], middle[chosen], "o", color=BLUE, markersize=9)
    caption(axes, "Score, less that of the value in use (solid dot)", fitted(heading(setting), 370))
    return chart
