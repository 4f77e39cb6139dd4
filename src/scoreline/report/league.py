"""A league's page, and the figures behind it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from scoreline.analysis.league import league_of
from scoreline.analysis.request import Request
from scoreline.analysis.scope import scope_of
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.models.base import Fit, Model
from scoreline.report import views
from scoreline.report.links import Links, slugs
from scoreline.report.page import Report, rendered
from scoreline.rules import Rules, RulesFiles
from scoreline.simulation.outlook import Outlook


@dataclass(frozen=True, eq=False)
class LeagueReport(Report):
    """A league's page, with the figures behind it.

    Attributes
    ----------
    title, html
        As for `Report`.
    forecast
        Of the coming fixtures, or None without any.
    table
        As from `league_table`.
    outlook
        None where the season cannot be played out.
    race
        Each `team`'s `probability` of each `outcome`, as it stood on each `date`.
    ratings
        Against the league's average side.
    rating_history
        The same, as they stood on each `date`.
    notes
        What was assumed or left out.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=4, unplayed=1).history
    >>> sl.league_report(history, "elo", runs=100).table.height
    4
    """

    forecast: Forecast | None = field(repr=False)
    table: pl.DataFrame = field(repr=False)
    outlook: Outlook | None = field(repr=False)
    race: pl.DataFrame = field(repr=False)
    ratings: pl.DataFrame = field(repr=False)
    rating_history: pl.DataFrame = field(repr=False)
    notes: list[str] = field(repr=False)


def league_report(
    history: History,
    model: Model | Fit | str | None = None,
    *,
    competition: str | None = None,
    season: str | None = None,
    rules: Rules | RulesFiles = (),
    days: float = 7,
    runs: int = 100_000,
    seed: int = 0,
    title: str | None = None,
    source: str | None = None,
    progress: Callable[..., object] | None = None,
) -> LeagueReport:
    """One league's page: fixtures, table, outlook and ratings, as of the history's moment.

    Parameters
    ----------
    history
        What is known today.
    model
        A model, its name, or a fit with its team news. The default model otherwise.
    competition
        A top tier, by default.
    season, rules, runs, seed
        As for `simulate_season`.
    days
        How many days of fixtures to show, from the next one.
    title
        The page's heading, in place of the league's name.
    source
        A credit for the data.
    progress
        Called with 1 and the number of past days, as each is replayed.

    Returns
    -------
    LeagueReport

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=4, unplayed=1).history
    >>> sl.league_report(history, "elo", runs=100, title="Sunday League").save("league.html")
    """
    request = Request(runs, seed, progress, days)
    league = league_of(scope_of(history, competition, season, rules), model, request)
    rated = (
        league.ratings["team"].to_list() if league.timeline.ratings["date"].n_unique() > 1 else []
    )
    links = Links({team: f"#club-{slug}" for team, slug in slugs(rated).items()})
    name = title or league.season.rules.competition
    title = f"{name} {league.season.rules.season}"
    html = rendered("league", title, name=name, links=links, source=source, **views.season(league))
    return LeagueReport(
        title,
        html,
        league.previews.forecast if league.previews else None,
        league.table,
        league.outlook,
        league.timeline.race,
        league.ratings,
        league.timeline.ratings,
        league.notes,
    )
