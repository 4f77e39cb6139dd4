"""Each column of a user's table is read right, or stops the read and names the option."""

import json
import re
import shlex
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pytest

import scoreline as sl
from scoreline.errors import DataError, SettingError
from scoreline.sources import Options, parse

MATCH = "2024-03-02,Alder,Birch"


def batch(headers, *rows, **options):
    text = "\n".join([f"date,home,away,{headers}", *(f"{MATCH},{row}" for row in rows)])
    return parse(text.encode(), "table.csv", Options(**options))[0]


def result(headers, *rows, **options):
    match = batch(headers, *rows, **options).matches.row(0, named=True)
    return tuple(match.get(name) for name in ("home_goals", "away_goals", "winner", "status"))


def books(headers, *rows, **options):
    prices = batch(headers, *rows, **options).prices
    return prices.select("market", "line", "odds_1", "odds_2").rows()


def hints(headers, *rows):
    with pytest.raises(DataError) as raised:
        batch(headers, *rows)
    found = re.findall(r"--column ('[^']*'|\S+)", str(raised.value))
    return dict(shlex.split(hint)[0].split("=") for hint in found)


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        ("score", "2:1 (1:0)", (2, 1, None, None)),
        ("score", '"2-1 aet (1-1, 0-0)"', (1, 1, "home", None)),
        ("score", '"3:2 (0:0, 1:1) n.V."', (1, 1, "home", None)),
        ("score", "1-1 (1-2 aet)", (1, 1, "away", None)),
        ("score", "1-1 pens 4-3", (1, 1, "home", None)),
        ("score", "1 (3) x (4) 1", (1, 1, "away", None)),
        ("score", "1-1 (3-4)", (1, 1, "away", None)),
        ("score", "2:1 pen.", (1, 1, "home", None)),
        ("score", "1-0 HT", (None, None, None, "scheduled")),
        ("score,status", "1-0,67'", (None, None, None, "scheduled")),
        ("score,status", "3-0,Walkover", (3, 0, None, "awarded")),
        ("score,gespielt", "0-0,nein", (None, None, None, None)),
        ("score,notes", "2-1,Alder win after extra time", (1, 1, "home", None)),
        ("score,notes", "1-1,Birch won on penalties", (1, 1, "away", None)),
        ("score,notes", "2-1,Cancelo scored a penalty", (2, 1, None, None)),
        ("goals_home,goals_away", "1 (4),1 (2)", (1, 1, "home", None)),
        ("score,aet", "1-1,2-1", (1, 1, "home", None)),
        ("score,aet", "3-2,1-0", (2, 2, "home", None)),
        ("score,pens", "6-5,5-4", (1, 1, "home", None)),
        ("score,score_90", "3-2,1-1", (1, 1, "home", None)),
        ("score,home_penalties,away_penalties", "1-0,1,0", (1, 0, None, None)),
        ("home_score,home_ht,away_ht,away_score,result", "0,0,1,2,A", (0, 2, None, None)),
    ],
)
def test_the_result_after_ninety_minutes(headers, cells, expected):
    assert result(headers, cells) == expected


def test_a_second_leg_was_level_over_both(sheets):
    rows = "2024-03-02,1,A,B,2-0\n2024-03-09,2,B,A,3-0 aet\n2024-04-02,1,C,D,1-0\n"
    matches = sheets(f"date,leg,home,away,score\n{rows}2024-04-09,2,D,C,1-0 pens\n").matches
    legs = matches.filter(matches["home"].is_in(["B", "D"]))
    assert legs.select("home_goals", "away_goals", "winner").rows() == [
        (2, 0, "home"),
        (1, 0, None),
    ]


