"""When results, prices and pairings become known."""

import pickle
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from round_robins import HEAD, NAMES, assemble, batch, season

import scoreline as sl
from scoreline import countries
from scoreline.errors import DataError
from scoreline.history import as_fixtures
from scoreline.history.findings import bearing_on, from_json, to_json
from scoreline.sources import link
from scoreline.sources.batch import RAW_PRICES, RAW_QUOTES, Batch

DAY = date(2024, 7, 6)
ONE = pl.DataFrame([(DAY, "Alder", "Birch", 2, 1)], HEAD.strip().split(","), orient="row")


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def match(**columns):
    return assemble([batch("a", ONE, **columns)]).matches.row(0, named=True)


@pytest.mark.parametrize(
    ("columns", "kickoff", "known_at"),
    [
        ({"country": "Japan"}, None, utc(2024, 7, 7)),
        ({"country": "Argentina"}, None, utc(2024, 7, 7, 5)),
        ({}, None, utc(2024, 7, 7, 14)),
        ({"country": "England", "local_minute": 0}, utc(2024, 7, 5, 23), utc(2024, 7, 6, 1, 15)),
        ({"country": "Brazil", "local_minute": 960}, utc(2024, 7, 6, 19), utc(2024, 7, 6, 23, 15)),
        ({"local_minute": 900}, utc(2024, 7, 6, 15), utc(2024, 7, 7, 5, 15)),
        (
            {"country": "USA", "timezone": "America/Chicago", "local_minute": 1140},
            utc(2024, 7, 7),
            utc(2024, 7, 7, 2, 15),
        ),
        ({"country": "International", "venue_country": "Peru"}, None, utc(2024, 7, 7, 7)),
        ({"country": "International"}, None, utc(2024, 7, 7, 14)),
        ({"home_country": "ITA", "away_country": "ENG"}, None, utc(2024, 7, 7)),
    ],
)
def test_worked_moments(columns, kickoff, known_at):
    found = match(**columns)
    assert (found["kickoff"], found["known_at"]) == (kickoff, known_at)


@pytest.mark.parametrize("told", ["nothing", "country"])
@pytest.mark.parametrize("timed", [True, False])
def test_no_result_is_known_before_its_whistle_in_any_zone(told, timed):
    rng = np.random.default_rng(1)
    places = [
        ("USA", "America/Los_Angeles"), ("USA", "America/New_York"), ("Brazil", "America/Manaus"),
        ("Mexico", "America/Tijuana"), ("Australia", "Australia/Perth"), ("Japan", "Asia/Tokyo"),
        ("Portugal", "Atlantic/Azores"), ("American Samoa", "Pacific/Pago_Pago"),
    ]  # fmt: skip
    rows, whistles = [], {}
    for n in range(200):
        country, zone = places[n % len(places)]
        day, minute = (
            date(2023, 1, 1) + timedelta(int(rng.integers(365))),
            int(rng.integers(600, 1380)),
        )
        start = datetime.combine(day, datetime.min.time(), ZoneInfo(zone)) + timedelta(
            minutes=minute
        )
        whistles[f"Home {n}"] = start + timedelta(minutes=115)
        rows.append(
            (
                day,
                f"Home {n}",
                f"Away {n}",
                1,
                0,
                minute if timed else None,
                country if told == "country" else None,
            )
        )
    frame = pl.DataFrame(rows, [*ONE.columns, "local_minute", "venue_country"], orient="row")
    known = assemble([batch("a", frame)]).matches.select("home", "known_at").rows()
    assert all(at >= whistles[home] for home, at in known)


def test_a_cut_at_a_date_includes_the_day_before(run, tmp_path):
    history = sl.read(season(1))
    for day in ("2023-08-06", date(2023, 8, 6)):
        cut = history.as_of(day)
        assert len(cut.results) == 4 == (cut.matches["known_at"] <= cut.moment).sum()
    assert not len(history.as_of("2023-08-06T00:00").results)
    assert not len(history.as_of("2023-08-06T01:00").as_of("2023-08-06").results)
    assert not len(history.as_of("2023-08-05").results)
    season(1).write_csv(tmp_path / "a.csv")
    assert (
        run("matches", tmp_path / "a.csv", "--as-of", "2023-08-06", "--format", "csv")[1].count(
            ",played,"
        )
        == 4
    )


def test_a_cut_at_a_date_leaves_out_a_match_known_to_have_ended_later():
    history = assemble([batch("a", ONE, kickoff=utc(2024, 7, 6, 23, 30))])
    assert not len(history.as_of("2024-07-07").results)


