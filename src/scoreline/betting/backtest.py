"""The betting backtest: each bet is decided from the facts known when its price was."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np

from scoreline.betting.books import bookmakers
from scoreline.betting.period import LATE, BacktestPeriod, early_bookmakers, no_offers
from scoreline.betting.plans import Plan, exploratory
from scoreline.betting.record import Record
from scoreline.betting.stakes import Kelly
from scoreline.betting.strategy import Strategy
from scoreline.errors import DataError, SettingError, check_range
from scoreline.evaluation import schedule
from scoreline.evaluation.adapters import model_label
from scoreline.evaluation.fingerprints import digest
from scoreline.evaluation.trials import Where, opened
from scoreline.evaluation.walk import Progress
from scoreline.history import History
from scoreline.history.moments import When
from scoreline.history.schema import BEST
from scoreline.store import database
from scoreline.store.plans import Trial, add_trials

_LONGEST_BREAK = np.timedelta64(200, "D")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BetBacktest(Record):
    """A `Record` of the bets that a plan would have made.

    Attributes
    ----------
    bets : polars.DataFrame
        A row for each bet.
    bankroll : float
        The money before the first bet.
    compound : bool
        Whether the stakes followed the bankroll.
    plan : Plan
        What was tested.
    period : BacktestPeriod
        The offers that the bets were chosen from.
    unfinished : str or None
        Why the data does not cover the whole test period.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> result = sl.bet_backtest("sharp", history)
    >>> result.plan.competitions
    ('Alderland 1',)
    """

    plan: Plan
    period: BacktestPeriod
    unfinished: str | None

    def notes(self) -> list[str]:
        """What was tested, and which prices were passed over.

        Returns
        -------
        list of str
            A line each.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> result = sl.bet_backtest("sharp", history)
        >>> result.notes()[0][:20]
        'sharp on Alderland 1'
        """
        aside = [f"{cause} ({count:,})" for cause, count in self.period.aside.items() if count]
        notes = [str(self.plan), *([f"Passed over: {'; '.join(aside)}."] if aside else [])]
        if BEST in self.plan.strategy.bookmakers:
            notes.append("The market's best price is only an upper bound on what you could get.")
        if self.period.unpriced and self.period.aside[LATE]:
            notes.append(
                "The prices are undated, or dated from kick-off on. Give each its date and time, "
                "in a priced_at column."
            )
        elif self.period.unpriced:
            notes.append(no_offers(self.period.history, self.plan.strategy))
        elif self.absent:
            notes.append(f"No price in this period is from {', '.join(self.absent)}.")
        return notes

    @property
    def absent(self) -> list[str]:
        """The plan's bookmakers that priced nothing."""
        present = bookmakers(self.period.books)
        return [name for name in self.plan.strategy.bookmakers if name not in present]


def bet_backtest(
    model: Any,
    history: History,
    strategy: Strategy | None = None,
    *,
    start: When | None = None,
    end: When | None = None,
    competitions: schedule.Competitions = None,
    bankroll: float = 1000.0,
    progress: Progress | None = None,
    store: Where = None,
) -> BetBacktest:
    """Bet a model at past prices, each bet from what was known then. The run is logged.

    With no dates, the first season is only learned from and the last third are left unseen.

    Parameters
    ----------
    model : Model or str
        A model, its name, or "sharp" for the sharp bookmaker's fair price.
    history : History
        Results and prices, from `read`.
    strategy : Strategy, optional
        Which prices to take, and with what stakes.
    start, end : date or str, optional
        The first and last day of the test.
    competitions : str or list of str, optional
        Those to bet on, by name or code. By default, all.
    bankroll : float
        The money to start with.
    progress : callable, optional
        Is told how many more steps are done, and of how many.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    BetBacktest
        The settled bets, with their return and CLV.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> result = sl.bet_backtest("sharp", history)
    >>> bool((result.bets["edge"] >= 0.04).all())
    True
    """
    plan = exploratory(history, model, strategy, start, end, competitions)
    check_early_prices(history)
    return run_plans([plan], history, bankroll=bankroll, progress=progress, store=store)[0]


