from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from scoreline.cli.output import Output
from scoreline.cli.terminal import note


@Parameter(name="*", group="Leagues")
@dataclass(frozen=True, kw_only=True)
class Leagues:
    seed: int | None = None
    """The same seed gives the same world: 0 by default."""
    seasons: int | None = None
    """How many seasons to play: 3 by default."""
    teams: int | None = None
    """The size of each league: 20 by default."""
    tiers: int | None = None
    """Divisions in each country."""
    countries: int | None = None
    """Countries, which share no club."""
    first_season: int | None = None
    """The year in which the first season starts: 2021 by default."""
    unplayed: int | None = None
    """How many of the last rounds stay fixtures."""
    promoted: int | None = None
    """How many clubs go up, and down, each summer."""
    goals: float | None = None
    """Mean goals a match."""
    home_advantage: float | None = None
    """On the log scale."""
    rho: float | None = None
    """The Dixon-Coles ρ."""
    spread: float | None = None
    """The standard deviation of attack and of defence."""
    drift: float | None = None
    """The standard deviation of a strength's change in a year."""
    tier_gap: float | None = None
    """How much worse attack and defence each are in the tier below."""


def run(
    *,
    leagues: Leagues = Leagues(),
    no_xg: bool = False,
    no_shots: bool = False,
    no_odds: bool = False,
    margin: float | None = None,
    error: float | None = None,
    home_edge: float | None = None,
    truth: Annotated[Path | None, Parameter(group="Output")] = None,
    output: Output = Output(),
) -> None:
    """Invent leagues whose truth is known, as a CSV file that every command reads.

    Example: `scoreline synth --seasons 5 --tiers 2 --unplayed 4 --output league.csv`

    Parameters
    ----------
    no_xg
        Leave out xG.
    no_shots
        Leave out shots.
    no_odds
        Leave out prices.
    margin
        The soft bookmakers' margin, as in 0.05.
    error
        The standard deviation of the soft bookmakers' early error on each log rate.
    home_edge
        Plant this expected return in the soft bookmakers' early home prices.
    truth
        Also write each match's true goal rates to this file.
    """
    from scoreline.synthetic import BOOKMAKERS, synth

    typed = {"margin": margin, "early_error": error, "home_edge": home_edge}
    sharp, *soft = BOOKMAKERS
    changes: dict[str, Any] = {name: value for name, value in typed.items() if value is not None}
    world = synth(
        **{name: value for name, value in asdict(leagues).items() if value is not None},
        xg=not no_xg,
        shots=not no_shots,
        bookmakers=[] if no_odds else [sharp, *(replace(book, **changes) for book in soft)],
    )
    output.as_data().emit(world.to_frame())
    if truth:
        named = world.history.matches.select("date", "competition", "home", "away")
        Output(output=truth).as_data().emit(named.hstack(world.truth.drop("match_id")))
    fixtures = world.history.fixtures.height
    note(f"Invented {len(world.history) - fixtures:,} results and {fixtures:,} fixtures.")
