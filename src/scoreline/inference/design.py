"""Terms, and the sums over matches that take the place of a design matrix."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner, kernel
from scoreline.inference.sparse import Matrix, add_to, put

NO_KEYS = np.empty((0, 0), dtype=np.uint32)
NO_OFFSET = np.empty((0, 0))


class Term(NamedTuple):
    """Some parameters, and how they enter each match's predictors.

    Predictor 0 is the log home rate, 1 is the log away rate, and the family's shapes follow.
    An effect (predictor, row of the keys) adds the parameter that the match's key picks.
    A slope (predictor, row of the values) adds the term's only parameter times the match's value.
    """

    name: str
    size: int = 1
    effects: tuple[tuple[int, int], ...] = ()
    slopes: tuple[tuple[int, int], ...] = ()


class Layout:
    """Terms, one after another in a vector of parameters."""

    def __init__(self, terms: Iterable[Term], predictors: int) -> None:
        self.places: dict[str, slice] = {}
        self.size, self.predictors = 0, predictors
        effects, slopes = [], []
        for term in terms:
            effects += [(*effect, self.size) for effect in term.effects]
            slopes += [(*slope, self.size) for slope in term.slopes]
            self.places[term.name] = slice(self.size, self.size + term.size)
            self.size += term.size
        # A row is a predictor, a row of the keys or the values, and the term's first parameter.
        self.effects = np.array(effects, dtype=np.uint32).reshape(-1, 3)
        self.slopes = np.array(slopes, dtype=np.uint32).reshape(-1, 3)


class Design:
    """A layout over some matches. `keys`, `values` and `offset` have a column for each match.

    `offset` is added to the first predictors.
    """

    def __init__(
        self, layout: Layout, keys: Ints, values: Floats, offset: Floats = NO_OFFSET
    ) -> None:
        self.layout, self.size, self.n = layout, layout.size, values.shape[1]
        self._columns, self._offset = (layout.effects, keys, layout.slopes, values), offset

    def linear(self, parameters: Floats, out: Floats | None = None) -> Floats:
        """The predictors of every match, as (predictors, n)."""
        linear = np.empty((self.layout.predictors, self.n)) if out is None else out
        _fill_linear(*self._columns, self._offset, parameters, linear)
        return linear

    def add_gradient(self, slope: Floats, weights: Floats, gradient: Floats) -> Floats:
        """Carry derivatives by the predictors back to the parameters."""
        _add_gradient(*self._columns, slope, weights, gradient)
        return gradient

    def add_information(self, curvature: Floats, weights: Floats, matrix: Matrix) -> Matrix:
        """Add minus the Hessian of the weighted log likelihood. A dense matrix is changed."""
        effects, slopes = len(self.layout.effects), len(self.layout.slopes)
        border = np.zeros((slopes + 1, self.size))
        most = effects * (effects - 1) // 2 * self.n + border.size
        return add_to(matrix, most, _put_information, *self._columns, curvature, weights, border)

    def variances(self, covariance: Floats) -> Floats:
        """Each match's covariance of its two log rates: home, away, and between them."""
        variances = np.zeros((3, self.n))
        _add_variances(*self._columns, np.ascontiguousarray(covariance), variances)
        return variances


@kernel
def _fill_linear(
    effects: Ints,
    keys: Ints,
    slopes: Ints,
    values: Floats,
    offset: Floats,
    parameters: Floats,
    linear: Floats,
) -> None:
    n = linear.shape[1]
    for a in range(len(linear)):
        for i in range(n):
            linear[a, i] = offset[a, i] if a < len(offset) else 0.0
    for j in range(len(effects)):
        out, key, own = linear[effects[j, 0]], keys[effects[j, 1]], parameters[effects[j, 2] :]
        for i in range(n):
            out[i] += own[key[i]]
    for j in range(len(slopes)):
        out, value, parameter = linear[slopes[j, 0]], values[slopes[j, 1]], parameters[slopes[j, 2]]
        for i in range(n):
            out[i] += parameter * value[i]


