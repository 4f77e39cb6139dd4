"""Eleven checkpoints, and the verdict. No option relaxes any of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from scoreline.auditing.audit import PRICES, Audit, examine
from scoreline.auditing.edge import NO_EDGE, Objection, go_or_no_go, objections
from scoreline.auditing.evidence import Evidence, Stages
from scoreline.auditing.findings import Finding, findings_frame, findings_text, joined
from scoreline.auditing.model_checks import ADD_EARLIER, ModelChecks
from scoreline.auditing.plan_checks import (
    LEAST_BETS,
    REVISED,
    fixed_beforehand,
    leak_audit,
    walk_forward_test,
)
from scoreline.auditing.preregistration import Preregistration
from scoreline.betting.backtest import BetBacktest
from scoreline.betting.moments import present
from scoreline.betting.plans import Plan, exploratory, load_plan
from scoreline.betting.significance import Mean
from scoreline.display.notebook import notebook_table
from scoreline.errors import ConvergenceError, DataError, SettingError
from scoreline.evaluation.scorecard import Backtest
from scoreline.evaluation.trials import Where
from scoreline.evaluation.walk import Progress
from scoreline.history import History

GO, NO_BET = "GO", "NO BET"
_LAST = "Go or no-go"
CAN_LOSE = "Bets can lose money even with an edge, and an edge can end."


@dataclass(frozen=True, eq=False)
class Checklist:
    """The verdict, and its evidence. A frame is empty where its checkpoint could not run.

    Attributes
    ----------
    plan : Plan
        What was judged.
    checkpoints : polars.DataFrame
        `number`, `name`, `passed`, `evidence` and `next`.
    standing : Preregistration
        The plan's `status`, and the `trials` to correct for.
    averages, ratings, decay : polars.DataFrame
        The evidence of checkpoints 2, 3 and 4.
    scores : Backtest or None
        The forecasts behind the bets.
    bets : BetBacktest
        The bets of the test period.
    audit : Audit
        The evidence of checkpoint 9.
    as_of : datetime
        The moment for which the verdict holds.
    reason : str
        Why the verdict is what it is, in a clause.
    cause : str
        The evidence that decided it.
    next_step : str
        What to do now.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> sl.checklist(history, plan).verdict
    'NO BET'
    """

    plan: Plan
    checkpoints: pl.DataFrame
    standing: Preregistration
    averages: pl.DataFrame
    ratings: pl.DataFrame
    decay: pl.DataFrame
    scores: Backtest | None
    bets: BetBacktest
    audit: Audit
    as_of: datetime
    reason: str
    cause: str
    next_step: str

    @property
    def go(self) -> bool:
        """Whether every checkpoint passed."""
        return bool(self.checkpoints["passed"].all())

    @property
    def verdict(self) -> str:
        """GO or NO BET."""
        return GO if self.go else NO_BET

    @property
    def clv(self) -> Mean:
        """Corrected for the trials in the log."""
        return self.bets.clv.corrected(self.standing.trials)

    @property
    def headline(self) -> str:
        """The verdict, its reason, the return and CLV, and the day for which it holds."""
        return f"{self.verdict}: {self.reason}. {self.figures}"

    @property
    def figures(self) -> str:
        """The return and CLV at the plan's own stakes, in a sentence."""
        bets, then = self.bets, f"As of {self.as_of:%Y-%m-%d}"
        if bets.settled.is_empty():
            return f"{then}, the test has no settled bet."
        return (
            f"{then}, {bets.settled.height:,} bets at the plan's stakes have a return of "
            f"{bets.returns} and a CLV of {self.clv}."
        )

    def __repr__(self) -> str:
        title = f"Plan {self.plan.name}" if self.plan.name else "No plan"
        lead = [self.headline, self.cause, f"Next: {self.next_step}", f"{title}: {self.plan}"]
        return "\n".join([*lead, "", findings_text(self.checkpoints)])

    def _repr_html_(self) -> str:
        notes = [self.headline, self.cause, f"Next: {self.next_step}", str(self.plan)]
        marks = {"passed": lambda passed: "pass" if passed else "FAIL"}
        return notebook_table(self.checkpoints, notes, marks)


