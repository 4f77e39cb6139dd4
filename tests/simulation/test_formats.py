"""Splits, conferences and league phases, and the formats that `season` refuses."""

from datetime import date, timedelta
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from leagues import round_robin, table

import scoreline as sl
from scoreline import competitions
from scoreline.rules import Round, loading
from scoreline.rules.section import Section
from scoreline.simulation.fixtures import every_pairing
from scoreline.simulation.knockout import Knockout
from scoreline.simulation.sampler import Block, MatchSampler


def outlook(history, day=None, runs=2000, **options):
    known = history.as_of(day) if day else history
    return sl.simulate_season(sl.Poisson().fit(known), known, runs, **options)


def read(data, name):
    return sl.read(data / name, prices=False)


def sure(result, outcome):
    return set(result.chances().filter("settled", outcome=outcome, probability=1)["team"])


def points(standings, word):
    return standings.filter(pl.col("team").str.contains(word))["points"].item()


# Each season's champions, then the clubs that went straight down.
REAL = {
    "world/europe/austria.csv": """2021/22 Salzburg: Admira; 2022/23 Salzburg: Ried;
        2023/24 Sturm: Lustenau; 2024/25 Sturm: Klagenfurt""",
    "football-data/new/AUT.csv": """2012/13 Austria: Mattersburg; 2013/14 Salzburg: Wacker;
        2014/15 Salzburg: Neustadt; 2015/16 Salzburg: Grodig; 2016/17 Salzburg: Ried;
        2017/18 Salzburg:; 2018/19 Salzburg: Wacker; 2019/20 Salzburg:; 2020/21 Salzburg:""",
    "world/europe/belgium.csv": """2021/22 Brugge: Beerschot; 2023/24 Brugge: RWDM Eupen;
        2022/23 Antwerp: Oostende Waregem Seraing; 2024/25 Union: Kortrijk Beerschot""",
    "openfootball/2024-25/be.1.json": "2024/25 Union: Kortrijk Beerschot",
    "world/europe/denmark.csv": """2021/22 Copenhagen: Vejle Sonderjyske;
        2022/23 Copenhagen: Horsens Aalborg; 2023/24 Midtjylland: Odense Hvidovre;
        2024/25 Copenhagen: Lyngby Aalborg""",
    "world/europe/switzerland.csv": "2022/23 Young:; 2023/24 Young: Ouchy; 2024/25 Basel: Yverdon",
    "world/europe/greece.csv": """2021/22 Olympiacos: Apollon; 2022/23 AEK: Ionikos Levadiakos;
        2023/24 PAOK: Kifisia Giannina; 2024/25 Olympiacos: Kallithea Lamia""",
    "football-data/1819/G1.csv": "2018/19 PAOK: Giannina Levadeiakos Apollon",
    "world/europe/norway.csv": """2021 Glimt: Stabaek Mjondalen; 2022 Molde: Kristiansund Jerv;
        2023 Glimt: Stabaek Aalesund; 2024 Glimt: Lillestrom Odd""",
    "football-data/new/SWE.csv": """2012 Elfsborg: Orebro GAIS; 2013 Malmo: Osters Syrianska;
        2014 Malmo: Mjallby Bromma; 2015 Norrkoping: Halmstad Atvidaberg;
        2016 Malmo: Gefle Falkenberg; 2017 Malmo: Halmstad Eskilstuna; 2018 AIK: Dalkurd Trelleborg;
        2019 Djurgarden: Sundsvall Eskilstuna; 2020 Malmo: Helsingborg Falkenberg;
        2021 Malmo: Orebro Ostersund; 2022 Hacken: Helsingborg Sundsvall;
        2023 Malmo: Degerfors Varberg; 2024 Malmo: Kalmar Vasteras; 2025 Mjallby: Osters Varnamo""",
    "football-data/new/BRA.csv": """2012 Fluminense: Sport Palmeiras GO Figueirense;
        2013 Cruzeiro: Portuguesa Vasco Ponte Nautico; 2014 Cruzeiro: Vitoria Bahia Bota Criciuma;
        2015 Corinthians: Avai Vasco Goias Joinville; 2016 Palmeiras: Inter Figueirense Santa MG;
        2017 Corinthians: Coritiba Avai Ponte GO; 2018 Palmeiras: Sport MG Vitoria Parana;
        2019 Flamengo: Cruzeiro CSA Chape Avai; 2020 Flamengo: Vasco Goias Coritiba Botafogo;
        2021 MG: Gremio Bahia Sport Chape; 2022 Palmeiras: Ceara GO Avai Juventude;
        2023 Palmeiras: Santos Goias Coritiba MG; 2024 Botafogo: PR Criciuma GO Cuiaba;
        2025 Flamengo: Ceara Fortaleza Juventude Sport""",
    "world/other/japan.csv": """2021 Kawasaki: Tokushima Oita Sendai Yokohama;
        2022 Marinos: Shimizu Iwata; 2023 Kobe: Yokohama; 2024 Kobe: Iwata Sapporo Tosu;
        2025 Kashima: Yokohama Shonan Niigata""",
    "world/europe/turkey.csv": "2022/23 Galatasaray: Giresun Umraniye",
}


