from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

import scoreline as sl


def optimum(chances, returns, cap, total):
    """The best stakes over every joint outcome, listed in full. `returns` is [outcome, bet]."""
    count = returns.shape[1]
    found = minimize(
        lambda x: -chances @ np.log(np.maximum(1 + returns @ x, 1e-12)),
        np.full(count, 0.001),
        jac=lambda x: -(chances / np.maximum(1 + returns @ x, 1e-12)) @ returns,
        bounds=[(0, cap)] * count,
        constraints={"type": "ineq", "fun": lambda x: total - x.sum()},
        method="SLSQP",
        options={"ftol": 1e-15, "maxiter": 500},
    )
    return found.x


@pytest.mark.parametrize("odds", ["+150", "6/4", "2.50", 2.5, [2.5]])
def test_full_kelly_is_the_same_in_any_unit(odds):
    chance = [0.5] if isinstance(odds, list) else 0.5
    assert sl.kelly(chance, odds, fraction=1) == pytest.approx(1 / 6)
    assert sl.kelly(chance, odds) == pytest.approx(1 / 24)


@pytest.mark.parametrize("chance", [0.0, 0.3, 0.4, 0.55, 0.9, 1.0])
def test_one_bet_by_the_formula_equals_the_solver(chance):
    for caps in ({}, {"fraction": 1}, {"cap": 0.02}, {"total": 0.03}):
        solved = sl.kelly([chance], [2.5], **caps)[0]
        assert sl.kelly(chance, 2.5, **caps) == pytest.approx(solved, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_simultaneous_matches_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    matches = 1 + seed % 4
    p = rng.dirichlet([6, 4, 4], matches)
    odds = rng.uniform(0.75, [1.4, 0.9, 1.1], p.shape) / p
    cap, total = [(1, 0.999), (0.04, 0.999), (1, 0.1)][seed % 3]
    outcomes = np.array([*product(range(3), repeat=matches)])
    chances = p[np.arange(matches), outcomes].prod(axis=1)
    returns = ((outcomes[:, :, None] == np.arange(3)) * odds - 1).reshape(len(outcomes), -1)
    stakes = sl.kelly(p, odds, fraction=1, cap=cap, total=total)
    np.testing.assert_allclose(stakes.ravel(), optimum(chances, returns, cap, total), atol=2e-5)


def test_pushes_and_half_wins_on_two_matches_equal_brute_force():
    forecast = sl.Forecast.from_rates([1.7, 1.1], [1.0, 1.3], -0.08)
    bets = [
        (1, sl.Total("under", 2.25), 2.15),
        (0, sl.AsianHandicap("home", -0.75), 2.25),
        (0, sl.Total("over", 3), 2.75),
        (0, sl.Result("draw"), 4.1),
        (1, sl.AsianHandicap("away", 0), 1.9),
    ]
    width = forecast.grid.shape[1]
    home, away = np.indices((width, width)).reshape(2, -1)
    cells = np.indices((width**2, width**2)).reshape(2, -1)
    chances = forecast.grid[0].ravel()[cells[0]] * forecast.grid[1].ravel()[cells[1]]
    returns = []
    for match, market, odds in bets:
        won, lost = market.payoff(home, away)
        returns.append((won * (odds - 1) - lost)[cells[match]])
    expected = optimum(chances, np.transpose(returns), 1, 0.999)
    assert (expected > 0.01).sum() >= 4
    np.testing.assert_allclose(sl.kelly_stakes(forecast, bets, fraction=1), expected, atol=2e-5)


def test_ten_bets_at_once_stay_under_the_bankroll():
    alone = sl.kelly(0.6, 2.0, fraction=1)
    stakes = sl.kelly([[0.6]] * 10, [[2.0]] * 10, fraction=1).ravel()
    assert 10 * alone == pytest.approx(2)
    assert 0.9 < stakes.sum() < 1
    np.testing.assert_allclose(stakes, stakes[0], atol=1e-6)


def test_caps_hold_for_fifty_bets():
    p = np.random.default_rng(0).uniform(0.5, 0.7, (50, 1))
    stakes = sl.kelly(p, np.full((50, 1), 2.0), cap=0.01, total=0.2)
    assert stakes.max() == pytest.approx(0.01)
    assert stakes.sum() == pytest.approx(0.2)
    assert stakes[p.argmin()] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0.6, 0.6], [2, 2]), "its own row"),
        ((1.5, 2.0), "between 0 and 1"),
        ((float("nan"), 2.0), "between 0 and 1"),
        ((0.5, 0.9), "above 1"),
        ((0.5, -200), "American"),
        (([0.5], [2, 3]), "one price for each"),
    ],
)
def test_bad_bets_are_refused(arguments, cause):
    with pytest.raises(sl.SettingError, match=cause):
        sl.kelly(*arguments)


def test_hundreds_of_equal_bets_get_the_stake_that_is_best_for_a_binomial_count():
    from scipy.optimize import minimize_scalar
    from scipy.stats import binom

    count, chance, odds = 400, 0.5, 2.002
    wins = np.arange(count + 1)

    def loss(stake):
        return -binom.pmf(wins, count, chance) @ np.log1p(stake * (wins * odds - count))

    best = minimize_scalar(loss, bounds=(0, 0.99 / count), options={"xatol": 1e-10}).x
    found = sl.kelly(np.full((count, 1), chance), np.full((count, 1), odds), fraction=1)
    assert 0 < best < 0.5 / count and found == pytest.approx(best, abs=2e-6)
