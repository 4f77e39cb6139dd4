"""Newton's method, made safe from any start by damping and a line search."""

from math import inf, isfinite, isnan
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats
from scoreline.inference.objective import Objective, Point
from scoreline.inference.solvers import Solver, failure, inverse

TOLERANCE = 1e-6
_MAX_STEPS = 300
_LONGEST_STEP = 3.0  # on the log scale, a factor of twenty
_FAST_PROGRESS = 0.05  # while the gradient falls this fast, the last Hessian will do again
_FEW = 8  # parameters, whose Hessian costs less than the step that a new one saves
_ROUGH = 0.005  # the share of the gradient that an iterative solve may leave


class Optimum(NamedTuple):
    objective: Objective
    point: Point
    solver: Solver  # of a point near this one

    def covariance(self) -> Floats:
        return inverse(self.objective.precision(self.point))

    def covariance_of(self, matrix: Floats) -> Floats:
        """That of `matrix @ parameters`, by one solve for each row."""
        solver = self.objective.solver(self.point)
        solved = np.array([solver.solve(row, 1e-11) for row in np.ascontiguousarray(matrix)])
        half = matrix @ solved.T / 2
        return half + half.T


def maximise(
    objective: Objective, start: Floats | None = None, nearby: Solver | None = None
) -> Optimum:
    """Reach a gradient norm under `TOLERANCE`, or raise `ConvergenceError`.

    `nearby` is the solver of a like objective's optimum, which will do for the first step.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        point = _feasible(objective, objective.prior.mean if start is None else start)
        if nearby and point.gradient_norm >= TOLERANCE:
            point = _step(objective, point, nearby)
        last_norm, solver, few = inf, None, objective.design.size <= _FEW
        for _ in range(_MAX_STEPS):
            norm = point.gradient_norm
            if norm >= TOLERANCE or isnan(norm):
                if solver is None or few or not norm < _FAST_PROGRESS * last_norm:
                    solver = objective.solver(point)
                last_norm, point = norm, _step(objective, point, solver)
                continue
            if not (solver and solver.concave):
                solver = objective.solver(point)
            # The gradient may have vanished where the objective still curves upwards.
            if solver.concave or (flattest := solver.flattest())[0] >= -TOLERANCE:
                return Optimum(objective, point, solver)
            point, solver = _search(objective, point, flattest[1] / 4), None
    raise failure(f"the gradient norm was still {last_norm:.2g} after {_MAX_STEPS} steps")


def _step(objective: Objective, point: Point, solver: Solver) -> Point:
    rest = max(_ROUGH * point.gradient_norm, TOLERANCE / 4)
    return _search(objective, point, solver.solve(point.gradient, rest))


def _feasible(objective: Objective, start: Floats) -> Point:
    """Move a start towards zero until every score is possible and no rate is absurd."""
    start = np.asarray(start, dtype=np.float64)
    for _ in range(_MAX_STEPS):
        point = objective.at(start)
        if isfinite(point.value) and point.log_likelihood > -1e3 * len(objective.weights):
            return point
        start = np.nan_to_num(start, posinf=0.0, neginf=0.0).clip(-10, 10) / 2
    raise failure("no parameters make these scores possible")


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
