"""Checkpoint 11: whether a plan's bets, at its own stakes, show an edge."""

from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Bools
from scoreline.auditing.evidence import Evidence
from scoreline.auditing.findings import Finding
from scoreline.betting.exchanges import TIGHTEST_SPORTSBOOK, is_exchange, may_be_exchange
from scoreline.betting.fair import GRID
from scoreline.betting.record import Record
from scoreline.betting.selections import by_market
from scoreline.markets.catalogue import MarketName

LEAST_CLV = 0.005  # methods of removing the margin differ by about this much
MOST_RUIN = 0.1
_LARGE_MARKET = 0.1  # of the stakes
NO_EDGE = "the bets do not show an edge"
_SHORTFALL = "the return is significantly below the CLV"
_ON_GRID = "the CLV rests on our own grid"
_NEEDED = {
    NO_EDGE: f"A GO needs the interval for CLV to lie above {LEAST_CLV:.1%}.",
    _SHORTFALL: "The return is significantly below the CLV.",
    _ON_GRID: "The data has no closing price in the market of these bets.",
}


class Objection(NamedTuple):
    reason: str  # a clause, for the headline
    evidence: str
    remedy: str


def lacks_edge(bets: Record, trials: int) -> str | None:
    """Why some bets show no edge, or None if they do. CLV from our grid alone does not count."""
    if not bets.clv.corrected(trials).low > LEAST_CLV:
        return NO_EDGE
    by_grid = bets.settled["close_bookmaker"] == GRID
    if by_grid.any() and not _without_closes(bets, by_grid).clv.corrected(trials).low > LEAST_CLV:
        return _ON_GRID
    return _SHORTFALL if bets.shortfall.high < 0 else None


def markets(bets: Record) -> dict[MarketName, Record]:
    return {name: Record(bets.settled[at]) for name, at in by_market(bets.settled).items()}


def objections(evidence: Evidence) -> Iterator[Objection]:
    """The reasons why a test's bets cannot get a GO, the most serious first."""
    bets, standing = evidence.bets, evidence.standing
    another = f"Do not bet this plan. {standing.new_plan('for any other idea')}"
    if reason := lacks_edge(bets, standing.trials):
        closes = "Add closing prices for the markets that the plan bets in."
        yield Objection(reason, _NEEDED[reason], closes if reason == _ON_GRID else another)
        return
    trusted = _without_far_prices(evidence)
    if lacks_edge(trusted, standing.trials) == NO_EDGE:
        count = trusted.no_close - bets.no_close
        yield Objection(
            "the edge rests on prices that are far from the sharp price",
            f"With {count:,} such bets counted among the worst, CLV is {trusted.clv}.",
            "Check the bets with the largest CLV against your source: "
            f"`scoreline bets backtest --plan {quote(bets.plan.name)} --bets bets.csv` lists them.",
        )
    for market, part in markets(trusted).items():
        share = part.figures()["staked"] / bets.figures()["staked"]
        if share >= _LARGE_MARKET and lacks_edge(part, standing.trials):
            yield Objection(
                f"the {market} bets took {share:.0%} of the stakes and show no edge of their own",
                f"In the {market} market, CLV is {part.clv} and the return {part.returns}.",
                f"Do not bet this plan. {standing.new_plan('without that market')}",
            )
    if bets.ruined or bets.risk_of_ruin > MOST_RUIN:
        yield Objection(
            "these stakes lost half the bankroll" if bets.ruined else "these stakes are too large",
            f"The largest drawdown was {bets.drawdown:.0%}. The chance of losing half the bankroll "
            f"in a rerun is {bets.risk_of_ruin:.0%}, and a GO allows {MOST_RUIN:.0%}.",
            f"Do not bet this plan. {standing.new_plan('with smaller stakes')}",
        )
    yield from _unstated_commission(evidence)


def go_or_no_go(evidence: Evidence, against: list[Objection], sound: bool) -> Finding:
    bets, trials = evidence.bets, evidence.standing.trials
    if not bets.shortfall.days > 1:
        return Finding(False, "There are no bets with a close to judge.", "Do not bet.")
    closes = ", ".join(bets.settled["close_bookmaker"].drop_nulls().unique().sort())
    corrected = f", corrected for {trials:,} trials" if trials > 1 else ""
    said = (
        f"At the plan's stakes, CLV against the close of {closes}, by the power method, is "
        f"{bets.clv.corrected(trials)}{corrected}. The return less the CLV is {bets.shortfall}; "
        f"that test could see a shortfall of {bets.shortfall.detectable:.1%} or more."
    )
    if against:
        return Finding(False, " ".join([said, *(o.evidence for o in against)]), against[0].remedy)
    if not sound:
        return Finding(False, said, "Do not bet: this counts only if every checkpoint passes.")
    return Finding(
        True, said, "Bet this plan alone, with `scoreline value --plan`, and record each bet."
    )


def _without_closes(bets: Record, which: pl.Series | Bools) -> Record:
    """The bets, with some counted as having no close."""
    return Record(bets.settled.with_columns(clv=pl.when(~which).then("clv")))


def _without_far_prices(evidence: Evidence) -> Record:
    """The bets, with no close for any whose book is far from the sharp one."""
    bets = evidence.bets
    books, far = bets.settled.with_columns(known_at="moment"), np.zeros(bets.settled.height, bool)
    for name, at in by_market(books).items():
        far[at] = evidence.prices.suspect(name, books[at])
    return _without_closes(bets, far)


def _unstated_commission(evidence: Evidence) -> Iterator[Objection]:
    stated = evidence.plan.strategy.commission
    for name in evidence.bets.settled["bookmaker"].unique().sort():
        margin = evidence.prices.margins.get(name, 1.0)
        if name in stated or is_exchange(name):
            continue
        if may_be_exchange(name):
            doubt = f"The name {name} may mean a sportsbook or an exchange."
        elif margin < TIGHTEST_SPORTSBOOK:
            doubt = f"The margin of {name} is {margin:.1%}, which is too little for a sportsbook."
        else:
            continue
        yield Objection(
            f"the commission at {name} is not stated",
            doubt,
            f"Register the plan again under the same name, adding --commission {name}=2%, "
            "with your own rate. A sportsbook's is 0%.",
        )
