"""Users' own tables, as they are really saved and typed."""

import json
import zipfile
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import scoreline as sl
from scoreline.errors import DataError, SettingError
from scoreline.odds.formats import parse_odds
from scoreline.sources import limits, load_table
from scoreline.sources.sheets.odds_formats import parse_line

HEAD = "date,home,away,home_goals,away_goals\n"
CLEAN = HEAD + "2024-03-02,Alder,Bjørk,2,1\n2024-03-16,Bjørk,Cédar,0,0\n2024-03-23,Cédar,Alder,,\n"
ROWS = [
    (date(2024, 3, 2), "Alder", "Bjørk", 2, 1, "played"),
    (date(2024, 3, 16), "Bjørk", "Cédar", 0, 0, "played"),
    (date(2024, 3, 23), "Cédar", "Alder", None, None, "scheduled"),
]


def core(history):
    return history.matches.select(*HEAD.strip().split(","), "status").rows()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        "Results, 2024\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace(",", " , ").replace("home_goals", "Home Score"),
        CLEAN.replace(",,\n", ",NA,NA\n").replace(",2,1", ",2.0,1.0") + HEAD,
        CLEAN.replace("Bjørk,Cédar", "BJØRK,Cédar").replace("Cédar,Alder", "cedar,alder"),
        "Home,Result,Away,Date\nAlder,2–1,Bjørk,2 March 2024\nBjørk,0:0,Cédar,16-Mar-24\n"
        'Cédar,v,Alder,"Sat, Mar 23rd, 2024"',
        CLEAN.replace("2024-03-02", "3/2/24").replace("2024-03-16", "3/16/2024"),
        CLEAN.replace("2024-03-02", "45353").replace("2024-03-16", "20240316"),
    ],
)
def test_spellings_of_one_table(sheets, text):
    assert core(sheets(text)) == ROWS


def test_frames_and_other_file_types(tmp_path):
    frame = pl.read_csv(CLEAN.encode(), try_parse_dates=True)
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_json(tmp_path / "a.json")
    frame.write_ndjson(tmp_path / "a.jsonl")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Nothing here")
        frame.write_excel(book, position="B3")
    pandas = pd.DataFrame(frame.to_dict(as_series=False)).astype({"date": "datetime64[us]"})
    for given in (frame, frame.lazy(), pandas, pandas.set_index("date"), *tmp_path.glob("a.*")):
        history = sl.read(given)
        assert core(history) == ROWS, given
        assert history.matches["kickoff"].count() == 0 and not history.context


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEAD, "has no matches"),
        ("<!DOCTYPE html><title>404</title>", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x90", "not text"),
        (b"PK\3\4 cut short", "cannot be unpacked"),
        (b"PAR1 cut short", "damaged"),
        ('{"matches": [{"team1": "A"', "not valid JSON"),
        ('{"message": "Wrong token"}', "Wrong token"),
        ('[{"h": {}, "xG": 1}]', "match 1: 'title' is missing"),
        ("name,age\nAnn,3\n", "no column for date, home, away"),
        ("date,home,away,pour,contre\n2024-03-02,A,B,1,0\n", "home_goals=pour"),
        (HEAD + "03/04/21,A,B,1,0\n", "row 2.*--date-order"),
        (HEAD + "\n2024-02-30,A,B,1,0\n", "row 3.*not a date"),
        (HEAD + "2024-03-02,A,B,1,\n", "row 2: only one side"),
        (HEAD + "2024-03-02,A,B,-1,0\n", "row 2: home_goals is '-1'"),
        (HEAD + "2024-03-02,A,B,1.9,0\n", "home_xg"),
        (HEAD + "2024-03-02,A,A,1,0\n", "plays itself"),
        (HEAD + "2024-03-02,A,,1,0\n", "away team is missing"),
        (HEAD + ",A,B,1,0\n", "date is missing"),
        (HEAD + "2024-03-02,A,B,1,0,3\n", "more cells than headers"),
        (HEAD + '2024-03-02,"A,B,1,0\n2024-03-09,B,A,1,0\n', "row 2: a quotation mark"),
    ],
)
def test_bad_files_get_their_cause(sheets, text, message):
    with pytest.raises(DataError, match=f"sheet1.csv.*{message}"):
        sheets(text)


def test_missing_paths_and_wrong_settings(tmp_path, sheets):
    for given in (tmp_path / "none.csv", tmp_path, tmp_path / "*.csv", 3):
        with pytest.raises(DataError):
            sl.read(given)
    with pytest.raises(SettingError, match="not a column"):
        sheets(CLEAN, columns={"hme": "home"})


