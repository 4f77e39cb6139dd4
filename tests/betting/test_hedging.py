import csv
import io
from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from betting.sheets import KICKOFF, SHARP, book, history, quote, with_quotes

import scoreline as sl
from scoreline import Bet

HOME, DRAW, AWAY = map(sl.Result, ("home", "draw", "away"))
OVER, UNDER = sl.Total("over", 2.5), sl.Total("under", 2.5)
SCORES = list(product(range(9), repeat=2))


def profit(bets, stakes, score, half_time=None):
    """Bet by bet, then commission on each market's net. No test has two lines at one exchange."""
    net = defaultdict(float)
    for bet, stake in zip(bets, stakes, strict=True):
        backed = bet.market.settle(*score, bet.odds, stake, half_time=half_time)
        net[bet.commission, bet.bookmaker, type(bet.market)] += -backed if bet.lay else backed
    return sum(amount - fee * max(amount, 0) for (fee, *_), amount in net.items())


def hedged(position, offers, forecast=None):
    found = sl.hedge(position, offers, forecast)
    new = dict(found.stakes["offer", "stake"].rows())
    stakes = [bet.stake for bet in position] + [new.get(n, 0) for n in range(len(offers))]
    return found, [*position, *offers], stakes


def test_laying_a_bookmakers_bet():
    found = sl.hedge(Bet(HOME, 5, 20), Bet(HOME, 3, lay=True, commission=0.05))
    stake = 20 * 5 / (3 - 0.05)
    assert found.stakes["stake", "liability"].row(0) == pytest.approx((stake, 2 * stake))
    assert (found.profit, found.worst, found.best) == pytest.approx((stake * 0.95 - 20, -20, 80))


@pytest.mark.parametrize(("now", "level"), [(2.5, 19.0), (8, -7.5)])
def test_on_one_exchange_commission_is_taken_from_the_net(now, level):
    found = sl.hedge(Bet(HOME, 5, 20, commission=0.05), Bet(HOME, now, lay=True, commission=0.05))
    assert (found.stakes["stake"].item(), found.profit) == pytest.approx((100 / now, level))


def test_the_better_way_is_taken():
    others = [Bet(DRAW, 4), Bet(AWAY, 4)]
    for lay, chosen in ((1.95, [2]), (2.2, [0, 1])):
        found = sl.hedge(Bet(HOME, 3, 10), [*others, Bet(HOME, lay, lay=True)])
        assert found.stakes["offer"].to_list() == chosen


@pytest.mark.parametrize("seed", range(25))
def test_a_hedged_position_pays_the_same_on_every_score(seed):
    rng = np.random.default_rng(seed)
    line = rng.integers(-6, 7) / 4
    markets = [HOME, DRAW, AWAY, sl.AsianHandicap("home", line), sl.Total("over", 2.5 + line)]
    markets += [sl.BothTeamsToScore(), sl.CorrectScore(2, 1)]
    halves = np.floor(line - 0.5) + 0.5, np.ceil(line - 0.5) + 0.5  # these cover a push
    others = [sl.AsianHandicap("home", at) for at in halves] + [
        sl.Total("over", at + 0.5) for at in range(6)
    ]
    before, now = (sl.Forecast.from_rates(*rng.uniform(0.8, 2, 2)) for _ in range(2))
    position = [
        Bet(m, before.fair_odds(m)[0], rng.uniform(1, 99), lay=rng.random() < 0.3, commission=fee)
        for m, fee in zip(rng.choice(markets, 3), rng.choice([0, 0.05], 3), strict=True)
    ]
    offers = [
        Bet(m, 1 + (now.fair_odds(m)[0] - 1) * (1.03 if lay else 0.97), lay=lay, commission=0.05)
        for m, lay in product(markets, (False, True))
    ]
    offers += [
        Bet(m, 1 + (now.fair_odds(m)[0] - 1) * (1.05 if lay else 0.95), lay=lay)
        for m, lay in product(others, (False, True))
    ]
    found, bets, stakes = hedged(position, offers)
    assert [profit(bets, stakes, s) for s in SCORES] == pytest.approx([found.profit] * 81, abs=1e-6)


def test_a_half_lost_bet_cannot_be_levelled_on_its_own_line():
    quarter = sl.AsianHandicap("home", -0.25)
    found = sl.hedge(Bet(quarter, 2.2, 19), Bet(quarter, 1.9, lay=True))
    assert (found.stakes["stake"].item(), found.profit, found.most) == pytest.approx((22, 1.5, 3))
    assert not found.level and "cannot level" in repr(found)


def test_at_fair_prices_the_hedge_locks_in_the_cash_out():
    live = sl.Forecast.from_rates(1.5, 1.1).live(60, (1, 0), (0, 1))
    position = [Bet(sl.AsianHandicap("home", -1.25), 3, 10), Bet(OVER, 2, 5, lay=True)]
    offers = [Bet(b.market, live.fair_odds(b.market)[0], lay=not b.lay) for b in position]
    offers += [Bet(m, live.fair_odds(m)[0], lay=lay) for m, lay in product(LINES, (False, True))]
    grid, stakes = live.grid[0], [10, 5]
    mean = sum(p * profit(position, stakes, score) for score, p in np.ndenumerate(grid))
    assert sl.cash_out(position, live) == pytest.approx(15 + mean)
    assert sl.hedge(position, offers, live).profit == pytest.approx(mean, abs=1e-4)


