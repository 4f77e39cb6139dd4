import csv
import io
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import scoreline as sl
from scoreline.betting.ledger.sheets.wording import read_pick
from scoreline.betting.selections import label

HISTORY = sl.sample()
HEAD = "Date,Match,Bet,Odds,Stake,Result,Profit\n"
GOOD = "2016-09-24,Arsenal v Chelsea,Over 2.5,1.8,10,,\n"  # it ended 3-0


@pytest.fixture
def imported(tmp_path):
    def imported(text, history=HISTORY, **options):
        (file := tmp_path / "bets.csv").write_text(text, "utf-8")
        return sl.Bets().import_sheet(file, history, **options)

    return imported


def settled(*columns, history=HISTORY):
    return sl.Bets().settled(history).bets.select(columns).rows()


SIDES = ("Mainz 05",), ("Manchester United",)


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ("Over 2.5", "over 2.5"),
        ("U2,5", "under 2.5"),
        ("over 2.5/3", "over 2.75"),
        ("Over 2½ goals", "over 2.5"),
        ("Over 10 corners", "corners over 10"),
        ("Over/Under 2.5 Goals|Under 2.5 Goals", "under 2.5"),
        ("Mainz 05", "home"),
        ("Mainz 05 -0.5", "home -0.5"),
        ("Mainz +0.5", "home +0.5"),
        ("Mainz 05 (0)", "home 0"),
        ("Man Utd +1", "away +1"),
        ("Man United −0.5,−1", "away -0.75"),
        ("Asian Handicap -0.5|Man Utd +0.5", "away +0.5"),
        ("AH|Man Utd 0/0.5", "away +0.25"),
        ("Match Odds|The Draw", "draw"),
        ("2", "away"),
        ("X2", "double-chance draw-away"),
        ("Man Utd or Draw", "double-chance draw-away"),
        ("Man Utd to win", "away"),
        ("Man Utd DNB", "draw-no-bet away"),
        ("Man Utd over 1.5", "away-total over 1.5"),
        ("Lay the draw", "lay draw"),
        ("Lay|Match Odds|Mainz 05", "lay home"),
        ("Both Teams to Score|No", "both-teams-to-score no"),
        ("Correct Score|2 - 1", "correct-score 2-1"),
        ("Man Utd 2-1", "correct-score 1-2"),
        ("Half Time Score|0-0", "first-half correct-score 0-0"),
        ("HT/FT|Draw/Man Utd", "half-time-full-time draw-away"),
        ("1st half over 0.5", "first-half over 0.5"),
        ("Man Utd and over 2.5", "1x2 & total away & over 2.5"),
    ],
)
def test_a_bet_in_words(cells, meant):
    *others, selection = cells.split("|")
    pick, lay = read_pick(selection, others, sides=SIDES)
    assert label(*pick, lay) == meant


@pytest.mark.parametrize(
    "cells",
    [
        *("Over", "Over 2.4", "Yes", "Chelsea", "Man Utd 1.5", "Man Utd to score"),
        *("3-way handicap|Man Utd -1", "Asian Handicap -0.5|Man Utd", "Total 2.5|Over 3.5"),
        *("Rashford anytime", "To qualify|Man Utd", "Man Utd to win both halves", "Draw 2-1"),
        *("Back|Lay draw", "Over 2.5 shots", "Team goals|Over 1.5", "Man Utd 2+", "Each way|1"),
    ],
)
def test_words_that_are_not_understood_are_refused(cells):
    *others, selection = cells.split("|")
    with pytest.raises(sl.SettingError):
        read_pick(selection, others, sides=SIDES)


def test_a_sheet_as_people_keep_it(imported):
    added = imported(
        "My bets;;\n\n"
        "Date;Event;Back/Lay;Selection;Price;Stake (€);Bookie;W/L;P/L;Mood\n"
        "23/09/2016;Arsenal vs Chelsea;Back;Arsenal -0,5;6/4;€1.000,00;B365;W;€1.500,00;good\n"
        "24/09/2016;Man Utd - Leicester;Lay;Draw;4,2;10 €;Smarkets;Won;9,80;\n"
        "24/09/2016;Liverpool v Hull;Back;Under 2.5;+150;20;;Lost;(20,00);\n"
        "24/09/2016;Liverpool v Hull;Back;Hull +4;-200;20;;Cashed out;-3,5;\n"
        "Total;;;;;1.050;;;1.486,30;\n"
    )
    assert added.notes == ("Columns not read: Mood.",)
    assert settled("selection", "line", "lay", "odds", "stake", "outcome", "profit") == [
        ("home", -0.5, False, 2.5, 1000, "won", 1500),
        ("draw", None, True, 4.2, 10, "won", 9.8),
        ("under", 2.5, False, 2.5, 20, "lost", -20),
        ("away", 4, False, 1.5, 20, "cashed out", -3.5),
    ]
    assert {str(day) for (day,) in settled("date")} == {"2016-09-24"}


