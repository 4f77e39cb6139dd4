"""The forecast that users hold: grids, their prices and their tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreline.errors import SettingError
from scoreline.families import LowScoreDependence, rho_range
from scoreline.families.base import MAX_RATE
from scoreline.forecast.periods import TimedGrids
from scoreline.forecast.price_list import price_list
from scoreline.forecast.tables import summary
from scoreline.forecast.tilt import Tilt
from scoreline.process.state import MatchState


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(TimedGrids):
    """The probability of every score in a batch of matches, and the prices that follow.

    Get one from `Fit.predict` or `Forecast.from_rates`. Every method answers for the whole
    batch, with one entry or row for each match. Index it as an array to pick matches.

    Parameters
    ----------
    family : Family
        The distribution of a score.
    rates : ndarray of shape (2, matches)
        Home and away goal rates. With `log_rate_covariance`, their medians.
    shape : ndarray of shape (shapes, matches)
        The family's shape parameters, such as ρ.
    log_rate_covariance : ndarray of shape (3, matches), optional
        The variances of the two log rates, then their covariance. Grids average over this
        uncertainty.
    fixtures : polars.DataFrame, optional
        The matches, a row each.
    newcomer : ndarray of shape (2, matches), optional
        Which sides have no results, and are rated on the promoted-team prior alone.
    tilt : Tilt, optional
        Factors that make the grids agree with quoted prices, as `Blend` sets them.
    state : MatchState, optional
        Where each match stands, as `live` sets it.
    period : str, default "full-time"
        The goals that the grids count, as `in_period` sets it.

    Examples
    --------
    >>> import scoreline as sl
    >>> fit = sl.DixonColes().fit(sl.sample())
    >>> forecast = fit.predict(["Arsenal", "Everton"], ["Chelsea", "Watford"])
    >>> forecast.outcomes().shape
    (2, 3)
    >>> forecast[1].fixtures["home"].to_list()
    ['Everton']
    """

    @classmethod
    def from_rates(cls, home: ArrayLike, away: ArrayLike, rho: ArrayLike = 0.0) -> "Forecast":
        """Dixon-Coles grids for goal rates and a ρ of your own.

        Parameters
        ----------
        home, away : float or array_like
            Expected goals, above 0 and at most 50: one figure, or one for each match.
        rho : float or array_like, default 0
            The dependence between low scores. A negative ρ adds to 0-0 and 1-1; 0 is independent
            Poisson. A ρ that gives a negative probability is refused.

        Returns
        -------
        Forecast
            One match for each pair of rates.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Forecast.from_rates(1.5, 1.0, rho=-0.1).outcomes().round(3)
        array([[0.476, 0.284, 0.24 ]])
        """
        try:
            given = np.array(np.broadcast_arrays(*np.atleast_1d(home, away, rho)), np.float64)
        except (TypeError, ValueError):
            raise SettingError("Rates and rho are numbers: one, or one for each match.") from None
        rates, shape = given[:2], given[2:]
        if given.ndim != 2 or not np.all((rates > 0) & (rates <= MAX_RATE)):
            raise SettingError(f"Goal rates are numbers above 0 and at most {MAX_RATE:g}.")
        low, high = rho_range(rates)
        for i in np.flatnonzero(~((shape[0] >= low) & (shape[0] <= high)))[:1]:
            raise SettingError(
                f"ρ = {shape[0, i]:g} gives a negative probability at rates {rates[0, i]:g} and "
                f"{rates[1, i]:g}. There, rho must lie between {low[i]:.4f} and {high[i]:.4f}."
            )
        return cls(LowScoreDependence(), rates, shape)

    @classmethod
    def concat(
        cls, parts: Sequence["Forecast"], fixtures: pl.DataFrame | None = None
    ) -> "Forecast":
        """Join forecasts of one family into one batch.

        Parameters
        ----------
        parts : sequence of Forecast
            The forecasts, in order.
        fixtures : polars.DataFrame, optional
            The matches of the whole batch. By default, those of the parts.

        Returns
        -------
        Forecast
            The matches of every part.

        Examples
        --------
        >>> import scoreline as sl
        >>> parts = [sl.Forecast.from_rates(1.5, 1.0), sl.Forecast.from_rates(0.9, 1.2)]
        >>> sl.Forecast.concat(parts).home_rate
        array([1.5, 0.9])
        """
        if len({(part.family, part.period) for part in parts}) != 1:
            raise SettingError("Only forecasts of one family, and of one period, can be joined.")
        state = None
        if any(part.state is not None for part in parts):
            state = MatchState.concat([p.state or MatchState.kickoff(len(p)) for p in parts])
        covariance = None
        if any(part.log_rate_covariance is not None for part in parts):
            given = ((len(part), part.log_rate_covariance) for part in parts)
            covariance = np.hstack([np.zeros((3, n)) if c is None else c for n, c in given])
        frames = [part.fixtures for part in parts if part.fixtures is not None]
        if fixtures is None and len(frames) == len(parts):
            fixtures = pl.concat(frames, how="diagonal_relaxed")
        return cls(
            parts[0].family,
            np.hstack([part.rates for part in parts]),
            np.hstack([part.shape for part in parts]),
            covariance,
            fixtures,
            np.hstack(
                [np.zeros((2, len(p)), bool) if p.newcomer is None else p.newcomer for p in parts]
            ),
            Tilt.concat([part.tilt for part in parts], [len(part) for part in parts]),
            state,
            parts[0].period,
        )

    def to_frame(self) -> pl.DataFrame:
        """The table that the `predict` command prints.

        Returns
        -------
        polars.DataFrame
            A row for each match: the fixture, `home_rate` and `away_rate`, `p_` and `odds_` for
            each result, `fair_handicap`, `fair_total`, `p_over_2_5`, `p_both_score`, the three
            likeliest scores, and which sides are newcomers.

        Examples
        --------
        >>> import scoreline as sl
        >>> table = sl.Forecast.from_rates(1.6, 0.9).to_frame()
        >>> table.select("fair_handicap", "fair_total", "score_1").row(0)
        (-0.75, 2.25, '1-0')
        """
        return summary(self)

    def prices(self) -> pl.DataFrame:
        """Every market of a single match. For a batch, pick the match first: `forecast[0]`.

        Returns
        -------
        polars.DataFrame
            A row for each selection: `market`, `selection`, `line`, `probability`, `fair_odds`, and
            the expected shares of the stake `won` and `lost`. In play, selections that are already
            decided are left out.

        Examples
        --------
        >>> import scoreline as sl
        >>> prices = sl.Forecast.from_rates(1.5, 1.0).prices()
        >>> prices.filter(market="1X2")["fair_odds"].round(2).to_list()
        [2.05, 3.85, 3.96]
        """
        return price_list(self)

    def __repr__(self) -> str:
        matches = "1 match" if len(self) == 1 else f"{len(self):,} matches"
        about = [self.family.name, *["in play"] * (self.state is not None), self.period]
        about = about[:-1] if self.period == "full-time" else about
        return f"Forecast of {matches} ({', '.join(about)})\n{self[:10].to_frame()}"

    def _repr_html_(self) -> str:
        from scoreline.display.notebook import MOST_ROWS, notebook_table

        hidden = r"^(competition|.*newcomer|p_score_.|score_[23]|p_over.*|p_both.*)$"
        frame = self[:MOST_ROWS].to_frame().select(pl.exclude(hidden))
        return notebook_table(frame, rows=len(self))
