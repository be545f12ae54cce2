"""The rows as the cosine methods see them: distinct directions, weighted, in an order set by content."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.sparse import csr_matrix, issparse

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.cuts import csr_of
from gemsift.compute.jit import kernel
from gemsift.compute.row_hashes import sparse_row_hashes
from gemsift.compute.sparse import sparse_product

_LINE_BYTES = 64
# Numba's annotation asks for an argument that callers leave out.
_lowest_bit: Any = trailing_zeros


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

    @cached_property
    def arrays(self) -> tuple[Ints, Ints, Floats, Floats]:
        """The CSR arrays and the weights, for kernels. Unsigned indices spare a test for negative ones."""
        indices = self.rows.indices.astype(np.int32, copy=False).view(np.uint32)
        return self.rows.indptr.astype(np.uint64), indices, self.rows.data, self.weights

    def part(self, members: Ints) -> tuple[Directions, Ints]:
        """Some rows, with only the columns that they use, and the numbers of those columns."""
        indptr, indices, values, weights = self.arrays
        ends = offsets_of(indptr[members + 1] - indptr[members])
        own, places = (
            (np.empty(ends[-1]), np.empty(ends[-1], np.int32)),
            np.zeros(self.rows.shape[1], np.int32),
        )
        _gather(indptr, indices, values, members, places, *own)
        columns = np.flatnonzero(places)
        rows = csr_of(*own, ends.astype(self.rows.indptr.dtype), len(columns))
        return Directions(rows, weights[members], rows, np.arange(len(members))), columns

    def sums(self, labels: Ints, count: int) -> Floats:
        """An `aligned_table` of each group's weighted sum: `count` columns for each row of `labels`.

        Labels must be from 0 to count - 1.
        """
        labels = labels.reshape(len(labels) if labels.ndim > 1 else 1, len(self))
        sums = aligned_table(self.rows.shape[1], len(labels) * count)
        _add_rows(*self.arrays, labels, sums)
        return sums

    def spread(self, labels: Ints, rule: Callable[[csr_matrix], Ints]) -> Ints:
        """The source rows' labels, from those of `rows`. `rule` labels the ones that were left out."""
        spread, rest = np.append(labels, 0)[self.places], np.flatnonzero(self.places < 0)
        if len(rest):
            spread[rest] = rule(self.source[rest])
        return spread


def aligned_table(rows: int, width: int) -> Floats:
    """Zeros that start on a line of the processor's cache."""
    memory = np.zeros(rows * width + _LINE_BYTES // 8)
    start = -memory.ctypes.data % _LINE_BYTES // 8
    return memory[start : start + rows * width].reshape(rows, width)


def unit_csr(rows: Any) -> csr_matrix:
    """A float64 copy of dense or valid CSR rows, of length 1 or 0, with sorted columns and no stored zero."""
    count, width = rows.shape
    if issparse(rows):
        indptr, indices, values = rows.indptr, rows.indices, rows.data
    else:
        indptr, indices = np.arange(count + 1) * width, np.tile(np.arange(width, dtype=np.int32), count)
        values = np.ravel(rows)
    given = indptr.astype(np.uint64), indices.astype(np.int32, copy=False).view(np.uint32)
    ends, columns, unit = (
        np.zeros(count + 1, np.int64),
        np.empty(len(values), np.int32),
        np.empty(len(values)),
    )
    marks = np.zeros(width // 64 + 1, np.uint64), np.zeros(width // 4096 + 1, np.uint64)
    _sort_rows(*given, values.astype(np.float64, copy=False), np.zeros(width), *marks, ends, columns, unit)
    _normalise(ends, unit)
    return csr_matrix((unit[: ends[-1]], columns[: ends[-1]], ends), rows.shape)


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
def _sort_rows(
    indptr: Ints,
    indices: Ints,
    values: Floats,
    row: Floats,
    marks: Ints,
    summary: Ints,
    ends: Ints,
    columns: Ints,
    totals: Floats,
) -> None:
    """Write CSR rows to the last three arrays with rising columns, repeats added up and zeros left out.

    Each is spread over the dense `row`. A bit of `marks` shows a column in use, and one of `summary` a word
    of marks in use, so they are read back in order with no comparison. All three start and end at 0.
    """
    one, stored = np.uint64(1), np.uint64(0)
    for number in range(len(indptr) - 1):
        for at in range(indptr[number], indptr[number + 1]):
            column = np.uint64(indices[at])
            word = column >> np.uint64(6)
            row[column] += values[at]
            marks[word] |= one << (column & np.uint64(63))
            summary[word >> np.uint64(6)] |= one << (word & np.uint64(63))
        for part in range(len(summary)):
            words, summary[part] = summary[part], 0
            while words:
                word = np.uint64(64 * part) + _lowest_bit(words)
                bits, marks[word], words = marks[word], 0, words & (words - one)
                while bits:
                    column, bits = np.uint64(64) * word + _lowest_bit(bits), bits & (bits - one)
                    value, row[column] = row[column], 0
                    columns[stored], totals[stored] = column, value
                    stored += np.uint64(value != 0)
        ends[number + 1] = stored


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
def _gather(
    indptr: Ints, indices: Ints, values: Floats, members: Ints, places: Ints, taken: Floats, columns: Ints
) -> None:
    """Copy the members' values and columns, renumbered. `places` starts at 0, and stays so if not in use."""
    stored, count = np.uint64(0), 0
    for row in members:
        for at in range(indptr[row], indptr[row + 1]):
            taken[stored], columns[stored], places[indices[at]] = values[at], indices[at], 1
            stored += np.uint64(1)
    for column in range(len(places)):
        count += places[column]
        places[column] *= count
    for place in range(len(columns)):
        columns[place] = places[np.uint32(columns[place])] - 1


@kernel
def _add_rows(
    indptr: Ints, indices: Ints, values: Floats, weights: Floats, labels: Ints, sums: Floats
) -> None:
    for row in range(len(weights)):
        for run in range(len(labels)):
            group, weight = np.uint64(sums.shape[1] // len(labels) * run + labels[run, row]), weights[row]
            for at in range(indptr[row], indptr[row + 1]):
                sums[indices[at], group] += weight * values[at]
