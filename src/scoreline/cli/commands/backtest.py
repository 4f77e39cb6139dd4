from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import polars as pl
from cyclopts import Parameter

from scoreline.cli.counting import CountSettings
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.cli.pages import page_and_table, publish
from scoreline.cli.terminal import note
from scoreline.cli.testing import Running, varied
from scoreline.errors import SettingError
from scoreline.history.counts import need_goals

if TYPE_CHECKING:
    from scoreline.models.base import Model

Table = Literal["scores", "comparison", "markets", "calibration", "timeline", "halves", "in-play"]


def run(
    *paths: Paths,
    model: tuple[str, ...] = (),
    start: Annotated[str | None, Parameter(name="--from")] = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    refit: Literal["day", "week", "round"] = "day",
    window: float | None = None,
    vary: tuple[str, ...] = (),
    by: tuple[Literal["season", "competition", "league"], ...] = (),
    show: Table | None = None,
    events: Path | None = None,
    forecasts: Path | None = None,
    data: Data = Data(),
    settings: CountSettings = CountSettings(),
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """Score a model on past matches, each forecast from what was known before it.

    With --output NAME.html, it also writes a web page with charts.

    Example: `scoreline backtest data/ --from 2023-08-01 --model dixon-coles --model elo`

    Parameters
    ----------
    model
        A model's name or file. Repeat it to compare several.
    start
        The first day to forecast. Without this, the start of the second season.
    end
        The last day to forecast.
    refit
        How often to fit again: before each day by default.
    window
        Learn from the last so many days only.
    vary
        Compare values of a setting, as in half_life=180,365. Repeat it for a grid.
    by
        Break the scores down. Repeat it for both.
    show
        One table alone. CSV and JSON hold the scores by default.
    events
        Goals and red cards with their minutes, for --show in-play: a file or a folder.
    forecasts
        Save every forecast in this CSV or JSON file.
    """
    from scoreline.analysis.comparison import Comparison
    from scoreline.evaluation.backtesting import backtest
    from scoreline.report.text.backtests import figures, summary
    from scoreline.sources.events import read_events

    show = show or ("in-play" if events else None)
    if (show == "in-play") != (events is not None):
        raise SettingError("--show in-play and --events go together: it is scored on those events.")
    if by and show not in (None, "scores", "markets"):
        raise SettingError(f"--by breaks down the scores and the markets, not the {show}.")
    page, output = page_and_table(output)
    models = _models(model, settings, vary)
    if page or show in ("halves", "in-play"):
        need_goals(models[0], "A web page" if page else f"--show {show}")
    saved = Output(output=forecasts).as_data()
    loaded = data.load(paths)
    timed = read_events(events, date_order=data.date_order) if events else pl.DataFrame()
    with running.watched("Forecasting") as how:
        found = backtest(
            models,
            loaded.history,
            start=start,
            end=end,
            refit=refit,
            window=window,
            competitions=loaded.competition,
            store=data.store,
            **how,
        )
    note(*found.notes)
    if forecasts:
        saved.emit(found.forecasts.drop("match_id"))
    tables: dict[str, Callable[[], pl.DataFrame]] = {
        "scores": partial(found.scores, by),
        "markets": partial(found.against_close, by),
        "comparison": found.compare,
        "calibration": found.calibration,
        "timeline": found.timeline,
        "halves": found.halves,
        "in-play": partial(found.in_play, timed),
    }
    layout = figures if show else lambda _: summary(Comparison(found, by))
    output.emit(tables[show or "scores"](), layout)
    if page:
        from scoreline.report.testing import backtest_report

        publish(backtest_report(found, by), page)


def _models(
    names: tuple[str, ...], settings: CountSettings, vary: tuple[str, ...]
) -> list["Model"]:
    """Of several models, each takes those of the settings that it has."""
    from scoreline.analysis.variants import variants

    if len(names) < 2:
        models = [settings.build(names[0] if names else None)]
    else:
        given = {name: [value] for name, value in settings.settings().items()}
        models = variants([CountSettings(of=settings.of).build(name) for name in names], given)
    grid = varied(vary)
    for name in (name for name, values in grid.items() if not values):
        raise SettingError(f"Give the values to compare, as in --vary {name}=1,2.")
    return variants(models, {name: values or [] for name, values in grid.items()})
