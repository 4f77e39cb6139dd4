"""Posterior predictive checks: could the model have produced the scores that it was given?"""

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.errors import SettingError
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.models.likelihood.fit import LikelihoodFit
from scoreline.models.likelihood.settings import windows_of


def predictive_checks(
    fit: LikelihoodFit, history: History, replicates: int, rng: np.random.Generator
) -> pl.DataFrame:
    windows = windows_of(fit.model, history)
    fitted = [(group.teams, group.matches.tolist()) for group in fit.groups]
    if [(window.names, window.matches.tolist()) for window in windows] != fitted:
        raise SettingError("Pass the history that this fit was made from.")
    family, rows = fit.model.family, []
    for group, window in zip(fit.groups, windows, strict=True):
        neutral, context = window.of(window.results.neutral), fit.context.of_results(window)
        design = group.design(window.teams, neutral, family, fit.context.names, context)
        weights = window.weights / window.weights.sum()
        replayed = []
        for parameters in group.estimate.posterior.draw(replicates, rng).copy():
            linear = design.linear(parameters)
            goals = Forecast(family, np.exp(linear[:2]), linear[2:]).sample(rng)
            replayed.append([*_statistics(goals.astype(np.float64), weights).values()])
        real = _statistics(window.of(window.results.goals), weights)
        for (name, value), others in zip(real.items(), np.array(replayed).T, strict=True):
            above = np.mean((others > value + 1e-12) + np.isclose(others, value, 0, 1e-12) / 2)
            figures = value, others.mean(), *np.quantile(others, [0.025, 0.975]), above
            rows.append((", ".join(group.leagues), name, *map(float, figures)))
    columns = ["leagues", "statistic", "observed", "expected", "low", "high", "p_value"]
    return pl.DataFrame(rows, schema=columns, orient="row")


def _statistics(goals: Floats, weights: Floats) -> dict[str, float]:
    home, away = goals
    total = home + away
    per_match = {
        "goals a match": total,
        "home wins": home > away,
        "draws": home == away,
        "goalless draws": total == 0,
        "over 2.5": total > 2.5,
        "wins by four or more": np.abs(home - away) >= 4,
        "variance of the total": (total - total @ weights) ** 2,
        "covariance of the sides": (home - home @ weights) * (away - away @ weights),
    }
    return {name: float(values @ weights) for name, values in per_match.items()}
