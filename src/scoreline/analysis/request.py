"""The settings that every outlook of a page or a site shares."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from scoreline.errors import check_range
from scoreline.simulation.runs import Runs


@dataclass(frozen=True)
class Request:
    runs: int
    seed: int
    progress: Callable[..., object] | None
    days: float = 7  # of coming fixtures

    def __post_init__(self) -> None:
        check_range("days", self.days, 0, inf, above=True)
        Runs(self.runs, self.seed)  # checked now, so that it is not reported as a league's refusal

    def at_most(self, runs: float = inf) -> Runs:
        return Runs(int(min(self.runs, runs)), self.seed)
