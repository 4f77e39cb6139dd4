"""Symmetric matrices as lists of entries, so that cost follows matches and not teams squared."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner, kernel

_NO_MATRIX, _NO_PLACES, _NO_ENTRIES = np.empty((0, 0)), np.empty((0, 2), np.uint32), np.empty(0)


class Grouping(NamedTuple):
    """For each parameter: its cluster, and its partner, which is itself if it has none.

    The data hardly stop a cluster, such as one league's attacks, from moving as a whole. Partners,
    such as one team's attack and defence, are closely tied to each other.
    """

    clusters: Ints
    partners: Ints


class Sparse(NamedTuple):
    """The sum of a diagonal, square blocks of ones, and some entries.

    Each entry is added at [row, column] and again at [column, row]. Places may repeat.
    """

    diagonal: Floats
    ones: Ints = np.empty((0, 2), dtype=np.int64)  # each block's start and stop
    places: Ints = _NO_PLACES  # each entry's row and column
    entries: Floats = _NO_ENTRIES

    def dot(self, vector: Floats) -> Floats:
        product = np.empty(len(vector))
        _product(self, vector, product)
        return product

    def dense(self) -> Floats:
        matrix = np.zeros((len(self.diagonal), len(self.diagonal)))
        _fill_dense(*self, matrix)
        return matrix

    def summarised(self, grouping: Grouping) -> tuple[Floats, Floats, Floats]:
        """The whole diagonal, each row's entry at its partner, and the sums between clusters."""
        clusters, partners = grouping
        sums = np.diag(np.bincount(clusters, self.diagonal))
        near, half = np.zeros((2, len(clusters))), np.zeros(sums.shape)
        _add_summary(self.places, self.entries, clusters, partners, near, half)
        diagonal = self.diagonal + 2 * near[0]
        for start, stop in self.ones.tolist():
            diagonal[start:stop] += 1.0
            members = np.bincount(clusters[start:stop], minlength=len(sums))
            sums += np.outer(members, members)
        return diagonal, near[1] + near[1, partners], sums + half + half.T


Matrix = TypeVar("Matrix", Floats, Sparse)


def add_to(matrix: Matrix, most: int, source: Callable[..., int], *arguments: Any) -> Matrix:
    """Add what a kernel gives to `put`: at `most` so many entries. A dense matrix is changed."""
    if not isinstance(matrix, Sparse):
        source(*arguments, matrix, _NO_PLACES, _NO_ENTRIES)
        return matrix
    old = len(matrix.entries)
    places, entries = np.empty((old + most, 2), np.uint32), np.empty(old + most)
    places[:old], entries[:old] = matrix.places, matrix.entries
    count = old + source(*arguments, _NO_MATRIX, places[old:], entries[old:])
    # Adding up most of the repeated places makes products quicker.
    slots = np.zeros(1 << min(count.bit_length(), 18), dtype=np.uint32)
    count = _merge(places, entries[:count], slots)
    return matrix._replace(places=places[:count], entries=entries[:count])


@inner
def put(
    matrix: Floats, places: Ints, entries: Floats, count: int, row: Any, column: Any, entry: float
) -> int:
    """Add an entry to the matrix or, if that is empty, to the list. Returns the list's length."""
    if len(matrix):
        matrix[row, column] += entry
        matrix[column, row] += entry
        return count
    at = np.uint64(count)
    places[at, 0], places[at, 1], entries[at] = row, column, entry
    return count + (entry != 0)


@kernel
def _fill_dense(
    diagonal: Floats, ones: Ints, places: Ints, entries: Floats, matrix: Floats
) -> None:
    for i in range(len(diagonal)):
        matrix[i, i] = diagonal[i]
    for block in range(len(ones)):
        for i in range(np.uint64(ones[block, 0]), np.uint64(ones[block, 1])):
            for j in range(np.uint64(ones[block, 0]), np.uint64(ones[block, 1])):
                matrix[i, j] += 1.0
    for i in range(len(entries)):
        put(
            matrix, places, entries, 0, np.uint64(places[i, 0]), np.uint64(places[i, 1]), entries[i]
        )


@kernel
def _merge(places: Ints, values: Floats, slots: Ints) -> int:
    """`slots` remembers the last entry with each hash. A collision only leaves a repeat."""
    count, mask = 0, len(slots) - 1
    for i in range(len(values)):
        row, column, value = places[i, 0], places[i, 1], values[i]
        slot = np.uint64(((row * 2654435761 >> 7) + column) & mask)
        last = slots[slot]
        seen = (last < count) & (places[last, 0] == row) & (places[last, 1] == column)
        at = np.uint64(count + seen * (last - count))
        values[at] = value + seen * values[at]
        places[at, 0], places[at, 1], slots[slot] = row, column, at
        count += 1 - seen
    return count


@inner
def multiply(matrix: Sparse, vector: Floats, out: Floats) -> None:
    diagonal, ones, places, values = matrix
    for i in range(len(out)):
        out[i] = diagonal[i] * vector[i]
    # Neighbours often share a row, and would wait for each other's sums: take two far apart.
    half = len(values) // 2
    for i in range(half):
        _add_term(places[i, 0], places[i, 1], values[i], vector, out)
        _add_term(places[half + i, 0], places[half + i, 1], values[half + i], vector, out)
    for i in range(2 * half, len(values)):
        _add_term(places[i, 0], places[i, 1], values[i], vector, out)
    for block in range(len(ones)):
        total = 0.0
        for i in range(ones[block, 0], ones[block, 1]):
            total += vector[i]
        for i in range(ones[block, 0], ones[block, 1]):
            out[i] += total


_product = kernel(multiply)


@inner
def _add_term(row: int, column: int, value: float, vector: Floats, out: Floats) -> None:
    out[row] += value * vector[column]
    out[column] += value * vector[row]


@kernel
def _add_summary(
    places: Ints,
    values: Floats,
    clusters: Ints,
    partners: Ints,
    near: Floats,
    half: Floats,
) -> None:
    for i in range(len(values)):
        row, column, value = places[i, 0], places[i, 1], values[i]
        half[clusters[row], clusters[column]] += value
        if row == column:
            near[0, row] += value
        elif column == partners[row]:
            near[1, row] += value
