"""The coming fixtures' prices, checked for age and against the market."""

import polars as pl

from scoreline.auditing.price_check import check_current
from scoreline.betting.current_odds import current_offers
from scoreline.betting.moments import present
from scoreline.betting.pricing import PricedOffers
from scoreline.betting.selections import distinct_selections
from scoreline.betting.strategy import Strategy
from scoreline.evaluation.schedule import Competitions
from scoreline.history import History
from scoreline.history.coming import coming


class CurrentPrices:
    """As of a history's moment, or else now. With `match`, only that pair's next fixture."""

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
        self.offers, self.outlying = current_offers(
            self.known, self.fixtures, strategy, self.now, self.check.suspect
        )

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
