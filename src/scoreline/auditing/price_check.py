"""Prices that disagree with the sharp book, or with the results, more than real bookmakers' do.

The limits are in probability, after the margin is removed. They lie just beyond the worst season of
any bookmaker and league in football-data.co.uk's files; `python -m benchmarks prices` measures it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import chain, islice
from math import sqrt
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.auditing.price_causes import likeliest_cause
from scoreline.auditing.price_gaps import Compared, compare, gaps
from scoreline.betting.backtest import BetBacktest
from scoreline.betting.books import Books, bookmakers, early_books
from scoreline.betting.exchanges import TIGHTEST_SPORTSBOOK, is_exchange
from scoreline.betting.selections import MAIN
from scoreline.betting.strategy import Strategy
from scoreline.history import History
from scoreline.history.schema import BEST
from scoreline.markets.catalogue import GOALS, MarketName
from scoreline.models.base import Fit
from scoreline.models.dynamic import Dynamic
from scoreline.odds.books import SHARP_BOOKS


class Limits(NamedTuple):
    then: float  # the root mean square gap to the sharp book of the same moment
    close: float  # or to the close, for a price taken later than that book
    close_alone: float  # where there is only the close
    model: float  # to the dynamic model, for coming matches with no sharp book
    far: float  # the least gap that marks a single book


# For the main markets, by their kind of line. Other markets take those of the 1X2.
LIMITS = {
    None: Limits(0.045, 0.07, 0.07, 0.1, 0.08),
    "total": Limits(0.025, 0.05, 0.042, 0.08, 0.04),
    "handicap": Limits(0.025, 0.055, 0.052, 0.12, 0.04),
}
MOST_BIAS = 0.025  # towards one side of a line. A quarter of a goal is worth about 0.06
MOST_FAR, MOST_FAR_FROM_CLOSE = 0.015, 0.04  # shares of the books
_FAR_FROM_CLOSE = 0.1
_QUARTILES = 11  # times the lower quartile of a bookmaker's gaps is 3.5 standard deviations
_MOST_MISS = 0.06  # between a group of selections' probability and how often they won
_MARGIN_DROP = 0.02
_LARGEST_GAP = 0.25
_LEAST_BOOKS = 4
_COMING = "for the coming matches"
KEY = ("match_id", "bookmaker", "known_at")


class Fault(NamedTuple):
    bookmaker: str
    market: MarketName
    where: str  # such as "in Serie A 2023/24", or nothing for all the books
    evidence: str
    cause: str

    def __str__(self) -> str:
        prices = f"The {self.market} prices of {self.bookmaker}{self.where and ' '}{self.where}"
        return f"{prices} {self.evidence}. Likeliest cause: {self.cause}."


class PriceCheck(NamedTuple):
    faults: list[Fault]
    far: dict[MarketName, list[pl.DataFrame]]  # the `KEY` of each book far from the sharp one
    margins: dict[str, float]  # each bookmaker's median
    books: int  # that had a sharp book to compare with

    def suspect(self, market: MarketName, books: pl.DataFrame) -> pl.Series:
        """Which of a market's books are far from the sharp one, or in a faulty sheet."""
        books = books.select(KEY)
        far = pl.concat([books.clear(), *self.far.get(market, ())]).unique().with_columns(far=True)
        faulty = [fault.bookmaker for fault in self.faults if fault.market == market]
        marked = books.join(far, on=KEY, how="left", maintain_order="left")
        return marked["far"].is_not_null() | marked["bookmaker"].is_in(faulty)


def check_prices(
    history: History,
    books: Sequence[Books],
    reach: Collection[str],
    fit: Callable[[], Fit] | None = None,
) -> PriceCheck:
    """Test books from before kick-off, by bookmaker and market.

    Each is tested as a whole, in each league's season, and on the matches still to be played.
    `fit` gives the model to test those against where they have no sharp book.
    """
    faults: list[Fault] = []
    far: dict[MarketName, list[pl.DataFrame]] = {}
    margins: dict[str, list[Floats]] = {}
    count = 0
    for one in compare(history, books, reach):
        test = _Screen(one)
        faults += islice(chain(test.faults(), _against_model(test, fit) if fit else ()), 1)
        far.setdefault(one.books.name, []).append(
            one.frame.filter(test.far | test.far_from_close).select(KEY)
        )
        margins.setdefault(one.bookmaker, []).append(one.frame["margin"].to_numpy())
        count += int(np.isfinite(one.reference[:, 0]).sum())
    medians = {name: float(np.median(np.concatenate(parts))) for name, parts in margins.items()}
    return PriceCheck(faults, far, medians, count)


