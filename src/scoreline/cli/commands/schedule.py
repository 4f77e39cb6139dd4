from scoreline.cli.league import League
from scoreline.cli.options import Data, Fitting, Paths
from scoreline.cli.output import Output
from scoreline.report.shown import KEYS
from scoreline.report.text.tables import render


def run(
    *paths: Paths,
    league: League = League(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Show how hard each side's remaining fixtures are, the hardest first.

    Example: `scoreline schedule 2223/E0.csv 2324/E0.csv --as-of 2024-03-01`
    """
    from scoreline.analysis.schedule import schedule_strength

    table = schedule_strength(*fitting.on(data, paths), **vars(league))
    output.emit(table, render(table, key=KEYS["schedule"]))
