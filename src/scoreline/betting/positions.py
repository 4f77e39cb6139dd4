"""Several bets on one match, and what they pay together on each score."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.betting.exchanges import check_commission
from scoreline.betting.selections import Selection
from scoreline.errors import SettingError, check_range
from scoreline.forecast import Forecast
from scoreline.markets import AsianHandicap, CleanSheet, Market, TeamTotal, WinToNil
from scoreline.odds.formats import checked_odds
from scoreline.odds.picks import Picks, check_single, states

MOST_BETS = 500
TERMS = (*Selection._fields, "odds", "lay", "commission", "bookmaker")


@dataclass(frozen=True)
class Bet:
    """A bet on a match, or with no stake, a price on offer.

    Parameters
    ----------
    market : Market
        The selection.
    odds : float or str
        Decimal, fractional or American.
    stake : float
        The amount. For a lay bet, the backer's stake.
    lay : bool
        The selection is laid.
    commission : float
        The share of a market's net winnings that is taken: 2% is 0.02.
    bookmaker : str, optional
        Bets on one market are netted if they have the same bookmaker and commission.
    banked : float
        The part of the stake that an accumulator's earlier legs have won.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.Bet(sl.Result("draw"), "5/2", 10, lay=True).liability
    25.0
    """

    market: Market
    odds: Any
    stake: float = 0.0
    _: KW_ONLY
    lay: bool = False
    commission: float = 0.0
    bookmaker: str | None = None
    banked: float = 0.0

    def __post_init__(self) -> None:
        check_single(self.market)
        check_range("The stake", self.stake, 0, 1e15)
        check_commission(self.commission)
        check_range("The amount banked", self.banked, -1e15, self.stake)
        typed = repr(self.odds) if type(self.odds) is float else self.odds  # 150.0 is decimal
        vars(self)["odds"] = checked_odds(typed)

    @property
    def liability(self) -> float:
        """What the bet can lose."""
        return float(self.stake * (self.odds - 1 if self.lay else 1))


def as_bets(rows: pl.DataFrame) -> list[Bet]:
    """From rows with `TERMS`, and perhaps `stake` and `banked`."""
    terms = ("odds", "stake", "lay", "commission", "bookmaker", "banked")
    return [
        Bet(
            Selection._make(map(row.get, Selection._fields)).to_market(),
            **{name: row[name] for name in terms if name in row},
        )
        for row in rows.iter_rows(named=True)
    ]


class Payouts(NamedTuple):
    """A match's possible scores, merged into states where all of some bets pay alike."""

    chances: Floats  # [state]
    unit: Floats  # [bet, state]: the profit on a stake of one, before commission
    risk: Floats  # [bet]: the liability of that stake
    market: Ints  # [bet]: those with one number are netted
    fees: Floats  # [market]

    def profit(self, stakes: Floats) -> Floats:
        """In each state, after commission."""
        net = np.zeros((len(self.fees), len(self.chances)))
        np.add.at(net, self.market, stakes[:, None] * self.unit)
        return np.asarray((net - self.fees[:, None] * net.clip(0)).sum(axis=0))


def payouts(bets: Sequence[Bet], forecast: Forecast) -> Payouts:
    """Scores that the forecast rules out, as one in play does, are in no state."""
    if not isinstance(forecast, Forecast) or len(forecast) != 1:
        raise SettingError("Give the forecast of one match, such as forecast[0].")
    if len(bets) > MOST_BETS:
        raise SettingError(f"At most {MOST_BETS} bets and prices on a match are solved at once.")
    found = states(forecast, Picks.backing([0] * len(bets), [bet.market for bet in bets]))
    possible = found.chances[0] > 0
    odds, lay = np.array([bet.odds for bet in bets]), np.array([bet.lay for bet in bets])
    backed = (found.won * (odds[:, None] - 1) - found.lost)[:, possible]
    markets: dict[tuple[float, Hashable], int] = {}
    keys = ((bet.commission, bet.commission and (bet.bookmaker, _book(bet.market))) for bet in bets)
    market = np.array([markets.setdefault(key, len(markets)) for key in keys])
    return Payouts(
        found.chances[0, possible],
        np.where(lay[:, None], -backed, backed),
        np.where(lay, odds - 1, 1.0),
        market,
        np.array([fee for fee, _ in markets], np.float64),
    )


@cache
def any_score(rate: float = 2.5) -> Forecast:
    """A forecast in which any score can happen, for when the probabilities do not matter."""
    return Forecast.from_rates(rate, rate)


def _book(market: Market) -> Hashable:
    """A key that is the same for the selections of one market and line."""
    if len(market.legs) > 1:
        return tuple(map(_book, market.legs))
    line = getattr(market, "line", None)
    if isinstance(market, AsianHandicap) and market.side == "away":
        line = -np.asarray(line).item()
    team = market.side if isinstance(market, TeamTotal | CleanSheet | WinToNil) else None
    return type(market), market.period, line, team
