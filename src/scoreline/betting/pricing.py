"""Offers priced by a model's forecasts or by the sharp book, and the payoffs that stakes need."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.betting.count_models import PRICEABLE, models_by_count
from scoreline.betting.fair import FairBooks
from scoreline.betting.offers import LONE_EDGE, net_odds, with_edges
from scoreline.betting.selections import MAIN, picks
from scoreline.betting.settlement import HOME_LINE, NETTED
from scoreline.betting.stakes import KellyBets
from scoreline.evaluation.adapters import OutcomesOnly
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.labels import distinct_rows
from scoreline.markets.catalogue import GOALS
from scoreline.models.base import Model
from scoreline.odds.picks import expected_shares, states

SHARP = "sharp"  # in place of a model: the probabilities are the sharp book's


# Which of some matches a model can forecast, each at its `moment`, and their forecast if any.
Forecaster = Callable[[Model, pl.DataFrame], tuple[Bools, Forecast | None]]


class Forecasts(NamedTuple):
    """One count's forecasts. `asked` has the match and `moment` of each."""

    model: Model | str
    asked: pl.DataFrame
    forecast: Forecast


@dataclass(frozen=True)
class PricedOffers:
    """Offers with their edges. `row` is each one's match in the forecast of its count, or −1."""

    offers: pl.DataFrame
    forecasts: dict[str, Forecasts]  # by count. One with no forecast is left out
    unforecast: int = 0  # offers left out, because no model could forecast their match

    @classmethod
    def by_model(
        cls, offers: pl.DataFrame, matches: pl.DataFrame, model: Model, forecaster: Forecaster
    ) -> "PricedOffers":
        parts, forecasts, unforecast = [], {}, 0
        for of, its_model in models_by_count(model, offers["of"].unique().to_list()).items():
            some = offers.filter(of=of) if of == GOALS else offers.filter(PRICEABLE, of=of)
            asked, row = match_moments(some, matches)
            able, forecast = np.zeros(0, bool), None
            if asked.height:
                able, forecast = forecaster(its_model, asked)
            unforecast += int((~able[row]).sum())
            some = some.with_columns(row=(able.cumsum() - 1)[row]).filter(able[row])
            if forecast is None:
                parts.append(with_edges(some, np.zeros(0), np.zeros(0)))
                continue
            if isinstance(forecast.family, OutcomesOnly):
                some = some.filter(**MAIN[0]._asdict())
            shares = expected_shares(forecast, picks(some, some["row"].to_numpy()))
            parts.append(with_edges(some, *shares))
            forecasts[of] = Forecasts(its_model, asked.filter(able), forecast)
        return cls(pl.concat(parts), forecasts, unforecast)

    @classmethod
    def by_sharp(
        cls,
        offers: pl.DataFrame,
        matches: pl.DataFrame,
        history: History,
        max_age: float,
        least_edge: float = 0.0,
    ) -> "PricedOffers":
        """An offer has no edge where the sharp book is missing or stale, or is the offer's own.

        Allowing for pushes moves an edge towards zero and needs a grid. So it is done only for the
        offers that reach a positive `least_edge` without it.
        """
        asked, row = match_moments(offers, matches)
        fair = FairBooks.at(history, asked, max_age)
        keyed = offers.with_columns(row=row)

        def shares(some: pl.DataFrame, pushes: bool) -> Floats:
            sharp = fair.shares(some, pushes=pushes)
            own = (sharp["bookmaker"] == some["bookmaker"]).fill_null(False).to_numpy()
            return np.where(own, np.nan, sharp.select("won", "lost").to_numpy().T)

        if least_edge > 0:
            found = shares(keyed, False)
            edges = with_edges(offers, *found)["edge"].to_numpy()
            at = np.flatnonzero(edges >= min(least_edge, LONE_EDGE) - 1e-9)
        else:
            found, at = np.zeros((2, offers.height)), np.arange(offers.height)
        keys, rows = np.unique(row[at]), np.full(asked.height, -1)
        made, forecast = fair.grids(keys)
        rows[keys[made >= 0]], forecast = np.arange((made >= 0).sum()), forecast[made[made >= 0]]
        found[:, at] = shares(keyed[at], True)
        offers = offers.with_columns(row=np.where(offers["of"] == GOALS, rows[row], -1))
        forecasts = {GOALS: Forecasts(SHARP, asked.filter(rows >= 0), forecast)}
        return cls(with_edges(offers, *found), forecasts)

    def returns(self, bets: pl.DataFrame) -> KellyBets:
        """What bets may pay, for Kelly.

        The bets come in order of moment and match, and keep it. A grid fitted to sharp books
        misses each a little, so winnings are scaled until a bet's edge on the grid is its own.
        """
        rows = bets["row"].to_numpy()
        gridless = np.flatnonzero(rows < 0)
        found = []
        for of, (_, _, forecast) in self.forecasts.items():
            at = np.flatnonzero((bets["of"] == of).to_numpy() & (rows >= 0))
            found.append((at, states(forecast, picks(bets[at], rows[at]))))
        width = max([3, *(part.chances.shape[1] for _, part in found)])
        chances, won, lost = np.zeros((3, bets.height, width))
        for at, part in found:
            used = slice(0, part.chances.shape[1])
            chances[at, used] = part.chances[part.match]
            won[at, used], lost[at, used] = part.won, part.lost
        p_win, p_lose, odds = bets.select("p_win", "p_lose", net_odds()).to_numpy().T
        # A lone two-way book gives no grid: its bet wins, loses or is returned, by itself.
        chances[gridless, :3] = np.array([p_win, p_lose, 1 - p_win - p_lose]).T[gridless]
        won[gridless, 0] = lost[gridless, 1] = 1
        payout = p_win * (odds - 1) - p_lose + np.vecdot(chances, lost)
        winnings = payout / np.maximum(np.vecdot(chances, won), 1e-300)
        # A match's goals, corners and cards are taken as independent.
        counted = bets["of"].to_physical().to_numpy().astype(np.int64)
        first = (np.diff([rows, counted], prepend=-1) != 0).any(axis=0) | (rows < 0)
        commission = bets["commission"].to_numpy()
        market: Ints = np.arange(bets.height)
        if commission.any():
            market = distinct_rows(bets.with_columns(line=HOME_LINE).select(NETTED))[1]
        returns = won * winnings[:, None] - lost
        return KellyBets(chances[first], returns, first.cumsum() - 1, commission, market)


def match_moments(offers: pl.DataFrame, matches: pl.DataFrame) -> tuple[pl.DataFrame, Ints]:
    """The distinct (match, moment) pairs in order, as rows of `matches`; and each offer's."""
    match = offers["match_id"].to_numpy().astype(np.int64)
    moments, at = np.unique(offers["moment"].to_physical().to_numpy(), return_inverse=True)
    _, first, row = np.unique(match * len(moments) + at, return_index=True, return_inverse=True)
    pairs = offers.select("match_id", "moment")[first]
    asked = pairs.join(matches.drop("moment", strict=False), on="match_id", maintain_order="left")
    return asked.select(pl.exclude("moment"), "moment"), row