@kernel
def _add_gradient(
    effects: Ints,
    keys: Ints,
    slopes: Ints,
    values: Floats,
    slope: Floats,
    weights: Floats,
    gradient: Floats,
) -> None:
    for j in range(len(effects)):
        first, key, own = slope[effects[j, 0]], keys[effects[j, 1]], gradient[effects[j, 2] :]
        for i in range(len(weights)):
            own[key[i]] += weights[i] * first[i]
    for j in range(len(slopes)):
        gradient[slopes[j, 2]] += _total(weights, slope[slopes[j, 0]], values[slopes[j, 1]])


@inner
def _total(one: Floats, two: Floats, three: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * two[i] * three[i]
    return total


@kernel
def _put_information(
    effects: Ints,
    keys: Ints,
    slopes: Ints,
    values: Floats,
    curvature: Floats,
    weights: Floats,
    border: Floats,
    matrix: Floats,
    places: Ints,
    entries: Floats,
) -> int:
    """A pair of effects has an entry for each match. The rest is summed first, in `border`.

    That has a row for each slope, then the effects' diagonal.
    """
    n, count = len(weights), 0
    for j in range(len(effects)):
        a, key, start = effects[j, 0], keys[effects[j, 1]], effects[j, 2]
        second, row = curvature[a, a], border[len(slopes), start:]
        for i in range(n):
            row[key[i]] += 0.5 * weights[i] * second[i]
        for k in range(j):
            b, first = effects[k, 0], effects[k, 2]
            second, other = curvature[min(a, b), max(a, b)], keys[effects[k, 1]]
            for i in range(_extent(second)):
                entry = weights[i] * second[i]
                count = put(matrix, places, entries, count, start + key[i], first + other[i], entry)
        for k in range(len(slopes)):
            b, value = slopes[k, 0], values[slopes[k, 1]]
            second, row = curvature[min(a, b), max(a, b)], border[k, start:]
            for i in range(_extent(second)):
                row[key[i]] += weights[i] * second[i] * value[i]
    for j in range(len(slopes)):
        for k in range(j + 1):
            a, b = slopes[j, 0], slopes[k, 0]
            second, total = curvature[min(a, b), max(a, b)], 0.0
            value, other_value = values[slopes[j, 1]], values[slopes[k, 1]]
            for i in range(n):
                total += weights[i] * second[i] * value[i] * other_value[i]
            border[j, slopes[k, 2]] += total / 2 if k == j else total
    for j in range(len(border)):
        for i in range(border.shape[1]):
            at = slopes[j, 2] if j < len(slopes) else i
            count = put(matrix, places, entries, count, np.uint64(at), np.uint64(i), border[j, i])
    return count


@inner
def _extent(values: Floats) -> int:
    """The length, or 0 if all are zero, as they are between independent counts."""
    for start in range(0, len(values), 64):
        total = 0.0
        for i in range(np.uint64(start), np.uint64(min(start + 64, len(values)))):
            total += abs(values[i])
        if total != 0:
            return len(values)
    return 0


@kernel
def _add_variances(
    effects: Ints, keys: Ints, slopes: Ints, values: Floats, covariance: Floats, variances: Floats
) -> None:
    count = len(effects)
    for j in range(count + len(slopes)):
        for k in range(j + 1):
            one = effects[j] if j < count else slopes[j - count]
            two = effects[k] if k < count else slopes[k - count]
            if max(one[0], two[0]) > 1:
                continue
            out = variances[one[0] if one[0] == two[0] else 2]
            times, part = 2.0 if k < j and one[0] == two[0] else 1.0, covariance[one[2] :, two[2] :]
            for i in range(len(out)):
                if j < count:
                    out[i] += times * part[keys[one[1], i], keys[two[1], i]]
                elif k < count:
                    out[i] += times * values[one[1], i] * part[0, keys[two[1], i]]
                else:
                    out[i] += times * values[one[1], i] * values[two[1], i] * part[0, 0]
