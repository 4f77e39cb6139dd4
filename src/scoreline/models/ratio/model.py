"""Ratio ratings, and the fit of their ρ."""

from dataclasses import dataclass

import numpy as np

from scoreline.families import LowScoreDependence
from scoreline.history import History
from scoreline.inference import Design, Layout, Objective, Prior, Term, maximise
from scoreline.inference.design import NO_KEYS
from scoreline.models.base import State
from scoreline.models.decay import xi_of
from scoreline.models.likelihood.window import Window, windows
from scoreline.models.ratio.averages import Averages, average
from scoreline.models.ratio.fit import RatioFit
from scoreline.models.ratio.settings import RatioSettings
from scoreline.models.roster import Roster

_FAMILY = LowScoreDependence()
_RHO = _FAMILY.shapes[0]
_RHO_ALONE = Layout([Term("rho", slopes=((2, 0),))], 3)
_PRIOR = Prior(np.array([_RHO.prior_mean]), np.array([[_RHO.prior_sd**-2]]))


@dataclass(frozen=True, kw_only=True)
class Ratio(RatioSettings):
    """Ratio ratings: each is a team's average goals at a venue over its league's.

    Parameters
    ----------
    half_life : float, default 365
        Days after which a result's weight halves. `math.inf` turns decay off.
    xg_weight : float, default 0.6
        The weight of xG against goals, from 0 to 1, where a match has xG.
    shrinkage : float, default 4
        Matches of an average side that are added to each ratio.
    rho : float, optional
        The Dixon-Coles ρ. By default it is fitted; 0 gives independent Poisson goals.
    tuned_until : date, default 2019-07-01
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> fit = sl.Ratio(shrinkage=2).fit(sl.sample().as_of("2016-02-06"))
    >>> fit.predict("Arsenal", "Chelsea").outcomes().shape
    (1, 3)
    """

    name = "ratio"

    @property
    def revision(self) -> str:
        return "2"

    def fit(self, history: History) -> RatioFit:
        xi = xi_of(self.half_life)
        groups, rhos, with_xg = [], [], 0
        for window in windows(history, self.half_life, max(6 * self.half_life, 2 * 365)):
            averages, count = average(window, self.xg_weight, self.shrinkage, xi)
            groups.append(averages)
            rhos.append(_fitted_rho(window, averages) if self.rho is None else float(self.rho))
            with_xg += count
        return RatioFit(self, Roster(history), groups, rhos, with_xg)

    def restore(self, state: State, roster: Roster) -> RatioFit:
        groups = [Averages(*group) for group in state["groups"]]
        return RatioFit(self, roster, groups, state["rhos"], state["with_xg"])


def _fitted_rho(window: Window, averages: Averages) -> float:
    """With the rates held fixed, only the four lowest scores bear on ρ."""
    goals = window.of(window.results.goals)
    low = np.flatnonzero(np.maximum(*goals) <= 1)
    if not len(low):
        return _RHO.prior_mean
    played = window.of(window.results.competition)
    competition = np.flatnonzero(np.bincount(played)).searchsorted(played[low])
    teams = window.teams.take(low, axis=1).astype(np.int64)
    rates = averages.rates(teams, competition, window.of(window.results.neutral)[low])
    design = Design(_RHO_ALONE, NO_KEYS, np.ones((1, len(low))), np.log(rates))
    objective = Objective(_FAMILY, design, goals.take(low, axis=1), window.weights[low], _PRIOR)
    return float(maximise(objective).point.parameters[0])
