"""Ways in which the test period's results reach a model without any look-ahead in its code."""

from collections.abc import Iterator
from datetime import date
from math import sqrt
from typing import Any

import numpy as np
import polars as pl

from scoreline import scoring
from scoreline.arrays import Floats
from scoreline.auditing.captured_data import as_days
from scoreline.auditing.edge import markets
from scoreline.auditing.evidence import Evidence, is_built_in, log_losses
from scoreline.auditing.findings import Finding, check
from scoreline.auditing.look_ahead import Probes
from scoreline.betting.offers import net_odds
from scoreline.errors import SettingError
from scoreline.evaluation.adapters import model_label, unwrapped
from scoreline.evaluation.backtesting import tuned_until
from scoreline.evaluation.baselines import CLOSING
from scoreline.history import History
from scoreline.history.counts import GOALS, in_words
from scoreline.history.results import pair
from scoreline.models.base import Model

TOO_GOOD = 0.15  # a return whose lower bound is above this comes from a leak
_MOST_CORRELATION = 0.15  # with a forecast's errors. The closing odds have less
_MOST_GAIN = 0.03  # in log loss over Dixon-Coles. The closing line gains about 0.02
_MOST_COUNT_GAIN = 0.01  # over the close of corners or cards, a less efficient market
_MOST_LEVELS = 12
_LEAST_BETS = 50


def leaking_columns(probes: Probes) -> Iterator[Finding]:
    """Context columns that predict a forecast's errors too well to be from before the match."""
    evidence, columns = probes.evidence, probes.history.context
    if not columns or evidence.baseline is None:
        return
    matches, forecast = evidence.baseline
    home, away = pair(matches, "goals") - forecast.expected_goals
    errors = np.array([home, away, home - away, home + away])
    groups = [[name] for name in columns]
    groups += [
        [n, f"away_{n[5:]}"] for n in columns if n[:5] == "home_" and f"away_{n[5:]}" in columns
    ]
    suspects = 0
    for names in groups:
        strength, count = max(_correlations(matches.select(names), errors), default=(0.0, 1))
        if strength - 3 / sqrt(count) <= _MOST_CORRELATION:
            continue
        suspects += 1
        used = evidence.plan.strategy.rule is not None or probes.reads(names)
        yield check(
            not used,
            f"The column {' less '.join(map(repr, names))} knows the result (correlation "
            f"{strength:.2f} with forecast errors){'' if used else ', but the model ignores it'}.",
            "Drop that column, or use its value from each team's earlier matches.",
        )
    if not suspects:
        yield Finding(True, f"None of {len(columns)} context columns knows the result.")


def _correlations(frame: pl.DataFrame, errors: Floats) -> Iterator[tuple[float, int]]:
    """For each way to read a column, or a pair's difference: its strongest, and the count."""
    if any(column.dtype.is_nested() or column.dtype == pl.Object for column in frame):
        return
    numbers = frame.select(pl.all().to_physical().cast(pl.Float64, strict=False)).to_numpy()
    readings = [numbers[:, 0] - numbers[:, 1:].sum(axis=1)]
    if frame.width == 1:
        levels = frame.to_series().cast(pl.String).fill_null("").alias("level")
        common = levels.value_counts().sort("count", "level", descending=True)["level"]
        readings += [(levels == level).to_numpy() * 1.0 for level in common.head(_MOST_LEVELS)]
    for values in readings:
        known = np.isfinite(values)
        if known.sum() >= 30 and np.ptp(values[known]) > 0:
            found = np.corrcoef(values[known], errors[:, known])[0, 1:]
            yield float(np.abs(found).max()), int(known.sum())


