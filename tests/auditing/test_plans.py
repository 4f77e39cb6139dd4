import json
import sqlite3
from datetime import date

import pytest
from auditing.worlds import END, LEAGUE, MODELS, START, plan, registered, world

import scoreline as sl
from scoreline.auditing.preregistration import Preregistration
from scoreline.betting.plans import exploratory

TERMS = "--competition", LEAGUE, "--bookmaker", "bet365", "--from", START, "--to", END


def status(name="p"):
    return sl.plans().filter(name=name)["status"].item()


@pytest.mark.parametrize(
    "model",
    [
        *MODELS,
        "sharp",
        sl.Blend(model=sl.DixonColes(half_life=float("inf"), context=("rain",))),
    ],
)
def test_a_stored_plan_reopens_with_its_hash(model):
    stakes = sl.Flat(0.02) if model == "sharp" else sl.Kelly(0.5, 0.02)
    stored = registered(
        model=model, stakes=stakes, max_odds=float("inf"), commission={"bet365": 0.01}
    )
    assert sl.load_plan("p") == stored
    assert sl.load_plan("p").hash == stored.hash == sl.plans()["hash"].item()


def test_every_term_changes_the_hash_and_spelling_does_not():
    changes = [
        {},
        {"model": "elo"},
        {"model": sl.Elo(k=31)},
        {"start": "2022-08-02"},
        {"end": "2023-05-11"},
        {"competitions": "E0"},
        {"markets": "total"},
        {"threshold": 0.05},
        {"bookmakers": "bwin"},
        {"commission": {"bet365": 0.01}},
        {"max_odds": 5},
        {"max_age": 5},
        {"stakes": sl.Kelly(0.5)},
        {"stakes": sl.Flat()},
        {"rule": lambda known, offers: offers["odds"] < 3},
        {"rule": lambda known, offers: offers["odds"] < 4},
    ]
    assert len({plan(**change).hash for change in changes}) == len(changes)
    one = plan("a", competitions="E0", bookmakers="B365", max_odds=15)
    assert one.hash == plan("b", competitions="Premier League").hash


def test_other_terms_under_one_name_alter_it_for_good():
    registered(), registered()
    assert status() == "fixed beforehand"
    registered(threshold=0.02), registered()
    assert status() == "altered"


def test_an_edited_store_shows_as_altered():
    terms = registered().terms
    terms["strategy"]["threshold"] = 0.02
    with sqlite3.connect(sl.Store().path) as db:
        db.execute("UPDATE plans SET terms = ?", [json.dumps(terms)])
    db.close()
    assert status() == "altered"


def test_a_users_model_that_changes_after_registration_is_altered():
    def shrunk(goals):
        return goals * by

    class Own:
        level = 1.0

        def fit(self, history):
            return shrunk(self.level)

    by, model = 0.5, Own()
    own = registered(model=model)
    assert not Preregistration.of(own, None).altered
    by = 0.6
    assert Preregistration.of(own, None).altered
    by, model.level = 0.5, 2.0
    assert Preregistration.of(own, None).altered
    with pytest.raises(sl.SettingError, match="your own code"):
        sl.load_plan("p")


@pytest.mark.parametrize(
    "look",
    [
        lambda history: sl.backtest("elo", history, start="2023-05-01"),
        lambda history: sl.bet_backtest("sharp", history, start="2023-05-01"),
        lambda history: sl.audit("sharp", history, start="2023-05-01"),
        lambda history: sl.compare_plans([plan("other", threshold=0.02)], history),
        lambda history: sl.tune(sl.Elo(), history, {"k": [10, 30]}, until="2023-04-01"),
    ],
)
def test_a_plan_is_late_after_any_look_at_its_matches(look, tmp_path):
    registered("early")
    look(world().history)
    registered()
    registered("unseen", start="2023-08-01", end="2024-06-01")
    registered("elsewhere", competitions="E0")
    assert status() == "late"
    assert {status(name) for name in ("early", "unseen", "elsewhere")} == {"fixed beforehand"}
    sl.register(plan(), store=tmp_path / "fresh.sqlite")
    assert sl.plans(tmp_path / "fresh.sqlite")["status"].item() == "late"


@pytest.mark.parametrize("command", [["backtest"], ["bets", "backtest"], ["audit"]])
def test_a_command_run_on_files_is_logged(run, tmp_path, command):
    world().write(file := tmp_path / "league.csv")
    assert run(*command, file, "--model", "elo", "--from", "2023-05-01")[0] == 0
    code, out, notes = run("plan", "p", *TERMS)
    assert (code, out.splitlines()[0]) == (0, "p: late")
    assert "cannot get a GO" in notes
    assert "elo" in run("plan", "--trials")[1]


def test_a_repeat_is_one_trial_and_other_data_is_another():
    for seed, count in ((0, 1), (0, 1), (1, 2)):
        sl.compare_plans([registered()], world(seed=seed).history)
        assert sl.plans()["trials"].item() == count


@pytest.mark.parametrize("names", [(), "best", "Max", "max odds", ("bet365", "Oddschecker"), "avg"])
def test_a_plan_names_real_bookmakers(names):
    with pytest.raises(sl.SettingError, match="bookmaker"):
        registered(bookmakers=names)


def test_a_misspelt_bookmaker_does_not_use_up_the_period():
    with pytest.raises(sl.SettingError, match=r"bet356\. It has: bet365, pinnacle"):
        sl.checklist(world().history, registered(bookmakers="bet356"))
    assert sl.trials().is_empty()


def test_exploring_skips_the_tuning_seasons_and_leaves_the_last_third_unseen():
    found = exploratory(sl.synth(seasons=10, first_season=2015, teams=10).history)
    assert date(2019, 7, 1) < found.start < date(2019, 9, 1)
    assert date(2022, 5, 1) < found.end < date(2022, 7, 1)


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>", "[red]x", "O'Neil; --"])
def test_a_hostile_name_stays_text(run, name):
    code, out, _ = run("plan", name, *TERMS)
    assert (code, out.splitlines()[0]) == (0, f"{name}: fixed beforehand")
    assert sl.load_plan(name).name == name
    assert not run("plan", "--format", "csv")[1].splitlines()[1].startswith("=")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["plan", "p", "--competition", "E0"], "--bookmaker, --from, --to"),
        (["plan", "p", *TERMS, "--threshold", "4"], "4% is 0.04"),
        (["plan", "p", *TERMS, "--market", "throw-ins"], "not a market"),
        (["plan", "p", *TERMS, "--flat", "1%", "--kelly", "0.5"], "flat or Kelly"),
        (["plan", "p", *TERMS[:-1], "2020-01-01"], "before it starts"),
        (["plan", "missing"], "no plan named 'missing'"),
        (["checklist", sl.sample_path(), "--plan", "p", "--threshold", "1%"], "A plan fixes"),
    ],
)
def test_bad_terms_are_refused(run, words, cause):
    code, _, notes = run(*words)
    assert code and cause in notes
    assert sl.plans().is_empty()


def test_rival_plans_count_and_an_early_look_does_not():
    sl.compare_plans([registered()], world().history.as_of("2023-01-01"))
    sl.compare_plans([plan()], world().history)
    registered("next", start="2023-08-01", end="2024-06-01")
    assert Preregistration.of(plan(), None).trials == 1
    registered("rival", competitions="E0")
    assert Preregistration.of(plan(), None).trials == 2