LINES = [sl.AsianHandicap("home", -0.5), sl.AsianHandicap("home", -1.5)]


def test_in_play_only_the_scores_that_are_left_count():
    position, offers = [Bet(sl.BothTeamsToScore(), 2, 10)], [Bet(sl.CleanSheet("home"), 2.5)]
    with pytest.raises(sl.SettingError, match="No stakes"):
        sl.hedge(position, offers)
    _, bets, stakes = hedged(position, offers, sl.Forecast.from_rates(1, 1).live(30, (1, 0)))
    assert [profit(bets, stakes, s) for s in SCORES if s[0]] == pytest.approx([2] * 72)


def test_bets_on_a_half_and_on_the_match_are_levelled_together():
    half = sl.Total("over", 0.5, period="first-half")
    position = [Bet(half, 1.5, 10), Bet(HOME, 3, 10)]
    found, bets, stakes = hedged(position, [Bet(half, 1.4, lay=True), Bet(HOME, 2, lay=True)])
    paid = [profit(bets, stakes, (a + c, b + d), (a, b)) for a, b, c, d in np.ndindex(3, 3, 3, 3)]
    assert paid == pytest.approx([found.profit] * 81)


def test_an_arbitrage_among_the_prices_does_not_swell_the_hedge():
    found = sl.hedge(Bet(OVER, 2, 10), [Bet(OVER, 2.2), Bet(UNDER, 2.2)])
    assert found.stakes["offer", "stake"].rows() == [(1, pytest.approx(20 / 2.2))]


def test_the_last_leg_of_an_accumulator_is_hedged(run):
    known, bets = sl.sample().as_of("2016-09-23"), sl.Bets()
    legs = ["Arsenal v Chelsea: Arsenal -2.75 @ 5", "Burnley v Watford: Burnley @ 3"]
    bets.add_accumulator(known, legs, stake=10)
    with pytest.raises(sl.SettingError, match="another open leg"):
        bets.position(known, "Burnley", "Watford")
    position = bets.position(sl.sample().as_of("2016-09-26"), "Burnley", "Watford")
    assert sl.hedge(position, Bet(HOME, 3, lay=True)).profit == pytest.approx(10 * 3 - 10)


def test_the_command_hedges_recorded_bets_in_play(run):
    known = sl.sample().as_of("2016-09-23")
    sl.Bets().add(known, "Arsenal", "Chelsea", "home", odds=2.5, stake=10)
    sl.Bets().add(known, "Arsenal", "Chelsea", "away", odds=3, stake=99, paper=True)
    words = "hedge", sl.sample_path(), "--as-of", "2016-09-23", "--home", "Arsenal"
    words += "--away", "Chelsea", "--minute", 60, "--score", "1-0", "--rates", 1.5, 1.1
    out = run(*words, "--offer", "lay Arsenal @ 1.3", "--format", "csv")[1]
    (row,) = csv.DictReader(io.StringIO(out))
    chance = sl.Forecast.from_rates(1.5, 1.1).live(60, (1, 0)).probability(HOME)[0]
    figures = [float(row[name]) for name in ("stake", "profit", "cash_out")]
    assert figures == pytest.approx([20, 9, 25 * chance])
    assert "no price to hedge at" in run(*words)[1]
    out = run("hedge", "--bet", "10 on over 2.5 @ 3", "--offer", "under 2.5 @ 2")[1]
    assert "+5.00 on every score" in out and "cash-out" not in out


def test_a_recorded_commission_holds_when_another_is_stated(run):
    known = sl.sample().as_of("2016-09-23")
    terms = {"odds": 3, "stake": 10, "bookmaker": "smarkets", "commission": 0.02}
    sl.Bets().add(known, "Arsenal", "Chelsea", "home", **terms)
    words = "hedge", sl.sample_path(), "--as-of", "2016-09-23", "--home", "Arsenal"
    words += "--away", "Chelsea", "--rates", 1.5, 1.1, "--offer", "lay home @ 2 smarkets"
    for stated, rate in (("matchbook=1%", 0.02), ("Smarkets=1%", 0.01)):
        out = run(*words, "--commission", stated, "--format", "csv")[1]
        assert float(next(csv.DictReader(io.StringIO(out)))["commission"]) == rate


def arbitrages(*books, quotes=(), **strategy):
    known = with_quotes(history(book("pinnacle", EVEN), *books, status="scheduled"), *quotes)
    return sl.arbitrage(known.as_of(KICKOFF.replace(hour=9)), sl.Strategy(**EVERY | strategy))


EVERY, EVEN = {"markets": "all", "lay": True}, tuple(odds * 0.975 for odds in SHARP)


