"""Past prices, each beside the forecast of its own moment, and the bets that a plan takes."""

from collections import Counter
from functools import cached_property

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.betting.bankroll import staked
from scoreline.betting.books import Books, early_books
from scoreline.betting.fair import sharp_forecast, with_close
from scoreline.betting.moments import KICKOFF
from scoreline.betting.offers import best_offers
from scoreline.betting.plans import Plan
from scoreline.betting.pricing import Forecasts, PricedOffers, match_moments
from scoreline.betting.selections import BET, by_market
from scoreline.betting.settlement import settle, stake_risking, with_profit
from scoreline.betting.strategy import Strategy
from scoreline.evaluation import schedule
from scoreline.evaluation.counted import forecastable
from scoreline.evaluation.walk import Progress, walk_forward
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import GOALS, count_of
from scoreline.history.labels import distinct_rows
from scoreline.history.schema import MOMENT
from scoreline.markets.catalogue import MarketName
from scoreline.models.base import Model

NAMED = ("date", "competition", "season", "home", "away")
# All that a rule sees of an offer.
OFFER = (
    *("match_id", *NAMED, "moment", *BET, "bookmaker", "odds"),
    *("commission", "p_win", "p_lose", "fair_odds", "edge"),
)
LATE = "books from kick-off or later"
_INNER = ("row", "outlying", "priced_at", "place")


class BacktestPeriod:
    """Every offer of a period, priced at its own moment. Several plans may share one."""

    def __init__(self, history: History, plan: Plan, progress: Progress | None = None) -> None:
        self.history, self._plan, strategy = history, plan, plan.strategy
        self.matches = matches = history.matches.filter(
            pl.col("competition").is_in(plan.leagues(history)),
            pl.col("date").is_between(plan.start, plan.end),
        )
        self.books, late = _before_kickoff(history, matches, strategy)
        offers, outlying = best_offers(self.books, strategy)
        self.aside = Counter({"outlying prices": outlying, LATE: late})

        def forecaster(model: Model, asked: pl.DataFrame) -> tuple[Bools, Forecast | None]:
            able = forecastable(count_of(model), history, asked, schedule.micros(asked["moment"]))
            if not able.any():
                return able, None
            asked, told = asked.filter(able), progress if model is plan.model else None
            return able, walk_forward(model, history, asked, asked["moment"], progress=told)

        if isinstance(plan.model, str):
            priced = PricedOffers.by_sharp(
                offers, matches, history, strategy.max_age, strategy.threshold
            )
            self.aside["prices with no fresh sharp book"] = priced.offers["edge"].null_count()
        else:
            priced = PricedOffers.by_model(offers, matches, plan.model, forecaster)
            self.aside["prices with no earlier results"] = priced.unforecast
        self.aside["outlying prices"] += int(priced.offers["outlying"].sum())
        self.priced = priced
        wanted = priced.offers.filter(strategy.wants(), ~pl.col("outlying"))
        wanted = wanted.join(matches.select("match_id", *NAMED), on="match_id")
        self.offers = wanted.sort("moment", "match_id", "place", "edge", "line")

    @property
    def unpriced(self) -> bool:
        """Whether the period has no usable price at all."""
        return self.priced.offers.is_empty()

    @cached_property
    def forecasts(self) -> dict[str, Forecasts]:
        """By count, whether or not they led to a bet."""
        if not isinstance(self._plan.model, str):
            return self.priced.forecasts
        asked = match_moments(self.priced.offers, self.matches)[0]
        able, forecast = sharp_forecast(self.history, asked, self._plan.strategy.max_age)
        return {GOALS: Forecasts(self._plan.model, asked.filter(able), forecast)}

    @property
    def asked(self) -> pl.DataFrame:
        """The match and `moment` of each forecast of goals."""
        none = self.matches.clear().with_columns(moment=pl.lit(None, MOMENT))
        return self.forecasts[GOALS].asked if GOALS in self.forecasts else none

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """The offers with their results and CLV. Nothing that decides a bet reads these."""
        first = self.matches.select("match_id", "first_date")
        offers = self.offers.join(first, on="match_id", how="left", maintain_order="left")
        # A price from before a postponed match's first date was for that date.
        for_first = pl.col("moment").dt.date() <= pl.col("first_date")
        offers = offers.with_columns(
            due_on=pl.when(for_first).then("first_date"), due_at=pl.lit(None, MOMENT)
        )
        return with_close(settle(offers.drop("first_date"), self.history), self.history)

    def allowed(self, strategy: Strategy, offers: pl.DataFrame) -> Bools:
        """A rule's answers for offers in order of moment. It is handed only what was known."""
        moments = offers.select(OFFER).partition_by("moment", maintain_order=True, as_dict=True)
        answers = [strategy.allows(self.history.as_of(at), o) for (at,), o in moments.items()]
        return np.concatenate([np.zeros(0, bool), *answers])

    @cached_property
    def _selections(self) -> tuple[Ints, Ints]:
        """For each offer, a number for its selection, and its moment."""
        selection = distinct_rows(self.offers.select("match_id", "place"))[1]
        return selection, schedule.micros(self.offers["moment"])

    @cached_property
    def _markets(self) -> dict[MarketName, Ints]:
        return by_market(self.offers)

    def bets(self, plan: Plan, leagues: list[str], bankroll: float) -> pl.DataFrame:
        strategy = plan.strategy
        wanted = strategy.wants() & pl.col("competition").is_in(leagues)
        taken = np.zeros(self.offers.height, bool)
        for name, rows in self._markets.items():
            taken[rows] = strategy.takes(name, False)
        at = np.flatnonzero(taken & self.offers.select(wanted).to_series().to_numpy())
        if strategy.rule is not None:
            at = at[self.allowed(strategy, self.offers[at])]
        # Of one selection's lines at a moment, the last has the most edge.
        selection, moment = (values[at] for values in self._selections)
        last = (np.diff(selection, append=-1) != 0) | (np.diff(moment, append=-1) != 0)
        first = np.sort(np.unique(selection[last], return_index=True)[1])
        bets = self.outcomes[at[last][first]]
        stakes = staked(bets, self.priced, strategy.stakes, bankroll)
        names = dict.fromkeys([*OFFER, *(name for name in bets.columns if name not in _INNER)])
        bets = pl.DataFrame([*map(bets.get_column, names), pl.Series("liability", stakes)])
        bets = bets if stakes.all() else bets.filter(stakes > 0)
        return with_profit(bets.with_columns(stake=stake_risking(pl.col("liability"))))


