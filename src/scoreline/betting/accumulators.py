"""Accumulators across matches. Each leg multiplies the money that the others return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from scoreline.errors import SettingError
from scoreline.forecast import Forecast
from scoreline.markets import Market
from scoreline.odds.formats import checked_odds
from scoreline.odds.picks import checked_picks, expected_shares

MOST_LEGS = 30
SAME_MATCH = (
    "Two legs are on one match, so their odds do not multiply. Make them one leg, joined by &."
)


@dataclass(frozen=True, eq=False)
class Accumulator:
    """An accumulator's price by a forecast. Its matches are taken as independent.

    Attributes
    ----------
    legs : polars.DataFrame
        Each leg's `match`, `bet`, `odds`, `fair_odds` and `edge`.
    odds : float
        The product of the legs' odds.
    fair_odds : float
        The product of their fair odds.
    edge : float
        The expected profit on a stake of one, with pushes and half wins exact.

    Examples
    --------
    >>> import scoreline as sl
    >>> forecast = sl.Forecast.from_rates([1.7, 1.1], [1.0, 1.3])
    >>> sl.accumulator(forecast, [(0, sl.Result("home"), 2), (1, sl.Result("away"), 2.5)]).odds
    5.0
    """

    legs: pl.DataFrame
    odds: float
    fair_odds: float
    edge: float

    def __repr__(self) -> str:
        return (
            f"{self.legs.height} legs at {self.odds:.2f}: fair odds {self.fair_odds:.2f}, "
            f"edge {self.edge:+.1%}"
        )


def accumulator(forecast: Forecast, legs: Sequence[tuple[int, Market, Any]]) -> Accumulator:
    """Price an accumulator.

    Parameters
    ----------
    forecast : Forecast
        Of its matches.
    legs : list of (int, Market, odds)
        Each leg's position in the forecast, selection and odds. A match has one leg at most: join
        two selections on it with `&`, and they are priced jointly.

    Returns
    -------
    Accumulator
        Its odds, fair odds and edge, and those of each leg.

    Examples
    --------
    >>> import scoreline as sl
    >>> forecast = sl.Forecast.from_rates([1.7, 1.1], [1.0, 1.3])
    >>> legs = [(0, sl.AsianHandicap("home", -0.75), 2.25), (1, sl.Total("under", 2.5), "4/5")]
    >>> sl.accumulator(forecast, legs)
    2 legs at 4.05: fair odds 3.70, edge +8.5%
    """
    if not 0 < len(legs) <= MOST_LEGS:
        raise SettingError(f"An accumulator has from 1 to {MOST_LEGS} legs.")
    picks, typed = checked_picks(forecast, legs)
    matches = [f"match {row}" for row in picks.row]
    if forecast.fixtures is not None and "home" in forecast.fixtures:
        pairs = forecast.fixtures["home", "away"][picks.row].rows()
        matches = [f"{home} v {away}" for home, away in pairs]
    if len(set(matches)) < len(legs):
        raise SettingError(SAME_MATCH)
    odds = np.array([checked_odds(one) for one in typed])
    won, lost = expected_shares(forecast, picks)
    with np.errstate(divide="ignore", invalid="ignore"):
        fair, edge = 1 + lost / won, won * (odds - 1) - lost
    figures = {"odds": odds, "fair_odds": fair, "edge": edge}
    frame = pl.DataFrame({"match": matches, "bet": [str(leg[1]) for leg in legs], **figures})
    return Accumulator(frame, float(odds.prod()), float(fair.prod()), float((1 + edge).prod() - 1))
