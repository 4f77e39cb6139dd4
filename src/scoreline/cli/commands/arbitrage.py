from scoreline.cli.betting import Betting, Bookmakers
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.report.text.bets import arbitrage_text


def run(
    *paths: Paths,
    outlay: float = 100,
    bookmakers: Bookmakers = Bookmakers(),
    market: tuple[str, ...] = (),
    max_age: float | None = None,
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """Find sets of bets that cannot lose, across bookmakers, lines and markets, with their stakes.

    Example: `scoreline arbitrage 2324/E0.csv --as-of 2024-03-01T18:00`

    Parameters
    ----------
    outlay
        What each set's stakes and liabilities add up to: 100 by default.
    market
        A market to search. Repeat it for each. Without this, all.
    max_age
        Hours after which a quote is stale: 24 by default.
    """
    from scoreline.analysis.arbitrage import arbitrage
    from scoreline.betting.strategy import EVERY_PRICE

    reach = Betting(**vars(bookmakers), market=market, max_age=max_age)
    strategy, (history, competition) = reach.strategy(EVERY_PRICE), data.load(paths)
    found = arbitrage(history, strategy, outlay=outlay, competitions=competition)
    note(*found.notes, *[found.headline] * (output.kind != "table"))
    output.emit(found.rows, lambda _: arbitrage_text(found))
