"""The minimum spanning tree of rows: by Prim's method for few, else by Borůvka's in linear memory."""

from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import issparse

from gemsift.clustering.hac.costs import BLOCK_ROWS, FEW_ROWS, Costs
from gemsift.clustering.hac.means import DenseMeans
from gemsift.clustering.hac.points import Points
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks, threads
from gemsift.compute.jit import kernel

# Given some rows and every row's part, each one's nearest row in another part, and the cost.
type Search = Callable[[Ints, Ints], tuple[Ints, Floats]]


def spanning_tree(points: Points) -> tuple[Ints, Floats]:
    """The (rows - 1, 2) ends of the edges, in the caller's row numbers, and their lengths."""
    with threads():
        edges, costs = (_by_matrix if len(points.repeats) <= FEW_ROWS else _by_rounds)(points)
    return points.restore(edges, points.distances(costs))


def _by_matrix(points: Points) -> tuple[Ints, Floats]:
    count = len(points.repeats)
    edges = np.column_stack([np.zeros(count - 1, np.int64), np.arange(1, count)])
    matrix = Costs(points.distinct, points.power).matrix()
    costs = matrix[0, 1:].copy()
    _grow(matrix, edges, costs, int(costs.argmin()) if count > 1 else 0)
    return edges, costs


@kernel
def _grow(matrix: Floats, edges: Ints, costs: Floats, best: int) -> None:
    """The edges from `step` on are each outside row's cheapest to the tree, and `best` is taken next."""
    for step in range(len(costs)):
        inner, newest, cost = edges[best, 0], edges[best, 1], costs[best]
        edges[best, 0], edges[best, 1], costs[best] = edges[step, 0], edges[step, 1], costs[step]
        edges[step, 0], edges[step, 1], costs[step] = inner, newest, cost
        best, least = step + 1, np.inf
        row = matrix[newest]
        for other in range(step + 1, len(costs)):
            cost = row[np.uint64(edges[other, 1])]
            if cost < costs[other]:
                edges[other, 0], costs[other] = newest, cost
            if costs[other] < least:
                best = other
                least = costs[other]


def _by_rounds(points: Points) -> tuple[Ints, Floats]:
    """In each round every part but the largest takes its shortest edge to another part.

    A row whose nearest has joined its own part keeps the old cost as a lower bound, and searches
    again only if that could win.
    """
    count, search = len(points.repeats), _search(points)
    parts, nearest, costs = np.arange(count), np.arange(count), np.zeros(count)
    forest, edges, lengths = DisjointSet(range(count)), [], []
    while forest.n_subsets > 1:
        active, known = parts != np.bincount(parts).argmax(), parts[nearest] != parts
        shortest = np.full(count, np.inf)
        np.minimum.at(shortest, parts[known], costs[known])
        asked = np.flatnonzero(active & ~known & (costs < shortest[parts]))
        nearest[asked], costs[asked] = search(asked, parts)
        rows = np.flatnonzero(active & (parts[nearest] != parts))
        rows = rows[np.argsort(costs[rows], kind="stable")]
        for row in rows[np.sort(np.unique(parts[rows], return_index=True)[1])].tolist():
            if forest.merge(row, int(nearest[row])):
                edges.append((row, nearest[row]))
                lengths.append(costs[row])
        names, parts = np.unique(parts, return_inverse=True)
        parts = np.array([forest[name] for name in names.tolist()])[parts]
    return np.array(edges, np.int64).reshape(-1, 2), np.array(lengths)


def _search(points: Points) -> Search:
    if points.power == 2 and not issparse(points.distinct):
        means = DenseMeans(points.distinct, points.repeats, "single")
        return lambda asked, parts: means.nearest(asked, parts, parts[asked])
    every = Costs(points.distinct, points.power)

    def search(asked: Ints, parts: Ints) -> tuple[Ints, Floats]:
        found, least = np.empty(len(asked), np.int64), np.empty(len(asked))

        def scan(block: slice) -> None:
            costs = every.block(asked[block])
            costs[parts[asked[block], None] == parts] = np.inf
            found[block], least[block] = costs.argmin(axis=1), costs.min(axis=1)

        map_blocks(scan, len(asked), BLOCK_ROWS)
        return found, least

    return search