def overlaps(evidence: Evidence, trained_on: Any) -> Iterator[Finding]:
    """Settings or a training set that have seen the test period."""
    plan = evidence.plan
    counted = (each.model for of, each in evidence.bets.period.forecasts.items() if of != GOALS)
    parts = [*_parts(plan.model), *counted]
    for_these = tuned_until(plan.model, evidence.history, evidence.bets.period.matches)
    until = max(filter(None, [for_these, *map(_tuned_until, parts)]), default=None)
    yield check(
        until is None or until <= plan.start,
        f"The settings were chosen on matches before {until}; the test starts on {plan.start}."
        if until
        else "The model carries no tuning date.",
        f"Test from {until} on, or tune on earlier seasons only.",
    )
    # A tuned value can be typed in by hand, without its date. The log still has the search.
    changed = {model_label(part) for part in parts if not _is_default(part)}
    looks = evidence.standing.earlier
    if searched := [trial for trial in looks if trial.kind == "tune" and trial.label in changed]:
        yield Finding(
            False,
            f"The log has {len(searched):,} tuning trials of {searched[0].label} on these matches.",
            f"Test after {max(trial.last for trial in searched)}.",
        )
    if trained_on is not None:
        days = _dates(trained_on)
        inside = int((days >= plan.start).sum())
        yield check(
            not inside,
            f"Of {len(days):,} training matches, {inside:,} are from {plan.start} or later.",
            "Split by date, never at random: train only on matches before the test.",
        )


def _parts(model: Any) -> Iterator[Any]:
    yield (model := unwrapped(model))
    for part in model.settings().values() if isinstance(model, Model) else ():
        if isinstance(part, Model):
            yield from _parts(part)


def _tuned_until(model: Any) -> date | None:
    """Shipped parameters keep their date, whatever a setting says, until they are learned anew."""
    anew = getattr(model, "learned", None) and model.tuned_until
    shipped = None if anew else getattr(type(model), "tuned_until", None)
    return max(
        filter(None, [tuned_until(model), shipped if isinstance(shipped, date) else None]),
        default=None,
    )


def _is_default(model: Any) -> bool:
    return isinstance(model, str) or (is_built_in(model) and model == type(model)())


def _dates(table: Any) -> pl.Series:
    if isinstance(table, History):
        return table.results.frame["date"]
    try:
        return as_days(table["date"])
    except (KeyError, TypeError, IndexError, pl.exceptions.PolarsError):
        raise SettingError("trained_on is a History, or a table with a date column.") from None


def too_good(evidence: Evidence, own_code: bool) -> Iterator[Finding]:
    """Returns and scores that are too good to come from a forecast without a leak."""
    remedy = "Look for the fact that came from after the forecast."
    for market, bets in markets(evidence.bets).items():
        if not bets.returns.low > TOO_GOOD:
            continue
        # A lucky run has a narrow interval, so the error is that of a true return at the limit.
        stake, odds = bets.settled.select("liability", net_odds()).to_numpy().T
        error = np.sqrt(stake**2 @ ((1 + TOO_GOOD) * np.abs(odds - 1 - TOO_GOOD))) / stake.sum()
        said = f"The {market} return is {bets.returns} on {len(stake):,} bets"
        if len(stake) >= _LEAST_BETS and bets.returns.mean - 3 * error > TOO_GOOD:
            yield Finding(False, f"{said}: above {TOO_GOOD:.0%}, that is a leak.", remedy)
        else:
            yield Finding(True, f"{said}, which are too few to say whether that is luck.")
    for of, counted in evidence.count_scores.items():
        close, own = (counted.losses[name]["log_loss"].to_numpy() for name in (CLOSING, of))
        gain = scoring.clustered_mean(close - own, counted.played["date"].to_numpy(), 0.995)
        if gain.low > _MOST_COUNT_GAIN:
            said = f"The {in_words(of)} forecasts beat the close by {gain.mean:.3f} in log loss."
            yield Finding(False, said, remedy)
    if (scores := evidence.scores) is None:
        return
    loss = scores.losses[evidence.label]["log_loss"].to_numpy()
    days = scores.played["date"].to_numpy()
    gain = scoring.clustered_mean(scores.losses[CLOSING]["log_loss"].to_numpy() - loss, days, 0.995)
    if gain.low > 0.002:
        yield Finding(
            False, f"The forecasts beat the closing line by {gain.mean:.3f} in log loss.", remedy
        )
    elif (own_code or evidence.history.context) and evidence.baseline is not None:
        matches, forecast = evidence.baseline
        rows = matches["_row"].to_numpy()
        gain = scoring.clustered_mean(log_losses(forecast, matches) - loss[rows], days[rows])
        if gain.low > _MOST_GAIN:
            said = (
                f"The forecasts beat Dixon-Coles by {gain.mean:.3f} in log loss, as no market does."
            )
            yield Finding(False, said, remedy)
