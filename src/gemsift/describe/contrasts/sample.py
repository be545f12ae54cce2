"""The records that have a group, in an order that their content alone decides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_items
from gemsift.compute.hashing import scramble
from gemsift.describe.contrasts.factors import Factor, cut, sums_at
from gemsift.describe.contrasts.repeats import weigh
from gemsift.reading.fields import CHOICES, DATE, QUANTITIES, Column


@dataclass(frozen=True, eq=False)
class Marks:
    """The entries of a sparse (records, count) matrix: the groups' members, or one measure's values."""

    rows: Ints
    columns: Ints
    values: Floats
    count: int

    def by(self, codes: Ints, width: int, weights: Floats | None = None) -> Floats:
        """(count, width) the weighted sums at each code. Records whose code is `width` are left out."""
        values = self.values if weights is None else self.values * weights[self.rows]
        cells = self.columns * (width + 1) + codes[self.rows]
        return sums_at(cells, self.count * (width + 1), values).reshape(self.count, width + 1)[:, :-1]

    def total(self, weights: Floats | None = None) -> Floats:
        """(count,) the weighted sums over all records."""
        values = self.values if weights is None else self.values * weights[self.rows]
        return sums_at(self.columns, self.count, values)

    @cached_property
    def squared(self) -> Marks:
        return replace(self, values=self.values**2)


@dataclass(frozen=True, eq=False)
class Sample:
    """What every comparison starts from.

    Attributes:
        members: The groups' records.
        weights: (records,) how much each counts as evidence in general.
        factors: The columns that vary among these records.
        ungrouped: The records that were left out for having no group.
    """

    members: Marks
    weights: Floats
    factors: tuple[Factor, ...]
    ungrouped: int

    def __len__(self) -> int:
        return len(self.weights)


def gather_sample(memberships: csr_matrix, columns: Sequence[Column], copies: Ints | None) -> Sample:
    matrix = csr_matrix(memberships, dtype=bool)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    grouped = matrix.indptr[1:] > matrix.indptr[:-1]
    count = int(np.count_nonzero(grouped))
    columns = [column for column in columns if column.field.kind in (*QUANTITIES, *CHOICES) and count]
    if not columns and copies is None and matrix.nnz == count:  # Only ones are summed, in any order.
        ones = np.broadcast_to(1.0, count)
        members = Marks(np.arange(count, dtype=matrix.indptr.dtype), matrix.indices, ones, matrix.shape[1])
        return Sample(members, ones, (), matrix.shape[0] - count)

    rows, ones = np.flatnonzero(grouped), np.ones(count)
    texts = np.arange(count) if copies is None else np.unique(copies[rows], return_inverse=True)[1]
    order = _content_order(matrix, rows, columns, np.bincount(texts)[texts])
    rows, texts = rows[order], texts[order]
    factors = map_items(lambda column: cut(column.field, column.values[rows], ones), columns)
    factors = [factor for factor in factors if _varies(factor)]
    general, own = weigh(texts, factors)
    entries = matrix[rows].tocoo()
    members = Marks(entries.row, entries.col.astype(np.int64), np.ones(entries.nnz), matrix.shape[1])
    weighted = tuple(replace(factor, weights=weights) for factor, weights in zip(factors, own, strict=True))
    return Sample(members, general, weighted, matrix.shape[0] - count)


def _varies(factor: Factor) -> bool:
    """Dates are kept even if they are all one day, so that the limits can say so."""
    return int(np.count_nonzero(factor.counts)) > (factor.field.kind != DATE)


def _content_order(matrix: csr_matrix, rows: Ints, columns: Sequence[Column], copies: Ints) -> Ints:
    """Sums of floats depend on their order, and a last digit can decide a tie between findings."""
    if not len(rows):
        return rows
    keys = np.add.reduceat(scramble(matrix.indices.astype(np.uint64)), matrix.indptr[rows])
    keys = scramble(keys + copies.astype(np.uint64))
    for column in columns:
        values = column.values[rows].astype(np.float64, copy=False)
        keys = scramble(keys + np.where(np.isnan(values), np.inf, values).view(np.uint64))
    return np.argsort(keys)
