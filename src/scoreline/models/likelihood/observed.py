"""Matches added up by pairing. A Poisson likelihood depends on nothing else, and is quicker."""

from typing import NamedTuple

import numpy as np

from scoreline.arrays import Bools, Floats, Ints
from scoreline.compiled import kernel
from scoreline.history import Results
from scoreline.models.likelihood.window import Window


class Observed(NamedTuple):
    """The rows of a likelihood."""

    teams: Ints
    neutral: Bools
    goals: Floats
    weights: Floats
    row_of: Ints | None = None  # for each match, unless it has a row of its own

    @classmethod
    def by_match(cls, window: Window, goals: Floats) -> "Observed":
        return cls(window.teams, window.of(window.results.neutral), goals, window.weights)

    @classmethod
    def by_pairing(cls, window: Window, goals: Floats) -> "Observed":
        """A row has the total weight and the mean goals of one home side against one away side."""
        pairing = window.of(window.results.derived(_pairing))
        places = np.zeros(pairing.max() + 1, dtype=np.uint32)
        row_of, firsts = np.empty((2, len(pairing)), dtype=np.intp)
        sums = np.zeros((3, min(len(places), len(pairing))))
        count = _add_up(pairing, window.weights, goals, places, row_of, firsts, sums)
        weights, firsts = sums[2, :count], firsts[:count]
        means = sums[:2, :count] / np.maximum(weights, 1e-300)
        neutral = window.of(window.results.neutral)[firsts]
        return cls(window.teams.take(firsts, axis=1), neutral, means, weights, row_of)


@kernel
def _add_up(
    pairing: Ints,
    weights: Floats,
    goals: Floats,
    places: Ints,
    row_of: Ints,
    firsts: Ints,
    sums: Floats,
) -> int:
    """`places` has each pairing's row plus one. Returns the number of rows."""
    count = 0
    for i in range(len(pairing)):
        new = places[pairing[i]] == 0
        firsts[count] = i
        count += new
        places[pairing[i]] += new * count
        row_of[i] = row = places[pairing[i]] - 1
        sums[0, row] += weights[i] * goals[0, i]
        sums[1, row] += weights[i] * goals[1, i]
        sums[2, row] += weights[i]
    return count


def _pairing(results: Results) -> Ints:
    """Numbers for the home side, away side and kind of ground, in order of their first match."""
    home, away = results.teams.astype(np.int64)
    key = 2 * (home * len(results.team_names) + away) + results.neutral
    _, first, which = np.unique(key, return_index=True, return_inverse=True)
    return first.argsort().argsort()[which]
