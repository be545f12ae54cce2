"""The rows as the cosine methods see them: distinct directions, weighted, in an order set by content."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.hashing import sparse_row_hashes
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import sparse_product


@dataclass(frozen=True, eq=False)
class Directions:
    """Distinct unit rows, none of them zero, with the total weight of each one's copies.

    Attributes:
        source: The rows that were given, as `unit_csr` makes them.
        places: Each source row's place in `rows`, or -1 if it is zero or has no weight.
    """

    rows: csr_matrix
    weights: Floats
    source: csr_matrix
    places: Ints

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def arrays(self) -> tuple[Ints, Ints, Floats, Floats]:
        """The CSR arrays and the weights, for kernels. Unsigned indices spare a test for negative ones."""
        indices = self.rows.indices.astype(np.int32, copy=False).view(np.uint32)
        return self.rows.indptr.astype(np.int64), indices, self.rows.data, self.weights

    def take(self, members: Ints) -> "Directions":
        rows = self.rows[members]
        return Directions(rows, self.weights[members], rows, np.arange(len(members)))

    def sums(self, labels: Ints, count: int) -> Floats:
        """(columns, count) each group's weighted sum. Labels must be from 0 to count - 1."""
        sums = np.zeros((self.rows.shape[1], count))
        _add_rows(*self.arrays, labels, sums)
        return sums

    def spread(self, labels: Ints, rule: Callable[[csr_matrix], Ints]) -> Ints:
        """The source rows' labels, from those of `rows`. `rule` labels the ones that were left out."""
        spread, rest = np.append(labels, 0)[self.places], np.flatnonzero(self.places < 0)
        if len(rest):
            spread[rest] = rule(self.source[rest])
        return spread


def unit_csr(rows: Any) -> csr_matrix:
    """A float64 copy of dense or valid CSR rows, of length 1 or 0, with sorted columns and no stored zero."""
    if issparse(rows):
        unit = csr_matrix(rows, dtype=np.float64, copy=True)
        unit.sum_duplicates()
    else:
        count, width = rows.shape
        arrays = np.tile(np.arange(width, dtype=np.int32), count), np.arange(count + 1) * width
        unit = csr_matrix((np.array(rows, np.float64, order="C").ravel(), *arrays), rows.shape)
    unit.eliminate_zeros()
    _normalise(unit.indptr.astype(np.int64), unit.data)
    return unit


def directions_of(rows: Any, seed: int, weights: Floats | None = None) -> Directions:
    """Merge rows that point the same way, and shuffle them by a seeded hash of their content."""
    source = unit_csr(rows)
    weights = np.ones(source.shape[0]) if weights is None else weights
    # Hashing single precision lets multiples of one row match, though they are rounded differently.
    hashes = sparse_row_hashes(source, seed, np.float32)
    used = np.flatnonzero((np.diff(source.indptr) > 0) & (weights > 0))
    _, firsts, inverse = np.unique(hashes[used], return_index=True, return_inverse=True)
    places = np.full(len(weights), -1)
    places[used] = inverse
    return Directions(source[used[firsts]], np.bincount(inverse, weights[used]).astype(float), source, places)


def nearest(rows: csr_matrix, centres: Floats) -> Ints:
    """Each unit row's centre of highest cosine. A zero row takes the first empty group, or else group 0."""
    filled = centres.any(axis=1)
    best = np.where(filled, sparse_product(rows, centres.T), -np.inf).argmax(axis=1)
    return np.where(np.diff(rows.indptr) > 0, best, filled.argmin())


@kernel
def _normalise(indptr: Ints, values: Floats) -> None:
    """Scale CSR rows with no stored zero to length 1, by way of their largest value so none overflows."""
    for row in range(len(indptr) - 1):
        own, largest, square = values[indptr[row] : indptr[row + 1]], 0.0, 0.0
        for value in own:
            largest = max(largest, abs(value))
        for at in range(len(own)):
            own[at] /= largest
            square += own[at] * own[at]
        for at in range(len(own)):
            own[at] /= np.sqrt(square)


@kernel
def _add_rows(
    indptr: Ints, indices: Ints, values: Floats, weights: Floats, labels: Ints, sums: Floats
) -> None:
    for row in range(len(labels)):
        for at in range(indptr[row], indptr[row + 1]):
            sums[indices[at], labels[row]] += weights[row] * values[at]