@pytest.mark.parametrize(
    ("headers", "cells", "message"),
    [
        ("score", "2-1*", "'\\*' is not understood"),
        ("score", "2-1 po dogrywce", "'po dogrywce' is not understood"),
        ("score", "2-1 (3-0)", "brackets"),
        ("score,status", "0-0,przelozony", "row 2: status is 'przelozony'"),
        ("score,notes", "0-0,Postponed from 3 May", "has a score, but notes"),
        ("score,hg,ag", "2-1,1,2", "disagree"),
        ("score,result", "2-1,A", "disagree"),
        ("score,half_time", "0-1,2-1", "disagree"),
        ("score,penalty", "2-1,yes", "not level"),
        ("result", "H", "no column has their full-time goals"),
        ("odds", '"2.1, 3.3, 3.6"', "hold prices"),
        ("home_odds,away_odds", "1.5,2.6", "no column for draw_odds"),
        ("home_ah_odds,away_ah_odds", "1.9,1.9", "has no line"),
        ("corners_over_odds,corners_under_odds", "1.9,1.9", "has no line"),
        ("line,over,under,home_ah,away_ah", "2.5,1.9,1.9,1.8,2.1", "both totals and handicaps"),
        ("market,selection,odds", "Strzelec,Nowak,4.5", "row 2: .*'Strzelec Nowak'"),
    ],
)
def test_what_is_not_understood_stops_the_read(headers, cells, message):
    with pytest.raises(DataError, match=message):
        batch(headers, cells)


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        ("wynik", "2-1", {"score": "wynik"}),
        ("gole away,gole home", "1,2", {"home_goals": "gole home", "away_goals": "gole away"}),
        (
            "hthg,htag,bramki1,bramki2",
            "0,0,2,1",
            {"home_goals": "bramki1", "away_goals": "bramki2"},
        ),
        ("score,stan", "0-0,Postponed", {"status": "stan"}),
        ("score,how", "2-1,Alder win after extra time", {"note": "how"}),
        ("score,had_extra_time", "2-1,yes", {"extra_time_played": "had_extra_time"}),
        ("prog,over_odds,under_odds", "3.25,1.9,1.9", {"total_line": "prog"}),
        ("k1,k0,k2", "2.1,3.3,3.6", {"home_odds": "HEADER"}),
    ],
)
def test_the_hint_names_the_right_column(headers, cells, expected):
    assert hints(headers, cells) == expected


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        ("ou_line,over_odds,under_odds", "3.25,1.9,2", [("total", 3.25, 1.9, 2)]),
        ("closing_line,over_odds,under_odds", "3,1.9,2", [("total", 3, 1.9, 2)]),
        ("Total,Over,Under", "2.75,-100,+150", [("total", 2.75, 2, 2.5)]),
        ("total_goals,O275,U275", "4,1.9,2", [("total", 2.75, 1.9, 2)]),
        ("away_handicap,home_ah,away_ah", "0.75,1.8,2", [("handicap", -0.75, 1.8, 2)]),
        ("AH_H_-0.5,AH_A_+0.5", "1.8,2", [("handicap", -0.5, 1.8, 2)]),
        (
            "AH_Home_neg_1,AH_Away_neg_1,AH_Home_pos_1,AH_Away_pos_1",
            "3.6,1.3,1.2,4.5",
            [("handicap", -1, 3.6, 1.3), ("handicap", 1, 1.2, 4.5)],
        ),
        (
            "AH_Home_-1,AH_Away_+1,AH_Home_+1,AH_Away_-1",
            "3.6,1.3,1.2,4.5",
            [("handicap", -1, 3.6, 1.3), ("handicap", 1, 1.2, 4.5)],
        ),
        ("Cote 1,Cote N,Cote 2", "2.1,3.3,3.6", [("1x2", None, 2.1, 3.6)]),
        ("home_win_prob,draw_prob,away_win_prob", "0.5,0.3,0.2", []),
    ],
)
def test_books_and_their_lines(headers, cells, expected):
    assert books(headers, cells) == expected


def test_an_unknown_word_is_a_bookmaker_only_if_its_prices_suit_the_result():
    headers = "acme_home_odds,acme_draw_odds,acme_away_odds"
    assert batch(headers, "2.1,3.3,3.6").prices["bookmaker"].to_list() == ["acme"]
    assert len(hints(headers, "2.9,2.05,4")) == 3  # these are half-time prices
    named = {f"first_half_{side}_odds": f"acme_{side}_odds" for side in ("home", "draw", "away")}
    assert set(batch(headers, "2.9,2.05,4", columns=named).quotes["period"]) == {"first-half"}


def test_one_price_a_row():
    rows = [
        *("h2h,Birch,3.6,", "h2h,Alder,2.1,", "h2h,Draw,3.3,", "totals,Over,1.9,2.75"),
        *("totals,Under,2,2.75", "spreads,Alder,1.8,-0.25", "spreads,Birch,2.1,0.25"),
        *("Correct Score,2-1,9,", "winning margin,home-2,6,", "HT/FT,Draw/Home,5,"),
        *("1x2 & total,home & over,3.4,2.5", "first-half total,over,1.4,0.5"),
    ]
    assert books("market,outcome,price,point", *rows) == [
        ("1x2", None, 2.1, 3.6),
        ("total", 2.75, 1.9, 2),
        ("handicap", -0.25, 1.8, 2.1),
    ]
    quotes = batch("market,outcome,price,point", *rows).quotes
    assert quotes.select("market", "selection", "line").rows() == [
        ("correct-score", "2-1", None),
        ("winning-margin", "home-2", None),
        ("half-time-full-time", "draw-home", None),
        ("1x2 & total", "home & over", 2.5),
        ("total", "over", 0.5),
    ]


