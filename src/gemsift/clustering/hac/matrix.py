"""Costs between rows, a block at a time, and the linkages that need all of them at once."""

from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse import issparse

from gemsift.clustering.hac.points import Points, squared_lengths
from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.errors import InputError

# The distances and SciPy's working copy take 8 n² bytes: 7.2 GB at this many rows.
MOST_ROWS = 30_000
# Enough rows for a quick matrix product, and few enough that a block of costs stays small.
BLOCK_ROWS = 64
# A squared distance below this share of the squared lengths has lost digits, and is measured again.
_CANCELLED = 1e-3


class Costs:
    """Sums of |difference| ** power between dense or canonical CSR rows."""

    def __init__(self, rows: Any, power: float) -> None:
        self.rows, self.power = rows, power
        self.centred = rows if issparse(rows) else rows - rows.mean(axis=0)
        self.squares = squared_lengths(self.centred)

    def block(self, picked: Ints, first: int = 0) -> Floats:
        """(picked, rows - first) the costs from some rows to row `first` and all after it."""
        if self.power == 2:
            costs = products(self.centred[picked], self.centred[first:] if first else self.centred)
            _square_distances(costs, self.squares[picked], self.squares[first:])
        else:
            costs = np.full((len(picked), self.rows.shape[0] - first), -1.0)
        if issparse(rows := self.rows):
            _fill_sparse(rows.indptr, rows.indices, rows.data, picked, first, self.power, costs)
        else:
            _fill_dense(rows[picked], rows[first:], self.power, costs)
        return costs


def products(few: Any, many: Any) -> Floats:
    """`few @ many.T`, as a dense array."""
    return (many @ few.T).T.toarray(order="C") if issparse(few) else few @ many.T


def matrix_linkage(points: Points, method: str) -> Floats:
    """Work out every distance, and let SciPy join the rows."""
    count = len(points.order)
    if count > MOST_ROWS:
        raise InputError(
            f"The {method} linkage with this metric keeps every distance, which for {count:,} rows takes "
            f"{8e-9 * count**2:,.0f} GB. Its limit is {MOST_ROWS:,} rows. Use the ward or single linkage, "
            "average with the cosine metric, or Buckshot."
        )
    if count == 1:
        return np.empty((0, 4))
    tree = hierarchy.linkage(_condensed(points), method)
    nodes = np.concatenate([points.order, np.arange(count, 2 * count)])
    tree[:, :2] = np.sort(nodes[tree[:, :2].astype(np.int64)], axis=1)
    return tree


def _condensed(points: Points) -> Floats:
    count = len(points.order)
    costs = Costs(points.distinct[np.repeat(np.arange(len(points.repeats)), points.repeats)], points.power)
    starts = offsets_of(np.arange(count)[::-1])
    condensed = np.empty(starts[-1])

    def fill(block: slice) -> None:
        rows = np.arange(block.start, block.stop)
        for row, line in zip(rows, costs.block(rows, block.start), strict=True):
            condensed[starts[row] : starts[row + 1]] = points.distances(line[row + 1 - block.start :])

    map_blocks(fill, count, BLOCK_ROWS)
    return condensed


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
    for column in range(len(right)):
        for row in range(len(left)):
            if costs[row, column] < 0:
                total = 0.0
                for axis in range(left.shape[1]):
                    total += _term(left[row, axis] - right[column, axis], power)
                costs[row, column] = total


@kernel
def _fill_sparse(
    indptr: Ints, indices: Ints, data: Floats, picked: Ints, first: int, power: float, costs: Floats
) -> None:
    """The same, by walking along two CSR rows with sorted indices."""
    for row in range(len(picked)):
        for column in range(costs.shape[1]):
            if costs[row, column] < 0:
                a, a_end = indptr[picked[row]], indptr[picked[row] + 1]
                b, b_end = indptr[first + column], indptr[first + column + 1]
                total = 0.0
                while a < a_end or b < b_end:
                    in_a = b == b_end or (a < a_end and indices[a] <= indices[b])
                    in_b = a == a_end or (b < b_end and indices[b] <= indices[a])
                    total += _term((data[a] if in_a else 0.0) - (data[b] if in_b else 0.0), power)
                    a, b = a + in_a, b + in_b
                costs[row, column] = total
