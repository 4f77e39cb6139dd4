"""A store that joins only what a change touches has the history of its files read together."""

import numpy as np
import polars as pl
import pytest
from leagues import england
from polars.testing import assert_frame_equal

import scoreline as sl
from scoreline.sources.batch import Options
from scoreline.sources.reading import link_inputs
from scoreline.store import chunks, reach

HEADER = "date,home,away,home_goals,away_goals"


def check(store, *files):
    linked = link_inputs(files, Options(), **store.rulings())
    stored, read = store.history(), linked.history
    assert_frame_equal(stored.matches, read.matches)
    for name in ("prices", "other_quotes"):  # in any order
        ours, theirs = (getattr(one, name).hash_rows().sort() for one in (stored, read))
        assert ours.equals(theirs), name
    assert stored.notes == read.notes
    assert_frame_equal(store.teams(), linked.names)


@pytest.fixture
def leagues(data, store):
    files = england(data, "2223", "2324", divisions=("E0", "D1", "I1"))
    store.add(*files)
    return files


@pytest.fixture
def work(monkeypatch):
    """The number of rows in each join of matches, and in each of prices."""
    done = {"matches": [], "prices": []}

    def link(batches, link=reach.link, **options):
        done["matches"].append(sum(len(batch.matches) for batch in batches))
        return link(batches, **options)

    def join_prices(rows, *others, join_prices=chunks.join_prices):
        done["prices"].append(len(rows))
        return join_prices(rows, *others)

    monkeypatch.setattr(reach, "link", link)
    monkeypatch.setattr(chunks, "join_prices", join_prices)
    return done


def test_a_new_round_joins_one_region_and_one_season_of_prices(
    data, store, sheet, monkeypatch, work
):
    monkeypatch.setattr(chunks, "_LEAST_MATCHES", 300)
    store.add(*(files := england(data, "2223", "2324", divisions=("E0", "D1", "I1"))))
    for done in work.values():
        done.clear()
    header = HEADER + ",home_odds,draw_odds,away_odds"
    new = sheet("new.csv", "2024-05-18,Union Berlin,Freiburg,2,1,2.1,3.4,3.6", header=header)
    report = store.add(new)
    assert (report.added, report.prices_added) == (0, 1)
    assert work == {"matches": [2 * 306 + 1], "prices": [306 + 1]}
    check(store, *files, new)


@pytest.mark.parametrize(
    "rows",
    [
        ["2024-01-06,Quince,Yew,1,0"],  # strangers
        ["2024-06-06,Man Utd,Spurs,1,0"],  # known by alias only
        ["2024-06-06,Wolfsbrug,Yew,1,0"],  # a misspelling
        ["2024-06-06,Arsenal,Juventus,1,0"],  # two regions
    ],
)
def test_names_with_no_country_reach_the_clubs_that_they_may_be(store, leagues, sheet, rows):
    store.add(new := sheet("new.csv", *rows))
    check(store, *leagues, new)
    store.undo()
    check(store, *leagues)


@pytest.mark.parametrize("first", [False, True])
def test_other_names_for_the_same_results_are_found(data, store, tmp_path, first):
    files = england(data, "2324", divisions=("E0", "D1"))
    matches = sl.read(files[1]).matches.select(HEADER.split(","))
    coded = pl.col("home", "away").str.reverse().str.to_lowercase().str.to_titlecase()
    matches.with_columns(coded).write_csv(new := tmp_path / "coded.csv")
    files = [new, *files] if first else [*files, new]
    for file in files:
        store.add(file)
    assert len(store.history()) == 380 + 306
    check(store, *files)


def test_a_merge_reaches_a_name_that_comes_later(store, leagues, sheet):
    new = sheet("new.csv", "2024-06-06,Quince,Yew,1,0")
    store.merge("Quince", "Arsenal", *leagues, new)
    store.add(new)
    assert "Quince" not in store.history().teams
    check(store, *leagues, new)


def test_a_correction_stays_in_its_region_when_another_changes(store, sheet, clock):
    header = HEADER + ",competition"
    clock("2024-02-01")
    for score in (1, 4):
        store.add(sheet("a.csv", f"2024-01-06,Arsenal,Chelsea,{score},0,E0", header=header))
    store.add(sheet("b.csv", "2024-01-05,Mainz,Bochum,7,0,D1", header=header))
    assert store.history().as_of("2024-01-20").matches["home_goals"].to_list() == [7, 1]
    assert store.history("E0").as_of("2024-01-20").matches["home_goals"].to_list() == [1]


