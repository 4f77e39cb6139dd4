"""The weighted log likelihood of a family and some terms, plus a Gaussian log prior."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats
from scoreline.families import Family
from scoreline.inference.design import Design
from scoreline.inference.solvers import Direct, Iterative, Solver
from scoreline.inference.sparse import Grouping, Sparse


class Prior(NamedTuple):
    """A sparse precision is solved iteratively, and needs the parameters' `grouping`."""

    mean: Floats
    precision: Floats | Sparse
    grouping: Grouping | None = None


class Room(NamedTuple):
    """What a family reads and writes. Fresh memory is slow to write, so it is used again."""

    linear: Floats
    value: Floats
    slope: Floats
    curvature: Floats


class Point(NamedTuple):
    """The objective at some parameters."""

    parameters: Floats
    value: float
    log_likelihood: float
    gradient: Floats
    gradient_norm: float
    room: Room


class Objective(NamedTuple):
    family: Family
    design: Design
    goals: Floats
    weights: Floats
    prior: Prior

    def at(self, parameters: Floats, room: Room | None = None) -> Point:
        """`room` is that of a point that is no longer needed."""
        family, design, goals, weights, (mean, precision, _) = self
        if room is None:
            m, n = design.layout.predictors, design.n
            room = Room(np.empty((m, n)), np.empty(n), np.zeros((m, n)), np.zeros((m, m, n)))
        elif not family._overwrites:
            room.slope[:] = room.curvature[:] = 0.0
        linear, value, slope, curvature = room
        design.linear(parameters, linear)
        family.log_probability(goals, linear, value, slope, curvature)
        distance = mean - parameters
        gradient = precision.dot(distance)
        log_likelihood = float(value.dot(weights))
        total = log_likelihood - float(gradient.dot(distance)) / 2
        design.add_gradient(slope, weights, gradient)
        return Point(
            parameters, total, log_likelihood, gradient, sqrt(gradient.dot(gradient)), room
        )

    def precision(self, point: Point) -> Floats:
        """Minus the exact Hessian."""
        prior = self.prior.precision
        matrix = prior.dense() if isinstance(prior, Sparse) else prior.copy()
        return self.design.add_information(point.room.curvature, self.weights, matrix)

    def solver(self, point: Point) -> Solver:
        _, precision, grouping = self.prior
        if not isinstance(precision, Sparse) or grouping is None:
            return Direct.of(self.precision(point))
        whole = self.design.add_information(point.room.curvature, self.weights, precision)
        return Iterative(whole, grouping)