def test_a_repeat_adds_nothing_and_identical_bets_both_count(imported):
    assert imported(HEAD + GOOD * 2).numbers == (1, 2)
    respelled = "24 Sep 2016,Arsenal FC vs Chelsea,O2.5,4/5,£10.00,,\n"
    assert imported(HEAD + respelled * 2).repeats == 2
    assert imported(HEAD + GOOD * 3).numbers == (3,)
    sl.Bets().remove(3)
    assert imported(HEAD + GOOD * 3).numbers == ()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2016-09-24,Arsenl v Chelsea,Draw,3,10,Lost,", "Did you mean Arsenal"),
        ("2016-09-22,Arsenal v Chelsae,Draw,3,10,Lost,", "Did you mean Chelsea"),
        ("2016-09-24,Arsenl v Chelsae,Draw,3,10,Lost,", "Did you mean Arsenal"),
        ("2016-09-24,Chelsea v Arsenal,Draw,3,10,,", "Swap"),
        ("2016-09-24,Arsenal v Everton,Draw,3,10,Lost,", "has Arsenal v Chelsea"),
        ("2016-07-04,Arsenal v Chelsea,Draw,3,10,,", "no match"),
        ("2016-09-24,Arsenal,Draw,3,10,,", "two teams"),
        ("2016-09-24,,,3,10,,", "no selection"),
        (",Arsenal v Chelsea,Draw,3,10,,", "no date"),
        ("2016-09-31,Arsenal v Chelsea,Draw,3,10,,", "not a date"),
        ("2016-09-24,Arsenal v Chelsea,Everton,3,10,,", "not a bet"),
        ("2016-09-24,Arsenal v Chelsea,Draw,150,10,,", "American or decimal"),
        ("2016-09-24,Arsenal v Chelsea,Draw,,10,,", "no odds"),
        ("2016-09-24,Arsenal v Chelsea,Draw,3,,,", "no stake"),
        ("2016-09-24,Arsenal v Chelsea,Draw,3,-5,,", "stake"),
        ("2016-09-24,Arsenal v Chelsea,Draw,3,ten,,", "not an amount"),
        ("2016-09-24,Arsenal v Chelsea,Draw,3,£5,Lost,-$5", "one currency"),
        ("2016-09-24,Arsenal v Chelsea,Draw,3,10,Nearly,", "not one of"),
        ("2016-09-24,Arsenal v Chelsea,Arsenal,3,10,Won,30", "does not include the stake"),
        ("2016-09-24,Arsenal v Chelsea,Arsenal,3,10,Won,-10", "pays 20.00"),
        ("2016-09-24,Arsenal v Chelsea,Arsenal,3,10,Cashed out,", "needs its profit"),
        ("2016-09-24,Arsenal v Chelsea,Arsenal,3,5,10,Won,20", "more cells"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(imported, row, cause):
    with pytest.raises(sl.DataError, match=f"row 3: .*{cause}"):
        imported(f"{HEAD}{GOOD}{row}\n{GOOD}")
    assert sl.Bets().recorded().is_empty()


def test_an_unknown_column_that_may_change_a_bet_stops_the_import(imported):
    text = "date,match,bet,odds,outlay,way\n2016-09-24,Arsenal v Chelsea,Draw,3,10,Lay\n"
    text += "2016-09-24,Arsenal v Chelsea,Draw,3,10,no\n"
    with pytest.raises(sl.DataError, match="row 2: way is 'Lay'"):
        imported(text, columns={"stake": "outlay"})
    imported(text, columns={"stake": "outlay", "lay": "way"})
    assert settled("lay", "liability") == [(True, 20), (False, 10)]


@pytest.mark.parametrize("header", ["B/L", "Side", "Type"])
def test_l_is_lay_and_a_lay_bet_at_betfair_pays_commission(imported, header):
    row = "2016-09-24,Arsenal v Chelsea,Draw,3,10,Betfair"
    imported(f"date,match,bet,odds,stake,bookie,{header}\n{row},L\n{row},B\n")
    assert settled("selection", "lay", "commission") == [("draw", True, 0.05), ("draw", False, 0)]


def test_american_odds_that_lost_their_plus_are_read_beside_negative_ones(imported):
    imported(HEAD + GOOD.replace("1.8", "150") + GOOD.replace("1.8", "-125"))
    assert settled("odds") == [(2.5,), (1.8,)]


def test_the_sheet_settles_what_the_results_do_not(imported):
    cup = "2016-07-04,Arsenal v Chelsea,Draw,3,10,Won,\n2016-09-24,Ajax v PEC,1,1.5,10,,\n"
    paid_early = "2016-09-24,Arsenal v Chelsea,Chelsea,3,10,Won,20\n"
    with pytest.raises(sl.DataError, match="row 3: There is no team 'Ajax'"):
        imported(HEAD + cup)
    notes = imported(HEAD + cup.replace(",,\n", ",Lost,\n") + paid_early).notes
    assert notes[0].endswith("rows 2, 3.") and notes[1].endswith("another: row 4.")
    assert settled("profit") == [(20,), (-10,), (20,)]
    sl.Bets().settle(1, "auto")  # and the pair's league match does not settle it
    sl.Bets().settle(3, "lost")
    imported(HEAD + paid_early)
    assert settled("outcome") == [("open",), ("lost",), ("lost",)]


def test_a_later_copy_of_the_sheet_settles_a_bet_that_was_open(imported):
    before = HISTORY.as_of("2016-09-23")
    imported(HEAD + GOOD, before)
    assert imported(HEAD + GOOD.replace(",,", ",Cashed out,3")).numbers == ()
    assert settled("profit") == [(3,)]


def test_accumulators_in_rows_or_in_one_row(imported):
    imported(
        "Date,Acca,Match,Bet,Odds,Stake\n"
        "2016-09-24,A,Arsenal v Chelsea,Arsenal,2.5,10\n"
        ",A,Liverpool v Hull,Liverpool -4,6,\n"
        "2016-09-24,,Arsenal v Chelsea / Burnley v Watford,Over 2.5 / Burnley,5.5,10\n"
        "2016-09-24,,Arsenal v Chelsea; Liverpool v Hull,Over 3; 1,2.2; 1.2,10\n"
    )
    assert sum(settled("odds", "profit"), ()) == pytest.approx((15, 15, 5.5, 45, 2.64, 2))
    with pytest.raises(sl.DataError, match="row 2: An accumulator needs each leg"):
        imported("Date,Type,Match,Bet,Odds,Stake\n2016-09-24,Treble,Arsenal v Chelsea,1,9,5\n")


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_an_export_is_imported_as_it_was(run, tmp_path, kind):
    world = sl.synth(seasons=1, teams=6)
    world.write(data := tmp_path / "league.csv")
    history, bets, rng = sl.read(data), sl.Bets(), random.Random(0)
    picks = [
        *[("draw", None, None), ("away", -0.75, None), ("under", 2.25, None), ("no", None, "btts")],
        *[("2-1", None, "cs"), ("home & over", 2.5, "1x2 & total"), ("home-2", None, "margin")],
        *[("over", 0.5, "first-half total"), ("over", 9, "corners total")],
    ]
    matches = history.matches["date", "home", "away"].rows()[:4]
    for selection, line, market in picks * 3:
        day, *teams = rng.choice(matches)
        book = rng.choice(["smarkets", "smarkets", "=cmd|x", None])
        terms = {"line": line, "market": market, "bookmaker": book, "lay": rng.random() < 0.3}
        odds, stake = rng.choice(["10/11", "149/1", 3.4]), rng.choice([1.234, 1000, 10 / 3])
        bets.add(history, *teams, selection, odds=odds, stake=stake, date=day, **terms)
    legs = [f"{day} {home} v {away}: over 0.5 @ 1.1" for day, home, away in matches]
    number = bets.add_accumulator(history, legs, stake=5)
    bets.settle(number, "void", leg=2)
    bets.settle(1, profit=-0.5)
    bets.void(2)
    file, other = tmp_path / f"out.{kind}", tmp_path / "other.sqlite"
    assert run("bets", "export", data, "--output", file)[0] == 0
    assert "Added 0 bets" in run("bets", "import", file, data)[2]
    assert "Added 28 bets" in run("bets", "import", file, data, "--store", other)[2]
    first, second = (sl.Bets(store).export(history) for store in (None, sl.Store(other)))
    whole_seconds = pl.col("placed_at").dt.truncate("1s")
    assert_frame_equal(first.with_columns(whole_seconds), second.with_columns(whole_seconds))
    cells = [
        cell for row in csv.reader(io.StringIO(run("bets", "export", data)[1])) for cell in row
    ]
    assert "'=cmd|x" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_long_record_reads_the_same_from_its_blocks(imported):
    imported(HEAD + GOOD * 1001)
    bets = sl.Bets()
    bets.add(HISTORY, "Arsenal", "Chelsea", "draw", odds=3, stake=7, date="2016-09-24")
    bets.remove(5)
    quick = bets.settled(HISTORY, clv=False).bets
    with bets.store.transaction() as db:
        assert db.execute("DELETE FROM bet_blocks").rowcount == 1
    assert_frame_equal(quick, bets.settled(HISTORY).bets)
    assert quick["profit"].sum() == pytest.approx(1000 * 8 - 7)


@pytest.mark.parametrize(
    ("headers", "cells", "outcome", "profit"),
    [
        ("Result,Returns", "Lost,18", "lost", -10),  # the return that was possible
        ("Result,Returns", "Cashed out,14", "cashed out", 4),
        ("Profit", "-10", "lost", -10),
        ("Profit", "3", "cashed out", 3),
        ("Result,Profit", ",-10", "won", 8),  # a formula's loss, beside no result
    ],
)
def test_a_return_or_a_profit_settles_a_bet(imported, headers, cells, outcome, profit):
    imported(f"Date,Match,Bet,Odds,Stake,{headers}\n{GOOD.rstrip().rstrip(',')},{cells}\n")
    assert settled("outcome", "profit") == [(outcome, pytest.approx(profit))]
