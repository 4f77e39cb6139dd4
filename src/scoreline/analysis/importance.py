"""How much each coming match matters."""

from math import inf
from typing import Any

import polars as pl

from scoreline.analysis.fixtures import MATCH
from scoreline.analysis.scope import cup_asked
from scoreline.errors import check_range
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.markets import OUTCOMES
from scoreline.models.base import Fit
from scoreline.rules import Rules, RulesFiles
from scoreline.simulation.chances import Simulated
from scoreline.simulation.season import simulate_season
from scoreline.simulation.tournament import simulate_tournament

_LEAST = 0.0025  # a smaller expected move is within the simulation's error


def importance(
    fit: Fit,
    history: History,
    days: float = 7,
    *,
    competition: str | None = None,
    season: str | None = None,
    rules: Rules | RulesFiles = (),
    runs: int = 100_000,
    seed: int = 0,
) -> pl.DataFrame:
    """Score coming matches from 0 to 100, by how far they should move the chances.

    For each side, take the outcome (the title, relegation...) whose chance the result is expected
    to move most. The score is the two sides' expected moves together, in percentage points. An
    even match that decides the title between its two sides scores 100.

    Parameters
    ----------
    fit
        The fit to forecast with.
    history
        What is known today.
    days
        How many days of fixtures, from the next one.
    competition, season, rules, runs, seed
        As for `simulate_season`. A shipped cup may be named: its group matches are scored.

    Returns
    -------
    polars.DataFrame
        A row a match, the most important first: `importance`, the chance of each result, and the
        outcome at stake for each side (`home_stake`, `away_stake`), which is null if none is.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> matches = sl.importance(sl.Elo().fit(history), history, runs=2000)
    >>> matches["home", "away", "home_stake"].row(0)
    ('Manchester City', 'Leicester City', 'title')
    """
    check_range("days", days, 0, inf, above=True)
    outlook: Simulated
    asked: dict[str, Any] = {"runs": runs, "seed": seed, "season": season, "stakes": days}
    if cup := cup_asked(history, competition, rules):
        outlook = simulate_tournament(fit, history, cup, **asked)
    else:
        outlook = simulate_season(fit, history, competition=competition, rules=rules, **asked)
    fixtures = coming(history, None, days).filter(competition=outlook.competition)
    fixtures = fixtures.join(outlook.coming, MATCH, "semi", maintain_order="left")
    return importance_of(fit.predict(fixtures).to_frame(), outlook.stakes())


def importance_of(forecasts: pl.DataFrame, stakes: pl.DataFrame) -> pl.DataFrame:
    """From `Forecast.to_frame` and `Outlook.stakes`."""
    matches = forecasts.select("date", "competition", "home", "away", "p_home", "p_draw", "p_away")
    move = pl.sum_horizontal(
        pl.col(f"p_{result}") * (pl.col(f"if_{result}") - pl.col("probability")).abs()
        for result in OUTCOMES
    )
    moves = stakes.join(matches, MATCH, maintain_order="left").with_columns(move=move)
    largest = moves.sort("move", maintain_order=True).unique([*MATCH, "team"], keep="last")
    for side in ("home", "away"):
        own = largest.filter(pl.col("team") == pl.col(side)).select(
            *MATCH,
            pl.col("move").alias(f"{side}_move"),
            pl.when(pl.col("move") >= _LEAST).then("outcome").alias(f"{side}_stake"),
        )
        matches = matches.join(own, MATCH, "left", maintain_order="left")
    scored = matches.with_columns(importance=100 * pl.sum_horizontal("home_move", "away_move"))
    return scored.drop("home_move", "away_move").sort(-pl.col("importance"), maintain_order=True)


def stake_days(history: History, competition: str | None, days: float) -> float:
    """`days`; or inf where no fixture is listed, so that the stakes cover the derived ones."""
    return days if coming(history, competition).height else inf