@pytest.mark.parametrize("file", REAL)
def test_real_champions_and_relegated_clubs(data, file):
    history = read(data, file)
    for entry in REAL[file].split(";"):
        season, champions, *down = entry.replace(":", " ").split()
        standings = sl.league_table(history, season=season)
        assert champions in standings["team"][0]
        relegated = standings.filter(zone="relegation")["team"]
        assert all(word in team for word, team in zip(down, relegated, strict=True))


def test_scotland_2024_25(data):
    standings = sl.league_table(read(data, "openfootball/2024-25/sco.1.json"))
    assert set(standings["played"]) == {38}
    assert (points(standings, "Dundee FC"), points(standings, "Ross County")) == (41, 37)


def test_turkey_2019_20_relegates_nobody():
    assert "relegation" not in sl.rules_for("T1", "2019/20").zones
    assert sl.rules_for("Süper Lig", "2018/19").places(18)["relegation"] == (16, 18)
    frame = table(round_robin([f"Club {n}" for n in "ABCDEFGHIJKLMNOPQR"]))
    history = sl.read(frame.with_columns(competition=pl.lit("T1"), season=pl.lit("2019/20")))
    assert "relegation" not in outlook(history, runs=10).outcomes


def test_austria_2023_24(data):
    history = read(data, "openfootball/2023-24/at.1.json")
    standings = sl.league_table(history)
    assert standings["team", "played", "points"].rows()[:2] == [
        ("Sturm Graz", 32, 44),
        ("RB Salzburg", 32, 42),
    ]
    assert sure(outlook(history, runs=10), "title") == {"Sturm Graz"}
    # Salzburg had 50 points after 22 matches.
    assert sl.league_table(history.as_of("2024-03-13"))["points"][0] == 25


def test_a_deduction_after_the_split_is_not_halved(data):
    standings = sl.league_table(read(data, "football-data/new/AUT.csv"), season="2019/20")
    assert points(standings, "LASK") == 33


@pytest.mark.parametrize(
    ("file", "eve", "split"),
    [
        ("openfootball/2024-25/be.1.json", "2025-03-14", "2025-03-20"),
        ("openfootball/2023-24/at.1.json", "2024-03-09", "2024-03-13"),
        ("openfootball-txt/europe/greece/2024-25_gr1.txt", "2025-03-08", "2025-03-20"),
    ],
)
def test_a_simulated_split_is_the_real_one(data, file, eve, split):
    """With the last round's real scores fixed, the runs must agree with those from after it."""
    history = read(data, file)
    before, after = history.as_of(eve), history.as_of(split)
    fit = sl.Poisson().fit(before)
    last = after.matches.filter(status="played").join(before.fixtures, "match_id", "semi")
    fixed = {
        (h, a): (x, y) for h, a, x, y in last["home", "away", "home_goals", "away_goals"].rows()
    }
    one = sl.simulate_season(fit, before, 20_000, what_if=fixed).to_frame().sort("team")
    two = sl.simulate_season(fit, after, 20_000).to_frame().sort("team")
    np.testing.assert_allclose(one["expected_points"], two["expected_points"], atol=0.25)
    np.testing.assert_allclose(one["p_title"], two["p_title"], atol=0.02)


def test_sections_meet_as_often_as_their_rules_say(data, tmp_path):
    (file := tmp_path / "count.toml").write_text("points = [1, 1, 1]")
    history = read(data, "world/europe/greece.csv")
    totals = outlook(history, "2023-12-01", rules=file).points()
    assert set(totals["points"]) == {33, 36}
    assert totals.filter(points=36)["probability"].sum() == pytest.approx(6)