def test_limits_refuse_before_parsing(tmp_path, sheets, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(DataError, match="over the limit"):
        sl.read(tmp_path / "huge.csv")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", CLEAN * 50)
    with pytest.raises(DataError, match="unpacks to"):
        sl.read(tmp_path / "a.zip")
    monkeypatch.setattr(limits, "MAX_MATCHES", 2)
    with pytest.raises(DataError, match="over the limit of 2"):
        sheets(CLEAN)


def test_date_order(sheets):
    published = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nE0,03/04/21,Leeds,Wolves,1,0\n"
    assert sheets(published).matches["date"].item() == date(2021, 4, 3)
    own = sheets(HEAD + "03/04/21,A,B,1,0\n", date_order="mdy")
    assert own.matches["date"].item() == date(2021, 3, 4)


@pytest.mark.parametrize(
    "cells", ["2024-03-02,17:30", "2024-03-02,5:30 PM", "2024-03-02T18:30:00+01:00,"]
)
def test_kickoff_times(sheets, cells):
    kickoff = sheets(f"date,time,home,away\n{cells},A,B\n").matches["kickoff"].item()
    assert kickoff == datetime(2024, 3, 2, 17, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("(5) 2–2 (4)", (2, 2, "home", "played")),
        ("0-1 aet", (0, 0, "away", "played")),
        ("1-1 (3-4 pens)", (1, 1, "away", "played")),
        ("2-1 (1-0)", (2, 1, None, "played")),
        ("3-0 awarded", (None, None, None, "awarded")),
        ("Cancelled", (None, None, None, "cancelled")),
    ],
)
def test_scores_are_after_ninety_minutes(sheets, score, expected):
    matches = sheets(f"date,home,away,score\n2024-03-02,A,B,{score}\n").matches
    assert matches.select("home_goals", "away_goals", "winner", "status").row(0) == expected


def test_context_is_typed_and_never_tells_the_result(sheets):
    text = "date,home,away,hg,ag,xg_home,xg_away,km,derby,coach,Result\n"
    history = sheets(text + '2024-03-02,A,B,1,0,"1,9",0.4,"1,200",yes,Lee,H\n', pre_match="*")
    assert history.context == ["km", "derby", "coach"]
    assert history.matches.select("home_xg", *history.context).row(0) == (1.9, 1200, True, "Lee")


@pytest.mark.parametrize("prices", ["2.5,3.2,3", "6/4,11/5,2/1", "+150,+220,+200", "150,220,200"])
@pytest.mark.parametrize("headers", ["home_odds,draw_odds,away_odds", "1,X,2", "H,D,A"])
def test_minimal_odds_sheet(sheets, headers, prices):
    history = sheets(f"date,home,away,{headers}\n2024-03-02,A,B,{prices}\n")
    odds = history.prices.select("odds_1", "odds_x", "odds_2").row(0)
    assert odds == pytest.approx((2.5, 3.2, 3))
    assert history.as_of("2024-03-02").prices.height == 1
    assert history.as_of("2024-03-01").prices.is_empty()


def test_odds_and_lines():
    assert [parse_odds(text) for text in ("-200", "evens", "2,5", "101")] == [1.5, 2, 2.5, 101]
    for bad in ("1", "0.5", "-3", "1/0", "nan", ""):
        with pytest.raises(ValueError, match="not a price"):
            parse_odds(bad)
    lines = ("-0.5,-1", "-0.5/1", "0,-0.5", "-0,5", "+1")
    assert [parse_line(text) for text in lines] == [-0.75, -0.75, -0.25, -0.5, 1]


@pytest.mark.parametrize("stray", ["1.01,3.3,2.4", "31,3.3,2.4", "1.4,4.5,8", "0,3.3,2.4"])
def test_a_stray_book_is_set_aside_and_its_match_stays(sheets, stray):
    books = {"One": "3.0,3.3,2.4", "Two": "3.1,3.3,2.35", "Three": stray}
    rows = "".join(f"2024-03-02,A,B,{name},{odds}\n" for name, odds in books.items())
    history = sheets("date,home,away,bookmaker,odds_h,odds_d,odds_a\n" + rows)
    assert len(history) == 1
    assert history.prices["bookmaker"].to_list() == ["one", "two"]
    assert "Set aside" in history.notes[0]


def test_closing_prices_are_not_known_earlier(sheets):
    head = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,AvgCH,AvgCD,AvgCA\n"
    history = sheets(head + "E0,02/03/2024,15:00,Leeds,Wolves,1,0,2,3.5,4\n")
    assert history.as_of("2024-03-02T14:59").prices.is_empty()
    assert history.as_of("2024-03-02T15:00").prices["closing"].to_list() == [True]


