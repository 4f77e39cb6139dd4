"""The current offers priced by a model, with its team news, or by the sharp book."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from scoreline.analysis.current_prices import CurrentPrices
from scoreline.analysis.fixtures import counted, forecastable
from scoreline.arrays import Bools
from scoreline.betting.period import no_offers
from scoreline.betting.pricing import PricedOffers
from scoreline.errors import DataError, SettingError
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import GOALS, count_of, has_count, in_words, need_goals
from scoreline.models.base import Model
from scoreline.teams import resolve

News = tuple[str, str, float]  # a team, "attack" or "defence", and the change


def team_news(history: History, model: Model | str, **sides: Mapping[str, float]) -> list[News]:
    if not all(isinstance(changes, Mapping) for changes in sides.values()):
        raise SettingError('Give team news by team, as in attack={"Arsenal": -0.1}.')
    if isinstance(model, str) and any(sides.values()):
        raise SettingError("Team news adjusts a model, and the sharp price has none. Name a model.")
    if any(sides.values()):
        need_goals(model, "Team news")
    return [
        (resolve(team, history.teams), side, change)
        for side, changes in sides.items()
        for team, change in changes.items()
    ]


def priced_offers(
    prices: CurrentPrices, model: Model | str, news: list[News]
) -> tuple[PricedOffers, list[str]]:
    """With notes on what was left out, and on the forecasts."""
    history, fixtures, offers = prices.known, prices.fixtures, prices.offers
    notes = [f"Passed over: outlying prices ({prices.outlying:,})."] * bool(prices.outlying)
    if fixtures.is_empty():
        notes.append(
            "There are no coming fixtures. Add a fixtures file, or look back with --as-of."
        )
    elif offers.is_empty():
        theirs = pl.col("match_id").is_in(fixtures["match_id"].implode())
        notes.append(
            no_offers(history, prices.strategy, theirs)
            if history.prices.filter(theirs).height
            else "No coming fixture has a price yet. Add a file of odds, or choose another --as-of."
        )
    if isinstance(model, str):
        return prices.by_sharp(), notes

    def forecast(one: Model, asked: pl.DataFrame) -> tuple[Bools, Forecast | None]:
        if count_of(one) != GOALS:
            return _of_count(one, history, asked, notes)
        fit = one.fit(history)
        for team, side, change in news:
            fit = fit.adjust(team, **{side: change})
            notes.append(f"Forecasts adjusted for {team}: {side} {change:+g}")
        able = forecastable(fit, asked).to_numpy()
        if not able.any():
            raise DataError(
                "No results link the teams of these fixtures. Add their leagues' results."
            )
        notes.extend(fit.notes())
        if not able.all():
            notes.append(f"Left out {(~able).sum():,} fixtures whose teams no results link.")
        return able, fit.predict(asked.filter(able).drop("moment"))

    return PricedOffers.by_model(offers, fixtures, model, forecast), notes


def _of_count(
    model: Model, history: History, asked: pl.DataFrame, notes: list[str]
) -> tuple[Bools, Forecast | None]:
    """Prices on corners or cards may come with no past counts. That must not stop the rest."""
    of, able, forecast = count_of(model), np.zeros(asked.height, bool), None
    if history.results.frame.filter(has_count(of)).height:
        fit = model.fit(history)
        notes.append(fit.notes()[0])
        able = (forecastable(fit, asked) & counted(fit, asked)).to_numpy()
        forecast = fit.predict(asked.filter(able).drop("moment")) if able.any() else None
    if not able.all():
        notes.append(
            f"Left out the prices on {in_words(of)} of {(~able).sum():,} fixtures: the data has "
            f"no past {in_words(of)} for their teams or competitions."
        )
    return able, forecast
