"""Leagues today: fixtures, table, outlook and ratings, now and through the season."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import polars as pl

from scoreline.analysis.changes import Changes, changes_since, week_ago
from scoreline.analysis.expected import expected_points
from scoreline.analysis.fits import fit_of, origin_of
from scoreline.analysis.matches import MOST_FIXTURES, previews
from scoreline.analysis.ratings import all_ratings, league_ratings
from scoreline.analysis.request import Request
from scoreline.analysis.schedule import schedule_of
from scoreline.analysis.scope import Scope
from scoreline.analysis.timeline import TOO_EARLY, Timeline, fill
from scoreline.errors import DataError, SettingError, TeamError
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.models.base import Fit, Model
from scoreline.rules.season import Season
from scoreline.rules.table import standings
from scoreline.simulation.fixtures import remaining
from scoreline.simulation.season import outlook_of


class League:
    """`refusal` says why there is no `outlook`. `running` is whether league matches remain."""

    def __init__(
        self, fit: Fit, history: History, season: Season, ratings: pl.DataFrame, request: Request
    ) -> None:
        self.season, self.origin = season, origin_of(fit, history)
        self.table, self.ratings = standings(season), league_ratings(ratings, season)
        self.expected = expected_points(history, season)  # None without xG or prices
        self.outlook = self.refusal = self.schedule = None
        self.changes: Changes | None = None  # None without a result in the last week
        try:
            self.outlook = outlook_of(fit, history, season, request.at_most(), request.days)
            self.notes = [*self.outlook.notes]
        except (DataError, TeamError) as error:
            self.refusal = f"The season cannot be played out. {error}"
            self.notes = [*season.notes, self.refusal]
        self.timeline = Timeline(season, self.outlook)
        self.running = bool(self.outlook and remaining(season, history).pairs.size)
        if self.running:
            with suppress(DataError, TeamError):  # no fixture is certain, or a team is unnamed
                self.schedule = schedule_of(fit, history, season)
        fixtures = coming(history, season.rules.competition, request.days)
        fixtures = fixtures.filter(not season.ended, season=season.rules.season)
        if fixtures.height > MOST_FIXTURES:
            self.notes.append(f"A page shows at most {MOST_FIXTURES} fixtures.")
        self.previews = previews(fit, fixtures, self.outlook if self.running else None)


def league_of(scope: Scope, model: Model | Fit | str | None, request: Request) -> League:
    [league] = leagues_of(fit_of(model, scope.history), scope.history, [scope.season], request)
    if scope.others:
        league.notes.append(f"The data also holds {', '.join(scope.others)}.")
    return league


def leagues_of(fit: Fit, history: History, seasons: list[Season], request: Request) -> list[League]:
    ratings, known = all_ratings(fit), history.as_of(week_ago(fit, history))
    earlier = cache(lambda: fit.model.fit(known))
    new = history.results.frame.slice(len(known.results))["competition"]
    leagues = [League(fit, history, season, ratings, request) for season in seasons]
    quiet = replace(request, progress=None)
    for one in leagues:
        if one.outlook and one.running and one.outlook.competition in new:
            with suppress(*TOO_EARLY, SettingError):  # the last: a result fits no match listed then
                one.changes = changes_since(earlier(), known, one.season, one.outlook, quiet)
    fill([one.timeline for one in leagues], fit, history, request)
    return leagues
