"""Prices that were not on offer at their stated time, as the closing prices show."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from scoreline.auditing.evidence import Evidence
from scoreline.auditing.findings import Finding, check
from scoreline.betting.exchanges import is_exchange
from scoreline.betting.selections import MARKET_NAME
from scoreline.history.schema import BEST, MOMENT
from scoreline.odds import books_at, sharp_books

_MOST_UNCLOSED = 0.1
_MOST_UNMOVED = 0.5
_MOST_SURE = 0.02  # of one bookmaker's books, the share that may promise a sure profit
# The median gap to the close, in probability, that separates real early books from closing ones.
_LEAST_MOVE = {"1x2": 0.0145, "total": 0.01, "handicap": 0.009}
_LONG_BEFORE = timedelta(hours=6)
_LEAST = 50  # books


def stale_odds(evidence: Evidence) -> Iterator[Finding]:
    """Profits that the CLV does not support, and prices that were not on offer."""
    bets, history = evidence.bets, evidence.history
    settled = bets.settled
    if settled.is_empty():
        yield Finding(True, "There are no bets to judge against the close.")
        return
    yield check(
        bets.no_close <= _MOST_UNCLOSED * settled.height,
        f"Of {settled.height:,} bets, {bets.no_close:,} have no sharp close.",
        "Add Pinnacle's or the exchange's closing prices, or test a period that has them.",
    )
    yield check(
        not (bets.returns.low > 0 and bets.clv.high < 0),
        f"CLV is {bets.clv}, beside a return of {bets.returns}.",
        "The close does not back this profit: it is luck, or the prices were not on offer.",
    )
    # A sheet that gives no time has its prices put at the start of the match day.
    if untimed := (settled["moment"] == settled["date"].cast(settled["moment"].dtype)).sum():
        yield check(
            untimed <= _MOST_UNCLOSED * settled.height,
            f"{untimed:,} bets are at prices with no time, which may be older than the facts used.",
            "Give each price its date and time, in a priced_at column.",
        )
    yield from _composites(evidence)
    if evidence.sees_prices:
        early = books_at(history, settled).join(
            settled.with_row_index("row").select("row", MARKET_NAME.alias("name")),
            left_on=["row", pl.col("market").cast(pl.String)],
            right_on=["row", "name"],
        )
        same = ["match_id", "bookmaker", "market", "line", "odds_1", "odds_2"]
        closes = history.prices.filter("closing")
        unmoved = early.join(closes, on=same, how="semi", nulls_equal=True).height
        if unmoved > _MOST_UNMOVED * settled.height:
            yield Finding(
                False,
                f"For {unmoved:,} bets the close repeats the sharp price that the forecast could "
                "see, so that book is judged against itself.",
                "Use a source whose closing prices were taken at kick-off.",
            )


def _composites(evidence: Evidence) -> Iterator[Finding]:
    """The best of many prices, filed under one name, often adds up to under 100%."""
    names = evidence.bets.settled["bookmaker"].unique()
    used = [name for name in names if name != BEST and not is_exchange(name)]
    margins = [
        books.frame.select("bookmaker", margin=pl.Series(books.margin, nan_to_null=True))
        for books in evidence.bets.period.books
        if not books.lay
    ]
    sure = (
        pl.concat(margins)
        .filter(pl.col("bookmaker").is_in(used))
        .group_by("bookmaker")
        .agg(share=(pl.col("margin") < -0.005).mean())
        .sort("bookmaker")
    )
    for name, share in sure.filter(pl.col("share") > _MOST_SURE).rows():
        yield Finding(
            False,
            f"{share:.0%} of the books of {name} promise a sure profit, so they are the best of "
            "several bookmakers' prices, or of several moments.",
            "Use the prices of each bookmaker, under its own name.",
        )


def closes_filed_early(evidence: Evidence) -> Iterator[Finding]:
    """Books that a forecast could see, dated long before kick-off yet almost equal to the close.

    They are tested on the matches that were bet on, where a mistake in some rows shows most, and
    on all the period's.
    """
    history, bets = evidence.history, evidence.bets
    chances = ("p_1", "p_x", "p_2")
    same = ["match_id", "market", "line"]
    closes = sharp_books(history).select(*same, *chances)
    noon = pl.col("date").cast(MOMENT) + timedelta(hours=12)
    kickoffs = history.matches.select("match_id", off=pl.coalesce("kickoff", noon))
    gap = pl.max_horizontal((pl.col(p) - pl.col(f"{p}_close")).abs() for p in chances)
    near = gap < pl.col("market").cast(pl.String).replace_strict(_LEAST_MOVE)
    for moments in (bets.period.asked, bets.settled):
        seen = (
            books_at(history, moments, others=not isinstance(bets.plan.model, str))
            .unique([*same, "bookmaker", "known_at"])
            .join(kickoffs, on="match_id")
            .filter(pl.col("off") - pl.col("known_at") >= _LONG_BEFORE)
            .join(closes, on=same, suffix="_close", nulls_equal=True)
            .group_by("bookmaker", "market")
            .agg(books=pl.len(), near=near.mean(), gap=gap.median())
            .filter(pl.col("books") >= _LEAST, pl.col("near") > 0.5 + 1 / pl.col("books").sqrt())
            .sort("bookmaker", "market")
        )
        for name, market, count, _, size in seen.head(3).rows():
            yield Finding(
                False,
                f"The early {market} prices of {name}, which the forecast could see, are typically "
                f"{100 * size:.1f} points from the close in {count:,} books, where real early "
                f"prices are over {100 * _LEAST_MOVE[market]:g}. Likeliest cause: closing prices "
                "are filed as early ones, or early prices as the close.",
                "Give those prices their true time in priced_at, or mark them as closing.",
            )
        if seen.height:
            return
