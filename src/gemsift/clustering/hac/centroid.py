"""The centroid linkage of a few thousand rows, from a matrix of all squared distances (Müllner, 2011)."""

import numpy as np

from gemsift.clustering.hac.costs import Costs
from gemsift.clustering.hac.points import Points
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel


def join_centroids(points: Points) -> tuple[Ints, Floats]:
    """The pairs of the caller's rows that join, in turn, and the heights."""
    matrix, count = Costs(points.distinct, 2).matrix(), len(points.repeats)
    np.fill_diagonal(matrix, np.inf)
    nearest, pairs, costs = matrix.argmin(axis=1), np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    bounds = matrix[np.arange(count), nearest]
    _join(matrix, points.repeats.astype(np.float64), nearest, bounds, pairs, costs)
    return points.restore(pairs, points.distances(costs))


@kernel
def _join(matrix: Floats, sizes: Floats, nearest: Ints, bounds: Floats, pairs: Ints, costs: Floats) -> None:
    """A cluster searches again only when its old cost is the least of all. The newer of a pair knows of it.

    A dead cluster has size 0 and an infinite bound. Its column is left as it was.
    """
    for step in range(len(pairs)):
        kept = _least(bounds, sizes)
        while not sizes[nearest[kept]] or matrix[kept, nearest[kept]] > bounds[kept]:
            nearest[kept] = _least(matrix[kept], sizes)
            bounds[kept] = matrix[kept, nearest[kept]]
            kept = _least(bounds, sizes)
        joined, cost = nearest[kept], bounds[kept]
        pairs[step, 0], pairs[step, 1], costs[step] = kept, joined, cost
        share = sizes[joined] / (sizes[kept] + sizes[joined])
        sizes[kept] += sizes[joined]
        sizes[joined], bounds[joined], bounds[kept] = 0, np.inf, np.inf
        for other in range(len(sizes)):
            if sizes[other] and other != kept:
                mean = (1 - share) * matrix[kept, other] + share * matrix[joined, other]
                square = max(mean - share * (1 - share) * cost, 0.0)
                matrix[kept, other] = matrix[other, kept] = square
                if square < bounds[kept]:
                    nearest[kept], bounds[kept] = other, square


@kernel
def _least(values: Floats, sizes: Floats) -> int:
    """The first living cluster of least value."""
    best, least = 0, np.inf
    for at in range(len(values)):
        if values[at] < least and sizes[at]:
            best, least = at, values[at]
    return best
