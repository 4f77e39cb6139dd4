"""The best price of each selection at a strategy's bookmakers, and its edge."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.betting.books import Books
from scoreline.betting.exchanges import is_exchange
from scoreline.betting.selections import BET
from scoreline.betting.strategy import Strategy
from scoreline.compiled import kernel
from scoreline.history.moments import HOUR
from scoreline.history.schema import BEST, MOMENT
from scoreline.odds.books import SHARP_BOOKS

_OUTLYING = 1.5  # times the winnings that most others offer, or that the sharp book does
_LEAST_BOOK = 0.97  # a bookmaker who offers a sure profit has made a mistake, and will void it
LONE_EDGE = 0.25  # above this, a price that no other book confirms is taken for a mistake
_OFFERS = pl.Schema(
    {
        "match_id": pl.UInt32(),
        "moment": MOMENT,
        "bookmaker": pl.String(),
        "priced_at": MOMENT,
        "odds": pl.Float64(),
        "commission": pl.Float64(),
        "lone": pl.Boolean(),
        **BET,
        "place": pl.Int64(),  # tells selections apart, whatever their line, and orders them
    }
)


class Offers(NamedTuple):
    frame: pl.DataFrame
    outlying: int  # prices passed over for the next best


def best_offers(markets: Iterable[Books], strategy: Strategy) -> Offers:
    """A row for each selection and line at each `moment` of some books."""
    frames, outlying, place = [_OFFERS.to_frame()], 0, 0
    for books in markets:
        # Laying at some odds is backing the opposite at these.
        odds = books.odds / (books.odds - 1) if books.lay else books.odds
        sums = np.nan_to_num(books.margin + 1, nan=1.0) if not books.lay else np.ones(len(odds))
        found, book, column = best_prices(books.frame, odds, sums, strategy)
        frame = found.frame.hstack(books.bets(book, column))
        frame = frame.with_columns(odds=books.odds[book, column], place=place + column)
        frames.append(frame.select(*_OFFERS))
        outlying, place = outlying + found.outlying, place + len(books.selections)
    return Offers(pl.concat(frames, rechunk=True), outlying)


def best_prices(
    books: pl.DataFrame, odds: Floats, sums: Floats, strategy: Strategy
) -> tuple[Offers, Ints, Ints]:
    """The best sound price in each column for each match, line and moment; its book and column.

    `odds` is [book, selection], and `sums` is what each book adds up to. A price is checked only
    against other bookmakers' books of that moment and the hours before.
    """
    present = books["bookmaker"].unique().sort().to_list()
    who = books["bookmaker"].cast(pl.Enum(present)).to_physical().to_numpy().astype(np.int64)
    line = books["line"].fill_null(0).to_numpy()
    lines = np.unique(line)
    group = books["match_id"].to_numpy().astype(np.int64) * len(lines) + lines.searchsorted(line)
    moment, reach = books["moment"].to_physical().to_numpy(), strategy.within_reach(present)
    fees = np.array([strategy.commission_at(name) for name in present], np.float64)
    ranks = {BEST: -1} | {name: rank for rank, name in enumerate(SHARP_BOOKS)}
    may_be_under = np.array([name == BEST or is_exchange(name) for name in present], bool)
    chosen, lone = np.full(odds.shape, -1), np.zeros(odds.shape, bool)
    outlying = _choose(
        np.lexsort((moment, group)),
        group,
        moment.copy(),
        who,
        np.require(odds, requirements=["C", "W"]),
        np.where([name in reach for name in present], 1 - fees, 0.0),
        np.array([ranks.get(name, len(SHARP_BOOKS)) for name in present], dtype=np.int64),
        may_be_under[who] | (sums >= _LEAST_BOOK),
        int(strategy.max_age * HOUR),
        chosen,
        lone,
        np.zeros(odds.shape, bool),
    )
    run, column = np.nonzero(chosen >= 0)
    book = chosen[run, column]
    frame = books.select("match_id", "moment", "bookmaker", priced_at="known_at")[book]
    frame = frame.with_columns(commission=fees[who[book]], lone=lone[run, column])
    return Offers(frame, outlying), book, column


def winnings() -> pl.Expr:
    """What a bet wins for each unit at risk, before commission. A layer risks the liability."""
    back = pl.col("odds") - 1
    return pl.when("lay").then(1 / back).otherwise(back)


def net_odds() -> pl.Expr:
    return 1 + winnings() * (1 - pl.col("commission"))


def edge(won: pl.Expr, lost: pl.Expr) -> pl.Expr:
    """The profit for each unit at risk, from the shares of the stake that win and lose."""
    return won * (net_odds() - 1) - lost


def with_edges(offers: pl.DataFrame, won: Floats, lost: Floats) -> pl.DataFrame:
    """Offers beside what a forecast makes of them. `outlying` ones must not be bet."""
    p_win, p_lose = pl.col("p_win"), pl.col("p_lose")
    shares = pl.Series("p_win", won, nan_to_null=True), pl.Series("p_lose", lost, nan_to_null=True)
    figures = {"fair_odds": odds_paying(p_lose / p_win), "edge": edge(p_win, p_lose)}
    outlying = pl.col("lone") & (figures["edge"] > LONE_EDGE)
    return offers.with_columns(shares).with_columns(**figures, outlying=outlying).drop("lone")


def odds_paying(amount: pl.Expr) -> pl.Expr:
    """The odds at which a bet's `winnings` are an amount."""
    return 1 + pl.when("lay").then(1 / amount).otherwise(amount)


