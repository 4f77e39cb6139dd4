"""Chances and ratings as they stood through a season, each from what was known then."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from math import ceil

import numpy as np
import polars as pl

from scoreline.analysis.ratings import all_ratings, league_ratings
from scoreline.analysis.request import Request
from scoreline.errors import ConvergenceError, DataError, TeamError
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.rules.season import Season
from scoreline.simulation.outlook import Outlook
from scoreline.simulation.season import outlook_of

PAST_RUNS = 5_000
# Too little was known on a past day to fit a model, or to name the teams.
TOO_EARLY = (DataError, TeamError, ConvergenceError)
_FEWEST, _MOST = 10, 30  # past days
_BUDGET = 200_000  # results over all the fits, so that a long history gets fewer days
_DATED = {"date": pl.Date, "team": pl.String}
_RACE = {"outcome": pl.String, "probability": pl.Float64, "settled": pl.Boolean, "runs": pl.Int64}
_RATINGS = dict.fromkeys(("attack", "defence", "overall"), pl.Float64)


class Timeline:
    """One season's chances (`race`) and `ratings`, with a row for each date and team."""

    def __init__(self, season: Season, outlook: Outlook | None) -> None:
        self.season, self.outlook = season, outlook
        self.race, self.ratings = (pl.DataFrame(schema=_DATED | own) for own in (_RACE, _RATINGS))

    def add(self, day: date, ratings: pl.DataFrame, outlook: Outlook | None) -> None:
        rated = league_ratings(ratings, self.season).with_columns(date=day)
        self.ratings.vstack(rated.select(self.ratings.columns), in_place=True)
        if outlook:
            more = {} if "relegation" in outlook.outcomes else {"last_place": -1}
            runs = pl.lit(outlook.runs, pl.Int64)
            chances = outlook.chances(**more).with_columns(date=day, runs=runs)
            self.race.vstack(chances.select(self.race.columns), in_place=True)


def fill(timelines: Sequence[Timeline], fit: Fit, history: History, request: Request) -> None:
    """Add past days, and then today. The fit's model is fitted again for each day, once for all."""
    ends = [_last_day(fit, one.season) for one in timelines]
    starts = [one.season.matches["date"][0] for one in timelines]
    # Seasons that begin within three weeks of each other share their first fit.
    starts = [min(day for day in starts if start - day <= timedelta(21)) for start in starts]
    wanted = [
        _days(history, t.season, *span) for t, *span in zip(timelines, starts, ends, strict=True)
    ]
    days, earlier, runs = sorted(set().union(*wanted)), None, request.at_most(PAST_RUNS)
    for day in days:
        if request.progress:
            request.progress(1, len(days))
        known = history.as_of(day)
        try:
            earlier = fit.model.refit(known, earlier) if earlier else fit.model.fit(known)
        except TOO_EARLY:
            continue
        ratings = all_ratings(earlier)
        for timeline, start, own in zip(timelines, starts, wanted, strict=True):
            then = None
            if day in own and timeline.outlook and day >= start:
                with suppress(*TOO_EARLY):
                    then = outlook_of(earlier, known, timeline.season.known_to(known), runs)
            if day in own:
                timeline.add(day, ratings, then)
    ratings = all_ratings(fit)
    for timeline, end in zip(timelines, ends, strict=True):
        timeline.add(end, ratings, timeline.outlook)


def _last_day(fit: Fit, season: Season) -> date:
    today = fit.roster.learned_until.date()
    if not season.played.all():
        return today
    last: date = pl.concat([season.matches["date"], season.playoffs["date"]]).sort()[-1]
    return min(today, last + timedelta(1))


def _days(history: History, season: Season, start: date, today: date) -> list[date]:
    """The first day, then the Tuesday after each week's results.

    A season under ten weeks old also gets the year before. Of many weeks, every second or third
    is kept, and the same ones for every league.
    """
    since = start if today - start > timedelta(weeks=_FEWEST) else today - timedelta(365)
    played = history.results.frame.filter(
        pl.col("date") >= since, competition=season.rules.competition
    )
    tuesdays = {day + timedelta(7 - (day.weekday() - 1) % 7) for day in played["date"].unique()}
    most = int(np.clip(_BUDGET // len(history.results), _FEWEST, _MOST))
    step = max(ceil(len(tuesdays) / most), 1)
    days = {start, *(day for day in tuesdays if day.toordinal() // 7 % step == 0)}
    return sorted(day for day in days if day + timedelta(2) < today)
