"""Divisive clustering by repeated bisection (Steinbach, Karypis and Kumar, 2000).

Each group has its best split by spherical 2-means ready, and the split that adds most coherence is made.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.directions import Directions, directions_of, nearest
from gemsift.clustering.material import Found, Material
from gemsift.clustering.spherical_kmeans import Partition, Search, best_partition
from gemsift.compute.arrays import Floats, Ints

# Two groups have fewer local optima than many, so they need fewer restarts.
RESTARTS = 5


@dataclass(frozen=True, eq=False)
class Division:
    """The k - 1 splits, in the order made. Split i moves some rows of group `parents[i]` to group i + 1.

    Attributes:
        sides: (k - 1, 2, columns) the centres of the rows that stayed, and of those that moved.
        gains: The coherence that each split added. With nothing left to split, no row moves.
    """

    labels: Ints
    parents: Ints
    sides: Floats
    gains: Floats

    def descend(self, rows: csr_matrix) -> Ints:
        """Lead unit rows down the tree, to the nearer side of each split."""
        labels = np.zeros(rows.shape[0], np.int64)
        for new, (parent, sides) in enumerate(zip(self.parents, self.sides, strict=True), 1):
            members = np.flatnonzero(labels == parent)
            labels[members[nearest(rows[members], sides) == 1]] = new
        return labels

    def linkage(self) -> Floats:
        """The splits undone, as a SciPy linkage matrix. A height is all the coherence lost by then."""
        k = len(self.parents) + 1
        nodes, sizes, merges = np.arange(k), np.ones(k), np.zeros((k - 1, 4))
        heights = np.cumsum(self.gains[::-1])
        for step, parent in enumerate(self.parents[::-1]):
            new = k - 1 - step
            sizes[parent] += sizes[new]
            merges[step] = *sorted(nodes[[parent, new]]), heights[step], sizes[parent]
            nodes[parent] = k + step
        return merges


def divide(data: Directions, k: int, seed: int, restarts: int = RESTARTS) -> Division:
    """Split the distinct rows into k groups."""
    labels, parents = np.zeros(len(data), np.int64), np.zeros(k - 1, np.int64)
    sides, gains = np.zeros((k - 1, 2, data.rows.shape[1])), np.zeros(k - 1)
    ready: dict[int, tuple[float, Partition]] = {}
    for step in range(k - 1):
        for group in range(step + 1):
            if group not in ready:
                ready[group] = _bisect(data.take(np.flatnonzero(labels == group)), seed, restarts)
        parent = parents[step] = max(sorted(ready), key=lambda group: ready[group][0])
        gain, halves = ready.pop(parent)
        labels[np.flatnonzero(labels == parent)[halves.labels == 1]] = step + 1
        sides[step], gains[step] = halves.centres, max(gain, 0)
    return Division(labels, parents, sides, gains)


def _bisect(group: Directions, seed: int, restarts: int) -> tuple[float, Partition]:
    """The best two halves found, and their gain in coherence: -1 if one of them is empty."""
    halves = best_partition(group, 2, seed, Search(restarts=restarts))
    whole = float(np.linalg.norm(group.rows.T @ group.weights))
    return halves.coherence - whole if halves.labels.any() else -1.0, halves


def for_documents(material: Material) -> Found:
    data = directions_of(material.averaged, material.seed)
    division = divide(data, material.k, material.seed)
    return Found(data.spread(division.labels, division.descend), division.linkage())
