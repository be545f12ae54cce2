"""A binary tree over the groups, flattened until a reader can browse it."""

from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from gemsift.clustering.levels import MOST_AT_TOP
from gemsift.compute.arrays import Floats, Ints

# A group is at most this many steps from the root. Each step up may hold this many times the groups.
_LEVELS, _GROWTH = 5, 4
# A branch with more than this share of its parent's groups is a link of a chain, and says nothing new.
# The second is for a branch of more groups than a reader is shown at once, which no name would fit.
_CHAIN_SHARE, _LONG_CHAIN_SHARE = 0.75, 0.5
# A family of up to this many groups is not worth dividing.
_SMALL_FAMILY = 5
# Joins this close in height, measured from the lowest, could as well have come in the other order.
_NEAR_HEIGHT = 0.95


@dataclass(frozen=True, eq=False)
class Branch:
    """The labels of some groups, and how they divide. One group alone has no children."""

    labels: tuple[int, ...]
    children: tuple[Branch, ...] = ()


def flatten(linkage: Floats) -> Branch:
    """The root of a SciPy linkage, in which the joins that say little give way to their children.

    Every branch is a cluster of the linkage. The root has at most `MOST_AT_TOP` children.
    """
    leaves = len(linkage) + 1
    if leaves == 1:
        return Branch((0,), (Branch((0,)),))
    pairs = dict(enumerate(linkage[:, :2].astype(np.int64).tolist(), leaves))
    heights = dict(enumerate((linkage[:, 2] - linkage[:, 2].min()).tolist(), leaves))
    counts = [1] * leaves
    for left, right in pairs.values():
        counts.append(counts[left] + counts[right])

    def gives_way(node: int, parent: int, depth: int) -> bool:
        share = _LONG_CHAIN_SHARE if counts[node] > MOST_AT_TOP else _CHAIN_SHARE
        chained = counts[node] > max(share * counts[parent], _GROWTH)
        too_deep = counts[node] > _GROWTH ** (_LEVELS - depth)
        return chained or too_deep or heights[node] >= _NEAR_HEIGHT * heights[parent]

    def grow(parent: int, depth: int) -> Branch:
        if parent < leaves:
            return Branch((parent,))
        kept: list[int] = []
        waiting = sorted((-counts[node], node) for node in pairs[parent])
        while waiting:
            node = heappop(waiting)[1]
            room = depth > 0 or len(kept) + len(waiting) + 2 <= MOST_AT_TOP
            if node >= leaves and room and gives_way(node, parent, depth + 1):
                for child in pairs[node]:
                    heappush(waiting, (-counts[child], child))
            else:
                kept.append(node)
        children = tuple(grow(node, depth + 1) for node in kept)
        return Branch(tuple(sorted(label for child in children for label in child.labels)), children)

    return grow(len(counts) - 1, 0)


def cut_families(root: Branch) -> list[Branch]:
    """Branches that hold each group once, found by opening the largest that there is room for.

    There are none if the groups are few enough to be read as they are.
    """
    if len(root.labels) <= MOST_AT_TOP:
        return []
    cut = list(root.children)
    while fitting := [
        branch
        for branch in cut
        if len(branch.labels) > _SMALL_FAMILY and len(cut) + len(branch.children) - 1 <= MOST_AT_TOP
    ]:
        largest = max(fitting, key=lambda branch: len(branch.labels))
        cut.remove(largest)
        cut += largest.children
    return cut


def branch_of(branches: list[Branch], count: int) -> Ints:
    """(count,) the place of the branch that holds each label, or -1."""
    places = np.full(count, -1)
    for place, branch in enumerate(branches):
        places[list(branch.labels)] = place
    return places