def check_period(bets: BetBacktest) -> PriceCheck:
    """Test the prices that a backtest chose from."""
    strategy, period = bets.plan.strategy, bets.period
    books = [books for books in period.books if strategy.takes(books.name, books.lay)]
    return check_prices(period.history, books, strategy.within_reach(bookmakers(books)))


def check_current(history: History, fixtures: pl.DataFrame, strategy: Strategy) -> PriceCheck:
    """Test the prices of some fixtures, with their leagues' prices of the year before."""
    since = pl.lit(fixtures["date"].min(), pl.Date) - timedelta(days=365)
    leagues = pl.col("competition").is_in(fixtures["competition"].unique().implode())
    matches = history.matches.filter(leagues, pl.col("date") >= since)
    books = early_books(history, matches, strategy)
    fit = cache(lambda: Dynamic().fit(history)) if len(history.results) else None
    return check_prices(history, books, strategy.within_reach(bookmakers(books)), fit)


class _Screen:
    """The tests of one bookmaker's books on one market. `far` marks the single outliers."""

    def __init__(self, one: Compared) -> None:
        name = one.books.name
        self.one, self.limits = one, LIMITS[name.type.line if name in MAIN else None]
        self.then, self.close = gaps(one.own, one.then), gaps(one.own, one.close)
        self.far_from_close = self.close > _far_limit(self.close, _FAR_FROM_CLOSE)
        # A price that is much nearer to the close was taken later than the sharp one.
        far = (self.then > _far_limit(self.then, self.limits.far)) & ~(2 * self.close < self.then)
        self.far: Bools = np.where(np.isnan(self.then), self.far_from_close, far)
        # Odds that are all too long leave the probabilities as they were, and lose the margin.
        margin = one.frame["margin"].to_numpy()
        if not is_exchange(one.bookmaker) and one.bookmaker != BEST:
            self.far |= margin < min(TIGHTEST_SPORTSBOOK / 2, np.median(margin) - _MARGIN_DROP)

    def faults(self) -> Iterator[Fault]:
        one, every = self.one, np.arange(len(self.then))
        for where, rows in [("", every), *self._parts()]:
            if evidence := self._spread(rows) or self._bias(rows) or self._strays(rows):
                far = rows[self.far[rows]]
                cause = likeliest_cause(one, far if len(far) >= max(5, len(rows) / 100) else rows)
                yield Fault(one.bookmaker, one.books.name, where, evidence, cause)
        if evidence := _against_results(one):
            cause = likeliest_cause(one, every, by_results=True)
            yield Fault(one.bookmaker, one.books.name, "", evidence, cause)

    def _parts(self) -> Iterator[tuple[str, Ints]]:
        books = self.one.frame.with_row_index("at")
        seasons = books.group_by("competition", "season", maintain_order=True).agg("at")
        for league, season, rows in seasons.rows():
            yield f"in {league} {season}", np.array(rows, dtype=np.int64)
        yield _COMING, np.flatnonzero(books["coming"])

    def _spread(self, rows: Ints) -> str | None:
        then, close = (gap[rows][np.isfinite(gap[rows])] for gap in (self.then, self.close))
        limits = self.limits
        if 2 * len(then) < len(close):
            sharp = self.one.bookmaker in SHARP_BOOKS
            tests = [(close, limits.close if sharp else limits.close_alone, "the close")]
        elif 2 * len(close) < len(then):  # with no close, the price may be the later one
            tests = [(then, limits.close, "the sharp price")]
        else:
            tests = [(then, limits.then, "the sharp price"), (close, limits.close, "the close")]
        for gap, limit, _ in tests:
            if len(gap) < _LEAST_BOOKS or typical(gap) <= limit * (1 + 2 / sqrt(len(gap))):
                return None
        gap, limit, other = tests[0]
        return (
            f"are typically {100 * typical(gap):.1f} points from {other} in {len(gap):,} books, "
            f"where real bookmakers stay within {100 * limit:g}"
        )

    def _bias(self, rows: Ints) -> str | None:
        one = self.one
        lead = (one.own - one.reference)[rows, 0]
        known = np.isfinite(lead)
        if not one.books.name.type.line or known.sum() < _LEAST_BOOKS:
            return None
        for signed in (lead[known], (lead * np.sign(one.line[rows]))[known]):
            bias, error = abs(signed.mean()), signed.std(ddof=1) / sqrt(len(signed))
            if bias - 3 * error > MOST_BIAS:
                return (
                    f"lean {100 * bias:.1f} points to one side of the sharp price in "
                    f"{len(signed):,} books, where real bookmakers stay within {100 * MOST_BIAS:g}"
                )
        return None

    def _strays(self, rows: Ints) -> str | None:
        close_alone = np.isnan(self.then[rows]) & np.isfinite(self.close[rows])
        allowed = np.where(close_alone, MOST_FAR_FROM_CLOSE, MOST_FAR).sum()
        count, books = self.far[rows].sum(), len(rows)
        if count <= allowed + 3.5 * sqrt(allowed) + 2:
            return None
        return (
            f"are far from the sharp price in {count:,} of {books:,} books, "
            f"where real bookmakers' are in under {allowed / books:.1%}"
        )


