"""Outlooks against exact answers, and against seasons that really ended."""

import io
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from leagues import england, round_robin, table

import scoreline as sl
from scoreline.display.figures import worded
from scoreline.models.registry import build_model, model_names


def chance(outlook, team, outcome):
    row = outlook.chances().filter(team=team, outcome=outcome)
    return row["probability"].item(), row["settled"].item()


def real(data, file, as_of=None, **options):
    history = sl.read(data / "football-data" / f"{file}.csv", prices=False)
    history = history.as_of(as_of) if as_of else history
    return sl.simulate_season(sl.Poisson().fit(history), history, **{"runs": 4000} | options)


@pytest.fixture(scope="module")
def spring():
    history = sl.sample().as_of("2016-03-10")
    return sl.DixonColes().fit(history), history


def test_the_exact_posterior_outlook(run, data):
    exact = pl.read_csv(data.parent / "reference" / "hierarchical_2018-19.csv")
    options = "--as-of 2019-04-01 --model hierarchical --half-life inf --format csv"
    code, out, _ = run("season", *england(data, "1819"), *options.split())
    both = pl.read_csv(io.StringIO(out)).join(exact, on="team", suffix="_exact")
    assert (code, both.height) == (0, 20)
    for ours, theirs, within in [
        ("expected_points", "expected_points_exact", 0.1),
        ("points_low", "points_low_exact", 1),
        ("points_high", "points_high_exact", 1),
        ("p_title", "p_title_exact", 0.01),
        ("p_champions_league", "p_top4", 0.01),
        ("p_relegation", "p_bottom3", 0.01),
    ]:
        assert (both[ours] - both[theirs]).abs().max() <= within


def test_a_seed_gives_one_result_on_any_number_of_threads(spring):
    one, three = (sl.simulate_season(*spring, 30_000, 7, threads=n) for n in (1, 3))
    assert one.to_frame().equals(three.to_frame())
    assert one.stakes().equals(three.stakes())
    assert not one.to_frame().equals(sl.simulate_season(*spring, 30_000, 8).to_frame())
    np.testing.assert_allclose([one.positions.sum(axis=0), one.positions.sum(axis=1)], 1)


def test_the_stated_error_is_the_spread_between_seeds(spring):
    tables = pl.concat(sl.simulate_season(*spring, 4000, seed).chances() for seed in range(30))
    by_chance = tables.group_by("team", "outcome").agg(
        pl.col("probability").mean(), ratio=pl.col("probability").std() / pl.col("error").mean()
    )
    ratios = by_chance.filter(pl.col("probability").is_between(0.05, 0.95))["ratio"]
    assert 0.85 < ratios.mean() < 1.15


@pytest.mark.parametrize("name", model_names())
def test_every_model_before_a_ball_is_kicked(name):
    history = sl.synth(1, seasons=2, teams=10, promoted=1).history.as_of("2022-07-20")
    fit = build_model(name, {}).fit(history)
    outlook = sl.simulate_season(fit, history, 6000).to_frame()
    assert outlook["played"].to_list() == [0] * 10
    fixtures = history.fixtures
    points = fit.predict(fixtures).expected_points()
    for team, expected in outlook["team", "expected_points"].rows():
        sides = np.array([fixtures["home"] == team, fixtures["away"] == team]).T
        assert expected == pytest.approx(points[sides].sum(), abs=1.5)


def test_derived_fixtures_are_the_listed_ones(data):
    frame = pl.read_csv(england(data, "1819")[0], infer_schema=False)
    cut, listed = sl.read(frame.head(313)), sl.read(frame).as_of("2019-04-01")
    fit = sl.Hierarchical(half_life=np.inf).fit(cut)
    derived, known = (sl.simulate_season(fit, history, 50_000) for history in (cut, listed))
    assert any("67 fixtures" in note for note in derived.notes)
    both = derived.to_frame().join(known.to_frame(), on="team")
    assert (both["expected_points"] - both["expected_points_right"]).abs().max() < 0.1
    assert derived.stakes().is_empty()


