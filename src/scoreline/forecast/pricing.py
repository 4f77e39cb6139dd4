"""Prices from grids: a market's payoff on each score, weighted by that score's probability."""

from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from scoreline.arrays import Floats
from scoreline.errors import SettingError
from scoreline.families import IndependentPoisson
from scoreline.forecast import timed
from scoreline.forecast.grids import Grids
from scoreline.forecast.payoffs import Selections, selections
from scoreline.markets import OUTCOMES, AsianHandicap, Market, Result, Total, profit
from scoreline.markets.base import FULL_TIME, check_market

_RESULTS = tuple(Result(side) for side in OUTCOMES)


class PricedGrids(Grids):
    """Grids that price any market."""

    def shares(self, markets: Sequence[Market]) -> tuple[Floats, Floats]:
        """The expected shares of a stake that are won and lost. The rest is returned.

        Parameters
        ----------
        markets : sequence of Market
            The selections. All are priced in one pass over the grids.

        Returns
        -------
        won, lost : ndarray of shape (matches, markets)
            Without pushes or half wins, the probabilities of winning and of losing.

        Examples
        --------
        >>> import scoreline as sl
        >>> won, lost = sl.Forecast.from_rates(1.5, 1.0).shares([sl.DrawNoBet("home")])
        >>> won.round(3), lost.round(3)
        (array([[0.488]]), array([[0.252]]))
        """
        plain: dict[Market, int] = {}
        columns = []
        for market in markets if isinstance(markets, Iterable) else [markets]:
            check_market(market)
            kinds, which = market.distinct()
            if which is not None and len(which) != len(self):
                raise SettingError(f"{len(which)} lines were given for {len(self)} matches.")
            at = [plain.setdefault(kind, len(plain)) for kind in kinds]
            columns.append(at[0] if which is None else np.array(at, dtype=np.intp)[which])
        expected = self._expected(selections(tuple(plain)))
        won, lost = np.empty((2, len(self), len(columns)))
        for j, column in enumerate(columns):
            every = slice(None) if isinstance(column, int) else np.arange(len(self))
            won[:, j], lost[:, j] = expected[every, 2 * column], expected[every, 2 * column + 1]
        return won, lost

    def probabilities(self, markets: Sequence[Market]) -> Floats:
        """The probabilities of several selections, in one pass over the grids.

        Parameters
        ----------
        markets : sequence of Market
            The selections.

        Returns
        -------
        ndarray of shape (matches, markets)
            One over the fair odds. Pushes are left out.

        Examples
        --------
        >>> import scoreline as sl
        >>> markets = [sl.Total("over", 2.5), sl.BothTeamsToScore()]
        >>> sl.Forecast.from_rates(1.5, 1.0).probabilities(markets).round(3)
        array([[0.456, 0.491]])
        """
        won, lost = self.shares(markets)
        with np.errstate(invalid="ignore"):  # a bet that is certain to push has no odds
            return won / (won + lost)

    def probability(self, market: Market) -> Floats:
        """The probability of one selection.

        Parameters
        ----------
        market : Market
            The selection.

        Returns
        -------
        ndarray of shape (matches,)
            One over the fair odds. Where a bet can push, it is the chance of a win given no push.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(1.5, 1.0).probability(sl.Total("over", 2.5)).round(3)
        array([0.456])
        """
        return self.probabilities([market])[:, 0]

    def fair_odds(self, market: Market) -> Floats:
        """The decimal odds at which a bet breaks even, pushes and half wins allowed for.

        Parameters
        ----------
        market : Market
            The selection.

        Returns
        -------
        ndarray of shape (matches,)
            1 + share lost / share won. Infinite for a bet that cannot win.

        Examples
        --------
        >>> import scoreline as sl
        >>> forecast = sl.Forecast.from_rates(2.2425, 1.188, rho=-0.1)
        >>> forecast.fair_odds(sl.AsianHandicap("home", -0.25)).round(4)
        array([1.4811])
        """
        with np.errstate(divide="ignore"):
            return 1 / self.probability(market)

    def edge(self, market: Market, odds: ArrayLike) -> Floats:
        """The expected profit per unit staked.

        Parameters
        ----------
        market : Market
            The selection.
        odds : float or array_like
            The decimal odds on offer: one price, or one for each match.

        Returns
        -------
        ndarray of shape (matches,)
            0.04 is an expected profit of 4% of the stake.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(1.5, 1.0).edge(sl.Result("home"), odds=2.2).round(3)
        array([0.073])
        """
        won, lost = self.shares([market])
        return profit(won[:, 0], lost[:, 0], odds)

    def outcomes(self) -> Floats:
        """The probabilities of a home win, a draw and an away win.

        Returns
        -------
        ndarray of shape (matches, 3)
            Each row sums to 1.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(1.5, 1.0).outcomes().round(3)
        array([[0.488, 0.26 , 0.252]])
        """
        return self._expected(selections(_RESULTS), 2)

    def expected_points(self) -> Floats:
        """Each side's expected points, at three for a win and one for a draw.

        Returns
        -------
        ndarray of shape (matches, 2)
            Home, then away.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(1.5, 1.0).expected_points().round(2)
        array([[1.72, 1.02]])
        """
        points: Floats = np.array([[3.0, 0.0], [1.0, 1.0], [0.0, 3.0]])
        return self.outcomes() @ points

    def fair_handicap(self) -> Floats:
        """The home side's Asian handicap that is nearest to even money.

        Returns
        -------
        ndarray of shape (matches,)
            Multiples of 0.25, negative where the home side is the favourite.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(2.0, 1.0).fair_handicap()
        array([-1.])
        """
        return self._even_line(AsianHandicap, "home", self.away_rate - self.home_rate, -np.inf)

    def fair_total(self) -> Floats:
        """The line for total goals that is nearest to even money.

        Returns
        -------
        ndarray of shape (matches,)
            Multiples of 0.25.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(2.0, 1.0).fair_total()
        array([2.75])
        """
        return self._even_line(Total, "over", self.home_rate + self.away_rate, 0.25)

    def _expected(self, asked: Selections, every: int = 1) -> Floats:
        """[match, market × (won, lost)], or the shares won alone if `every` is 2."""
        expected = np.empty((len(self), 2 * len(asked.markets) // every))
        if not expected.size:
            return expected
        own = self.log_rate_covariance is None and self.tilt is None and not self._timed
        if asked.plain and own and type(self.family).grid is IndependentPoisson.grid:
            family = cast(IndependentPoisson, self.family)
            width = family.width(self.rates, self.shape)
            paid = asked.table(width, (FULL_TIME,))[::every]
            return family.expected(self.rates, self.shape, width, paid)
        if asked.plain:
            for rows, grid in self.chunks():
                width = grid.shape[1]
                cells = grid.reshape(-1, 1, width * width)
                np.vecdot(cells, asked.table(width, (FULL_TIME,))[::every], out=expected[rows])
            return expected
        if self.period != FULL_TIME:
            raise SettingError(
                f"This forecast is of the {self.period} goals alone. Price a market that has a "
                "period, or asks who scores first, on the forecast of the whole match."
            )
        for rows in self._slices():
            paths = self._paths(rows)
            for group in asked.groups():
                expected[rows, group.columns] = timed.expected(paths, group)
        return expected

    def _even_line(
        self, market: type[AsianHandicap | Total], side: str, mean: Floats, least: float
    ) -> Floats:
        lines = np.maximum(np.round(mean * 4)[:, None] / 4 + np.arange(-3, 4) / 4, least)
        chances = self.probabilities([market(side, line) for line in lines.T])
        nearest = np.abs(np.nan_to_num(chances, nan=0.5) - 0.5).argmin(axis=1)
        return np.asarray(lines[np.arange(len(self)), nearest] + 0.0)  # no negative zero
