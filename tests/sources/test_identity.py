"""Which names are one club: only on evidence, and never across kinds or countries."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from round_robins import HEAD, NAMES, assemble, batch, season

import scoreline as sl
from scoreline.errors import DataError
from scoreline.sources import link
from scoreline.teams import kinds, likeness

WITH_LEAGUE = "date,competition,home,away,score\n"


def splits(history):
    return {frozenset(f.teams) for f in history.findings if f.kind == "possible-split"}


def test_one_shared_opponent_is_no_evidence(sheets):
    league = season(1).with_columns(
        pl.when(pl.int_range(pl.len()) != 8).then(side).alias(side)
        for side in ("home_goals", "away_goals")
    )
    day, home, *_ = league.row(8)
    cup = WITH_LEAGUE + f"{day},County Cup,{home},Hilltop Wanderers,0-7\n"
    history = sheets(league.write_csv(), cup)
    assert history.teams == sorted([*NAMES, "Hilltop Wanderers"]) and len(history) == 57
    assert not splits(history)


def test_one_shared_opponent_in_one_league_is_a_suggestion(sheets):
    league = season(1)
    day, home, away, *_ = league.row(8)
    history = sheets(league.write_csv(), f"date,home,away\n{day},{home},The Foresters\n")
    assert splits(history) == {frozenset(("The Foresters", away))}


def test_two_shared_opponents_or_one_and_a_like_name_merge():
    league = season(1)
    own = league.filter(pl.col("away") == "Elm").select("date", "home")
    for name, count in (("The Foresters", 2), ("Elm FC", 1)):
        linked = link([batch("a", league), batch("b", own[:count], away=name)])
        assert linked.history.teams == NAMES and len(linked.history) == 56
        merged = linked.names.drop_nulls("merged_by").select("team", "spelling", "merged_by")
        assert merged.rows() == [("Elm", name, "same opponents")]


def test_men_and_women_in_one_file(sheets):
    history = sheets(
        WITH_LEAGUE + "2024-03-03,Frauen-Bundesliga,Wolfsburg,Freiburg,5-0\n"
        "2024-03-09,Bundesliga,Freiburg,Hoffenheim,1-1\n"
        "2024-03-10,Frauen-Bundesliga,Hoffenheim,Wolfsburg,0-4\n"
        "2024-03-16,Bundesliga,Wolfsburg,Freiburg,0-2\n"
    )
    assert len(history.teams) == 6 and not history.notes
    assert history.matches["home"].to_list()[::3] == ["Wolfsburg (Women)", "Wolfsburg"]


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("FA Women's Super League (WSL)", "Women"),
        ("Liga F", "Women"),
        ("Serie A Femminile", "Women"),
        ("UEFA Women's U-19 Championship", "Women U19"),
        ("Premier League 2", "Youth"),
        ("Liga Revelação Sub-23", "U23"),
        ("Reserve League", "Reserves"),
        ("K League 1", ""),
        ("1930 FIFA Men's World Cup", ""),
        ("men-and-women.csv", ""),
        ("Ligue 2", ""),
    ],
)
def test_kinds_of_titles(title, kind):
    assert str(kinds.of_title(title)) == kind


@pytest.mark.parametrize(
    "told",
    [
        {"name": "women.csv"},
        {"competition": "Premier League U21"},
        {"home_kind": "women", "away_kind": "women"},
        {"home_kind": "reserve", "away_kind": "reserve"},
    ],
)
def test_other_kinds_of_side_are_other_teams_in_other_competitions(told):
    columns = {"competition": "Premier League"} | told
    other = batch(columns.pop("name", "b.csv"), season(2), **columns)
    history = assemble([other, batch("a.csv", season(1), competition="Premier League")])
    assert (len(history), len(history.teams)) == (112, 16)
    men = history.filter(pl.col("competition") == "Premier League")
    assert men.teams == NAMES
    assert men.matches["home_goals"].sum() == season(1)["home_goals"].sum()


def test_a_womens_side_is_one_team_with_or_without_its_mark(sheets):
    history = sheets(
        WITH_LEAGUE + "2017-03-03,WSL,Arsenal Ladies,Chelsea Ladies,5-0\n",
        WITH_LEAGUE + "2024-03-03,WSL,Chelsea,Arsenal Women,1-0\n",
        WITH_LEAGUE + "2024-03-09,Premier League,Chelsea,Sheffield W,1-0\n",
    )
    assert history.teams == ["Arsenal Ladies", "Chelsea", "Chelsea Ladies", "Sheffield W"]


@pytest.mark.parametrize(
    "titles", [("England Premier League", "Chile Primera"), ("Top", "Primera")]
)
def test_namesakes_with_no_country_column(sheets, titles):
    history = sheets(
        WITH_LEAGUE
        + "2024-03-02,{0},Everton,Fulham,1-0\n2024-03-02,{1},Everton,Colo Colo,0-2\n"
        "2024-03-09,{0},Arsenal,Everton,1-0\n2024-03-09,{1},Palestino,Everton,1-1\n".format(*titles)
    )
    evertons = [team for team in history.teams if team.startswith("Everton")]
    assert len(evertons) == 2 and len(history) == 4 and not splits(history)


def test_a_club_keeps_its_name_through_promotion_and_a_cup_day():
    lower = season(1).with_columns(competition=pl.lit("Second"))
    upper = season(2, start=date(2024, 8, 3)).with_columns(competition=pl.lit("First"))
    cup = lower[:4].with_columns(pl.col("date") + timedelta(1), competition=pl.lit("Town Cup"))
    assert sl.read(pl.concat([lower, upper, cup])).teams == NAMES


def test_abbreviated_names_are_suggested(sheets):
    history = sheets(
        "date,home,away,score\n2012-08-18,Manchester U,Everton,1-0\n"
        "2012-08-19,Manchester C,Fulham,2-0\n2013-01-18,Everton,Manchester United,1-0\n"
        "2013-01-19,Fulham,Manchester City,2-0\n"
    )
    pairs = [("Manchester U", "Manchester United"), ("Manchester C", "Manchester City")]
    assert splits(history) == set(map(frozenset, pairs)) and len(history.teams) == 6


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("AC Sparta Praha", "Sparta Prague", True),
        ("FC Basel 1893", "Basel", True),
        ("H. Beer Sheva", "Hapoel Be'er Sheva", True),
        ("Dinamo Batumi", "Dinamo Tbilisi", False),
        ("Barcelona B", "FC Barcelona", False),
        ("Jong Ajax", "Ajax", False),
        ("Team 1", "Team 12", False),
    ],
)
def test_short_forms(one, other, alike):
    assert likeness.abbreviates(one, other) == likeness.abbreviates(other, one) == alike


def test_every_possible_split_is_a_finding_though_the_note_lists_few():
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("bcdfghjklmnpqrstvz"), 9)).title() for _ in range(30)]
    later = season(2, [f"{name} FC" for name in names], date(2025, 1, 4), 1)
    history = sl.read(season(1, names, cycles=1), later)
    assert splits(history) == {frozenset((name, f"{name} FC")) for name in names}
    assert "and 10 more" in history.notes[0]


def test_a_replay_with_the_same_score_is_a_match_before_1970_too(sheets):
    rows = [f"1963-09-27,Team {c},Side {c},1,0\n" for c in "DEFGHIJKLMNOPQRSTUVWXYZ"]
    rows += ["1964-04-10,Hazel,Rowan,1,0\n", "1964-05-01,Hazel,Rowan,1,0\n"]
    assert len(sheets(HEAD + "".join(rows))) == 25


def test_the_early_rounds_of_an_unnamed_knockout_are_not_a_league(sheets):
    rows = [f"2023-09-02,Round 1,{NAMES[n]},{NAMES[n + 4]},1-0\n" for n in range(4)]
    history = sheets(
        "date,round,home,away,score\n" + "".join(rows) + "2023-10-07,Final,Alder,Birch,1-0"
    )
    assert history.matches["stage"].to_list() == ["cup"] * 4 + ["knockout"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("days", "title"), [(0, "League"), (1, "League"), (1, "Division A")])
def test_files_that_keep_contradicting_each_other_stop_the_read(seed, days, title):
    names = np.random.default_rng(seed).permutation(NAMES).tolist()
    other = season(seed + 9, names, date(2023, 8, 5) + timedelta(days))
    files = [
        batch("a.csv", season(seed), competition="League"),
        batch("b.csv", other, competition=title),
    ]
    with pytest.raises(DataError, match=r"[ab]\.csv .*[ab]\.csv .* put Women"):
        assemble(files)
    assert "suspect-source" in {f.kind for f in link(files, strict=False).history.findings}


def test_goals_given_to_the_wrong_sides_are_named():
    swapped = season(1).rename({"home_goals": "away_goals", "away_goals": "home_goals"})
    with pytest.raises(DataError, match="home side's goals to the away side"):
        sl.read(season(1), swapped)


@pytest.mark.parametrize("seed", range(3))
def test_a_season_split_at_random_between_files_is_no_contradiction(seed):
    shuffled = season(seed).sample(fraction=1, shuffle=True, seed=seed)
    assert len(sl.read(shuffled[:30], shuffled[25:])) == 56


def test_the_score_that_most_sources_give_is_used():
    right = season(1)
    wrong = right.with_columns(pl.col("home_goals") + (pl.int_range(pl.len()) < 2))
    files = [batch("a", wrong, "openfootball"), batch("b", right), batch("c", right, "fbref")]
    assert assemble(files).matches["home_goals"].sum() == right["home_goals"].sum()
    assert assemble(files[:2]).matches["home_goals"].sum() == wrong["home_goals"].sum()


def test_a_careless_source_is_reported_and_ranked_last(data):
    careless, good = data / "openfootball/2025-26/en.2.json", data / "football-data/2526/E1.csv"
    assert "spells 9 clubs in two ways" in sl.read(careless).notes[0]
    truth = sl.read(good).matches.select("date", "home", "away", "home_goals", "away_goals")
    joined = sl.read(careless, truth)  # a user's table ranks below openfootball otherwise
    assert "on 102 of 376 scores" in joined.notes[0]
    goals = ["home_goals", "away_goals"]
    assert joined.matches[goals].sum().equals(truth[goals].sum())


def test_short_names_and_early_years_within_one_source(data, run):
    path = data / "openfootball/2025-26/en.3.json"
    history = sl.read(path)
    assert len(history.teams) == 24 and set(history.matches["home"].unique_counts()) == {23}
    assert history.matches["date"].min() == date(2025, 8, 1)
    assert "AFC (fills its schedule)" in run("teams", path)[1]


def test_womens_internationals_in_the_mens_layout(data, tmp_path):
    men = data / "international/results.csv"
    cups = pl.read_csv(data / "field/fjelstul-world-cups.csv", infer_schema_length=0)
    cups.filter(pl.col("tournament_name").str.contains("Women")).select(
        date="match_date",
        home_team="home_team_name",
        away_team="away_team_name",
        home_score="home_team_score",
        away_score="away_team_score",
        tournament=pl.lit("FIFA World Cup"),
        city="city_name",
        country="country_name",
        neutral=True,
    ).write_csv(tmp_path / "results.csv")
    alone, both = sl.read(men), sl.read(tmp_path / "results.csv", men)
    assert "United States (Women)" in both.teams
    for condition in (pl.col("home") == "United States", pl.col("competition") == "FIFA World Cup"):
        assert len(both.filter(condition)) == len(alone.filter(condition))


def test_a_users_internationals_listed_the_other_way_round_count_once():
    listed = season(1)
    turned = listed.rename({"home": "away", "away": "home"})
    turned = turned.rename({"home_goals": "away_goals", "away_goals": "home_goals"})
    official = batch("a", listed, "international", country="International", competition="Friendly")
    assert len(assemble([official, batch("b", turned, competition="Tour")])) == 56


def test_a_league_and_a_cup_on_the_same_days_are_no_contradiction():
    ties = season(2, NAMES[::-1][1:] + NAMES[-1:])[:12]
    files = [batch("a", season(1), competition="Liga"), batch("b", ties, competition="Town Cup")]
    assert assemble(files).teams == NAMES


@pytest.mark.parametrize(
    ("folder", "teams"), [("women", 16), ("men-vs-women", 8), ("women_fan", 8)]
)
def test_only_a_folder_named_for_them_makes_internationals_womens(folder, teams):
    about = {"source": "international", "country": "International", "competition": "Friendly"}
    later = batch(f"{folder}/results.csv", season(2, start=date(2024, 8, 3)), **about)
    assert len(assemble([batch("results.csv", season(1), **about), later]).teams) == teams


def test_no_womens_club_joins_a_mens(data):
    women, men = data / "field/english-womens-football.csv", data / "football-data/1819/E*.csv"
    apart = len(sl.read(women).teams) + len(sl.read(men, prices=False).teams)
    assert len(sl.read(women, men, prices=False).teams) == apart


def test_the_womens_world_cups_have_their_own_teams(data):
    matches = sl.read(data / "field/fjelstul-world-cups.csv").matches
    women = matches["competition"].str.contains("Women")
    assert set(matches["home"].filter(women)).isdisjoint(matches["home"].filter(~women))


def cup(*ties, start=date(2023, 9, 19)):
    rows = [(start + timedelta(weeks=2 * n), *tie, 1, 0) for n, tie in enumerate(ties)]
    frame = pl.DataFrame(rows, HEAD.strip().split(","), orient="row")
    return batch("cup", frame, competition="Copa Libertadores")


def test_cup_names_join_league_names_of_their_own_country():
    peru = ["Alianza", "Cristal", "U. Cusco", "Melgar", "Boys", "Dep. Tacna", "Dep. Lima", "Grau"]
    leagues = [
        batch("peru", season(1, peru), country="Peru", competition="Liga 1"),
        batch("chile", season(2, [*NAMES[:7], "Melgar"]), country="Chile", competition="Primera"),
    ]
    ties = cup(
        ("Club Alianza Lima (PER)", "CD Melgar (CHI)"),
        ("Universidad Cusco (PER)", "Cristal FC (BOL)"),
        ("Deportivo (PER)", "Melgar (PER)"),
    )
    played = assemble([*leagues, ties]).filter(pl.col("competition") == "Copa Libertadores").matches
    assert played["home", "away", "away_country"].rows() == [
        ("Alianza", "Melgar (Chile)", "Chile"),
        ("U. Cusco", "Cristal FC", "Bolivia"),
        ("Deportivo", "Melgar", "Peru"),
    ]


def test_a_cup_name_does_not_join_a_club_that_played_that_day_or_long_ago():
    league = batch("a", season(1), country="Peru", competition="Liga 1")
    tie = ("Alder Andino (PER)", "Rio (BRA)")
    for start, teams in ((date(2023, 9, 19), 9), (date(2023, 9, 16), 10), (date(2019, 9, 19), 10)):
        assert len(assemble([league, cup(tie, start=start)]).teams) == teams


def test_a_club_joins_the_neighbours_league_that_it_plays_in():
    league = batch("a", season(1), country="Switzerland", competition="Super League")
    ties = cup(("FC Alder (LIE)", "Birch Rovers (LIE)"))
    played = assemble([league, ties]).filter(pl.col("competition") == "Copa Libertadores").matches
    assert played["home", "home_country", "away"].row(0) == ("Alder", "Switzerland", "Birch Rovers")


@pytest.mark.parametrize(
    ("leagues", "least"),
    [
        (["football-data/1[78]*/[BGNPST]*[01].csv", "football-data/2[0-4]*/*[01].csv"], 80),
        (["world/europe/[!c]*.csv", "world/europe/c[!u]*.csv"], 140),
    ],
)
def test_every_uefa_group_club_joins_its_league(data, leagues, least):
    cups = data / "openfootball-txt/champions-league/202*"
    matches = sl.read(*(data / pattern for pattern in leagues), cups, prices=False).matches
    domestic = matches.drop_nulls("country")
    visitors = matches.filter(
        pl.col("country").is_null(),
        pl.col("stage") == "group",
        pl.col("home_country").is_in([*domestic["country"].unique(), "Monaco"]),
    )
    assert visitors["home"].n_unique() >= least
    promoted_since = {"Union Saint-Gilloise"}  # the Belgian files of football-data end in 2019
    assert set(visitors["home"]) - set(domestic["home"]) <= promoted_since