def assert_never_loses(found):
    terms = found.rows["market", "selection", "line", "odds", "lay", "commission"].rows()
    from scoreline.markets.catalogue import market_type

    bets = [
        Bet(market_type(m).market(s, at), o, lay=y, commission=c) for m, s, at, o, y, c in terms
    ]
    paid = [profit(bets, found.rows["stake"], score) for score in SCORES]
    assert (min(paid), max(paid)) == pytest.approx(found.rows["profit", "most"].row(0), abs=1e-7)
    assert found.rows["liability"].sum() == pytest.approx(100)


def test_arbitrage_across_bookmakers():
    found = arbitrages(book("bet365", (2.7, 3.5, 2.6)), book("bwin", (2.25, 3.7, 3.05)))
    inverse = 1 / np.array([2.7, 3.9, 3.05])
    assert found.rows["bookmaker"].to_list() == ["bet365", "pinnacle", "bwin"]
    assert found.rows["stake"].to_numpy() == pytest.approx(100 * inverse / inverse.sum())
    assert found.rows["return"][0] == pytest.approx(1 / inverse.sum() - 1)
    assert_never_loses(found)
    assert arbitrages(book("bet365", (2.7, 3.5, 2.6)), bookmakers="bet365").rows.is_empty()


def test_arbitrage_across_markets_and_by_laying():
    soft = book("bet365", (2.7, 3.3, 2.5))
    found = arbitrages(soft, book("bwin", (2.2, 1.7), "handicap", -0.5))
    assert found.rows["return"][0] == pytest.approx(1 / (1 / 2.7 + 1 / 1.7) - 1)
    assert_never_loses(found)
    lay = [quote("smarkets", "1x2", "home", 2.5, lay=True)]
    found = arbitrages(soft, quotes=lay)
    laid = 2.7 / (2.5 - 0.05)
    assert found.rows["return"][0] == pytest.approx((0.95 * laid - 1) / (1 + 1.5 * laid))
    assert_never_loses(found)
    assert arbitrages(
        soft, quotes=lay, commission={"smarkets": 0.2}, bookmakers="bet365,smarkets"
    ).rows.is_empty()


@pytest.mark.parametrize(("under", "pushes"), [(2.25, False), (2, True)])
def test_arbitrage_across_lines(under, pushes):
    books = book("bet365", (2.08, 1.75), "total", 2), book("bwin", (1.75, 2.08), "total", under)
    found = arbitrages(*books)
    assert (found.rows["profit"][0] == 0) == pushes and found.rows["most"][0] > 3
    assert_never_loses(found)


@pytest.mark.parametrize(
    ("books", "quotes"),
    [
        ([book("bet365", (2.7, 3.5, 2.6), hours=40), book("bwin", (2.2, 3.7, 2.8))], []),
        ([book("bet365", (25, 3.5, 2.6))], []),
        ([book("bet365", (2.8, 2.3, 3.9))], []),  # the draw and away columns are swapped
        ([], [quote("smarkets", "1x2", "home", 1.25, lay=True)]),
        ([], [quote("bwin", "btts", "yes", 18.0), quote("bet365", "btts", "no", 1.9)]),
    ],
)
def test_a_stray_or_stale_price_is_no_arbitrage(books, quotes):
    assert arbitrages(*books, quotes=quotes).rows.is_empty()


def test_a_batch_equals_every_choice_of_bookmakers():
    rng = np.random.default_rng(0)
    odds = np.where(rng.random((50, 3, 3)) < 0.2, np.nan, rng.uniform(2.4, 3.3, (50, 3, 3)))
    for market, row in zip(odds, sl.arbitrage_stakes(odds).rows(named=True), strict=True):
        books = [sum(1 / np.array(chosen)) for chosen in product(*market.T)]
        if np.isnan(books).all():
            assert row["return"] is None
            continue
        assert row["return"] == pytest.approx(1 / np.nanmin(books) - 1)
        paid = market[row["bookmaker"], range(3)] * row["stakes"]
        assert paid == pytest.approx([1 + row["return"]] * 3)
    with pytest.raises(sl.SettingError, match="above 1"):
        sl.arbitrage_stakes([[2, 0.5]])


def test_the_commands_use_the_prices_in_the_data(run, tmp_path):
    (file := tmp_path / "odds.csv").write_text(
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,PSH,PSD,PSA,B365H,B365D,B365A\n"
        "E0,10/08/2024,Birch,Alder,1,1,,,,,,\n"
        "E0,17/08/2024,Alder,Birch,1,0,2.4,4,2.8,2.7,3.4,2.5\n"
    )
    when = "--as-of", "2024-08-17T08:00", "--format", "csv"
    rows = list(csv.DictReader(io.StringIO(run("arbitrage", file, *when)[1])))
    assert float(rows[0]["profit"]) == pytest.approx(100 / (1 / 2.7 + 1 / 4 + 1 / 2.8) - 100)
    match = "--home", "Alder", "--away", "Birch", "--rates", 1, 1, "--bookmaker", "pinnacle"
    out = run("hedge", file, *when, *match, "--bet", "10 on Alder @ 2.8")[1]
    stakes = {row["bet"]: float(row["stake"]) for row in csv.DictReader(io.StringIO(out))}
    assert stakes == pytest.approx({"draw": 7, "away": 10})
