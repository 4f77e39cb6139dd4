from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from scoreline.cli.league import League, Sampling
from scoreline.cli.options import Data, Days, Fitting, Paths
from scoreline.cli.output import PAGES
from scoreline.cli.pages import publish, unclaimed, writable
from scoreline.cli.terminal import note, progress
from scoreline.errors import SettingError


def run(
    *paths: Paths,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    days: Days = 7,
    title: str | None = None,
    source: str | None = None,
    league: League = League(),
    sampling: Sampling = Sampling(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
) -> None:
    """Write a league's web page: fixtures, table, outlook and ratings, in one file.

    For a cup, or for data without a league, it writes a tournament's page.

    Example: `scoreline report 2223/E0.csv 2324/E0.csv --as-of 2024-03-01 --output league.html`

    Parameters
    ----------
    output
        The page to write: scoreline-report.html by default.
    title
        The page's heading: the league's name by default.
    source
        A credit for the data, for the foot of the page.
    """
    from scoreline.analysis.scope import cup_asked, scope_of
    from scoreline.report.league import league_report
    from scoreline.report.tournament import tournament_report
    from scoreline.simulation.tournament import simulate_tournament

    if output and output.suffix and output.suffix.lower() not in PAGES:
        raise SettingError(f"A report is a web page. Name it {output.with_suffix('.html')}.")
    if output:
        writable(output)
    loaded = fitting.loaded(data, paths)
    shown: dict[str, Any] = {"days": days, "title": title, "source": source}
    if cup := cup_asked(*loaded, league.rules):
        given = fitting.fitted(loaded.history), loaded.history
        outlook = simulate_tournament(
            *given, cup, season=league.season, stakes=days, **vars(sampling)
        )
        note(*outlook.notes)
        page = tournament_report(outlook, *given, **shown)
        publish(page, output or unclaimed("scoreline-report", outlook.competition))
        return
    history, season, others = scope_of(*loaded, league.season, league.rules)
    if others:
        note(
            f"Showing {season.name}. With --competition, choose from: {', '.join(others)}. "
            "For them all, with a page for each club, use `scoreline site`."
        )
    fit = fitting.fitted(history)
    with progress("Replaying the season") as advance:
        report = league_report(
            loaded.history,
            fit,
            competition=loaded.competition,
            season=season.rules.season,
            rules=season.rules,
            progress=advance,
            **shown | vars(sampling),
        )
    note(*report.notes)
    publish(report, output or unclaimed("scoreline-report", season.rules.competition))
