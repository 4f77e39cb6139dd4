import hashlib
import io
import zipfile
from datetime import date

import numpy as np
import polars as pl
import pytest
from leagues import england
from polars.testing import assert_frame_equal

import scoreline as sl

ROWS = ["2024-01-06,Ash,Birch,1,0", "2024-01-13,Cedar,Ash,2,2", "2024-01-20,Birch,Cedar,0,3"]
ODDS = "date,home,away,home_odds,draw_odds,away_odds"


def same(one, other):
    assert_frame_equal(one.matches, other.matches)
    assert_frame_equal(one.prices, other.prices, check_row_order=False)


def goals(history):
    return history.matches["home_goals"].to_list()


def test_sources_imported_one_by_one_equal_the_files(store, data):
    files = [
        data / "understat/matches-json/EPL_2024.json",
        data / "openfootball/2024-25/en.1.json",
        data / "football-data/2425/E0.csv",
        data / "football-data/2425/D1.csv",
        data / "fbref/epl_2024-25_scores_fixtures.csv",
        data / "odds-api/soccer_epl_2024_h2h.json",
        data / "understat/matches-json/Bundesliga_2024.json",
    ]
    added = [store.add(file).added for file in files]
    assert added == [380, 0, 0, 306, 0, 0, 0]
    same(store.history(), sl.read(*files))
    same(store.history().as_of("2025-01-01"), sl.read(*files).as_of("2025-01-01"))


def test_the_score_after_90_minutes_does_not_correct_one_with_extra_time(store, data, tmp_path):
    header, *lines = (data / "international/results.csv").read_bytes().splitlines(keepends=True)
    path = tmp_path / "results.csv"
    path.write_bytes(b"".join([header, *(line for line in lines if line.startswith(b"2022-12"))]))
    store.add(path)
    assert store.add(data / "openfootball/worldcup/2022/worldcup.json").corrected == 0
    final = store.history().as_of("2023-01-01").matches.filter(home="Argentina", away="France")
    assert final["home_goals"].to_list() == [2]


def test_importing_again_changes_no_byte(store, sheet):
    store.add(sheet("a.csv", *ROWS))
    before = store.path.read_bytes()
    report = store.add(sheet("a.csv", *ROWS), sheet("copy.csv", *ROWS))
    assert (report.number, report.files, report.unchanged, report.matches) == (None, 0, 2, 3)
    assert store.path.read_bytes() == before


