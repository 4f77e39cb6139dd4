"""A scikit-learn estimator as a model, trained walk-forward on the features of past matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import inf
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import DataError, SettingError, check_range
from scoreline.evaluation.features import checked_dynamic, features_at
from scoreline.evaluation.schedule import refit_moments
from scoreline.evaluation.training import Trained, check_estimator, input_columns
from scoreline.forecast import Forecast
from scoreline.history import History, as_fixtures
from scoreline.history.coming import coming
from scoreline.history.moments import DAY, from_micros, to_micros
from scoreline.history.results import pair
from scoreline.history.schema import MATCHES, conform
from scoreline.models.base import Fit, results_of
from scoreline.models.dynamic import Dynamic
from scoreline.models.passes import OnePass
from scoreline.models.roster import Roster

FEWEST_RESULTS = 50
_REVISION = 1  # raise it when the features or the training change


@dataclass(frozen=True)
class Estimator(OnePass):
    """A scikit-learn estimator, trained on the `features` of the matches before each forecast.

    `backtest`, `tune` and `Plan` also take a bare estimator, with these defaults.

    Parameters
    ----------
    estimator : classifier or regressor
        A classifier learns the result (0 home, 1 draw, 2 away) and needs `predict_proba`. A
        regressor learns each side's goals. It is cloned for each training, and gets a seed if it
        has none. It is handed a Polars frame of floats with no gaps.
    columns : sequence of str, optional
        The features to use, and any pre-match columns of your own. By default, every numeric
        feature but the raw odds.
    retrain : int, default 90
        Days between trainings. The features themselves are always up to date.
    window : float, optional
        Train on only this many days of results. By default, on all.
    model : Dynamic, optional
        The settings of the model behind the ratings and probabilities.
    tuned_until : date, optional
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> from sklearn.linear_model import LogisticRegression
    >>> model = sl.Estimator(LogisticRegression(), columns=["p_home", "p_away", "home_rest"])
    >>> model.fit(sl.sample()).predict("Arsenal", "Chelsea").outcomes().shape
    (1, 3)
    """

    estimator: Any
    columns: Sequence[str] | None = field(default=None, kw_only=True)
    retrain: int = field(default=90, kw_only=True)
    window: float | None = field(default=None, kw_only=True)
    model: Dynamic = field(default_factory=Dynamic, kw_only=True)

    def __post_init__(self) -> None:
        check_estimator(self.estimator)
        check_range("retrain", self.retrain, 1, 36_500)
        if self.window is not None:
            check_range("window", self.window, 0, inf, above=True)
        object.__setattr__(self, "model", checked_dynamic(self.model))
        if self.columns is not None:
            columns = [self.columns] if isinstance(self.columns, str) else self.columns
            if not isinstance(columns, Sequence) or not columns:
                raise SettingError(f"columns is a list of names of features, not {columns!r}.")
            object.__setattr__(self, "columns", tuple(dict.fromkeys(columns)))

    @property
    def revision(self) -> str:
        return f"{_REVISION}+{self.model.revision}"

    def fit(self, history: History) -> Fit:
        now = int(results_of(history).known_at[-1])
        if history.moment is not None:
            now = to_micros(history.moment)
        elif history.prices.height:
            now = max(now, int(history.prices["known_at"].dt.epoch("us").to_numpy().max()))
        training = _TrainingSet(self, history)
        return _EstimatorFit(self, training, training.cutoff(now), now)

    def _pass(self, history: History, fixtures: pl.DataFrame, moments: Ints) -> Iterator[Forecast]:
        training = _TrainingSet(self, history)
        asked, start = training.inputs(fixtures, moments), 0
        for cutoff, same in groupby(moments.tolist(), training.cutoff):
            count = len([*same])
            yield training.train(cutoff).forecast(asked.slice(start, count))
            start += count


class _TrainingSet:
    """Each result of a history, with its features as they stood at the start of its day."""

    def __init__(self, model: Estimator, history: History) -> None:
        # Earlier rows are built from the corrected facts, which are known by now.
        self.history = History(history.matches, lambda: history.prices, moment=history.moment)
        self.model, results = model, results_of(self.history).frame
        moments = refit_moments(results)
        rows = self.inputs(as_fixtures(results, moments), moments)
        usable = rows["p_home"].is_not_null()
        self.rows, results = rows.filter(usable), results.filter(usable)
        self.goals = pair(results, "goals").astype(np.int64)
        self.known_at = results["known_at"].to_physical().to_numpy()
        self.columns = input_columns(self.rows, model.columns, history.context)

    def inputs(self, fixtures: pl.DataFrame, moments: Ints) -> pl.DataFrame:
        """The features, and any of the user's own columns that were asked for."""
        found = features_at(self.history, fixtures, moments, self.model.model)
        own = [name for name in self.model.columns or () if name in self.history.context]
        return found.with_columns(
            fixtures.get_column(name, default=pl.Series(name, [None] * len(found), pl.Float64))
            for name in own
        )

    def cutoff(self, moment: int) -> int:
        """The latest training day, on a fixed calendar, so that a fit equals a backtest's."""
        for step in (int(self.model.retrain) * DAY, DAY):
            rows = self._rows(cutoff := moment // step * step)
            if rows.stop - rows.start >= FEWEST_RESULTS:
                return cutoff
        raise DataError(
            f"An estimator needs {FEWEST_RESULTS} results with features to train on, and "
            f"{rows.stop - rows.start} are known before {from_micros(cutoff):%Y-%m-%d}. "
            "Add an earlier season, or start later."
        )

    def train(self, cutoff: int) -> Trained:
        rows = self._rows(cutoff)
        return Trained(self.model.estimator, self.rows[rows], self.goals[:, rows], self.columns)

    def _rows(self, cutoff: int) -> slice:
        days = min(self.model.window or inf, 365_000)
        first, stop = self.known_at.searchsorted([cutoff - int(days * DAY), cutoff], "right")
        return slice(int(first), int(stop))


class _EstimatorFit(Fit):
    def __init__(self, model: Estimator, training: _TrainingSet, cutoff: int, now: int) -> None:
        super().__init__(model, Roster(training.history))
        self._training, self._cutoff, self._now = training, cutoff, now
        self._trained = training.train(cutoff)
        self.estimators = self._trained.fitted

    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        moments = np.full(fixtures.height, self._now)
        rows = self._training.inputs(self._completed(fixtures), moments)
        return Forecast.concat([self._trained.forecast(rows)], fixtures)

    def notes(self) -> list[str]:
        return [
            f"{type(self.estimators[0]).__name__}: trained on {len(self._training.columns)} "
            f"features of {self._trained.count:,} matches before "
            f"{from_micros(self._cutoff):%Y-%m-%d}"
        ]

    def _completed(self, fixtures: pl.DataFrame) -> pl.DataFrame:
        """A listed fixture brings its prices and competition. With no date, it is the next one."""
        history, keys = self._training.history, ["home", "away", "neutral"]
        asked = conform(fixtures.drop("match_id", strict=False), MATCHES)
        upcoming = coming(history).unique(keys, keep="first").select(*keys, next="date")
        today = from_micros(self._now).date()
        dated = asked.join(upcoming, on=keys, how="left", maintain_order="left")
        asked = asked.with_columns(dated.select(date=pl.coalesce("date", "next", today)))
        keys.append("date")
        listed = history.fixtures.unique(keys, keep="first")
        found = asked.select(keys).join(listed, on=keys, how="left", maintain_order="left")
        return found.with_columns(
            column.fill_null(found[column.name]) if column.name in found else column
            for column in asked
        )
