"""The fit of one group of linked teams."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate, count, pairwise, repeat, starmap
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.families import Family
from scoreline.forecast import Forecast
from scoreline.inference import Design, Mixture
from scoreline.models.likelihood.context import Context
from scoreline.models.likelihood.estimate import Estimate
from scoreline.models.likelihood.terms import layout_of, values_of

_SIDES = ("attack", "defence")


@dataclass(frozen=True, eq=False)
class Group:
    """Its strengths are those of `teams`, then of a newcomer to each of `leagues`."""

    teams: list[str]
    leagues: list[str]
    matches: Ints  # for each team
    last_day: Floats  # for each team
    with_xg: int
    context: list[tuple[int, float]]  # for each column: how many sides it has, and its centre
    layout: dict[str, slice]  # each term's parameters
    estimate: Estimate

    @cached_property
    def position(self) -> dict[str, int]:
        return dict(zip(self.teams, count()))

    def stand_in(self, competition: str | None) -> int:
        """The newcomer to a league; to the lowest one, if it is not known which."""
        known = competition in self.leagues
        return len(self.teams) + (
            self.leagues.index(str(competition)) if known else len(self.leagues) - 1
        )

    def design(
        self,
        teams: Ints,
        neutral: Bools,
        family: Family,
        names: Sequence[str],
        values: list[Floats],
    ) -> Design:
        """This group's terms, over other matches and their context."""
        columns, centred, leagues = [], [], len(self.leagues)
        for name, value, (sides, centre) in zip(names, values, self.context, strict=True):
            columns.append((name, sides))
            centred.append(value - centre)
        layout = layout_of(family, len(self.teams) + leagues, leagues, tuple(columns))
        return Design(layout, teams, values_of(neutral, centred))

    def forecast(
        self,
        fixtures: pl.DataFrame,
        teams: Ints,
        family: Family,
        context: Context,
        predictive: bool,
    ) -> Forecast:
        sides = [number for number, _ in self.context]
        values = context.of_fixtures(fixtures, sides) if sides else []
        neutral = fixtures.get_column("neutral").to_numpy()
        design = self.design(teams, neutral, family, context.names, values)
        linear = design.linear(self.estimate.mean)
        variances = None
        if predictive:
            variances = design.variances(self.estimate.posterior.covariance)
        newcomer = teams >= len(self.teams)
        return Forecast(family, np.exp(linear[:2]), linear[2:], variances, fixtures, newcomer)

    def carry_over(
        self, teams: list[str], leagues: list[str], layout: dict[str, slice], start: Floats
    ) -> None:
        """Put what this fit found into the start of a later one, whose teams differ."""
        mean = self.estimate.mean
        team = np.fromiter(map(self.position.get, teams, repeat(-1)), np.int64)
        level = np.array(
            [self.leagues.index(n) - 1 if n in self.leagues else -1 for n in leagues[1:]]
        )
        for term, at in layout.items():
            was = team if term in _SIDES else level if term.startswith("league ") else np.zeros(1)
            known = np.flatnonzero(was >= 0)
            start[at.start + known] = mean[self.layout[term].start + was[known].astype(np.int64)]

    def picking(self, parameters: Ints) -> Floats:
        """The matrix that picks some parameters."""
        return np.equal.outer(parameters, np.arange(len(self.estimate.mean))).astype(np.float64)

    @cached_property
    def centring(self) -> tuple[Floats, Floats]:
        """U and V: less U V times themselves, the teams' attacks and defences each sum to zero."""
        moved, averages = np.zeros((2, 2, len(self.estimate.mean)))
        for side, name in enumerate(_SIDES):
            every = self.layout[name]
            moved[side, every], moved[side, self.layout["intercept"]] = 1, -1
            averages[side, every.start : every.start + len(self.teams)] = 1 / len(self.teams)
        return moved.T, averages

    @cached_property
    def centred_mean(self) -> Floats:
        moved, averages = self.centring
        return self.estimate.mean - moved @ (averages @ self.estimate.mean)

    @cached_property
    def centred_sd(self) -> Floats:
        (moved, averages), covariance = self.centring, self.estimate.covariance()
        shared = covariance @ averages.T
        change = np.vecdot(moved, moved @ (averages @ shared) - 2 * shared)
        return np.asarray(np.sqrt(np.maximum(covariance.diagonal() + change, 0.0)))

    def errors(self, teams: list[int]) -> Mixture:
        """The joint errors of some teams, laid out as `Uncertainty` has them."""
        attack, defence = (self.layout[name].start + np.array(teams) for name in _SIDES)
        matrix = self.picking(np.concatenate([attack, defence, [self.layout["home"].start]]))
        # Newcomers share a stand-in, but not their errors.
        new = np.append(np.tile(np.array(teams) >= len(self.teams), 2), False)
        own = np.zeros(len(new))
        if new.any():
            own[new] = self.estimate.transformed(matrix[new]).sd ** 2
        matrix[new] = 0
        matrix[: len(teams), self.layout["intercept"]] = 1
        joint = self.estimate.transformed(matrix)
        return Mixture(joint.weights, joint.means - joint.mean, joint.covariances + np.diag(own))

    def state(self) -> dict[str, Any]:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        sizes = [at.stop - at.start for at in state.pop("layout").values()]
        return state | {"terms": [*self.layout], "sizes": sizes, "estimate": self.estimate.state()}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Group":
        state = state | {"estimate": Estimate.restore(state["estimate"])}
        edges = pairwise(accumulate(state.pop("sizes"), initial=0))
        layout = dict(zip(state.pop("terms"), starmap(slice, edges), strict=True))
        return cls(layout=layout, **state)