def checklist(
    history: History,
    plan: Plan | str | None = None,
    *,
    checked_at: datetime | None = None,
    progress: Progress | None = None,
    store: Where = None,
) -> Checklist:
    """Run a plan through the eleven checkpoints, and say GO or NO BET. The run is logged.

    Parameters
    ----------
    history : History
        Results and prices, from `read`.
    plan : Plan or str, optional
        A plan or its registered name. Without one, the verdict is NO BET.
    checked_at : datetime, optional
        When the data was last downloaded. If that was recent and results are missing, the next step
        is another source.
    progress : callable, optional
        Is told how many more steps are done, and of how many.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    Checklist
        The verdict and its evidence.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> sl.register(plan)
    >>> sl.checklist(history, "homes").checkpoints.height
    11
    """
    if not isinstance(history, History):
        raise SettingError("A checklist takes a History from scoreline.read, and then the plan.")
    if not isinstance(plan, Plan):
        plan = exploratory(history) if plan is None else load_plan(plan, store)
    stages = Stages(progress, 12)
    evidence = Evidence(plan, history, store, stages.within)
    base, audit = ModelChecks(evidence, checked_at), examine(evidence)
    stages.finish(2)
    steps: dict[str, Callable[[], Iterable[Finding]]] = {
        "Data": base.data,
        "League averages": base.league_averages,
        "Attack and defence": base.strengths,
        "Time decay": base.time_decay,
        "Low scores": base.low_scores,
        "Expected goals": base.expected_goals,
        "Calibration": base.calibration,
        "Walk-forward backtest": lambda: walk_forward_test(evidence, base.newest),
        "Leak audit": lambda: leak_audit(audit),
        "Fixed beforehand": lambda: fixed_beforehand(plan, evidence.standing),
    }
    findings = {}
    for name, step in steps.items():
        findings[name] = _attempted(step)
        stages.finish()
    against = [*objections(evidence)] if evidence.bets.shortfall.days > 1 else []
    findings[_LAST] = go_or_no_go(evidence, against, all(f.passed for f in findings.values()))
    return Checklist(
        plan,
        findings_frame(findings),
        evidence.standing,
        base.averages,
        base.computed("ratings"),
        base.computed("decay"),
        evidence.scores,
        evidence.bets,
        audit,
        present(history),
        *_summary(evidence, findings, against, audit),
    )


def _attempted(step: Callable[[], Iterable[Finding]]) -> Finding:
    try:
        return joined([*step()])
    except (DataError, ConvergenceError) as error:
        return Finding(False, str(error), ADD_EARLIER)


def _summary(
    evidence: Evidence, findings: dict[str, Finding], against: list[Objection], audit: Audit
) -> tuple[str, str, str]:
    """The reason for the verdict, the evidence that decided it, and the one step to take next."""
    bets, last = evidence.bets, findings[_LAST]
    revised = f" {REVISED}" * evidence.standing.revised
    if last.passed:
        return "every checkpoint passed", CAN_LOSE + revised, last.remedy
    failed = {
        f"{number} ({name.lower()})": finding
        for number, (name, finding) in enumerate(findings.items(), 1)
        if not finding.passed and name != _LAST
    }
    if not failed:
        reason, cause, remedy = against[0] if against else (NO_EDGE, last.evidence, last.remedy)
        return reason, cause + revised, remedy
    reason = f"checkpoint{'s' * (len(failed) > 1)} {', '.join(failed)} failed"
    # If the plan must be replaced, that comes before any change to the files.
    first = min(failed.values(), key=lambda finding: not finding.remedy.startswith("Register"))
    if bets.period.unpriced:  # most checkpoints fail for that cause alone
        causes = ("Fixed beforehand", "Walk-forward backtest")
        first = next(findings[name] for name in causes if not findings[name].passed)
    if not audit.findings[PRICES].passed:
        first = audit.findings[PRICES]
    elif against:
        reason += f", and {against[0].reason}"
        if not bets.unfinished and bets.settled.height >= LEAST_BETS:
            return reason, first.evidence + revised, against[0].remedy
    return reason, first.evidence + revised, first.remedy
