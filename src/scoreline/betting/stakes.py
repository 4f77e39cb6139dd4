"""How much to stake, as a share of the bankroll."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scoreline.arrays import Floats, Ints
from scoreline.betting.growth import maximise
from scoreline.errors import SettingError, check_range
from scoreline.forecast import Forecast
from scoreline.markets import Market, profit
from scoreline.markets.base import numbers
from scoreline.odds import to_decimal
from scoreline.odds.picks import checked_picks, states

MOST_AT_ONCE = 2000
_MOST_STAKED = 0.999  # the whole bankroll is never at risk


@dataclass(frozen=True)
class Flat:
    """The same stake on every bet, for as long as the money lasts.

    Parameters
    ----------
    share : float
        The stake, as a share of the starting bankroll.

    Examples
    --------
    >>> import scoreline as sl
    >>> print(sl.Flat(0.02))
    flat stakes of 2%
    """

    share: float = 0.01

    def __post_init__(self) -> None:
        check_range("A flat stake, as a share of the bankroll,", self.share, 0, 1, above=True)

    def __str__(self) -> str:
        return f"flat stakes of {self.share * 100:g}%"


@dataclass(frozen=True)
class Kelly:
    """A fraction of the joint Kelly stakes, within caps.

    Parameters
    ----------
    fraction : float
        The share of the full Kelly stakes to bet.
    cap : float
        The most on one bet, as a share of the bankroll.
    total : float
        The most on all open bets, as a share of the bankroll.

    Examples
    --------
    >>> import scoreline as sl
    >>> print(sl.Kelly(0.5))
    0.5 Kelly, at most 5% a bet and 25% at once
    """

    fraction: float = 0.25
    cap: float = 0.05
    total: float = 0.25

    def __post_init__(self) -> None:
        check_range("The Kelly fraction", self.fraction, 0, 1, above=True)
        check_range("The cap on one stake", self.cap, 0, 1, above=True)
        check_range("The cap on all stakes", self.total, 0, 1, above=True)

    def __str__(self) -> str:
        return (
            f"{self.fraction:g} Kelly, at most {self.cap * 100:g}% a bet "
            f"and {self.total * 100:g}% at once"
        )


def kelly_shares(
    staking: Kelly, chances: Floats, returns: Floats, match: Ints, open_: float = 0.0
) -> Floats:
    """Stakes for the arrays of `growth.maximise`, with a share of the bankroll already bet."""
    if len(match) > MOST_AT_ONCE:
        raise SettingError(
            f"Joint Kelly takes up to {MOST_AT_ONCE:,} bets at once, not {len(match):,}. "
            "Raise the threshold, or use flat stakes."
        )
    room = min((staking.total - open_) / staking.fraction, _MOST_STAKED)
    if room <= 1e-9:
        return np.zeros(len(match))
    return staking.fraction * maximise(
        chances, returns, match, staking.cap / staking.fraction, room
    )


class KellyBets(NamedTuple):
    """What some bets may pay, in order of match."""

    chances: Floats  # [match, state]
    returns: Floats  # [bet, state], after the commission that the bet would pay by itself
    match: Ints
    commission: Floats
    market: Ints  # the same for bets whose winnings and losses are netted

    def between(self, start: int, stop: int) -> "KellyBets":
        first, last = self.match[start], self.match[stop - 1]
        at = slice(start, stop)
        chances, match = self.chances[first : last + 1], self.match[at] - first
        return KellyBets(chances, self.returns[at], match, self.commission[at], self.market[at])


def exchange_shares(staking: Kelly, bets: KellyBets, open_: float = 0.0) -> Floats:
    """As `kelly_shares`, where commission is on each market's net winnings.

    Which states a market wins in depends on the stakes, so the two are found in turn.
    """
    chances, returns, match, commission, market = bets
    shares = kelly_shares(staking, chances, returns, match, open_)
    if not commission.any() or len(set(market.tolist())) == len(market):
        return shares
    kept = 1 - commission[:, None]
    gross = np.where(returns > 0, returns / kept, returns)
    for _ in range(10):
        net = (market[:, None] == market) @ (shares[:, None] * gross)
        netted = np.where(np.where(net == 0, gross, net) > 0, gross * kept, gross)
        if np.array_equal(netted, returns):
            break
        returns, shares = netted, kelly_shares(staking, chances, netted, match, open_)
    return shares


def kelly(
    probabilities: ArrayLike,
    odds: Any,
    *,
    fraction: float = 0.25,
    cap: float = 1.0,
    total: float = 1.0,
) -> Floats:
    """Joint Kelly stakes from probabilities.

    Parameters
    ----------
    probabilities : float or array
        A number is one bet. A list holds outcomes of one match, of which at most one can win. A
        table has a row for each of several simultaneous matches.
    odds : float, str or array
        In the same shape. Text may be fractional or American, as in "6/4".
    fraction : float
        The share of the full Kelly stakes to bet.
    cap : float
        The most on one bet, as a share of the bankroll.
    total : float
        The most on all open bets, as a share of the bankroll.

    Returns
    -------
    numpy.ndarray
        Shares of the bankroll, in the shape of `probabilities`.

    Examples
    --------
    >>> import scoreline as sl
    >>> round(float(sl.kelly(0.5, "6/4", fraction=1)), 4)
    0.1667
    """
    staking = Kelly(fraction, cap, total)
    if type(probabilities) is type(odds) is float and 0 <= probabilities <= 1 < odds < np.inf:
        best = min((probabilities * odds - 1) / (odds - 1), _MOST_STAKED)  # Kelly's own formula
        return np.array(min(fraction * max(best, 0.0), cap, total))
    given = numbers(probabilities, "Probabilities are numbers, as many in each row.")
    prices = _decimal(odds)
    if given.shape != prices.shape or given.ndim > 2:
        raise SettingError("Give one price for each probability: a number, a list or a table.")
    if not given.size:
        return given
    outcomes = given.shape[-1] if given.ndim else 1
    chances = np.empty((given.size // outcomes, outcomes + 1))
    chances[:, :-1] = given
    chances[:, -1] = 1 - given.sum(-1)
    if not chances.min() >= -1e-6:
        raise SettingError(
            "A match's probabilities must lie between 0 and 1, and sum to at most 1. "
            "For bets on different matches, give each its own row: [[0.5], [0.6]]."
        )
    match, outcome = np.divmod(bet := np.arange(given.size), outcomes)
    returns = np.zeros((given.size, outcomes + 1))
    returns[bet, outcome] = prices.ravel()
    return kelly_shares(staking, chances, returns - 1, match).reshape(given.shape)


def kelly_stakes(
    forecast: Forecast,
    bets: Sequence[tuple[int, Market, Any]],
    *,
    fraction: float = 0.25,
    cap: float = 1.0,
    total: float = 1.0,
) -> Floats:
    """Joint Kelly stakes for bets in any markets, with pushes and half wins exact.

    Parameters
    ----------
    forecast : Forecast
        Of simultaneous matches.
    bets : list of tuple
        Each is the match's position in the forecast, a market and its odds.
    fraction : float
        The share of the full Kelly stakes to bet.
    cap : float
        The most on one bet, as a share of the bankroll.
    total : float
        The most on all open bets, as a share of the bankroll.

    Returns
    -------
    numpy.ndarray
        A share of the bankroll for each bet.

    Examples
    --------
    >>> import scoreline as sl
    >>> forecast = sl.Forecast.from_rates(1.7, 1.0)
    >>> sl.kelly_stakes(forecast, [(0, sl.AsianHandicap("home", -0.75), 2.25)]).round(3).tolist()
    [0.014]
    """
    staking = Kelly(fraction, cap, total)
    if not bets:
        return np.zeros(0)
    picks, odds = checked_picks(forecast, bets)
    match, chances, won, lost = states(forecast, picks)
    order = np.argsort(match, kind="stable")
    returns, stakes = profit(won, lost, _decimal(odds)[:, None]), np.empty(len(order))
    stakes[order] = kelly_shares(staking, chances, returns[order], match[order])
    return stakes


def _decimal(odds: Any) -> Floats:
    prices = np.asarray(odds)
    if prices.dtype.kind not in "fiu":
        prices = to_decimal(odds)
    if not ((prices > 1) & (prices < np.inf)).all():
        raise SettingError('Decimal odds must be above 1. Write American odds as text: "+150".')
    return prices.astype(np.float64, copy=False)
