"""Inner products of a few rows at a time with many others."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel


class RowProducts:
    """Many dense or valid CSR rows. Sparse ones are listed by column, so only shared columns cost time."""

    def __init__(self, many: Any) -> None:
        self.many = many.tocsc() if issparse(many) else many

    def of(self, rows: Any, picked: Ints | slice, count: int | None = None, out: Any = None) -> Floats:
        """`rows[picked] @ many[:count].T` as a dense array. If the many are sparse, the rows must be CSR."""
        many = self.many
        if rows.shape[1] != many.shape[1]:
            raise ValueError(f"Cannot multiply rows of shapes {rows.shape} and {many.shape}.")
        if not issparse(many):
            return np.matmul(
                rows[picked].toarray() if issparse(rows) else rows[picked], many[:count].T, out=out
            )
        starts, ends = (np.array(own[picked], np.uint64) for own in (rows.indptr[:-1], rows.indptr[1:]))
        products = np.empty((len(starts), len(range(many.shape[0])[:count]))) if out is None else out
        _scatter(starts, ends, rows.indices, rows.data, many.indptr, many.indices, many.data, products)
        return products


@kernel
def _scatter(
    starts: Ints,
    ends: Ints,
    indices: Ints,
    data: Floats,
    bounds: Ints,
    holders: Ints,
    values: Floats,
    products: Floats,
) -> None:
    """Set `products` to those of some CSR rows with the first rows of a CSC matrix with rising `holders`."""
    count = np.uint64(products.shape[1])
    for row in range(len(starts)):
        products[row, :] = 0
        for at in range(starts[row], ends[row]):
            column, value = np.uint64(indices[at]), data[at]
            for place in range(np.uint64(bounds[column]), np.uint64(bounds[column + np.uint64(1)])):
                holder = np.uint64(holders[place])
                if holder >= count:
                    break
                products[row, holder] += value * values[place]
