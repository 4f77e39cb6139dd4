"""Checkpoints 8 to 10: the backtest, its audit, and the plan's registration."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from scoreline.auditing.audit import MULTIPLE_TESTING, Audit
from scoreline.auditing.evidence import Evidence
from scoreline.auditing.findings import Finding, check
from scoreline.auditing.preregistration import Preregistration
from scoreline.betting.moments import present
from scoreline.betting.plans import Plan, unreachable

LEAST_BETS, LEAST_DAYS = 100, 30
_OLDEST_EVIDENCE = timedelta(days=550)
REVISED = "An upgrade has changed the model since, which counts as a further trial."


def walk_forward_test(evidence: Evidence, newest: datetime) -> Iterator[Finding]:
    bets, standing = evidence.bets, evidence.standing
    if bets.unfinished:
        running = present(evidence.history).date() <= bets.plan.end
        remedy = f"Run this again after {bets.plan.end}." if running else "Add the missing results."
        yield Finding(False, f"Not finished: {bets.unfinished}.", remedy)
        if running:
            return
    if newest.date() - bets.plan.end > _OLDEST_EVIDENCE and bets.plan.name:
        yield Finding(
            False,
            f"The test ended on {bets.plan.end}, over 18 months before the newest fact.",
            standing.new_plan("on recent seasons"),
        )
    if bets.period.unpriced:
        yield Finding(False, "No bet could be made.", bets.notes()[-1])
        return
    if bets.absent:
        yield Finding(True, bets.notes()[-1])
    count, days = bets.settled.height, bets.returns.days
    figures = f": return {bets.returns}, largest drawdown {bets.drawdown:.1%}" if count else ""
    yield check(
        count >= LEAST_BETS and days >= LEAST_DAYS,
        f"{count:,} bets on {days:,} match days, each decided when its price was known{figures}. "
        f"A verdict needs {LEAST_BETS} bets on {LEAST_DAYS} match days.",
        standing.new_plan("with more leagues or bookmakers"),
    )


def leak_audit(audit: Audit) -> Iterator[Finding]:
    for name, (passed, evidence, remedy) in audit.findings.items():
        if name != MULTIPLE_TESTING:
            yield Finding(passed, f"{name}: {evidence}", remedy)
    yield Finding(True, f"Trials in the log: {audit.trials:,}, for which the verdict corrects.")


def fixed_beforehand(plan: Plan, standing: Preregistration) -> Iterator[Finding]:
    if standing.registered_at is None or standing.registered_hash is None:
        said = "No plan was registered, so the threshold could have been chosen to suit the result."
        yield Finding(
            False,
            said,
            f"Register a plan with `scoreline plan`, starting after {standing.seen_until}.",
        )
        return
    yield Finding(
        True,
        f"A threshold of {plan.strategy.threshold * 100:g}% was registered on "
        f"{standing.registered_at:%Y-%m-%d %H:%M} UTC, with hash {standing.registered_hash[:12]}.",
    )
    if standing.registered_at.date() >= plan.start:
        yield Finding(True, "The test period had begun by then, but no logged run had seen it.")
    if standing.revised:
        yield Finding(True, REVISED)
    if standing.altered:
        yield Finding(
            False,
            f"Altered: {plan.name} has been registered with other terms.",
            standing.new_plan("under another name"),
        )
    if standing.earlier:
        first = standing.earlier[0]
        yield Finding(
            False,
            f"Late: these matches had been looked at before it was registered, first on "
            f"{first.at:%Y-%m-%d %H:%M} UTC. Such trials in the log: {len(standing.earlier):,}.",
            standing.new_plan(),
        )
    if fault := unreachable(plan.strategy):
        yield Finding(False, fault, standing.new_plan("that names them"))
