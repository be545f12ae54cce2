"""Sparse matrices from tokens, and their threaded products with dense ones."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.blocks import map_blocks
from gemsift.compute.dense import dense_product
from gemsift.compute.jit import kernel
from gemsift.compute.lanes import multiply_row

# Stored values a block: enough work to hide the cost of a thread's call.
_BLOCK_VALUES = 1 << 16
# A product with fewer columns is quicker, so its blocks hold more values.
_WIDE = 24


def count_matrix(ids: Ints, offsets: Ints, columns: Ints, width: int) -> csr_matrix:
    """(documents, width) float32 counts of `columns[id]` over each document's ids; -1 is not counted."""
    indices, counts = np.empty(len(ids) + 1, np.int32), np.zeros(len(ids) + 1, np.int32)
    indptr, seen = np.ones(len(offsets), np.int64), np.zeros(width + 1, np.int64)
    _count(
        ids.astype(np.int32, copy=False),
        offsets,
        (columns + 1).astype(np.uint32),
        seen,
        indptr,
        indices,
        counts,
    )
    stored = slice(1, indptr[-1])
    return csr_matrix(
        (counts[stored].astype(np.float32), indices[stored] - 1, indptr - 1), (len(offsets) - 1, width)
    )


def sparse_product(left: Any, right: Floats) -> Floats:
    """`left @ right` for a valid CSR matrix, in `right`'s dtype. Each row is computed on its own."""
    if left.shape[1] != len(right):
        raise ValueError(f"Cannot multiply shapes {left.shape} and {right.shape}.")
    return _product(left.indptr, left.indices, left.data, right)


def _product(indptr: Ints, indices: Ints, data: Floats, right: Floats) -> Floats:
    right = np.ascontiguousarray(right)
    indptr, indices = indptr.astype(np.int64), indices.astype(np.int32, copy=False)
    data = data.astype(right.dtype, copy=False)
    product = np.empty((len(indptr) - 1, right.shape[1]), right.dtype)

    def multiply(rows: slice) -> None:
        _multiply(indptr[rows.start : rows.stop + 1], indices, data, right, product[rows])

    values = _BLOCK_VALUES * max(1, _WIDE // max(right.shape[1], 1))
    map_blocks(multiply, len(product), max(1, len(product) * values // max(int(indptr[-1]), 1)))
    return product


def check_indices(matrix: Any) -> Any:
    """The same matrix. scikit-learn lets bad indices through, and the kernels check no bounds."""
    if issparse(matrix):
        type(matrix)(matrix).check_format(full_check=True)
    return matrix


def any_product(left: Any, right: Floats) -> Floats:
    """`left @ right` for a dense or valid CSR matrix."""
    return sparse_product(left, right) if issparse(left) else dense_product(left, right)


def group_sums(rows: Floats, labels: Ints, count: int) -> Floats:
    """(count, columns) the sum of the rows that carry each label."""
    if len(labels) != len(rows):
        raise ValueError(f"There are {len(rows):,} rows but {len(labels):,} labels.")
    indptr, members = _by_label(labels, count)
    return _product(indptr, members, np.ones(len(members), rows.dtype), rows)


def indicator(labels: Ints, count: int) -> csr_matrix:
    """(count, rows) ones where a row carries a label. Rows labelled -1 carry none."""
    indptr, members = _by_label(labels, count)
    return csr_matrix((np.ones(len(members), np.float32), members, indptr), (count, len(labels)))


def _by_label(labels: Ints, count: int) -> tuple[Ints, Ints]:
    """Where each label's rows start, and those rows, rising."""
    rows = np.flatnonzero(labels >= 0)
    sizes = np.bincount(own := labels[rows].astype(np.int64, copy=False), minlength=count)
    if len(sizes) > count:
        raise ValueError(f"There is a label {len(sizes) - 1:,} among {count:,} groups.")
    # NumPy sorts short integers in linear time.
    return offsets_of(sizes), rows[np.argsort(own.astype(np.min_scalar_type(count)), kind="stable")]


@kernel
def _count(
    ids: Ints, offsets: Ints, columns: Ints, seen: Ints, indptr: Ints, indices: Ints, counts: Ints
) -> None:
    """Write CSR counts, with columns and places from 1. `seen` holds where each column was last stored.

    Column 0 is counted in place 0 and thrown away, so that the loop has no branch to mispredict.
    """
    stored = 1
    for document in range(len(offsets) - 1):
        first = stored
        for word in ids[offsets[document] : offsets[document + 1]]:
            column = columns[np.uint64(word)]
            new = (seen[column] < first) & (column != 0)
            place = seen[column] + new * (stored - seen[column])
            seen[column], indices[np.uint64(place)] = place, column
            counts[np.uint64(place)] += 1
            stored += new
        indptr[document + 1] = stored


@kernel
def _multiply(indptr: Ints, indices: Ints, data: Floats, right: Floats, product: Floats) -> None:
    for row in range(len(indptr) - 1):
        multiply_row(indices, data, indptr[row], indptr[row + 1], right, product[row])
