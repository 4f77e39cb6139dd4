"""The registered plans, listed and compared."""

from collections.abc import Iterator, Sequence
from datetime import date
from shlex import quote

import polars as pl

from scoreline.auditing.preregistration import Preregistration, TrialLog
from scoreline.betting.backtest import run_plans
from scoreline.betting.exchanges import may_be_exchange
from scoreline.betting.plans import Plan, load_plan, upgraded_terms
from scoreline.betting.pricing import SHARP
from scoreline.errors import SettingError
from scoreline.evaluation.backtesting import tuned_until
from scoreline.evaluation.fingerprints import OWN
from scoreline.evaluation.trials import Where
from scoreline.history import History
from scoreline.sources.sheets.odds_formats import known_bookmaker


def plans(store: Where = None) -> pl.DataFrame:
    """Every registered plan, with its hash, time and status.

    Parameters
    ----------
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    polars.DataFrame
        A row for each name. `status` is "fixed beforehand", "late" or "altered".

    Examples
    --------
    >>> import scoreline as sl
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> sl.register(plan)
    >>> sl.plans().select("name", "status", "trials").rows()
    [('homes', 'fixed beforehand', 1)]
    """
    log, rows = TrialLog(store), []
    for name, hash_, terms, at in {entry.name: entry for entry in log.entries}.values():
        standing, model = log.standing(name, upgraded_terms(terms)), terms["model"]
        strategy = terms["strategy"]
        rows.append(
            {
                "name": name,
                "status": standing.status,
                "registered_at": at,
                "hash": hash_,
                "competitions": ", ".join(terms["competitions"]),
                "from": date.fromisoformat(terms["start"]),
                "to": date.fromisoformat(terms["end"]),
                "model": model if model == SHARP else model.get("name", OWN),
                "markets": ", ".join(strategy["markets"]),
                "bookmakers": ", ".join(strategy["bookmakers"]),
                "threshold": float(strategy["threshold"]),
                "trials": standing.trials,
            }
        )
    return pl.DataFrame(rows) if rows else pl.DataFrame(schema=dict.fromkeys(["name"], pl.String))


def compare_plans(
    plans: Sequence[Plan | str], history: History, *, store: Where = None
) -> pl.DataFrame:
    """Backtest several plans, and correct their CLV for all the trials. The runs are logged.

    Parameters
    ----------
    plans : list of Plan or str
        Plans, or their registered names.
    history : History
        Results and prices, from `read`.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    polars.DataFrame
        A row for each plan, with the most significant CLV first.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> sl.compare_plans([plan], history).select("plan", "trials").rows()
    [('homes', 1)]
    """
    given = [plans] if isinstance(plans, Plan | str) else plans
    chosen = [load_plan(plan, store) if isinstance(plan, str) else plan for plan in given]
    if not chosen:
        raise SettingError("Name at least one plan.")
    results = run_plans(chosen, history, store=store)
    periods = {(plan.start, plan.end): plan for plan in chosen}
    counts = {period: Preregistration.of(plan, store).trials for period, plan in periods.items()}
    rows = []
    for result in results:
        trials, clv = max(counts[result.plan.start, result.plan.end], len(chosen)), result.clv
        low = clv.corrected(trials).low
        more = {"z": clv.mean / clv.se, "trials": trials, "corrected_clv_low": low}
        rows.append({"plan": result.plan.name} | result.figures() | more)
    frame = pl.DataFrame(rows).fill_nan(None)
    return frame.sort("z", descending=True, nulls_last=True, maintain_order=True)


def advice(plan: Plan, store: Where) -> Iterator[str]:
    """What would stop a newly registered plan from getting a GO, or else the next step."""
    for name in plan.strategy.bookmakers:
        if not known_bookmaker(name):
            yield f"Check that your data spells a bookmaker {name!r}."
        if may_be_exchange(name) and name not in plan.strategy.commission:
            yield f"{name} may be an exchange. A GO needs --commission {name}=2%, or your own rate."
    standing, tuned = Preregistration.of(plan, store), tuned_until(plan.model)
    seen = max((trial.last for trial in standing.earlier), default=None)
    if seen:
        yield f"It is late, and cannot get a GO: logged runs have seen its matches up to {seen}."
    if standing.altered:
        yield "It is altered, and cannot get a GO. Register these terms under a new name."
    if early := tuned and tuned > plan.start:
        yield f"It cannot get a GO: the model's settings come from matches before {tuned}."
    if not (seen or standing.altered or early):
        yield f"Next: scoreline checklist DATA --plan {quote(plan.name)}"
