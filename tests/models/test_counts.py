"""The model of corners and cards, and its distribution."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from counted import TEAMS, league, table
from scipy.optimize import fsolve
from scipy.special import gammaln
from scipy.stats import poisson

import scoreline as sl
from scoreline.evaluation import schedule
from scoreline.families.conway_maxwell import ConwayMaxwell
from scoreline.history import as_fixtures
from scoreline.markets.catalogue import MarketName
from scoreline.models.counts.filtering import TOTAL, blank_state, run_filter

COUNTS = ["corners", "yellow_cards"]


def grids(rates, *shape):
    rates = np.array(rates, float).reshape(2, -1)
    shapes = np.array(shape, float).reshape(3, -1) * np.ones(rates.shape[1])
    return sl.Forecast(ConwayMaxwell("corners"), rates, shapes)


def test_with_no_dispersion_the_sides_are_independent_poisson_counts():
    grid = grids([5.5, 0.7], 1, 1, 0).grid[0]
    counts = np.arange(len(grid))
    expected = np.outer(poisson.pmf(counts, 5.5), poisson.pmf(counts, 0.7))
    np.testing.assert_allclose(grid, expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_a_grid_is_its_formula_on_a_far_wider_range(seed):
    rng = np.random.default_rng(seed)
    rates, total, split = np.exp(rng.uniform(-1.5, 2.5, 2)), *rng.uniform(0.5, 2, 2)
    thin = rng.choice([0, 0.3])
    x, y = np.indices((110, 110))
    base = -(gammaln(x + 1) + gammaln(y + 1)) / split - thin * (x + y) ** 2 / (2 * rates.sum() + 1)
    base -= (1 / total - 1 / split - thin) * gammaln(x + y + 1)

    def cells(logs):
        exponent = base + logs[0] * x + logs[1] * y
        return (weights := np.exp(exponent - exponent.max())) / weights.sum()

    logs = fsolve(lambda at: np.log([(cells(at) * n).sum() for n in (x, y)] / rates), [0.0, 0.0])
    grid = grids(rates, total, split, thin).grid[0]
    np.testing.assert_allclose(grid, cells(logs)[: len(grid), : len(grid)], atol=1e-7)


def test_means_are_the_rates_at_any_size_and_in_any_batch():
    rng = np.random.default_rng(0)
    rates = np.exp(rng.uniform(np.log(0.01), np.log(50), (2, 60)))
    forecast = grids(rates, *rng.uniform(0.4, 3, (2, 60)), rng.uniform(0, 0.4, 60))
    counts = np.arange(forecast.grid.shape[1])
    means = [forecast.grid.sum(axis=side) @ counts for side in (2, 1)]
    np.testing.assert_allclose(means, rates, atol=1e-8)
    alone = forecast[7].grid[0]
    assert np.array_equal(alone, forecast.grid[7, : len(alone), : len(alone)])


def test_one_effect_is_filtered_as_by_hand():
    mean, variance, squares, _ = found = np.zeros((4, 2))
    mean += np.log(10)
    counts, priors = np.array([[8.0, 6.0], [np.nan] * 2]), np.array([[0.02, 0, 100, 0, 0]])
    inputs = np.ones((2, 1), int), np.ones((2, 1)), np.array([1e4, 1e4 + 30]), counts, priors
    run_filter(TOTAL, np.arange(2), *inputs, 1.2, blank_state(2), np.empty((2, 1, 2)), found)
    assert squares[1] == pytest.approx((14 - 10) ** 2 / 10)
    posterior, keep = 1 / (1 / 0.02 + 10 / 1.2), np.exp(-0.3)
    assert mean[1] == pytest.approx(np.log(10) + keep * posterior * (14 - 10) / 1.2)
    assert variance[1] == pytest.approx(keep**2 * posterior + (1 - keep**2) * 0.02)


def test_it_finds_the_team_and_the_referees_that_were_planted():
    corners = sl.Counts("corners").fit(league())
    ratings = corners.ratings().sort(pl.col("corners_for") + pl.col("corners_against"))
    assert ratings["team"][-1] == "Alder" and ratings["matches"].to_list() == [72] * 10
    totals = corners.predict(["Alder", "Cedar"], "Birch").rates.sum(axis=0)
    assert totals[0] > 1.05 * totals[1]
    cards = sl.Counts("Yellow cards").fit(league())
    assert cards.referees()["referee"].gather([0, -1]).to_list() == ["Strict", "Mild"]
    strict, unknown, mild = (
        cards.predict("Elm", "Fir", referee=name).rates.sum() for name in ("strict ", None, "Mild")
    )
    assert strict > 1.2 * unknown > 1.2 * 1.2 * mild
    sheet = pl.DataFrame({"HomeTeam": ["Elm"], "AwayTeam": ["Fir"], "Referee": ["Strict"]})
    assert cards.predict(sheet).rates.sum() == strict and "Alder" in cards._repr_html_()
    assert sl.Counts("yellow_cards", referees=False).fit(league()).referees().is_empty()


@pytest.mark.parametrize("of", COUNTS)
def test_a_replay_equals_fits_at_its_moments(of):
    history, model = league(), sl.Counts(of)
    matches = history.matches[[3, 100, 179, 180, 268, 359]]
    moments = schedule.refit_moments(matches, "week")
    fixtures = as_fixtures(matches, moments)
    once = model.replay(history, fixtures, moments)
    refitted = sl.Model.replay(model, history, fixtures, moments)
    for name in ("rates", "shape", "newcomer"):
        np.testing.assert_allclose(getattr(once, name), getattr(refitted, name), rtol=1e-9)


def test_a_referee_is_not_used_before_the_match_day():
    match = league().matches.filter(referee="Strict").tail(1)
    day = schedule.refit_moments(match)
    model = sl.Counts("yellow_cards")
    early, late = (sl.walk_forward(model, league(), match, at).rates.sum() for at in (day - 1, day))
    assert late > 1.2 * early


def test_two_names_give_the_forecast_of_their_listed_fixture():
    known = league().as_of("2024-04-20")
    fit, fixture = sl.Counts("yellow_cards").fit(known), known.fixtures.head(1)
    named = fit.predict(*fixture["home", "away"].row(0), date=fixture["date"][0])
    np.testing.assert_allclose(named.rates, fit.predict(fixture).rates)


def test_a_league_whose_counts_vary_more_gets_wider_grids():
    wild = pl.col("home_corners", "away_corners") * (pl.int_range(pl.len()) % 2 * 2 + 1) // 2
    histories = league(), sl.read(table().with_columns(wild))
    calm, wide = (
        sl.Counts("yellow_cards").fit(_as_cards(h)).predict("Elm", "Fir") for h in histories
    )
    assert wide.shape[0, 0] > 1.3 * calm.shape[0, 0]


def _as_cards(history):
    sides = {f"{side}_yellow_cards": f"{side}_corners" for side in ("home", "away")}
    return sl.History(history.matches.with_columns(**sides))


def test_one_mistyped_count_moves_a_forecast_little():
    slip = pl.when(pl.int_range(pl.len()) == pl.len() - 1).then(55).otherwise("home_corners")
    matches = league().matches.with_columns(home_corners=slip)
    pair = matches["home", "away"].row(-1)
    fits = (sl.Counts("corners").fit(history) for history in (league(), sl.History(matches)))
    clean, slipped = (fit.predict(*pair).rates.sum() for fit in fits)
    assert clean < slipped < 1.12 * clean


@pytest.mark.parametrize("of", COUNTS)
def test_a_saved_fit_forecasts_the_same(of, tmp_path):
    fit = sl.Counts(of).fit(league().as_of("2024-03-01")).adjust("Elm", attack=0.1)
    fit.save(tmp_path / "fit.json")
    loaded = sl.load(tmp_path / "fit.json")
    before, after = (f.predict("Elm", TEAMS[:3], referee="Mild") for f in (fit, loaded))
    assert before.to_frame().equals(after.to_frame()) and loaded.ratings().equals(fit.ratings())
    assert loaded.model == sl.Counts(of) and loaded.notes() == fit.notes()


def test_prices_are_of_the_count_and_near_its_mean():
    forecast = sl.Counts("corners").fit(league()).predict("Elm", "Fir")
    prices = forecast.prices()
    markets = ["1X2", "Asian handicap", "Total corners", "Home corners", "Away corners"]
    assert prices["market"].unique(maintain_order=True).to_list() == markets
    over = prices.filter(market="Total corners", selection="over")
    assert over["probability"].max() > 0.75 and over["probability"].min() < 0.25
    cells = np.add(*np.indices(forecast.grid.shape[1:])) > 9.5
    for given in (over.filter(line=9.5)["probability"], forecast.to_frame()["p_over_9_5"]):
        assert given.item() == pytest.approx(forecast.grid[0][cells].sum())


def test_what_it_cannot_do_is_refused_with_the_cause():
    fit = sl.Counts("yellow_cards").fit(league())
    with pytest.raises(sl.DataError, match=r"no corners in this data.*home_corners"):
        sl.Counts("corners").fit(sl.sample())
    with pytest.raises(sl.SettingError, match="'fouls' is not a count"):
        sl.Counts("fouls")
    with pytest.raises(sl.SettingError, match=r"no referee 'Strcit'.*Did you mean Strict"):
        fit.predict("Elm", "Fir", referee="Strcit")
    with pytest.raises(sl.SettingError, match="need a forecast of goals"):
        fit.predict("Elm", "Fir").live(minute=30, score=(0, 0))
    with pytest.raises(sl.SettingError, match="needs a model of goals"):
        sl.tune(fit.model, league())
    with pytest.raises(sl.SettingError, match="needs a model of goals"):
        sl.Blend(model=fit.model)
    with pytest.raises(sl.SettingError, match="beyond the limit"):
        replace(fit.predict("Elm", "Fir"), rates=np.array([[60.0], [1.0]])).outcomes()


def test_a_league_without_the_count_is_refused_beside_one_with_it():
    other = table().select(
        "date", pl.col("^.*_goals$").reverse(), pl.col("home", "away").str.reverse()
    )
    both = sl.read(
        *(t.with_columns(competition=pl.lit(n)) for n, t in [("A", table()), ("B", other)])
    )
    fit = sl.Counts("corners").fit(both)
    assert len(fit.predict("Elm", "Fir")) == 1
    with pytest.raises(sl.DataError, match="no corners for mlE, riF"):
        fit.predict("mlE", "riF")
    assert sl.backtest(fit.model, both).matches["competition"].unique().to_list() == ["A"]


@pytest.mark.parametrize(
    "name", ["1x2 & corners total", "corners total & btts", "corners & cards", "cards 1x2 & goals"]
)
def test_a_combination_across_two_counts_is_refused(name):
    with pytest.raises(sl.SettingError, match="combination across two"):
        sl.Strategy(markets=[name])


def test_a_combination_within_a_count_keeps_its_name():
    from scoreline.betting.selections import MARKET_NAME

    name = MarketName.parse("Cards result & cards")
    assert name == ("yellow_cards", "full-time", "1x2 & total") == MarketName.parse(str(name))
    assert pl.DataFrame([name._asdict()]).select(MARKET_NAME).item() == str(name)


def test_a_corrected_count_is_used_only_from_its_correction():
    history, at = league(), datetime(2024, 3, 1, tzinfo=UTC)
    old = history.matches[320].with_columns(home_corners=25, replaced_at=at)
    corrected = sl.History(history.matches, superseded=old)
    matches = history.matches[322:345]
    moments = schedule.refit_moments(matches)
    model = sl.Counts("corners")
    plain, found = (sl.walk_forward(model, h, matches, moments).rates for h in (history, corrected))
    same = np.isclose(plain, found, rtol=1e-9).all(axis=0)
    assert same.tolist() == (matches["date"] >= at.date()).to_list() and 0 < same.sum() < len(same)


@pytest.mark.parametrize(("of", "sign"), [("corners", -1), ("yellow_cards", 1)])
def test_dispersion_and_dependence_match_real_matches(of, sign, data):
    seasons = ("2122", "2223", "2324", "2425")
    history = sl.read(
        *(data / "football-data" / s / f"{d}.csv" for s in seasons for d in ("I2", "E1"))
    )
    found = sl.backtest(sl.Counts(of), history)
    forecast = found.predictions["counts"]
    misses = found.played.select(f"home_{of}", f"away_{of}").to_numpy().T - forecast.rates
    home, away = np.indices(forecast.grid.shape[1:])[:, None] - forecast.rates[..., None, None]
    for weights in ((1, 1), (1, -1)):
        said = (forecast.grid * (weights[0] * home + weights[1] * away) ** 2).sum(axis=(1, 2))
        assert (np.dot(weights, misses) ** 2).mean() == pytest.approx(said.mean(), rel=0.1)
    assert sign * np.corrcoef(misses)[0, 1] > 0.1
    assert found.compare("score_log_loss")["verdict"].to_list() == ["better"]
