"""Rules as files: the shipped ones and users' own."""

import subprocess
import sys

import polars as pl
import pytest
from leagues import round_robin, table

import scoreline as sl
from scoreline import competitions
from scoreline.rules import loading, rules_for
from scoreline.rules.section import Section

SHIPPED = sorted(Section.read(p).text("competition") for p in loading._FOLDER.glob("*.toml"))


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "rules.toml").write_text(text, encoding="utf-8")
        return tmp_path / "rules.toml"

    return write


def test_every_shipped_league_loads_in_every_season():
    assert len(SHIPPED) == 26
    for name in SHIPPED:
        assert competitions.lookup(name).name == name
        for year in range(1993, 2030):
            rules = rules_for(name, f"{year}/{(year + 1) % 100:02}")
            assert not rules.assumed
            assert rules.places(rules.teams or 18) or rules.ended or rules.unknown
            assert rules.teams or name == "MLS" or "Assumed" in rules.caveats[0]


def test_rules_change_by_season():
    assert rules_for("Championship", "2025/26").playoffs[0].places == (3, 6)
    assert rules_for("Championship", "2026/27").playoffs[0].places == (3, 8)
    assert not rules_for("Serie A", "2021/22").playoffs
    assert [p.zone for p in rules_for("Serie A", "2022/23").playoffs] == ["title", "relegation"]
    assert "wins" not in rules_for("Ligue 1", "2024/25").scoring.tiebreaks
    assert "wins" in rules_for("Ligue 1", "2025/26").scoring.tiebreaks
    assert rules_for("Ligue 1", "2022/23").places(20)["relegation"] == (17, 20)


def test_rules_load_without_the_compiler():
    code = "import sys, scoreline.rules; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_unknown_league_says_what_is_assumed(run, tmp_path):
    table(round_robin("ABCD")).write_csv(tmp_path / "sunday.csv")
    code, out, err = run("table", tmp_path / "sunday.csv", "--format", "csv")
    assert (code, out.split(",")[:3]) == (0, ["position", "team", "played"])
    assert "Assumed: 3 points for a win and 1 for a draw; ties by goal difference" in err


@pytest.mark.parametrize("points", [4, -4])
def test_own_points_and_deduction(write, points):
    history = sl.read(table([("Alder", "Birch", 2, 0), ("Birch", "Alder", 1, 1)]))
    file = write(
        f"\ufeffpoints = [2, 1, 0]\n[[deductions]]\nteam = 'alder'\npoints = {points}\n"
        "date = '2023-09-01'"
    )
    assert sl.league_table(history, rules=file)["team", "points"].rows() == [
        ("Birch", 1),
        ("Alder", -1),
    ]
    assert sl.league_table(history.as_of("2023-08-20"), rules=file)["points"][0] == 3


def test_own_deduction_joins_the_shipped_rules(write):
    file = write("competition = 'E0'\ndeductions = [{date=2024-01-01, team='Luton', points=2}]")
    rules = rules_for("Premier League", "2023/24", file)
    assert (len(rules.deductions), rules.teams) == (5, 20)
    assert not rules_for("Premier League", "2022/23", file).deductions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tiebreak = ['wins']", "Did you mean tiebreaks"),
        ("tiebreaks = ['cards']", "cannot be 'cards'"),
        ("points = 3", "list of whole numbers"),
        ("points = [3, 1", "not TOML"),
        ("version = 2", "newer format"),
        ("competition = 'Serie A'", "holds the rules of Serie A"),
        ("[zones]\nup = [1, 9]", "table of 4 teams lacks"),
        ("[[deductions]]\nteam = 'A'\npoints = 1", "deductions 1: add date"),
        ("deductions = [{team='Z', points=1, date=2023-08-02}]", "no team 'Z'"),
        ("[[playoffs]]\nzone = 'up'\nplaces = [1, 4]\nrounds = [{}]", "need 2 rounds"),
    ],
)
def test_a_bad_file_names_its_fault(write, text, message):
    with pytest.raises(sl.ScorelineError, match=message):
        sl.league_table(sl.read(table(round_robin("ABCD"))), rules=write(text))


def test_awarded_counts_and_cancelled_does_not():
    rows = [("A", "B", 3, 0), ("B", "A", None, None), ("A", "C", 0, 1)]
    frame = table(rows, status=pl.Series(["awarded", "cancelled", "played"]))
    assert sl.league_table(sl.read(frame))["team", "played", "points"].rows() == [
        ("A", 2, 3),
        ("C", 1, 3),
        ("B", 1, 0),
    ]


def test_play_offs_stay_out_of_the_table(data):
    standings = sl.league_table(sl.read(data / "openfootball/2024-25/en.2.json"))
    assert set(standings["played"]) == {46}
    assert standings["points"].head(4).to_list() == [100, 100, 90, 76]
