"""The main job: fit Dixon-Coles, forecast a season, and the whole `predict` process."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from penaltyblog.models import DixonColesGoalModel

import scoreline as sl
from benchmarks.harness import PYTHON, SCORELINE, Check, Row, cpu_time, data, process

HALF_LIFE = 365
MODEL = sl.DixonColes(half_life=HALF_LIFE, shrinkage=0)

METHOD = """\
Both sides maximise the same likelihood: no shrinkage, and a half-life of 365 days. Files are \
read before the clock starts. In a *fit*, each side starts from its teams already coded as \
integers: a constructed penaltyblog model, and a new `History` whose `results` have been taken. \
A *fit from a table* also times that coding. Forecasts include each grid and its 1X2 \
probabilities; penaltyblog uses `predict_many`. The processes read two seasons, fit, and print \
the same fixtures."""


def run() -> Iterator[Row | Check | str]:
    two_seasons = _files(["2223", "2324"], ["E0"])
    small = sl.read(*two_seasons)
    large = sl.read(*_files(["1415", "1516", "1617", "1718", "1819"], ["E0", "E1", "E2"]))
    results = [
        *fit_rows(MODEL, DixonColesGoalModel, small, 100, 50),
        *fit_rows(MODEL, DixonColesGoalModel, large, 150),
        *_forecasts(small),
        *_process(two_seasons),
    ]
    yield from (result for result in results if isinstance(result, Row))
    yield from (result for result in results if isinstance(result, Check))
    yield METHOD


def _files(seasons: list[str], divisions: list[str]) -> list[Path]:
    return [data() / "football-data" / s / f"{d}.csv" for s in seasons for d in divisions]


def peer_columns(history: sl.History, half_life: float) -> list[np.ndarray]:
    frame = history.results.frame
    age = history.results.day.max() - history.results.day
    goals = [frame[name].to_numpy() for name in ("home_goals", "away_goals")]
    teams = [frame[name].to_numpy().astype(str) for name in ("home", "away")]
    return [*goals, *teams, 0.5 ** (age / half_life)]


def _peer_fit(kind: type, columns: list[np.ndarray]) -> Any:
    model = kind(*columns)
    model.fit()
    return model


def fit_rows(
    model: sl.ShrunkModel,
    kind: type,
    history: sl.History,
    target: float,
    from_table: float | None = None,
) -> Iterator[Row | Check]:
    columns, matches = peer_columns(history, model.half_life), history.matches
    size = f"{model.name}, {len(history.results):,} matches of {len(history.teams)} teams"

    def coded() -> sl.History:
        # A new history each time, so that no fit reuses what an earlier one derived.
        fresh = sl.History(matches)
        assert len(fresh.results)
        return fresh

    peer = cpu_time(kind.fit, setup=lambda: kind(*columns))
    yield Row(f"Fit, {size}", peer, cpu_time(model.fit, 30, setup=coded), target)
    peer = cpu_time(lambda: _peer_fit(kind, columns))
    whole = cpu_time(lambda: model.fit(sl.History(matches)), 30)
    yield Row(f"Fit from a table, {size}", peer, whole, from_table)
    ours, theirs = model.fit(history).log_likelihood, _peer_fit(kind, columns).loglikelihood
    met = ours >= theirs - 1e-7
    both = f"{ours:.6f}; penaltyblog {theirs:.6f}"
    yield Check(f"Log likelihood, {size}", both, "at least penaltyblog's", met)


def _forecasts(history: sl.History) -> Iterator[Row | Check]:
    fixtures = history.matches.tail(380).select("home", "away")
    home, away = fixtures["home"].to_list(), fixtures["away"].to_list()
    fit, model = (
        MODEL.fit(history),
        _peer_fit(DixonColesGoalModel, peer_columns(history, HALF_LIFE)),
    )

    def ours() -> tuple[np.ndarray, np.ndarray]:
        forecast = fit.predict(fixtures)
        return forecast.grid, forecast.outcomes()

    def peer() -> list[list[float]]:
        return [grid.home_draw_away for grid in model.predict_many(home, away)]

    yield Row(f"{len(home)} forecasts", cpu_time(peer, 30), cpu_time(ours, 30), 20)
    gap = np.abs(np.asarray(ours()[1]) - peer()).max()
    yield Check("Largest 1X2 difference from penaltyblog", f"{gap:.1e}", "under 1e-3", gap < 1e-3)


def _process(files: list[Path]) -> Iterator[Row]:
    command = [*SCORELINE, "predict", *files, "--as-of", "2024-03-01"]
    shown = process([*command, "--format", "csv"], 1, warm=False).output
    count = pl.read_csv(io.StringIO(shown)).height
    script = Path(__file__).with_name("peers") / "predict.py"
    peer, ours = process([*PYTHON, script, "2024-03-01", count, *files], 3), process(command, 3)
    yield Row("The `predict` process, wall time", peer.wall, ours.wall, 4)
    yield Row("The `predict` process, peak memory", peer.memory, ours.memory, 1, unit="MB")
