import numpy as np
import pytest
from scipy.stats import kstest

import scoreline as sl
from scoreline.inference import Design, Mixture, Objective, Prior, maximise
from scoreline.inference.design import NO_KEYS
from scoreline.inference.solvers import Direct, invert
from scoreline.models.likelihood.terms import layout_of, values_of

MODELS = [
    sl.Poisson,
    sl.DixonColes,
    sl.BivariatePoisson,
    sl.NegativeBinomial,
    sl.ZeroInflatedPoisson,
]
each_family = pytest.mark.parametrize(
    "family", [m.family for m in MODELS], ids=lambda family: family.name
)


def problem(family, n=300):
    rng = np.random.default_rng(0)
    teams = rng.integers(
        0, 6, (2, n), dtype=np.uint32
    )  # some meet themselves, which doubles an index
    values = values_of(rng.random(n) < 0.2, [rng.normal(size=(2, n)), rng.normal(size=(1, n))])
    design = Design(layout_of(family, 6, 1, (("rest", 2), ("wind", 1))), teams, values)
    goals = rng.poisson(1.3 * rng.gamma(8, 1 / 8, n), (2, n)).astype(float)
    root = rng.normal(size=(design.size, design.size))
    prior = Prior(rng.normal(0, 0.05, design.size), root @ root.T / 5)
    return Objective(family, design, goals, rng.uniform(0.2, 1, n), prior)


@each_family
@pytest.mark.parametrize("shape", [0.1, 1e-3, -0.2])
def test_derivatives_equal_finite_differences(family, shape):
    objective = problem(family)
    at = np.random.default_rng(1).normal(0, 0.08, objective.design.size)
    at[-1] = shape
    point, steps = objective.at(at), 1e-5 * np.eye(len(at))
    around = [(objective.at(at + step), objective.at(at - step)) for step in steps]
    gradient = [(up.value - down.value) / 2e-5 for up, down in around]
    hessian = np.array([(up.gradient - down.gradient) / 2e-5 for up, down in around])
    assert point.gradient == pytest.approx(gradient, abs=1e-5)
    assert objective.precision(point) == pytest.approx(-hessian, abs=1e-5)


@each_family
def test_the_grid_is_the_distribution_that_is_fitted(family):
    rates, shape = np.array([[2.1], [0.7]]), np.full((len(family.shapes), 1), 0.3)
    forecast = sl.Forecast(family, rates, shape)
    grid = forecast.grid[0]
    goals = np.indices(grid.shape, dtype=float).reshape(2, -1)
    m, n = 2 + len(shape), grid.size
    linear, value = np.vstack([np.log(rates), shape]).repeat(n, axis=1), np.empty(n)
    family.log_probability(goals, linear, value, np.zeros((m, n)), np.zeros((m, m, n)))
    assert np.exp(value).sum() == pytest.approx(1, abs=1e-9)
    assert grid.ravel() == pytest.approx(np.exp(value), abs=1e-10)
    assert goals @ grid.ravel() == pytest.approx(forecast.expected_goals[:, 0])


@each_family
@pytest.mark.parametrize("scale", [0.1, 1, 5, 1e3, np.nan])
def test_any_start_reaches_the_same_optimum(family, scale):
    objective = problem(family)
    size = objective.design.size
    objective = objective._replace(prior=Prior(np.zeros(size), np.eye(size)))
    best = maximise(objective, np.full(size, 0.05))
    for seed in range(5):
        found = maximise(objective, scale * np.random.default_rng(seed).normal(size=size))
        assert np.linalg.norm(objective.at(found.point.parameters).gradient) < 1e-6
        assert found.point.value == pytest.approx(best.point.value, abs=1e-7)