def test_odds_api_markets(sheets):
    def market(key, *outcomes, at="12:00"):
        listed = [dict(zip(("name", "price", "point"), o, strict=False)) for o in outcomes]
        return {"key": key, "last_update": f"2024-03-02T{at}:00Z", "outcomes": listed}

    three_way = ("B", 300), ("Draw", 250), ("A", -110)
    markets = [
        market("h2h", *three_way),
        market("h2h_lay", *three_way),
        market("h2h", *three_way, at="15:20"),
        market("spreads", ("B", 1.8, 0.75), ("A", 2.1, -0.75)),
        market("totals", ("Under", 1.7, 2.75), ("Over", 2.2, 2.75)),
    ]
    event = {"sport_key": "soccer_epl", "commence_time": "2024-03-02T15:00:00Z", "home_team": "A"}
    event |= {"away_team": "B", "bookmakers": [{"key": "betfair_ex_uk", "markets": markets}]}
    prices = sheets(json.dumps([event])).prices
    assert set(prices["bookmaker"]) == {"betfair-exchange"}
    assert prices.select("market", "line", "odds_1", "odds_2").rows() == [
        ("1x2", None, 1 + 100 / 110, 4),
        ("handicap", -0.75, 2.1, 1.8),
        ("total", 2.75, 2.2, 1.7),
    ]


def test_football_data_org_scores(sheets):
    def match(day, status, **score):
        teams = {"homeTeam": {"name": f"A{day}"}, "awayTeam": {"name": f"B{day}"}}
        goals = {period: {"home": h, "away": a} for period, (h, a) in score.items()}
        duration = "PENALTY_SHOOTOUT" if "penalties" in score else "REGULAR"
        when = {"utcDate": f"2024-03-0{day}T15:00:00Z", "status": status}
        return teams | when | {"score": goals | {"duration": duration}}

    matches = [
        match(1, "FINISHED", fullTime=(7, 6), extraTime=(1, 1), penalties=(5, 4)),
        match(2, "AWARDED", fullTime=(3, 0)),
        match(3, "IN_PLAY", fullTime=(1, 0)),
    ]
    read = sheets(json.dumps({"matches": matches})).matches
    assert read.select("status", "home_goals", "home_awarded", "winner").rows() == [
        ("played", 1, None, "home"),
        ("awarded", None, 3, None),
        ("scheduled", None, None, None),
    ]


def test_load_table_keeps_row_numbers():
    table = load_table(b"My bets\n\nStake;Odds\n10; 2,5\n\n5;x\n", "bets.csv", ["stake", "odds"])
    assert table.rows.to_list() == [4, 6]
    with pytest.raises(DataError, match=r"bets\.csv, row 6: Odds is 'x'"):
        table.convert(table.find("odds"), parse_odds, pl.Float64)


def test_matches_command_exports_what_it_can_read_back(run, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, "utf-8")
    code, out, _ = run("matches", tmp_path / "a.csv", "--team", "cedar")
    assert code == 0 and "0-0" in out and "2 matches: 1 played, 1 scheduled" in out
    for name in ("b.csv", "b.json"):
        assert run("matches", tmp_path / "a.csv", "--output", tmp_path / name)[0] == 0
        assert sl.read(tmp_path / name).matches.equals(sl.read(tmp_path / "a.csv").matches)


def test_own_columns_of_any_name_are_safe(sheets):
    extra = ["index", "at", "*", "pair", "day", "len", "line"]
    text = HEAD.strip() + f",home_win,{','.join(extra)}\n2024-03-02,A,B,1,0,1{',5' * len(extra)}\n"
    history = sheets(text, text, CLEAN, pre_match="*")
    assert history.context == extra
    assert history.matches.filter(home="A").row(0)[-len(extra) :] == (5,) * len(extra)


def test_a_country_column_for_the_venue_splits_no_team(sheets):
    rows = "2024-03-02,Peru,Chile,1,0,Peru\n2024-06-02,Chile,Peru,1,0,Chile\n"
    assert sheets(HEAD.strip() + ",country\n" + rows).teams == ["Chile", "Peru"]


def test_a_mapping_that_fits_no_file_is_refused(sheets):
    with pytest.raises(SettingError, match="xg_dom"):
        sheets(CLEAN, columns={"home_xg": "xg_dom"})


def test_a_competition_typed_in_two_ways_is_one(sheets):
    rows = ["2024-03-02,Sunday League,A,B,1-0", "2024-03-09,sunday league.,B,A,2-2"]
    history = sheets("\n".join(["date,competition,home,away,score", *rows]))
    assert history.matches["competition"].to_list() == ["Sunday League"] * 2


@pytest.mark.parametrize(("mark", "crowd"), [(",", 1200), (".", 1.2)])
def test_a_tables_decimal_mark_tells_what_a_point_means(sheets, mark, crowd):
    header = "date;home;away;score;home_xg;away_xg;round;crowd"
    row = f"2024-03-02;A;B;1-0;1{mark}25;1;1{mark}0;1.200"
    match = sheets(f"{header}\n{row}", pre_match="crowd").matches.row(0, named=True)
    assert (match["crowd"], match["round"]) == (crowd, "1")


def test_lines_are_read_from_their_columns(sheets):
    head = "date,home,away,ou_line,over_odds,under_odds,away_handicap,home_ah,away_ah\n"
    prices = sheets(head + "2024-03-02,A,B,3.25,1.9,1.9,0.75,1.8,2\n").prices
    assert dict(prices.select("market", "line").rows()) == {"total": 3.25, "handicap": -0.75}
