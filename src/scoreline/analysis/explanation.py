"""A forecast split into parts that add up to it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats

if TYPE_CHECKING:
    from scoreline.models.base import Fit

FIGURES = ("home_rate", "away_rate", "p_home", "p_draw", "p_away")


def explain(
    fit: "Fit", home: Any, away: str | None = None, *, neutral: bool = False, **context: Any
) -> pl.DataFrame:
    """Split forecasts into parts that add up to them.

    The first part is a match between two equal sides on neutral ground, with the goals that these
    two teams' styles suggest. Each later part is what one more thing changes: their strengths,
    home ground, the model's own terms (form and motivation, for the default), then team news.
    In another order, the parts would differ a little.

    Parameters
    ----------
    fit
        The fit to explain.
    home, away, neutral, **context
        Two teams or a frame of fixtures, as for `Fit.predict`.

    Returns
    -------
    polars.DataFrame
        A row for each match and `part`. Over a match's rows, `home_rate`, `away_rate`, `p_home`,
        `p_draw` and `p_away` each add up to the forecast's.

    Examples
    --------
    >>> import scoreline as sl
    >>> fit = sl.Elo().fit(sl.sample()).adjust("Arsenal", attack=-0.1)
    >>> parts = sl.explain(fit, "Arsenal", "Chelsea")
    >>> parts["part"].to_list()
    ['equal sides', 'strengths', 'home ground', 'team news']
    >>> bool(abs(parts["p_home"].sum() - fit.predict("Arsenal", "Chelsea").outcomes()[0, 0]) < 1e-9)
    True
    """
    forecast = fit.predict(home, away, neutral=neutral, **context)
    fixtures = forecast.fixtures
    assert fixtures is not None
    core, terms = _split(fit, fixtures)
    level, _ = _split(fit, fixtures.with_columns(neutral=True))
    equal = np.array([level.mean(axis=0)] * 2)
    log_rates = {"equal sides": equal, "strengths": level, "home ground": core}
    for name, term in terms.items():
        log_rates[name] = core = core + term
    if fit.adjustments:
        log_rates["team news"] = np.log(forecast.rates)
    steps = [replace(forecast, rates=np.exp(rates)) for rates in log_rates.values()]
    totals = np.array([np.vstack([step.expected_goals, step.outcomes().T]) for step in steps])
    parts = np.diff(totals, axis=0, prepend=0).transpose(1, 2, 0)  # [figure, match, part]
    named = fixtures.select(name for name in ("date", "home", "away") if name in fixtures)
    return named[np.repeat(np.arange(len(forecast)), len(steps))].with_columns(
        pl.Series("part", [*log_rates] * len(forecast), dtype=pl.String),
        *(pl.Series(name, values.ravel()) for name, values in zip(FIGURES, parts, strict=True)),
    )


def _split(fit: "Fit", fixtures: pl.DataFrame) -> tuple[Floats, dict[str, Floats]]:
    """The log rates without the model's own terms, and those terms."""
    terms = fit.log_rate_parts(fixtures)
    return np.log(fit.forecast(fixtures).rates) - sum(terms.values()), terms
