"""Each forecast's scores, match by match."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import polars as pl

from scoreline import scoring
from scoreline.arrays import Floats, Ints
from scoreline.evaluation.adapters import PROBABILITIES, OutcomesOnly
from scoreline.evaluation.grid_scores import FIGURES, summed
from scoreline.forecast import Forecast
from scoreline.history.results import figures_frame, pair
from scoreline.markets import AsianHandicap, BothTeamsToScore, Market, Total
from scoreline.scoring.rules import negative_log

Chances = Mapping[str, Floats]
Lines = tuple[Total, AsianHandicap]  # the over and the home side, at each match's closing line

SCORES = (
    "log_loss",
    "brier",
    "rps",
    "accuracy",
    "total_log_loss",
    "btts_log_loss",
    "score_log_loss",
    "margin_rps",
)
# For each market that has a closing line, the score that is compared with it.
AT_CLOSE = {"1x2": "log_loss", "total": "total_line_loss", "handicap": "handicap_line_loss"}
GOAL_MARKETS: dict[str, Market] = {"over": Total("over", 2.5), "btts": BothTeamsToScore()}
_COLUMNS = (*PROBABILITIES, "p_over", "p_btts", *SCORES, "total_line_loss", "handicap_line_loss")


def losses(chances: Chances, goals: Ints, lines: Lines) -> pl.DataFrame:
    """A row for each match. A score that the chances say nothing of is null.

    `chances` has `PROBABILITIES`, and may have what else `chances_of` gives.
    """
    count = goals.shape[1]
    found = dict(chances)
    outcomes = np.transpose([chances[name] for name in PROBABILITIES])
    given = ~np.isnan(outcomes[:, 0])
    outcomes, happened = outcomes[given], scoring.outcome(*goals)[given]
    for rule in (scoring.log_loss, scoring.brier, scoring.rps, scoring.accuracy):
        found[rule.__name__] = np.full(count, np.nan)
        found[rule.__name__][given] = rule(outcomes, happened)
    total, handicap = lines
    for chance, score, market in (
        ("p_over", "total_log_loss", GOAL_MARKETS["over"]),
        ("p_btts", "btts_log_loss", GOAL_MARKETS["btts"]),
        ("p_total_line", "total_line_loss", total),
        ("p_handicap_line", "handicap_line_loss", handicap),
    ):
        if chance in chances:
            found[score] = scoring.line_log_loss(chances[chance], *market.payoff(*goals))
    if "p_score" in chances:
        found["score_log_loss"] = negative_log(chances["p_score"])
    unknown = np.full(count, np.nan)
    return figures_frame({name: found.get(name, unknown) for name in _COLUMNS})


def chances_of(forecast: Forecast, matches: pl.DataFrame) -> Chances:
    """What a forecast gave to each thing that is scored, in one pass over its grids."""
    if isinstance(forecast.family, OutcomesOnly):
        return dict(zip(PROBABILITIES, forecast.shape, strict=True))
    figures = np.empty((matches.height, len(FIGURES)))
    total, handicap = (market.distinct() for market in closing_markets(matches))
    over, on_total, on_handicap = np.empty((3, matches.height))
    for rows, width, by_lead, by_total in summed(forecast, goals_of(matches), figures):
        over[rows] = _chance(GOAL_MARKETS["over"].distinct(), rows, 0, by_total)
        on_total[rows] = _chance(total, rows, 0, by_total)
        on_handicap[rows] = _chance(handicap, rows, 1 - width, by_lead)
    on_total[matches["total_line"].is_null().to_numpy()] = np.nan
    on_handicap[matches["handicap_line"].is_null().to_numpy()] = np.nan
    lines = {"p_over": over, "p_total_line": on_total, "p_handicap_line": on_handicap}
    return dict(zip(FIGURES, figures.T, strict=True)) | lines


def goals_of(matches: pl.DataFrame) -> Ints:
    return pair(matches, "goals").astype(np.int64)


def closing_markets(matches: pl.DataFrame) -> Lines:
    total = np.nan_to_num(matches["total_line"].to_numpy(), nan=2.5)
    handicap = np.nan_to_num(matches["handicap_line"].to_numpy(), nan=0.0)
    return Total("over", total), AsianHandicap("home", handicap)


def _chance(
    markets: tuple[list[Market], Ints | None], rows: slice, least: int, weights: Floats
) -> Floats:
    """One over the fair odds of a market that depends only on the lead, or only on the total."""
    kinds, which = markets
    payoffs = _payoffs(tuple(kinds), least, weights.shape[1])
    won, lost = np.vecdot(payoffs[[0] if which is None else which[rows]], weights[:, None]).T
    return np.asarray(won / (won + lost))


@lru_cache(maxsize=32)
def _payoffs(kinds: tuple[Market, ...], least: int, count: int) -> Floats:
    """[kind, won / lost, value]."""
    values = np.arange(least, least + count)
    return np.array([kind.payoff(values, np.zeros_like(values)) for kind in kinds])
