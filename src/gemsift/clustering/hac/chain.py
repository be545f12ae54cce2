"""The complete and average linkages from a matrix of all distances, by a chain of nearest neighbours.

Writing a column of the matrix would miss the cache at every value. So a join writes one row only, and any
other row replays the joins that it has missed when it is next read.
"""

import numpy as np

from gemsift.clustering.hac.costs import BLOCK_ROWS, Costs
from gemsift.clustering.hac.points import Points
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.errors import InputError

# The matrix takes 8 n² bytes: 7.2 GB at this many rows.
MOST_ROWS = 30_000
_STRIDE = 64


def join_by_chain(points: Points, method: str) -> tuple[Ints, Floats]:
    """The pairs of the caller's rows that join, and the heights, in no order of height."""
    count = len(points.repeats)
    if count > MOST_ROWS:
        raise InputError(
            f"The {method} linkage with this metric keeps every distance, which for {count:,} distinct rows "
            f"takes {8e-9 * count**2:,.0f} GB. Its limit is {MOST_ROWS:,}. Use the ward or single linkage, "
            "average with the cosine metric, or Buckshot."
        )
    costs, numbers, matrix = Costs(points.distinct, points.power), np.arange(count), np.empty((count, count))

    def fill(block: slice) -> None:
        matrix[block] = points.distances(costs.block(numbers[block]))

    map_blocks(fill, count, BLOCK_ROWS)
    pairs, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    _follow_chain(matrix, points.repeats.astype(np.float64), method == "complete", pairs, heights)
    return points.restore(pairs, heights)


@kernel
def _follow_chain(matrix: Floats, sizes: Floats, complete: bool, pairs: Ints, heights: Floats) -> None:
    """Step from a cluster to its nearest until the last two are each other's nearest, and join them.

    `barred` is infinite for dead clusters and for those on the chain, so rounding cannot lead in a circle.
    """
    count, length = len(sizes), 0
    chain, seen = np.zeros(count, np.int64), np.zeros(count, np.int64)
    barred, shares = np.zeros(count), np.empty(count)
    for step in range(count - 1):
        if not length:
            # The first of each pair lives on, so row 0 is never dead.
            length, barred[0] = 1, np.inf
        while True:
            top = chain[length - 1]
            _replay(matrix[top], pairs[seen[top] : step], shares[seen[top] : step], complete)
            seen[top], row = step, matrix[top]
            best = _nearest(row, barred, row[chain[length - 2]] if length > 1 else np.inf)
            if best < 0:
                break
            chain[length], barred[best], length = best, np.inf, length + 1
        kept, length = chain[length - 2], length - 2
        _replay(matrix[kept], pairs[seen[kept] : step], shares[seen[kept] : step], complete)
        sizes[kept] += sizes[top]
        pairs[step, 0], pairs[step, 1], heights[step] = kept, top, row[kept]
        shares[step], seen[kept], barred[kept] = sizes[top] / sizes[kept], step + 1, 0
        union, share = matrix[kept], shares[step]
        for other in range(count):
            union[other] = _joined(union[other], row[other], share, complete)


@kernel
def _nearest(row: Floats, barred: Floats, least: float) -> int:
    """The first place of the least distance that is not barred, or -1 if none is below `least`."""
    best = -1
    for start in range(0, len(row), _STRIDE):
        part, bars = row[start : start + _STRIDE], barred[start : start + _STRIDE]
        # This count is vectorised, and lets most stretches be skipped.
        nearer = 0
        for other in range(len(part)):
            nearer += part[other] + bars[other] < least
        for other in range(len(part) if nearer else 0):
            if part[other] + bars[other] < least:
                best, least = start + other, part[other]
    return best


@kernel
def _replay(row: Floats, pairs: Ints, shares: Floats, complete: bool) -> None:
    for step in range(len(pairs)):
        kept, other = np.uint64(pairs[step, 0]), np.uint64(pairs[step, 1])
        row[kept] = _joined(row[kept], row[other], shares[step], complete)


@kernel
def _joined(kept: float, other: float, share: float, complete: bool) -> float:
    """The distance to a union, from those to its parts (Lance and Williams)."""
    return max(kept, other) if complete else kept + share * (other - kept)
