"""A site's pages, from a survey of its leagues and tournaments."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scoreline.analysis.clubs import clubs
from scoreline.analysis.ranking import ranking
from scoreline.analysis.request import Request
from scoreline.analysis.survey import Survey, survey
from scoreline.history import History
from scoreline.models.base import Fit, Model
from scoreline.report import views
from scoreline.report.links import Links, slugs
from scoreline.report.page import rendered
from scoreline.report.site.folder import replace_site
from scoreline.rules.tournament import Tournament


@dataclass(frozen=True, eq=False)
class Site:
    """What `site` gives.

    Attributes
    ----------
    files
        The text of each page and CSV file, by its path. The front page is `index.html`.
    notes
        For each competition that has no forecast, the reason.

    Examples
    --------
    >>> import scoreline as sl
    >>> site = sl.site(sl.synth(seasons=1, teams=4, unplayed=1).history, "elo", runs=100)
    >>> sum(path.startswith("clubs/") for path in site.files)
    4
    """

    files: dict[str, str] = field(repr=False)
    notes: list[str]

    def save(self, folder: str | Path) -> None:
        """Write the site. It replaces an earlier one whole or not at all, and no other file.

        Parameters
        ----------
        folder
            It is made if need be.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.site(sl.synth(seasons=1, teams=4, unplayed=1).history, "elo", runs=100).save("site")
        """
        replace_site(Path(folder), self.files)


def site(
    history: History,
    model: Model | Fit | str | None = None,
    *,
    competition: str | None = None,
    rules: Sequence[str | Path] = (),
    tournaments: Sequence[Tournament | str | Path] = (),
    days: float = 7,
    runs: int = 100_000,
    seed: int = 0,
    title: str = "Football forecasts",
    source: str | None = None,
    store: str | Path | None = None,
    progress: Callable[..., object] | None = None,
) -> Site:
    """A static site of every league and tournament in a history, with a page for each club.

    Parameters
    ----------
    history
        What is known today.
    model
        A model, its name, or a fit with its team news. The default model otherwise.
    competition
        The only league to show. Those linked to it still count.
    rules
        Leagues' rules files. Among several leagues, each must name its `competition`.
    tournaments
        Shipped tournaments by name, or rules files. By default, those that are under way or next.
    days
        How many days of fixtures to show, from each competition's next one.
    runs, seed
        As for `simulate_season`.
    title
        The site's name.
    source
        A credit for the data.
    store
        Where the backtest behind the page of past forecasts is logged, as for `backtest`.
    progress
        Called with 1 and the number of past days, as each is replayed.

    Returns
    -------
    Site

    Examples
    --------
    >>> import scoreline as sl
    >>> site = sl.site(sl.synth(seasons=1, teams=4, unplayed=1).history, "elo", runs=100)
    >>> [path for path in site.files if "/" not in path]
    ['index.html', 'past-forecasts.html', 'rankings.html']
    """
    rules = [rules] if isinstance(rules, str | Path) else rules
    tournaments = [tournaments] if isinstance(tournaments, str | Path) else tournaments
    request = Request(runs, seed, progress, days)
    found = survey(history, model, competition, rules, tournaments, store, request)
    refused = {one.season.rules.competition: one.refusal for one in found.leagues if one.refusal}
    notes = [f"{name}: {reason}" for name, reason in (refused | found.refusals).items()]
    return Site(dict(sorted(_files(found, title, source).items())), notes)


def _files(found: Survey, title: str, source: str | None) -> dict[str, str]:
    leagues = {league.season.rules.competition: league for league in found.leagues}
    # A page's address leaves out the season, unless the site has two editions of one cup.
    cups = {cup.outlook.competition: cup for cup in found.cups}
    cups = cups if len(cups) == len(found.cups) else {cup.outlook.name: cup for cup in found.cups}
    competitions = _paths("tournaments", cups) | _paths("leagues", [*leagues, *found.refusals])
    teams = _paths("clubs", found.teams)
    files: dict[str, str] = {}

    def write(page: str, template: str, heading: str, /, **shown: Any) -> None:
        links = Links(teams, competitions, page, files)
        common = {"links": links, "site": title, "source": source, "origin": found.origin}
        files[page] = rendered(template, heading, **common | shown)

    briefs = {name: views.tournament(cup) for name, cup in cups.items()}
    for name, cup in cups.items():
        write(competitions[name], "tournament", cup.outlook.name, **briefs[name])
    for name, league in leagues.items():
        briefs[name] = views.season(league)
        write(competitions[name], "league", league.season.name, name=name, **briefs[name])
    for name, reason in found.refusals.items():
        write(competitions[name], "refusal", name, reason=reason)
    by_match = {card["key"]: card for view in briefs.values() for card in view["cards"]}
    for club in clubs(found):
        write(teams[club.name], "club", club.name, club=club, cards=by_match)
    ranked = {"teams": found.ratings, "leagues": found.strengths}
    ranked = {name: ranking(frame) for name, frame in ranked.items() if frame.height}
    write("rankings.html", "rankings", "Rankings", ranked=ranked)
    write("past-forecasts.html", "record", "Past forecasts", record=found.record)
    write("index.html", "front", title, survey=found, cards=by_match, briefs=briefs)
    return files


def _paths(folder: str, names: Iterable[str]) -> dict[str, str]:
    return {name: f"{folder}/{slug}.html" for name, slug in slugs(names).items()}
