import csv
import io
from datetime import timedelta

import pytest
from betting.sheets import KICKOFF, SHARP, book, history

import scoreline as sl
from scoreline.store import database

HEAD = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,PSCH,PSCD,PSCA\n"


@pytest.mark.parametrize(
    ("selection", "line", "score", "outcome", "profit"),
    [
        ("over", 2.25, (1, 1), "half lost", -5),
        ("away", 0.25, (0, 0), "half won", 5),
        ("home", -1, (2, 1), "push", 0),
        ("under", 2.75, (2, 1), "half lost", -5),
        ("draw", None, (2, 2), "won", 10),
        ("away", None, (2, 2), "lost", -10),
    ],
)
def test_settlement(selection, line, score, outcome, profit):
    sl.Bets().add(
        history(status="scheduled"), "Alder", "Birch", selection, line=line, odds=2, stake=10
    )
    assert sl.Bets().settled(history(status="scheduled")).bets["outcome"].item() == "open"
    settled = sl.Bets().settled(history(score=score))
    assert settled.bets.select("outcome", "profit").rows() == [(outcome, profit)]
    assert sl.Bets().settled(history(status="cancelled")).bets["outcome"].item() == "void"


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"selection": "home", "line": -0.3}, "quarter|0.25"),
        ({"selection": "over"}, "needs its line"),
        ({"selection": "hom"}, "hom"),
        ({"selection": "draw", "line": 0}, "draw"),
        ({"selection": "home", "stake": -1}, "stake"),
        ({"selection": "home", "odds": "abc"}, "abc"),
        ({"selection": "home", "odds": 150}, "American or decimal"),
        ({"selection": "home", "odds": "150"}, "American or decimal"),
        ({"selection": "home", "away": "Cedar"}, "Cedar"),
        ({"selection": "home", "home": "Birch", "away": "Alder"}, "give the match's date"),
    ],
)
def test_a_bad_bet_is_refused_and_not_stored(terms, cause):
    terms = {"home": "Alder", "away": "Birch", "odds": 2, "stake": 10} | terms
    with pytest.raises(sl.ScorelineError, match=cause):
        sl.Bets().add(history(status="scheduled"), **terms)
    assert sl.Bets().recorded().is_empty()


def test_real_and_paper_bets_are_kept_apart_and_the_exchange_takes_its_share(monkeypatch):
    monkeypatch.setattr(database, "now", lambda: KICKOFF - timedelta(hours=1))
    known, ledger = history(status="scheduled"), sl.Bets()
    ledger.add(known, "Alder", "Birch", "home", odds="2/1", stake=10, bookmaker="Betfair Exchange")
    ledger.add(known, "Alder", "Birch", "home", odds="+200", stake=10, paper=True)
    ledger.remove(ledger.add(known, "Alder", "Birch", "away", odds=3, stake=99))
    later = history(book("pinnacle", SHARP, closing=True))
    real, paper = (ledger.settled(later, paper=kind) for kind in (False, True))
    assert (real.returns.mean, real.clv.mean) == pytest.approx((1.9, 0.16))
    assert (paper.returns.mean, paper.clv.mean) == pytest.approx((2.0, 0.2))


@pytest.mark.parametrize(
    ("home", "away"), [("=1+1", "O'Neil; --"), ("<b>x</b>", "[red]y"), ("Alder", "Birch")]
)
def test_a_later_import_settles_a_bet_even_on_a_new_date(run, tmp_path, home, away):
    before, after = tmp_path / "before.csv", tmp_path / "after.csv"
    first = f"{HEAD}E0,10/08/2024,{away},{home},1,1,,,\n"
    before.write_text(f"{first}E0,17/08/2024,{home},{away},,,,,\n")
    after.write_text(f"{first}E0,18/08/2024,{home},{away},2,0,2,4,4\n")
    assert run("import", before)[0] == 0
    terms = "--selection", "home", "--odds", "6/4", "--stake", "10"
    code, _, notes = run("bets", "add", f"--home={home}", f"--away={away}", *terms)
    assert code == 0, notes
    assert "open" in run("bets")[1]
    assert run("import", after)[0] == 0
    assert f"{home} v {away}" in run("bets")[1]
    (row,) = csv.DictReader(io.StringIO(run("bets", "--format", "csv")[1]))
    assert (row["outcome"], float(row["profit"])) == ("won", 15)
    assert float(row["clv"]) == pytest.approx(0.25)
    assert not row["home"].startswith("=")
    assert run("bets", "remove", "1")[0] == 0
    assert "no bet number 1" in run("bets", "remove", "1")[2]


