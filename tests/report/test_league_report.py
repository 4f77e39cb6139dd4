"""The figures behind a league's page."""

from dataclasses import dataclass
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import scoreline as sl
from scoreline.display.figures import whole_percent
from scoreline.models.registry import model_names

SIX = ["Ash", "Beech", "Cedar", "Elm", "Fir", "Oak"]


def test_a_past_point_is_what_a_user_would_have_got_that_day(leicester):
    report, history, _ = leicester
    days = report.race["date"].unique().sort()
    assert days[0] == date(2015, 8, 8) and days[-1] == date(2016, 2, 6) and len(days) > 20
    known = history.as_of(days[12])
    fit = sl.Dynamic().fit(known)
    shown = ["team", "outcome", "probability", "settled"]
    expected = sl.simulate_season(fit, known, runs=5_000).chances().select(shown)
    assert_frame_equal(report.race.filter(date=days[12]).select(shown), expected)
    then = report.rating_history.filter(date=days[12]).join(fit.ratings(), on="team")
    assert then.height == 20 and (then["attack"] - then["attack_right"]).std() < 1e-12


def test_later_results_leave_the_earlier_points_alone(sheet):
    rows, cut = sheet(SIX), date(2025, 10, 5)
    later = (pl.col("Date") >= cut) & pl.col("Score").is_not_null()
    changed = rows.with_columns(Score=pl.when(later).then(pl.lit("9-0")).otherwise("Score"))
    one, other = (sl.league_report(sl.read(r), "dixon-coles", runs=300) for r in (rows, changed))
    for name in ("race", "rating_history"):
        before, after = (getattr(r, name).filter(pl.col("date") <= cut) for r in (one, other))
        assert before.height and before.equals(after)
        assert not getattr(one, name).equals(getattr(other, name))


@pytest.mark.parametrize("model", model_names())
def test_every_model_has_a_whole_page(model, sheet):
    report = sl.league_report(sl.read(sheet(SIX, rounds=5)), model, runs=200)
    assert report.html.count("<figure") == 4 and len(report.forecast) == 3
    assert "nan" not in report.html.lower().replace("dominant", "")


def test_a_model_of_ones_own_needs_no_ratings(sheet):
    class Even(sl.Fit):
        def forecast(self, fixtures):
            plain = sl.Forecast.from_rates([1.4] * fixtures.height, 1.1)
            return sl.Forecast.concat([plain], fixtures)

    @dataclass(frozen=True, kw_only=True)
    class Mine(sl.Model):
        def fit(self, history):
            return Even(self, sl.Roster(history))

    report = sl.league_report(sl.read(sheet(SIX, rounds=5)), Mine(), runs=200)
    assert 'id="race"' in report.html and 'id="ratings"' not in report.html


def test_results_alone_give_an_outlook(sheet):
    report = sl.league_report(sl.read(sheet(SIX, rounds=6).drop_nulls()), runs=200)
    assert report.forecast is None and report.outlook is not None
    assert 'id="forecast"' in report.html and 'id="fixtures"' not in report.html


def test_a_season_that_cannot_be_played_out_keeps_its_table(sheet):
    rows = sheet(SIX, rounds=11)
    typo = pl.when(pl.int_range(pl.len()) == 0).then(pl.lit("Yew")).otherwise("Home")
    report = sl.league_report(sl.read(rows.with_columns(Home=typo)), runs=200)
    assert report.outlook is None and report.table.height == 7
    assert "Yew has 1 match in" in report.html


def test_several_leagues_give_a_top_tier_and_ratings_within_each(world):
    history = world(seasons=2, teams=6, tiers=2, countries=2, unplayed=6)
    top = sl.league_report(history, "dixon-coles", runs=200)
    lower = top.table["competition"][0].replace("1", "2")
    assert any(lower in note for note in top.notes)
    ratings = sl.league_report(history, "dixon-coles", competition=lower, runs=200).ratings
    assert ratings["goals_for"].log().mean() == pytest.approx(ratings["goals_against"].log().mean())


def test_a_fit_from_the_future_is_refused(leicester):
    _, history, fit = leicester
    with pytest.raises(sl.SettingError, match="after the history's moment"):
        sl.league_report(history.as_of("2016-01-01"), fit)


@pytest.mark.parametrize(
    ("chance", "settled", "runs", "text"),
    [
        (0, False, 100_000, "<1%"),
        (1, False, 100_000, ">99%"),
        (0.005, False, 1_000, "<1%"),
        (0.995, False, 1_000, ">99%"),
        (0, False, 50, "<6%"),
        (0, True, 50, "–"),
        (1, True, 50, "100%"),
        (0.336, False, 1_000, "34%"),
    ],
)
def test_only_what_is_settled_is_certain(chance, settled, runs, text):
    assert whole_percent(chance, settled, runs) == text
