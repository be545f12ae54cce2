"""Small groups that lie inside a large one, yet have nothing to do with it.

The number of groups is chosen by the variance that they explain, and a small group explains little however
foreign it is. So the tree is searched below the cut for branches that few links leave, and that resemble
no group.
"""

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.agreement import cross_table
from gemsift.clustering.islands import SMALLEST
from gemsift.clustering.skeleton import Skeleton
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.sparse import group_sums

# The share of its links that may leave it. A story within a subject loses as few, so this is not enough.
_MOST_LEAVING = 0.12
# Its cosine with the nearest group, its own members left out. Most parts of a subject have 0.3 or more.
_MOST_ALIKE = 0.2
# That bar falls in step below this share of the documents, where a clump is more often one story or source.
_SMALL_SHARE = 0.01


def find_enclaves(skeleton: Skeleton, vectors: Floats, links: csr_matrix, labels: Ints) -> Ints:
    """Each document's enclave, or -1. `vectors` are not averaged."""
    leaves, count = skeleton.leaves, len(skeleton.explained)
    branches = skeleton.merges.branches()
    reached = branches @ cross_table(np.repeat(leaves, np.diff(links.indptr)), leaves[links.indices], count)
    held = branches @ cross_table(leaves, labels, count)
    sizes = held.sum(axis=1)
    # Each document's link with itself is no evidence.
    leaving = (reached * (1 - branches)).sum(axis=1) / np.maximum(reached.sum(axis=1) - sizes, 1)
    bars, left = _MOST_ALIKE * np.minimum(sizes / len(leaves) / _SMALL_SHARE, 1), held[-1].copy()
    found, leaf_sums = np.full(count, -1), group_sums(vectors, leaves, count)
    groups = group_sums(vectors, labels, held.shape[1])
    # A branch is formed after its parts, so an enclave is met whole.
    for branch in np.flatnonzero((sizes >= SMALLEST) & (leaving <= _MOST_LEAVING))[::-1]:
        own = branches[branch] > 0
        # Together the enclaves leave each group most of its documents.
        if (found[own] >= 0).any() or (2 * (left - held[branch]) <= held[-1]).any():
            continue
        whole = leaf_sums[own].sum(axis=0, keepdims=True)
        others = unit_rows(groups - held[branch, :, None] / sizes[branch] * whole)
        if (unit_rows(whole) @ others.T).max() <= bars[branch]:
            found[own] = found.max() + 1
            left -= held[branch]
    return found[leaves]


def branch_stability(enclaves: Ints, samples: list[Ints], skeletons: list[Skeleton]) -> Floats:
    """Each enclave's mean Jaccard overlap with the best branch of each resample's tree."""
    count = int(enclaves.max()) + 1

    def overlaps(rows: Ints, skeleton: Skeleton) -> Floats:
        shared = cross_table(enclaves[rows] + 1, skeleton.leaves, count + 1) @ skeleton.merges.branches().T
        return (shared / (shared[:, -1:] + shared.sum(axis=0) - shared))[1:].max(axis=1)

    return np.mean(list(map(overlaps, samples, skeletons, strict=True)), axis=0)
