"""In-play updates against a NumPy stepper and a 0.1.0 fit; what the process's shape costs."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import scoreline as sl
from benchmarks.harness import PYTHON, ROOT, Check, Row, cpu_time, process, released_source
from benchmarks.peers import stepper
from scoreline.families import MatchProcess

STATES, PEER_STATES = 100_000, 20_000
RELEASE = "Scoreline 0.1.0"
METHOD = f"""\
An update is `forecast.live(...).prices()`: every market of one match. Each of the {STATES:,} \
states is of a different match. The stepper is `benchmarks/peers/stepper.py`, timed on \
{PEER_STATES:,} states and scaled. The backtest is of the five top leagues from 2019/20, with its \
scores, and the season is the Premier League's, fitted and run. Both use `dynamic`."""

# Run by each release in turn.
_JOBS = """
import json, sys
import scoreline as sl
sys.path.append(sys.argv[1])
from benchmarks.harness import cpu_time
from benchmarks.leagues import SECOND, START, TOP, files, scratch_store
two, every = sl.read(*files(("E0",), 2022, 2023)), sl.read(*files(TOP + SECOND, 2016))
before = two.as_of("2023-08-01")
def fresh():
    history = sl.History(two.matches)
    history.results
    return history
with scratch_store() as store:
    period = {"start": START, "competitions": TOP, "store": store}
    print(json.dumps([
        cpu_time(sl.DixonColes().fit, 50, setup=fresh),
        cpu_time(lambda: sl.backtest("dynamic", every, **period).scores(), 5),
        cpu_time(lambda: sl.simulate_season(sl.Dynamic().fit(before), before), 9),
    ]))
"""


def run() -> Iterator[Row | Check | str]:
    with TemporaryDirectory() as folder:
        then, now = (
            json.loads(
                process(
                    ["env", f"PYTHONPATH={source}", *PYTHON, "-c", _JOBS, ROOT], 1, warm=False
                ).output
            )
            for source in (released_source(Path(folder)), ROOT / "src")
        )
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal([[0.38], [0.15]], 0.35, (2, STATES)))
    forecast = replace(sl.Forecast.from_rates(*rates, -0.05), family=MatchProcess())
    minutes = rng.integers(1, 91, STATES)
    score, cards = rng.poisson(minutes[:, None] / 65, (STATES, 2)), rng.poisson(0.04, (STATES, 2))
    one = forecast[0]
    for job, state in (("first", (20, (1, 0))), ("second", (60, (1, 0), (0, 1)))):
        ours = cpu_time(lambda state=state: one.live(*state).prices(), 50)
        yield Row(f"An update in the {job} half, against one fit", then[0], ours, 1, "s", RELEASE)
    live, few = forecast.live(minutes, score, cards), slice(PEER_STATES)
    given = rates[:, few], live.state.time[few], score[few], cards[few, 1] - cards[few, 0]
    peer = cpu_time(lambda: stepper.outcomes(*given), 3) * STATES / PEER_STATES
    ours = cpu_time(lambda: forecast.live(minutes, score, cards).outcomes(), 3)
    yield Row(f"1X2 of {STATES:,} states", peer, ours, 10, peer_name="NumPy stepper")
    yield Row("The default backtest", then[1], now[1], 1 / 1.3, peer_name=RELEASE)
    yield Row("The default season", then[2], now[2], 1 / 1.3, peer_name=RELEASE)
    apart = np.abs(stepper.outcomes(*given) - live[few].outcomes()).mean()
    yield Check(
        "Mean distance from the stepper's 1X2", f"{apart:.4f}", "under 0.01", apart < 0.01, False
    )
    yield METHOD
