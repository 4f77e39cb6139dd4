"""Charts of forecasts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from scoreline.analysis.markets import score_chances
from scoreline.analysis.matches import MOST_FIXTURES
from scoreline.arrays import Floats
from scoreline.display.figures import whole_percent
from scoreline.errors import SettingError
from scoreline.forecast import Forecast
from scoreline.report.charts.canvas import BLUE, FAINT, INK, MUTED, Chart, canvas, caption, write
from scoreline.report.charts.lettering import labels
from scoreline.report.shown import scores_shown, shades

_RAMP = np.array([[244, 247, 250], [116, 168, 218], [14, 62, 122]]).T
_DARK = 0.75  # from this shade on, white text has the better contrast


def outcomes(forecast: Forecast) -> Chart:
    """A bar for each match: home win, draw and away win.

    Parameters
    ----------
    forecast
        Of 1 to 60 matches.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> fit = sl.Elo().fit(history)
    >>> figure = sl.charts.outcomes(fit.predict(history.fixtures.head(3)))
    """
    if not 0 < len(forecast) <= MOST_FIXTURES:
        raise SettingError(f"Chart 1 to {MOST_FIXTURES} matches, as in forecast[:10].")
    chances, rows = forecast.outcomes(), np.arange(len(forecast))
    chart, axes = canvas(54 * len(rows), 2, 2, 4, 4)
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    starts = chances.cumsum(axis=1) - chances
    for k, fill in enumerate((BLUE, FAINT, "#dd7a2e")):
        axes.barh(rows, chances[:, k], 0.2, starts[:, k], color=fill, edgecolor="white")
    for row, names in enumerate(_sides(forecast, 180)):
        home, draw, away = map(whole_percent, chances[row])
        for x, side, name, chance in zip(
            (0, 1), ("left", "right"), names, (home, away), strict=True
        ):
            write(axes, name, x, row, dy=14, ha=side)
            write(axes, chance, x, row, dy=-14, ha=side, color=MUTED)
        write(axes, f"Draw {draw}", 0.5, row, dy=-14, ha="center", color=MUTED)
    return chart


def scorelines(forecast: Forecast) -> Chart:
    """The chance of each score of one match, in per cent.

    Parameters
    ----------
    forecast
        Of one match.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> fit = sl.Elo().fit(history)
    >>> figure = sl.charts.scorelines(fit.predict("Arsenal", "Chelsea"))
    """
    if len(forecast) != 1:
        raise SettingError(f"A heat map is of one match, not {len(forecast)}: use forecast[i].")
    grid, [(home, away)] = score_chances(forecast.grid[0]), _sides(forecast, 300)
    goals = [*map(str, range(len(grid) - 1)), f"{len(grid) - 1}+"]
    chart, axes = canvas(260, 30, 2, 24, 42)
    squares(axes, shades(grid, grid.max()), scores_shown(grid), goals, goals)
    caption(axes, f"↓ {home} goals", f"{away} goals →")
    return chart


def squares(
    axes: Axes,
    depths: Floats,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
) -> None:
    """A heat map in one hue, so that the order of the shades survives without colour."""
    fills = np.dstack([np.interp(depths, (0, 0.5, 1), channel) / 255 for channel in _RAMP])
    fills[np.array(texts) == ""] = 1
    axes.pcolormesh(fills, edgecolors="white", linewidth=1)
    axes.invert_yaxis()
    for y, (name, row) in enumerate(zip(rows, texts, strict=True)):
        write(axes, name, 0, y + 0.5, -6, ha="right")
        for x, text in enumerate(row):
            if text:
                ink = "white" if depths[y, x] > _DARK else INK
                write(axes, text, x + 0.5, y + 0.5, ha="center", color=ink)
    for x, name in enumerate(columns):
        write(axes, name, x + 0.5, len(rows), dy=-11, ha="center", color=MUTED)


def _sides(forecast: Forecast, room: float) -> list[tuple[str, ...]]:
    if forecast.fixtures is None:
        return [("Home", "Away")] * len(forecast)
    names = labels([*forecast.fixtures["home"], *forecast.fixtures["away"]], room)
    return [*zip(names[: len(forecast)], names[len(forecast) :], strict=True)]
