"""Match context as terms: what the calendar implies, and the user's own columns."""

import re
from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats
from scoreline.errors import SettingError
from scoreline.history import History, Results
from scoreline.history.schema import PAIRING
from scoreline.models.likelihood.window import Window

CALENDAR = ("rest", "midweek", "european")
BUILT_IN = (*CALENDAR, "empty")
_EUROPE = r"(?i)champions league|europa|conference league|uefa cup"
_CLOSED_DOORS = (18_333, 18_764)  # 12 March 2020 to 17 May 2021, in days since 1970
_EFFECT_SD = 0.2  # the prior on an effect, for each sd of its column


class Context:
    """Values are (2, n) where each side has its own, and (1, n) where the match has one."""

    def __init__(self, names: Sequence[str], history: History) -> None:
        self.names = tuple(names)
        self._history = history
        for name in names:
            own = history.context
            if name not in (*BUILT_IN, *own) and not {f"home_{name}", f"away_{name}"} <= {*own}:
                raise SettingError(
                    f"There is no match context {name!r}. "
                    f"Choose from: {', '.join([*BUILT_IN, *own])}. A column of your own file "
                    "is context once --pre-match (pre_match= in Python) declares it known before "
                    "kick-off."
                )

    def of_results(self, window: Window) -> list[Floats]:
        return [window.of(window.results.derived(_PastValues(name))) for name in self.names]

    def of_fixtures(self, fixtures: pl.DataFrame, sides: Sequence[int]) -> list[Floats]:
        """NaN stands for an ordinary match, where the fixtures do not say."""
        values = []
        day = np.full(fixtures.height, np.nan)
        if "date" in fixtures.columns:
            day = fixtures["date"].to_physical().to_numpy().astype(np.float64)
        for name, rows in zip(self.names, sides, strict=True):
            given = _columns(name, fixtures)
            if given is None and name in CALENDAR:
                given = _from_calendar(name, day, self._previous(fixtures, day))
            elif given is None:
                given = _closed(day) if name == "empty" else np.full((rows, len(day)), np.nan)
            values.append(np.broadcast_to(given, (rows, len(day))))
        return values

    @cached_property
    def calendar(self) -> pl.DataFrame:
        """The latest matches and the coming fixtures."""
        if not set(self.names) & set(CALENDAR):
            return PAIRING.to_frame()
        results = self._history.results
        recent = np.flatnonzero(results.day > results.day[-1] - 8)
        played = pl.DataFrame([results.frame[name].gather(recent) for name in PAIRING])
        return played.vstack(self._history.pairings_to_come)

    def _previous(self, fixtures: pl.DataFrame, day: Floats) -> Floats:
        previous = np.zeros((2, 2, len(day)))
        previous[0] = -np.inf
        dated, listed = day[~np.isnan(day)], self.calendar["date"].to_physical().to_numpy()
        # A match over a week earlier is as good as none.
        near = (listed > dated.min(initial=np.inf) - 8) & (listed < dated.max(initial=-np.inf))
        rows = np.flatnonzero(near)
        played: dict[str, list[list[float]]] = {}
        for at, (_, league, *teams) in zip(listed[rows], self.calendar[rows].rows(), strict=True):
            for team in teams:
                insort(played.setdefault(team, []), [at, bool(re.search(_EUROPE, league))])
        for side, column in enumerate(("home", "away")):
            for i, team in enumerate(fixtures[column]):
                days = played.get(team, [])
                if at := bisect_left(days, [day[i]]):
                    previous[:, side, i] = days[at - 1]
        return previous

    def state(self) -> dict[str, Any]:
        days = self.calendar.with_columns(pl.col("date").to_physical())
        return {"names": self.names, "calendar": days.to_dict(as_series=False)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Context":
        context = object.__new__(cls)
        calendar = pl.DataFrame(state["calendar"], PAIRING)
        vars(context).update(names=tuple(state["names"]), calendar=calendar)
        return context

    def __reduce__(self) -> tuple[Any, ...]:
        return Context.restore, (self.state(),)


def centre_and_precision(name: str, values: Floats) -> tuple[float, float]:
    """The value of an ordinary match, and the prior precision of the effect of one unit."""
    known = values[~np.isnan(values)]
    if name in BUILT_IN or np.isin(known, (0, 1)).all():
        return 0.0, 1 / _EFFECT_SD**2
    return float(known.mean()), (float(known.var()) or 1.0) / _EFFECT_SD**2


@dataclass(frozen=True)
class _PastValues:
    name: str

    def __call__(self, results: Results) -> Floats:
        given = _columns(self.name, results.frame)
        if given is not None:
            return given
        if self.name == "empty":
            return _closed(results.day)
        return _from_calendar(self.name, results.day, results.derived(_previous_results))


def _columns(name: str, frame: pl.DataFrame) -> Floats | None:
    for names in ([f"home_{name}", f"away_{name}"], [name]):
        if set(names) <= set(frame.columns):
            return np.array([_numbers(frame[column]) for column in names])
    return None


def _numbers(column: pl.Series) -> Floats:
    if column.dtype == pl.String:
        answers = {"yes": "1", "true": "1", "y": "1", "no": "0", "false": "0", "n": "0"}
        column = column.str.strip_chars().str.to_lowercase().replace(answers)
    numbers = column.cast(pl.Float64, strict=False)
    wrong = column.filter(column.is_not_null() & (numbers.is_null() | numbers.is_infinite()))
    if len(wrong):
        raise SettingError(
            f"Match context must be numbers, or yes and no: {column.name!r} holds {wrong[0]!r}."
        )
    return numbers.to_numpy()


def _closed(day: Floats) -> Floats:
    return ((day >= _CLOSED_DOORS[0]) & (day < _CLOSED_DOORS[1]))[None].astype(np.float64)


def _from_calendar(name: str, day: Floats, previous: Floats) -> Floats:
    """`previous` holds the day of each side's last match, then whether it was in Europe."""
    gap = day - previous[0]
    if name == "rest":
        return np.asarray(np.minimum(gap, 7) - 7)  # a week is full rest
    lately: Bools = (gap > 0) & (gap <= 5)
    if name == "european":
        return np.where(lately, previous[1], 0.0)
    weekday = (np.where(lately, previous[0], 0) + 3) % 7
    return np.where(lately & (weekday >= 1) & (weekday <= 3), 1.0, 0.0)


def _in_europe() -> pl.Expr:
    return pl.col("competition").str.contains(_EUROPE).cast(pl.Float64)


def _previous_results(results: Results) -> Floats:
    team = results.teams.T.ravel()
    order = np.argsort(team, kind="stable")
    facts = np.array([results.day, results.frame.select(_in_europe()).to_series()]).repeat(2, 1)
    previous = np.zeros(facts.shape)
    previous[0] = -np.inf
    same = team[order[1:]] == team[order[:-1]]
    previous[:, order[1:][same]] = facts[:, order[:-1][same]]
    return previous.reshape(2, -1, 2).transpose(0, 2, 1)
