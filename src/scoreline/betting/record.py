"""The return, CLV and risk of a list of bets."""

from dataclasses import dataclass
from functools import cached_property
from math import nan, sqrt
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.betting.bankroll import RUIN, falls, risk_of_ruin
from scoreline.betting.selections import MARKET_NAME, by_market
from scoreline.betting.significance import Mean, bets_needed, mean_by_day
from scoreline.errors import SettingError

_BANDS = (0.0, 0.02, 0.04, 0.06, 0.1, 0.2)
_BAND_NAMES = ("under 0%", "0–2%", "2–4%", "4–6%", "6–10%", "10–20%", "20% and over")
_WORST_CLV = 0.05  # the quantile at which a bet with no close is counted


@dataclass(frozen=True, eq=False)
class Record:
    """The return, CLV and risk of a list of bets.

    `bets` has at least `date`, `stake`, `gain`, `profit`, `outcome` and `clv`. Void and open bets
    count in no figure, and nor do paper bets marked `late`. A lay bet weighs as its `liability`.

    Parameters
    ----------
    bets : polars.DataFrame
        A row for each bet.
    bankroll : float
        The money before the first bet.
    compound : bool
        Whether the stakes followed the bankroll.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> result = sl.bet_backtest("sharp", history)
    >>> sl.Record(result.bets.filter(market="1x2")).no_close
    0
    """

    bets: pl.DataFrame
    bankroll: float = 1000.0
    compound: bool = False

    @cached_property
    def settled(self) -> pl.DataFrame:
        """The bets that count: not void, open or late."""
        outcome = self.bets["outcome"]
        aside = (outcome == "void") | (outcome == "open") | self._late
        return self.bets.filter(~aside) if aside.any() else self.bets

    @property
    def _late(self) -> pl.Series:
        none = pl.repeat(False, self.bets.height, eager=True)
        return self.bets.get_column("late", default=none)

    @cached_property
    def _day(self) -> Ints:
        return self.settled["date"].to_physical().to_numpy()

    @property
    def _risked(self) -> pl.Series:
        """The stakes. That of a lay bet is its liability."""
        return self.settled.get_column("liability", default=self.settled["stake"])

    def _mean(self, values: Floats) -> Mean:
        return mean_by_day(values, self._day, self._risked.to_numpy(), least=-1)

    @cached_property
    def returns(self) -> Mean:
        """Profit over stakes."""
        return self._mean(self.settled["gain"].to_numpy())

    @cached_property
    def level_returns(self) -> Mean:
        """The return had every stake been the same."""
        return mean_by_day(self.settled["gain"].to_numpy(), self._day, least=-1)

    @cached_property
    def _counted_clv(self) -> Floats:
        """Each bet's CLV. One with no close counts among the worst, unless none has one."""
        clv: Floats = self.settled["clv"].to_numpy()
        missing = np.isnan(clv)
        if missing.all() or not missing.any():
            return clv
        return np.where(missing, min(0.0, float(np.quantile(clv[~missing], _WORST_CLV))), clv)

    @cached_property
    def clv(self) -> Mean:
        """Closing-line value, weighted by stake. A bet with no close counts among the worst."""
        return self._mean(self._counted_clv)

    @property
    def no_close(self) -> int:
        """How many settled bets have no closing price."""
        return self.settled["clv"].null_count()

    @cached_property
    def shortfall(self) -> Mean:
        """The real return less the CLV, weighted by stake, on the bets with a close."""
        gap = (self.settled["gain"] - self.settled["clv"]).to_numpy()
        known = ~np.isnan(gap)
        return mean_by_day(gap[known], self._day[known], self._risked.to_numpy()[known])

    @cached_property
    def path(self) -> pl.DataFrame:
        """By match day: the bankroll after it, its fall from the peak, and the CLV so far."""
        clv = pl.Series(self._counted_clv, nan_to_null=True)
        days = (
            self.settled.with_columns(clv=clv, stake=self._risked)
            .group_by("date")
            .agg(
                pl.col("profit").sum(),
                bets=pl.len(),
                staked=pl.col("stake").sum(),
                expected=(pl.col("clv") * pl.col("stake")).sum(),
            )
        )
        expected = pl.col("expected").cum_sum()
        days = days.sort("date").select(
            "date",
            "bets",
            "staked",
            "profit",
            bankroll=self.bankroll + pl.col("profit").cum_sum(),
            expected_bankroll=self.bankroll + expected,
            clv=pl.when(clv.count() > 0).then(expected / pl.col("staked").cum_sum()),
        )
        return days.with_columns(drawdown=falls(np.append(self.bankroll, days["bankroll"]))[1:])

    @property
    def drawdown(self) -> float:
        """The bankroll's largest fall from a peak, as a share of that peak."""
        return float(self.path["drawdown"].to_numpy().max(initial=0.0))

    @property
    def ruined(self) -> bool:
        """Whether the bankroll ever fell to half of what it started with."""
        return bool((self.path["bankroll"] <= (1 - RUIN) * self.bankroll).any())

    @cached_property
    def risk_of_ruin(self) -> float:
        """The chance of losing half the bankroll in a rerun at the same stakes.

        The true edge is taken as the CLV, or as the top of the return's interval if that is lower.
        """
        if self.settled.is_empty():
            return nan
        profit, staked, after = self.path.select("profit", "staked", "bankroll").to_numpy().T
        base = after - profit if self.compound else self.bankroll
        changes, shares = profit / base, staked / base
        edge = float(np.fmin(np.nan_to_num(self.clv.mean), self.returns.high))
        return risk_of_ruin(changes + shares * (edge - changes.sum() / shares.sum()), self.compound)

    def bets_needed(self, by: str = "return") -> int | None:
        """How many bets would show an edge the size of the CLV four times in five.

        Parameters
        ----------
        by : {"return", "clv"}
            The measure that is to show it.

        Returns
        -------
        int or None
            None where there is no edge.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> result = sl.bet_backtest("sharp", history)
        >>> result.bets_needed("clv") < result.bets_needed("return")
        True
        """
        noise = self.clv if by == "clv" else self.level_returns
        edge = self.returns.mean if np.isnan(self.clv.mean) else self.clv.mean
        return bets_needed(edge, noise.se * sqrt(self.settled.height))

    def figures(self) -> dict[str, Any]:
        """The count, stakes and profit, and the return and CLV with their intervals.

        Returns
        -------
        dict
            By the names of `summary`'s first columns.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> result = sl.bet_backtest("sharp", history)
        >>> result.figures()["bets"] == result.settled.height
        True
        """
        returns, clv = self.returns, self.clv
        return {
            "bets": self.settled.height,
            "staked": float(self._risked.sum()),
            "profit": float(self.settled["profit"].sum()),
            **dict(zip(("return", "return_low", "return_high"), returns[:3], strict=True)),
            **dict(zip(("clv", "clv_low", "clv_high"), clv[:3], strict=True)),
            "no_close": self.no_close,
        }

    def summary(self) -> pl.DataFrame:
        """The figures, with the bankroll, drawdown, risk of ruin and bets needed.

        Returns
        -------
        polars.DataFrame
            One row.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> result = sl.bet_backtest("sharp", history)
        >>> result.summary().columns[:4]
        ['bets', 'staked', 'profit', 'return']
        """
        more = {
            "match_days": self.returns.days,
            "level_return": self.level_returns.mean,
            "void_or_open": self.bets.height - self.settled.height,
            "bankroll": self.bankroll + float(self.settled["profit"].sum()),
            "drawdown": self.drawdown,
            "risk_of_ruin": self.risk_of_ruin,
            "bets_needed": self.bets_needed(),
            "bets_needed_by_clv": self.bets_needed("clv"),
        }
        counts = dict.fromkeys(("bets_needed", "bets_needed_by_clv"), pl.Int64)
        return pl.DataFrame([self.figures() | more], schema_overrides=counts).fill_nan(None)

    def by(self, column: str) -> pl.DataFrame:
        """The figures for each group of bets.

        Parameters
        ----------
        column : str
            "edge" for bands of the edge, or any column of `bets`, such as "season" or "market".

        Returns
        -------
        polars.DataFrame
            A row for each group.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> result = sl.bet_backtest("sharp", history)
        >>> result.by("market")["market"].to_list()
        ['1x2', 'total', 'handicap']
        """
        if column not in self.bets.columns:
            raise SettingError(
                f"Bets have no column {column!r}. They have: {', '.join(self.bets.columns)}."
            )
        bets = self.settled
        if column == "market" and "period" in bets.columns:
            order = np.concatenate([np.zeros(0, np.int64), *by_market(bets).values()])
            bets = bets[order].with_columns(market=MARKET_NAME)
        else:
            bets = bets.sort(column, maintain_order=True)
        if column == "edge":
            band = np.searchsorted(_BANDS, bets["edge"].to_numpy(), "right")
            bets = bets.with_columns(edge=pl.Series(_BAND_NAMES).gather(band))
        parts = bets.partition_by(column, as_dict=True, maintain_order=True)
        rows = [{column: key} | Record(part).figures() for (key,), part in parts.items()]
        empty = pl.DataFrame([{column: ""} | self.figures()]).clear()
        return pl.DataFrame(rows).fill_nan(None) if rows else empty

    def lines(self) -> list[str]:
        """The summary in words.

        Returns
        -------
        list of str
            A line for each figure.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> result = sl.bet_backtest("sharp", history)
        >>> [line.split()[0] for line in result.lines()]
        ['Bets', 'Return', 'CLV', 'Bankroll', 'Ruin', 'Luck']
        """
        count, aside = self.settled.height, self.bets.height - self.settled.height
        late = int(self._late.sum())
        void = f"; void or open: {aside - late:,}" if aside > late else ""
        void += f"; entered after kick-off, and not counted: {late:,}" if late else ""
        if not count:
            return [f"No settled bets{void}."]
        figures, closes = self.figures(), self.settled["close_bookmaker"].drop_nulls()
        used = closes.value_counts().sort("count", "close_bookmaker", descending=True)
        against = ", ".join(f"{name} ({n:,})" for name, n in used.rows())
        clv = f"{self.clv} against the close of {against}" if against else "no bet has a close"
        if against and self.no_close:
            clv += f"; {self.no_close:,} with no close count as among the worst"
        needed, by_clv = self.bets_needed(), self.bets_needed("clv")
        luck = "there is no edge to tell apart from luck"
        if needed:
            luck = f"about {needed:,} bets would tell this edge from luck by the return"
            luck += f", and {by_clv:,} by CLV" if by_clv else ""
        ruin = f"{self.risk_of_ruin:.0%}" if self.risk_of_ruin >= 0.01 else "under 1%"
        days = self.returns.days
        rows = {
            "Bets": f"{count:,} on {days:,} match day{'s' * (days > 1)}{void}",
            "Return": f"{self.returns}: {figures['profit']:+,.2f} on {figures['staked']:,.2f}"
            + (f"; at level stakes {self.level_returns}" if self.compound else ""),
            "CLV": clv,
            "Bankroll": f"{self.bankroll:,.2f} to {self.bankroll + figures['profit']:,.2f}; "
            f"largest drawdown {self.drawdown:.1%}",
            "Ruin": "half the bankroll was lost; " * self.ruined
            + f"{ruin} chance of losing half the bankroll in a rerun",
            "Luck": luck,
        }
        return [f"{name:<9} {text}" for name, text in rows.items()]

    def __repr__(self) -> str:
        return "\n".join(self.lines())
