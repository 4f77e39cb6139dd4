"""Attack and defence are N(0, 1/τ), each τ is Gamma(1, 0.01), and the rest is N(0, 1000)."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from scoreline.arrays import Floats
from scoreline.families import Family, IndependentPoisson, LowScoreDependence
from scoreline.history import History
from scoreline.inference import Mixture, Objective, Prior
from scoreline.inference.laplace import Block, integrate
from scoreline.inference.solvers import Solver
from scoreline.models.hierarchical.fit import PRECISION_PRIOR, HierarchicalFit
from scoreline.models.likelihood.estimate import Estimate
from scoreline.models.likelihood.model import USUAL_LEVELS, LikelihoodModel
from scoreline.models.likelihood.strength_prior import StrengthPrior
from scoreline.models.likelihood.window import Window

_VAGUE = 1 / 1000
_ENOUGH_GOALS = 20
# With more parameters than this the precisions are well known, and one Gaussian with the
# mixture's mean and covariance is as accurate, and a twentieth of the size.
_LARGEST_MIXTURE = 100


@dataclass(frozen=True, kw_only=True)
class Hierarchical(LikelihoodModel):
    """A Bayesian Poisson model, whose shrinkage is chosen by the data.

    It is fitted by nested Laplace approximation, and forecasts average over the posterior.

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
    rho : bool, default False
        Fit the Dixon-Coles ρ.
    drift : bool, default False
        Let strengths move within a simulated season.
    tuned_until : date, default 2019-07-01
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> fit = sl.Hierarchical(rho=True).fit(sl.sample().as_of("2016-02-06"))
    >>> fit.predict("Arsenal", "Chelsea").outcomes().shape
    (1, 3)
    """

    rho: bool = False  # fit the Dixon-Coles ρ
    drift: bool = False  # let strengths move within a simulated season

    name = "hierarchical"
    fit_type = HierarchicalFit

    @property
    def revision(self) -> str:
        return "2"

    @property
    def family(self) -> Family:
        """The distribution of a score, given two rates."""
        return LowScoreDependence() if self.rho else IndependentPoisson()

    def fit(self, history: History) -> HierarchicalFit:
        return cast(HierarchicalFit, super().fit(history))

    def _scalar_prior(self, window: Window) -> dict[str, tuple[float, float]]:
        # Under a vague prior, a rate that few goals inform has no usable mean. So the usual
        # prior is added in, and fades to nothing as each side's goals reach `_ENOUGH_GOALS`.
        goals = window.of(window.results.goals) * _effective(window.weights)
        seen = goals[1].sum(), goals[:, ~window.of(window.results.neutral)].sum(axis=1).min()
        prior = {shape.name: (shape.prior_mean, shape.prior_sd**-2) for shape in self.family.shapes}
        for (name, (mean, sd)), count in zip(USUAL_LEVELS.items(), seen, strict=True):
            added = max(1 - count / _ENOUGH_GOALS, 0.0) / sd**2
            prior[name] = mean * added / (added + _VAGUE), added + _VAGUE
        return prior

    def _solve(
        self, objective: Objective, strengths: StrengthPrior, start: Floats, nearby: Solver | None
    ) -> Estimate:
        blocks, teams, design = [], strengths.entry.shape[1], objective.design
        for which in np.eye(2):
            structure = np.zeros((design.size, design.size))
            strengths.add_precision(structure, np.diag(which), np.zeros((2, 2)))
            blocks.append(Block(structure, teams, *PRECISION_PRIOR))
        prior = Prior(objective.prior.mean, np.diag(np.asarray(objective.prior.precision)))
        weights = _effective(objective.weights)
        found = integrate(objective._replace(weights=weights, prior=prior), blocks, start)
        posterior = found.posterior
        if objective.design.size > _LARGEST_MIXTURE:
            posterior = Mixture.gaussian(posterior.mean, posterior.covariance)
        extra = {
            "log_precisions": found.log_precisions,
            "weights": found.weights,
            "log_marginal_likelihood": found.log_marginal_likelihood,
            "share": strengths.share,
            "entry": np.asarray(strengths.entry),
        }
        log_likelihood = objective._replace(prior=prior).at(posterior.mean).log_likelihood
        return Estimate(posterior.mean, log_likelihood, found.gradient_norm, posterior, extra)


def _effective(weights: Floats) -> Floats:
    """Weights that sum to Kish's effective sample size.

    Unscaled, decayed results count as less evidence than they are, and teams are shrunk too far.
    """
    weights = weights / weights.max()
    return np.asarray(weights * weights.sum() / (weights @ weights))