def test_a_market_of_the_users_own():
    @dataclass(frozen=True)
    class Parity(sl.Market):
        name, selections = "goal-parity", ("odd", "even")
        selection: str

        def payoff(self, home, away):
            raise NotImplementedError

    quotes = batch("goal_parity_odd_odds,goal_parity_even_odds", "1.9,1.95").quotes
    assert quotes.select("market", "selection", "odds").rows() == [
        (Parity.name, "even", 1.95),
        (Parity.name, "odd", 1.9),
    ]
    del Parity.selections  # so that other tests do not find it


@pytest.mark.parametrize(
    ("headers", "cells", "options", "early"),
    [
        ("1,X,2", "", {}, False),
        ("1,X,2", "", {"pre_match": "odds"}, True),
        ("open 1,open X,open 2", "", {}, True),
        ("1,X,2,closing", ",no", {}, True),
        ("1,X,2,closing", ",yes", {"pre_match": "odds"}, False),
        ("1,X,2,priced_at", ",2024-03-01T10:00Z", {}, True),
        ("1,X,2,scraped", ",2025-01-01T10:00Z", {}, False),
    ],
)
def test_a_finished_matchs_price_is_early_only_if_said_to_be(
    sheets, headers, cells, options, early
):
    history = sheets(f"date,home,away,score,{headers}\n{MATCH},2-1,2.1,3.3,3.6{cells}", **options)
    assert history.prices.height == 1
    assert history.as_of("2024-03-02T12:00").prices.height == early


def test_other_columns_are_declared_or_ignored(sheets):
    text = f"date,home,away,score,km,tip 1,tip 2,home_fouls\n{MATCH},2-1,120,1-1,0-3,9\n"
    with pytest.raises(DataError, match="--ignore 'tip 1'"):
        sheets(text)
    assert sheets(text, ignore="tip*").context == []
    assert sheets(text, ignore="tip*", pre_match="*").context == ["km"]
    with pytest.raises(SettingError, match="--pre-match"):
        sl.DixonColes(context=["km"]).fit(sheets(text, ignore="tip*"))
    for slip in ({"ignore": ["tip*", "tpi"]}, {"ignore": "tip*", "pre_match": "kms"}):
        with pytest.raises(SettingError, match="No file has the column"):
            sheets(text, **slip)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("date,time,home,away\n2024-08-03,19:30,A,B", {"timezone": "America/New_York"}),
        ("date,Time (ET),home,away\n2024-08-03,19:30,A,B", {}),
        ("date,time,timezone,home,away\n2024-08-03,19:30,America/New_York,A,B", {}),
        ("date_utc,home,away\n2024-08-03 23:30,A,B", {"timezone": "Asia/Tokyo"}),
        ("year,month,day,time,home,away\n2024,8,3,7:30 PM EDT,A,B", {}),
        ("date,timestamp,home,away\n2024-08-03,1722727800,A,B", {}),
    ],
)
def test_zones(sheets, text, options):
    kickoff = sheets(text, **options).matches["kickoff"].item()
    assert kickoff == datetime(2024, 8, 3, 23, 30, tzinfo=UTC)


def test_doubtful_zones_and_real_midnights(sheets):
    with pytest.raises(DataError, match="zone CST is unknown or has several meanings"):
        sheets("date,time,home,away\n2024-08-03,19:30 CST,A,B")
    with pytest.raises(SettingError, match="not a time zone"):
        sheets("date,home,away\n2024-08-03,A,B", timezone="New York")
    days = [f"2024-08-0{n}T00:00:00Z,A{n},B{n}" for n in range(1, 5)]
    assert sheets("\n".join(["date,home,away", *days])).matches["kickoff"].count() == 0
    timed = sheets("\n".join(["date,home,away", *days, "2024-08-09T23:00:00Z,A,B"]))
    assert timed.matches["kickoff"].count() == 5


@pytest.mark.parametrize(
    "text",
    [
        f"date,team_a,team_b,goals_a,goals_b\n{MATCH},2,1",
        f"date,equipo1,equipo2,goles1,goles2\n{MATCH},2,1",
        f"data,time mandante,time visitante,local,placar\n{MATCH},Arena,2 x 1",
        "date,team,opponent,venue,gf,ga\n2024-03-02,Birch,Alder,Away,1,2",
        "date,away,home,score,result\n2024-03-02,Birch,Alder,1-2,H",
        "date,game,home_score,away_score\n2024-03-02,Birch @ Alder,2,1",
        f",,,Full time,,Half time,\nDate,Home,Away,H,A,H,A\n{MATCH},2,1,0,1",
        f'Date,"Home\nTeam","Away\nTeam",Score\n{MATCH},2-1',
        {
            "date": {"0": "2024-03-02"},
            "home": {"0": "Alder"},
            "away": {"0": "Birch"},
            "ft": {"0": "2-1"},
        },
        {"columns": ["date", "home", "away", "score"], "data": [[*MATCH.split(","), "2-1"]]},
        {
            "status": "ok",
            "days": [
                {"date": "2024-03-02", "games": [{"home": "Alder", "away": "Birch", "ft": [2, 1]}]}
            ],
        },
        [
            {
                "date": "2024-03-02",
                "teams": [
                    {"side": "away", "name": "Birch", "score": 1},
                    {"side": "home", "name": "Alder", "score": 2},
                ],
            }
        ],
    ],
)
def test_layouts(sheets, text):
    matches = sheets(text if isinstance(text, str) else json.dumps(text)).matches
    row = matches.select("date", "home", "away", "home_goals", "away_goals").row(0)
    assert row == (date(2024, 3, 2), "Alder", "Birch", 2, 1)


