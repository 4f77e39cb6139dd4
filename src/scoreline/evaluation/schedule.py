"""Which matches a backtest forecasts, and the moment of each forecast."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, get_args

import numpy as np
import polars as pl

from scoreline import competitions as known_competitions
from scoreline.arrays import Bools, Ints
from scoreline.errors import DataError, SettingError
from scoreline.history import History
from scoreline.history.coding import positions
from scoreline.history.moments import DAY, When, to_moment

Refit = Literal["day", "week", "round"]
Competitions = str | Sequence[str] | None

_MONDAY = 4  # 5 January 1970
_LONGEST_ROUND = 4  # days: Friday to Monday


def chosen(history: History, competitions: Competitions = None) -> pl.DataFrame:
    """The matches of the competitions named, or of all."""
    if not isinstance(history, History):
        raise SettingError("This needs a History: pass your data to scoreline.read.")
    matches = history.matches
    if competitions:
        present = history.matches["competition"].unique().sort().to_list()
        typed = [competitions] if isinstance(competitions, str) else competitions
        names = [known_competitions.resolve(name, present) for name in typed]
        matches = matches.filter(pl.col("competition").is_in(names))
    return matches


def played(history: History, competitions: Competitions = None) -> pl.DataFrame:
    """Those of them that have a score."""
    matches = chosen(history, competitions).drop_nulls(["home_goals", "away_goals"])
    if not matches.height:
        raise DataError("There are no results to test a model on.")
    return matches


def between(matches: pl.DataFrame, start: When, end: When | None) -> pl.DataFrame:
    """The matches from one day to another, both included."""
    first, last = to_day(start), date.max if end is None else to_day(end)
    if last < first:
        raise SettingError(f"The period ends on {last}, before it starts on {first}.")
    inside = matches.filter(pl.col("date").is_between(first, last))
    if not inside.height:
        raise DataError(
            f"No result lies {f'on or after {first}' if end is None else f'in {first} to {last}'}. "
            f"The results run from {matches['date'][0]} to {matches['date'][-1]}."
        )
    return inside


def to_day(when: When) -> date:
    return to_moment(when).date()


def season_starts(matches: pl.DataFrame) -> list[date]:
    """The first day of each season, with those of different leagues taken as one."""
    firsts = matches.group_by("competition", "season").agg(pl.col("date").min())["date"].sort()
    starts = [firsts[0]]
    for first in firsts:
        if (first - starts[-1]).days > 270:
            starts.append(first)
    return starts


def default_start(matches: pl.DataFrame, history: History) -> date:
    """The second season of the history, or else half-way through the matches."""
    first, last = matches["date"][0], matches["date"][-1]
    for start in season_starts(played(history))[1:2]:
        if start <= last:
            return max(start, first)
    return matches["date"][matches.height // 2]  # type: ignore[no-any-return]


def refit_moments(matches: pl.DataFrame, refit: Refit = "day") -> Ints:
    """For each match, the start of its day, week or round, in microseconds since 1970."""
    if refit not in get_args(Refit):
        raise SettingError(f"refit is one of {', '.join(get_args(Refit))}, not {refit!r}.")
    day = matches["date"].to_physical().to_numpy().astype(np.int64)
    first: Ints = day
    if refit == "week":
        first = day - (day - _MONDAY) % 7
    elif refit == "round":
        first = _round_starts(matches, day)
    # Never before the pairing is drawn, nor after a kick-off that precedes 00:00 UTC of its day.
    drawn = micros(matches["listed_at"], 0)
    latest = np.minimum(micros(matches["kickoff"]), micros(matches["known_at"]) - 1)
    return np.minimum(np.clip(drawn, first * DAY, day * DAY), latest)


def micros(moments: pl.Series, missing: int = np.iinfo(np.int64).max) -> Ints:
    return moments.to_physical().fill_null(missing).to_numpy()


def _round_starts(matches: pl.DataFrame, day: Ints) -> Ints:
    """A round is a run of a competition's days in which no team plays twice.

    A round's name would not do: a postponed match keeps it for months.
    """
    first = day.copy()
    rounds: dict[str, tuple[int, set[str]]] = {}
    days = (
        matches.with_row_index("row")
        .group_by(pl.col("date").to_physical(), "competition")
        .agg("row", "home", "away")
        .sort("date", "competition")
    )
    for today, competition, rows, home, away in days.iter_rows():
        start, teams = rounds.get(competition, (today, set()))
        if today - start >= _LONGEST_ROUND or not teams.isdisjoint(home + away):
            start, teams = today, set()
        rounds[competition] = start, teams.union(home, away)
        first[rows] = start
    return first


def forecastable(
    history: History, matches: pl.DataFrame, moments: Ints, window: float | None = None
) -> Bools:
    """Whether a result of a match's country, competition or teams is known at its moment."""
    results = history.results
    moments = np.asarray(moments)
    if not len(results) or not matches.height:
        return np.zeros(matches.height, dtype=bool)
    count = len(results)
    known = results.known_at.searchsorted(moments, "right")
    oldest = np.zeros_like(known)
    if window is not None:
        oldest = results.known_at.searchsorted(moments - window * DAY, "right")
    found = np.zeros(matches.height, dtype=bool)
    countries = sorted({country for country in results.countries if country})
    country = np.array([countries.index(name) if name else -2 for name in results.countries])
    for columns, names, past in (
        (["competition"], results.competition_names, results.competition),
        (["country"], countries, country[results.competition]),
        (["home", "away"], results.team_names, results.teams),
    ):
        if found.all():
            break
        seen = np.sort((past * np.int64(count + 1) + np.arange(count)).ravel())
        for column in columns:
            code = positions(matches[column], names) * (count + 1)
            found |= seen.searchsorted(code + known) > seen.searchsorted(code + oldest)
    return found
