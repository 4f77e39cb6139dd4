"""Where Newton's method starts, found more cheaply than by one of its steps."""

from math import exp, log

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.models.likelihood.observed import Observed

_PRIOR_GOALS = 0.3
_ROUNDS = 2


def guess(seen: Observed, teams: int, leagues: int, mean: Floats, start: Floats) -> None:
    """Set the levels and strengths of `start`, whose prior `mean` is given."""
    _scale(seen.teams, seen.goals, seen.weights, leagues, mean, np.zeros((3, 2, teams)), start)


@kernel
def _scale(
    teams: Ints,
    goals: Floats,
    weights: Floats,
    leagues: int,
    mean: Floats,
    room: Floats,
    start: Floats,
) -> None:
    """Iterative proportional fitting: scale attacks, then defences, until they give the goals."""
    factor, seen, expected, count = room[0], room[1], room[2], room.shape[2]
    total = home = away = 1.0
    for i in range(len(weights)):
        h, a = teams[0, i], teams[1, i]
        x, y = weights[i] * goals[0, i], weights[i] * goals[1, i]
        total, home, away = total + weights[i], home + x, away + y
        seen[0, h] += x
        seen[0, a] += y
        seen[1, h] += y
        seen[1, a] += x
    home, away = home / total, away / total
    for k in range(2 * (count + leagues - 1)):
        start[2 + k] = mean[2 + k]
    for team in range(count):
        factor[1, team] = exp(mean[2 + count + team])
    for step in range(2 * _ROUNDS):
        own = step % 2
        sums, other = expected[own], factor[1 - own]
        at_home, elsewhere = (away, home) if own else (home, away)
        for team in range(count):
            sums[team] = 0.0
        for i in range(len(weights)):
            h, a = teams[0, i], teams[1, i]
            sums[h] += weights[i] * at_home * other[a]
            sums[a] += weights[i] * elsewhere * other[h]
        for team in range(count):
            usual = exp(mean[2 + own * count + team])
            factor[own, team] = (seen[own, team] + _PRIOR_GOALS * usual) / (
                sums[team] + _PRIOR_GOALS
            )
    start[0], start[1] = log(away), log(home / away)
    for own in range(2):
        for team in range(count):
            start[2 + own * count + team] = log(factor[own, team])