def test_the_log_has_source_hash_and_time(store, sheet, clock):
    clock("2024-02-01")
    path = sheet("a.csv", *ROWS)
    store.add(path)
    (file,) = store.files().to_dicts()
    assert file["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (file["source"], file["rows"], file["at"].date()) == ("table", 3, date(2024, 2, 1))
    assert store.log().select("number", "action", "added").rows() == [(1, "import", 3)]


def test_one_bad_file_stops_the_whole_import(store, sheet):
    files = sheet("a.csv", *ROWS), sheet("b.csv", "2024-02-30,Ash,Birch,1,0")
    with pytest.raises(sl.DataError, match=r"b\.csv"):
        store.add(*files)
    assert not store.path.exists()


@pytest.mark.parametrize("name", ["a.csv", "other.csv"])
def test_a_correction_is_known_from_its_import(store, sheet, clock, name):
    clock("2024-02-01")
    store.add(sheet("a.csv", *ROWS))
    for when, score in (("2024-03-01", 4), ("2024-04-01", 5)):
        clock(when)
        report = store.add(sheet(name, f"2024-01-06,Ash,Birch,{score},0", *ROWS[1:]))
        assert (report.added, report.corrected) == (0, 1)
    history = store.history()
    cuts = ("2024-01-06", "2024-03-01", "2024-03-02", "2024-04-02")
    assert [goals(history.as_of(when))[0] for when in cuts] == [None, 1, 4, 5]


@pytest.mark.parametrize("name", ["a.csv", "other.csv"])
def test_a_corrected_price_is_known_from_its_import(store, sheet, clock, name):
    def prices(*cuts):
        return [store.history().as_of(when).prices["odds_1"].to_list() for when in cuts]

    header = "date,home,away,home_goals,away_goals,home_odds,draw_odds,away_odds"
    for month, price in ((2, 2.0), (3, 2.1), (4, 2.2)):
        clock(f"2024-0{month}-01")
        rows = f"{ROWS[0]},{price},3.4,3.6", f"{ROWS[1]},2.5,3.3,2.8"
        report = store.add(sheet(name if month > 2 else "a.csv", *rows, header=header))
        assert report.prices_changed == (month > 2)
    cuts = ("2024-01-07", "2024-03-01", "2024-03-02", "2024-04-02")
    assert prices(*cuts) == [[2.0], [2.0, 2.5], [2.1, 2.5], [2.2, 2.5]]
    assert goals(store.history().as_of("2024-02-01")) == [1, 2]
    store.undo(2)
    assert prices(*cuts) == [[2.0], [2.0, 2.5], [2.0, 2.5], [2.2, 2.5]]


def test_a_result_or_xg_that_fills_a_blank_is_no_correction(store, sheet):
    store.add(sheet("a.csv", *ROWS[:2], "2024-01-20,Birch,Cedar,,"))
    report = store.add(sheet("a.csv", *ROWS))
    assert (report.added, report.results, report.corrected) == (0, 1, 0)
    header = "date,home,away,home_goals,away_goals,home_xg,away_xg"
    assert store.add(sheet("xg.csv", ROWS[0] + ",1.9,0.4", header=header)).updated == 1
    history = store.history().as_of("2024-01-22")
    assert goals(history) == [1, 2, 0]
    assert history.matches["home_xg"][0] == 1.9
    assert not store.history().corrections


def test_a_correction_survives_a_merge_and_earlier_matches(store, sheet):
    store.add(sheet("a.csv", *ROWS))
    store.add(sheet("a.csv", "2024-01-06,Ash,Birch,4,0", *ROWS[1:]))
    store.add(sheet("b.csv", "2023-12-01,Ash Town,Cedar,7,0"))
    store.merge("Ash", "Ash Town")
    assert goals(store.history().as_of("2024-02-01")) == [7, 1, 2, 0]


def test_undo_leaves_the_store_as_if_that_import_had_not_been(store, sheet, clock):
    for month, score in ((2, 1), (3, 9), (4, 5)):
        clock(f"2024-0{month}-01")
        store.add(sheet("a.csv", f"2024-01-06,Ash,Birch,{score},0", *ROWS[1:]))
    store.undo(2)
    assert [goals(store.history().as_of(f"2024-0{m}-15"))[0] for m in (2, 3, 4)] == [1, 1, 5]
    assert store.undo().number == 3
    assert goals(store.history()) == [1, 2, 0]
    assert not store.history().corrections
    assert store.undo().removed == 3
    assert store.log()["undone_at"].null_count() == 0
    with pytest.raises(sl.SettingError, match="nothing to undo"):
        store.undo()
    assert store.add(sheet("a.csv", *ROWS)).added == 3


@pytest.mark.parametrize("typo", ["2024-01-13,Cedra,Ash,2,2", "2014-01-13,Cedar,Ash,2,2"])
def test_a_mended_sheet_loses_its_wrong_row(store, sheet, typo):
    store.add(sheet("a.csv", ROWS[0], typo, ROWS[2]))
    store.add(path := sheet("a.csv", *ROWS))
    same(store.history(), sl.read(path))


def test_a_reused_name_or_a_cut_download_loses_nothing(store, sheet):
    store.add(sheet("a.csv", *ROWS))
    report = store.add(sheet("a.csv", *ROWS[:2]))
    assert "end on 2024-01-13; the store has them to 2024-01-20" in " ".join(report.notes)
    store.add(sheet("a.csv", "2024-01-01,Elm,Fir,1,1", "2024-01-30,Fir,Elm,0,0"))
    assert len(store.history()) == 5


def test_going_back_to_an_earlier_version_is_a_change(store, sheet):
    for score in (1, 4, 1):
        store.add(sheet("a.csv", f"2024-01-06,Ash,Birch,{score},0"))
        assert goals(store.history()) == [score]


def test_reading_a_file_another_way_replaces_the_misreading(store, sheet):
    path = sheet("a.csv", "03/04/21,Ash,Birch,1,0")
    store.add(path, date_order="mdy")
    store.add(path, date_order="dmy")
    assert store.history().matches["date"].to_list() == [date(2021, 4, 3)]


def test_a_new_version_keeps_the_printed_names(store, sheet):
    store.add(sheet("a.csv", "2024-01-06,Ash,Birch,1,0"))
    store.add(sheet("b.csv", "2024-02-06,BIRCH,ASH,1,0"))
    store.add(sheet("a.csv", *ROWS))
    assert store.history().teams == ["Ash", "Birch", "Cedar"]


def test_vanished_columns_are_reported_and_their_values_kept(store, sheet):
    header = "date,home,away,home_goals,away_goals"
    store.add(sheet("a.csv", *(r + ",1.5,0.5" for r in ROWS), header=header + ",home_xg,away_xg"))
    report = store.add(
        sheet("a.csv", *(r + ",9" for r in ROWS), header=header + ",wind"), pre_match="wind"
    )
    appeared, vanished = (note for note in report.notes if note.startswith("Columns"))
    assert "appeared" in appeared and appeared.endswith("wind.")
    assert "vanished" in vanished and vanished.endswith("home_xg, away_xg.")
    assert store.history().matches["home_xg"].to_list() == [1.5] * 3
    assert store.history().context == ["wind"]


def test_a_new_season_is_compared_with_the_last_but_an_old_one_is_not(store, data):
    store.add(*england(data, "1819"))
    notes = " ".join(store.add(*england(data, "1920")).notes)
    assert "appeared" in notes and "vanished" in notes and "Bb1X2" in notes
    assert "Columns" not in " ".join(store.add(*england(data, "0506")).notes)


def test_a_source_that_stops_is_stale(store, sheet, clock):
    path = sheet("a.csv", *ROWS)
    for when, stale in (("2024-01-21", False), ("2024-01-28", False), ("2024-03-01", True)):
        clock(when)
        assert any("no result after 2024-01-20" in n for n in store.add(path).notes) == stale


def test_fixtures_that_have_passed_are_noticed(store, sheet, run):
    header = "date,home,away,home_goals,away_goals,competition"
    store.add(
        sheet("a.csv", "2020-01-06,Ash,Birch,1,0,E0", "2090-01-13,Cedar,Ash,,,E0", header=header)
    )
    assert "scoreline fetch" not in run("matches")[2]
    store.add(sheet("b.csv", "2020-01-13,Birch,Cedar,,,E0", header=header))
    assert "1 fixtures, from 2020-01-13, have no result" in run("matches")[2]


def test_prices_for_a_coming_match_accumulate_by_day(store, sheet, clock):
    for when, price in (("2024-01-01", 2.0), ("2024-01-03", 2.1)):
        clock(when)
        report = store.add(sheet("o.csv", f"2024-01-06,Ash,Birch,{price},3.4,3.6", header=ODDS))
        assert report.prices_added == 1
    assert store.history().as_of("2024-01-02").prices["odds_1"].to_list() == [2.0]
    report = store.add(sheet("o.csv", "2024-01-06,Ash,Birch,2.2,3.4,3.6", header=ODDS))
    assert (report.prices_added, report.prices_changed) == (0, 1)
    assert sorted(store.history().prices["odds_1"]) == [2.0, 2.2]


def test_each_import_reports_what_it_set_aside(store, sheet):
    for day in (6, 7):
        path = sheet(f"{day}.csv", f"2024-01-0{day},A{day},B{day},1.1,1.1,1.1", header=ODDS)
        assert sum(store.add(path).set_aside.values()) == 1


def test_frames_archives_and_awkward_names(store, tmp_path):
    frame = pl.DataFrame({"date": ["2024-01-06"], "home": ["O'Neil; --"], "away": ["=1+1"]})
    assert [store.add(frame).files for _ in range(2)] == [1, 0]
    with zipfile.ZipFile(tmp_path / "a?#%.zip", "w") as archive:
        for n, row in enumerate(ROWS):
            archive.writestr(f"{n}.csv", f"date,home,away,home_goals,away_goals\n{row}")
    other = sl.Store(tmp_path / "new folder" / "what?#%.sqlite")
    assert other.add(frame, tmp_path / "a?#%.zip").added == 4
    assert other.path.is_file()
    assert {"O'Neil; --", "=1+1"} < set(other.history().teams)


@pytest.mark.parametrize("seed", range(2))
def test_a_file_that_grows_week_by_week_equals_its_last_version(store, tmp_path, seed):
    rng = np.random.default_rng(seed)
    table = sl.synth(seed, seasons=1, teams=6).to_frame()
    path = tmp_path / "league.csv"
    for rows in [*sorted(rng.integers(3, 30, 3)), 30]:
        table.head(rows).write_csv(path)
        store.add(path)
    same(store.history(), sl.read(path))
    with store.snapshot() as db:
        assert db.execute("SELECT count(*) FROM layout").fetchone()[0] == 1


def test_records_find_their_match_again(store, sheet):
    store.add(sheet("a.csv", *ROWS, "2024-02-03,Ash,Cedar,,", "2024-02-10,Birch,Ash,,"))
    records = store.history().fixtures.select("competition", "season", "home", "away", "date")
    store.add(sheet("a.csv", *ROWS, "2024-03-20,Ash,Cedar,3,1", "2024-02-10,Birch,Ash,0,0"))
    store.add(sheet("b.csv", "2023-02-03,Ash Town,Cedar,7,0", "2025-02-03,Cedar,Birch,1,0"))
    store.merge("Ash", "Ash Town")
    history = store.history()
    for known in (records, records.drop("competition", "season")):
        found = history.matches[store.locate(known, history)]
        assert found.select("home", "home_goals").rows() == [("Ash Town", 3), ("Birch", 0)]
    gone = records.head(1).with_columns(home=pl.lit("Cedar"), away=pl.lit("Birch"))
    assert store.locate(gone, history).to_list() == [None]
    assert store.locate(records.clear(), history).is_empty()


def test_a_competition_loads_its_region_only(store, data, sheet):
    store.add(*england(data, "2324", divisions=("E0", "E1", "D1", "I1")))

    def loaded():
        return set(store.history("E0").matches["competition"])

    assert loaded() == {"Premier League", "Championship"}
    header = "date,home,away,home_goals,away_goals,competition"
    store.add(sheet("cl.csv", "2024-04-09,Arsenal,Bayern Munich,2,2,CL", header=header))
    assert loaded() == {"Premier League", "Championship", "Bundesliga", "UEFA Champions League"}


@pytest.mark.parametrize(
    "command",
    [
        ("matches",),
        ("teams",),
        ("ratings", "--competition", "D1"),
        ("predict", "--competition", "E0", "--as-of", "2024-03-01"),
    ],
)
def test_commands_run_the_same_from_files_and_store(run, data, command):
    files = england(data, "2324", divisions=("E0", "E1", "D1"))
    assert run("import", *files)[0] == 0
    run(*command)  # the first run may say that it compiles
    stored = run(*command, "--format", "csv")
    assert stored[0] == 0 and stored[1].count("\n") > 5
    assert stored == run(*command, *files, "--format", "csv")


def test_reading_creates_no_store_and_says_what_to_type(run, store, sheet):
    code, _, err = run("predict")
    assert code == 1 and "scoreline fetch" in err and "scoreline import" in err
    for words in (["teams"], ["import", "--log"], ["import", "--undo"], ["import"]):
        run(*words)
    assert run("matches", sheet("a.csv", *ROWS))[0] == 0
    assert not store.path.exists()


def test_the_import_command(run, sheet, tmp_path):
    where = ("--store", tmp_path / "other.sqlite")
    _, out, _ = run("import", sheet("a.csv", *ROWS), *where, "--format", "csv")
    assert pl.read_csv(io.StringIO(out)).select("number", "added").row(0) == (1, 3)
    assert "Nothing new" in run("import", tmp_path / "a.csv", *where)[1]
    assert "a.csv" in run("import", "--log", *where)[1]
    assert "one of the inputs" in run("matches", *where, "--output", where[1])[2]
    assert "no import 7" in run("import", "--undo", 7, *where)[2]
    assert "Undid import 1" in run("import", "--undo", 1, *where)[1]


def test_inputs_and_named_columns_are_taken_as_by_read(store, sheet, tmp_path):
    sheet("a.csv", "2024-01-06,Ash,Birch,1,0")
    with pytest.raises(sl.SettingError, match="No file has the column 'wnid'"):
        store.add(tmp_path / "a.csv", pre_match="wnid")
    assert store.add(tmp_path.glob("*.csv")).added == 1
