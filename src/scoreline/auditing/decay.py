"""Checkpoint 4: whether another rate of time decay would have forecast better."""

from dataclasses import replace
from datetime import timedelta
from math import inf, isinf

import polars as pl

from scoreline import scoring
from scoreline.auditing.evidence import log_losses, monthly
from scoreline.auditing.findings import Finding, check
from scoreline.errors import DataError
from scoreline.evaluation import schedule
from scoreline.evaluation.trials import Where, log_trials
from scoreline.evaluation.walk import walk_forward
from scoreline.history import History
from scoreline.models.base import Model
from scoreline.models.decay import decay_note
from scoreline.models.dynamic import Dynamic, parameters

_HALF_LIVES = (45.0, 90.0, 180.0, 365.0, 730.0, inf)
_WORTHWHILE = 0.002  # in log loss
_LEAST_MATCHES = 50  # to learn from in each league, and to score
_COLUMNS = ("setting", "value", "stated", "matches", "log_loss", "gain", "gain_low", "gain_high")


def decay_curve(model: Model, before: History, results: pl.DataFrame, store: Where) -> pl.DataFrame:
    """Walk-forward log loss in a history's last two years. `gain` is over the stated value."""
    assert before.moment is not None
    warm = pl.int_range(pl.len()).over("competition") >= _LEAST_MATCHES
    recent = pl.col("date") >= before.moment.date() - timedelta(days=730)
    matches = results.sort("date", maintain_order=True).filter(warm, recent)
    matches = matches.filter(schedule.forecastable(before, matches, monthly(matches)))
    if matches.height < _LEAST_MATCHES:
        raise DataError("Too few results precede the test period to refit the decay.")
    name, stated, models = _decay_variants(model)
    losses = {}
    moments = monthly(matches) if name == "half_life" else schedule.refit_moments(matches)
    for value, other in models.items():
        forecast = walk_forward(other, before, matches, moments, workers=1)
        losses[value] = log_losses(forecast, matches)
    # Logged as one trial, since the plan keeps its stated value whatever the result.
    log_trials("decay", [model], matches, store)
    rows = []
    for value, loss in losses.items():
        gain = scoring.clustered_mean(losses[stated] - loss, matches["date"].to_numpy(), 0.99)
        rows.append((name, value, value == stated, len(loss), loss.mean(), *gain[:3]))
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def judge_decay(curve: pl.DataFrame, remedy: str) -> Finding:
    stated = curve.filter("stated").row(0, named=True)
    best = curve.sort("log_loss", maintain_order=True).row(0, named=True)
    name, value = stated["setting"], stated["value"]
    said, better = f"{name} {value:g}", f"{name} {best['value']:g}"
    if name == "drift":
        said, better = "strengths drift at the model's rate", f"{best['value']:g} times that rate"
    elif name == "half_life":
        said = decay_note(value)
        better = "no decay" if isinf(best["value"]) else f"a half-life of {best['value']:g} days"
    outcome = "no other value did better"
    if not best["stated"]:
        spread = f"{best['gain_low']:+.4f} to {best['gain_high']:+.4f}"
        outcome = f"{better} gains {best['gain']:.4f} in log loss ({spread})"
    return check(
        not (curve["gain_low"] > _WORTHWHILE).any(),
        f"Stated: {said}. Refitted on {stated['matches']:,} matches before the test, {outcome}.",
        remedy,
    )


def _decay_variants(model: Model) -> tuple[str, float, dict[float, Model]]:
    """The setting that decides the time decay, its value, and models with others."""
    if isinstance(model, Dynamic):
        held = {**parameters.shipped(), **model.learned}
        drifts = {name: value for name, value in held.items() if ".drift." in name}
        scaled: dict[float, Model] = {
            by: replace(model, learned={**model.learned, **{k: v * by for k, v in drifts.items()}})
            for by in (1 / 16, 1 / 4, 1.0, 4.0, 16.0)
        }
        return "drift", 1.0, scaled
    settings = model.settings()
    name = next(name for name in ("half_life", "k", "learning_rate") if name in settings)
    stated = float(settings[name])
    values = _HALF_LIVES if name == "half_life" else (stated / 4, stated / 2, stated * 2)
    return name, stated, {v: replace(model, **{name: v}) for v in sorted({*values, stated})}  # type: ignore[arg-type]
