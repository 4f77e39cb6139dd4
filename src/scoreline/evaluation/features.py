"""A row of features for each match, from what was known before it."""

from typing import Literal, get_args

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.errors import SettingError
from scoreline.evaluation import schedule
from scoreline.evaluation.form import form, rest
from scoreline.evaluation.schedule import Competitions
from scoreline.history import History, as_fixtures
from scoreline.history.moments import to_micros
from scoreline.history.results import figures_frame
from scoreline.history.schema import MOMENT
from scoreline.markets import OUTCOMES, BothTeamsToScore, Result, Total
from scoreline.markets.base import SIDES
from scoreline.models.dynamic import Dynamic
from scoreline.models.passes import between_corrections
from scoreline.odds import book_rates, books_at

At = Literal["day", "kickoff"]

_KEYS = ("match_id", "date", "competition", "season", "home", "away")
_EVENTS = {
    **{f"p_{side}": Result(side) for side in OUTCOMES},
    "p_over_2_5": Total("over", 2.5),
    "p_both_score": BothTeamsToScore(),
}
# The features that the dynamic filter gives for each side, and its names for them.
_FILTERED = {
    "attack": "attack",
    "defence": "defence",
    "motivation": "anything",
    "relegation_fight": "survival",
    "title_won": "champion",
    "season_end": "late",
}
_BOOK = {
    "bookmaker": "bookmaker",
    "price_known_at": "known_at",
    **{f"price_{side}": f"odds_{k}" for side, k in zip(OUTCOMES, "1x2", strict=True)},
    **{f"market_{side}": f"p_{k}" for side, k in zip(OUTCOMES, "1x2", strict=True)},
}


def features(
    history: History,
    competitions: Competitions = None,
    *,
    at: At = "day",
    model: Dynamic | None = None,
) -> pl.DataFrame:
    """A row for each match, past or coming, from what was known before it.

    No column holds the match's own outcome. For labels, join `history.matches` on `match_id`.

    Parameters
    ----------
    history : History
        The results, and any xG and odds.
    competitions : str or sequence of str, optional
        Whose matches get rows. The others are still learned from.
    at : {"day", "kickoff"}, default "day"
        Each row's moment: the start of the match's day in UTC, as in a backtest, or its kick-off,
        which adds that day's earlier results and prices. It is never after the history's own
        moment.
    model : Dynamic, optional
        The settings of the model behind the ratings and probabilities.

    Returns
    -------
    polars.DataFrame
        In the order of `history.matches`: the match and its `moment`; probabilities; each side's
        goal rate, attack, defence, motivation, form and rest; and the last price before the close.
        What was not known is null.

    Examples
    --------
    >>> import scoreline as sl
    >>> table = sl.features(sl.sample())
    >>> match = table.filter(home="Manchester City", away="Leicester City", season="2015/16")
    >>> match.select("away_form_points", "away_rest").row(0)
    (2.2, 4)
    """
    if at not in get_args(At):
        raise SettingError(f"at is one of {', '.join(get_args(At))}, not {at!r}.")
    matches = schedule.chosen(history, competitions)
    moments = schedule.refit_moments(matches)
    if at == "kickoff":
        kickoff = schedule.micros(matches["kickoff"], 0)
        before = np.minimum(kickoff, schedule.micros(matches["known_at"]) - 1)
        moments = np.where(matches["kickoff"].is_null().to_numpy(), moments, before)
    if history.moment is not None:
        moments = np.minimum(moments, to_micros(history.moment))
    found = features_at(history, as_fixtures(matches, moments), moments, checked_dynamic(model))
    return matches.select(*_KEYS, moment=pl.Series(moments, dtype=MOMENT)).hstack(found)


def checked_dynamic(model: object) -> Dynamic:
    if model is not None and not isinstance(model, Dynamic):
        raise SettingError(f"Features come from a Dynamic model, not from {type(model).__name__}.")
    return model or Dynamic()


def features_at(
    history: History, fixtures: pl.DataFrame, moments: Ints, model: Dynamic
) -> pl.DataFrame:
    """The features of fixtures in any order, each at its own moment."""
    order = np.argsort(moments, kind="stable")
    fixtures, moments = fixtures[order], moments[order]
    parts = [
        _in_one_pass(known, fixtures[rows], moments[rows], model)
        for known, rows in between_corrections(history, moments)
    ]
    return pl.concat(parts or [_in_one_pass(history, fixtures, moments, model)])[np.argsort(order)]


def _in_one_pass(
    history: History, fixtures: pl.DataFrame, moments: Ints, model: Dynamic
) -> pl.DataFrame:
    figures = _modelled(history, fixtures, moments, model)
    figures |= _by_side(form(history, fixtures, moments))
    figures |= _by_side({"rest": rest(history, fixtures, moments)})
    frame = figures_frame(figures).with_columns(pl.col("^.*_(matches|rest)$").cast(pl.Int32))
    return fixtures.select("neutral").hstack(frame).hstack(_prices(history, fixtures, moments))


def _modelled(
    history: History, fixtures: pl.DataFrame, moments: Ints, model: Dynamic
) -> dict[str, Floats]:
    """NaN for a match with no earlier result of its country, competition or teams."""
    able = schedule.forecastable(history, fixtures, moments)
    sides = {name: np.full((2, len(able)), np.nan) for name in ("rate", *_FILTERED)}
    chances = np.full((len(_EVENTS), len(able)), np.nan)
    if able.any():
        forecast, states = model.replay_with_ratings(history, fixtures.filter(able), moments[able])
        sides["rate"][:, able] = forecast.expected_goals
        for name, theirs in _FILTERED.items():
            sides[name][:, able] = states[theirs]
        chances[:, able] = forecast.probabilities([*_EVENTS.values()]).T
    return dict(zip(_EVENTS, chances, strict=True)) | _by_side(sides)


def _by_side(figures: dict[str, Floats]) -> dict[str, Floats]:
    return {
        f"{side}_{name}": values
        for name, both in figures.items()
        for side, values in zip(SIDES, both, strict=True)
    }


def _prices(history: History, fixtures: pl.DataFrame, moments: Ints) -> pl.DataFrame:
    asked = fixtures.select("match_id", moment=pl.Series(moments, dtype=MOMENT))
    books = books_at(history, asked, others=True)
    results = books.filter(market="1x2").select("row", **_BOOK)
    rates = book_rates(books, by="row").select(
        "row", market_home_rate="home_rate", market_away_rate="away_rate"
    )
    rows = asked.with_row_index("row").select("row")
    for part in (results, rates):
        rows = rows.join(part, on="row", how="left", maintain_order="left")
    return rows.drop("row")
