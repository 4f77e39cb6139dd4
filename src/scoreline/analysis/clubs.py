"""Each team's part of a survey."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from scoreline.analysis.changes import NOTICEABLE_EFFECT
from scoreline.analysis.league import League
from scoreline.analysis.ranking import ranking
from scoreline.analysis.survey import Survey

_CHANCE = ("outcome", "probability", "settled")


class Club(NamedTuple):
    name: str
    league: League | None
    standing: dict[str, Any] | None  # its row of the league's table
    ending: dict[str, Any] | None  # its row of the outlook, until the season ends
    rating: dict[str, Any] | None  # its row of `ranking`
    chances: dict[str, tuple[pl.DataFrame, int]]  # in each competition, with the number of runs
    effects: pl.DataFrame  # the week's results that moved its chances
    fixtures: pl.DataFrame
    results: pl.DataFrame


def clubs(survey: Survey) -> Iterator[Club]:
    by_date = sorted(survey.leagues, key=lambda league: league.season.matches["date"][-1])
    leagues = {team: league for league in by_date for team in league.season.teams}
    rated = ranking(survey.ratings).to_dicts() if survey.ratings.height else []
    ratings = {row["team"]: row for row in rated}
    outlooks = [league.outlook for league in survey.leagues if league.outlook]
    endings = {
        (league.season.name, row["team"]): row
        for league in survey.leagues
        if league.outlook and league.running
        for row in league.outlook.to_frame().iter_rows(named=True)
    }
    chances = {one.name: (one.chances(), one.runs) for one in outlooks}
    chances |= {c.outlook.name: (c.outlook.chances(), c.outlook.runs) for c in survey.cups}
    fixtures = _by_side(survey.fixtures)
    results = _by_side(survey.record.matches.reverse()) if survey.record else {}
    for team in survey.teams:
        league, effects = leagues.get(team), pl.DataFrame()
        if league and league.changes:
            moved = league.changes.results.filter(
                pl.col("effect").abs() >= NOTICEABLE_EFFECT, team=team
            )
            effects = moved.drop("team").sort(-pl.col("effect").abs(), maintain_order=True)
        own = {name: (frame.filter(team=team), runs) for name, (frame, runs) in chances.items()}
        yield Club(
            team,
            league,
            league.table.row(by_predicate=pl.col("team") == team, named=True) if league else None,
            endings.get((league.season.name, team)) if league else None,
            ratings.get(team),
            {name: (f.select(_CHANCE), runs) for name, (f, runs) in own.items() if f.height},
            effects,
            fixtures.get((team,), pl.DataFrame()),
            results.get((team,), pl.DataFrame()),
        )


def _by_side(matches: pl.DataFrame) -> dict[tuple[Any, ...], pl.DataFrame]:
    """Each team's matches, with the chances of its win, draw and loss."""
    shown = [name for name in ("date", "competition", "home", "score", "away") if name in matches]
    sides = [
        matches.with_row_index().select(
            "index", *shown, team=side, win=f"p_{side}", draw="p_draw", lose=f"p_{other}"
        )
        for side, other in (("home", "away"), ("away", "home"))
    ]
    both = pl.concat(sides).sort("index", "team").drop("index")
    return both.partition_by("team", as_dict=True, include_key=False)
