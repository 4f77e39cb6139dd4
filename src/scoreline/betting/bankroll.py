"""A bankroll through time."""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreline.arrays import Floats
from scoreline.betting.pricing import PricedOffers
from scoreline.betting.stakes import Flat, Kelly, exchange_shares
from scoreline.errors import SettingError

RUIN = 0.5  # the share of the bankroll whose loss counts as ruin
_PATHS = 1000


def staked(
    bets: pl.DataFrame, priced: PricedOffers, staking: Flat | Kelly, bankroll: float
) -> Floats:
    """Stakes for bets in order of moment and match.

    The bankroll at a moment holds the results known by then. Money on open bets cannot be staked
    again, and counts against Kelly's total.
    """
    if bets.is_empty():
        return np.zeros(0)
    moment = bets["moment"].to_physical().to_numpy()
    # A bet whose result never comes stays open for a week, and changes nothing.
    ends = bets.select(pl.coalesce("settled_at", pl.col("moment") + pl.duration(days=7)))
    starts = np.flatnonzero(np.diff(moment, prepend=-1))
    # For each bet, the first later moment that knows its result.
    due = np.maximum(
        moment[starts].searchsorted(ends.to_series().to_physical().to_numpy()),
        moment[starts].searchsorted(moment, "right"),
    )
    gain, stakes = bets["gain"].fill_null(0).to_numpy(), np.zeros(bets.height)
    flat = staking.share * bankroll if isinstance(staking, Flat) else 0.0
    if isinstance(staking, Kelly):
        payoffs = priced.returns(bets)
    freed, won = np.zeros((2, len(starts) + 1))
    at_risk = 0.0
    for now, (start, stop) in enumerate(pairwise([*starts.tolist(), len(moment)])):
        bankroll, at_risk = bankroll + won[now], max(at_risk - freed[now], 0.0)
        if isinstance(staking, Kelly):
            shares = exchange_shares(staking, payoffs.between(start, stop), at_risk / bankroll)
            placed = bankroll * shares
        else:
            placed = affordable(flat, stop - start, bankroll - at_risk)
        stakes[start:stop] = placed
        np.add.at(freed, due[start:stop], placed)
        np.add.at(won, due[start:stop], placed * gain[start:stop])
        at_risk += placed.sum()
    return stakes


def affordable(stake: float, count: int, money: float) -> Floats:
    """A flat stake for as many of some bets, in order, as the money covers."""
    return np.where(np.arange(1, count + 1) <= money / stake + 1e-9, stake, 0.0)


def drawdown(bankroll: ArrayLike) -> float:
    """The largest fall from a peak, as a share of that peak.

    Parameters
    ----------
    bankroll : array of float
        The bankroll through time.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import scoreline as sl
    >>> round(sl.drawdown([100, 80, 90]), 2)
    0.2
    """
    path = np.asarray(bankroll, dtype=np.float64)
    if path.ndim != 1 or not len(path) or not path[0] > 0 or np.isnan(path).any():
        raise SettingError("A bankroll path is a list of amounts, the first above zero.")
    return float(falls(path).max())


def falls(path: Floats) -> Floats:
    return np.asarray(np.minimum(1 - path / np.maximum.accumulate(path), 1.0))


def risk_of_ruin(changes: Floats, compound: bool) -> float:
    """The chance of ever being down by half, over as many match days drawn again from these.

    `changes` are shares of the day's bankroll if stakes compound, and of the first if not.
    """
    steps = np.log(np.maximum(1 + changes, 1e-9)) if compound else changes
    floor = np.log(1 - RUIN) if compound else -RUIN
    rng = np.random.default_rng(0)
    level, ruined = np.zeros(_PATHS), np.zeros(_PATHS, bool)
    for done in range(0, len(steps), 128):
        days = rng.integers(len(steps), size=(_PATHS, min(128, len(steps) - done)))
        path = steps[days].cumsum(axis=1)
        ruined |= level + path.min(axis=1) <= floor
        level += path[:, -1]
    return float(ruined.mean())
