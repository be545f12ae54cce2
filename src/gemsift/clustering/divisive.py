"""Divisive clustering by repeated bisection (Steinbach, Karypis and Kumar, 2000).

Each group has its best split by spherical 2-means ready, and the split that adds most coherence is made.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.directions import Directions, directions_of, nearest
from gemsift.clustering.material import Found, Material
from gemsift.clustering.spherical_kmeans import Partition, Search, best_partition
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_items

# Two groups have fewer local optima than many, so they need fewer restarts.
RESTARTS = 5
# In a group of over twice so many rows, restarts on these alone end as coherent as restarts on all.
_SAMPLE_ROWS = 4096
# A group with fewer stored values is split too soon to be worth a thread.
_THREADED_VALUES = 1 << 14


class _Split(NamedTuple):
    """Two halves of a group, on the `columns` that it uses. Their gain in coherence is -1 if one is empty."""

    gain: float
    moved: Ints
    columns: Ints
    halves: Partition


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
    ready: dict[int, _Split] = {}
    for step in range(k - 1):
        fresh = {group: np.flatnonzero(labels == group) for group in range(step + 1) if group not in ready}
        large = min(map(len, fresh.values())) * data.rows.nnz > _THREADED_VALUES * len(data)
        splits = (map_items if large else map)(partial(_bisect, data, seed, restarts), fresh.values())
        ready.update(zip(fresh, splits, strict=True))
        parent = parents[step] = max(sorted(ready), key=lambda group: ready[group].gain)
        gains[step], moved, columns, halves = ready.pop(parent)
        labels[moved], sides[step][:, columns] = step + 1, halves.centres
    return Division(labels, parents, sides, np.maximum(gains, 0))


def _bisect(data: Directions, seed: int, restarts: int, members: Ints) -> _Split:
    """The best two halves found."""
    group, columns = data.part(members) if len(members) < len(data) else (data, np.arange(data.rows.shape[1]))
    search = Search(restarts=restarts)
    if len(members) > 2 * _SAMPLE_ROWS:
        sample, used = group.part(np.arange(_SAMPLE_ROWS))
        seeds = np.zeros((2, len(columns)))
        seeds[:, used] = best_partition(sample, 2, seed, search).centres
        search = Search(init=seeds)
    halves = best_partition(group, 2, seed, search)
    moved, whole = members[halves.labels == 1], float(np.linalg.norm(halves.sums @ np.ones(2)))
    return _Split(halves.coherence - whole if len(moved) else -1.0, moved, columns, halves)


def for_documents(material: Material) -> Found:
    data = directions_of(material.averaged, material.seed)
    division = divide(data, material.k, material.seed)
    return Found(data.spread(division.labels, division.descend), division.linkage())
