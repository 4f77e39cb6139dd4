"""League phases, drawn brackets and continental cups, against what really happened."""

from collections import Counter
from datetime import date
from itertools import permutations

import numpy as np
import polars as pl
import pytest

import scoreline as sl
from scoreline.analysis.tournaments import tournaments_in
from scoreline.rules.edition import edition_of
from scoreline.rules.tournament_files import shipped_editions, tournament_path
from scoreline.simulation.cup import CupSimulator
from scoreline.simulation.sampler import Block
from scoreline.teams import resolve

TABLE = """Liverpool, Barcelona, Arsenal, Inter, Atlético, Leverkusen, Lille, Aston Villa, Atalanta,
Dortmund, Real Madrid, Bayern, Milan, PSV, Paris, Benfica, Monaco, Brest, Feyenoord, Juventus,
Celtic, Manchester City, Sporting, Brugge, Dinamo, Stuttgart, Shakhtar, Bologna, Crvena, Sturm,
Sparta, Leipzig, Girona, Salzburg, Slovan, Young Boys"""


@pytest.fixture(scope="module")
def uefa(data):
    folder = data / "openfootball-txt/champions-league"
    return sl.read(*(folder / f"2024-25/{cup}.txt" for cup in ("cl", "el", "conf", "clq")))


@pytest.fixture(scope="module")
def nations(data):
    return sl.read(data / "international/results.csv").filter(pl.col("date") > date(2018, 1, 1))


def outlook(history, name, day=None, runs=2000, **options):
    known = history.as_of(day) if day else history
    return sl.simulate_tournament(sl.Poisson().fit(known), known, name, runs, **options)


def chances(result, outcome):
    return dict(result.to_frame()["team", f"p_{outcome}"].rows())


def sure(result, outcome):
    rows = result.chances().filter("settled", outcome=outcome, probability=1)
    return set(rows["team"])


def pairs(matches):
    return {frozenset(pair) for pair in matches["home", "away"].rows()}


def test_the_league_phase_gives_the_real_table(uefa):
    table = outlook(uefa, "champions-league", "2025-01-30").tables()
    assert (table["points"][0], set(table["played"])) == (21, {8})
    # Real Madrid are above Bayern on away wins.
    for word, team in zip(" ".join(TABLE.split()).split(", "), table["team"], strict=True):
        assert word in team


@pytest.mark.parametrize(
    ("cup", "winner"),
    [("champions", "Paris"), ("europa", "Tottenham"), ("conference", "Chelsea")],
)
def test_each_round_of_2024_25(uefa, cup, winner):
    name = f"{cup}-league"
    real = uefa.matches.filter(competition=f"UEFA {cup.title()} League", stage="knockout")
    rounds = ["playoff", "round_of_16", "quarter_final", "semi_final", "final"]
    for stage, matches in zip(
        rounds,
        real.with_columns(pl.col("round").str.strip_chars_end("12")).partition_by("round"),
        strict=True,
    ):
        result = outlook(uefa, name, str(matches["date"][0]), 500)
        ties = result.bracket().filter(round=stage)
        assert ties["settled"].all()
        assert {frozenset(tie["team"]) for tie in ties.partition_by("tie")} == pairs(matches)
        assert stage == "playoff" or sure(result, stage) == set(matches["home"]) | set(
            matches["away"]
        )
        assert not sure(result, "title")
        # The recorded draw fixes the halves before any quarter-final is listed.
        assert stage == "playoff" or not result.seats["final"].all(axis=0).any()
    result = outlook(uefa, name, runs=10)
    assert winner in result.teams[0]
    assert result.settled.all()