def test_a_likelihood_without_a_maximum_raises():
    family = sl.DixonColes.family
    design = Design(layout_of(family), NO_KEYS, values_of(np.zeros(4, bool)))
    flat = Prior(np.zeros(3), np.zeros((3, 3)))
    with pytest.raises(sl.ConvergenceError, match="shrinkage"):
        maximise(Objective(family, design, np.ones((2, 4)), np.ones(4), flat))


def test_variances_are_those_of_the_design_matrix():
    design = problem(sl.DixonColes.family).design
    root = np.random.default_rng(0).normal(size=(design.size, design.size))
    home, away = np.stack([design.linear(unit)[:2] for unit in root], axis=2)
    expected = [np.vecdot(home, home), np.vecdot(away, away), np.vecdot(home, away)]
    assert design.variances(root.T @ root) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("size", [1, 7, 60, 320])
def test_the_factor_and_its_inverse_equal_numpys(size):
    root = np.random.default_rng(size).normal(size=(size, size))
    matrix = root @ root.T + np.eye(size)
    solver = Direct.of(matrix)
    assert solver.concave
    np.testing.assert_allclose(solver.factor, np.linalg.cholesky(matrix), atol=1e-9)
    np.testing.assert_allclose(invert(solver.factor), np.linalg.inv(matrix), atol=1e-9)
    assert not Direct.of(-matrix).concave


def test_a_family_of_ones_own_is_given_zeros_each_time():
    class Adding(type(sl.Poisson.family)):
        name = "adding"

        def log_probability(self, goals, linear, value, slope, curvature):
            value[:] = (goals * linear - np.exp(linear)).sum(axis=0)
            slope += goals - np.exp(linear)
            curvature[[0, 1], [0, 1]] += np.exp(linear)

    own, poisson = (maximise(problem(family)).point for family in (Adding(), sl.Poisson.family))
    assert own.parameters == pytest.approx(poisson.parameters, abs=1e-7)


@pytest.mark.parametrize("kind", ["poisson", "dixon-coles", "own grid"])
def test_prices_are_those_of_the_grids_in_a_batch_of_any_size(kind):
    class Swapped(type(sl.DixonColes.family)):
        def grid(self, rates, shape, width):
            return super().grid(rates[::-1], shape, width)

    family = {"poisson": sl.Poisson.family, "dixon-coles": sl.DixonColes.family}.get(
        kind, Swapped()
    )
    rng, markets = np.random.default_rng(0), [sl.Result("home"), sl.CorrectScore(1, 0)]
    shape = rng.uniform(-0.3, 0.3, (len(family.shapes), 300))
    forecast = sl.Forecast(family, np.exp(rng.normal(0.3, 0.8, (2, 300))), shape)
    chances, grid = forecast.probabilities(markets), forecast.grid
    np.testing.assert_allclose(
        chances.T, [np.tril(grid, -1).sum((1, 2)), grid[:, 1, 0]], atol=1e-14
    )
    if kind != "own grid":
        assert [
            forecast[i].probabilities(markets)[0].tolist() for i in range(300)
        ] == chances.tolist()


def test_normal_draws_pass_a_test_of_their_distribution():
    draws = Mixture.gaussian(np.zeros(3), np.eye(3)).draw(100_001, np.random.default_rng(0))
    assert kstest(draws.ravel(), "norm").pvalue > 0.01
    assert np.corrcoef(draws.T**2) == pytest.approx(np.eye(3), abs=0.015)


def test_a_mixture_agrees_with_its_draws():
    covariances = np.array([[[1.0, 0.5], [0.5, 1.0]], [[0.2, 0.0], [0.0, 3.0]]])
    mixture = Mixture(np.array([0.3, 0.7]), np.array([[0.0, 1.0], [2.0, -1.0]]), covariances)
    draws = mixture.draw(200_000, np.random.default_rng(0))
    assert mixture.covariance == pytest.approx(np.cov(draws.T), abs=0.03)
    assert mixture.quantile(0.9) == pytest.approx(np.quantile(draws, 0.9, axis=0), abs=0.02)
