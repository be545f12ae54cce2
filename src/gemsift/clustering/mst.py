"""Groups made by cutting the longest edges of the minimum spanning tree (Zahn, 1971)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gemsift.clustering.hac.points import points_of
from gemsift.clustering.hac.spanning import spanning_tree
from gemsift.clustering.material import Found, Material
from gemsift.clustering.trees import from_edges
from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.jit import kernel

# The default least size, as a share of the mean size of a group.
_LEAST_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Forest:
    """A spanning tree and what is left of it.

    Attributes:
        labels: (rows,) each row's group.
        edges: (rows - 1, 2) the rows at the ends of each edge of the whole tree.
        lengths: (rows - 1,)
        tree: The SciPy linkage that the edges which were cut make over the groups.
        kept_length: The total length of the other edges.
    """

    labels: Ints
    edges: Ints
    lengths: Floats
    tree: Floats
    kept_length: float


def mst_groups(X: Any, k: int, least: int | None = None, metric: str = "euclidean", p: float = 2) -> Forest:
    """Cut, k - 1 times, the longest edge that leaves `least` rows or more on each side.

    When no edge does, `least` is halved. With `least` 1 the groups are those of single linkage.
    """
    points = points_of(X, metric, p)
    edges, lengths = spanning_tree(points)
    count = len(points.order)
    least = max(2, int(_LEAST_SHARE * count / k)) if least is None else least
    # Numbering the rows by content keeps ties from depending on their order.
    order, parents, reaches = _rooted(np.argsort(points.order)[edges], lengths)
    groups, labels = np.zeros(count, np.int64), np.empty(count, np.int64)
    _cut_longest(parents, reaches, k, least, groups, np.empty(count, np.int64))
    labels[points.order[order]] = groups
    ends = labels[edges]
    between = ends[:, 0] != ends[:, 1]
    tree = from_edges(ends[between], lengths[between])
    return Forest(labels, edges, lengths, tree, float(lengths[~between].sum()))


def _rooted(edges: Ints, lengths: Floats) -> tuple[Ints, Ints, Floats]:
    """The nodes with parents first, then, by place in that order, each one's parent and its distance."""
    count = len(edges) + 1
    ends, others = edges.ravel(), edges[:, ::-1].ravel()
    listed, bounds = np.argsort(ends * count + others), offsets_of(np.bincount(ends, minlength=count))
    order, parents, reaches = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count)
    _walk(bounds, others[listed], lengths[listed // 2], order, parents, reaches)
    return order, parents, reaches


@kernel
def _walk(bounds: Ints, others: Ints, lengths: Floats, order: Ints, parents: Ints, reaches: Floats) -> None:
    """Walk a tree breadth first from node 0. `bounds` marks each node's run of neighbours and distances."""
    found = 1
    for place in range(len(order)):
        for at in range(bounds[order[place]], bounds[order[place] + 1]):
            if others[at] != order[parents[place]]:
                order[found], parents[found], reaches[found] = others[at], place, lengths[at]
                found += 1


@kernel
def _cut_longest(parents: Ints, lengths: Floats, k: int, least: int, groups: Ints, below: Ints) -> None:
    """Fill `groups`, which starts at 0. An edge of length 0 is cut only when no other is left."""
    tops = np.zeros(k, np.int64)
    for new in range(1, min(k, len(parents))):
        below[:] = 1
        for node in range(len(parents) - 1, 0, -1):
            if groups[node] == groups[parents[node]]:
                below[parents[node]] += below[node]
        best = 0
        while not best:
            for node in range(1, len(parents)):
                smaller = min(below[node], below[tops[groups[node]]] - below[node])
                if smaller >= least and smaller and (lengths[node] > lengths[best] or not (least or best)):
                    best = node
            least = least if best else least // 2
        old, groups[best], tops[new] = groups[best], new, best
        for node in range(best + 1, len(parents)):
            if groups[node] == old and groups[parents[node]] == new:
                groups[node] = new


def for_documents(material: Material) -> Found:
    """By cosine on the averaged vectors, in which few chains of near documents run between subjects."""
    forest = mst_groups(material.averaged, material.k, metric="cosine")
    return Found(forest.labels, forest.tree)