def test_before_the_last_two_matchdays(uefa):
    one, two = (outlook(uefa, "Champions League", "2025-01-04", 4000, threads=n) for n in (1, 2))
    assert one.to_frame().equals(two.to_frame())
    assert one.name == "Champions League 2024/25"
    assert one.outcomes[:3] == ["top_8", "knockouts", "round_of_16"]
    assert one.counts.sum(axis=0).tolist() == [4000 * n for n in (8, 24, 16, 8, 4, 2, 1)]
    assert set(one.tables()["played"]) == {6}
    assert resolve("Liverpool", one.teams) in sure(one, "knockouts")
    assert not sure(one, "top_8")
    stakes = one.stakes().filter(pl.col("team") == pl.col("home"), outcome="top_8")
    assert stakes["date"].max() == date(2025, 1, 22)
    assert (stakes["if_home"] >= stakes["if_away"]).all()


def test_an_undrawn_play_off_is_either_of_two(uefa):
    result = outlook(uefa.filter(pl.col("stage") == "group"), "champions-league", "2025-01-30")
    order = result.tables()["team"].to_list()
    seats = result.seats["playoff"][:, [result.teams.index(team) for team in order]]
    assert set(seats[0].nonzero()[0] + 1) == {15, 16}
    assert set(seats[1].nonzero()[0] + 1) == {17, 18}
    assert seats[0, 14] / 2000 == pytest.approx(0.5, abs=0.04)
    assert sure(result, "round_of_16") == set(order[:8])


def test_opponents_points_come_after_away_wins(tmp_path):
    rows = [("A", "C", 1, 0), ("B", "D", 1, 0), ("D", "E", 5, 0), ("F", "C", 1, 0)]
    rows += [("E", "A", 0, 0), ("F", "B", 0, 0)]
    frame = pl.DataFrame(rows, ["home", "away", "home_goals", "away_goals"], orient="row")
    history = sl.read(frame.with_columns(date=pl.date(2024, 9, pl.int_range(1, 7))))
    (file := tmp_path / "cup.toml").write_text(
        'format = "league-phase-36"\nstart = 2024-09-01\nteams = 6\nmatches = 2\n'
        'zones = { top = 1 }\nbracket = ["1", "2"]\nrounds = [{}]'
    )
    # Opponents have 7 points for B, 4 for F, and 1 for A.
    assert outlook(history, file, runs=10).tables()["team"].to_list()[:3] == ["B", "F", "A"]


@pytest.mark.parametrize("file", ["openfootball/2024-25/uefa.cl.json", "world/europe/cups.csv"])
def test_other_sources(data, file):
    history = sl.read(data / file, prices=False)
    result = outlook(history, "champions-league", "2025-03-20")
    assert len(sure(result, "quarter_final")) == 8
    assert result.tables()["points"][0] == 21
    assert resolve("PSG", result.teams) in sure(outlook(history, "champions-league"), "final")


def test_a_users_sheet_with_rounds(uefa, run, tmp_path):
    own = uefa.matches.filter(competition="UEFA Champions League")
    own = own.select("date", "round", "home", "away", "home_goals", "away_goals")
    own.write_csv(file := tmp_path / "my sheet.csv")
    options = "--rules champions-league --model poisson --runs 100 --format csv"
    code, out, _ = run("tournament", file, *options.split(), "--show", "tables")
    assert code == 0
    assert pl.read_csv(out.encode()).select("team", "played", "points").row(0)[1:] == (8, 21)
    own.head(108).write_csv(file)
    code, _, err = run("tournament", file, *options.split())
    assert code
    assert "Each team plays 8 matches" in err


def test_rounds_that_are_only_numbered(uefa):
    own = uefa.matches.filter(competition="UEFA Champions League")
    number = pl.col("round").str.strip_prefix("League, Matchday ")
    own = own.select("date", "competition", number, "home", "away", "home_goals", "away_goals")
    assert own["round"][0] == "1"
    history = sl.read(own)
    assert set(outlook(history, "champions-league", "2025-01-04").tables()["played"]) == {6}
    assert sl.league_table(history)["played", "points"].row(0) == (8, 21)


def test_a_score_is_one_leg_and_a_win_is_the_tie(uefa):
    day, psg = "2025-03-08", resolve("PSG", uefa.teams)
    for what_if, expected in [("Liverpool 0-2 PSG", 1), ("Liverpool beat PSG", 0)]:
        result = outlook(uefa, "champions-league", day, what_if=what_if)
        assert chances(result, "quarter_final")[psg] == expected
    result = outlook(uefa, "champions-league", day, what_if="Liverpool 0-1 PSG")
    assert chances(result, "quarter_final")[psg] == pytest.approx(0.5, abs=0.05)


