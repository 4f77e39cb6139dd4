from scoreline.analysis.listings import match_list
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.report.text.data import books_table, matches_table


def run(
    *paths: Paths,
    team: str | None = None,
    prices: bool = False,
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """List the matches that were read, or export them.

    Example: `scoreline matches 2324/E0.csv EPL_2023.json --output joined.csv`

    Parameters
    ----------
    team
        Only this team's matches.
    prices
        One row for each book of prices, with the moment at which it was known.
    """
    loaded = data.load(paths)
    listed = match_list(loaded.history, loaded.shown(loaded.history.matches), team, prices)
    output.emit(listed, books_table if prices else matches_table)
