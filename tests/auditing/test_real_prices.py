"""The verdict on real prices, as they are and with honest mistakes in them."""

from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest
from auditing.mistakes import MINE, MISTAKES, copied, spoilt
from auditing.worlds import evidence, failed

import scoreline as sl
from scoreline.auditing import price_check
from scoreline.auditing.edge import objections
from scoreline.auditing.evidence import Evidence
from scoreline.auditing.freshness import stale_leagues
from scoreline.auditing.price_check import check_prices
from scoreline.betting.books import main_books
from scoreline.betting.selections import MAIN

SEASONS = ("2122", "2223", "2324", "2425")
PERIOD = {"start": "2022-07-01", "end": "2025-06-01"}


@cache
def read(data, *divisions, seasons=SEASONS):
    files = [data / "football-data" / s / f"{d}.csv" for s in seasons for d in divisions]
    return sl.read([file for file in files if file.exists()])


def with_sheet(history, sheet, sharp=("pinnacle",)):
    prices = history.prices.filter(pl.col("bookmaker").is_in(sharp))
    return sl.History(history.matches, pl.concat([prices, sheet])).as_of("2025-06-02")


def planned(leagues="E0", model="sharp", bookmakers=MINE, period=PERIOD, **strategy):
    strategy = sl.Strategy(bookmakers=bookmakers, **strategy)
    plan = sl.Plan("p", competitions=leagues, model=model, strategy=strategy, **period)
    sl.register(plan)
    return plan


def test_a_plan_that_lost_at_its_own_stakes_gets_no_go(data):
    leagues = ("E1", "I2", "SP2")
    history = read(data, *leagues, seasons=("2021", *SEASONS)).as_of("2025-07-01")
    period = {"start": "2022-07-01", "end": "2025-06-30"}
    plan = planned(leagues, "blend", ("bet365", "bwin", "william-hill"), period)
    found = sl.checklist(history, plan)
    bets = found.bets.settled.drop_nulls("clv")
    assert (
        found.verdict == "NO BET" and 11 in failed(found) and found.audit.findings["Prices"].passed
    )
    assert found.bets.returns.mean < 0
    assert found.clv.mean == pytest.approx(np.average(bets["clv"], weights=bets["stake"]), abs=2e-3)
    assert f"return of {found.bets.returns}" in repr(found).splitlines()[0]


def test_the_unspoilt_prices_of_every_bookmaker_pass(data):
    history = read(data, "E0", "E3", "I2", "G1", seasons=("1415", "1516", "2324", "2425", "2526"))
    early = history.prices.filter(closing=False)
    found = check_prices(
        history, [main_books(name, early) for name in MAIN], set(early["bookmaker"])
    )
    assert found.books > 50_000 and found.faults == []
    closes_alone = history.prices.filter(pl.col("closing") | (pl.col("bookmaker") == "bet365"))
    early = [main_books(name, closes_alone.filter(closing=False)) for name in MAIN]
    assert check_prices(sl.History(history.matches, closes_alone), early, ["bet365"]).faults == []


@pytest.mark.parametrize(
    ("mistake", "market", "cause"),
    [
        ("handicap from the away side", "handicap", "written from the away side"),
        ("sides swapped", "total", "over and under prices are swapped"),
        ("sides swapped", "1x2", "home and away prices are swapped"),
        ("teams swapped", "handicap", "home and away are swapped"),
        ("home and draw swapped", "1x2", "home and draw prices are swapped"),
        ("varying lines", "total", "all read as 2.5"),
        ("wrong line", "total", "the line is"),
        ("shifted rows", "1x2", "shifted rows"),
    ],
)
def test_a_wrong_sheet_fails_with_its_cause_and_value_refuses_it(data, mistake, market, cause):
    history = read(data, "E0")
    sheet = spoilt(copied(history.prices), mistake, market, np.random.default_rng(0))
    known = with_sheet(history, sheet)
    (fault,) = Evidence(planned(), known, None).prices.faults
    assert cause in fault.cause
    if mistake == "shifted rows":  # the way from a fault to the verdict is the same for each
        found = sl.checklist(known, "p")
        assert not found.go and cause in evidence(found, 9) and cause in found.cause
        assert "Correct those prices" in found.next_step
    valued = sl.value(known.as_of("2025-01-31T18:00"), "sharp", sl.Strategy(bookmakers=MINE))
    refused = valued.rows.filter(reason="price disagrees with the market")
    assert set(refused["market"]) == {market} and refused["edge"].is_null().all()
    assert any(cause in note for note in valued.notes)


def test_a_mistake_in_every_bookmakers_prices_disagrees_with_the_results(data):
    history = read(data, "E0")
    prices = history.prices.filter(market="1x2").with_columns(odds_1="odds_2", odds_2="odds_1")
    found = sl.audit("sharp", sl.History(history.matches, prices), **PERIOD)
    said = found.findings["Prices"].evidence
    assert "disagree with the results" in said and "home and away prices are swapped" in said