@pytest.mark.parametrize("kickoff", [utc(2024, 7, 6, 23, 30), utc(2024, 7, 7, 2, 30)])
def test_a_stated_kickoff_settles_a_local_time(kickoff):
    odds = ONE.select("home", "away", date=kickoff.date(), kickoff=kickoff)
    found = assemble([batch("a", ONE, local_minute=1170), batch("b", odds)]).matches
    expected = (DAY, kickoff, kickoff + timedelta(minutes=135))
    assert found.select("date", "kickoff", "known_at").rows() == [expected]


def test_no_world_cup_result_is_known_before_its_whistle(data):
    timed = sl.read(data / "openfootball/worldcup/2026").matches.drop_nulls("home_goals")
    dated = sl.read(data / "international/results.csv").filter(pl.col("date") > date(2026, 6, 10))
    timed = timed.filter(pl.col("date") > date(2026, 6, 10))
    ends = dict(dated.matches.select("date", "known_at").group_by("date").min().rows())
    assert timed.height > 90
    assert all(
        ends[day] >= start + timedelta(minutes=115)
        for day, start in timed["date", "kickoff"].rows()
    )


def test_countries_and_their_zones():
    assert {countries.country(text) for text in ("Korea Republic", "KOR", "kr")} == {"South Korea"}
    assert countries.country("AND") == "Andorra" and countries.country("Atlantis") is None
    assert countries.zones("Spain") == ("Europe/Madrid", "Atlantic/Canary")
    assert countries.in_title("Northern Ireland Premiership") == "Northern Ireland"


def priced(matches, books=(), quotes=(), **columns):
    about = {"row": 2, "bookmaker": "own", "closing": False}
    books = [about | {"market": "1x2", "odds_1": 2, "odds_x": 3.5, "odds_2": 4} | b for b in books]
    quotes = [about | {"of": "goals", "period": "full-time"} | quote for quote in quotes]
    frames = pl.DataFrame(books, RAW_PRICES), pl.DataFrame(quotes, RAW_QUOTES)
    return Batch("a", "table", batch("a", matches, **columns).matches, frames[0], quotes=frames[1])


def test_an_undated_price_on_a_finished_match_is_not_known_before_kickoff():
    kickoff, morning = utc(2024, 7, 6, 15), utc(2024, 7, 6)
    for matches, declared, known_at in (
        (ONE, None, kickoff),
        (ONE, True, morning),
        (ONE.drop("home_goals", "away_goals"), None, morning),
    ):
        history = assemble([priced(matches, [{"pre_match": declared}], kickoff=kickoff)])
        assert history.prices["known_at", "closing"].rows() == [(known_at, False)]
        assert any("--pre-match" in note for note in history.notes) == (known_at == kickoff)


def test_a_price_timed_by_the_local_clock():
    books = [{"known_at": utc(2024, 7, 6, hour), "local": True} for hour in (15, 17)]
    history = assemble([priced(ONE, books, country="Argentina", local_minute=960)])
    assert history.prices["known_at"].to_list() == [utc(2024, 7, 6, 18)]
    assert "priced after kick-off (1)" in history.notes[0]


def test_quotes_are_checked_cut_filtered_and_pickled():
    at = utc(2024, 7, 5)
    quotes = [
        {"market": market, "selection": side, "line": line, "odds": odds, "known_at": at}
        for market, side, line, odds in (
            ("both-teams-to-score", "yes", None, 1.8),
            ("both-teams-to-score", "no", None, 2.0),
            ("correct-score", "2-1", None, 0.9),
            ("home-total", "over", 1.3, 2.0),
            ("draw-no-bet", "home", None, 5.0),
            ("draw-no-bet", "away", None, 5.0),
        )
    ]
    history = assemble([priced(ONE, [{"closing": True}], quotes)])
    assert history.quotes["selection", "odds"].rows() == [
        ("home", 2), ("draw", 3.5), ("away", 4), ("yes", 1.8), ("no", 2),
    ]  # fmt: skip
    assert sum(found.count for found in history.findings if found.kind == "bad-price") == 4
    before = pickle.loads(pickle.dumps(history.as_of(at)))
    assert before.quotes.equals(history.other_quotes)
    assert history.as_of(at - timedelta(1)).quotes.is_empty()
    assert history.filter(pl.col("home") == "Birch").quotes.is_empty()