def worst_price(threshold: float) -> pl.Expr:
    """The odds at which the edge reaches a threshold: the lowest to back, or highest to lay."""
    needed = (max(threshold, 0) + pl.col("p_lose")) / pl.col("p_win")
    return odds_paying(needed / (1 - pl.col("commission")))


@kernel
def _choose(
    order: Ints,
    group: Ints,
    moment: Ints,
    who: Ints,
    odds: Floats,
    kept: Floats,
    rank: Ints,
    sound: Bools,
    max_age: int,
    chosen: Ints,
    lone: Bools,
    passed: Bools,
) -> int:
    """For each run of books with one group and moment, the best sound book of each column.

    `kept` is the share of winnings left after each bookmaker's commission: 0 if it is not used.
    """
    outlying = start = oldest = run = 0

    for end in range(1, len(order) + 1):
        first = order[start]
        following = order[end] if end < len(order) else -1
        same = group[following] == group[first] and moment[following] == moment[first]
        if same and following >= 0:
            continue
        while group[order[oldest]] != group[first] or (
            moment[first] - moment[order[oldest]] > max_age
        ):
            oldest += 1
        for column in range(odds.shape[1]):
            while True:
                best, most = -1, 0.0
                for at in range(start, end):
                    book = order[at]
                    winnings = (odds[book, column] - 1) * kept[who[book]]
                    if passed[book, column] or not winnings > 0:
                        continue
                    if winnings > most or (winnings == most and who[book] < who[best]):
                        best, most = book, winnings
                if best < 0:
                    break
                others = far = 0
                sharpest, far_from_sharp = 2, False
                for at in range(oldest, end):
                    book = order[at]
                    if who[book] == who[best] or rank[who[book]] < 0 or not odds[book, column] > 0:
                        continue
                    beyond = odds[best, column] - 1 > _OUTLYING * (odds[book, column] - 1)
                    others, far = others + 1, far + beyond
                    if rank[who[book]] <= sharpest:
                        sharpest, far_from_sharp = rank[who[book]], beyond
                if 2 * far <= others and not far_from_sharp and sound[best]:
                    chosen[run, column], lone[run, column] = best, others == 0
                    break
                passed[best, column] = True
                outlying += 1
        start, run = end, run + 1
    return outlying
