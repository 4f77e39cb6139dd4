"""The coming fixtures' prices, checked for age and against the market."""

from datetime import timedelta
from itertools import product

import polars as pl

from scoreline.auditing.price_check import check_current
from scoreline.betting.books import Books, early_books
from scoreline.betting.moments import KICKOFF, present
from scoreline.betting.offers import Offers, best_offers
from scoreline.betting.pricing import PricedOffers
from scoreline.betting.selections import distinct_selections
from scoreline.betting.strategy import Strategy
from scoreline.evaluation.schedule import Competitions
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.history.schema import MOMENT, SIDES
from scoreline.markets.catalogue import MarketName

_MARKET = ("match_id", *MarketName._fields, "lay")


class CurrentPrices:
    """As of a history's moment, or else now. With `match`, only that pair's next fixture.

    `offers` has the best usable price of each selection, and in a market with none, a `stale` or
    `doubtful` one. `outlying` counts the prices that were passed over for the next best.
    """

    def __init__(
        self,
        history: History,
        strategy: Strategy,
        competitions: Competitions = None,
        match: tuple[str, str] | None = None,
    ) -> None:
        self.strategy, self.now = strategy, present(history)
        later = (history.matches["known_at"] > self.now).any()
        self.known = history.as_of(self.now) if later else history
        self.fixtures = coming(self.known, competitions)
        if match:
            self.fixtures = self.fixtures.filter(home=match[0], away=match[1]).head(1)
        self.check = check_current(self.known, self.fixtures, strategy)
        books = self._marked_books()
        (self.offers, self.outlying), *worse = (
            self._best(books, *flags) for flags in product((False, True), repeat=2)
        )
        for frame, _ in worse:
            more = frame.join(self.offers, on=_MARKET, how="anti", maintain_order="left")
            self.offers = self.offers.vstack(more)

    def by_sharp(self) -> PricedOffers:
        return PricedOffers.by_sharp(self.offers, self.fixtures, self.known, self.strategy.max_age)

    def trusted(self) -> tuple[pl.DataFrame, list[str]]:
        """The usable offers that the scores settle, and notes on those set aside."""
        offers = self.offers.with_columns(self.by_sharp().offers["outlying"].fill_null(False))
        counts = {
            "stale prices": offers["stale"].sum(),
            "prices that disagree with the market": offers["doubtful"].sum(),
            "outlying prices": self.outlying + offers["outlying"].sum(),
        }
        aside = ", ".join(f"{name} ({count:,})" for name, count in counts.items() if count)
        notes = [*[f"Set aside: {aside}."] * bool(aside), *map(str, self.check.faults)]
        offers = offers.filter(~pl.any_horizontal("stale", "doubtful", "outlying"))
        selections, which = distinct_selections(offers)
        by_scores = [selection.to_market().settles_from_scores for selection in selections]
        offers = offers.filter(pl.Series(by_scores, dtype=pl.Boolean).gather(which))
        return offers.sort("match_id", "place", "line"), notes

    def _marked_books(self) -> list[Books]:
        """Each bookmaker's latest books. A newer book withdraws all its older lines.

        One is stale once it is older than the strategy allows, once either side has played since,
        or once its match has begun.
        """
        results, now, known_at = self.known.results.frame, self.now, pl.col("known_at")
        played = pl.concat([results.select("known_at", team=side) for side in SIDES])
        last = dict(played.group_by("team").agg(known_at.max()).rows())
        sides = pl.col(SIDES).replace_strict(last, default=None, return_dtype=MOMENT)
        matches = self.fixtures.select("match_id", _news=pl.max_horizontal(sides), _off=KICKOFF)
        fresh = (known_at >= now - timedelta(hours=self.strategy.max_age)) & (pl.col("_off") > now)
        fresh &= (known_at >= pl.col("_news")).fill_null(True)
        marked = []
        for books in early_books(self.known, self.fixtures, self.strategy, known_at <= now):
            frame = books.frame.join(matches, on="match_id", maintain_order="left")
            frame = frame.filter(known_at == known_at.max().over("match_id", "bookmaker"))
            doubtful = self.check.suspect(books.name, frame)
            marked.append(books.having(frame.with_columns(stale=~fresh, doubtful=doubtful)))
        return marked

    def _best(self, markets: list[Books], stale: bool, doubtful: bool) -> Offers:
        moment = pl.col("known_at").max().over("match_id") if stale else pl.lit(self.now, MOMENT)
        flags = {"stale": stale, "doubtful": doubtful}
        some = (b.having(b.frame.filter(**flags).with_columns(moment=moment)) for b in markets)
        frame, outlying = best_offers(some, self.strategy)
        return Offers(frame.with_columns(**flags), outlying)
