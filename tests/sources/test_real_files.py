"""Real files, against counts and facts taken from them by other means."""

import csv
import json
import random
import zipfile
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from round_robins import assemble

import scoreline as sl
from scoreline.sources import parse

FRENCH = {
    "competition": "championnat",
    "season": "saison",
    "home": "domicile",
    "away": "exterieur",
    "home_goals": "buts_domicile",
    "away_goals": "buts_exterieur",
    "home_xg": "xg_domicile",
    "away_xg": "xg_exterieur",
}


def rows_of(path, cells=None):
    """With `cells`, only so many of each row, which is much quicker."""
    lines = path.read_text("latin-1").split("\n")
    if cells:
        lines = [",".join(line.split(",", cells)[:cells]) for line in lines]
    return list(csv.DictReader(lines))


def match(history, home, away):
    (found,) = history.matches.filter(home=home, away=away).rows(named=True)
    return found


def books(history, home, away, **wanted):
    return history.prices.filter(match_id=match(history, home, away)["match_id"], **wanted)


def moment(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_every_football_data_file_gives_each_of_its_matches(data):
    files = sorted(data.glob("football-data/[0-9]*/*.csv"))
    rows = [row for file in files for row in rows_of(file, cells=8)]
    rows = [row for row in rows if (row.get("HomeTeam") or row.get("HT") or "#")[0] != "#"]
    history = sl.read(files)
    assert len(history) == len(rows)
    goals = history.matches.select(pl.coalesce("home_goals", "home_awarded").sum()).item()
    assert goals == sum(int(row["FTHG"] or 0) for row in rows)
    assert not [note for note in history.notes if "Unresolved" in note or "Conflict" in note]

    # Each file is one season of one division, 2019/20 with its summer included.
    seasons = history.matches.select("competition", "season").n_unique()
    assert seasons == len(files)
    teams = set(history.teams)
    for same in [("Raith", "Raith Rvs"), ("Roda", "Roda JC"), ("Villareal", "Villarreal")]:
        assert len(teams.intersection(same)) == 1
    assert teams >= {"F Koln", "FC Koln", "Reggiana", "Reggina", "Hamburg", "Homburg", "Bastia"}
    assert teams >= {"CA Bastia", "Barcelona B", "Wimbledon", "AFC Wimbledon", "Ajaccio GFCO"}
    dutch = history.matches.filter(home="Heracles")["country"]
    assert dutch.n_unique() == 1
    assert history.prices.select(pl.min_horizontal("odds_1", "odds_x", "odds_2").min()).item() > 1


def test_files_parsed_together_equal_files_parsed_alone(data):
    files = sorted(data.glob("football-data/1[45]*/[ES]*.csv"))
    together = sl.read(files)
    alone = assemble([b for file in files for b in parse(file.read_bytes(), str(file))])
    assert together.matches.equals(alone.matches)
    assert together.prices.equals(alone.prices)


@pytest.mark.parametrize(
    "pattern",
    [
        "football-data/new/*",
        "football-data/*fixtures*",
        "other-fixtures/*",
        "fivethirtyeight/*",
        "international/results.csv",
    ],
)
def test_other_tables_give_a_match_a_row(data, pattern):
    for file in data.glob(pattern):
        assert len(sl.read(file)) == len(rows_of(file)), file


def test_json_sources_give_each_of_their_matches(data):
    for folder in ("understat/*", "football-data-org", "odds-api", "openfootball/202[35]*"):
        for file in data.glob(f"{folder}/*.json"):
            listed = json.loads(file.read_bytes())
            if isinstance(listed, dict):
                listed = listed.get("matches") or listed.get("data") or listed["dates"]
            assert len(sl.read(file)) == len(listed), file


def test_french_sheet_loads_with_a_mapping(data):
    history = sl.read(data / "understat/matchs_xg_mixed.csv", columns=FRENCH)
    rows = rows_of(data / "understat/matchs_xg_mixed.csv")
    assert len(history.results) == sum(bool(row["buts_domicile"]) for row in rows)
    assert history.fixtures.is_empty()
    # Its unscored rows for Leverkusen's 2023/24 repeat scored ones, under other names.
    assert len(history.matches.filter(competition="Bundesliga", season="2023/24")) == 306


@pytest.mark.parametrize("aliases", [True, False])
@pytest.mark.parametrize(
    ("patterns", "size"),
    [
        ("2425/E0.csv *-json/EPL_2024* epl_2024-25* 2024-25/en.1.json PL_2024.json", 20),
        ("2425/SP1.csv *-json/La_liga_2024* 2024-25/es.1.json", 20),
        ("2425/I1.csv *-json/Serie_A_2024* 2024-25/it.1.json", 20),
        ("2425/D1.csv *-json/Bundesliga_2024* 2024-25/de.1.json BL1_2024.json", 18),
        ("2425/F1.csv *-json/Ligue_1_2024* 2024-25/fr.1.json", 18),
    ],
)
def test_sources_join_in_any_order(data, patterns, size, aliases):
    files = [next(data.glob(f"*/{pattern}")) for pattern in patterns.split()]
    batches = [batch for file in files for batch in parse(file.read_bytes(), file.name)]
    facts = []
    for seed in range(3):
        random.Random(seed).shuffle(batches)
        history = assemble(batches, aliases=aliases)
        matches = history.matches
        assert (len(history), len(history.teams)) == (size * (size - 1), size)
        assert matches["competition"].n_unique() == matches["season"].n_unique() == 1
        assert matches["xg_source"].to_list() == ["understat"] * len(history)
        assert history.prices["match_id"].n_unique() == len(history)
        assert not [note for note in history.notes if "Unresolved" in note]
        facts.append(matches.select("known_at", "home_goals", "home_xg").sort(pl.all()))
    assert facts[0].equals(facts[1]) and facts[0].equals(facts[2])


def test_misdated_matches_join_and_the_later_date_decides(data):
    for code, year in (("1516", 2015), ("1617", 2016)):
        files = f"football-data/{code}/E0.csv", f"understat/matches-json/EPL_{year}.json"
        assert len(sl.read([data / file for file in files], aliases=False)) == 380
    italy = sl.read(
        data / "understat/matches-json/Serie_A_2023.json", data / "football-data/2324/I1.csv"
    )
    assert len(italy) == 380
    assert match(italy, "Udinese", "Roma")["known_at"].date() == date(2024, 4, 25)


def test_played_and_awarded_scores_are_both_kept(data):
    germany = data / "football-data/2425/D1.csv"
    both = sl.read(germany, data / "understat/matches-json/Bundesliga_2024.json")
    score = ("home_goals", "away_goals", "home_awarded", "away_awarded")
    assert [match(both, "Union Berlin", "Bochum")[name] for name in score] == [1, 1, 0, 2]
    alone = match(sl.read(germany), "Union Berlin", "Bochum")
    assert [alone[name] for name in (*score, "status")] == [None, None, 0, 2, "awarded"]
    italy = sl.read(data / "football-data/2021/I1.csv", data / "openfootball/2020-21/it.1.json")
    assert [match(italy, "Verona", "Roma")[name] for name in score] == [0, 0, 3, 0]


def test_each_fact_has_its_moment(data):
    history = sl.read(data / "football-data/2324/E0.csv")
    sunday = match(history, "Brentford", "Tottenham")  # 13 August, 14:00 British summer time
    assert sunday["kickoff"] == moment(2023, 8, 13, 13)
    assert sunday["known_at"] == moment(2023, 8, 13, 15, 15)
    pinnacle = books(history, "Brentford", "Tottenham", bookmaker="pinnacle", market="1x2")
    assert pinnacle["known_at"].to_list() == [moment(2023, 8, 11, 16), sunday["kickoff"]]
    assert pinnacle["closing"].to_list() == [False, True]
    wednesday = books(history, "Man United", "Chelsea", closing=False)
    assert set(wednesday["known_at"]) == {moment(2023, 12, 5, 13)}

    untimed = sl.read(data / "football-data/1617/E0.csv")
    assert untimed.matches["kickoff"].count() == 0
    assert match(untimed, "Hull", "Leicester")["known_at"] == moment(2016, 8, 14)
    assert set(books(untimed, "Everton", "Arsenal", closing=False)["known_at"]) == {
        moment(2016, 12, 13, 15)
    }


def test_price_columns_go_to_the_right_books(data):
    file = data / "football-data/2526/E0.csv"
    row, history = rows_of(file)[121], sl.read(file)
    for bookmaker, market, closing, headers in [
        ("betfred", "1x2", False, "- BFDH BFDD BFDA"),
        ("betfair-exchange", "1x2", True, "- BFECH BFECD BFECA"),
        ("bet365", "handicap", False, "AHh B365AHH - B365AHA"),
        ("bet365", "handicap", True, "AHCh B365CAHH - B365CAHA"),
    ]:
        wanted = {"bookmaker": bookmaker, "market": market, "closing": closing}
        book = books(history, row["HomeTeam"], row["AwayTeam"], **wanted)
        expected = tuple(float(row[h]) if h in row else None for h in headers.split())
        assert book.select("line", "odds_1", "odds_x", "odds_2").rows() == [expected]
    assert "pinnacle" not in history.prices["bookmaker"]
    stray = books(history, "Brentford", "Burnley", market="handicap", closing=False)
    assert set(stray["bookmaker"]) == {"bet365", "betfair-exchange"}


def test_extra_leagues_have_closing_prices_only(data):
    assert sl.read(data / "football-data/new/AUT.csv").prices["closing"].all()
    coming = sl.read(data / "football-data/new_league_fixtures_2019.csv")
    assert coming.prices.height and not coming.prices["closing"].any()


def test_fixtures_that_give_away_results_are_hidden(data):
    scotland = sl.read(data / "football-data/1617/SC0.csv")
    assert len(scotland.as_of("2017-04-10")) == 198
    assert len(scotland.as_of("2017-04-20")) == 228
    england = sl.read(data / "football-data/2223/E0.csv", data / "football-data/2324/E0.csv")
    assert "Luton" not in england.as_of("2023-05-01").teams
    assert "Luton" in england.as_of("2023-07-01").teams
    championship = sl.read(data / "openfootball/2024-25/en.2.json")
    assert len(championship.matches.filter(stage="playoff")) == 5
    assert len(championship.as_of("2025-05-01")) == 552
    assert len(championship.as_of("2025-05-07")) == 554


def test_world_cup_joins_the_list_of_internationals(data):
    history = sl.read(data / "international", data / "openfootball/worldcup", aliases=False)
    assert len(history) == len(rows_of(data / "international/results.csv"))
    assert sum(note.startswith("Skipped") for note in history.notes) == 7
    cup = history.filter(pl.col("competition") == "FIFA World Cup", pl.col("season") == "2022")
    final = match(cup, "Argentina", "France")
    assert (final["home_goals"], final["away_goals"], final["winner"]) == (2, 2, "home")
    assert (final["stage"], final["neutral"]) == ("knockout", True)
    assert match(cup, "Qatar", "Ecuador")["round"] == "Group A"
    assert len(cup.as_of("2022-11-20")) == 48


def test_odds_api_prices_attach_to_results(data):
    history = sl.read(
        data / "football-data/2425/E0.csv", data / "odds-api/soccer_epl_2024_h2h.json"
    )
    assert len(history) == 380
    event = json.loads((data / "odds-api/soccer_epl_2024_h2h.json").read_bytes())[0]
    market = event["bookmakers"][0]["markets"][0]
    price = {outcome["name"]: outcome["price"] for outcome in market["outcomes"]}
    book = books(history, "Tottenham", "West Ham", bookmaker="mybookieag")
    assert book.select("odds_1", "odds_x", "odds_2", "known_at").rows() == [
        (
            *(price[name] for name in (event["home_team"], "Draw", event["away_team"])),
            datetime.fromisoformat(market["last_update"]),
        )
    ]


def test_a_zip_equals_its_files(data, tmp_path):
    files = sorted(data.glob("football-data/2324/[ED]*.csv"))
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    assert sl.read(tmp_path / "data.zip").matches.equals(sl.read(files).matches)


def test_summer_2020_is_not_dated_a_year_early(data):
    files = data / "openfootball/2019-20/en.1.json", data / "football-data/1920/E0.csv"
    assert sl.read(files[0]).matches["date"].min() == date(2019, 8, 9)
    assert len(sl.read(files)) == 380


def test_a_workbook_and_a_pandas_frame_equal_the_csv(data, tmp_path):
    files = [data / f"football-data/2324/{division}.csv" for division in ("E0", "D1")]
    with xlsxwriter.Workbook(tmp_path / "all-euro-data.xlsx") as book:
        for file in files:
            frame = pl.read_csv(file, infer_schema_length=None).with_columns(
                pl.col("Date").str.to_date("%d/%m/%Y"), pl.col("Time").str.to_time("%H:%M")
            )
            frame.write_excel(book, file.stem)
    expected = sl.read(files)
    for history in (sl.read(tmp_path / "all-euro-data.xlsx"), sl.read(map(pd.read_csv, files))):
        assert history.matches.equals(expected.matches)
        assert history.prices.equals(expected.prices)


def test_an_export_reads_back(data, run, tmp_path):
    files = data / "football-data/new/BRA.csv", data / "openfootball/2020-21/it.2.json"
    assert run("matches", *files, "--output", tmp_path / "all.csv")[0] == 0
    assert sl.read(tmp_path / "all.csv").matches.equals(sl.read(files).matches)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\r\nE0,12/08", "\r\n\r\nE0,12/08"),
        ("\r\nE0,11/08", "\r\n\r\nE0,11/08"),
        ("\r\nE0,12/08", "\r\n,,,\r\nE0,12/08"),
        ("\r\n", ",,\r\n"),
        ("\r\n", "\n"),
        (",1.33,", ",#REF!,"),
        (",1.33,", ", 1.33 ,"),
        (",1.33,", ",1/3,"),
        (",Burnley,Man City,0,3,", ",Burnley,Man City,,,"),
        (",Burnley,Man City,0,3,", ",Burnley,Man City,x,3,"),
        (",Referee,", ",Wind,"),
    ],
)
def test_an_edited_file_reads_the_same_by_either_route(data, tmp_path, old, new):
    text = "\r\n".join((data / "football-data/2324/E0.csv").read_text("utf-8").splitlines()[:40])
    assert old in text
    # A quotation mark sends a file by the route that any table takes.
    plain = text.replace(old, new)
    found = []
    for one in (plain, plain.replace("Div,", '"Div",', 1)):
        (tmp_path / "E0.csv").write_bytes(one.encode())
        try:
            history = sl.read(tmp_path / "E0.csv")
            found.append((history.matches.rows(), history.prices.rows(), history.notes))
        except sl.DataError as error:
            found.append(str(error))
    assert found[0] == found[1]
