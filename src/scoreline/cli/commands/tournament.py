from typing import Annotated, Literal

from cyclopts import Parameter

from scoreline.cli.league import Runs
from scoreline.cli.options import Data, Days, Fitting, Paths
from scoreline.cli.output import Output
from scoreline.cli.pages import page_and_table, publish


def run(
    *paths: Paths,
    rules: Annotated[str | None, Parameter(alias="--name")] = None,
    show: Literal["outlook", "odds", "bracket", "tables", "stakes"] = "outlook",
    season: str | None = None,
    days: Days = 7,
    runs: Runs = Runs(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Play out a tournament of groups and knockouts, from any stage.

    With --output NAME.html, it also writes a web page.

    Example: `scoreline tournament E0.csv SP1.csv cl.txt --rules champions-league`

    Parameters
    ----------
    rules
        A TOML file, or a shipped name, as in champions-league, euro or world-cup-2022. By
        default, the tournament that is under way or next at the end of the data.
    show
        The chance of reaching each round; fair odds; the likeliest bracket; the groups as they
        stand; or what is at stake in their coming matches.
    season
        The edition, as in 2024/25. The current one by default.
    """
    from scoreline.analysis.tournaments import current_tournament
    from scoreline.report.text.outlooks import shown_outlook
    from scoreline.rules.tournament_files import load_tournament
    from scoreline.simulation.tournament import simulate_tournament

    page, output = page_and_table(output)
    tournament = load_tournament(rules) if rules else None
    history, competition = fitting.loaded(data, paths)
    tournament = tournament or current_tournament(history, competition)
    fit = fitting.fitted(history)
    asked = {"season": season, "competition": competition, "stakes": days}
    outlook = runs.play(simulate_tournament, fit, history, tournament, **asked)
    output.emit(*shown_outlook(outlook, show))
    if page:
        from scoreline.report.tournament import tournament_report

        publish(tournament_report(outlook, fit, history, days=days), page)
