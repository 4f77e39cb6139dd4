"""Checks on a betting backtest: look-ahead, leakage, multiple testing, stale odds and prices."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from scoreline.auditing import closing_leaks, leaks
from scoreline.auditing.evidence import Evidence, Stages
from scoreline.auditing.findings import Finding, check, findings_frame, findings_text, joined
from scoreline.auditing.look_ahead import Probes, look_ahead
from scoreline.auditing.stale_odds import closes_filed_early, stale_odds
from scoreline.betting.plans import Plan, exploratory
from scoreline.betting.significance import false_positives
from scoreline.betting.strategy import Strategy
from scoreline.errors import SettingError
from scoreline.evaluation.schedule import Competitions
from scoreline.evaluation.trials import Where
from scoreline.evaluation.walk import Progress
from scoreline.history import History
from scoreline.history.moments import When

MULTIPLE_TESTING = "Multiple testing"
PRICES = "Prices"


@dataclass(frozen=True)
class Audit:
    """What an audit found.

    Attributes
    ----------
    plan : Plan
        What was audited.
    findings : dict
        For each step, whether it `passed`, its `evidence` and a `remedy`.
    trials : int
        The number of logged trials to correct for.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> sl.audit("sharp", history).findings["Look-ahead"].passed
    True
    """

    plan: Plan
    findings: dict[str, Finding]
    trials: int

    @property
    def passed(self) -> bool:
        """Whether every step passed."""
        return not self.failed

    @property
    def failed(self) -> list[str]:
        """The names of the steps that failed."""
        return [name for name, finding in self.findings.items() if not finding.passed]

    def to_frame(self) -> pl.DataFrame:
        """The findings as a table.

        Returns
        -------
        polars.DataFrame
            A row for each step: `number`, `name`, `passed`, `evidence` and `next`.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(seasons=2, teams=8).history
        >>> sl.audit("sharp", history).to_frame()["name"].to_list()
        ['Look-ahead', 'Leakage', 'Multiple testing', 'Stale odds', 'Prices']
        """
        return findings_frame(self.findings)

    def __repr__(self) -> str:
        verdict = "no leak found" if self.passed else f"FAILED ({', '.join(self.failed).lower()})"
        return f"Audit: {verdict}\n{self.plan}\n\n{findings_text(self.to_frame())}"


def audit(
    model: Any,
    history: History,
    strategy: Strategy | None = None,
    *,
    start: When | None = None,
    end: When | None = None,
    competitions: Competitions = None,
    trained_on: Any = None,
    progress: Progress | None = None,
    store: Where = None,
) -> Audit:
    """Look for look-ahead, leakage, multiple testing, stale odds and wrong prices.

    The run is logged.

    Parameters
    ----------
    model : Model, str, Plan or callable
        A function builds a model from a history. Pass one if you prepare features beforehand, so
        that this step is audited too.
    history : History
        Results and prices, from `read`.
    strategy : Strategy, optional
        Which prices to take, and with what stakes.
    start, end : date or str, optional
        The first and last day of the test.
    competitions : str or list of str, optional
        Those to bet on, by name or code. By default, all.
    trained_on : History or data frame, optional
        The dated matches that a ready-made model has learned from.
    progress : callable, optional
        Is told how many more steps are done, and of how many.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    Audit
        The finding of each step.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> "Look-ahead" in sl.audit("sharp", history).failed
    False
    """
    build = model if callable(model) and not hasattr(model, "fit") else None
    if not isinstance(model, Plan):
        subject = build(history) if build else model
        model = exploratory(history, subject, strategy, start, end, competitions)
    elif strategy or start or end or competitions:
        raise SettingError("A plan has its own strategy, period and competitions.")
    stages = Stages(progress, 2)
    found = examine(Evidence(model, history, store, stages.within, build), trained_on)
    stages.finish(2)
    return found


def examine(evidence: Evidence, trained_on: Any = None) -> Audit:
    leakage = [*leaks.overlaps(evidence, trained_on)]
    if evidence.scores is None:
        ahead = Finding(False, "There are no forecasts to audit.", evidence.bets.notes()[-1])
    else:
        probes = Probes(evidence)
        counts = (look_ahead(Probes(evidence, of)) for of in evidence.count_scores)
        ahead = joined([look_ahead(probes), *counts])
        leakage += [*leaks.leaking_columns(probes), *leaks.too_good(evidence, probes.own_code)]
        if probes.own_model or probes.reads(evidence.history.context):
            leakage += closing_leaks.foreseen_by_model(evidence)
        if evidence.plan.strategy.rule is not None:
            leakage += closing_leaks.foreseen_by_rule(evidence)
    leakage.append(Finding(True, "No result is too good to be true."))
    findings = {
        "Look-ahead": ahead,
        "Leakage": joined(leakage),
        MULTIPLE_TESTING: _multiple_testing(evidence),
        "Stale odds": joined([*stale_odds(evidence)]),
        PRICES: _prices(evidence),
    }
    return Audit(evidence.plan, findings, evidence.standing.trials)


def _prices(evidence: Evidence) -> Finding:
    found = evidence.prices
    if found.faults:
        said = " ".join(map(str, found.faults[:3]))
        return Finding(False, said, "Correct those prices in your file, and run this again.")
    if evidence.sees_prices and (misdated := [*closes_filed_early(evidence)]):
        return joined(misdated)
    return Finding(True, f"{found.books:,} books agree with the sharp price as real ones do.")


def _multiple_testing(evidence: Evidence) -> Finding:
    count, bets = evidence.standing.trials, evidence.bets
    if count == 1:
        return Finding(True, "This is the only trial in the log, so nothing needs correcting.")
    luck = false_positives(count)
    chance = "over 99.9%" if luck.at_least_one > 0.999 else f"{luck.at_least_one:.0%}"
    said = (
        f"The log has {count:,} trials. At 5%, {luck.expected:.1f} false positives are expected, "
        f"with a chance of {chance} for at least one."
    )
    if bets.settled.is_empty():
        return Finding(True, said)
    measures = (bets.clv, bets.returns)
    clv, returns = (measure.corrected(count) for measure in measures)
    claimed = any(measure.low > 0 for measure in measures)
    return check(
        not claimed or clv.low > 0 or returns.low > 0,
        f"{said} Corrected for them, CLV is {clv} and the return {returns}.",
        evidence.standing.new_plan("with these terms"),
    )
