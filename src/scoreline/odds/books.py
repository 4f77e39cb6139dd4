"""For each match and market, the one book that is the best guide to the true probabilities."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.history import History
from scoreline.history.lookup import check_history
from scoreline.history.schema import AVERAGE, BEST, EXCHANGE, MARKET, MOMENT, ODDS, PINNACLE, PRICES
from scoreline.odds.margin import remove_margin
from scoreline.odds.rates import USUAL_RHO, goal_rates

SHARP_BOOKS = (PINNACLE, EXCHANGE, AVERAGE)
_MARKETS = MARKET.categories.to_list()
THIN = 0.08  # an exchange book with more margin than this has had little money matched
MARGIN = pl.sum_horizontal(1 / pl.col("^odds_.*$")) - 1
# Of several lines, the main one is nearest to even money.
_TIES = (
    (1 / pl.col("odds_1") - 1 / pl.col("odds_2")).abs(),
    pl.col("line"),
    pl.col("bookmaker").rank("dense"),
)


def with_fair(books: pl.DataFrame, method: str = "power") -> pl.DataFrame:
    """Add fair probabilities to books.

    Parameters
    ----------
    books : polars.DataFrame
        Rows of `history.prices`.
    method : {"power", "shin", "odds-ratio", "additive", "multiplicative"}, default "power"
        How the margin is shared among the outcomes.

    Returns
    -------
    polars.DataFrame
        The same rows with `p_1` (home, or over), `p_x` and `p_2`, each one over the fair odds.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=6).history
    >>> books = sl.odds.with_fair(history.prices.filter(market="1x2"))
    >>> round(sum(books.select("p_1", "p_x", "p_2").row(0)), 9)
    1.0
    """
    odds = books.select(ODDS).to_numpy()
    three_way = (books["market"] == "1x2").to_numpy()
    fair = np.full(odds.shape, np.nan)
    fair[three_way] = remove_margin(odds[three_way], method, strict=False)
    fair[~three_way, ::2] = remove_margin(odds[~three_way, ::2], method, strict=False)
    names = ("p_1", "p_x", "p_2")
    return books.with_columns(
        pl.Series(name, p, nan_to_null=True) for name, p in zip(names, fair.T, strict=True)
    )


def sharp_books(
    history: History,
    *,
    closing: bool = True,
    pinnacle_only: bool = False,
    others: bool = False,
    method: str = "power",
) -> pl.DataFrame:
    """The sharp book of each match and market.

    It is Pinnacle's, or else the Betfair exchange's, or else the market average.

    Parameters
    ----------
    history : History
        The matches and their prices.
    closing : bool, default True
        The closing book. With False, the first early one.
    pinnacle_only : bool, default False
        Use no book but Pinnacle's.
    others : bool, default False
        Where a market has no sharp book, use the other bookmaker with the least margin.
    method : {"power", "shin", "odds-ratio", "additive", "multiplicative"}, default "power"
        How the margin is shared among the outcomes.

    Returns
    -------
    polars.DataFrame
        Rows of `history.prices` with `p_1`, `p_x` and `p_2`, in order of match and market.
        `bookmaker` says whose each is. Of several lines, it is the one nearest to even money.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=6).history
    >>> sl.odds.sharp_books(history).select("bookmaker", "market").head(3).rows()
    [('pinnacle', '1x2'), ('pinnacle', 'total'), ('pinnacle', 'handicap')]
    """
    check_history(history)
    books = sharpest(history.prices, closing, others, pinnacle_only)
    return with_fair(books.select(*PRICES), method)


def sharpest(
    books: pl.DataFrame, closing: bool, others: bool, pinnacle_only: bool = False, *which: pl.Expr
) -> pl.DataFrame:
    """The rows that `sharp_books` chooses, from books with any number of `odds_` columns."""
    books = _ranked(books, pinnacle_only, others, pl.col("closing") == closing, *which)
    moment = pl.col("known_at").to_physical()
    return _first(books, "match_id", [pl.col("_rank"), -moment if closing else moment])


def books_at(
    history: History,
    moments: pl.DataFrame,
    *,
    pinnacle_only: bool = False,
    others: bool = False,
    method: str = "power",
) -> pl.DataFrame:
    """The latest sharp book of each market that was known at given moments.

    A closing book is never used. Among the books of the latest day, the choice is that of
    `sharp_books`.

    Parameters
    ----------
    history : History
        The matches and their prices.
    moments : polars.DataFrame
        Columns `match_id` and `moment`. A date means the start of that day, in UTC.
    pinnacle_only : bool, default False
        Use no book but Pinnacle's.
    others : bool, default False
        Where a market has no sharp book, use the other bookmaker with the least margin.
    method : {"power", "shin", "odds-ratio", "additive", "multiplicative"}, default "power"
        How the margin is shared among the outcomes.

    Returns
    -------
    polars.DataFrame
        As from `sharp_books`, with the `moment` and its `row` in `moments`.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=6).history
    >>> moments = history.matches.select("match_id", moment="kickoff")
    >>> sl.odds.books_at(history, moments)["closing"].any()
    False
    """
    chosen = sharpest_at(history.prices, moments, others, pinnacle_only)
    return with_fair(chosen.select("row", "moment", *PRICES), method)


def sharpest_at(
    books: pl.DataFrame, moments: pl.DataFrame, others: bool, pinnacle_only: bool = False
) -> pl.DataFrame:
    """The rows that `books_at` chooses, from books with any number of `odds_` columns."""
    asked = moments.select(
        pl.col("match_id").cast(pl.UInt32), pl.col("moment").cast(MOMENT)
    ).with_row_index("row")
    early = ~pl.col("closing") & pl.col("match_id").is_in(asked["match_id"].implode())
    books = _ranked(books, pinnacle_only, others, early)
    known = asked.join(books, on="match_id").filter(pl.col("known_at") <= pl.col("moment"))
    day, moment = pl.col("known_at").dt.date().to_physical(), pl.col("known_at").to_physical()
    return _first(known, "row", [-day, pl.col("_rank"), -moment])


def book_rates(
    books: pl.DataFrame, *, by: str = "match_id", rho: float = USUAL_RHO, fit_rho: bool = False
) -> pl.DataFrame:
    """The goal rates that each match's books imply, from all of its markets.

    Parameters
    ----------
    books : polars.DataFrame
        From `sharp_books` or `books_at`.
    by : str, default "match_id"
        The column that groups a match's books. Use "row" for `books_at`.
    rho : float, default -0.06
        The Dixon-Coles ρ.
    fit_rho : bool, default False
        Fit ρ for each match that has both a 1X2 and a total.

    Returns
    -------
    polars.DataFrame
        `home_rate`, `away_rate`, `rho`, the largest `miss` in a probability, `has_total`, and the
        `known_at` of the last book. A match whose books do not fix two rates is left out.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=1, teams=6).history
    >>> sl.odds.book_rates(sl.odds.sharp_books(history)).height
    30
    """
    keys, at = np.unique(books[by].to_numpy(), return_inverse=True)

    markets = books["market"].cast(MARKET).to_physical().to_numpy()

    def quoted(market: str, *columns: str) -> Floats:
        """[column, key], NaN where a key has no book on the market."""
        rows = np.flatnonzero(markets == _MARKETS.index(market))
        values = np.full((len(columns), len(keys)), np.nan)
        values[:, at[rows]] = [books[name].to_numpy()[rows] for name in columns]
        return values

    known_at = np.zeros(len(keys), dtype=np.int64)
    np.maximum.at(known_at, at, books["known_at"].to_physical().to_numpy())
    over, total_line = quoted("total", "p_1", "line")
    cover, handicap_line = quoted("handicap", "p_1", "line")
    rates = goal_rates(
        quoted("1x2", "p_1", "p_x", "p_2").T,
        over=over,
        total_line=total_line,
        cover=cover,
        handicap_line=handicap_line,
        rho=rho,
        fit_rho=fit_rho,
    )
    frame = {
        by: keys,
        "home_rate": rates.home,
        "away_rate": rates.away,
        "rho": rates.rho,
        "miss": rates.miss,
        "has_total": ~np.isnan(over),
        "known_at": pl.Series(known_at).cast(MOMENT),
    }
    fixed = np.isfinite(rates.home)
    return pl.DataFrame(frame) if fixed.all() else pl.DataFrame(frame).filter(fixed)


def _ranked(
    prices: pl.DataFrame, pinnacle_only: bool, others: bool, *which: pl.Expr
) -> pl.DataFrame:
    """The books that `which` keeps and that may serve as sharp. The least `_rank` is best."""
    name = pl.col("bookmaker")
    if pinnacle_only or not others:
        used = [PINNACLE] if pinnacle_only else SHARP_BOOKS
        which = (*which, pl.any_horizontal(name == sharp for sharp in used))
    rank = (
        pl.when(name == PINNACLE)
        .then(0.0)
        .when(name == EXCHANGE)
        .then(pl.when(MARGIN > THIN).then(3.0).otherwise(1.0))
        .when(name == AVERAGE)
        .then(2.0)
        .when(name == BEST)
        .then(9.0)
        .otherwise(5 + MARGIN.abs())
    )
    return prices.filter(pl.all_horizontal(which)).rechunk().with_columns(_rank=rank)


def _first(books: pl.DataFrame, key: str, order: Sequence[pl.Expr]) -> pl.DataFrame:
    """Of each key's books on each market, the first in an order."""
    market = books["market"]
    codes = (market.rank("dense") if market.dtype == pl.String else market.to_physical()).to_numpy()
    group = books[key].to_numpy().astype(np.int64) * (int(codes.max(initial=0)) + 1) + codes
    rows = np.arange(books.height)
    # Each criterion keeps a group's least. The first one or two settle most groups.
    for criterion in (*order, *_TIES, pl.int_range(pl.len())):
        if not len(tied := np.flatnonzero(np.bincount(group[rows])[group[rows]] > 1)):
            break
        at, least = rows[tied], np.full(group.max() + 1, np.inf)
        tied_books = books if len(at) == books.height else books[at]
        values = tied_books.select(criterion.cast(pl.Float64).fill_null(-np.inf)).to_numpy()[:, 0]
        np.fmin.at(least, group[at], values)
        rows = np.delete(rows, tied[values > least[group[at]]])
    return books[rows[np.argsort(group[rows])]]
