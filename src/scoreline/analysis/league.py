"""Leagues today: fixtures, table, outlook and ratings, now and through the season."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from math import inf

import polars as pl

from scoreline.analysis.changes import Changes, changes_since, week_ago
from scoreline.analysis.expected import expected_points
from scoreline.analysis.fits import Origin, fit_of, origin_of
from scoreline.analysis.matches import MOST_FIXTURES, Previews, previews
from scoreline.analysis.ratings import all_ratings, league_ratings
from scoreline.analysis.schedule import schedule_of
from scoreline.analysis.scope import scope_of
from scoreline.analysis.timeline import TOO_EARLY, outlook_of, timelines
from scoreline.errors import DataError, SettingError, TeamError, check_range
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.models.base import Fit, Model
from scoreline.rules import Rules, RulesFiles
from scoreline.rules.season import Season
from scoreline.rules.table import standings
from scoreline.simulation.fixtures import remaining
from scoreline.simulation.outlook import Outlook


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class League:
    season: Season
    origin: Origin
    table: pl.DataFrame
    ratings: pl.DataFrame
    expected: pl.DataFrame | None  # None without xG or prices
    previews: Previews | None  # None without fixtures
    outlook: Outlook | None
    refusal: str | None  # why there is no outlook
    notes: list[str]
    running: bool  # league matches are left to play
    schedule: pl.DataFrame | None = None
    changes: Changes | None = None  # None without a result in the last week
    race: pl.DataFrame = field(default_factory=pl.DataFrame)
    rating_history: pl.DataFrame = field(default_factory=pl.DataFrame)


def league_of(
    history: History,
    model: Model | Fit | str | None,
    competition: str | None,
    season: str | None,
    rules: Rules | RulesFiles,
    days: float,
    runs: int,
    seed: int,
    progress: Callable[..., object] | None,
) -> League:
    check_range("days", days, 0, inf, above=True)
    history, found, others = scope_of(history, competition, season, rules)
    [league] = leagues_of(fit_of(model, history), history, [found], days, runs, seed, progress)
    if others:
        league.notes.append(f"The data also holds {', '.join(others)}.")
    return league


def leagues_of(
    fit: Fit,
    history: History,
    seasons: Sequence[Season],
    days: float,
    runs: int,
    seed: int,
    progress: Callable[..., object] | None,
) -> list[League]:
    ratings, known = all_ratings(fit), history.as_of(week_ago(fit, history))
    earlier = cache(lambda: fit.model.fit(known))
    new = history.results.frame.slice(len(known.results))["competition"]
    leagues = []
    for season in seasons:
        league = _today(fit, history, season, ratings, days, runs, seed)
        if league.outlook and league.running and season.rules.competition in new:
            with suppress(*TOO_EARLY, SettingError):  # the last: a result fits no match listed then
                found = changes_since(earlier(), known, season, league.outlook, seed)
                league = replace(league, changes=found)
        leagues.append(league)
    past = timelines(fit, history, [(one.season, one.outlook) for one in leagues], seed, progress)
    return [
        replace(league, race=race, rating_history=trail)
        for league, (race, trail) in zip(leagues, past, strict=True)
    ]


def _today(
    fit: Fit,
    history: History,
    season: Season,
    ratings: pl.DataFrame,
    days: float,
    runs: int,
    seed: int,
) -> League:
    outlook = refusal = schedule = None
    try:
        outlook = outlook_of(fit, history, season, runs, seed, stakes=days)
        notes = [*outlook.notes]
    except (DataError, TeamError) as error:
        refusal = f"The season cannot be played out. {error}"
        notes = [*season.notes, refusal]
    running = bool(outlook and remaining(season, history).pairs.size)
    if running:
        with suppress(DataError, TeamError):  # no fixture is certain, or a member has no name yet
            schedule = schedule_of(fit, history, season)
    fixtures = coming(history, season.rules.competition, days)
    fixtures = fixtures.filter(not season.ended, season=season.rules.season)
    if fixtures.height > MOST_FIXTURES:
        notes.append(f"A page shows at most {MOST_FIXTURES} fixtures.")
    return League(
        season=season,
        origin=origin_of(fit, history),
        table=standings(season),
        ratings=league_ratings(ratings, season),
        expected=expected_points(history, season),
        previews=previews(fit, fixtures, outlook if running else None),
        outlook=outlook,
        refusal=refusal,
        notes=notes,
        running=running,
        schedule=schedule,
    )
