"""How a model's forecasts of the last year did."""

from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import polars as pl

from scoreline.analysis.comparison import Comparison
from scoreline.errors import DataError
from scoreline.evaluation import schedule
from scoreline.evaluation.backtesting import backtest
from scoreline.evaluation.walk import refits
from scoreline.history import History
from scoreline.models.base import Model

_YEAR = timedelta(days=365)
_SHOWN = ("date", "competition", "season", "home", "away")


class TrackRecord(NamedTuple):
    comparison: Comparison
    matches: pl.DataFrame  # each forecast, its `score`, and the `chance` that it gave the result


def track_record(
    model: Model, history: History, competitions: list[str], store: str | Path | None
) -> TrackRecord | None:
    """None where too little was played. It is a backtest, and is logged as one."""
    try:
        played = schedule.played(history, competitions)
        start = max(schedule.default_start(played, history), played["date"][-1] - _YEAR)
        result = backtest(
            model,
            history,
            start=start,
            refit="week" if refits(model) else "day",
            competitions=competitions,
            store=store,
        )
    except DataError:
        return None
    lead = pl.col("home_goals") - pl.col("away_goals")
    chance = pl.when(lead > 0).then("p_home").when(lead < 0).then("p_away").otherwise("p_draw")
    score = pl.format("{}-{}", "home_goals", "away_goals").alias("score")
    matches = result.forecasts.select(*_SHOWN, score, "p_home", "p_draw", "p_away", chance=chance)
    return TrackRecord(Comparison(result, ["competition"] * (len(competitions) > 1)), matches)
