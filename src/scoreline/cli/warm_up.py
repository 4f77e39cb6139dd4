"""Small jobs that leave their loops in the compile cache. They write nothing else."""

import gc
import sys
from dataclasses import replace

import numpy as np
import polars as pl

import scoreline as sl
from scoreline.families import MatchProcess
from scoreline.models.roster import Roster


class _EvenFit(sl.Fit):
    """It needs no loop of any model."""

    def forecast(self, fixtures: pl.DataFrame) -> sl.Forecast:
        return replace(_even(fixtures.height), fixtures=fixtures)


def _even(count: int) -> sl.Forecast:
    return replace(sl.Forecast.from_rates(np.full(count, 1.4), 1.2), family=MatchProcess())


def grids() -> None:
    _even(2).to_frame()
    Roster(sl.sample()).resolve("Arsenal")


def seasons() -> None:
    history = sl.sample().as_of("2016-05-01")
    sl.simulate_season(_EvenFit(sl.Poisson(), Roster(history)), history, runs=100)


def halves() -> None:
    _even(1).prices()


def likelihood() -> None:
    sl.DixonColes().fit(sl.sample()).notes()


def bets() -> None:
    sl.kelly_stakes(_even(2), [(0, sl.Result("home"), 3.0), (1, sl.Result("home"), 3.0)])
    sl.log_loss([[0.5, 0.5]], [0])


if __name__ == "__main__":
    gc.disable()
    for job in sys.argv[1:]:
        globals()[job]()
