"""Forecasts of past matches, each from the facts known at its own moment."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import ConvergenceError, DataError, SettingError
from scoreline.evaluation.adapters import Rolling, as_model, unwrapped
from scoreline.evaluation.candidates import shown
from scoreline.evaluation.counted import forecastable
from scoreline.evaluation.jobs import JobRunner
from scoreline.evaluation.schedule import micros
from scoreline.forecast import Forecast
from scoreline.history import History, as_fixtures
from scoreline.history.counts import GOALS, count_of, no_count
from scoreline.history.moments import from_micros
from scoreline.history.regions import split_by_region
from scoreline.models.base import Model
from scoreline.models.passes import between_corrections

Progress = Callable[[int, int], object]  # how many more forecasts are done, and of how many

_BLOCK = 256  # fits in one job. It is fixed, so that results do not depend on the workers
_LONG = 3_000  # fits that repay starting other processes


def walk_forward(
    model: Any,
    history: History,
    matches: pl.DataFrame,
    moments: Ints | pl.Series,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Forecast:
    """Forecast matches at moments of your choice, each from the facts known at that moment.

    Parameters
    ----------
    model : Model, str or object
        A model in any form that `backtest` takes.
    history : History
        The results, and any xG and odds.
    matches : polars.DataFrame
        Rows of `history.matches`, in any order. A match may appear more than once.
    moments : polars.Series or ndarray of int
        One for each row: datetimes, or microseconds since 1970. A moment at or after the match's
        result is refused.
    workers : int, optional
        How many processes. By default one, or every core for over 3,000 fits of built-in models.
    scheduler : str, optional
        The address of a Dask scheduler to run on. It needs the `dask` extra.
    progress : callable, optional
        Called with the number of forecasts just finished, and the total.

    Returns
    -------
    Forecast
        One entry for each row of `matches`.

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> history = sl.sample()
    >>> matches = history.matches.tail(10)
    >>> days_before = matches["date"].cast(pl.Datetime).dt.offset_by("-3d")
    >>> len(sl.walk_forward("elo", history, matches, days_before))
    10
    """
    runner = JobRunner(workers, scheduler)
    at = micros(moments.dt.cast_time_unit("us")) if _is_column(moments) else np.asarray(moments)  # type: ignore[union-attr]
    if not matches.height or at.shape != (matches.height,) or at.dtype.kind != "i":
        raise SettingError("Give some matches, and one moment for each.")
    for row in np.flatnonzero(at >= micros(matches["known_at"]))[:1].tolist():
        raise SettingError(f"The forecast of {_named(matches, row)} would come after its result.")
    of = count_of(model := as_model(model))
    for row in np.flatnonzero(~forecastable(of, history, matches, at))[:1].tolist():
        if of != GOALS:
            raise no_count(of, f"to learn from before {_named(matches, row)}")
        raise DataError(f"No result is known to learn from before {_named(matches, row)}.")
    return walk_many([model], history, matches, at, runner, progress)[0]


def walk_many(
    models: Sequence[Model],
    history: History,
    matches: pl.DataFrame,
    moments: Ints,
    runner: JobRunner,
    progress: Progress | None = None,
) -> list[Forecast]:
    """`walk_forward` for several models, on matches that have been checked."""
    fixtures = as_fixtures(matches, moments)
    if not any(model.uses_prices for model in models) and not history.corrections:
        history = History(history.matches, moment=history.moment)  # less to send to workers
    apart = [_by_country(model) for model in models]
    parts: dict[bool, list[tuple[History, Ints]]] = {False: [(history, np.arange(matches.height))]}
    if any(apart):
        parts[True] = list(split_by_region(history, matches))
    plan = [
        (owner, known, rows)
        for owner, model in enumerate(models)
        for region, asked in parts[apart[owner]]
        for known, stretch in stretches(region, moments, asked)
        for rows in (_blocks(moments, stretch) if refits(model) else [stretch])
    ]
    jobs = [(known, models[owner], fixtures[rows], moments[rows]) for owner, known, rows in plan]
    fits = sum(len(np.unique(at)) for _, model, _, at in jobs if refits(model))
    # A user's class may not pickle, so it goes to other processes only if `workers` is given.
    long = fits > _LONG and all(_is_built_in(model) for model in models)
    local, total = runner.is_local(len(jobs), long), matches.height * len(models)
    tell = None if progress is None else lambda done: progress(done, total)
    done: dict[int, Forecast] = {}
    for position, part in runner.run(
        _replay, [(*j, tell if local else None) for j in jobs], long=long
    ):
        done[position] = part
        if tell and not local:
            tell(len(part))
    forecasts = []
    for owner in range(len(models)):
        own = [position for position, job in enumerate(plan) if job[0] == owner]
        order = np.argsort(np.concatenate([plan[position][2] for position in own]))
        joined = Forecast.concat([done[position] for position in own])
        forecasts.append(replace(joined[order], fixtures=fixtures))
    return forecasts


def stretches(history: History, moments: Ints, rows: Ints) -> Iterator[tuple[History, Ints]]:
    """Rows in order of their moments, split where a result was corrected.

    Each stretch comes with the facts as they stood throughout it, for a single pass to read.
    """
    rows = rows[np.argsort(moments[rows], kind="stable")]
    for known, stretch in between_corrections(history, moments[rows]):
        yield known, rows[stretch]


def _blocks(moments: Ints, rows: Ints) -> list[Ints]:
    firsts = np.unique(moments[rows], return_index=True)[1][::_BLOCK].tolist()
    return [rows[start:stop] for start, stop in pairwise([*firsts, len(rows)])]


def _replay(
    history: History,
    model: Model,
    fixtures: pl.DataFrame,
    moments: Ints,
    progress: Callable[[int], object] | None,
) -> Forecast:
    known = history.as_of(from_micros(moments[-1]))
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(count)

    try:
        return replace(model.replay(known, fixtures, moments, advance), fixtures=None)
    except (ConvergenceError, DataError) as error:
        day = from_micros(moments[min(done, len(moments) - 1)]).date()
        raise type(error)(f"{shown(model)}, fitted as of {day}: {error}") from None


def refits(model: Model) -> bool:
    """Whether it fits at each moment, or has a single pass of its own."""
    return type(model).replay is Model.replay


def _by_country(model: Model) -> bool:
    inner = model.inner if isinstance(model, Rolling) else model
    return inner.by_country


def _is_built_in(model: Model) -> bool:
    return type(unwrapped(model)).__module__.startswith("scoreline.")


def _is_column(moments: Ints | pl.Series) -> bool:
    return isinstance(moments, pl.Series) and moments.dtype == pl.Datetime


def _named(matches: pl.DataFrame, row: int) -> str:
    match = matches.row(row, named=True)
    return f"{match['home']} v {match['away']} on {match['date']}"
