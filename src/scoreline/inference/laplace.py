"""Nested Laplace approximation: integrate over prior precisions on a grid (Rue et al., 2009)."""

from collections.abc import Sequence
from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats
from scoreline.inference.mixture import Mixture
from scoreline.inference.newton import Optimum, maximise
from scoreline.inference.objective import Objective, Prior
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
    log_precisions: Floats
    optimum: Optimum
    factor: Floats
    log_density: float


def integrate(objective: Objective, blocks: Sequence[Block], start: Floats) -> Integral:
    centre, sd = _peak(objective, blocks, start)
    origin = (0,) * len(blocks)
    nodes, frontier, best = {origin: centre}, [origin], centre.log_density
    while frontier:
        at = frontier.pop(0)
        if nodes[at].log_density < best - _REACH:
            continue
        for axis, move in np.ndindex(len(blocks), 2):
            shift = np.eye(len(blocks), dtype=int)[axis] * (2 * move - 1)
            ahead, behind = tuple((at + shift).tolist()), tuple((at - shift).tolist())
            if ahead not in nodes:
                guess = nodes[at].optimum.point.parameters
                if behind in nodes:
                    guess = 2 * guess - nodes[behind].optimum.point.parameters
                where = centre.log_precisions + _STEP * sd * np.array(ahead)
                nodes[ahead] = _node(objective, blocks, where, guess)
                best = max(best, nodes[ahead].log_density)
                frontier.append(ahead)
    grid = list(nodes.values())
    mass = np.exp(np.array([node.log_density for node in grid]) - best)
    kept = np.flatnonzero(mass > np.exp(-_NEGLIGIBLE))
    means, covariances = zip(*(_gaussian(grid[k]) for k in kept), strict=True)
    ranks = np.array([block.rank for block in blocks])
    # The log determinant of the prior precision is linear in the log precisions: add its constant.
    constant = np.linalg.slogdet(np.asarray(centre.optimum.objective.prior.precision))[1]
    constant -= ranks @ centre.log_precisions
    return Integral(
        Mixture(mass[kept] / mass[kept].sum(), np.array(means), np.array(covariances)),
        np.array([node.log_precisions for node in grid]),
        mass / mass.sum(),
        float(best + np.log(mass.sum() * np.prod(_STEP * sd)) + constant / 2),
        max(node.optimum.point.gradient_norm for node in grid),
    )


def _node(objective: Objective, blocks: Sequence[Block], where: Floats, start: Floats) -> _Node:
    precision, log_prior = np.array(objective.prior.precision, dtype=np.float64), 0.0
    for block, log_tau in zip(blocks, where.tolist(), strict=True):
        tau = exp(log_tau)
        precision += tau * block.structure
        log_prior += block.shape * log(block.rate * tau) - block.rate * tau - lgamma(block.shape)
        log_prior += block.rank * log_tau / 2
    optimum = maximise(objective._replace(prior=Prior(objective.prior.mean, precision)), start)
    factor = Direct.of(optimum.objective.precision(optimum.point)).factor
    density = optimum.point.value + log_prior - float(np.log(factor.diagonal()).sum())
    return _Node(where, optimum, factor, density)


def _peak(objective: Objective, blocks: Sequence[Block], start: Floats) -> tuple[_Node, Floats]:
    """A point near the mode of the log precisions, by MacKay's update, and their rough sds."""
    ranks, shapes, rates = np.array([block[1:] for block in blocks], dtype=np.float64).T
    where = np.full(len(blocks), 3.0)
    for _ in range(30):
        node = _node(objective, blocks, where, start)
        start, covariance = node.optimum.point.parameters, invert(node.factor)
        apart, tau = start - objective.prior.mean, np.exp(where)
        informed = ranks - tau * [np.vdot(block.structure, covariance) for block in blocks]
        squares = np.array([apart @ block.structure @ apart for block in blocks])
        sd = (informed**2 / ranks / 2 + shapes) ** -0.5
        move = np.log((informed / 2 + shapes) / (squares / 2 + rates)) - where
        if np.all(np.abs(move) < sd / 4):
            break
        where = where + move
    # Where the data say little the density is skewed, and needs closer points.
    return node, np.minimum(sd, 0.5)


def _gaussian(node: _Node) -> tuple[Floats, Floats]:
    """The mean and covariance at one grid point.

    The mean is the mode plus a term in the third derivatives of the log likelihood. For counts
    with a log link those equal the second derivatives.
    """
    objective, point = node.optimum.objective, node.optimum.point
    covariance = invert(node.factor)
    variances = objective.design.variances(covariance)
    skew = np.zeros(point.room.slope.shape)
    for side in range(2):
        skew[side] = point.room.curvature[side, side] * variances[side]
    shift = covariance @ objective.design.add_gradient(
        skew, objective.weights, np.zeros(len(covariance))
    )
    return point.parameters - shift / 2, covariance