def test_quotes_turn_with_a_match_listed_the_other_way():
    listed = [
        ("correct-score", "1-2", None),
        ("home-total", "over", 1.5),
        ("handicap", "home", 0.5),
        ("double-chance", "home-draw", None),
        ("double-chance & total", "draw-away & over", 2.5),
        ("winning-margin", "away-1", None),
    ]
    quotes = [{"market": m, "selection": s, "line": line, "odds": 3.0} for m, s, line in listed]
    reverse = ONE.select("date", home="away", away="home")
    files = [batch("a", ONE, "international", country="International")]
    history = assemble([*files, priced(reverse, quotes=quotes, country="International")])
    assert history.quotes["market", "selection", "line"].rows() == [
        ("correct-score", "2-1", None),
        ("away-total", "over", 1.5),
        ("handicap", "away", -0.5),
        ("double-chance", "draw-away", None),
        ("double-chance & total", "home-draw & over", 2.5),
        ("winning-margin", "home-1", None),
    ]


def test_counts_wait_for_the_result_and_the_referee_for_match_day():
    history = assemble([batch("a", ONE, referee="A Name", home_corners=7, home_half_time=1)])
    seen = [
        history.as_of(when).matches["referee", "home_corners", "home_half_time"].row(0)
        for when in ("2024-07-05T23:59", "2024-07-06", "2024-07-07")
    ]
    assert seen == [(None, None, None), ("A Name", None, None), ("A Name", 7, 1)]
    eve = np.array([utc(2024, 7, 5).timestamp() * 1e6], dtype=np.int64)
    assert as_fixtures(history.matches, eve)["referee"].item() is None


def test_ties_are_not_listed_before_they_are_decided():
    league = season(1).with_columns(round=pl.lit("Week 1"))
    end = league["date"].max()
    ties = pl.DataFrame(
        [
            (end + timedelta(7), *NAMES[:2], 1, 0, "Semi-finals"),
            (end + timedelta(8), *NAMES[2:4], 1, 0, "Semi-finals"),
            (end + timedelta(14), NAMES[0], NAMES[2], 1, 0, "Final"),
        ],
        league.schema,
        orient="row",
    )
    history = sl.read(pl.concat([league, ties]))
    listed = [len(history.as_of(end + timedelta(days))) - 56 for days in (0, 1, 8, 9)]
    assert listed == [0, 2, 2, 3]
    assert (history.matches["stage"] == "league").sum() == 56


def test_teams_that_enter_a_cup_late_are_listed_after_the_round_before(sheets):
    history = sheets(
        "date,competition,round,home,away,score\n2023-11-04,FA Cup,Round 1,Alder,Birch,1-0\n"
        "2023-12-02,FA Cup,Round 2,Alder,Cedar,1-0\n2024-01-06,FA Cup,Round 3,Elm,Fir,1-0\n"
    )
    assert [len(history.as_of(day)) for day in ("2023-11-01", "2023-12-02", "2023-12-03")] == [
        1,
        2,
        3,
    ]


def test_a_result_after_today_is_named():
    league = season(1)
    typo = league.with_columns(league["date"].scatter(12, date(2093, 8, 26)))
    with pytest.raises(DataError, match=r"a\.csv, row 14: .* 2093-08-26, which is after today"):
        assemble([batch("a.csv", typo)])
    for history in (
        assemble([batch("a", typo, "fbref")]),
        link([batch("a", typo)], strict=False).history,
    ):
        assert len(history.results) == 55 and "row 14" in history.notes[0]


def test_many_results_after_today_are_counted():
    league = season(1)
    late = league.with_columns(
        league["date"].scatter(range(6, 56), league["date"][6:].dt.offset_by("70y"))
    )
    history = assemble([batch("a", late, "fbref")])
    counts = [found.count for found in history.findings if found.kind == "future-result"]
    assert (len(history.results), counts) == (6, [1, 1, 1, 1, 46])
    assert "a has 46 more" in history.notes[0]


def test_a_postponed_match_keeps_its_first_date(sheets):
    played = HEAD + "2024-03-02,A,B,1,0\n2024-03-09,B,C,2,2\n"
    history = sheets(HEAD + "2024-02-10,A,B,,\n2024-03-08,B,C,,\n", played)
    assert history.matches["first_date"].to_list() == [date(2024, 2, 10), None]


def test_findings_are_chosen_by_competition_date_and_use_of_prices(data):
    history = sl.read(data / "football-data/new")
    found = history.findings
    assert from_json(to_json(found)) == found
    assert not any(one.kind == "gap" and "MLS" in one.competitions for one in found)
    assert "missing" in {one.kind for one in bearing_on(found, ["Brazil Serie A"])}
    assert not bearing_on(found, ["Brazil Serie A"], date(2020, 1, 1), prices=False)
    assert not any("Chapecoense" in note for note in history.as_of("2016-01-01").notes)
