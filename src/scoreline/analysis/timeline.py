"""Chances and ratings as they stood through a season, each from what was known then."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from math import ceil

import numpy as np
import polars as pl

from scoreline.analysis.ratings import all_ratings, league_ratings
from scoreline.errors import ConvergenceError, DataError, TeamError
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.rules.season import Season, season_of
from scoreline.simulation.checks import check_fit
from scoreline.simulation.league import SeasonSimulator
from scoreline.simulation.outlook import Outlook
from scoreline.simulation.runs import Runs
from scoreline.simulation.season import play_season

PAST_RUNS = 5_000
# Too little was known on a past day to fit a model, or to name the teams.
TOO_EARLY = (DataError, TeamError, ConvergenceError)
_FEWEST, _MOST = 10, 30  # past days
_BUDGET = 200_000  # results over all the fits, so that a long history gets fewer days
_RACE = pl.Schema(
    {
        "date": pl.Date(),
        "team": pl.String(),
        "outcome": pl.String(),
        "probability": pl.Float64(),
        "settled": pl.Boolean(),
        "runs": pl.Int64(),
    }
)
_RATINGS = pl.Schema(
    {"date": pl.Date(), "team": pl.String()}
    | dict.fromkeys(("attack", "defence", "overall"), pl.Float64())
)


def timelines(
    fit: Fit,
    history: History,
    seasons: Sequence[tuple[Season, Outlook | None]],
    seed: int,
    progress: Callable[..., object] | None,
) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    """For each season, its teams' chances and ratings on past days, and then today's.

    The fit's model is fitted again at the start of each day. The seasons share that fit.
    """
    races = [[_RACE.to_frame()] for _ in seasons]
    trails = [[_RATINGS.to_frame()] for _ in seasons]
    ends = [_today(fit, season) for season, _ in seasons]
    starts = [season.matches["date"][0] for season, _ in seasons]
    # Seasons that begin within three weeks of each other share their first fit.
    starts = [min(day for day in starts if start - day <= timedelta(21)) for start in starts]
    wanted = [
        _days(history, one[0], *span) for one, *span in zip(seasons, starts, ends, strict=True)
    ]
    days, earlier = sorted(set().union(*wanted)), None
    for day in days:
        if progress:
            progress(1, len(days))
        known = history.as_of(day)
        try:
            earlier = fit.model.refit(known, earlier) if earlier else fit.model.fit(known)
        except TOO_EARLY:
            continue
        ratings = all_ratings(earlier)
        for k, (season, outlook) in enumerate(seasons):
            if day in wanted[k]:
                trails[k].append(_dated(league_ratings(ratings, season), day, _RATINGS))
            if day in wanted[k] and outlook and day >= starts[k]:
                with suppress(*TOO_EARLY):
                    then = outlook_of(earlier, known, season, min(PAST_RUNS, outlook.runs), seed)
                    races[k].append(_dated(_chances(then), day, _RACE))
    ratings = all_ratings(fit)
    for k, (season, outlook) in enumerate(seasons):
        trails[k].append(_dated(league_ratings(ratings, season), ends[k], _RATINGS))
        if outlook:
            races[k].append(_dated(_chances(outlook), ends[k], _RACE))
    return [(pl.concat(r), pl.concat(t)) for r, t in zip(races, trails, strict=True)]


def _today(fit: Fit, season: Season) -> date:
    today = fit.roster.learned_until.date()
    if not season.played.all():
        return today
    last: date = pl.concat([season.matches["date"], season.playoffs["date"]]).sort()[-1]
    return min(today, last + timedelta(1))


def outlook_of(
    fit: Fit,
    history: History,
    season: Season,
    runs: int,
    seed: int,
    stakes: float = 0,
) -> Outlook:
    """The outlook of a season as `history` knows it, which may be at an earlier moment."""
    rules = season.rules
    if season.moment != history.moment:
        season = season_of(history, rules.competition, rules.season, rules)
    plan = Runs(runs, seed)
    check_fit(fit, history.moment)
    simulator = SeasonSimulator(season, history, stakes=stakes)
    return play_season(simulator, simulator.sampler(fit), plan)


def _chances(outlook: Outlook) -> pl.DataFrame:
    """The chances, with `last_place` for a league that has no relegation."""
    more = {} if "relegation" in outlook.outcomes else {"last_place": -1}
    return outlook.chances(**more).with_columns(runs=outlook.runs)


def _dated(frame: pl.DataFrame, day: date, schema: pl.Schema) -> pl.DataFrame:
    return frame.with_columns(date=day).select(schema.names()).cast(schema)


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
