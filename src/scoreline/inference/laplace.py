"""Nested Laplace approximation: integrate over prior precisions on a grid (Rue et al., 2009)."""

from collections import deque
from collections.abc import Sequence
from itertools import product
from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats
from scoreline.inference.mixture import Mixture
from scoreline.inference.newton import maximise
from scoreline.inference.objective import Objective, Point, Prior
from scoreline.inference.solvers import Direct, invert

_STEP = 1.5  # between grid points, in standard deviations of a log precision
_REACH = 4.7  # the grid grows around each point whose log density is this near the highest
_NEGLIGIBLE = 8.0  # a point this far below adds to the integral, but not to the mixture


class Block(NamedTuple):
    """`rank` effects that share an unknown precision τ ~ Gamma(shape, rate).

    They add τ × `structure` to the prior's precision matrix.
    """

    structure: Floats
    rank: int
    shape: float
    rate: float


class Integral(NamedTuple):
    posterior: Mixture
    log_precisions: Floats  # [grid point, block]
    weights: Floats  # of the grid points
    log_marginal_likelihood: float
    gradient_norm: float  # the worst of the grid


class _Node(NamedTuple):
    log_precisions: list[float]
    objective: Objective
    point: Point
    solver: Direct
    log_density: float


def integrate(objective: Objective, blocks: Sequence[Block], start: Floats) -> Integral:
    centre, sd = _peak(objective, blocks, start)
    origin = (0,) * len(blocks)
    nodes, frontier, best = {origin: centre}, deque([origin]), centre.log_density
    middle, steps = centre.log_precisions, (_STEP * sd).tolist()
    while frontier:
        at = frontier.popleft()
        if (near := nodes[at]).log_density < best - _REACH:
            continue
        for axis, move in product(range(len(blocks)), (-1, 1)):
            if (ahead := (*at[:axis], at[axis] + move, *at[axis + 1 :])) not in nodes:
                where = [c + step * k for c, step, k in zip(middle, steps, ahead, strict=True)]
                nodes[ahead] = _node(objective, blocks, where, near)
                best = max(best, nodes[ahead].log_density)
                frontier.append(ahead)
    grid = list(nodes.values())
    mass = np.exp(np.array([node.log_density for node in grid]) - best)
    kept = np.flatnonzero(mass > np.exp(-_NEGLIGIBLE))
    means, covariances = zip(*(_gaussian(grid[k]) for k in kept), strict=True)
    ranks = np.array([block.rank for block in blocks])
    # The log determinant of the prior precision is linear in the log precisions: add its constant.
    constant = np.linalg.slogdet(np.asarray(centre.objective.prior.precision))[1]
    constant -= ranks @ centre.log_precisions
    return Integral(
        Mixture(mass[kept] / mass[kept].sum(), np.array(means), np.array(covariances)),
        np.array([node.log_precisions for node in grid]),
        mass / mass.sum(),
        float(best + np.log(mass.sum() * np.prod(_STEP * sd)) + constant / 2),
        max(node.point.gradient_norm for node in grid),
    )


def _node(
    objective: Objective, blocks: Sequence[Block], where: list[float], start: Floats | _Node
) -> _Node:
    precision, log_prior = np.array(objective.prior.precision, dtype=np.float64), 0.0
    for block, log_tau in zip(blocks, where, strict=True):
        tau = exp(log_tau)
        precision += tau * block.structure
        log_prior += block.shape * log(block.rate * tau) - block.rate * tau - lgamma(block.shape)
        log_prior += block.rank * log_tau / 2
    objective = Objective(*objective[:4], Prior(objective.prior.mean, precision))
    if isinstance(start, _Node):
        # Only the prior differs from that node's, so Newton's first step needs no new likelihood.
        change, mode = precision - start.objective.prior.precision, start.point.parameters
        solver = Direct.of(start.solver.precision + change)
        start = mode + solver.solve(change.dot(objective.prior.mean - mode))
    point = maximise(objective, start).point
    solver = Direct.of(objective.precision(point))
    density = point.value + log_prior - float(np.log(solver.factor.diagonal()).sum())
    return _Node(where, objective, point, solver, density)


def _peak(objective: Objective, blocks: Sequence[Block], start: Floats) -> tuple[_Node, Floats]:
    """A point near the mode of the log precisions, by MacKay's update, and their rough sds."""
    ranks, shapes, rates = np.array([block[1:] for block in blocks], dtype=np.float64).T
    where, node = np.full(len(blocks), 3.0), None
    for _ in range(30):
        node = _node(objective, blocks, where.tolist(), node or start)
        covariance = invert(node.solver.factor)
        apart, tau = node.point.parameters - objective.prior.mean, np.exp(where)
        informed = ranks - tau * [np.vdot(block.structure, covariance) for block in blocks]
        squares = np.array([apart @ block.structure @ apart for block in blocks])
        sd = (informed**2 / ranks / 2 + shapes) ** -0.5
        move = np.log((informed / 2 + shapes) / (squares / 2 + rates)) - where
        if np.all(np.abs(move) < sd / 4):
            break
        where = where + move
    assert node is not None
    # Where the data say little the density is skewed, and needs closer points.
    return node, np.minimum(sd, 0.5)


def _gaussian(node: _Node) -> tuple[Floats, Floats]:
    """The mean and covariance at one grid point.

    The mean is the mode plus a term in the third derivatives of the log likelihood. For counts
    with a log link those equal the second derivatives.
    """
    objective, point = node.objective, node.point
    covariance = invert(node.solver.factor)
    variances = objective.design.variances(covariance)
    skew = np.zeros(point.room.slope.shape)
    for side in range(2):
        skew[side] = point.room.curvature[side, side] * variances[side]
    shift = covariance @ objective.design.add_gradient(
        skew, objective.weights, np.zeros(len(covariance))
    )
    return point.parameters - shift / 2, covariance
