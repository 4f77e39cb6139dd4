"""Solving with a precision matrix: by Cholesky if it is dense, by conjugate gradients if sparse."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel
from scoreline.errors import ConvergenceError
from scoreline.inference.sparse import Grouping, Sparse, multiply

_MOST_ITERATIONS = 2000
_SMALL = 300  # rows, up to which a loop takes half the time of NumPy's Cholesky
_LARGE = 500  # rows, from which inverting in place repays importing SciPy


class Direct(NamedTuple):
    """`factor` is the lower Cholesky factor. If not `concave`, the diagonal was raised first."""

    precision: Floats
    factor: Floats
    concave: bool

    @classmethod
    def of(cls, precision: Floats) -> "Direct":
        damped, damping = precision, 1e-9
        while (factor := _cholesky(damped)) is None:
            if damping > 1e30:
                raise failure("its curvature is not finite")
            diagonal = damped.diagonal()
            lift = damping * (np.abs(diagonal) + 1e-6) - 2 * np.minimum(diagonal, 0.0)
            damped, damping = damped + np.diag(lift), damping * 10
        return cls(precision, factor, damped is precision)

    def solve(self, vector: Floats, tolerance: float = 0.0) -> Floats:
        solution = vector.copy()
        _solve(self.factor, solution)
        return solution

    def flattest(self) -> tuple[float, Floats]:
        """The least eigenvalue, and its direction."""
        values, directions = np.linalg.eigh(self.precision)
        return float(values[0]), directions[:, 0]


class Iterative:
    """Conjugate gradients, preconditioned by exact solves between partners and between clusters."""

    def __init__(self, precision: Sparse, grouping: Grouping) -> None:
        diagonal, tie, sums = precision.summarised(grouping)
        clusters, partners = grouping
        own = np.abs(diagonal) + 1e-100
        other = own[partners]
        tie = np.where(tie * tie < 0.9999 * own * other, tie, 0.0)
        # A cluster of one is solved already.
        scale = (np.bincount(clusters) > 1)[clusters] / (own * other - tie * tie)
        self._precision, self.grouping, self._between = precision, grouping, Direct.of(sums)
        self._inverse = np.array([other * scale, -tie * scale])
        self.concave = self._between.concave

    def solve(self, vector: Floats, tolerance: float) -> Floats:
        """Stop at a residual whose norm is under `tolerance`, or where the matrix is indefinite."""
        factor, room = self._between.factor, np.zeros((5, len(vector)))
        room[1] = vector
        preconditioner = self.grouping, self._inverse, factor, np.empty(len(factor))
        _conjugate_gradients(self._precision, *preconditioner, tolerance, room)
        return room[0]  # type: ignore[no-any-return]

    def flattest(self) -> tuple[float, Floats]:
        """As `Direct.flattest`, among the directions that move whole clusters."""
        value, direction = self._between.flattest()
        return value, direction[self.grouping.clusters]


Solver = Direct | Iterative


def _cholesky(matrix: Floats) -> Floats | None:
    """The lower factor, or None if the matrix is not positive definite."""
    if len(matrix) <= _SMALL:
        factor = np.zeros(matrix.shape)
        return factor if _factorise(matrix, factor) else None
    try:
        return np.linalg.cholesky(matrix).astype(np.float64, copy=False)
    except np.linalg.LinAlgError:
        return None


def invert(factor: Floats) -> Floats:
    """The inverse of a matrix, from its Cholesky factor."""
    root = np.zeros(factor.shape)
    _invert_factor(factor, root)
    return root @ root.T


def inverse(precision: Floats) -> Floats:
    """A large matrix is overwritten, so that only one of its size is ever held."""
    if len(precision) >= _LARGE:
        from scipy.linalg.lapack import dpotrf, dpotri

        diagonal = precision.diagonal().copy()
        # LAPACK works on the lower triangle of `precision`, and leaves the upper one as it was.
        factor, failed = dpotrf(precision.T, overwrite_a=True, clean=False)
        if not failed:
            dpotri(factor, overwrite_c=True)
            return _mirrored(precision.T)
        np.fill_diagonal(_mirrored(precision), diagonal)
    return invert(Direct.of(precision).factor)


def _mirrored(matrix: Floats) -> Floats:
    """Copy the upper triangle to the lower."""
    for row in range(len(matrix)):
        matrix[row, :row] = matrix[:row, row]
    return matrix.T if matrix.flags.f_contiguous else matrix


def failure(cause: str) -> ConvergenceError:
    return ConvergenceError(
        f"The fit did not converge: {cause}. With few matches the likelihood may have no "
        "maximum; use more matches or more shrinkage."
    )


@kernel
def _conjugate_gradients(
    matrix: Sparse,
    grouping: Grouping,
    inverse: Floats,
    factor: Floats,
    sums: Floats,
    tolerance: float,
    room: Floats,
) -> None:
    """The second row of `room` starts as the right-hand side. The first ends as the solution."""
    solution, residual, guess, direction, image = room[0], room[1], room[2], room[3], room[4]
    (clusters, partners), size, n = grouping, 1.0, len(solution)
    for done in range(_MOST_ITERATIONS):
        for i in range(len(sums)):
            sums[i] = 0.0
        for i in range(n):
            sums[clusters[i]] += residual[i]
        _substitute(factor, sums)
        for i in range(n):
            paired = inverse[0, i] * residual[i] + inverse[1, i] * residual[partners[i]]
            guess[i] = paired + sums[clusters[i]]
        last, size = size, _dot(residual, guess)
        for i in range(n):
            direction[i] = guess[i] + size / last * direction[i]
        multiply(matrix, direction, image)
        curvature = _dot(direction, image)
        length = size / curvature if curvature > 0 else 0.0 if done else 1.0
        for i in range(n):
            solution[i] += length * direction[i]
            residual[i] -= length * image[i]
        if not curvature > 0 or _dot(residual, residual) <= tolerance * tolerance:
            break


@inner
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@kernel
def _factorise(matrix: Floats, factor: Floats) -> bool:
    """Two rows at a time, which share their reads. An odd last row is done twice."""
    last = len(matrix) - 1
    for j in range(len(matrix)):
        scale, own = 1.0, factor[j]
        for i in range(j, len(matrix), 2):
            one, two = np.uint64(i), np.uint64(min(i + 1, last))
            first, second = matrix[j, one], matrix[j, two]
            for k in range(j):
                first -= factor[one, k] * own[k]
                second -= factor[two, k] * own[k]
            if i == j:
                if not first > 0:
                    return False
                scale = 1 / sqrt(first)
            factor[one, j], factor[two, j] = first * scale, second * scale
    return True


@kernel
def _invert_factor(factor: Floats, root: Floats) -> None:
    """Fill in the transpose of the inverse."""
    for i in range(len(factor)):
        root[i, i] = scale = 1 / factor[i, i]
        for j in range(i):
            total = 0.0
            for k in range(np.uint64(j), np.uint64(i)):
                total -= factor[i, k] * root[j, k]
            root[j, i] = total * scale


@inner
def _substitute(factor: Floats, x: Floats) -> None:
    """Two triangular solves in place. NumPy has none, and SciPy's is slow to import."""
    for i in range(len(x)):
        total = x[i]
        for j in range(i):
            total -= factor[i, j] * x[j]
        x[i] = total / factor[i, i]
    for i in range(len(x) - 1, -1, -1):
        x[i] = value = x[i] / factor[i, i]
        for j in range(i):
            x[j] -= factor[i, j] * value


_solve = kernel(_substitute)
