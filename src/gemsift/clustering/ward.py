"""Ward's agglomeration of a few hundred weighted points."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel


@dataclass(frozen=True, eq=False)
class Merges:
    """The order in which points join.

    Attributes:
        pairs: (points - 1, 2) the two clusters joined, each known by its first point; the lower lives on.
        costs: (points - 1,) how much each join adds to the weighted sum of squares within clusters.
    """

    pairs: Ints
    costs: Floats

    def explained(self, total: float) -> Floats:
        """(points,) the share of a `total` sum of squares that lies between 1, 2, ... clusters."""
        return np.cumsum([0, *self.costs[::-1]]) / max(total, 1e-9)

    def cut(self, count: int) -> Ints:
        """Each point's cluster, from 0, when `count` clusters are left."""
        roots = np.arange(len(self.pairs) + 1)
        for kept, joined in self.pairs[: len(roots) - count].tolist()[::-1]:
            roots[joined] = roots[kept]
        return np.unique(roots, return_inverse=True)[1]

    def branches(self) -> Floats:
        """(2 * points - 1, points) ones where a cluster holds a point: each point alone, then each join."""
        count = len(self.pairs) + 1
        members, latest = np.eye(2 * count - 1, count, dtype=np.float32), list(range(count))
        for branch, (kept, joined) in enumerate(self.pairs.tolist(), count):
            members[branch], latest[kept] = members[latest[kept]] + members[latest[joined]], branch
        return members


def ward(points: Floats, weights: Floats | Ints) -> Merges:
    """Join the cheapest pair of clusters until one is left. Memory is quadratic in the points."""
    points, weights = points.astype(np.float64), weights.astype(np.float64)
    inner = points @ points.T
    squares = np.maximum(np.diag(inner)[:, None] + np.diag(inner) - 2 * inner, 0)
    costs = squares * np.outer(weights, weights) / (weights[:, None] + weights)
    np.fill_diagonal(costs, np.inf)
    merges = Merges(np.empty((len(points) - 1, 2), np.int64), np.empty(len(points) - 1))
    _agglomerate(costs, weights, costs.argmin(axis=1), merges.pairs, merges.costs)
    return merges


@kernel
def _agglomerate(costs: Floats, weights: Floats, nearest: Ints, pairs: Ints, heights: Floats) -> None:
    """Lance-Williams updates in place. A join never brings a third cluster nearer than it was, so only
    the rows that pointed at the joined pair search again. A dead cluster has weight 0."""
    count = len(weights)
    for step in range(count - 1):
        best, height = 0, np.inf
        for row in range(count):
            if weights[row] > 0 and costs[row, nearest[row]] < height:
                best, height = row, costs[row, nearest[row]]
        kept, joined = min(best, nearest[best]), max(best, nearest[best])
        pairs[step, 0], pairs[step, 1], heights[step] = kept, joined, height
        a, b = weights[kept], weights[joined]
        weights[kept], weights[joined] = a + b, 0
        for row in range(count):
            c = weights[row]
            if c > 0 and row != kept:
                cost = ((a + c) * costs[kept, row] + (b + c) * costs[joined, row] - c * height) / (a + b + c)
                costs[kept, row] = costs[row, kept] = cost
            costs[row, joined] = np.inf
        for row in range(count):
            if weights[row] > 0 and (row == kept or nearest[row] == kept or nearest[row] == joined):
                for other in range(count):
                    if costs[row, other] < costs[row, nearest[row]]:
                        nearest[row] = other
