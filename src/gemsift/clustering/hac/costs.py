"""Costs between rows, a block at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from gemsift.compute.arrays import Floats, Ints, squared_lengths
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.compute.row_products import RowProducts

# Enough rows for a quick matrix product, and few enough that a block of costs stays small.
BLOCK_ROWS = 64
#: Up to this many rows, to keep every cost, in 50 MB, is quicker than to search for the few that matter.
FEW_ROWS = 2500
# A block of the whole matrix takes no more memory, so it has more rows, for a quicker product.
_MATRIX_ROWS, _BLOCK_COSTS = 128, 1 << 17
# A squared distance below this share of the squared lengths has lost digits, and is measured again.
_CANCELLED = 1e-3


class Costs:
    """Sums of |difference| ** power between dense or canonical CSR rows."""

    def __init__(self, rows: Any, power: float) -> None:
        self.rows, self.power, self.numbers = rows, power, np.arange(rows.shape[0])
        self.centred = rows if issparse(rows) else rows - rows.mean(axis=0)
        self.squares, self.products = squared_lengths(self.centred), RowProducts(self.centred)

    def block(self, picked: Ints | slice, out: Floats | None = None) -> Floats:
        """(picked, rows) the costs from some rows to all."""
        numbers = self.numbers[picked]
        costs = np.empty((len(numbers), len(self.numbers))) if out is None else out
        if self.power != 2:
            costs[:] = -1
        elif not _square_distances(self.products.of(self.centred, picked, out=costs), numbers, self.squares):
            return costs
        if issparse(rows := self.rows):
            _fill_sparse(rows.indptr, rows.indices, rows.data, numbers, self.power, costs)
        else:
            _fill_dense(rows[picked], rows, self.power, costs)
        return costs

    def matrix(self, adjust: Callable[[Floats, slice], Floats] | None = None) -> Floats:
        """(rows, rows) every cost. `adjust` is given each block of them, and its rows."""
        count = len(self.numbers)
        matrix = np.empty((count, count))

        def fill(block: slice) -> None:
            costs = self.block(block, matrix[block])
            if adjust:
                costs[:] = adjust(costs, block)

        # Threads take longer to start than a few hundred rows take to fill.
        map_blocks(fill, count, max(_MATRIX_ROWS, _BLOCK_COSTS // count))
        return matrix


@kernel
def _square_distances(costs: Floats, picked: Ints, squares: Floats) -> int:
    """Turn inner products into squared distances, or into -1 where too few digits are left. Count those."""
    lost = 0
    for row in range(len(picked)):
        own = squares[picked[row]]
        for column in range(len(squares)):
            both = own + squares[column]
            square = both - 2 * costs[row, column]
            costs[row, column] = square if square > _CANCELLED * both else -1.0
            lost += not square > _CANCELLED * both
        lost -= costs[row, picked[row]] < 0
        costs[row, picked[row]] = 0
    return lost


@kernel
def _term(difference: float, power: float) -> float:
    return (
        difference * difference if power == 2 else abs(difference) if power == 1 else abs(difference) ** power
    )


@kernel
def _fill_dense(left: Floats, right: Floats, power: float, costs: Floats) -> None:
    """Replace each negative cost by one measured from the differences."""
    for row in range(len(left)):
        for column in range(len(right)):
            if costs[row, column] < 0:
                total = 0.0
                for axis in range(left.shape[1]):
                    total += _term(left[row, axis] - right[column, axis], power)
                costs[row, column] = total


@kernel
def _fill_sparse(
    indptr: Ints, indices: Ints, data: Floats, picked: Ints, power: float, costs: Floats
) -> None:
    """The same, by walking along two CSR rows with sorted indices."""
    for row in range(len(picked)):
        for column in range(costs.shape[1]):
            if costs[row, column] < 0:
                a, a_end = indptr[picked[row]], indptr[picked[row] + 1]
                b, b_end = indptr[column], indptr[column + 1]
                total = 0.0
                while a < a_end or b < b_end:
                    in_a = b == b_end or (a < a_end and indices[a] <= indices[b])
                    in_b = a == a_end or (b < b_end and indices[b] <= indices[a])
                    total += _term((data[a] if in_a else 0.0) - (data[b] if in_b else 0.0), power)
                    a, b = a + in_a, b + in_b
                costs[row, column] = total