def early_bookmakers(history: History, strategy: Strategy, *which: pl.Expr) -> list[str]:
    """Those with a price before the close, among the kinds of price that a strategy reads."""
    frames = [history.prices] if strategy.main_only else [history.prices, history.other_quotes]
    early = (frame.filter(~pl.col("closing"), *which)["bookmaker"].unique() for frame in frames)
    return sorted({name for names in early for name in names})


def no_offers(history: History, strategy: Strategy, *which: pl.Expr) -> str:
    if not (early := early_bookmakers(history, strategy, *which)):
        closes = history.prices.filter("closing", *which).height
        held = "only closing prices, which nobody knows in time" if closes else "no prices"
        return f"The data has {held}. Add a file with odds from before kick-off."
    wanted = ", ".join(strategy.bookmakers) or "a real bookmaker"
    return (
        f"These matches have no usable price from {wanted} in the chosen markets. "
        f"The data has: {', '.join(early)}."
    )


def _before_kickoff(
    history: History, matches: pl.DataFrame, strategy: Strategy
) -> tuple[list[Books], int]:
    """The books from before kick-off, and the number of later ones at usable bookmakers."""
    kickoffs = matches.select(pl.min_horizontal(KICKOFF, "known_at"))
    off = np.zeros(matches["match_id"].to_numpy().max(initial=0) + 1, np.int64)
    off[matches["match_id"].to_numpy()] = schedule.micros(kickoffs.to_series())
    found, late = [], 0
    for books in early_books(history, matches, strategy):
        frame = books.frame
        if not books.settled_by_results:
            continue
        before = schedule.micros(frame["known_at"]) < off[frame["match_id"].to_numpy()]
        frame = frame if before.all() else frame.filter(before)
        found.append(books.having(frame.with_columns(moment="known_at")))
        names = books.frame["bookmaker"].filter(~before)
        late += int(names.is_in([*strategy.within_reach(names.unique().to_list())]).sum())
    return found, late
