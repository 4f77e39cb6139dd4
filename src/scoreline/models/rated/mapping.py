"""From a lead in ratings to goal rates and ρ, learned from forecasts already made.

With u the lead, each rough log rate gains a + c·u² ± b·u. The fit moves on a block of results at
a time, and the last posterior, widened, is the next prior: each result is visited once.
"""

from collections.abc import Iterator

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.families import LowScoreDependence
from scoreline.inference import Design, Layout, Objective, Prior, Term, maximise
from scoreline.inference.design import NO_KEYS

FAMILY = LowScoreDependence()
_RHO = FAMILY.shapes[0]
# a, b, c, ρ
_PRECISION = np.diag(1 / np.array([0.02, 0.15, 0.15, _RHO.prior_sd]) ** 2)
PRIOR = Prior(np.array([0.0, 0.0, 0.0, _RHO.prior_mean]), _PRECISION)
_FIRST_BLOCK, _LONGEST_BLOCK = 200, 1200
_KEPT = 0.7  # the weight that earlier blocks keep
_LAYOUT = Layout(  # over the values 1, u, −u and u²
    [
        Term("level", slopes=((0, 0), (1, 0))),
        Term("slope", slopes=((0, 1), (1, 2))),
        Term("curve", slopes=((0, 3), (1, 3))),
        Term("rho", slopes=((2, 0),)),
    ],
    predictors=3,
)


def learn(before: Floats, goals: Floats, rows: Ints) -> Iterator[tuple[int, Floats]]:
    """Each time a block of these rows is complete: the results known, and the parameters."""
    prior, start, size = PRIOR, 0, _FIRST_BLOCK
    while start + size <= len(rows):
        block = rows[start : start + size]
        view = before[:3].take(block, axis=1)
        lead = view[2]
        design = Design(
            _LAYOUT, NO_KEYS, np.array([np.ones(size), lead, -lead, lead * lead]), view[:2]
        )
        objective = Objective(FAMILY, design, goals.take(block, axis=1), np.ones(size), prior)
        point = maximise(objective).point
        yield int(block[-1]) + 1, point.parameters
        precision = _KEPT * objective.precision(point) + (1 - _KEPT) * _PRECISION
        prior, start, size = (
            Prior(point.parameters, precision),
            start + size,
            min(2 * size, _LONGEST_BLOCK),
        )


def rates_and_rho(views: Floats, parameters: Floats) -> tuple[Floats, Floats]:
    """`parameters` has a column for each view."""
    level, slope, curve, _ = parameters
    lead = views[2]
    both, tilt = level + curve * lead * lead, slope * lead
    return np.exp(views[:2] + np.array([both + tilt, both - tilt])), parameters[3:].copy()
