"""Team strengths by weighted likelihood."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from math import log
from typing import ClassVar, cast

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.errors import DataError
from scoreline.families import Family, IndependentPoisson
from scoreline.history import History
from scoreline.inference import Design, Layout, Mixture, Objective, Prior, maximise
from scoreline.inference.design import NO_KEYS
from scoreline.inference.solvers import Solver
from scoreline.models.base import Fit, State
from scoreline.models.likelihood.context import Context, centre_and_precision
from scoreline.models.likelihood.estimate import Estimate
from scoreline.models.likelihood.fit import LikelihoodFit
from scoreline.models.likelihood.group import Group
from scoreline.models.likelihood.observed import Observed
from scoreline.models.likelihood.settings import LikelihoodSettings, windows_of
from scoreline.models.likelihood.start import guess
from scoreline.models.likelihood.strength_prior import StrengthPrior
from scoreline.models.likelihood.terms import layout_of, values_of
from scoreline.models.likelihood.window import Window
from scoreline.models.roster import Roster
from scoreline.models.xg import blended_goals

# The mean and sd, over leagues, of the log of away goals and of home advantage.
USUAL_LEVELS = {"intercept": (log(1.2), 1.0), "home": (0.25, 0.3)}
_POISSON = IndependentPoisson()


@dataclass(frozen=True, kw_only=True)
class LikelihoodModel(LikelihoodSettings):
    """The terms and steps that do not depend on how the strengths are shrunk."""

    fit_type: ClassVar[type[LikelihoodFit]] = LikelihoodFit

    @abstractmethod
    def _scalar_prior(self, window: Window) -> dict[str, tuple[float, float]]:
        """The prior mean and precision of the intercept, home advantage and each shape."""

    @abstractmethod
    def _solve(
        self, objective: Objective, strengths: StrengthPrior, start: Floats, nearby: Solver | None
    ) -> Estimate:
        """Find the parameters. The prior's precision comes as a diagonal, without the teams'."""

    @property
    def _weights_add_up(self) -> bool:
        """Whether two like matches count as one of twice the weight."""
        return False

    def _maximum(
        self, objective: Objective, start: Floats, nearby: Solver | None = None
    ) -> Estimate:
        return Estimate.at(maximise(objective, start, nearby))

    def fit(self, history: History) -> LikelihoodFit:
        return self._fit(history, [])

    def refit(self, history: History, previous: Fit) -> LikelihoodFit:
        own = isinstance(previous, LikelihoodFit) and (
            previous.model is self or previous.model == self
        )
        return self._fit(history, cast(LikelihoodFit, previous).groups if own else [])

    def restore(self, state: State, roster: Roster) -> LikelihoodFit:
        groups = [Group.restore(group) for group in state["groups"]]
        return self.fit_type(self, roster, groups, Context.restore(state["context"]))

    def _fit(self, history: History, earlier: list[Group]) -> LikelihoodFit:
        found = windows_of(self, history)
        if not found:
            raise DataError(f"No result lies within the window of {self.window:g} days.")
        context = Context(self.context, history)
        groups = [self._fit_group(window, context, earlier) for window in found]
        return self.fit_type(self, Roster(history), groups, context)

    def _fit_group(self, window: Window, context: Context, earlier: list[Group]) -> Group:
        results, leagues = window.results, len(window.leagues) or 1
        response, with_xg = blended_goals(results, window.rows, window.weights, self.xg_weight)
        summed = with_xg and not context.names and self._weights_add_up
        seen = (Observed.by_pairing if summed else Observed.by_match)(window, response)
        scalars, columns, centred, precisions = self._scalar_prior(window), [], [], []
        for name, values in zip(context.names, context.of_results(window), strict=True):
            centre, precision = centre_and_precision(name, values)
            columns.append((len(values), centre))
            centred.append(values - centre)
            precisions += [precision] * 2
        named = tuple(zip(context.names, map(len, centred), strict=True))
        terms = len(window.names) + leagues, leagues, named
        family = _POISSON if with_xg else self.family
        design = Design(layout_of(family, *terms), seen.teams, values_of(seen.neutral, centred))
        mean, diagonal, start = _prior_and_start(family, design.layout, scalars, precisions)
        strengths = StrengthPrior.of(
            window, mean, diagonal, promoted=self.promoted_prior, pooled=self.pool_tiers
        )
        last = next((g for g in earlier if g.leagues[0] == strengths.leagues[0]), None)
        nearby = None
        alike = window.names, strengths.leagues, bool(with_xg)
        if last and (last.teams, last.leagues, bool(last.with_xg)) == alike:
            start[:], nearby = last.estimate.mean[: design.size], last.estimate.solver
        else:
            guess(seen, *terms[:2], mean, start)
            if last:
                last.carry_over(window.names, strengths.leagues, design.layout.places, start)
        objective = Objective(family, design, seen.goals, seen.weights, Prior(mean, diagonal))
        estimate = self._solve(objective, strengths, start, nearby)
        if with_xg:
            estimate = self._on_real_scores(window, design, seen.row_of, estimate, scalars, last)
        return Group(
            window.names,
            strengths.leagues,
            window.matches,
            results.day[window.latest],
            with_xg,
            columns,
            (layout_of(self.family, *terms) if with_xg else design.layout).places,
            estimate,
        )

    def _on_real_scores(
        self,
        window: Window,
        design: Design,
        row_of: Ints | None,
        blend: Estimate,
        scalars: dict[str, tuple[float, float]],
        last: Group | None,
    ) -> Estimate:
        """Keep the blend's strengths; take the goal level, home advantage and shapes from goals."""
        offset = design.linear(np.concatenate([[0.0, 0.0], blend.mean[2:]]))
        if self.fit_type.predictive:
            offset += design.variances(blend.posterior.covariance)[:2] / 2
        if row_of is not None:
            offset = offset.take(row_of, axis=1)
        family, results = self.family, window.results
        levels = Design(layout_of(family), NO_KEYS, values_of(window.of(results.neutral)), offset)
        centre, diagonal, start = _prior_and_start(family, levels.layout, scalars, [])
        start[:2] = blend.mean[:2]
        if last:
            start[2:] = last.estimate.mean[len(last.estimate.mean) - len(start) + 2 :]
        prior = Prior(centre, np.diag(diagonal))
        objective = Objective(family, levels, window.of(results.goals), window.weights, prior)
        real = self._maximum(objective, start)
        mean = np.concatenate([real.mean[:2], blend.mean[2:], real.mean[2:]])

        def posterior(matrix: Floats | None) -> Mixture:
            shapes = real.posterior.covariance[2:, 2:]
            if matrix is not None:
                old, rest = blend.transformed(matrix[:, : design.size]), matrix[:, design.size :]
                covariances = old.covariances + rest @ shapes @ rest.T
                return Mixture(old.weights, matrix @ mean + old.means - old.mean, covariances)
            old, added = blend.posterior, (0, len(shapes))
            covariances = np.pad(old.covariances, [(0, 0), added, added])
            covariances[:, design.size :, design.size :] = shapes
            apart = np.pad(old.means - old.mean, [(0, 0), added])
            return Mixture(old.weights, mean + apart, covariances)

        norm = max(blend.gradient_norm, real.gradient_norm)
        return replace(
            blend,
            mean=mean,
            log_likelihood=real.log_likelihood,
            gradient_norm=norm,
            source=posterior,
        )


def _prior_and_start(
    family: Family, layout: Layout, scalars: dict[str, tuple[float, float]], context: list[float]
) -> tuple[Floats, Floats, Floats]:
    """The prior mean and precision of all but the strengths, and a start for the shapes."""
    mean, precision, start = np.zeros(layout.size), np.zeros(layout.size), np.zeros(layout.size)
    for name, prior in scalars.items():
        if at := layout.places.get(name):
            mean[at.start], precision[at.start] = prior
    shapes = layout.size - len(family.shapes)
    for at_shape, shape in enumerate(family.shapes, shapes):
        start[at_shape] = shape.start
    if context:
        precision[shapes - len(context) : shapes] = context
    return mean, precision, start
