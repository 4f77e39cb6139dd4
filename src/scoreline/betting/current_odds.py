"""The current odds of coming fixtures."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import product, starmap

import polars as pl

from scoreline.betting.books import Books, early_books
from scoreline.betting.moments import KICKOFF
from scoreline.betting.offers import Offers, best_offers
from scoreline.betting.strategy import Strategy
from scoreline.history import History
from scoreline.history.schema import MOMENT
from scoreline.markets.catalogue import MarketName

_MARKET = ("match_id", *MarketName._fields, "lay")


def current_offers(
    history: History,
    fixtures: pl.DataFrame,
    strategy: Strategy,
    now: datetime,
    suspect: Callable[[MarketName, pl.DataFrame], pl.Series],
) -> Offers:
    """The best usable price of each selection; in a market with none, a `stale` or `doubtful` one.

    A quote is stale once it is older than the strategy allows, once either side has played
    since, or once its match has begun. A bookmaker's newer book withdraws all its older lines.
    `suspect` marks the books that cannot be trusted.
    """
    results = history.results.frame
    played = pl.concat([results.select("known_at", team=side) for side in ("home", "away")])
    last = dict(played.group_by("team").agg(pl.col("known_at").max()).rows())
    sides = (
        pl.col(s).replace_strict(last, default=None, return_dtype=MOMENT) for s in ("home", "away")
    )
    matches = fixtures.select("match_id", _news=pl.max_horizontal(sides), _off=KICKOFF)
    known_at = pl.col("known_at")
    fresh = (known_at >= now - timedelta(hours=strategy.max_age)) & (pl.col("_off") > now)
    fresh &= (known_at >= pl.col("_news")).fill_null(True)

    def marked(books: Books) -> Books:
        frame = books.frame.join(matches, on="match_id", maintain_order="left")
        frame = frame.filter(known_at == known_at.max().over("match_id", "bookmaker"))
        return books.having(frame.with_columns(stale=~fresh, doubtful=suspect(books.name, frame)))

    markets = [*map(marked, early_books(history, fixtures, strategy, known_at <= now))]

    def best(stale: bool, doubtful: bool) -> Offers:
        moment = known_at.max().over("match_id") if stale else pl.lit(now, MOMENT)
        flags = {"stale": stale, "doubtful": doubtful}
        some = (b.having(b.frame.filter(**flags).with_columns(moment=moment)) for b in markets)
        frame, outlying = best_offers(some, strategy)
        return Offers(frame.with_columns(**flags), outlying)

    (offers, outlying), *worse = starmap(best, product((False, True), repeat=2))
    for frame, _ in worse:
        offers = offers.vstack(frame.join(offers, on=_MARKET, how="anti", maintain_order="left"))
    return Offers(offers, outlying)