@pytest.mark.parametrize("seed", range(3))
def test_real_files_in_any_order_and_any_undone(data, store, seed):
    rng = np.random.default_rng(seed)
    files = [
        *england(data, "2324", "2425", divisions=("E0", "D1", "I1")),
        data / "understat/matches-json/EPL_2024.json",
        data / "understat/matches-json/Bundesliga_2024.json",
        data / "openfootball/2024-25/en.1.json",
        data / "odds-api/soccer_epl_2024_h2h.json",
        data / "openfootball/worldcup/2022/worldcup.json",
    ]
    files = [files[n] for n in rng.permutation(len(files))[:8]]
    for file in files:
        store.add(file)
    check(store, *files)
    undone = int(rng.integers(len(files)))
    store.undo(undone + 1)
    check(store, *files[:undone], *files[undone + 1 :])


def test_a_womens_league_is_named_as_such_beside_a_mens(store, sheet):
    header = HEADER + ",competition,country"
    women = sheet("a.csv", "2024-01-06,Lyon,Dijon,1,0,Division 1 Women,France", header=header)
    men = sheet("b.csv", "2024-01-06,Mainz,Bochum,1,0,D1,Germany", header=header)
    for file in (women, men):
        store.add(file)
    assert "Lyon" not in store.history().teams
    check(store, women, men)


def test_declarations_and_other_markets_pass_through(store, sheet):
    header = "date,time,home,away,score,ht,home_odds,draw_odds,away_odds,btts_yes,btts_no,wind,x"
    path = sheet("a.csv", "2024-01-06,19:30,Ash,Birch,2-1,1-0,2,3.4,3.6,1.8,2,9,1", header=header)
    options = {"timezone": "America/New_York", "pre_match": ["odds", "wind"], "ignore": "x"}
    store.add(path, **options)
    stored, read = store.history(), sl.read(path, **options)
    assert_frame_equal(stored.matches, read.matches)
    assert_frame_equal(stored.quotes, read.quotes)
    assert (len(stored.other_quotes), stored.context) == (2, ["wind"])
    assert stored.matches.select("home_half_time", pl.col("kickoff").dt.hour()).row(0) == (1, 0)


def test_a_column_that_is_read_no_more_leaves_every_region(data, store, sheet):
    own = sheet("own.csv", "2024-01-06,Quince,Yew,1,0,9,SC0", header=HEADER + ",wind,competition")
    store.add(league := data / "football-data/2324/D1.csv", own, pre_match="wind")
    assert store.history().context == ["wind"]
    store.add(own, ignore="wind")
    check(store, league, own)


def _season(data, code):
    return pl.read_csv(data / f"football-data/{code}/E0.csv", infer_schema=False)


@pytest.fixture
def seasons(data, store, tmp_path, monkeypatch):
    """Five seasons, each a chunk. The last is a file that has its first 200 matches."""
    monkeypatch.setattr(chunks, "_LEAST_MATCHES", 150)
    _season(data, "2324").head(200).write_csv(latest := tmp_path / "E0.csv")
    store.add(*(files := [*england(data, "1920", "2021", "2122", "2223"), latest]))
    return files


def test_a_longer_version_joins_only_the_last_seasons(data, store, seasons, work, clock):
    clock("2024-02-01")
    table = _season(data, "2324").head(210)
    first = pl.int_range(pl.len()) == 0  # Burnley 0-3 Man City
    table.with_columns(FTAG=pl.when(first).then(pl.lit("4")).otherwise("FTAG")).write_csv(
        seasons[-1]
    )
    report = store.add(seasons[-1])
    assert (report.added, report.corrected, report.removed) == (10, 1, 0)
    assert work == {"matches": [380 + 200, 380 + 210], "prices": [210]}
    check(store, *seasons)
    for day, goals in (("2024-01-20", 3), ("2024-02-20", 4)):
        matches = store.history().as_of(day).matches
        assert matches.filter(date=pl.date(2023, 8, 11))["away_goals"].to_list() == [goals]
    assert store.undo().removed == 10


def test_any_late_change_equals_the_files(data, store, seasons, tmp_path):
    rng, table = np.random.default_rng(0), _season(data, "2324")
    changes = [
        table.slice(200, 9),
        table.slice(190, 20)
        .with_columns(FTHG=pl.lit("7"), HTHG=pl.lit("0"))
        .tail(11),  # a conflict
        table.slice(220, 9).with_columns(pl.lit(None).alias(n) for n in ("FTHG", "FTAG")),
        table.slice(230, 9).with_columns(pl.col("HomeTeam") + " FC"),
        table.slice(240, 9).with_columns(Div=pl.lit("E1")),
        table.slice(250, 9).with_columns(B365H=pl.lit("0.5")),
        _season(data, "2425").filter(HomeTeam="Arsenal", AwayTeam="Wolves"),
    ]
    for n in rng.permutation(len(changes)):
        changes[n].write_csv(path := tmp_path / f"{n}.csv")
        store.add(path)
        seasons.append(path)
        check(store, *seasons)
