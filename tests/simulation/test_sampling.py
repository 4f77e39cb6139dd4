"""The sampled scores against the grids that they come from."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from leagues import round_robin, table

import scoreline as sl
from scoreline.families import IndependentPoisson, LowScoreDependence
from scoreline.inference import Mixture
from scoreline.models.uncertainty import Uncertainty, drift_of
from scoreline.rules import Round
from scoreline.simulation.knockout import Knockout
from scoreline.simulation.lattice import STEP
from scoreline.simulation.sampler import Block, MatchSampler

HISTORY = sl.read(table(round_robin("AB")))
RUNS = 400_000


class Given(sl.Fit):
    """The home side scores at one rate, or at the other's on neutral ground."""

    def __init__(self, rates, rho=None, uncertainty=None):
        super().__init__(sl.Poisson(), sl.Roster(HISTORY))
        self.rates, self.rho, self.given = rates, rho, uncertainty

    def forecast(self, fixtures):
        home = np.where(fixtures["neutral"], *self.rates[::-1])
        rates = np.array([home, np.full(len(home), self.rates[1])])
        if self.rho is None:
            return sl.Forecast(IndependentPoisson(), rates, np.zeros((0, len(home))))
        return sl.Forecast(LowScoreDependence(), rates, np.full((1, len(home)), self.rho))

    def uncertainty(self, teams):
        return self.given or super().uncertainty(teams)


def block(fit, days=(0,)):
    dates = [date(2023, 8, 3) + timedelta(days=day) for day in days]
    fixtures = pl.DataFrame({"home": "A", "away": "B", "neutral": False, "date": dates})
    pairings = {"home": [*"ABAB"], "away": [*"BABA"], "neutral": [False, False, True, True]}
    ties = pl.DataFrame(pairings | {"date": dates[-1]})
    return Block(MatchSampler(fit, ["A", "B"], "League", [fixtures], ties), 0, 0, RUNS)


@pytest.mark.parametrize(
    ("rates", "rho"), [((1.53, 1.17), -0.15), ((0.3, 3.1), None), ((9, 0.5), None), ((25, 4), None)]
)
def test_scores_follow_the_grid(rates, rho):
    fit = Given(rates, rho)
    grid = fit.predict("A", "B").grid[0][:64, :64]
    seen = np.bincount(block(fit).play()[0], minlength=4096).reshape(64, 64) / RUNS
    gap = np.abs(seen[: len(grid), : len(grid)] - grid)
    assert (gap < 4.5 * np.sqrt(grid / RUNS) + 3e-4).all()
    assert seen.sum(axis=1) @ np.arange(64) == pytest.approx(rates[0], rel=0.008)


def test_strengths_have_the_mixtures_covariance_and_drift():
    rng = np.random.default_rng(0)
    roots, apart = rng.normal(0, 0.08, (2, 5, 5)), rng.normal(0, 0.1, 5)
    errors = Mixture(np.array([0.75, 0.25]), np.array([-apart, 3 * apart]), roots @ roots.mT)
    drift = drift_of(0.2, 0.1)
    drawn = block(Given((1.5, 1.2), None, Uncertainty(errors, drift)), days=(0, 300))
    first, last = drawn.strengths * STEP
    joint = np.vstack([first, (drawn.ground[0] - drawn.ground[1]) * STEP])
    np.testing.assert_allclose(joint.mean(axis=1), 0, atol=0.002)
    np.testing.assert_allclose(np.cov(joint), errors.covariance, atol=0.001)
    np.testing.assert_allclose(np.cov(last - first), np.kron(300 * drift, np.eye(2)), atol=0.001)


def test_matches_are_independent_given_the_strengths():
    goals = block(Given((1.5, 1.2)), days=range(6)).play() >> 6
    np.testing.assert_allclose(np.corrcoef(goals), np.eye(6), atol=0.01)


def lead(*rates):
    """The chances of each home lead, from −20 to 20."""
    grid = sl.Forecast.from_rates(*rates).grid[0]
    return np.array([np.trace(grid, -k) for k in range(-20, 21)])


@pytest.mark.parametrize("legs", [1, 2])
@pytest.mark.parametrize("level", ["extra_time", "penalties", "higher", "extra_time_then_higher"])
def test_ties_against_their_exact_chances(legs, level):
    usual, extra = lead(2.0, 0.9), lead(2.0 / 3, 0.3)
    whole = usual if legs == 1 else np.convolve(usual, usual[::-1], "same")
    if_level = {
        "extra_time": extra[21:].sum() + extra[20] / 2,
        "penalties": 0.5,
        "higher": 1,
        "extra_time_then_higher": extra[20:].sum(),
    }
    knockout = Knockout(2)
    upper, lower = np.zeros(RUNS, int), np.ones(RUNS, int)
    wins, _ = knockout.decide(block(Given((2.0, 0.9))), Round(legs=legs, level=level), upper, lower)
    assert wins.mean() == pytest.approx(whole[21:].sum() + whole[20] * if_level[level], abs=0.003)


def test_neutral_ground_favours_nobody():
    knockout = Knockout(2)
    upper, lower = np.zeros(RUNS, int), np.ones(RUNS, int)
    wins, _ = knockout.decide(block(Given((2.0, 0.9))), Round(neutral=True), upper, lower)
    assert wins.mean() == pytest.approx(0.5, abs=0.003)
