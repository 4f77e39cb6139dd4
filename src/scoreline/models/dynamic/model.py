"""The dynamic model's passes through a history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.moments import DAY, from_micros
from scoreline.models.base import results_of
from scoreline.models.dynamic import parameters
from scoreline.models.dynamic.evidence import played_rows
from scoreline.models.dynamic.fit import DynamicFit
from scoreline.models.dynamic.layout import Layout
from scoreline.models.dynamic.prediction import Known, forecast_of, prediction_rows
from scoreline.models.dynamic.records import DOMESTIC, MOTIVES, Records, empty
from scoreline.models.dynamic.scale import attack_and_defence
from scoreline.models.dynamic.settings import DynamicSettings
from scoreline.models.dynamic.state import State
from scoreline.models.passes import OnePass, between_corrections, interleaved
from scoreline.models.roster import Roster


@dataclass(frozen=True, kw_only=True)
class Dynamic(DynamicSettings, OnePass):
    """A Kalman filter of team strengths, from past goals, shots, xG and odds. The default model.

    It never sees the odds of a match that it forecasts.

    Parameters
    ----------
    prices : bool, default True
        Learn from the odds of past matches.
    shots : bool, default True
        Learn from shots and shots on target.
    xg : bool, default True
        Learn from xG.
    learned : mapping of str to float, optional
        Parameters that replace the shipped ones, by name. `learn` sets them.
    tuned_until : date, default 2019-07-01
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> fit = sl.Dynamic().fit(sl.sample().as_of("2016-02-06"))
    >>> fit.predict("Arsenal", "Chelsea").outcomes().shape
    (1, 3)
    """

    name = "dynamic"

    def fit(self, history: History) -> DynamicFit:
        return DynamicFit.of(self, history)

    def replay_with_ratings(
        self, history: History, fixtures: pl.DataFrame, moments: Ints
    ) -> tuple[Forecast, dict[str, Floats]]:
        """As `replay`, and in the same pass both sides of each fixture as they stood at its moment.

        Parameters
        ----------
        history : History
            All the facts. Each forecast sees those known at its moment.
        fixtures : polars.DataFrame
            Matches with the columns of `History.fixtures`.
        moments : array of int
            One for each fixture, in microseconds since 1970, ascending.

        Returns
        -------
        tuple of (Forecast, dict of str to array)
            The forecasts, and arrays [home / away, fixture]: "attack" and "defence" on the log
            scale, and each term of motivation by name. Zero is the first season's average side of
            the top division. A tie between countries adds each country's level.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample()
        >>> fixtures = history.as_of("2016-02-06").fixtures.head(3)
        >>> moments = fixtures["date"].dt.epoch("us").to_numpy()
        >>> sl.Dynamic().replay_with_ratings(history, fixtures, moments)[1]["attack"].shape
        (2, 3)
        """
        sides, parts = empty((len(moments), 2), DOMESTIC), []
        for known, rows in between_corrections(history, moments):
            results_of(known.as_of(from_micros(moments[rows.start])))
            part, sides[rows] = self._filter(known, fixtures[rows], moments[rows], describe=True)
            parts.append(part)
        forecast = (
            Forecast.concat(parts, fixtures) if parts else self.replay(history, fixtures, moments)
        )
        attack, defence = attack_and_defence(sides.strength.T)
        motives = dict(zip(MOTIVES, sides.motives.T, strict=True))
        return forecast, {"attack": attack, "defence": defence, **motives}

    def learn(self, history: History, until: date) -> "Dynamic":
        """Learn the filter's main parameters again from your data. `tune` calls this.

        Parameters
        ----------
        history : History
            It needs 200 results before `until`, after its first 60 days.
        until : date
            Only earlier facts are used.

        Returns
        -------
        Dynamic
            A model with `learned` and `tuned_until` set.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(1, seasons=3, teams=10).history
        >>> until = history.matches["date"].max()
        >>> sl.Dynamic().learn(history, until).tuned_until == until
        True
        """
        from scoreline.models.dynamic.learning import learn

        learned, later = learn(self, history, until), max(until, self.tuned_until or until)
        return replace(self, learned=learned, tuned_until=later)

    def restore(self, state: dict[str, Any], roster: Roster) -> DynamicFit:
        layout = Layout.restore(state["layout"])
        values = state.get("parameters") or {**parameters.of_first_release(), **self.learned}
        filtered, known = State.prior(layout, values), Known.restore(state)
        filtered.load(state["filter"])
        return DynamicFit(self, roster, layout, filtered, known, state["used"], state["trail"])

    def _pass(self, history: History, fixtures: pl.DataFrame, moments: Ints) -> Iterator[Forecast]:
        yield self._filter(history, fixtures, moments, describe=False)[0]

    def _filter(
        self, history: History, fixtures: pl.DataFrame, moments: Ints, describe: bool
    ) -> tuple[Forecast, Records]:
        """The forecasts and, with `describe`, the two sides of each."""
        layout, played, ties = played_rows(self, history)
        count, today = len(history.results), (moments // DAY).astype(np.float64)
        asked = prediction_rows(layout, fixtures, today, Known(ties=ties), moments)
        rows = played.then(asked)
        order, newcomer = interleaved(history.results.known_at, moments, rows.sides.team)
        done = State.prior(layout, self.values).run(rows, order, describe=describe)
        forecast = forecast_of(done.expected[count:], fixtures, newcomer)
        slots = np.arange(-len(moments) * describe, 0)
        sides, abroad = done.domestic[slots], np.flatnonzero(asked.fixtures.abroad[: len(slots)])
        if len(abroad):
            sides.strength[abroad] = done.placed.strength[slots[abroad]]
        return forecast, sides
