"""What people really pass in a notebook gets the right answer, or an error that names the cause."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import scoreline as sl

HOME = sl.Result("home")
TWO = sl.Forecast.from_rates([1.5, 1.1], 1.0)
PAIRS = pd.DataFrame({"home": ["Arsenal", "Everton"], "away": ["Chelsea", "Watford"]})


@pytest.fixture(scope="module")
def history():
    return sl.sample().as_of("2016-02-06")


@pytest.fixture(scope="module")
def fit(history):
    return sl.DixonColes().fit(history)


class Constant:
    def __init__(self, **columns):
        self.columns = columns

    def fit(self, history):
        return self

    def predict(self, fixtures):
        return pd.DataFrame(self.columns, index=range(len(fixtures)))


def forecasts(history, **columns):
    return sl.backtest(Constant(**columns), history, start="2016-02-01").predictions["Constant"]


@pytest.mark.parametrize("names", ["away draw home", "A D H", "2 X 1", "p_away p_draw p_home"])
def test_a_models_columns_are_read_by_name(history, names):
    forecast = forecasts(history, **dict(zip(names.split(), (0.2, 0.3, 0.5), strict=True)))
    assert np.allclose(forecast.outcomes(), [0.5, 0.3, 0.2])


@pytest.mark.parametrize("empty", [np.nan, None, pd.NA])
def test_an_empty_cell_is_no_neutral_ground(fit, empty):
    found = fit.predict(PAIRS.assign(neutral=[1, empty])).outcomes()
    assert np.allclose(found[0], fit.predict(PAIRS, neutral=True).outcomes()[0])
    assert np.allclose(found[1], fit.predict(PAIRS).outcomes()[1])


def test_one_team_meets_each_of_a_list(fit):
    found = fit.predict(PAIRS["home"], "Chelsea").outcomes()
    assert np.allclose(found[1], fit.predict("Everton", "Chelsea").outcomes()[0])


def test_plain_forms_mean_what_they_say(history):
    assert history.as_of(np.datetime64("2016-01-02")).moment == datetime(2016, 1, 2, tzinfo=UTC)
    assert sl.Total("over", "2.5") == sl.Total("over", 2.5)
    assert np.array_equal(TWO.probabilities(HOME)[:, 0], TWO.probability(HOME))
    assert sl.outcome([2, 1, 0], [1, 1, 3]).tolist() == [0, 1, 2]
    strategy = sl.Strategy(bookmakers="bwin, bet365")
    assert strategy.bookmakers == ("bet365", "bwin")
    plan = sl.Plan("p", competitions="E0,D1", start="2022-01-01", end="2023-01-01")
    assert plan.competitions == ("Bundesliga", "Premier League")


def test_plans_are_compared_by_name():
    terms = {"start": "2022-08-01", "end": "2023-06-01", "model": "sharp"}
    reach = sl.Strategy(bookmakers="bet365")
    sl.register(plan := sl.Plan("p", competitions="Alderland 1", strategy=reach, **terms))
    world = sl.synth(seasons=2, teams=8).history
    assert sl.compare_plans("p", world).equals(sl.compare_plans([plan], world))


def test_a_bet_may_name_its_team(history):
    sl.Bets().add(history, "Manchester City", "Leicester City", "leicester", odds=5, stake=10)
    assert sl.Bets().settled(sl.sample()).bets["selection", "profit"].row(0) == ("away", 40)


@pytest.mark.parametrize("day", [None, "2016-02-06"])
def test_a_bet_with_its_teams_swapped_is_refused(history, day):
    with pytest.raises(sl.SettingError, match="Swap the two teams"):
        sl.Bets().add(history, "Leicester", "Man City", "home", odds=5, stake=10, date=day)
    assert sl.Bets().recorded().is_empty()


@pytest.mark.parametrize("moment", ["2014-06-01", "2015-12-26T17:00", "2016-08-13", None])
def test_the_pairings_to_come_are_those_of_the_fixtures(moment):
    whole = sl.synth(unplayed=2).history if moment is None else sl.sample().as_of(moment)
    assert whole.pairings_to_come.equals(whole.fixtures["date", "competition", "home", "away"])


MISTAKES = {
    "Name them p_home": lambda h, f: forecasts(h, loss=0.2, tie=0.3, win=0.5),
    "NaT is not a date": lambda h, f: h.as_of(pd.NaT),
    "Cannot filter.*nope": lambda h, f: h.filter(pl.col("nope") == 1),
    "Cannot filter.*season == 2015": lambda h, f: h.filter("season == 2015"),
    "neutral must be true or false": lambda h, f: f.predict("Arsenal", "Chelsea", neutral="no"),
    "pool_tiers must be true or false": lambda h, f: sl.DixonColes(pool_tiers="no"),
    "2 home teams for 3": lambda h, f: f.predict(PAIRS["home"], ["Chelsea"] * 3),
    "nan is not a team": lambda h, f: f.predict("Arsenal", np.nan),
    "Row 1 has no home": lambda h, f: f.predict(PAIRS.assign(home=["Arsenal", np.nan])),
    "Name one team": lambda h, f: f.adjust(["Arsenal"], attack=-0.1),
    "'home' is not a market": lambda h, f: TWO.probability("home"),
    "2.1 is not a market": lambda h, f: TWO.edge(2.1, HOME),
    "to_decimal": lambda h, f: TWO.edge(HOME, "6/4"),
    "3 prices were given for 2": lambda h, f: TWO.edge(HOME, [2, 3, 4]),
    "not as text": lambda h, f: sl.CorrectScore("2", "1"),
    "one for each match": lambda h, f: sl.Forecast.from_rates([1, 2], [1, 2, 3]),
    "not the outcomes of one market": lambda h, f: sl.odds.remove_margin([1.8, 2.5, 3.1] * 9),
    "not a margin method": lambda h, f: sl.odds.remove_margin(2, 3),
    "This needs a History: pass": lambda h, f: sl.odds.sharp_books(PAIRS),
    "a list of bets": lambda h, f: sl.kelly_stakes(TWO, (0, HOME, 2.5)),
    "'away' is not a market": lambda h, f: sl.kelly_stakes(TWO, [(0, "away", 2.5)]),
    "list of amounts": lambda h, f: sl.drawdown([100, np.nan, 90]),
    "swapped": lambda h, f: sl.bet_backtest(h, "sharp"),
    "no prices": lambda h, f: sl.bet_backtest("sharp", h),
    "no column 'nope'": lambda h, f: sl.bet_backtest("sharp", sl.synth().history).by("nope"),
    "Pass a Strategy": lambda h, f: sl.value(h, "sharp", 0.04),
    "and then the plan": lambda h, f: sl.checklist("five", h),
    "its own argument": lambda h, f: sl.register([]),
    "simulate_season": lambda h, f: sl.outright_value(f, PAIRS),
    "Name one competition": lambda h, f: sl.Store().history(["E0"]),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named(history, fit, cause):
    with pytest.raises(sl.ScorelineError, match=cause):
        MISTAKES[cause](history, fit)


def test_closing_prices_alone_do_not_use_up_a_period(run, tmp_path):
    (file := tmp_path / "E0.csv").write_text(
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,PSCH,PSCD,PSCA\n"
        "E0,17/08/2024,Alder,Birch,1,0,2.0,3.5,4.0\nE0,24/08/2024,Birch,Alder,1,1,2.5,3.3,3.0\n"
    )
    with pytest.raises(sl.DataError, match="only closing prices"):
        sl.bet_backtest("sharp", sl.read(file))
    code, _, said = run("bets", "backtest", file)
    assert code == 1 and "only closing prices" in said and "Runs are logged" not in said
    assert sl.trials().is_empty()
