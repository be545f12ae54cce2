"""The complete, average and Ward's linkages from a matrix of all costs, by a chain of nearest neighbours.

Writing a column of the matrix would miss the cache at every value. So a join writes one row only, and any
other row replays the joins that it has missed when it is next read.
"""

import numpy as np

from gemsift.clustering.hac.costs import Costs
from gemsift.clustering.hac.points import Points
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.errors import InputError

# The matrix takes 8 n² bytes: 7.2 GB at this many rows.
MOST_ROWS = 30_000
_STRIDE = 128
_METHODS, _COMPLETE, _AVERAGE = ("complete", "average", "ward"), 0, 1


def join_by_chain(points: Points, method: str) -> tuple[Ints, Floats]:
    """The pairs of the caller's rows that join, and the heights, in no order of height."""
    count = len(points.repeats)
    if count > MOST_ROWS:
        raise InputError(
            f"The {method} linkage with this metric keeps every distance, which for {count:,} distinct rows "
            f"takes {8e-9 * count**2:,.0f} GB. Its limit is {MOST_ROWS:,}. Use the ward or single linkage, "
            "average with the cosine metric, or Buckshot."
        )
    costs, sizes = Costs(points.distinct, points.power), points.repeats.astype(np.float64)
    pairs, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    if method == "average" and not points.cosine:
        _follow_chain(costs.matrix(lambda own, _: points.distances(own)), sizes, _AVERAGE, pairs, heights)
        return points.restore(pairs, heights)
    if method == "ward" and sizes.max() > 1:
        matrix = costs.matrix(lambda own, block: own / (0.5 / sizes[block, None] + 0.5 / sizes))
    else:
        matrix = costs.matrix()
    _follow_chain(matrix, sizes, _METHODS.index(method), pairs, heights)
    return points.restore(pairs, points.distances(heights))


@kernel
def _follow_chain(matrix: Floats, sizes: Floats, method: int, pairs: Ints, heights: Floats) -> None:
    """Step from a cluster to its nearest until the last two are each other's nearest, and join them.

    `barred` is infinite for dead clusters and for those on the chain, so rounding cannot lead in a circle.
    """
    count, length = len(sizes), 0
    chain, seen = np.zeros(count, np.int64), np.zeros(count, np.int64)
    barred, joins = np.zeros(count), np.empty((count, 3))
    for step in range(count - 1):
        if not length:
            # The first of each pair lives on, so row 0 is never dead.
            length, barred[0] = 1, np.inf
        while True:
            top = chain[length - 1]
            _replay(matrix[top], pairs[seen[top] : step], joins[seen[top] : step], sizes[top], method)
            seen[top], row = step, matrix[top]
            best = _nearest(row, barred, row[chain[length - 2]] if length > 1 else np.inf)
            if best < 0:
                break
            chain[length], barred[best], length = best, np.inf, length + 1
        kept, length = chain[length - 2], length - 2
        _replay(matrix[kept], pairs[seen[kept] : step], joins[seen[kept] : step], sizes[kept], method)
        union, a, b, height = matrix[kept], sizes[kept], sizes[top], row[kept]
        pairs[step, 0], pairs[step, 1], heights[step] = kept, top, height
        joins[step, 0], joins[step, 1], joins[step, 2] = a, b, height
        sizes[kept], seen[kept], barred[kept] = a + b, step + 1, 0
        for other in range(count):
            union[other] = _joined(union[other], row[other], a, b, height, sizes[other], method)


@kernel
def _nearest(row: Floats, barred: Floats, least: float) -> int:
    """The first place of the least cost that is not barred, or -1 if none is below `least`.

    Floats from 0 up are in the order of their bits, and the least of whole numbers is found in vectors.
    """
    costs, bars, bound, first = (
        row.view(np.int64),
        barred.view(np.int64),
        np.float64(least).view(np.int64),
        -1,
    )
    for start in range(0, len(row), _STRIDE):
        lowest = bound
        for other in range(np.uint64(start), np.uint64(min(start + _STRIDE, len(row)))):
            lowest = min(lowest, max(costs[other], bars[other]))
        first, bound = start if lowest < bound else first, lowest
    while first >= 0 and max(costs[first], bars[first]) != bound:
        first += 1
    return first


@kernel
def _replay(row: Floats, pairs: Ints, joins: Floats, size: float, method: int) -> None:
    """Bring up to date the row of a cluster of this `size`. `joins` holds each pair's sizes and height."""
    for step in range(len(pairs)):
        kept, other = np.uint64(pairs[step, 0]), np.uint64(pairs[step, 1])
        a, b, height = joins[step, 0], joins[step, 1], joins[step, 2]
        row[kept] = _joined(row[kept], row[other], a, b, height, size, method)


@kernel
def _joined(to_a: float, to_b: float, a: float, b: float, height: float, size: float, method: int) -> float:
    """The cost from a cluster of `size` to the union of two of sizes a and b (Lance and Williams)."""
    if method == _COMPLETE:
        return max(to_a, to_b)
    if method == _AVERAGE:
        return to_a + b / (a + b) * (to_b - to_a)
    return max(((a + size) * to_a + (b + size) * to_b - size * height) / (a + b + size), 0.0)