def _against_model(test: _Screen, fit: Callable[[], Fit]) -> Iterator[Fault]:
    one = test.one
    rows = np.flatnonzero(one.frame["coming"].to_numpy() & np.isnan(one.reference[:, 0]))
    if len(rows) < _LEAST_BOOKS or one.bookmaker in SHARP_BOOKS or one.books.name.of != GOALS:
        return
    rows = rows[[fit().roster.can_pair(*pair) for pair in one.frame[rows]["home", "away"].rows()]]
    if len(rows) < _LEAST_BOOKS:
        return
    part = replace(one.only(rows), model=lambda books: fit().predict(books.select("home", "away")))
    size, limit = typical(gaps(part.own, part.reference)), test.limits.model
    if size > limit * (1 + 2 / sqrt(len(rows))):
        evidence = f"are typically {100 * size:.1f} points from the dynamic model's forecasts"
        cause = likeliest_cause(part, np.arange(len(rows)))
        yield Fault(one.bookmaker, one.books.name, _COMING, evidence, cause)


def _far_limit(gap: Floats, least: float) -> float:
    """The gap beyond which a book is unlike the bookmaker's others."""
    known = gap[np.isfinite(gap)]
    if len(known) < 30:
        return max(least, _FAR_FROM_CLOSE)
    return float(np.clip(_QUARTILES * np.quantile(known, 0.25), least, 2 * _FAR_FROM_CLOSE))


def typical(gap: Floats) -> float:
    """The root mean square. Each gap is capped, so that one wrong price is no fault."""
    return sqrt(float(np.mean(np.minimum(gap, _LARGEST_GAP) ** 2)))


def _against_results(one: Compared) -> str | None:
    """Each selection, where it is the favourite and where it is not, against what happened."""
    won, lost = one.results
    live = np.nan_to_num(won + lost)
    giving = (
        np.nan_to_num(one.line) < 0
        if one.books.name.type.line == "handicap"
        else one.own.argmax(axis=1) == 0
    )
    for rows in (giving, ~giving):
        weight, chance = live[rows], one.own[rows]
        if (total := weight[:, 0].sum()) < 50:
            continue
        expected, happened = (weight * chance).sum(0) / total, np.nansum(won[rows], 0) / total
        error = np.sqrt((weight**2 * chance * (1 - chance)).sum(0)) / total
        excess = np.abs(happened - expected) - 3.5 * error
        if excess.max() > _MOST_MISS:
            at = excess.argmax()
            return (
                f"disagree with the results: in {rows.sum():,} books, a selection priced at "
                f"{expected[at]:.0%} won {happened[at]:.0%} of the time"
            )
    return None
