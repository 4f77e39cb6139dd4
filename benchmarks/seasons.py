"""Whole seasons against vectorised NumPy; threads; memory; tournaments."""

import time
from collections.abc import Iterator

import numpy as np

import scoreline as sl
from benchmarks.harness import SCORELINE, Check, Row, amount, cpu_time, data, process
from benchmarks.peers.seasons import simulate
from scoreline.rules.matches import sides_of

RUNS, PEER_RUNS = 1_000_000, 50_000
START = "2023-08-01"

METHOD = f"""\
Seasons start before a ball is kicked: 380 matches, with a joint draw of the parameters in each \
run. Ours is the whole `simulate_season` call on one thread, with {RUNS:,} runs. The peer is \
`benchmarks/peers/seasons.py`, timed on {PEER_RUNS:,} runs and scaled; it is handed its rates, \
and has no ρ, drift or head-to-head tie-breaks."""


def run() -> Iterator[Row | Check | str]:
    results = [
        *_season("E0", sl.Hierarchical(), "Premier League, hierarchical", compare=True),
        *_season("E0", sl.DixonColes(), "Premier League, Dixon-Coles with drift"),
        *_season("SP1", sl.DixonColes(), "La Liga, with drift and head to head"),
        *_threads(),
        *_tournaments(),
    ]
    yield from (result for result in results if isinstance(result, Row))
    yield from (result for result in results if isinstance(result, Check))
    yield METHOD


def _files(division: str) -> list:
    return [data() / "football-data" / season / f"{division}.csv" for season in ("2223", "2324")]


def _season(
    division: str, model: sl.Model, label: str, compare: bool = False
) -> Iterator[Row | Check]:
    history = sl.read(*_files(division), prices=False).as_of(START)
    fit, fixtures = model.fit(history), history.fixtures
    outlook = sl.simulate_season(fit, history)
    given = (
        np.log(fit.predict(fixtures).rates),
        sides_of(fixtures, outlook.teams),
        fit.uncertainty(outlook.teams).errors.covariance,
    )
    peer = cpu_time(lambda: simulate(*given, PEER_RUNS), 2, warm=False) * RUNS / PEER_RUNS
    ours = cpu_time(lambda: sl.simulate_season(fit, history, RUNS, threads=1), 3, warm=False)
    yield Row(f"A million seasons: {label}", peer, ours, 35, peer_name="NumPy")
    if compare:
        gap = np.abs(simulate(*given, PEER_RUNS)[0] / PEER_RUNS - outlook.positions).max()
        yield Check(
            "Largest gap from NumPy in a position's chance", f"{gap:.4f}", "0.01", gap < 0.01
        )


def _threads() -> Iterator[Check]:
    history = sl.read(*_files("E0"), prices=False).as_of(START)
    fit = sl.DixonColes().fit(history)

    def wall(threads: int) -> float:
        start = time.perf_counter()
        sl.simulate_season(fit, history, RUNS, threads=threads)
        return time.perf_counter() - start

    gain = min(wall(1) for _ in range(3)) / min(wall(2) for _ in range(3))
    yield Check("Two threads against one, wall time", f"{gain:.2f}x", "1.5x", gain >= 1.5)
    command = [*SCORELINE, "season", *_files("E0"), "--as-of", START]
    usual = process(command, 3, one_thread=False)
    yield Check("The `season` process, 100,000 runs, wall time", amount(usual.wall))
    large = process([*command, "--runs", 10_000_000], 1, warm=False, one_thread=False)
    measured = f"{large.memory:.0f} MB, in {amount(large.wall)}"
    yield Check("Ten million runs, peak memory", measured, "500 MB", large.memory <= 500)


def _tournaments() -> Iterator[Check]:
    nations = sl.read(data() / "international" / "results.csv").as_of("2026-06-11")
    leagues = ("E0", "D1", "SP1", "I1", "F1")
    clubs = sl.read(
        *(data() / "football-data" / s / f"{d}.csv" for s in ("2324", "2425") for d in leagues),
        *(data() / "openfootball-txt" / "champions-league").glob("202[34]*/*.txt"),
    ).as_of("2024-09-10")

    def timed(history: sl.History, name: str) -> float:
        fit = sl.Dynamic().fit(history)
        return cpu_time(lambda: sl.simulate_tournament(fit, history, name, threads=1), 3)

    world, europe = timed(nations, "world-cup-2026"), timed(clubs, "champions-league")
    yield Check("100,000 World Cups of 48 teams, one thread", amount(world))
    measured = f"{amount(europe)}, {europe / world:.2f}x the World Cups"
    yield Check("100,000 Champions Leagues, one thread", measured, "3x", europe <= 3 * world)
