"""The tables of a backtest or a tuning, laid out for people."""

from typing import TYPE_CHECKING

import polars as pl

from scoreline.analysis.comparison import Comparison, chosen_settings
from scoreline.report.text.tables import render

if TYPE_CHECKING:
    from scoreline.evaluation.tuning import Tuning


def figures(frame: pl.DataFrame) -> str:
    if frame.is_empty():
        return "These matches have no closing odds."
    if "observed" in frame:
        frame = frame.rename({"low": "observed_low", "high": "observed_high"})
    return render(frame)


def summary(found: Comparison) -> str:
    tables = {
        "Scores (lower is better, except accuracy)": found.scores,
        "Log loss against the closing line, with joint 95% intervals": found.markets,
        "Differences in log loss, with joint 95% intervals": found.pairs.drop("score", "other"),
    }
    parts = [render(frame, title=title) for title, frame in tables.items() if frame.height]
    return "\n\n".join([*parts, found.conclusion])


def tuning_table(tuning: "Tuning") -> str:
    frame = tuning.curve.drop("number") if tuning.curve.height else tuning.trials
    title = "In the tuning period, against the settings chosen, with 95% intervals"
    tables, chosen = [render(frame, title=title)], chosen_settings(tuning)
    if chosen.height > len(tuning.chosen):
        tables.append(render(chosen, title="The values chosen"))
    return "\n\n".join(tables)