def test_bets_are_listed_with_no_results_at_hand(run):
    sl.Bets().add(history(status="scheduled"), "Alder", "Birch", "home", odds=2, stake=10)
    code, out, _ = run("bets")
    assert code == 0 and "Alder v Birch" in out and "open" in out


POSTPONED = """date,time,competition,home,away,score
2024-11-30,15:00,Premier League,Arsenal,Fulham,1-0
2024-12-01,15:00,Premier League,Liverpool,Everton,1-0
{},Premier League,Everton,Liverpool,{}
"""


@pytest.mark.parametrize(
    ("moved", "score", "outcome"),
    [
        ("2025-02-12,19:30", "2-2", "void"),
        ("2025-02-12,19:30", "", "void"),
        ("2024-12-09,20:00", "2-2", "void"),
        ("2024-12-09,12:00", "2-2", "won"),
    ],
)
def test_a_bet_is_void_once_its_match_is_put_off_by_48_hours(run, tmp_path, moved, score, outcome):
    (file := tmp_path / "league.csv").write_text(POSTPONED.format("2024-12-07,12:30", ""))
    run("import", file)
    sl.Bets().add(sl.Store().history(), "Everton", "Liverpool", "draw", odds=4, stake=10)
    file.write_text(POSTPONED.format(moved, score))
    run("import", file)
    assert sl.Bets().settled(sl.Store().history()).bets["outcome"].item() == outcome


def test_a_bet_is_settled_by_hand(run):
    sl.Bets().add(history(status="scheduled"), "Alder", "Birch", "home", odds=3, stake=10)
    for words, expected in (
        (["void", 1], ("void", 0)),
        (["settle", 1, "Half-Won"], ("half won", 10)),
        (["settle", 1, "lost"], ("lost", -10)),
        (["settle", 1, "--profit", 4.5], ("cashed out", 4.5)),
        (["settle", 1, "auto"], ("won", 20)),
    ):
        assert run("bets", *words)[0] == 0
        assert sl.Bets().settled(history()).bets.select("outcome", "profit").rows() == [expected]
    assert "not an outcome" in run("bets", "settle", 1, "winner")[2]
    assert "no bet number 2" in run("bets", "void", 2)[2]


def test_a_paper_bet_entered_after_kick_off_counts_in_no_figure():
    for paper in (True, False):
        sl.Bets().add(
            history().as_of("2024-08-16"), "Alder", "Birch", "home", odds=3, stake=10, paper=paper
        )
    found = sl.Bets().settled(history())
    assert found.bets["outcome"].to_list() == ["won", "won"] and found.bets["late"].to_list() == [
        True,
        False,
    ]
    assert found.figures()["profit"] == 20 and "not counted: 1" in repr(found)


def test_a_past_moment_lists_no_later_bet():
    for day in ("2024-08-10", "2024-08-16"):
        sl.Bets().add(history().as_of(day), "Alder", "Birch", "home", odds=3, stake=10)
    assert sl.Bets().settled(history().as_of("2024-08-12")).bets["id"].to_list() == [1]


def test_the_command_says_so_when_no_bet_is_listed(run):
    sl.Bets().add(sl.sample().as_of("2016-09-23"), "Arsenal", "Chelsea", "home", odds=3, stake=10)
    code, _, notes = run("bets", sl.sample_path(), "--as-of", "2016-09-01")
    assert code == 0 and "No recorded bet was placed by 2016-09-01" in notes
    assert "No recorded" not in run("bets", sl.sample_path())[2]


def test_the_store_may_be_given_as_a_path(tmp_path):
    sl.Bets(tmp_path / "own.sqlite").add(
        history(), "Alder", "Birch", "home", odds=3, stake=1, date="2024-08-17"
    )
    assert sl.Bets(sl.Store(tmp_path / "own.sqlite")).recorded().height == 1
    assert sl.Bets().recorded().is_empty()
