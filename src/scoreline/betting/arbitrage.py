"""The best odds of each outcome across bookmakers, for a batch of markets."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.errors import SettingError
from scoreline.markets.base import numbers

_SHAPE = "Give decimal odds as [market, bookmaker, outcome], with two outcomes or more."


def arbitrage_stakes(odds: ArrayLike) -> pl.DataFrame:
    """Back every outcome at its best odds, for the same profit on each.

    This takes the odds as they are. `arbitrage` checks them, and allows for commission.

    Parameters
    ----------
    odds : array_like of shape (markets, bookmakers, outcomes)
        Decimal odds for outcomes of which just one wins, and NaN for a missing price. One market
        needs no first axis.

    Returns
    -------
    polars.DataFrame
        A row for each market. `return` is above zero for an arbitrage, and null where an outcome
        has no price. `odds`, `bookmaker` (its position) and `stakes` have an entry for each
        outcome. The stakes add up to one.

    Examples
    --------
    >>> import scoreline as sl
    >>> found = sl.arbitrage_stakes([[2.1, 1.8], [1.85, 2.1]]).row(0, named=True)
    >>> round(found["return"], 2), found["bookmaker"], found["stakes"]
    (0.05, [0, 1], [0.5, 0.5])
    """
    prices = numbers(odds, _SHAPE)
    prices = np.ascontiguousarray(prices[None] if prices.ndim == 2 else prices)
    if prices.ndim != 3 or prices.shape[2] < 2:
        raise SettingError(_SHAPE)
    shape = len(prices), prices.shape[2]
    best, stakes, who = np.empty(shape), np.empty(shape), np.empty(shape, np.int64)
    returns = np.empty(len(prices))
    if not _best(prices, best, who, stakes, returns):
        raise SettingError("Decimal odds must be above 1. A missing price is NaN.")
    columns = {"odds": best, "bookmaker": who, "stakes": stakes}
    return pl.DataFrame({"return": pl.Series(returns, nan_to_null=True), **columns})


@kernel
def _best(prices: Floats, best: Floats, who: Ints, stakes: Floats, returns: Floats) -> bool:
    """False if any price is not a price."""
    wrong = False
    for market in range(len(prices)):
        total = 0.0
        for outcome in range(prices.shape[2]):
            most, at = 0.0, -1
            for book in range(prices.shape[1]):
                price = prices[market, book, outcome]
                wrong |= (price <= 1) | (price == np.inf)
                at = book if price > most else at
                most = price if price > most else most
            best[market, outcome], who[market, outcome] = most if at >= 0 else np.nan, at
            stakes[market, outcome] = 1 / best[market, outcome]
            total += stakes[market, outcome]
        paid = 1 / total
        returns[market] = paid - 1
        for outcome in range(prices.shape[2]):
            stakes[market, outcome] *= paid
    return not wrong
