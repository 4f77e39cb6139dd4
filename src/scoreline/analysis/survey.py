"""The figures of a site: every league and tournament in a history."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from math import inf
from pathlib import Path

import polars as pl

from scoreline import competitions
from scoreline.analysis.cup import Cup, cup_of
from scoreline.analysis.fits import Origin, fit_of, model_of, origin_of
from scoreline.analysis.fixtures import forecastable
from scoreline.analysis.league import League, leagues_of
from scoreline.analysis.ranking import league_strengths
from scoreline.analysis.ratings import all_ratings, current_ratings
from scoreline.analysis.request import Request
from scoreline.analysis.scope import leagues_in
from scoreline.analysis.tournaments import current_tournament, tournaments_in
from scoreline.analysis.track_record import TrackRecord, track_record
from scoreline.errors import DataError, ScorelineError
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.history.lookup import check_history, competition_named
from scoreline.history.regions import region_of, regions
from scoreline.models.base import Fit, Model
from scoreline.rules.season import season_of
from scoreline.rules.section import Section
from scoreline.rules.tournament import Tournament
from scoreline.rules.tournament_files import load_tournament
from scoreline.simulation.tournament import simulate_tournament


@dataclass(eq=False, repr=False)
class Survey:
    origin: Origin
    days: float
    leagues: list[League] = field(default_factory=list)
    cups: list[Cup] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)  # for competitions with no table at all
    fixtures: pl.DataFrame = field(default_factory=pl.DataFrame)  # forecasts of every coming match
    ratings: pl.DataFrame = field(default_factory=pl.DataFrame)
    strengths: pl.DataFrame = field(default_factory=pl.DataFrame)  # the leagues' ratings
    record: TrackRecord | None = None

    @cached_property
    def teams(self) -> list[str]:
        named = [league.season.teams for league in self.leagues]
        return sorted(set().union(*named, *(cup.outlook.teams for cup in self.cups)))

    @cached_property
    def important(self) -> pl.DataFrame:
        """The coming matches of the next days, the most important first."""
        shown = [one.previews for one in self.leagues] + [cup.previews for cup in self.cups]
        frames = [previews.summary for previews in shown if previews]
        if not frames:
            return pl.DataFrame()
        empty = pl.DataFrame(schema={"importance": pl.Float64})
        matches = pl.concat([*frames, empty], how="diagonal")
        soon = pl.col("date") - pl.col("date").min() < timedelta(min(self.days, 10_000))
        ranked = matches.filter(soon).sort(-pl.col("importance"), "date", "home", nulls_last=True)
        return ranked.select(
            "date", "competition", "home", "away", "importance", "^p_(home|draw|away)$"
        )

    @cached_property
    def changes(self) -> pl.DataFrame:
        """The week's changes in every league, the largest first."""
        frames = [
            one.changes.largest.insert_column(
                1, pl.lit(one.season.rules.competition).alias("competition")
            )
            for one in self.leagues
            if one.changes
        ]
        if not frames:
            return pl.DataFrame()
        return pl.concat(frames).sort(-pl.col("change").abs(), maintain_order=True)


def survey(
    history: History,
    model: Model | Fit | str | None,
    competition: str | None,
    rules: Sequence[str | Path],
    tournaments: Sequence[Tournament | str | Path],
    store: str | Path | None,
    request: Request,
) -> Survey:
    """Each set of linked competitions has its own fit, as it has when a command names one."""
    check_history(history)
    runs, seed, days = request.runs, request.seed, request.days
    whole = fit_of(model, history)
    found = Survey(origin_of(whole, history), days)
    played = history.results.frame["competition"].unique()
    names = [name for name in leagues_in(history) if name in played]
    files, forecasts = _rules_by_league(rules, names), []
    editions = [t if isinstance(t, Tournament) else load_tournament(t) for t in tournaments]
    if competition:
        chosen = competition_named(history, competition)
        names = [name for name in names if name == chosen]
        editions = editions or ([] if names else [current_tournament(history, chosen)])
    for edition in editions if editions or competition else tournaments_in(history):
        try:
            outlook = simulate_tournament(whole, history, edition, runs, seed, stakes=days)
            found.cups.append(cup_of(whole, history, outlook, days))
        except ScorelineError as error:
            found.refusals[edition.name] = str(error)
    in_cups = [cup.outlook.competition for cup in found.cups]
    names = [name for name in names if name not in in_cups]
    for linked in regions(history.matches):
        region = region_of(history, linked[0])
        if not len(region.results):
            continue
        fit = whole if region is history or isinstance(model, Fit) else fit_of(model, region)
        seasons = []
        for name in (name for name in names if name in linked):
            try:
                seasons.append(season_of(region, name, None, files[name], ahead=True))
            except ScorelineError as error:
                if files[name]:
                    raise
                found.refusals[name] = str(error)
        found.leagues += leagues_of(fit, region, seasons, request)
        fixtures = coming(region)
        forecasts.append(fit.predict(fixtures.filter(forecastable(fit, fixtures))).to_frame())
    found.leagues.sort(key=lambda one: (one.season.matches["tier"][0] or inf, one.season.name))
    if not (found.leagues or found.cups or found.refusals):
        raise DataError("The data has no league with results. For a cup, name its rules.")
    found.fixtures = pl.concat(forecasts).sort("date", maintain_order=True)
    if all_ratings(whole).height:
        ratings = current_ratings(whole, history)
        found.ratings = ratings.filter(pl.col("team").is_in(found.teams))
        if names:
            with suppress(DataError):  # none of their teams still plays
                strengths = league_strengths(ratings, history.matches)
                found.strengths = strengths.filter(pl.col("competition").is_in(names))
    scored = [league.season.rules.competition for league in found.leagues]
    scored += [name for name in dict.fromkeys(in_cups) if name in played and scored]
    found.record = track_record(model_of(model), history, scored or played.sort().to_list(), store)
    return found


def _rules_by_league(files: Sequence[str | Path], names: list[str]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {name: [] for name in names}
    for path in map(Path, files):
        typed = Section.read(path).text("competition", names[0] if len(names) == 1 else "")
        if not typed:
            raise DataError(f'{path} must say which league it is for, as in competition = "E0".')
        found[competitions.resolve(typed, names)].append(path)
    return found
