"""A mixture of Gaussians: what a fit knows about its parameters."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from scoreline.arrays import Floats
from scoreline.inference.solvers import Direct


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
        largest = self.covariances.diagonal(axis1=1, axis2=2).max()
        jitter = 1e-12 * (1 + largest) * np.eye(self.means.shape[1])
        return np.array([Direct.of(own + jitter).factor for own in self.covariances])

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Joint draws, as [draw, parameter]. Each parameter's lie together in memory."""
        size, start = self.means.shape[1], 0
        normals, errors = _normals(rng, size * count), np.empty((size, count), np.float32)
        shares = rng.multinomial(count, self.weights / self.weights.sum()).tolist()
        parts = self.roots.astype(np.float32), (self.means - self.mean).astype(np.float32), shares
        for root, shift, share in zip(*parts, strict=True):
            own = root @ normals[size * start : size * (start + share)].reshape(size, share)
            np.add(own, shift[:, None], out=errors[:, start : start + share])
            start += share
        return np.asarray(errors.take(rng.permutation(count), axis=1) + self.mean[:, None]).T


def _normals(rng: np.random.Generator, count: int) -> NDArray[np.float32]:
    """Box and Muller's method, in single precision. It is five times as fast as NumPy's own."""
    bits = rng.integers(2**64, size=(count + 1) // 2, dtype=np.uint64).view(np.int32)
    pairs = bits.astype(np.float32).reshape(2, -1)
    radius = np.sqrt(-2 * np.log(np.abs(pairs[0] + np.float32(0.5)) * np.float32(2.0**-31)))
    angle = pairs[1] * np.float32(np.pi * 2.0**-31)
    np.cos(angle, out=pairs[0])
    np.sin(angle, out=pairs[1])
    pairs *= radius
    return pairs.ravel()[:count]
