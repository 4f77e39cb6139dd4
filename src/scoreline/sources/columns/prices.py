"""A table's prices as books on the three main markets, and as quotes on the rest."""

import polars as pl

from scoreline.history.schema import conform
from scoreline.markets.base import FULL_TIME
from scoreline.sources.batch import RAW_PRICES, RAW_QUOTES, no_prices, no_quotes
from scoreline.sources.columns.bets import SELECTIONS
from scoreline.sources.columns.columns import Columns

_MOMENT = ("closing", "known_at", "pre_match", "local")
_BOOK = ("book", "bookmaker", "of", "period", "market", "line", "lay", *_MOMENT)
_ORDER = ("row", *_BOOK[1:6], "closing", "pre_match", "lay", "selection")


def as_books(quotes: pl.DataFrame, columns: Columns) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The books, and the quotes that are left."""
    if quotes.is_empty():
        return no_prices(), no_quotes()
    quotes = _home_lines(_three_way(quotes), columns)
    pick, odds, market = pl.col("selection"), pl.col("odds"), pl.col("market")
    main = (pl.col("of") == "goals") & (pl.col("period") == FULL_TIME) & ~pl.col("lay")
    # A market of which the table only ever gives one side makes no books.
    both = pick.n_unique().over("of", "period", "market", "lay", "bookmaker", "fixed") > 1
    quotes = quotes.with_columns(
        main=main & market.is_in(list(SELECTIONS)) & (both | (market == "1x2"))
    )
    # The rows of one match may price a selection several times.
    again = pl.int_range(pl.len()).over(*_BOOK, "selection") if (quotes["book"] < 0).any() else 0
    books = (
        quotes.lazy()
        .filter("main")
        .with_columns(
            again=again,
            odds_1=pl.when(pick.is_in(["home", "over"])).then(odds),
            odds_x=pl.when(pick == "draw").then(odds),
            odds_2=pl.when(pick.is_in(["away", "under"])).then(odds),
        )
        .group_by(*_BOOK, "again", maintain_order=True)
        .agg(pl.col("row").min(), pl.col("odds_1", "odds_x", "odds_2").max())
        .collect()
    )
    return _as_batch(books, RAW_PRICES), _as_batch(quotes.filter(~pl.col("main")), RAW_QUOTES)


def _as_batch(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """In an order that does not follow that of the table's columns."""
    if frame.is_empty():
        return schema.to_frame()
    frame = conform(frame.select(*schema), schema).unique(maintain_order=True)
    return frame.sort([name for name in _ORDER if name in schema], maintain_order=True)


def _three_way(quotes: pl.DataFrame) -> pl.DataFrame:
    """A handicap with a price for the draw is not an Asian one."""
    market = pl.col("market")
    if not (quotes["market"] == "european-handicap").any():
        return quotes
    draws = (market == "european-handicap") & (pl.col("selection") == "draw")
    keys = [*(key for key in _BOOK if key not in ("market", "line")), pl.col("line").abs()]
    sides = ((market == "european-handicap") & ~draws).any().over(keys)
    three_way = (market == "handicap") & draws.any().over(keys) & ~sides
    return quotes.with_columns(
        market=pl.when(three_way).then(pl.lit("european-handicap")).otherwise(market)
    )


def _home_lines(quotes: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """An away price may have its own handicap or the home side's. The books' sums tell which."""
    for market in quotes.filter("either")["market"].unique().sort():
        mine = pl.col("market") == market
        line = pl.when(mine & pl.col("either")).then(0.0 - pl.col("line")).otherwise("line")
        turned = quotes.with_columns(line=line)
        as_given, as_turned = (_sound_books(one.filter(mine)) for one in (quotes, turned))
        if as_given == as_turned > 0 and quotes.filter(mine)["line"].abs().max():
            columns.stop(
                "the prices do not show whether each handicap is the home side's or the "
                "selection's own. Give the home side's in a column named handicap_line."
            )
        quotes = quotes if as_given > as_turned else turned
    return quotes


def _sound_books(quotes: pl.DataFrame) -> int:
    books = quotes.group_by(_BOOK).agg(pl.len(), total=(1 / pl.col("odds")).sum())
    return books.filter(pl.col("len") > 1, pl.col("total").is_between(0.98, 1.25)).height
