"""The points and positions that are still possible. A range may be wider than the truth."""

import numpy as np

from scoreline.arrays import Ints
from scoreline.rules.ranking import POINTS
from scoreline.rules.tally import Tally
from scoreline.simulation.what_if import FixedResult


def points_range(tally: Tally, fixed: dict[int, FixedResult]) -> Ints:
    """Each team's fewest and most points, (2, teams)."""
    points, teams = np.array(tally.scoring.points), tally.record.shape[1]
    gained = np.empty((2, *tally.pairs.shape))
    gained[0], gained[1] = points[2], points[0]
    for row, result in fixed.items():
        gained[:, :, row] = points[[1 - result.sign, 1 + result.sign]]
    totals = [np.bincount(tally.pairs.ravel(), end.ravel(), teams) for end in gained]
    return np.asarray(tally.record[POINTS] + np.array(totals, dtype=np.int64))


def position_range(points: Ints) -> Ints:
    """Each team's best and worst position from 0, (2, teams), given its range of points."""
    fewest, most = points
    return np.array(
        [(fewest > most[:, None]).sum(axis=1), (most >= fewest[:, None]).sum(axis=1) - 1]
    )


def simulated_range(counts: Ints) -> Ints:
    """Best and worst positions from counts [team, position], when every score is fixed."""
    seen = counts > 0
    return np.array([seen.argmax(axis=1), seen.shape[1] - 1 - seen[:, ::-1].argmax(axis=1)])


def all_fixed(tally: Tally, fixed: dict[int, FixedResult]) -> bool:
    return sum(result.score is not None for result in fixed.values()) == len(tally.pairs.T)
