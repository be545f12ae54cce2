"""Cut rows into blocks whose sums are taken apart and then added. The cuts depend on the data alone."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from gemsift.compute.arrays import Floats, Ints


def even_cuts(offsets: Ints, size: int) -> list[slice]:
    """At least one block of rows, of about equal weight and up to `size`. `offsets` sum the weights."""
    rows, total = len(offsets) - 1, int(offsets[-1])
    if total <= size:
        return [slice(0, rows)]
    # An even number keeps pairs of threads or workers equally busy.
    marks = np.linspace(0, total, 2 * -(-total // (2 * size)) + 1)[1:-1]
    return [slice(*ends) for ends in pairwise(sorted({0, *np.searchsorted(offsets, marks).tolist(), rows}))]


def row_cuts(rows: Any, values: int) -> list[slice]:
    """Blocks of about so many values, for an array or a CSR matrix."""
    if issparse(rows):
        return even_cuts(rows.indptr, values)
    if rows.size <= values:
        return [slice(0, len(rows))]
    step = max(1, values * len(rows) // rows.size)
    return [slice(start, min(start + step, len(rows))) for start in range(0, len(rows), step)]


def row_block(rows: Any, block: slice) -> Any:
    """`rows[block]`, without a copy of a CSR matrix's values."""
    if not issparse(rows):
        return rows[block]
    if block == slice(0, rows.shape[0]):
        return rows
    indptr = rows.indptr[block.start : block.stop + 1]
    stored = slice(indptr[0], indptr[-1])
    return csr_of(rows.data[stored], rows.indices[stored], indptr - indptr[0], rows.shape[1])


def csr_of(data: Floats, indices: Ints, indptr: Ints, width: int) -> csr_matrix:
    """A matrix on these very arrays. SciPy's constructor would copy a small part of a large one."""
    matrix = csr_matrix((len(indptr) - 1, width), dtype=data.dtype)
    matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    return matrix


def added(parts: Iterable[Floats]) -> Floats:
    """The sum of one or more arrays, in order, in the first one's memory."""
    rest = iter(parts)
    total = next(rest)
    for part in rest:
        total += part
    return total