def test_a_pairing_that_the_table_rules_out_is_named(uefa):
    matches = uefa.as_of("2025-02-01").matches.filter(competition="UEFA Champions League")
    swap = dict(permutations(resolve(name, uefa.teams) for name in ("Celtic", "Feyenoord")))
    late = pl.col("stage") == "knockout"
    frame = matches.select(
        "date",
        "competition",
        "round",
        "home_goals",
        "away_goals",
        *(pl.when(late).then(pl.col(s).replace(swap)).otherwise(s) for s in ("home", "away")),
    )
    with pytest.raises(sl.DataError, match=r"The data has (Celtic|Feyenoord).* does not give"):
        outlook(sl.read(frame), "champions-league")


@pytest.mark.parametrize(
    ("season", "winner"),
    [("2018-19", "Liverpool"), ("2019-20", "Bayern"), ("2023-24", "Real Madrid")],
)
def test_the_old_group_stage(data, season, winner):
    history = sl.read(data / f"openfootball-txt/champions-league/{season}/cl.txt")
    result = outlook(history, "champions-league", runs=50)
    assert winner in result.teams[0]
    assert result.settled.all()


def test_a_draw_keeps_teams_apart_and_is_otherwise_even(tmp_path):
    (file := tmp_path / "cup.toml").write_text(
        'start = 2017-07-01\nbracket = ["1*", "2*", "1*", "2*", "1*", "2*", "1*", "2*"]\n'
        'rounds = [{ apart = ["group"] }, { draw = true }, {}]\n[groups]\n'
        'A = ["Arsenal", "Everton"]\nB = ["Chelsea", "Watford"]\n'
        'C = ["Liverpool", "Burnley"]\nD = ["Stoke", "Swansea"]'
    )
    history = sl.sample()
    cup = CupSimulator(edition_of(history, file), history)
    block = Block(cup.sampler(sl.Poisson().fit(history), history), 0, 0, 18_000)
    groups = cup.bracket.start(block).entrants // 2
    met = np.take_along_axis(groups[1::2], groups[::2].argsort(axis=0), axis=0)
    found = Counter(map(tuple, met.T.tolist()))
    assert set(found) == {p for p in permutations(range(4)) if all(np.array(p) != range(4))}
    assert all(abs(count - 2000) < 170 for count in found.values())


def test_libertadores(data):
    history = sl.read(data / "openfootball/2025/copa.l.json")
    assert [rules.name for rules in tournaments_in(history)] == ["Copa Libertadores"]
    early = outlook(history, "libertadores", "2025-04-20")
    assert early.counts.sum(axis=0).tolist() == [2000 * n for n in (8, 16, 8, 4, 2, 1)]
    assert len(sure(outlook(history, "libertadores", "2025-10-01"), "semi_final")) == 4
    assert "taken as equally strong" in outlook(history, "libertadores", "2025-06-01").notes[-1]
    assert sure(outlook(history, "libertadores"), "title") == {"CR Flamengo"}


