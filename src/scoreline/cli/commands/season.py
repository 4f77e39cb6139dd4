from typing import Literal

from scoreline.cli.league import League, Runs
from scoreline.cli.options import Data, Days, Fitting, Paths
from scoreline.cli.output import Output


def run(
    *paths: Paths,
    show: Literal["outlook", "positions", "odds", "stakes"] = "outlook",
    days: Days = 7,
    league: League = League(),
    runs: Runs = Runs(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Play out the season: expected points, and the chances of the title, Europe and relegation.

    Example: `scoreline season 2223/E0.csv 2324/E0.csv --as-of 2024-03-01`

    Parameters
    ----------
    show
        The outlook; the chance of each position; fair odds; or what is at stake in each match
        of the next --days.
    """
    from scoreline.analysis.importance import stake_days
    from scoreline.report.text.outlooks import shown_outlook

    loaded = fitting.loaded(data, paths)
    stakes = stake_days(*loaded, days) if show == "stakes" else 0
    outlook = runs.outlook(fitting.fitted(loaded.history), loaded, league, stakes)
    output.emit(*shown_outlook(outlook, show))
