"""Whether a plan was fixed beforehand, and the number of trials to correct for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from scoreline.betting.plans import Plan, same_choices
from scoreline.evaluation.fingerprints import digest
from scoreline.evaluation.trials import Where, logged, opened
from scoreline.store.plans import Trial, registrations
from scoreline.teams import fold


@dataclass(frozen=True)
class Preregistration:
    """A plan's registration, and the logged runs that bear on it."""

    registered_at: datetime | None
    altered: bool
    revised: bool  # an upgrade has changed its model since
    earlier: list[Trial]  # runs on its matches from before it was registered
    trials: int  # to correct for, this one included
    seen_until: date  # the last day of its period, or of any logged run on its competitions
    registered_hash: str | None  # an upgrade that changes the model changes the plan's own

    @classmethod
    def of(cls, plan: Plan, store: Where, leagues: Sequence[str] = ()) -> "Preregistration":
        """`leagues` are the data's names for the plan's competitions."""
        return TrialLog(store).standing(plan.name, plan.terms, leagues)

    @property
    def status(self) -> str:
        if self.registered_at is None:
            return "not registered"
        faults = ["altered"] * self.altered + ["late"] * bool(self.earlier)
        return " and ".join(faults) or "fixed beforehand"

    def new_plan(self, change: str = "") -> str:
        """The step that can lead to a GO where this plan's terms cannot."""
        return f"Register a new plan{change and ' '}{change}, starting after {self.seen_until}."


class TrialLog:
    """A store's registrations and trials, read once."""

    def __init__(self, store: Where) -> None:
        self.entries, self.tried = registrations(opened(store)), logged(store)

    def standing(
        self, name: str, terms: dict[str, Any], leagues: Sequence[str] = ()
    ) -> Preregistration:
        hash_, own = digest(terms), [entry for entry in self.entries if entry.name == name]
        altered = any(e.hash != digest(e.terms) or not same_choices(e.terms, terms) for e in own)
        revised = bool(own) and own[0].terms.get("revision") != terms.get("revision")
        entry = own[-1 if altered else 0] if own else None
        at, registered = (entry.at, entry.hash) if entry else (None, None)
        start, end = date.fromisoformat(terms["start"]), date.fromisoformat(terms["end"])
        folded = {fold(league) for league in (*terms["competitions"], *leagues)}
        planned = {entry.hash for entry in self.entries}
        ours = [t for t in self.tried if not folded.isdisjoint(map(fold, t.competitions))]
        looks = [t for t in ours if t.first <= end and t.last >= start]
        earlier = [t for t in looks if at is None or (t.at is not None and t.at <= at)]
        # The best result could have come from any league in this period, or from any other plan.
        runs = {
            t.key: t.plan
            for t in self.tried
            if (t.first <= end and t.last >= start) or t.plan in planned
        }
        runs.pop(hash_, None)  # a run of this plan before its end, which cannot give a GO
        # A plan for this period may also have been followed without a run.
        rivals = {
            entry.hash
            for entry in self.entries
            if entry.terms["start"] <= terms["end"] and entry.terms["end"] >= terms["start"]
        }
        unrun = (rivals | {hash_}).difference(runs.values())
        seen = max([end, *(t.last for t in ours)])
        trials = len(runs) + len(unrun)
        return Preregistration(
            at, altered, revised and not altered, earlier, trials, seen, registered
        )
