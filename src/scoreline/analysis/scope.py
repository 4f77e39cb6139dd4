"""Which league and season a question is about."""

from typing import NamedTuple

import polars as pl

from scoreline.analysis.tournaments import current_tournament
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.history.lookup import check_history, competition_named
from scoreline.history.regions import region_of
from scoreline.rules import Rules, RulesFiles
from scoreline.rules.season import Season, season_of
from scoreline.rules.tournament import Tournament
from scoreline.rules.tournament_files import format_of


class Scope(NamedTuple):
    history: History  # the competitions linked to the season, up to its end
    season: Season
    others: list[str]  # the other leagues in the data


def scope_of(
    history: History, competition: str | None, season: str | None, rules: Rules | RulesFiles
) -> Scope:
    check_history(history)
    leagues = leagues_in(history)
    found = season_of(history, competition or next(iter(leagues), None), season, rules, ahead=True)
    name, label = found.rules.competition, found.rules.season
    history = region_of(history, name)
    later = history.matches.filter(
        pl.col("competition") == name, pl.col("season") > label, pl.col("status") != "scheduled"
    )
    if later.height:
        history = history.as_of(later["date"][0])
        found = season_of(history, name, label, rules)
    return Scope(history, found, sorted(set(leagues) - {name}))


def leagues_in(history: History) -> list[str]:
    """The highest tier first; within it, the latest season, then the most results.

    A cup with a league phase is not a league.
    """
    leagues = history.matches.filter(pl.col("stage") == "league").group_by("competition")
    ranked = leagues.agg(
        pl.col("tier").min(),
        year=-pl.col("season").max().str.slice(0, 4).cast(pl.Int32, strict=False),
        results=-pl.col("home_goals").count().cast(pl.Int64),
    )
    order = ranked.sort("tier", "year", "results", "competition", nulls_last=True)
    return [name for name in order["competition"] if not format_of(name)]


def cup_asked(
    history: History, competition: str | None, rules: Rules | RulesFiles
) -> Tournament | None:
    """The tournament that a question is about: the one named, or that of data without a league."""
    check_history(history)
    leagues = leagues_in(history)
    if competition:
        competition = competition_named(history, competition)
    if leagues and competition in (None, *leagues):
        return None
    cup = current_tournament(history, competition)
    if rules:
        raise SettingError(
            f"These rules are for a league, and {cup.name} is a cup. Name a league with "
            "--competition, or give a cup's rules to `scoreline tournament`."
        )
    return cup