def test_a_wrong_close_fails_the_audit(data):
    history, closing = read(data, "E0"), pl.col("closing")
    wrong = history.prices.with_columns(
        odds_1=pl.when(closing).then("odds_2").otherwise("odds_1"),
        odds_2=pl.when(closing).then("odds_1").otherwise("odds_2"),
    )
    assert "Prices" in sl.audit("sharp", sl.History(history.matches, wrong), **PERIOD).failed


@pytest.mark.parametrize("sharp", [("pinnacle",), ()])
def test_value_refuses_one_wrong_week(data, sharp):
    history = read(data, "E0")
    week = pl.col("known_at").dt.date() == pl.date(2025, 2, 14)
    sheet = copied(history.prices).filter(market="1x2")
    wrong = sheet.filter(week).with_columns(odds_1="odds_2", odds_2="odds_1")
    for books, refused in ((sheet, False), (pl.concat([sheet.filter(~week), wrong]), True)):
        known = with_sheet(history, books, sharp).as_of("2025-02-14T18:00")
        rows = sl.value(known, "dynamic", sl.Strategy(bookmakers=MINE)).rows
        assert (
            rows.height > 20
            and (rows["reason"] == "price disagrees with the market").all() == refused
        )


@pytest.mark.parametrize("mistake", MISTAKES)
def test_no_mistake_in_any_market_or_share_of_the_rows_gets_a_go(data, mistake, monkeypatch):
    monkeypatch.setattr(price_check, "likeliest_cause", lambda *_, **__: "")  # it decides nothing
    # Only the prices and the bets stand in the way: every other checkpoint is taken as passed.
    history = read(data, "E0", "SP1")
    sheet = copied(history.prices)
    cases = product(MISTAKES[mistake][1], (1, 0.5, 0.25, 0.1, 0.03))
    for seed, (market, share) in enumerate(cases, 15 * [*MISTAKES].index(mistake)):
        books = spoilt(sheet, mistake, market, np.random.default_rng(seed), share, seed % 2 == 0)
        said = f"{mistake} in {share:.0%} of the {market} rows"
        strategy = sl.Strategy(bookmakers=MINE, markets=market, threshold=0.02 + seed % 3 / 100)
        model = "dynamic" if seed % 13 == 0 else "sharp"
        plan = sl.Plan("", competitions="E0,SP1", model=model, strategy=strategy, **PERIOD)
        run = Evidence(plan, with_sheet(history, books.filter(market=market)), None)
        run.standing = type(run.standing)(**vars(run.standing) | {"trials": 1})
        assert run.bets.settled.height < 100 or any(objections(run)) or run.prices.faults, said


def test_the_blends_own_price_is_called_circular(data):
    known = read(data, "D1").as_of("2025-01-31T18:00")
    found = sl.value(known, strategy=sl.Strategy(bookmakers="pinnacle"))
    assert found.rows["reason"].str.starts_with("circular").all()
    assert any("circular" in note for note in found.notes)
    assert "circular" not in str(sl.value(known, strategy=sl.Strategy(bookmakers="bwin")).notes)


def test_a_few_lucky_bets_are_no_leak(data):
    history = read(data, "E0", "D1", "I1", "SP1")
    found = sl.audit("blend", history, sl.Strategy(bookmakers="bet365"), **PERIOD)
    assert found.findings["Leakage"].passed


@pytest.mark.parametrize(
    ("last", "now", "fresh"),
    [
        ("2024-08-20", "2025-01-04", False),
        ("2024-10-01", "2024-11-12", False),
        ("2024-04-10", "2024-06-20", False),
        ("2024-06-01", "2024-09-25", False),
        ("2024-06-01", "2024-08-10", True),
        ("2024-10-10", "2024-10-18", True),
        ("2024-12-24", "2025-01-09", True),
    ],
)
def test_freshness_is_whether_the_results_are_there(data, last, now, fresh):
    history = read(data, "D1").filter(pl.col("date") <= pl.lit(last).str.to_date()).as_of(now)
    assert (not stale_leagues(history, ["Bundesliga"], history.moment)) == fresh


def test_skipping_hopeless_offers_changes_no_edge(data):
    def offers(threshold):
        strategy = sl.Strategy(threshold=threshold)
        found = sl.bet_backtest("sharp", read(data, "E0"), strategy, **PERIOD).period.offers
        return found.filter(pl.col("edge") >= 0.005).select("match_id", "place", "edge").to_numpy()

    assert len(some := offers(0.005)) > 100 and some == pytest.approx(offers(0.0), abs=1e-6)