@pytest.mark.parametrize(
    ("rows", "league", "message"),
    [
        ([*round_robin("ABCDEF")[:25], ("A", "Bee", 1, 0)], "Sunday", "Bee has 1 match in"),
        ([("A", "B", 1, 0), ("C", "D", 1, 1)], "Ligue 1", "only 4 teams"),
        ([("A", "B", 1, 0)] * 2 + round_robin("ABCD")[:10], "Bundesliga", "more than twice"),
        (round_robin("ABCDEF") + round_robin("ABC"), "Sunday", "cannot be derived"),
    ],
)
def test_a_wrong_list_is_refused(rows, league, message):
    history = sl.read(table(rows, competition=pl.lit(league)))
    with pytest.raises(sl.DataError, match=message):
        sl.simulate_season(sl.Poisson().fit(history), history)


def test_members_and_meetings_from_a_file(tmp_path):
    (file := tmp_path / "league.toml").write_text('members = ["a", "B", "C", "New"]\nmeetings = 4')
    history = sl.read(table(round_robin("ABC")))
    outlook = sl.simulate_season(
        sl.Poisson().fit(history), history, 2000, rules=file, stakes=np.inf
    )
    assert sorted(outlook.teams) == ["A", "B", "C", "New"]
    assert outlook.coming.height == 24 - 6
    assert outlook.coming.filter(home="New").height == 6


def test_a_fit_from_the_future_is_refused(spring):
    with pytest.raises(sl.SettingError, match="has seen facts"):
        sl.simulate_season(spring[0], sl.sample().as_of("2016-01-01"))


@pytest.mark.parametrize("bad", [{"runs": 0}, {"runs": 2.5}, {"seed": -1}, {"threads": 0}])
def test_bad_settings(spring, bad):
    with pytest.raises(sl.SettingError, match="whole number"):
        sl.simulate_season(*spring, **bad)


def test_team_news_reaches_the_runs(spring):
    fit, history = spring
    usual, hurt = (
        chance(sl.simulate_season(f, history, 10_000), "Leicester City", "title")[0]
        for f in (fit, fit.adjust("Leicester City", attack=-0.5))
    )
    assert hurt < usual - 0.1


def test_unseen_is_not_impossible(data, run):
    outlook = real(data, "1819/E0", "2019-04-01")
    assert chance(outlook, "Huddersfield", "relegation") == (1, True)
    assert chance(outlook, "Fulham", "title") == (0, True)
    assert chance(outlook, "Chelsea", "title") == (0, False)
    unseen = outlook.chances().filter(team="Chelsea", outcome="title")
    assert unseen["fair_odds"].item() is None
    assert unseen["error"].item() > 0
    assert [worded(0, False, 100), worded(1, False, 10**5)] == ["<3%", ">99.9%"]
    out = run("season", *england(data, "1819"), "--as-of", "2019-04-01", "--model", "poisson")[1]
    assert " 0.0%" not in out
    assert "100.0%" not in out


@pytest.mark.parametrize("file", ["1617/SC0", "1415/SP1", "2122/E1"])
def test_what_arithmetic_rules_out_never_happens(data, file):
    dates = sl.read(data / "football-data" / f"{file}.csv", prices=False).matches["date"]
    for back in (3, 20, 45, 70):
        outlook = real(data, file, dates[-1] - timedelta(days=back))
        assert not outlook.finishes[~outlook.possible].any()
        assert not outlook.possible[0, len(outlook.teams) - 1]


@pytest.mark.parametrize("file", ["1617/SC0", "1415/SP1", "1920/E1", "1920/F1"])
def test_a_finished_season_is_its_table(data, file):
    outlook = real(data, file).to_frame()
    standings = sl.league_table(sl.read(data / "football-data" / f"{file}.csv"))
    assert outlook["team", "expected_points"].rows() == standings["team", "points"].rows()
    assert outlook["best_position"].equals(outlook["worst_position"], check_names=False)


def test_a_split(data):
    before, after = (real(data, "1617/SC0", day) for day in ("2017-03-01", "2017-04-25"))
    for outlook in (before, after):
        frame = outlook.to_frame()
        left = 228 - frame["played"].sum() / 2
        assert 2.6 < (frame["expected_points"] - frame["points"]).sum() / left < 2.85
    assert 0.2 < chance(before, "Partick", "top_six")[0] < 0.8
    assert chance(after, "Partick", "top_six") == (1, True)
    assert chance(after, "Ross County", "top_six") == (0, True)


def test_play_offs_send_up_one_team(data):
    totals = real(data, "2122/E1", "2022-03-01").chances().drop("team").group_by("outcome").sum()
    assert dict(totals["outcome", "probability"].rows()) == pytest.approx(
        {"title": 1, "automatic_promotion": 2, "playoffs": 4, "promotion": 3, "relegation": 3}
    )


