"""Costs between rows, a block at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from gemsift.compute.arrays import Floats, Ints, squared_lengths
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import inner_products

# Enough rows for a quick matrix product, and few enough that a block of costs stays small.
BLOCK_ROWS = 64
#: Up to this many rows, to keep every cost, in 50 MB, is quicker than to search for the few that matter.
FEW_ROWS = 2500
_BLOCK_COSTS = 1 << 17
# A squared distance below this share of the squared lengths has lost digits, and is measured again.
_CANCELLED = 1e-3


class Costs:
    """Sums of |difference| ** power between dense or canonical CSR rows."""

    def __init__(self, rows: Any, power: float) -> None:
        self.rows, self.power = rows, power
        self.centred = rows if issparse(rows) else rows - rows.mean(axis=0)
        self.squares = squared_lengths(self.centred)

    def block(self, picked: Ints) -> Floats:
        """(picked, rows) the costs from some rows to all."""
        if self.power == 2:
            costs = inner_products(self.centred[picked], self.centred)
            _square_distances(costs, self.squares[picked], self.squares)
        else:
            costs = np.full((len(picked), self.rows.shape[0]), -1.0)
        if issparse(rows := self.rows):
            _fill_sparse(rows.indptr, rows.indices, rows.data, picked, self.power, costs)
        else:
            _fill_dense(rows[picked], rows, self.power, costs)
        return costs

    def matrix(self, adjust: Callable[[Floats, slice], Floats] = lambda costs, _: costs) -> Floats:
        """(rows, rows) every cost. `adjust` is given each block of them, and its rows."""
        numbers = np.arange(self.rows.shape[0])
        matrix = np.empty((len(numbers), len(numbers)))

        def fill(block: slice) -> None:
            matrix[block] = adjust(self.block(numbers[block]), block)

        # Threads take longer to start than a few hundred rows take to fill.
        map_blocks(fill, len(numbers), max(BLOCK_ROWS, _BLOCK_COSTS // len(numbers)))
        return matrix


@kernel
def _square_distances(costs: Floats, left: Floats, right: Floats) -> None:
    """Turn inner products into squared distances, or into -1 where too few digits would be left."""
    for row in range(len(left)):
        for column in range(len(right)):
            both = left[row] + right[column]
            square = both - 2 * costs[row, column]
            costs[row, column] = square if square > _CANCELLED * both else -1.0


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