@pytest.mark.parametrize(("kind", "first"), [("halved_down", "A"), ("halved_up", "B")])
def test_rounding_breaks_a_tie(tmp_path, kind, first):
    # A has 7 points at the split and B has 6 or 8, so both carry the same.
    rows = [("A", "C", 1, 0), ("A", "D", 1, 0), ("B", "C", 9, 0), ("B", "D", 9, 0)]
    rows += [("C", "D", 0, 0), ("A", "B", 0, 0), ("B", "A", 0, 0)]
    change = "points" if kind == "halved_down" else "restored"
    (file := tmp_path / "rules.toml").write_text(
        'meetings = 1\ntiebreaks = ["unrounded_points"]\n'
        f'split = {{ sizes = [2, 2], points = "{kind}" }}\n'
        f'deductions = [{{ team = "B", date = 2023-07-02, {change} = 1 }}]'
    )
    history = sl.read(table(rows))
    standings = sl.league_table(history, rules=file)
    assert (standings["team"][0], standings["points"][0]) == (first, standings["points"][1])
    assert outlook(history, runs=10, rules=file).teams[0] == first


def test_mls_2025(data, tmp_path):
    history = read(data, "openfootball/2025/mls.json")
    standings = sl.league_table(history)
    assert standings.group_by("conference", maintain_order=True).agg(
        pl.col("position").max()
    ).rows() == [("Eastern", 15), ("Western", 15)]
    result = outlook(history)
    assert not [note for note in result.notes if "derived" in note]
    sums = result.chances().group_by("outcome").agg(pl.col("probability").sum().round(6))
    assert dict(sums.rows()) == {
        "title": 1,
        "playoffs": 18,
        "top_seven": 14,
        "conference_title": 2,
        "best_record": 1,
    }
    assert not result.chances()["settled"].any()
    (file := tmp_path / "count.toml").write_text("points = [1, 1, 1]")
    assert set(outlook(history, rules=file).points()["points"]) == {34}


@pytest.mark.parametrize("file", ["football-data/new/USA.csv", "world/other/usa.csv"])
def test_real_mls_cups_and_shields(data, file):
    history = read(data, file)
    real = {
        "2021": ("New York City", "New England Revolution"),
        "2022": ("Los Angeles FC", "Los Angeles FC"),
        "2023": ("Columbus Crew", "FC Cincinnati"),
        "2024": ("Los Angeles Galaxy", "Inter Miami"),
        "2025": ("Inter Miami", "Philadelphia Union"),
    }
    fit = sl.Poisson().fit(history)
    for season, (cup, shield) in real.items():
        result = sl.simulate_season(fit, history, 200, season=season)
        assert sure(result, "best_record") == {shield}
        assert set(result.standing[0]) == {34}
        chances = result.chances().filter(outcome="title", team=cup)
        # Two of the finals went to penalties, which a file may not record.
        assert chances["probability"].item() > (0.35 if season < "2023" else 0.999)
        assert cup in sure(result, "conference_title")


def test_unmarked_play_offs_do_not_leak(data):
    result = outlook(read(data, "football-data/new/USA.csv"), "2024-10-21")
    title = result.chances().filter(outcome="title")
    assert (title["probability"] > 0).sum() >= 16
    assert (~title["settled"]).sum() == 18


def test_a_series_against_its_formula():
    history = sl.sample()
    teams, fit = ["Chelsea", "Everton"], sl.Poisson().fit(history)
    sampler = MatchSampler(
        fit, teams, "", [], every_pairing(history.matches.tail(1), teams, date(2017, 5, 21))
    )
    block, upper = Block(sampler, 0, 0, 200_000), np.zeros(200_000, int)
    wins, _ = Knockout(2).decide(block, Round(best_of=3, level="penalties"), upper, upper + 1)
    home = fit.predict(*teams).outcomes().ravel() @ [1, 0.5, 0]
    away = fit.predict(*teams[::-1]).outcomes().ravel() @ [0, 0.5, 1]
    expected = home * away + home * (home * (1 - away) + (1 - home) * away)
    assert wins.mean() == pytest.approx(expected, abs=0.02)


def test_results_alone_do_not_give_mls_fixtures(data):
    with pytest.raises(sl.DataError, match="Each team plays 34 matches in MLS 2026"):
        outlook(read(data, "football-data/new/USA.csv"))


