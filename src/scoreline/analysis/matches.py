"""Previews of coming matches: chances, scores, prices, reasons and importance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from scoreline.analysis.explanation import explain
from scoreline.analysis.fixtures import MATCH, forecastable
from scoreline.analysis.importance import importance_of
from scoreline.analysis.markets import main_markets, score_chances
from scoreline.arrays import Floats
from scoreline.forecast import Forecast
from scoreline.models.base import Fit
from scoreline.simulation.chances import Simulated

MOST_FIXTURES = 60


@dataclass(frozen=True, eq=False)
class Previews:
    forecast: Forecast
    summary: pl.DataFrame  # `Forecast.to_frame`, with `importance` and each side's stake
    prices: pl.DataFrame
    parts: pl.DataFrame
    grids: list[Floats]

    @cached_property
    def scores(self) -> pl.DataFrame:
        """The grids as rows. A side's highest number of goals stands for that many or more."""
        frames = []
        for match, grid in zip(self.summary[MATCH].iter_slices(1), self.grids, strict=True):
            home, away = np.indices(grid.shape).reshape(2, -1)
            cells = {"home_goals": home, "away_goals": away, "probability": grid.ravel()}
            frames.append(match.join(pl.DataFrame(cells), how="cross", maintain_order="right"))
        return pl.concat(frames)


def previews(fit: Fit, fixtures: pl.DataFrame, outlook: Simulated | None) -> Previews | None:
    fixtures = fixtures.filter(forecastable(fit, fixtures)).head(MOST_FIXTURES)
    if fixtures.is_empty():
        return None
    forecast = fit.predict(fixtures)
    summary = forecast.to_frame()
    if outlook and (stakes := outlook.stakes()).height:
        scored = importance_of(summary, stakes).select(*MATCH, "importance", "^.*_stake$")
        summary = summary.join(scored.unique(MATCH), MATCH, "left", maintain_order="left")
    lines = summary["fair_handicap", "fair_total"].rows()
    prices = [
        match.join(main_markets(forecast[k], *lines[k]), how="cross", maintain_order="right")
        for k, match in enumerate(summary[MATCH].iter_slices(1))
    ]
    grids = [score_chances(grid) for grid in forecast.grid]
    return Previews(forecast, summary, pl.concat(prices), explain(fit, fixtures), grids)