def run_plans(
    plans: Sequence[Plan],
    history: History,
    *,
    bankroll: float = 1000.0,
    progress: Progress | None = None,
    store: Where = None,
) -> list[BetBacktest]:
    """Backtest plans, sharing forecasts where they can. Every run is logged."""
    check_range("The bankroll", bankroll, 0, 1e15, above=True)
    schedule.played(history)
    _check_bookmakers(plans, history)
    groups: dict[str, list[int]] = {}
    for n, plan in enumerate(plans):
        s = plan.strategy
        model = plan.model if isinstance(plan.model, str) else id(plan.model)
        common = (model, plan.start, plan.end, s.bookmakers, s.commission, s.max_age, s.lay)
        groups.setdefault(repr(common), []).append(n)
    found: dict[int, BetBacktest] = {}
    tried = []
    for members in groups.values():
        period = BacktestPeriod(history, _widest([plans[n] for n in members]), progress)
        scopes: dict[tuple[str, ...], tuple[list[str], str | None]] = {}
        for n in members:
            plan = plans[n]
            if plan.competitions not in scopes:
                leagues = plan.leagues(history)
                scopes[plan.competitions] = leagues, _unfinished(period, plan, leagues)
            leagues, unfinished = scopes[plan.competitions]
            bets = period.bets(plan, leagues, bankroll)
            compound = isinstance(plan.strategy.stakes, Kelly)
            found[n] = BetBacktest(
                bets, bankroll, compound, plan=plan, period=period, unfinished=unfinished
            )
            tried.append(_trial(found[n], leagues))
    add_trials(opened(store), tried)
    return [found[n] for n in range(len(plans))]


def check_early_prices(history: History) -> None:
    """A run that can make no bet is refused, since logging it would use up its period."""
    if history.prices["closing"].all() and history.other_quotes["closing"].all():
        raise DataError(no_offers(history, Strategy()))


def _check_bookmakers(plans: Sequence[Plan], history: History) -> None:
    """A misspelt name is refused before the run, which would use up the period for nothing."""
    if not any(plan.strategy.bookmakers for plan in plans):
        return
    present = early_bookmakers(history, _widest(plans).strategy)
    for plan in plans if present else ():
        named = plan.strategy.bookmakers
        absent = [name for name in named if name not in present]
        # A registered plan cannot be edited, so it goes on with those that are there.
        if absent and (not plan.name or len(absent) == len(named)):
            raise SettingError(
                f"The data has no early price from {', '.join(absent)}. "
                f"It has: {', '.join(present)}."
            )


def _widest(plans: Sequence[Plan]) -> Plan:
    strategies = [plan.strategy for plan in plans]
    strategy = replace(
        strategies[0],
        markets=tuple(market for s in strategies for market in s.markets),
        threshold=min(s.threshold for s in strategies),
        lay=any(s.lay for s in strategies),
        max_odds=max(s.max_odds for s in strategies),
    )
    leagues = tuple({league for plan in plans for league in plan.competitions})
    return replace(plans[0], competitions=leagues, strategy=strategy)


def _unfinished(period: BacktestPeriod, plan: Plan, leagues: list[str]) -> str | None:
    """Why the data does not cover the period. A verdict on a part could be a selected result."""
    now = database.now()
    if min(period.history.moment or now, now).date() <= plan.end:
        return f"the test period runs until {plan.end}"
    for league in leagues:
        matches = period.matches["date", "status"].filter(period.matches["competition"] == league)
        if (waiting := matches["status"].is_in(["scheduled", "missing"]).sum()) > len(matches) / 50:
            return f"{waiting:,} {league} matches of the test period have no result"
        days = np.insert(np.array([plan.start, plan.end], "M8[D]"), 1, matches["date"].to_numpy())
        for at in np.flatnonzero(np.diff(days) > _LONGEST_BREAK)[:1]:
            return f"the data has no {league} match between {days[at]} and {days[at + 1]}"
        if matches.is_empty():
            return f"the data has no {league} match in the test period"
    return None


def _trial(result: BetBacktest, leagues: list[str]) -> Trial:
    """The log's entry. A run of the same plan that makes other bets is another trial."""
    plan, hash_ = result.plan, result.plan.hash
    label = f"{model_label(plan.model)}: {plan.strategy}"
    if plan.name and (result.unfinished or result.period.unpriced):
        return Trial(hash_, "interim", label, tuple(leagues), plan.start, plan.end, hash_)
    day, odds, clv = (
        result.settled[name].to_physical().to_numpy() for name in ("date", "odds", "clv")
    )
    numbers = np.column_stack([day, odds, np.nan_to_num(clv, nan=-9).round(3) + 0.0])
    bets = sha256(numbers[np.lexsort(numbers.T)].tobytes()).hexdigest()
    return Trial(digest([hash_, bets]), "bets", label, tuple(leagues), plan.start, plan.end, hash_)
