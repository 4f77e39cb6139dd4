"""The baselines of a backtest: uniform probabilities, base rates and the closing line."""

from collections.abc import Callable

import numpy as np
import polars as pl

from scoreline import scoring
from scoreline.arrays import Floats, Ints
from scoreline.evaluation.adapters import PROBABILITIES
from scoreline.evaluation.losses import GOAL_MARKETS, Chances
from scoreline.evaluation.walk import stretches
from scoreline.history import History, Results
from scoreline.history.coding import positions
from scoreline.odds import sharp_books

UNIFORM, BASE_RATES, CLOSING = "uniform", "base rates", "closing line"
LEAGUE_AVERAGE = "league average"  # of corners or cards
BASELINES = (UNIFORM, BASE_RATES, CLOSING, LEAGUE_AVERAGE)

_UNIFORM = dict.fromkeys(PROBABILITIES, 1 / 3) | {f"p_{name}": 0.5 for name in GOAL_MARKETS}
_PRIOR_MATCHES = 3.0
_BOOKS = {
    "1x2": {
        "bookmaker": "bookmaker",
        "closing_home": "p_1",
        "closing_draw": "p_x",
        "closing_away": "p_2",
    },
    "total": {"total_bookmaker": "bookmaker", "total_line": "line", "closing_over": "p_1"},
    "handicap": {
        "handicap_bookmaker": "bookmaker",
        "handicap_line": "line",
        "closing_cover": "p_1",
    },
}
_NO_LINES = [
    pl.lit(None, pl.String if column == "bookmaker" else pl.Float64).alias(name)
    for columns in _BOOKS.values()
    for name, column in columns.items()
]


def uniform(count: int) -> Chances:
    return {name: np.full(count, chance) for name, chance in _UNIFORM.items()}


def base_rates(history: History, matches: pl.DataFrame, moments: Ints) -> Chances:
    def happened(results: Results) -> Floats:
        goals = results.goals.astype(np.int64)
        outcomes = scoring.outcome(*goals) == np.arange(3)[:, None]
        return np.vstack([outcomes, *(m.payoff(*goals)[0] for m in GOAL_MARKETS.values())])

    rates = frequencies(history, matches, moments, happened, np.array([*_UNIFORM.values()]))
    return dict(zip(_UNIFORM, rates, strict=True))


def frequencies(
    history: History,
    matches: pl.DataFrame,
    moments: Ints,
    events: Callable[[Results], Floats],
    prior: Floats,
) -> Floats:
    """[event, match]: how often each had happened in the competition by the forecast's moment.

    `events` gives [event, result], NaN where it is not known. Neutral ground is counted apart.
    """
    prior = prior[:, None]
    rates = prior.repeat(matches.height, axis=1)
    neutral = matches["neutral"].to_numpy()
    for known, rows in stretches(history, moments, np.arange(matches.height)):
        results = known.results
        happened = events(results)
        asked = 2 * positions(matches["competition"], results.competition_names)[rows]
        asked += neutral[rows]
        kinds = 2 * results.competition + results.neutral
        for kind in np.unique(asked):
            past, own = kinds == kind, rows[asked == kind]
            told = ~np.isnan(happened[:, past])
            sums = np.array([np.where(told, happened[:, past], 0), told]).cumsum(axis=2)
            seen = results.known_at[past].searchsorted(moments[own], "right")
            counts, trials = np.pad(sums, [(0, 0), (0, 0), (1, 0)])[:, :, seen]
            rates[:, own] = (counts + _PRIOR_MATCHES * prior) / (trials + _PRIOR_MATCHES)
    return rates


def closing_lines(history: History, matches: pl.DataFrame) -> pl.DataFrame:
    """For each match, the fair closing probabilities of three markets, and whose they are."""
    if history.prices.is_empty():
        return matches.select(*_NO_LINES, "match_id").drop("match_id")
    asked = pl.col("closing") & pl.col("match_id").is_in(matches["match_id"].implode())
    books = sharp_books(History(matches, history.prices.filter(asked)), others=True)
    lines = matches.select("match_id")
    for market, columns in _BOOKS.items():
        book = books.filter(pl.col("market") == market, pl.col("p_1").is_not_null())
        lines = lines.join(
            book.select("match_id", **columns), on="match_id", how="left", maintain_order="left"
        )
    return lines.drop("match_id")


def closing_chances(lines: pl.DataFrame) -> Chances:
    chances = lines.select(
        p_home="closing_home",
        p_draw="closing_draw",
        p_away="closing_away",
        p_over=pl.when(pl.col("total_line") == 2.5).then("closing_over"),
        p_total_line="closing_over",
        p_handicap_line="closing_cover",
    )
    return {column.name: column.to_numpy() for column in chances}
