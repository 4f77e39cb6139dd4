"""Likelihood models whose shrinkage is a setting."""

from dataclasses import dataclass

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.errors import check_range
from scoreline.inference import Objective, Prior, Sparse, maximise
from scoreline.inference.solvers import Iterative, Solver
from scoreline.models.likelihood.estimate import Estimate
from scoreline.models.likelihood.model import USUAL_LEVELS, LikelihoodModel
from scoreline.models.likelihood.strength_prior import StrengthPrior
from scoreline.models.likelihood.window import Window

_FLAT = 1e-10  # keeps a parameter that no match informs from making the Hessian singular
# Teams differ far less in style (attack plus defence) than in quality (attack minus defence).
_STYLE = 5 * np.array([[0.5, 0.5], [0.5, 0.5]])
# The prior precision of quality fades with a team's matches. Otherwise, as decay forgets old
# results, it would shrink clubs that have been strong for years towards the mean.
_QUALITY = np.array([[0.5, -0.5], [-0.5, 0.5]])
_USUAL_SHRINKAGE = 12.0
_LARGEST_DENSE = 300  # parameters; with more, an iterative solve is quicker


@dataclass(frozen=True, kw_only=True)
class ShrunkModel(LikelihoodModel):
    """Attack and defence by weighted likelihood, for any family. A subclass sets `family`.

    Parameters
    ----------
    half_life : float, default 365
        Days after which a result's weight halves. `math.inf` turns decay off.
    xg_weight : float, default 0.6
        The weight of xG against goals, from 0 to 1, where a match has xG.
    promoted_prior : bool, default True
        Expect of a newcomer to a league what earlier newcomers did.
    pool_tiers : bool, default True
        Fit a country's divisions together.
    context : sequence of str, default ()
        Terms for match context: "rest", "midweek", "european", "empty", or columns of your own.
    window : float, optional
        Leave out results more than this many days old.
    friendly_weight : float, default 0.5
        The weight of a friendly, where any other match has 1.
    shrinkage : float, default 12
        The prior precision of a new team's strengths. 0 is plain maximum likelihood.
    tuned_until : date, default 2019-07-01
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> class Mine(sl.ShrunkModel):
    ...     family = sl.Poisson.family
    >>> Mine(shrinkage=6).fit(sl.sample()).home_advantage > 0
    True
    """

    shrinkage: float = _USUAL_SHRINKAGE

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("shrinkage", self.shrinkage, 0, 1e6)

    @property
    def memory(self) -> float:
        return super().memory if self.shrinkage else 40 * self.half_life

    @property
    def _weights_add_up(self) -> bool:
        return bool(self.shrinkage)  # otherwise they are relative to the largest

    def _scalar_prior(self, window: Window) -> dict[str, tuple[float, float]]:
        shapes = {shape.name: (shape.prior_mean, shape.prior_sd) for shape in self.family.shapes}
        prior = USUAL_LEVELS | shapes
        return {name: (m, sd**-2 if self.shrinkage else _FLAT) for name, (m, sd) in prior.items()}

    def _solve(
        self, objective: Objective, strengths: StrengthPrior, start: Floats, nearby: Solver | None
    ) -> Estimate:
        family, design, goals, weights, (mean, diagonal, _) = objective
        assert isinstance(diagonal, np.ndarray)
        precision, scale = Sparse(diagonal), self.shrinkage or _FLAT
        if not self.shrinkage:
            precision = Sparse(diagonal, np.empty((2, 2), np.int64))
            _pin(len(strengths.matches), len(strengths.leagues), mean, *precision[:2], start)
        parts = scale * _STYLE, scale * _QUALITY
        if len(mean) > _LARGEST_DENSE:
            known = nearby.grouping if isinstance(nearby, Iterative) else None
            grouping = known or strengths.grouping(design.layout.places, len(mean))
            prior = Prior(mean, strengths.add_precision(precision, *parts), grouping)
        else:
            prior = Prior(mean, strengths.add_precision(precision.dense(), *parts))
        return self._maximum(Objective(family, design, goals, weights, prior), start, nearby)

    def _maximum(
        self, objective: Objective, start: Floats, nearby: Solver | None = None
    ) -> Estimate:
        if self.shrinkage:
            return super()._maximum(objective, start, nearby)
        # Without a prior only relative weights matter, and tiny ones would meet the tolerance.
        family, design, goals, weights, prior = objective
        scale = float(weights[weights.argmax()])
        relative = Objective(family, design, goals, weights / scale, prior)
        return Estimate.at(maximise(relative, start, nearby), scale)


@kernel
def _pin(
    teams: int, newcomers: int, mean: Floats, diagonal: Floats, ones: Ints, start: Floats
) -> None:
    """Hold the teams' attacks, and their defences, to a sum of zero, which costs no likelihood."""
    for side in range(2):
        first, centre, moved = 2 + side * (teams + newcomers), 0.0, 0.0
        ones[side, 0], ones[side, 1] = first, first + teams
        for at in range(first, first + teams):
            centre += mean[at] / teams
            moved += start[at] / teams
        for at in range(first, first + teams):
            mean[at] -= centre
            start[at] -= moved
        start[0] += moved
        for at in range(first + teams, first + teams + newcomers):
            diagonal[at] += _USUAL_SHRINKAGE  # they have only a prior to go on
