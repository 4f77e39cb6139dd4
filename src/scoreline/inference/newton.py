"""Newton's method, made safe from any start by damping and a line search."""

from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats
from scoreline.inference.objective import Objective, Point
from scoreline.inference.solvers import failure, inverse

TOLERANCE = 1e-6
_MAX_STEPS = 300
_LONGEST_STEP = 3.0  # on the log scale, a factor of twenty
_FAST_PROGRESS = 0.05  # while the gradient falls this fast, the last Hessian will do again
_ROUGH = 0.005  # the share of the gradient that an iterative solve may leave


class Optimum(NamedTuple):
    objective: Objective
    point: Point
    steps: int

    def covariance(self) -> Floats:
        return inverse(self.objective.precision(self.point))

    def covariance_of(self, matrix: Floats) -> Floats:
        """That of `matrix @ parameters`, by one solve for each row."""
        solver = self.objective.solver(self.point)
        solved = np.array([solver.solve(row, 1e-11) for row in np.ascontiguousarray(matrix)])
        half = matrix @ solved.T / 2
        return half + half.T


def maximise(objective: Objective, start: Floats | None = None) -> Optimum:
    """Reach a gradient norm under `TOLERANCE`, or raise `ConvergenceError`."""
    with np.errstate(over="ignore", invalid="ignore"):
        point = _feasible(objective, objective.prior.mean if start is None else start)
        last_norm, solver = inf, None
        for steps in range(_MAX_STEPS):
            norm = point.gradient_norm
            if norm < TOLERANCE:
                if (solver and solver.concave) or not (uphill := _off_saddle(objective, point)):
                    return Optimum(objective, point, steps)
                point, solver = uphill, None
                continue
            if solver is None or not norm < _FAST_PROGRESS * last_norm:
                solver = objective.solver(point)
            last_norm = norm
            step = solver.solve(point.gradient, max(_ROUGH * norm, TOLERANCE / 4))
            point = _search(objective, point, step)
    raise failure(f"the gradient norm was still {last_norm:.2g} after {_MAX_STEPS} steps")


def _feasible(objective: Objective, start: Floats) -> Point:
    """Move a start towards zero until every score is possible and no rate is absurd."""
    start = np.asarray(start, dtype=np.float64)
    for _ in range(_MAX_STEPS):
        point = objective.at(start)
        if isfinite(point.value) and point.log_likelihood > -1e3 * len(objective.weights):
            return point
        start = np.nan_to_num(start, posinf=0.0, neginf=0.0).clip(-10, 10) / 2
    raise failure("no parameters make these scores possible")


def _off_saddle(objective: Objective, point: Point) -> Point | None:
    """A better point, if the gradient vanished where the objective still curves upwards."""
    solver = objective.solver(point)
    if solver.concave:
        return None
    curvature, direction = solver.flattest()
    return _search(objective, point, direction / 4) if curvature < -TOLERANCE else None


def _search(objective: Objective, point: Point, step: Floats) -> Point:
    """A better point along the step. It takes over the memory of `point`."""
    if step.dot(step) > _LONGEST_STEP**2:
        step *= min(1.0, _LONGEST_STEP / np.abs(step).max())
    rounding = 1e-13 * (1 + abs(point.value))
    for _ in range(60):
        trial = objective.at(point.parameters + step, point.room)
        if trial.value >= point.value - rounding:
            return trial
        step /= 2
    raise failure("no step improves it")
