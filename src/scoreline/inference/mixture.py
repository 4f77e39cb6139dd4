"""A mixture of Gaussians: what a fit knows about its parameters."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from scoreline.arrays import Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats  # (components,)
    means: Floats  # (components, size)
    covariances: Floats  # (components, size, size)

    @classmethod
    def gaussian(cls, mean: Floats, covariance: Floats) -> "Mixture":
        return cls(np.ones(1), mean[None], covariance[None])

    @cached_property
    def mean(self) -> Floats:
        return self.weights @ self.means

    @cached_property
    def covariance(self) -> Floats:
        if len(self.weights) == 1:
            return self.covariances[0]  # type: ignore[no-any-return]
        apart = self.means - self.mean
        within = np.tensordot(self.weights, self.covariances, axes=1)
        return within + (apart.T * self.weights) @ apart

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0.0))

    def transformed(self, matrix: Floats) -> "Mixture":
        return Mixture(self.weights, self.means @ matrix.T, matrix @ self.covariances @ matrix.T)

    def quantile(self, level: float) -> Floats:
        """Each parameter's marginal quantile, by bisection."""
        if len(self.weights) == 1:
            return self.mean + NormalDist().inv_cdf(level) * self.sd
        from scipy.special import ndtr

        sds = np.sqrt(np.maximum(np.einsum("kii->ki", self.covariances), 1e-300))
        low, high = (self.means - 9 * sds).min(axis=0), (self.means + 9 * sds).max(axis=0)
        for _ in range(45):
            middle = (low + high) / 2
            below = self.weights @ ndtr((middle - self.means) / sds) < level
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.asarray(low)

    @cached_property
    def roots(self) -> Floats:
        """For each component, a matrix L with L Lᵀ equal to its covariance."""
        # The jitter lets a covariance be singular, as it is under a sum-to-zero constraint.
        scale = 1e-12 * (1 + np.abs(self.covariances).max())
        jittered = self.covariances + scale * np.eye(self.means.shape[1])
        return np.linalg.cholesky(jittered).astype(np.float64, copy=False)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Joint draws, as [draw, parameter]. Each parameter's lie together in memory."""
        draws, start = np.empty((self.means.shape[1], count)), 0
        normals = _normals(rng, draws.size).reshape(draws.shape)
        shares = rng.multinomial(count, self.weights / self.weights.sum()).tolist()
        for mean, root, share in zip(self.means, self.roots, shares, strict=True):
            own = np.s_[:, start : start + share]
            np.add(root.astype(np.float32) @ normals[own], mean[:, None], out=draws[own])
            start += share
        if len(shares) > 1:
            order = rng.permutation(count)
            for row in draws:
                row[:] = row.take(order)
        return draws.T


def _normals(rng: np.random.Generator, count: int) -> NDArray[np.float32]:
    """Box and Muller's method, in single precision. It is three times as fast as NumPy's own."""
    pairs = rng.random((2, (count + 1) // 2), dtype=np.float32)
    radius, angle = np.sqrt(-2 * np.log(1 - pairs[0])), pairs[1] * np.float32(2 * np.pi)
    np.cos(angle, out=pairs[0])
    np.sin(angle, out=pairs[1])
    pairs *= radius
    return pairs.ravel()[:count]