def test_sides_statistics_and_stages():
    headers = "team_a_xg,team_b_xg,xg_home_ht,xg_away_ht,xg_home_pre,Ecken Heim,Ecken Gast,round"
    match = batch(headers, "1.5,0.5,0.7,0.2,1.1,7,-1,Semi-finals").matches.row(0, named=True)
    names = ("home_xg", "away_xg", "home_corners", "away_corners", "stage")
    assert tuple(map(match.get, names)) == (1.5, 0.5, 7, None, "knockout")
    assert batch("round", '"Relegation, Matchday 34"').matches["stage"].item() == "league"


def test_an_age_group_has_teams_of_its_own(sheets):
    rows = "2024-03-02,Open,A,B,1-0\n2024-03-03,Under 12,A,B,5-4\n"
    assert len(sheets("date,categoria,home,away,score\n" + rows).teams) == 4


def test_inspect_accounts_for_every_column(run, tmp_path):
    (tmp_path / "a.csv").write_text(f"Datum,Heim,Gast,Ergebnis,km,1,X,2\n{MATCH},2:1,5,2,3,4\n")
    (tmp_path / "b.csv").write_text(f"date,home,away,wynik\n{MATCH},2:1\n")
    found = sl.inspect(tmp_path)
    assert [text.split(":")[0] for text in found.columns["read_as"]] == [
        *("date", "home", "away", "score", "not used", "price", "price", "price"),
        *("date", "home", "away", "not understood"),
    ]
    assert found.files["matches"].to_list() == [1, None] and len(found.problems) == 1
    code, out, err = run("inspect", tmp_path)
    assert code == 1 and "not understood" in out and "--column score=wynik" in err
    code, out, _ = run("inspect", tmp_path, "--column", "score=wynik")
    assert code == 0 and "Undated prices" in out


def test_inspect_covers_a_published_format(data):
    found = sl.inspect(data / "football-data" / "2425" / "E0.csv", ignore="Referee")
    read_as = dict(found.columns.select("column", "read_as").rows())
    assert "not used" not in read_as.values() and read_as["Referee"].startswith("ignored")


@pytest.mark.parametrize(("header", "back", "lay"), [("side", "Back", "Lay"), ("lay", "no", "yes")])
def test_a_lay_price_is_no_back_price(header, back, lay):
    read = batch(f"{header},1,X,2", f"{back},2.1,3.3,3.6", f"{lay},2.2,3.4,3.7")
    assert read.prices["odds_1"].to_list() == [2.1]
    assert sorted(read.quotes.filter("lay")["odds"]) == [2.2, 3.4, 3.7]


def test_a_half_time_score_beside_an_away_side_named_first(sheets):
    text = "date,away,home,home_goals,away_goals,HT\n2024-03-02,B,A,2,1,1-0"
    with pytest.raises(DataError, match=r"half_time_away_first=HT.*half_time=HT"):
        sheets(text)
    for name, goals in (("half_time", 1), ("half_time_away_first", 0)):
        assert sheets(text, columns={name: "HT"}).matches["home_half_time"].item() == goals


def test_a_handicap_with_a_draw_is_european(sheets):
    rows = [("home", 3.6), ("draw", 3.7), ("away", 1.9)]
    text = "".join(f"2024-03-16,A,B,1-0,handicap,{pick},-1,{odds}\n" for pick, odds in rows)
    history = sheets("date,home,away,score,market,selection,handicap_line,odds\n" + text)
    quotes = history.other_quotes.select("market", "selection", "line", "odds").rows()
    assert sorted(quotes) == sorted(("european-handicap", pick, -1, odds) for pick, odds in rows)


def test_football_datas_price_codes_in_an_own_table(sheets):
    header = "date,home,away,score,B365H,B365D,B365A,AHh,B365AHH,B365AHA\n"
    history = sheets(header + "2024-03-16,A,B,1-0,2,3.4,3.8,-0.5,1.9,2\n")
    assert history.prices.select("bookmaker", "market", "line", "odds_1", "odds_2").rows() == [
        ("bet365", "1x2", None, 2, 3.8),
        ("bet365", "handicap", -0.5, 1.9, 2),
    ]
