"""Anything that can forecast, as a `Model`: a name, a user's own class, a rolling window."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from inspect import signature
from math import inf, isinf
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.errors import SettingError, check_range
from scoreline.families import Family, IndependentPoisson
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.markets import OUTCOMES
from scoreline.models.base import Fit, Model
from scoreline.models.registry import build_model
from scoreline.models.roster import Roster

PROBABILITIES = ("p_home", "p_draw", "p_away")
_RATES = ("home_rate", "away_rate")
_OUTCOME_NAMES = (PROBABILITIES, OUTCOMES, ("h", "d", "a"), ("1", "x", "2"), ("0", "1", "2"))
_POISSON = IndependentPoisson()
_USUAL_RATES = np.array([[1.5], [1.2]])


def as_model(given: Any) -> Model:
    if isinstance(given, str):
        return build_model(given, {})
    if isinstance(given, type):
        raise SettingError(f"Pass a model, not its class: {given.__name__}().")
    if isinstance(given, Model):
        return given
    if isinstance(given, Fit):
        raise SettingError("This makes its own fits, so pass the model and not a fit: fit.model.")
    if isinstance(given, History):
        raise SettingError("This is a History, where a model belongs. Are the two swapped?")
    if not callable(getattr(given, "fit", None)):
        raise SettingError(f"A model needs a method fit(history), which {given!r} lacks.")
    if hasattr(given, "get_params") and len(signature(given.fit).parameters) > 1:
        from scoreline.evaluation.estimator import Estimator  # it loads the dynamic model

        return Estimator(given)
    return Own(inner=given)


def windowed(model: Model, days: float | None) -> Model:
    """A model that learns from the matches of the last so many days."""
    if days is not None:
        check_range("window", days, 0, inf, above=True)
    if days is None or isinf(days):
        return model
    if "window" in model.settings():
        return replace(model, window=days)  # type: ignore[call-arg]
    return Rolling(inner=model, window=days)


def unwrapped(model: Any) -> Any:
    return unwrapped(model.inner) if isinstance(model, Own | Rolling) else model


def estimator_of(model: Any) -> Any:
    """The scikit-learn estimator of an `Estimator`, or else None."""
    held = model.settings().get("estimator") if isinstance(model, Model) else None
    return held if hasattr(held, "get_params") else None


def model_label(model: Any) -> str:
    inner = unwrapped(model)
    if isinstance(inner, str):
        return inner
    if (estimator := estimator_of(inner)) is not None:
        return type(estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator).__name__
    return str(vars(type(inner)).get("name", type(inner).__name__))


@dataclass(frozen=True, kw_only=True)
class Rolling(Model):
    inner: Model
    window: float

    def fit(self, history: History) -> Fit:
        assert history.moment is not None
        oldest = history.moment - timedelta(days=min(self.window, 365_000))
        return self.inner.fit(history.filter((pl.col("known_at") > oldest).fill_null(True)))


@dataclass(frozen=True, kw_only=True)
class Own(Model):
    """An object whose `fit(history)` gives something with `predict(fixtures)`."""

    inner: Any

    def fit(self, history: History) -> Fit:
        # On a copy, so that no state passes from one fit to the next.
        learner = copy.deepcopy(self.inner)
        fitted = learner.fit(history)
        return _OwnFit(self, Roster(history), learner if fitted is None else fitted)


class _OwnFit(Fit):
    def __init__(self, model: Own, roster: Roster, fitted: Any) -> None:
        super().__init__(model, roster)
        self.fitted = fitted
        self.label = type(model.inner).__name__

    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        if not callable(getattr(self.fitted, "predict", None)):
            raise SettingError(f"{self.label}.fit must give something with predict(fixtures).")
        given = self.fitted.predict(fixtures)
        forecast = given if isinstance(given, Forecast) else self._converted(given)
        if len(forecast) != fixtures.height:
            raise SettingError(
                f"{self.label} gave {len(forecast)} forecasts for {fixtures.height} fixtures."
            )
        return forecast

    def _converted(self, given: Any) -> Forecast:
        headers = given if isinstance(given, Mapping) else getattr(given, "columns", ())
        columns = {str(name).lower(): name for name in headers}
        named = next((names for names in _OUTCOME_NAMES if columns.keys() >= set(names)), None)
        if named != PROBABILITIES and columns.keys() >= set(_RATES):
            return Forecast.from_rates(*(given[columns[name]] for name in _RATES))
        if named:
            given = np.transpose(np.broadcast_arrays(*(given[columns[name]] for name in named)))
        elif columns:
            # Never by position: a classifier sorts its classes, which puts the away win first.
            raise SettingError(
                f"{self.label}'s predict gave the columns {list(headers)}. "
                "Name them p_home, p_draw and p_away, or home_rate and away_rate."
            )
        try:
            chances = np.atleast_2d(np.asarray(given, dtype=np.float64))
        except (TypeError, ValueError):
            chances = np.empty((0, 0))
        shaped = chances.ndim == 2 and chances.shape[1] == 3
        if not (shaped and (chances >= 0).all() and np.allclose(chances.sum(axis=1), 1, atol=1e-3)):
            raise SettingError(
                f"{self.label}'s predict must give a Forecast, columns home_rate and away_rate, "
                "or home, draw and away probabilities that sum to 1, a row for each fixture."
            )
        shape = np.ascontiguousarray((chances / chances.sum(axis=1, keepdims=True)).T)
        return Forecast(OutcomesOnly(), _USUAL_RATES.repeat(len(chances), axis=1), shape)


class OutcomesOnly(Family):
    """A grid scaled to given 1X2 probabilities. Its goal markets are not a forecast."""

    name = "outcomes-only"

    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        _POISSON.log_probability(goals, linear, value, slope, curvature)

    def width(self, rates: Floats, shape: Floats) -> int:
        return _POISSON.width(rates, shape)

    def grid(self, rates: Floats, shape: Floats, width: int) -> Floats:
        grid = _POISSON.grid(rates, shape, width)
        home, away = np.indices((width, width))
        for chance, cells in zip(shape, (home > away, home == away, home < away), strict=True):
            scores = np.ascontiguousarray(grid[:, cells])
            grid[:, cells] = scores * (chance / scores.sum(axis=1))[:, None]
        return grid
