from scoreline.cli.league import League
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.report.shown import KEYS, expected_shown
from scoreline.report.text.tables import render


def run(
    *paths: Paths, league: League = League(), data: Data = Data(), output: Output = Output()
) -> None:
    """Show a league's table beside the points expected from xG and from prices.

    Example: `scoreline xpoints 2324/E0.csv EPL_2023.json --as-of 2024-03-01`
    """
    from scoreline.analysis.expected import expected_table

    history, competition = data.load(paths, recent=not league.season)
    table = expected_table(history, competition, **vars(league))
    output.emit(table, render(expected_shown(table), key=KEYS["expected"]))