def test_real_play_off_results_are_kept(data):
    history = sl.read(data / "openfootball/2024-25/en.2.json")

    def promoted(day):
        known = history.as_of(day)
        outlook = sl.simulate_season(sl.Poisson().fit(known), known, 4000)
        return {t.split()[0]: chance(outlook, t, "promotion") for t in outlook.teams[2:6]}

    assert promoted("2025-05-05")["Bristol"][0] > 0.08
    assert 0 <= promoted("2025-05-11")["Bristol"][0] < 0.02  # 0-3 down after the first leg
    assert promoted("2025-05-20")["Coventry"][0] == 0
    assert promoted("2025-06-01")["Sunderland"] == (1, True)


def test_what_if_in_the_play_offs(data):
    outlook = real(data, "2122/E1", what_if="Luton beat Huddersfield")
    assert chance(outlook, "Huddersfield", "promotion")[0] == 0
    assert chance(outlook, "Huddersfield", "playoffs") == (1, True)


def test_a_small_league_under_a_known_name():
    clubs = ["Leeds", "Hull", "Stoke", "Watford"]
    history = sl.read(table(round_robin(clubs)[:10], competition=pl.lit("Championship")))
    outlook = sl.simulate_season(sl.Poisson().fit(history), history, 100)
    assert "The rules expect 24 teams, but the data has 4." in outlook.notes
    assert "playoffs" not in outlook.outcomes


def test_serie_a_plays_off_only_when_level(data):
    level = real(data, "2223/I1", "2023-06-06")
    assert 0.3 < chance(level, "Spezia", "relegation")[0] < 0.7
    assert chance(level, "Napoli", "title") == (1, True)
    assert chance(real(data, "2223/I1"), "Spezia", "relegation") == (1, True)


def test_what_if_with_every_real_score_gives_the_real_table(spring):
    season = sl.sample().matches.filter(season="2015/16")
    later = season.filter(pl.col("known_at") > spring[1].moment)
    fixed = {
        (h, a): (x, y) for h, a, x, y in later["home", "away", "home_goals", "away_goals"].rows()
    }
    outlook = sl.simulate_season(*spring, 100, what_if=fixed)
    assert outlook.teams == sl.league_table(sl.sample(), season="2015/16")["team"].to_list()
    assert chance(outlook, "Leicester City", "title") == (1, True)


def test_what_if_in_words(spring):
    def points(*results):
        frame = sl.simulate_season(*spring, 20_000, what_if=results).to_frame()
        return frame.filter(team="Leicester City")["expected_points"].item()

    won = points("Leicester City 1-0 Newcastle United")
    assert points("leicester beat newcastle") == pytest.approx(won, abs=1e-9)
    assert points("Newcastle draw with Leicester") == pytest.approx(won - 2, abs=1e-9)
    assert points("Newcastle 2 - 0 Leicester") == pytest.approx(won - 3, abs=1e-9)
    # Both meetings are past, and Leicester lost both.
    assert points("Leicester 1-0 Arsenal") == pytest.approx(points() + 3, abs=0.15)
    for text, message in [("Leicester v Arsenal", "Write a result"), ("Lester 1-0 X", "no team")]:
        with pytest.raises(sl.ScorelineError, match=message):
            points(text)


def test_stakes_average_to_the_outlook(spring):
    fit, _ = spring
    stakes = sl.simulate_season(*spring, 100_000).stakes()
    after = stakes["if_home", "if_draw", "if_away"].to_numpy()
    mean = (after * fit.predict(stakes["home", "away"]).outcomes()).sum(axis=1)
    np.testing.assert_allclose(mean, stakes["probability"], atol=0.006)
    title = stakes.filter(team="Leicester City", home="Leicester City", outcome="title").row(0)
    assert title[6] > title[7] > title[8]


@pytest.mark.parametrize("show", ["outlook", "positions", "odds", "stakes"])
def test_the_command(run, show):
    options = f"--as-of 2016-03-10 --model poisson --runs 20000 --show {show}".split()
    code, out, err = run("season", sl.sample_path(), *options, "--what-if", "Arsenal 0-1 Watford")
    assert code == 0
    assert "Leicester City" in out
    assert "What if: Arsenal 0-1 Watford" in err