@pytest.mark.parametrize(
    ("name", "final"),
    [
        ("euro-2020", {"Italy", "England"}),
        ("euro-2024", {"Spain", "England"}),
        ("copa-america-2021", {"Argentina", "Brazil"}),
        ("copa-america-2024", {"Argentina", "Colombia"}),
        ("afcon-2019", {"Senegal", "Algeria"}),
        ("africa-cup-of-nations-2021", {"Senegal", "Egypt"}),
        ("africa-cup-of-nations-2023", {"Ivory Coast", "Nigeria"}),
        ("africa-cup-of-nations-2025", {"Senegal", "Morocco"}),
    ],
)
def test_continental_cups_give_their_real_brackets(nations, name, final):
    assert sure(outlook(nations, name, runs=50), "final") == final
    rules = edition_of(nations, name).rules
    own = nations.matches.filter(
        pl.col("date").is_between(rules.start, rules.end), competition=rules.competition
    )
    count = sum(size * (size - 1) // 2 for size in rules.sizes.values())
    # With no knockout match in the data, only the rules place the teams.
    result = outlook(nations.filter(pl.col("date") <= own["date"][count - 1]), name, runs=50)
    ties = result.bracket().filter(round=result.outcomes[1]).partition_by("tie")
    assert {frozenset(tie["team"]) for tie in ties} == pairs(own[count : count + len(ties)])


def test_known_pairings_put_denmark_above_slovenia(data, tmp_path):
    history = sl.read(data / "openfootball/euro/2024/euro.json")
    text = tournament_path("euro-2024").read_text("utf-8")
    (file := tmp_path / "cup.toml").write_text(text.replace("decisions", "# "), "utf-8")
    (bare := tmp_path / "bare.toml").write_text('format = "euro"')
    for rules in ("euro", file, bare):
        result = outlook(history, rules, "2024-06-28")
        order = result.tables().filter(group="C")["team"].to_list()
        assert order == ["England", "Denmark", "Slovenia", "Serbia"]
        assert set(result.bracket().filter(round="round_of_16")["probability"]) == {1}


def test_known_pairings_place_the_thirds(nations, tmp_path):
    (file := tmp_path / "cup.toml").write_text('format = "world-cup-2026"\nplacings = []')
    assert sure(outlook(nations, file, runs=50), "final") == {"Spain", "Argentina"}


def test_every_set_of_thirds_has_the_organisers_placing():
    counts = {rules.name: len(set(map(frozenset, rules.placings))) for rules in shipped_editions()}
    assert counts["World Cup 2026"] == 495
    assert counts["Euro 2024"] == counts["Africa Cup of Nations 2025"] == 15


@pytest.mark.parametrize(
    ("cup", "season", "winner"),
    [
        ("fa", "2023-24", "Manchester United"),
        ("fa", "2024-25", "Crystal Palace"),
        ("efl", "2024-25", "Newcastle United"),
    ],
)
def test_open_draw_cups(data, cup, season, winner):
    history = sl.read(data / f"openfootball-txt/england/{season}/{cup}cup.txt")
    assert sure(outlook(history, f"{cup}-cup", runs=20), "title") == {winner}
    first = history.matches.filter(round="Round of 16")
    result = outlook(history, f"{cup}-cup", str(first["date"][0]))
    ties = result.bracket().filter(round="round_of_16")
    assert {frozenset(tie["team"]) for tie in ties.partition_by("tie")} == pairs(first)
    for home, away in first["home", "away"].rows():
        through = chances(result, "quarter_final")
        assert through[home] + through[away] == pytest.approx(1)


def test_byes_and_late_entrants(tmp_path):
    (file := tmp_path / "cup.toml").write_text(
        'start = 2017-07-01\nteams = ["Arsenal", "Everton", "Watford", "Burnley", "Stoke"]'
    )
    result = outlook(sl.sample(), file, runs=5000)
    assert result.outcomes == ["round_1", "semi_final", "final", "title"]
    assert result.counts.sum(axis=0).tolist() == [5000 * n for n in (5, 4, 2, 1)]
    assert result.seats["round_1"].sum(axis=0) / 5000 == pytest.approx([0.4] * 5, abs=0.03)
    assert not sure(result, "semi_final")
    file.write_text(file.read_text() + '\nrounds = [{}, { enter = ["Chelsea"] }, {}]')
    result = outlook(sl.sample(), file)
    assert result.counts.sum(axis=0).tolist() == [2000 * n for n in (6, 4, 2, 1)]
    assert sure(result, "semi_final") == {"Chelsea"}


def test_the_cups_in_a_history(uefa):
    names = [rules.name for rules in tournaments_in(uefa.as_of("2025-01-04"))]
    assert names == ["Champions League", "Conference League", "Europa League"]
    assert not tournaments_in(sl.sample())


@pytest.mark.parametrize(
    ("cup", "file", "winner"),
    [
        ("europa", "2021-22/el.txt", "Frankfurt"),
        ("europa", "2022-23/el.txt", "Sevilla"),
        ("europa", "2023-24/el.txt", "Atalanta"),
        ("conference", "2021-22/conf.txt", "Roma"),
        ("conference", "2022-23/conf.txt", "West Ham"),
        ("conference", "2023-24/conf.txt", "Olympia"),
    ],
)
def test_cups_that_took_in_the_thirds_of_another(data, cup, file, winner):
    history = sl.read(data / "openfootball-txt/champions-league" / file)
    (found,) = sure(outlook(history, f"{cup}-league", runs=20), "title")
    assert winner in found
    with pytest.raises(sl.DataError, match="8 teams join the knockout"):
        outlook(history, f"{cup}-league", f"{file[:4]}-10-20")


def test_an_unknown_format_stops(data):
    history = sl.read(data / "openfootball-txt/champions-league/2020-21/el.txt")
    with pytest.raises(sl.DataError, match="Europa League 2020/21 is not known"):
        outlook(history, "europa-league")


def test_a_name_may_end_with_its_season(uefa, nations):
    assert edition_of(uefa, "champions-league-2024-25").name == "Champions League 2024/25"
    assert edition_of(nations, "FIFA World Cup 2022").name == "World Cup 2022"
    assert edition_of(nations.as_of("2024-06-01"), "euro").name == "Euro 2024"
    with pytest.raises(sl.SettingError, match="no season '2019'"):
        edition_of(uefa, "champions-league-2019")


def test_a_postponed_group_match_does_not_hide_the_coming_ones(tmp_path):
    (file := tmp_path / "cup.toml").write_text(
        'start = 2024-06-01\nbracket = ["1A", "2A"]\ngroups = { A = ["Ash", "Elm", "Fir", "Oak"] }'
    )
    rows = [
        ("2024-06-01", "Ash", "Elm", None, None),
        ("2024-06-01", "Fir", "Oak", 1, 0),
        ("2024-06-10", "Ash", "Fir", 2, 1),
        ("2024-06-10", "Elm", "Oak", 1, 1),
        ("2024-06-20", "Ash", "Oak", None, None),
        ("2024-06-20", "Elm", "Fir", None, None),
    ]
    columns = ["date", "home", "away", "home_goals", "away_goals"]
    history = sl.read(pl.DataFrame(rows, columns, orient="row"))
    found = sl.simulate_tournament(sl.Elo().fit(history), history, file, runs=500)
    assert sorted(found.stakes()["home"].unique()) == ["Ash", "Elm"]
    assert found.stakes()["date"].cast(pl.String).unique().to_list() == ["2024-06-20"]


def test_the_stakes_of_a_host_that_is_listed_second_keep_that_order(tmp_path):
    (file := tmp_path / "cup.toml").write_text(
        'start = 2024-06-01\nhosts = ["Elm"]\nbracket = ["1A", "2A"]\n'
        'groups = { A = ["Ash", "Elm", "Fir"] }'
    )
    rows = [
        ("2024-06-01", "Ash", "Fir", 1, 0),
        ("2024-06-05", "Elm", "Fir", 1, 0),
        ("2024-06-10", "Ash", "Elm", None, None),
    ]
    columns = ["date", "home", "away", "home_goals", "away_goals"]
    history = sl.read(pl.DataFrame(rows, columns, orient="row"))
    stakes = sl.simulate_tournament(sl.Elo().fit(history), history, file, runs=500).stakes()
    found = stakes.filter(outcome="win_group").select("home", "away", "team", "if_home", "if_away")
    assert found.rows() == [("Ash", "Elm", "Ash", 1, 0), ("Ash", "Elm", "Elm", 0, 1)]


def test_a_leagues_rules_are_refused_for_a_cup_and_not_ignored(uefa):
    with pytest.raises(sl.SettingError, match="is a cup"):
        sl.importance(sl.Elo().fit(uefa), uefa, competition="Champions League", rules="mine.toml")
