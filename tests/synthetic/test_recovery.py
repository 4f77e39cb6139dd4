"""Fits find the truth that a world was made from, and their intervals cover it."""

import math

import numpy as np
import polars as pl
import pytest

import scoreline as sl

STILL = {"drift": 0, "promoted": 0, "xg": False, "shots": False}
PLAIN = sl.DixonColes(half_life=math.inf, shrinkage=0)


def beside_truth(fit, world):
    """Ratings are relative to an average side, so the true strengths are centred too."""
    latest = world.strengths.filter(pl.col("date") == pl.col("date").max())
    true = pl.col("attack", "defence")
    return fit.ratings().join(latest.select("team", true - true.mean()), on="team", suffix="_true")


def test_a_long_history_gives_back_the_truth():
    world = sl.synth(1, seasons=40, rho=-0.12, home_advantage=0.3, **STILL)
    fit = PLAIN.fit(world.history)
    assert fit.rho == pytest.approx(-0.12, abs=0.03)
    assert fit.home_advantage == pytest.approx(0.3, abs=0.03)
    ratings = beside_truth(fit, world)
    assert len(ratings) == 20
    for kind in ("attack", "defence"):
        np.testing.assert_allclose(ratings[kind], ratings[f"{kind}_true"], atol=0.08)
    outcomes = fit.predict(world.history.matches.tail(380)).outcomes()
    assert np.abs(outcomes - world.forecast[-380:].outcomes()).mean() < 0.012


@pytest.fixture(scope="module")
def worlds():
    return [sl.synth(seed, seasons=2, **STILL) for seed in range(100)]


@pytest.mark.parametrize(
    "model", [PLAIN, sl.DixonColes(half_life=math.inf)], ids=["plain", "shrunk"]
)
def test_95_percent_intervals_cover_the_truth(model, worlds):
    ratings, effects = [], []
    for world in worlds:
        fit = model.fit(world.history)
        ratings.append(beside_truth(fit, world))
        effects.append(fit.effects())
    ratings, effects = pl.concat(ratings), pl.concat(effects)
    for kind in ("attack", "defence"):
        covered = ratings[f"{kind}_true"].is_between(
            ratings[f"{kind}_low"], ratings[f"{kind}_high"]
        )
        assert covered.mean() == pytest.approx(0.95, abs=0.02)
    for term, true in (("home", world.home_advantage), ("rho", world.rho)):
        effect = effects.filter(term=term)
        assert ((effect["low"] < true) & (true < effect["high"])).mean() >= 0.88
        assert effect["sd"].mean() < 1.5 * effect["estimate"].std()


def test_decay_and_xg_each_bring_forecasts_nearer_to_drifting_truth():
    models = [
        sl.DixonColes(half_life=math.inf, xg_weight=0),
        sl.DixonColes(xg_weight=0),
        sl.DixonColes(),
    ]
    errors = np.zeros(3)
    for seed in range(20):
        world = sl.synth(seed, seasons=5, drift=0.15, unplayed=3)
        coming = world.history.fixtures
        true = world.forecast[-len(coming) :].outcomes()
        errors += [
            ((m.fit(world.history).predict(coming).outcomes() - true) ** 2).sum() for m in models
        ]
    assert errors[0] > errors[1] > errors[2]
