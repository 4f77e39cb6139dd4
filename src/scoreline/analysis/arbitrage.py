"""Sets of bets on a coming match that cannot lose."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from scoreline.analysis.current_prices import CurrentPrices
from scoreline.betting.levelling import TINY, sure_stakes
from scoreline.betting.offers import LONE_EDGE
from scoreline.betting.positions import any_score, as_bets, payouts
from scoreline.betting.selections import BET
from scoreline.betting.settlement import liability
from scoreline.betting.strategy import EVERY_PRICE, Strategy, as_strategy
from scoreline.errors import check_range
from scoreline.evaluation.schedule import Competitions
from scoreline.history import History
from scoreline.history.lookup import check_history
from scoreline.markets.catalogue import FULL_TIME, GOALS

_MATCH = ("date", "competition", "home", "away")
_PRICE = (*BET, "bookmaker", "odds", "commission", "priced_at")
_MONEY = ("stake", "liability", "profit", "most", "return")
_CORNERS_RATE = 10.0  # a rate at which every plausible count of corners has a chance


@dataclass(frozen=True, eq=False)
class Arbitrage:
    """The sets of bets that cannot lose.

    Attributes
    ----------
    rows : polars.DataFrame
        One for each bet, with its `stake`. Those of a set share an `id`, the least `profit` and
        the `most`, and `return`, which is the least profit over the outlay. The best set is first.
    notes : tuple of str
        What was set aside.
    as_of : datetime
        The moment of the prices.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> sl.arbitrage(history.as_of("2022-09-02T18:00"), sl.Strategy(bookmakers="bwin")).headline
    'No arbitrage, as of 2022-09-02 18:00 UTC.'
    """

    rows: pl.DataFrame
    notes: tuple[str, ...]
    as_of: datetime

    @property
    def headline(self) -> str:
        """How many there are, and when."""
        count, then = self.rows["id"].n_unique(), f"as of {self.as_of:%Y-%m-%d %H:%M} UTC"
        if not count:
            return f"No arbitrage, {then}."
        return (
            f"{count:,} arbitrage{'s' * (count > 1)}, {then}. A set can still lose if a price "
            "moves, or a bookmaker refuses or voids one of its bets."
        )

    def __repr__(self) -> str:
        return f"{self.headline}\n{self.rows}" if self.rows.height else self.headline


def arbitrage(
    history: History,
    strategy: Strategy | None = None,
    *,
    outlay: float = 100.0,
    competitions: Competitions = None,
) -> Arbitrage:
    """Search the coming fixtures' prices across bookmakers, lines and markets, to back and to lay.

    Prices that `value` calls stale, outlying or in disagreement with the market are set aside.

    Parameters
    ----------
    history : History
        Results and prices. The search is as of its moment, or else now.
    strategy : Strategy, optional
        Gives the bookmakers, markets, `lay`, commission and `max_age`. By default, every price.
    outlay : float
        What each set's stakes and liabilities add up to.
    competitions : str or list of str, optional
        Those to search. By default, all.

    Returns
    -------
    Arbitrage
        For each match, the set with the highest least profit.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> found = sl.arbitrage(history.as_of("2022-09-02T18:00"))
    >>> found.rows.columns[-5:]
    ['stake', 'liability', 'profit', 'most', 'return']
    """
    check_range("The outlay", outlay, 0, 1e15, above=True)
    check_history(history)
    prices = CurrentPrices(history, as_strategy(strategy or EVERY_PRICE), competitions)
    offers, notes = prices.trusted()
    if offers.is_empty():
        notes.append("No coming fixture has a fresh price. Add odds, or look back with --as-of.")
    # The halves of a count other than goals are each searched alone.
    part = pl.when(pl.col("of") != GOALS).then("period")
    groups = offers.with_columns(part=part).partition_by("match_id", "of", "part")
    sets: list[pl.DataFrame] = []
    lone = 0
    for group in groups:
        found, dropped = _best_set(group, outlay)
        lone += dropped
        if found is not None:
            sets.append(found.with_columns(id=len(sets)))
    notes += [f"Set aside: prices that no other bookmaker confirms ({lone:,})."] * bool(lone)
    none = offers.clear().with_columns(**dict.fromkeys(_MONEY, 0.0), id=0)
    rows = pl.concat([none, *sets], how="diagonal")
    fixtures = prices.fixtures.select("match_id", *_MATCH)
    rows = rows.join(fixtures, on="match_id", maintain_order="left")
    rows = rows.sort(-pl.col("return"), -pl.col("most"), "id", maintain_order=True)
    rows = rows.select(pl.col("id").rle_id().cast(pl.Int64) + 1, *_MATCH, *_PRICE, *_MONEY)
    return Arbitrage(rows, tuple(notes), prices.now)


def _best_set(offers: pl.DataFrame, outlay: float) -> tuple[pl.DataFrame | None, int]:
    """The set, if there is one, and how many lone prices were taken for mistakes."""
    goals, dropped = offers["of"][0] == GOALS, 0
    while offers.height > 1:
        bets = as_bets(offers if goals else offers.with_columns(period=pl.lit(FULL_TIME)))
        paid = payouts(bets, any_score() if goals else any_score(_CORNERS_RATE))
        if (stakes := sure_stakes(paid)) is None:
            break
        profit = paid.profit(stakes)
        # If the other bets were fair, the whole profit would be one bet's edge.
        edge = profit[profit > TINY].min() / np.where(stakes > 0, stakes * paid.risk, np.inf)
        if (stray := offers["lone"].to_numpy() & (edge > LONE_EDGE)).any():
            offers, dropped = offers.filter(~stray), dropped + int(stray.sum())
            continue
        least = float(profit.min()) if profit.min() > TINY else 0.0
        chosen = offers.with_columns(stake=stakes * outlay).filter(stakes > 0)
        money = {"profit": least * outlay, "most": float(profit.max()) * outlay, "return": least}
        return chosen.with_columns(liability=liability(), **money), dropped
    return None, dropped
