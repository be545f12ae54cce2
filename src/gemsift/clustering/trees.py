"""Trees as SciPy linkage matrices: row i joins two nodes into node n + i, and gives its height and size."""

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.errors import InputError


def from_joins(pairs: Ints, heights: Floats) -> Floats:
    """The tree that joins, in the order given, the clusters that hold each (n - 1, 2) pair of leaves."""
    tree = np.empty((len(pairs), 4))
    tree[:, 2] = heights
    nodes = 2 * len(pairs) + 1
    _number(np.ascontiguousarray(pairs, np.int64), np.arange(nodes), np.ones(nodes), tree)
    return tree


def from_edges(pairs: Ints, lengths: Floats) -> Floats:
    """The tree that joins along the edges of a spanning tree, shortest first."""
    order = np.argsort(lengths, kind="stable")
    return from_joins(pairs[order], lengths[order])


def cut(linkage: Floats, count: int) -> Ints:
    """Each leaf's cluster once the last `count` - 1 joins are undone, from 0 in order of first leaf."""
    leaves = len(linkage) + 1
    if not 1 <= count <= leaves:
        raise InputError(f"A tree of {leaves:,} leaves has from 1 to {leaves:,} groups, not {count:,}.")
    children, labels = _children(linkage[: leaves - count]), np.full(2 * leaves - count, -1)
    if children.shape[1] != 2 or not 0 <= children.min(initial=0) <= children.max(initial=0) < len(labels):
        raise InputError("This is not a SciPy linkage matrix: it joins nodes that do not exist yet.")
    _label(children, np.arange(len(labels)), labels)
    return labels[:leaves].copy()


def count_at(linkage: Floats, height: float) -> int:
    """The clusters that are left when joining stops at the first join of `height` or more."""
    return 1 + int((np.maximum.accumulate(linkage[:, 2]) >= height).sum())


def crown(linkage: Floats, labels: Ints) -> Floats:
    """The part of a tree above a `cut`, with the labels as its leaves and heights that never fall."""
    owners = labels.tolist()
    for left, _ in _children(linkage).tolist():
        owners.append(owners[left])
    above = linkage[len(labels) - int(labels.max()) - 1 :]
    return from_joins(np.array(owners)[_children(above)], np.maximum.accumulate(above[:, 2]))


def _children(linkage: Floats) -> Ints:
    return linkage[:, :2].astype(np.int64)


@kernel
def _label(children: Ints, roots: Ints, labels: Ints) -> None:
    """Label each leaf by its highest ancestor among these joins. `roots` starts as each node's own number."""
    leaves, count = len(roots) - len(children), 0
    for step in range(len(children) - 1, -1, -1):
        roots[children[step, 0]] = roots[children[step, 1]] = roots[leaves + step]
    for leaf in range(leaves):
        if labels[roots[leaf]] < 0:
            labels[roots[leaf]], count = count, count + 1
        labels[leaf] = labels[roots[leaf]]


@kernel
def _number(pairs: Ints, parents: Ints, sizes: Floats, tree: Floats) -> None:
    """Fill in each join's two nodes and its size, by union-find with path halving."""
    for step in range(len(pairs)):
        node = len(pairs) + 1 + step
        for side in range(2):
            root = pairs[step, side]
            while parents[root] != root:
                parents[root] = parents[parents[root]]
                root = parents[root]
            tree[step, side] = root
        left, right = int(min(tree[step, 0], tree[step, 1])), int(max(tree[step, 0], tree[step, 1]))
        parents[left] = parents[right] = node
        sizes[node] = sizes[left] + sizes[right]
        tree[step, 0], tree[step, 1], tree[step, 3] = left, right, sizes[node]
