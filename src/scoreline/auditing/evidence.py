"""One run of a plan, and the further forecasts that the audit and the checklist judge it by."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np
import polars as pl

from scoreline import scoring
from scoreline.arrays import Floats, Ints
from scoreline.auditing.preregistration import Preregistration
from scoreline.auditing.price_check import PriceCheck, check_period
from scoreline.betting.backtest import run_plans
from scoreline.betting.count_models import goals_model
from scoreline.betting.plans import Plan
from scoreline.evaluation import schedule
from scoreline.evaluation.adapters import model_label
from scoreline.evaluation.backtesting import evaluate
from scoreline.evaluation.count_scorecard import CountBacktest
from scoreline.evaluation.fingerprints import is_ours
from scoreline.evaluation.jobs import JobRunner
from scoreline.evaluation.scorecard import Backtest
from scoreline.evaluation.trials import Where
from scoreline.evaluation.walk import Progress, walk_forward
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import GOALS, has_count
from scoreline.history.moments import DAY
from scoreline.history.results import pair
from scoreline.models.base import Model
from scoreline.models.dixon_coles import DixonColes


class Evidence:
    """`build` makes the plan's model from a history, where a user's pipeline does that."""

    def __init__(
        self,
        plan: Plan,
        history: History,
        store: Where,
        progress: Progress | None = None,
        build: Callable[[History], Any] | None = None,
    ) -> None:
        self.plan, self.history, self.store, self.build = plan, history, store, build
        self.model = goals_model(plan.model)
        self.label, self.leagues = model_label(self.model), plan.leagues(history)
        self.bets = run_plans([plan], history, progress=progress, store=store)[0]
        self.standing = Preregistration.of(plan, store, self.leagues)

    @property
    def sees_prices(self) -> bool:
        """Whether the market's prices can decide a forecast or a rule's answer."""
        model = self.plan.model
        return isinstance(model, str) or model.uses_prices or self.plan.strategy.rule is not None

    @cached_property
    def prices(self) -> PriceCheck:
        return check_period(self.bets)

    @cached_property
    def scores(self) -> Backtest | None:
        """The forecasts behind the bets, each match's first; with no prices, each day's."""
        period, model = self.bets.period, self.model
        if len(at := _firsts(period.asked, GOALS)):
            forecast = {self.label: period.forecasts[GOALS].forecast[at]}
            return Backtest(self.history, period.asked[at], {self.label: model}, forecast)
        played = period.matches.drop_nulls(["home_goals", "away_goals"])
        able = schedule.forecastable(self.history, played, schedule.refit_moments(played))
        if isinstance(model, str) or not able.any():
            return None
        return evaluate({self.label: model}, self.history, played, "day", JobRunner(1), None)

    @cached_property
    def count_scores(self) -> dict[str, Backtest]:
        """The same for the forecasts of corners and of cards, each labelled with its count."""
        return {
            of: CountBacktest(self.history, asked[at], {of: model}, {of: forecast[at]})
            for of, (model, asked, forecast) in self.bets.period.forecasts.items()
            if of != GOALS and len(at := _firsts(asked, of))
        }

    @cached_property
    def baseline(self) -> tuple[pl.DataFrame, Forecast] | None:
        """The scored matches and plain Dixon-Coles's forecasts of them, which have no leak."""
        if self.scores is None:
            return None
        matches = self.scores.played.with_row_index("_row")
        matches = matches.filter(schedule.forecastable(self.history, matches, monthly(matches)))
        if matches.is_empty():
            return None
        at = monthly(matches)
        return matches, walk_forward(DixonColes(), self.history, matches, at, workers=1)


def _firsts(asked: pl.DataFrame, of: str) -> Ints:
    """The row of each match's first forecast, where its count is known, in order of date."""
    kept = asked.select(pl.col("match_id").is_first_distinct() & has_count(of)).to_series()
    at = np.flatnonzero(kept.to_numpy())
    return at[np.argsort(asked["date"].to_numpy()[at], kind="stable")]


def is_built_in(model: object) -> TypeGuard[Model]:
    """Whether it is one of Scoreline's own models, and not the sharp price or an adapter."""
    return isinstance(model, Model) and is_ours(type(model)) and model.name != Model.name


def log_losses(forecast: Forecast, matches: pl.DataFrame) -> Floats:
    happened = scoring.outcome(*pair(matches, "goals").astype(int))
    return scoring.log_loss(forecast.outcomes(), happened)


class Stages:
    """One progress bar: its first half is the forecasts, and its second the later stages."""

    def __init__(self, progress: Progress | None, count: int) -> None:
        self.progress, self.half = progress, 50 * count
        self.shown = self.forecasts = self.stages = 0

    def within(self, done: int, total: int) -> None:
        self.forecasts += done
        self._reach(self.half * self.forecasts // total)

    def finish(self, stages: int = 1) -> None:
        self.stages += stages
        self._reach(self.half + 50 * self.stages)

    def _reach(self, point: int) -> None:
        if self.progress:
            self.progress(point - self.shown, 2 * self.half)
        self.shown = point


def monthly(matches: pl.DataFrame) -> Ints:
    """Refit moments four weeks apart, for comparisons that need few fits."""
    day: Ints = matches["date"].to_physical().to_numpy().astype(np.int64)
    return (day - 1) // 28 * 28 * DAY
