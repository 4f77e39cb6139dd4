"""A position and the prices to hedge it at, from lines of text or from the data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from scoreline.analysis.current_prices import CurrentPrices
from scoreline.betting.exchanges import is_exchange
from scoreline.betting.hedging import Hedge
from scoreline.betting.ledger.sheets.wording import Sides, read_pick, read_typed
from scoreline.betting.positions import Bet, as_bets
from scoreline.betting.selections import BET, label
from scoreline.betting.strategy import Strategy
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.history.schema import EXCHANGE
from scoreline.markets.catalogue import GOALS

Named = tuple[list[str], list[Bet]]  # each bet in words, and the bets


def typed_bets(texts: Sequence[str], sides: Sides, strategy: Strategy, *, staked: bool) -> Named:
    """A lay bet with no bookmaker is at the Betfair exchange."""
    example = "10 on home @ 3.5" if staked else "lay home @ 2.1"
    names, bets = [], []
    for text in texts:
        typed = read_typed(text, example)
        if typed.teams or bool(typed.stake) != staked:
            raise SettingError(f"Write it as in {example!r}, not {text!r}.")
        pick, lay = read_pick(typed.words, sides=sides)
        if pick.of != GOALS:
            raise SettingError("This command hedges bets on goals. For others, use sl.hedge.")
        lay = lay or typed.lay
        book = typed.bookmaker or (EXCHANGE if lay else None)
        if lay and book and not is_exchange(book) and book not in strategy.commission:
            raise SettingError(f"Give the commission of {book}, as in --commission {book}=2%.")
        fee, market = strategy.commission_at(book or ""), pick.to_market()
        bets.append(
            Bet(market, typed.odds, typed.stake or 0, lay=lay, commission=fee, bookmaker=book)
        )
        names.append(label(*pick, lay))
    return names, bets


def current_prices(
    history: History, home: str, away: str, strategy: Strategy
) -> tuple[Named, list[str]]:
    """The usable prices on a coming match's goals, and notes on those set aside."""
    offers, notes = CurrentPrices(history, strategy, match=(home, away)).trusted()
    offers = offers.filter(of=GOALS)
    return ([label(*row) for row in offers.select(*BET).rows()], as_bets(offers)), notes


def with_recorded_rates(
    strategy: Strategy, position: Sequence[Bet], stated: Mapping[str, float]
) -> Strategy:
    """A bookmaker's commission on the open bets holds for its new ones, unless it is `stated`."""
    rates = {bet.bookmaker: bet.commission for bet in position if bet.bookmaker}
    return replace(strategy, commission={**rates, **stated})


def hedge_rows(found: Hedge | None, names: list[str], cash_out: float | None) -> pl.DataFrame:
    """The bets to place, each with the profit and the fair cash-out. `names` are the offers'."""
    rows = pl.DataFrame({"profit": [None]}, {"profit": pl.Float64})
    if found is not None:
        words = pl.Series(names, dtype=pl.String).gather(found.stakes["offer"])
        rows = found.stakes.drop("offer").with_columns(
            bet=words, profit=found.profit, most=found.most
        )
    return rows.with_columns(cash_out=pl.lit(cash_out, pl.Float64))