def test_a_league_phase_has_its_own_table_and_fixtures(data, tmp_path):
    history = read(data, "openfootball/2024-25/uefa.cl.json")
    result = outlook(history, "2025-01-04", stakes=np.inf)
    assert set(pl.concat([result.coming["home"], result.coming["away"]]).unique_counts()) == {2}
    assert result.outcomes == ["round_of_16", "playoff", "eliminated"]
    assert result.points()["points"].max() == 24
    own = history.matches.select("date", "round", "home", "away", "home_goals", "away_goals")
    for frame in (own, own.with_columns(competition=pl.lit("Champions League"))):
        standings = sl.league_table(sl.read(frame))
        assert standings["team", "points"].row(0) == ("Liverpool FC", 21)
        assert set(standings["played"]) == {8}
    for frame in (own, own.drop("round").head(144)):
        with pytest.raises(sl.DataError, match="is not known"):
            outlook(sl.read(frame), "2025-01-04")


@pytest.mark.parametrize(
    ("file", "day", "why"),
    [
        ("world/europe/czech-republic.csv", "2024-11-01", "its table splits"),
        ("world/other/mexico.csv", "2024-10-01", "two championships"),
        ("football-data/new/ARG.csv", None, "changes from year to year"),
        ("football-data/new/USA.csv", "2019-06-01", "before 2021"),
    ],
)
def test_an_unknown_format_stops(data, file, day, why):
    with pytest.raises(sl.DataError, match=f"is not known: .*{why}"):
        outlook(read(data, file), day)


def test_last_season_shows_the_format(data):
    autumn = read(data, "openfootball-txt/europe/croatia/2024-25_hr1.txt").filter(
        pl.col("date") < pl.date(2024, 10, 1)
    )
    with pytest.raises(sl.DataError, match="18 matches for each of 10 teams is no full season"):
        outlook(autumn)
    result = outlook(read(data, "world/europe/croatia.csv"), "2024-10-01")
    assert "Assumed: 10 teams, and each pair meets 4 times." in result.notes


@pytest.mark.parametrize("file", ["openfootball/2025/mls.json", "openfootball/2023-24/at.1.json"])
def test_a_renamed_league_is_not_taken_for_a_round_robin(data, file):
    own = read(data, file).matches.select("date", "home", "away", "home_goals", "away_goals")
    with pytest.raises(sl.DataError, match="is not known"):
        outlook(sl.read(own.drop_nulls().head(150)))


def test_a_single_round_robin_with_a_final_is_over():
    rows = [(a, b, 1, 0) for a, b in combinations("ABCDE", 2)] + [("A", "B", 2, 0)]
    history = sl.read(table(rows, round=pl.Series(["Week 1"] * 10 + ["Final"])))
    assert outlook(history, runs=10).points()["points"].max() == 12


def test_the_unknown_formats_name_known_leagues():
    names = Section.read(loading._FOLDER.with_name("unknown_formats.toml")).values
    assert all(competitions.lookup(name).name == name for name in names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("split = { sizes = [2, 2], meetings = [1] }", "one for each section"),
        ('split = { sizes = [2, 2], points = "half" }', "cannot be 'half'"),
        ('conferences = { N = ["A", "B"], S = ["C"] }', "D is in no conference"),
        ('conferences = { N = ["A", "B"], S = ["B", "C"] }', "each team once"),
    ],
)
def test_a_bad_format_names_its_fault(tmp_path, text, message):
    (file := tmp_path / "rules.toml").write_text(text)
    with pytest.raises(sl.DataError, match=message):
        sl.league_table(sl.read(table(round_robin("ABCD"))), rules=file)


def test_a_repeated_match_does_not_split_the_table(data):
    own = read(data, "openfootball/2024-25/be.1.json").matches.head(200)
    own = own.select("date", "competition", "home", "away", "home_goals", "away_goals")
    again = own.head(1).with_columns(date=own["date"][-1] + timedelta(3))
    with pytest.raises(sl.DataError, match="Remove any repeated match"):
        sl.league_table(sl.read(pl.concat([own, again])))


@pytest.mark.parametrize(
    ("file", "season"), [("world/europe/belgium.csv", "2023/24"), ("world/other/usa.csv", "2023")]
)
def test_what_is_called_settled_comes_true(data, file, season):
    history = read(data, file).filter(pl.col("season") == season)
    truth = outlook(history, runs=10).chances()
    assert truth["settled"].all()
    for day in history.matches["date"].unique().sort()[-21::5]:
        called = outlook(history, str(day), 100).chances().filter("settled")
        both = called.join(truth, ["team", "outcome"])
        assert both.height
        assert (both["probability"] == both["probability_right"]).all()
