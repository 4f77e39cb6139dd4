"""The coming fixtures' prices against a forecast. Only a plan with a GO turns one into a tip."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

import polars as pl

from scoreline.analysis import recording, tips
from scoreline.analysis.current_prices import CurrentPrices
from scoreline.analysis.value_forecasts import priced_offers, team_news
from scoreline.auditing.checklist import CAN_LOSE, NO_BET, Checklist, checklist
from scoreline.auditing.freshness import stale_leagues
from scoreline.betting.count_models import suited
from scoreline.betting.ledger.sheets.importing import Added
from scoreline.betting.ledger.slips import Match
from scoreline.betting.offers import worst_price
from scoreline.betting.plans import DEFAULT_MODEL, Plan, forecaster, load_plan
from scoreline.betting.selections import MARKET_NAME
from scoreline.betting.strategy import EVERY_PRICE, Strategy, as_strategy
from scoreline.errors import check_range
from scoreline.evaluation.schedule import Competitions
from scoreline.evaluation.trials import Where, opened
from scoreline.evaluation.walk import Progress
from scoreline.history import History
from scoreline.history.lookup import check_history
from scoreline.odds.books import SHARP_BOOKS

BET = "BET"
_COLUMNS = (
    *("date", "competition", "home", "away", "market", "selection", "line", "fair_odds"),
    *("bookmaker", "odds", "priced_at", "edge", "lowest_odds", "stake", "verdict", "reason"),
    *("of", "period", "lay", "highest_odds", "liability", "ref"),
)


@dataclass(frozen=True, eq=False)
class Value:
    """The coming fixtures' prices against a forecast.

    Attributes
    ----------
    rows : polars.DataFrame
        One for each selection. `stake` is null unless its `verdict` is BET. `ref` names the row
        for `record`.
    refusal : str or None
        Why no row can be a tip.
    checklist : Checklist or None
        The plan's.
    notes : tuple of str
        What was passed over, and what the forecast rests on.
    as_of : datetime
        The moment of the prices.
    next_step : str
        What to do now.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> sl.value(history.as_of("2022-09-02T18:00"), "sharp").headline
    'NO BET: no plan has a GO, as of 2022-09-02 18:00 UTC.'
    """

    rows: pl.DataFrame
    refusal: str | None
    checklist: Checklist | None
    notes: tuple[str, ...]
    as_of: datetime
    next_step: str
    _record: Callable[[recording.Chosen, bool], Added] = field(repr=False)

    @property
    def tips(self) -> pl.DataFrame:
        """The rows whose verdict is BET."""
        return self.rows.filter(pl.col("verdict") == BET)

    @property
    def headline(self) -> str:
        """The verdict, its reason and its moment."""
        then = f"as of {self.as_of:%Y-%m-%d %H:%M} UTC"
        if self.refusal or self.checklist is None:
            return f"{NO_BET}: {self.refusal}, {then}."
        count = "1 bet qualifies" if self.tips.height == 1 else f"{self.tips.height} bets qualify"
        return f"GO for plan {self.checklist.plan.name}: {count}, {then}. {CAN_LOSE}"

    def record(self, chosen: recording.Chosen = recording.TIPS, *, paper: bool = False) -> Added:
        """Put rows in your record of bets. One that is there at the same price is not added again.

        Parameters
        ----------
        chosen : str, list of str or dict
            "tips" for every BET row, rows' `ref`, or a stake for each `ref`. A NO BET row needs
            a stake.
        paper : bool
            No money was staked.

        Returns
        -------
        Added
            The new bets' numbers.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> found = sl.value(history.as_of("2022-09-02T18:00"), "sharp")
        >>> found.record({found.rows["ref"][0]: 10})
        Added 1 bet.
        """
        return self._record(chosen, paper)

    def __repr__(self) -> str:
        rows = self.tips if self.tips.height else self.rows
        return f"{self.headline}\nNext: {self.next_step}\n{rows}"


def value(
    history: History,
    model: Any = None,
    strategy: Strategy | None = None,
    *,
    plan: Plan | str | None = None,
    competitions: Competitions = None,
    attack: Mapping[str, float] | None = None,
    defence: Mapping[str, float] | None = None,
    bankroll: float = 1000.0,
    checked_at: datetime | None = None,
    progress: Progress | None = None,
    store: Where = None,
) -> Value:
    """Price every coming fixture that has odds, as of the history's moment or else now.

    Parameters
    ----------
    history : History
        Results and prices, from `read`.
    model : Model or str, optional
        A model, its name, or "sharp". By default, the plan's or else the blend.
    strategy : Strategy, optional
        By default, the plan's; or else every price of every market.
    plan : Plan or str, optional
        Its checklist is run afresh. Only with a GO are there tips.
    competitions : str or list of str, optional
        Those to show. By default, the plan's or else all.
    attack, defence : dict, optional
        Team news, as in `Fit.adjust`: `{"Arsenal": -0.1}`. No plan has tested it, so it voids a GO.
    bankroll : float
        What the stakes are a share of, the money on open bets included.
    checked_at : datetime, optional
        When the data was last downloaded. If that was recent and results are missing, the next step
        is another source.
    progress : callable, optional
        Is told how many more steps are done, and of how many.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    Value
        The rows, the tips and the verdict.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> found = sl.value(history.as_of("2022-09-02T18:00"), "sharp")
    >>> found.rows["verdict"].unique().to_list()
    ['NO BET']
    """
    check_range("The bankroll", bankroll, 0, 1e15, above=True)
    check_history(history)
    plan = load_plan(plan, store) if isinstance(plan, str) else plan
    model = forecaster(model or (plan.model if plan else DEFAULT_MODEL))
    strategy = suited(as_strategy(strategy or (plan.strategy if plan else EVERY_PRICE)), model)
    prices = CurrentPrices(history, strategy, competitions or (plan.competitions if plan else None))
    now, known, fixtures, faults = prices.now, prices.known, prices.fixtures, prices.check.faults
    news = team_news(known, model, attack=attack or {}, defence=defence or {})
    priced, notes = priced_offers(prices, model, news)
    verdict = None
    refusal: str | None = "no plan has a GO"
    brief, step = "no plan", "Register one with `scoreline plan`, then pass it with --plan."
    if plan and replace(plan, model=model, strategy=strategy).hash != plan.hash:
        refusal, brief = f"these settings differ from those of plan {plan.name}", "not the plan"
        step = "Drop the options that change the plan."
    elif plan and news:
        refusal, brief = f"plan {plan.name} was tested without team news", "not the plan"
        step = "Drop the team news, or record a row with a stake of your own."
    elif plan:
        verdict = checklist(history, plan, checked_at=checked_at, progress=progress, store=store)
        refusal = None if verdict.go else f"plan {plan.name} has no GO, as {verdict.reason}"
        brief = "the plan has no GO"
        step = "Place the bets, and add --record tips." if verdict.go else verdict.next_step
    rows = priced.offers.join(fixtures.select("match_id", *Match._fields), on="match_id")
    rows = rows.sort("date", "competition", "home", "match_id", "place", "line")
    # Every edge in a market rests on the sharp book, so a fault in that book spoils them all.
    spoiled = [str(fault.market) for fault in faults if fault.bookmaker in SHARP_BOOKS]
    rows = rows.with_columns(
        circular=tips.circular(rows, known, model),
        doubtful=pl.col("doubtful") | MARKET_NAME.is_in(spoiled),
    )
    notes += map(str, faults)
    if count := rows["circular"].sum():
        notes.append(
            f"For {count:,} prices the comparison is circular: the forecast rests on that same "
            "bookmaker's price. Add another bookmaker's odds, or use --model dynamic."
        )
    leagues = [] if isinstance(model, str) else fixtures["competition"].unique().sort().to_list()
    stale = stale_leagues(known, leagues, now)
    notes += map(str, stale)
    last = tips.untested(verdict) if verdict and not refusal else pl.lit(brief)
    against = tips.reasons(strategy, [league.competition for league in stale])
    rows = rows.with_columns(reason=pl.coalesce(*against, last))
    placed = tips.open_bets(opened(store), known, now)
    if placed.height and not refusal:
        notes.append(f"The stakes allow for {placed['liability'].sum():,.2f} on your open bets.")
    rows = tips.staked(rows, priced, strategy, known.as_of(now), bankroll, placed)
    rows = rows.with_columns(
        edge=pl.when(~pl.col("doubtful")).then("edge"),
        lowest_odds=pl.when(~pl.col("lay")).then(worst_price(strategy.threshold)),
        highest_odds=pl.when("lay").then(worst_price(strategy.threshold)),
        verdict=pl.when(pl.col("stake").is_null()).then(pl.lit(NO_BET)).otherwise(pl.lit(BET)),
    )
    order = "date", "competition", "home", "away", pl.col("place").min().over(MARKET_NAME, "lay")
    rows = rows.sort(*order, pl.col("line").abs(), "place", "line")
    rows = rows.with_columns(recording.references(rows))

    record = partial(recording.record, rows, history, opened(store))
    return Value(rows.select(_COLUMNS), refusal, verdict, tuple(notes), now, step, record)
