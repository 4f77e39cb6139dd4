"""The blend's weights, by regression of earlier price moves on the model's lead and on a trend."""

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.history import History, Results, as_fixtures
from scoreline.history.coding import positions
from scoreline.history.moments import DAY
from scoreline.models.base import Model, results_of
from scoreline.models.blend.quotes import books_known, channels_of, completed, quotes_in
from scoreline.models.dynamic.market import market_view

_WARM_UP, _MEMORY = 60 * DAY, 4 * 365 * DAY
_PRIOR, _PRIOR_SD = 0.1, 0.08
_MOVE = np.array([0.12, 0.04, 0.04])  # the usual sd from an early price to the close
_FARTHEST = 5 * _MOVE  # caps an outlier's effect on the slope
_REACH = 2.5 * _MOVE  # a model that is further than this from a price is mostly missing news
_USUAL_GOALS = 2.8
_TREND = 0.1 * 0.9 ** np.arange(30)  # the weights of a team's last moves, latest first


def softened(lead: Floats) -> Floats:
    """A model's distance from the price, as a learned weight takes it."""
    return np.asarray(_REACH * np.tanh(lead / _REACH))


def learned_move(price: Floats, own: Floats, weights: Floats) -> Floats:
    """How far `learned` weights move a price towards a model, on each channel."""
    lead = softened(own - price)
    move = weights[:, :3] * lead
    move[:, 0] += weights[:, 3]
    # More goals also widen a favourite's margin. That part is a view on the result, and gets the
    # result's weight: the margin, total × tanh(supremacy / 2), is still along this line.
    move[:, 0] += (weights[:, 0] - weights[:, 1]) * lead[:, 1] * np.sinh(price[:, 0].clip(-3, 3))
    # A step in a log rate moves probabilities by the square root of the goals expected.
    move[:, :2] *= np.sqrt(np.minimum(_USUAL_GOALS / np.exp(price[:, 1:2]), 1))
    return move


def learned(model: Model, known: History, fixtures: pl.DataFrame, moments: Ints) -> Floats:
    """For each fixture, from the results known at its moment: the model's share of each channel,
    then the shift in supremacy that the trend of the two teams' prices earns.
    """
    if known.corrections:  # the past is replayed once, as it is now understood
        known = History(known.matches, known.prices, moment=known.moment)
    results = results_of(known)
    ours, theirs = (m["country"].fill_null("").to_numpy() for m in (fixtures, results.frame))
    quotes, quoted_at = quotes_in(
        books_known(known, results.frame, results.known_at - 1), len(results)
    )
    close, closed = market_view(known)
    closed &= ~np.isnan(close[:, 0])
    moves = np.where(closed, close[:, 0] - quotes[:, 0], np.nan).clip(-_FARTHEST[0], _FARTHEST[0])
    usable = ~np.isnan(quotes[:, 0]) & (results.known_at > moments[0] - _MEMORY)
    warm = np.zeros(len(results), dtype=bool)
    for country in set(ours.tolist()).intersection(theirs.tolist()):
        own = theirs == country
        warm[own] = quoted_at[own] > results.known_at[own.argmax()] + _WARM_UP
    rows = np.flatnonzero(usable & warm)
    rows = rows[np.argsort(quoted_at[rows], kind="stable")]
    sums = np.zeros((2, len(results), 4))
    if len(rows):
        matches = as_fixtures(results.frame[rows])
        past = channels_of(model.replay(known, matches, quoted_at[rows]))
        price = completed(quotes[rows], past)
        trend = _trend(results, moves, matches, quoted_at[rows])
        lead = np.column_stack([softened(past - price), trend])
        followed = _score_and_precision(price, close[rows], closed[rows], results.goals[:, rows])
        score, precision = (part[:, [0, 1, 2, 0]] for part in followed)
        sums[:, rows] = lead * score, lead * lead * precision
    weights = np.empty((len(moments), 4))
    for country in set(ours.tolist()):
        ended, at = results.known_at[theirs == country], ours == country
        running = np.pad(sums[:, theirs == country], ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
        start, stop = ended.searchsorted([moments[at] - _MEMORY, moments[at]], "right")
        cross, square = running[:, stop] - running[:, start]
        slope = (_PRIOR / _PRIOR_SD**2 + cross) / (1 / _PRIOR_SD**2 + square)
        weights[at] = slope.clip(0, 1)
    weights[:, 3] *= _trend(results, moves, fixtures, moments)
    return weights


def _trend(results: Results, moves: Floats, matches: pl.DataFrame, moments: Ints) -> Floats:
    """How far prices have lately moved towards the home side by the close, less the away side."""
    rows = np.flatnonzero(~np.isnan(moves))
    # One sorted key holds every team's moves in the order of time. The first is a sentinel.
    span = len(results) + 1
    keys = np.append(-span, results.teams[:, rows].astype(np.int64) * span + rows)
    order = np.argsort(keys)
    keys, signed = keys[order], np.concatenate([[0.0], moves[rows], -moves[rows]])[order]
    teams = np.array([positions(matches[side], results.team_names) for side in ("home", "away")])
    ends = keys.searchsorted(teams * span + results.known_at.searchsorted(moments, "right"))
    last = (ends[..., None] - 1 - np.arange(len(_TREND))).clip(0)
    home, away = (signed[last] * (keys[last] // span == teams[..., None]) * _TREND).sum(axis=2)
    return np.asarray(home - away)


def _score_and_precision(
    price: Floats, close: Floats, closed: Bools, goals: Floats
) -> tuple[Floats, Floats]:
    """The score and precision, at a price, of the likelihood of the close or else the score."""
    home, away = goals
    lead, total, nothing = np.tanh(price[:, 0] / 2), np.exp(price[:, 1]), np.zeros(len(price))
    score = np.array([(home - away - (home + away) * lead) / 2, home + away - total, nothing]).T
    precision = np.array([(home + away) * (1 - lead**2) / 4, total, nothing]).T
    score[closed] = np.clip(close - price, -_FARTHEST, _FARTHEST)[closed] / _MOVE**2
    precision[closed] = 1 / _MOVE**2
    return score, precision
