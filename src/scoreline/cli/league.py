"""The options of commands that show a competition: which season, its rules, and how many runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cyclopts import Parameter

from scoreline.cli.options import Loaded
from scoreline.cli.terminal import note, progress

if TYPE_CHECKING:
    from scoreline.models.base import Fit
    from scoreline.simulation.chances import Simulated
    from scoreline.simulation.outlook import Outlook

Played = TypeVar("Played", bound="Simulated")


@Parameter(name="*", group="League")
@dataclass(frozen=True, kw_only=True)
class League:
    season: str | None = None
    """The season, as in 2023/24. The current one by default."""
    rules: tuple[Path, ...] = ()
    """A TOML file with a league's rules or a deduction, which overrides the shipped rules."""


@Parameter(name="*", group="Simulation")
@dataclass(frozen=True, kw_only=True)
class Sampling:
    runs: int = 100_000
    """How many times to play out the rest."""
    seed: int = 0
    """The same seed gives the same result, on any number of threads."""


@Parameter(name="*", group="Simulation")
@dataclass(frozen=True, kw_only=True)
class Runs(Sampling):
    threads: int | None = None
    """One for each core by default."""
    what_if: tuple[str, ...] = ()
    """A result to fix: "Arsenal 2-1 Chelsea", or "beat", "draw" or "lose" for the score."""

    def outlook(self, fit: "Fit", loaded: Loaded, league: League, stakes: float = 0) -> "Outlook":
        """Play out a season, with progress and its notes shown."""
        from scoreline.simulation.season import simulate_season

        history, competition = loaded
        return self.play(
            simulate_season, fit, history, competition=competition, stakes=stakes, **vars(league)
        )

    def play(self, simulate: Callable[..., Played], *given: Any, **asked: Any) -> Played:
        with progress("Playing", self.runs) as advance:
            outlook = simulate(*given, **asked, **vars(self), progress=advance)
        note(*outlook.notes)
        return outlook
