"""Which prices to take, and with what stakes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from scoreline.arrays import Bools
from scoreline.betting.exchanges import EXCHANGES, check_commission, usual_commission
from scoreline.betting.selections import MAIN
from scoreline.betting.stakes import Flat, Kelly
from scoreline.errors import SettingError, check_range
from scoreline.history import History
from scoreline.history.schema import AVERAGE, BEST, EXCHANGE
from scoreline.markets.catalogue import MarketName
from scoreline.sources.sheets.odds_formats import bookmaker

Rule: TypeAlias = Callable[[History, pl.DataFrame], Any]
MARKETS = tuple(map(str, MAIN))
ALL = "all"
_SUMMARIES = {AVERAGE, BEST}


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """Take each selection once, at the best price, as soon as its edge reaches the threshold.

    Parameters
    ----------
    markets : str or list of str
        Such as "1x2", "btts", "first-half total" or "corners total"; or "all".
    threshold : float
        The least edge to bet on: 4% is 0.04.
    bookmakers : str or list of str
        Those that you can bet at. By default, all but the market's average and best price.
    commission : dict
        Each bookmaker's share of winnings. An exchange takes 0.05 unless it is set.
    max_odds : float
        The longest odds to take.
    max_age : float
        The hours after which a quote is stale.
    stakes : Kelly or Flat
        How much to stake.
    rule : callable, optional
        A filter of your own. It gets the history as of a moment and that moment's qualifying
        offers, and gives a boolean for each, or a Polars expression.
    lay : bool
        Lay at exchanges' prices too.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.Strategy(markets=["btts", "1X2"], bookmakers="B365").markets
    ('1x2', 'both-teams-to-score')
    """

    markets: tuple[str, ...] = MARKETS
    threshold: float = 0.04
    bookmakers: tuple[str, ...] = ()
    commission: Mapping[str, float] = field(default_factory=dict)
    max_odds: float = 15.0
    max_age: float = 24.0
    stakes: Flat | Kelly = field(default_factory=Kelly)
    rule: Rule | None = None
    lay: bool = False

    def __post_init__(self) -> None:
        check_range("The threshold (4% is 0.04)", self.threshold, -1, 0.99)
        check_range("max_odds", self.max_odds, 1, inf, above=True)
        check_range("max_age, in hours,", self.max_age, 0, 24 * 7, above=True)
        typed = [name.strip().lower() for name in names(self.markets)]
        markets = {MarketName.parse(name) for name in typed if name != ALL}
        bookmakers = tuple(sorted({bookmaker(name) for name in names(self.bookmakers)}))
        if self.rule is not None and not callable(self.rule):
            raise SettingError("A rule is a function of a history and a frame of offers.")
        if not typed:
            raise SettingError(f"Name at least one market: {', '.join(MARKETS)}.")
        if AVERAGE in bookmakers:
            raise SettingError("Nobody can bet at the market's average. Name a bookmaker.")
        if not isinstance(self.commission, Mapping):
            raise SettingError(f"Give commission by bookmaker, as in {{{EXCHANGE!r}: 0.02}}.")
        if not isinstance(self.stakes, Flat | Kelly):
            raise SettingError("Stakes are Flat(...) or Kelly(...).")
        commission = {bookmaker(name): rate for name, rate in self.commission.items()}
        for rate in commission.values():
            check_commission(rate)
        ordered = [ALL] if ALL in typed else map(str, sorted(markets, key=lambda name: name.order))
        vars(self).update(
            markets=tuple(ordered), bookmakers=bookmakers, commission=EXCHANGES | commission
        )

    def within_reach(self, present: Iterable[str]) -> set[str]:
        """Which of some bookmakers the strategy may bet at.

        Parameters
        ----------
        present : list of str
            The bookmakers that have prices.

        Returns
        -------
        set of str
            Those that it may bet at.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Strategy().within_reach(["bet365", "average"])
        {'bet365'}
        """
        return set(present) & set(self.bookmakers) if self.bookmakers else set(present) - _SUMMARIES

    def commission_at(self, bookmaker: str) -> float:
        """A bookmaker's share of winnings: as stated, or else 5% at an exchange.

        Parameters
        ----------
        bookmaker : str
            Its name in the data.

        Returns
        -------
        float
            From 0 to 0.5.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Strategy().commission_at("smarkets")
        0.05
        """
        return self.commission.get(bookmaker, usual_commission(bookmaker))

    def wants(self) -> pl.Expr:
        """Which priced offers of its markets qualify, before the rule.

        Returns
        -------
        polars.Expr
            A condition on `edge` and `odds`.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> pl.DataFrame({"edge": [0.03, 0.05], "odds": 2.0}).filter(sl.Strategy().wants()).height
        1
        """
        return (pl.col("edge") >= self.threshold) & (pl.col("odds") <= self.max_odds)

    def takes(self, market: MarketName | str, lay: bool) -> bool:
        """Whether it bets in a market, as a backer or as a layer.

        Parameters
        ----------
        market : str
            Its name, as `markets` holds it.
        lay : bool
            Whether the price is a layer's.

        Returns
        -------
        bool
            True if it does.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Strategy().takes("total", lay=True)
        False
        """
        return (self.lay or not lay) and (ALL in self.markets or str(market) in self.markets)

    @property
    def main_only(self) -> bool:
        """Whether it only backs the full-time 1X2, total and handicap."""
        return not self.lay and set(self.markets) <= set(MARKETS)

    def allows(self, known: History, offers: pl.DataFrame) -> Bools:
        """The rule's answer for the offers of one moment.

        Parameters
        ----------
        known : History
            As of that moment.
        offers : polars.DataFrame
            Those that qualify.

        Returns
        -------
        numpy.ndarray
            A boolean for each.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> short = sl.Strategy(rule=lambda known, offers: pl.col("odds") < 3)
        >>> short.allows(sl.sample(), pl.DataFrame({"odds": [2.0, 4.0]})).tolist()
        [True, False]
        """
        answer = self.rule(known, offers) if self.rule else np.ones(offers.height, bool)
        if isinstance(answer, pl.Expr):
            answer = offers.with_columns(answer.fill_null(False).alias("_"))["_"]
        mask = np.asarray(answer)
        if mask.dtype != bool or mask.shape != (offers.height,):
            raise SettingError("A strategy's rule must give one true or false for each offer.")
        return mask

    def __str__(self) -> str:
        fees = {name: self.commission_at(name) for name in self.bookmakers}
        named = (f"{name} (less {fee * 100:g}%)" if fee else name for name, fee in fees.items())
        where = ", ".join(named) or "any bookmaker"
        markets = "all markets" if ALL in self.markets else ", ".join(self.markets)
        return (
            f"{markets} at {where}{', backing or laying' * self.lay}, from an edge of "
            f"{self.threshold * 100:g}% and up to odds of {self.max_odds:g}; {self.stakes}"
        ) + ("; with a rule of your own" if self.rule else "")


def as_strategy(given: Strategy | None) -> Strategy:
    if given is not None and not isinstance(given, Strategy):
        raise SettingError(f"Pass a Strategy, such as Strategy(threshold=0.04), not {given!r}.")
    return given or Strategy()


def names(given: str | Iterable[str]) -> list[str]:
    """A list, or text with commas as on the command line."""
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return list(given)


EVERY_PRICE = Strategy(markets=(ALL,), lay=True)
