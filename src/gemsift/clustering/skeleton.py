"""The shape of a collection: documents drawn toward their neighbours, then gathered into a tree.

Averaging over the neighbour graph shrinks whatever varies within a dense region and keeps what varies
between regions. The share of the remaining variance that k groups explain then rises steeply while k is
below the number of regions, and slowly after; `best_count` finds that bend.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.centroids import nearest_centres, polish
from gemsift.clustering.ward import Merges, ward
from gemsift.compute.arrays import Floats, Ints, squared_lengths, unit_rows
from gemsift.compute.dense import dense_product, principal_axes
from gemsift.compute.sparse import group_sums, sparse_product
from gemsift.features.neighbours import Neighbours

# Averaged vectors lie close to a subspace this small.
_DIMENSIONS = 96
#: Leaves of the tree: several for each group that is likely to be found.
LEAVES = 400
# Doubling the number of groups must explain about 0.15 more of the variance. The logarithmic term
# lowers that bar for noisy collections, where little is explained at any k. docs/method.md has the study.
_COST, _NOISE_ALLOWANCE = 0.22, 0.12
# A theme is one thing that people say, and so is narrower than a kind of document.
_FINE_COST = 0.16
# A further group explains 1/n of independent rows' variance by chance. Of averaged rows' it explains
# more: as many times that as a row has links, within these bounds.
_CHANCE_BOUNDS = (2, 3)
# On a flat curve, a far peak that leads by less than this is an accident, and the nearer one is taken.
_TIE = 0.02
# Less averaging within a group than between groups, so that the finer structure survives.
_INNER_ROUNDS, _INNER_LEAVES = 2, 48


def link_count(documents: int) -> int:
    """Neighbours a document is linked with: few in a small collection, whose groups are small."""
    return int(np.clip(round(documents**0.5 / 2.5), 1, 10))


def round_count(documents: int) -> int:
    """Rounds of averaging: enough to cross a group, which takes longer in a large one."""
    return int(np.clip(round(np.log2(documents)) - 4, 1, 8))


def average(vectors: Floats, graph: csr_matrix, rounds: int) -> Floats:
    """Replace each vector, `rounds` times, by the mean direction of those it is linked with."""
    for _ in range(rounds):
        vectors = unit_rows(sparse_product(graph, vectors), in_place=True)
    return vectors


def smooth_axes(vectors: Floats, graph: csr_matrix) -> Floats:
    """The vectors, unaveraged, on the axes that will matter once they are averaged."""
    return dense_product(vectors, principal_axes(average(vectors, graph, 2), _DIMENSIONS)[1])


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A tree over small clusters of averaged vectors.

    Attributes:
        leaves: (documents,) each document's leaf.
        explained: (leaves,) the share of variance between groups, for 1, 2, ... groups.
    """

    vectors: Floats
    leaves: Ints
    merges: Merges
    explained: Floats

    def cut(self, count: int, rounds: int = 2) -> Ints:
        """Labels for `count` non-empty groups, or for as many as there are leaves, after k-means `rounds`."""
        count = min(count, len(self.explained))
        return polish(self.vectors, self.merges.cut(count)[self.leaves], count, rounds)


def build_skeleton(vectors: Floats, count: int = LEAVES) -> Skeleton:
    """Cluster rows that come in random order into `count` leaves, and join those by Ward's rule."""
    leaves: Ints = np.arange(len(vectors))
    if len(vectors) > count:
        leaves = nearest_centres(vectors, vectors[:count])
        leaves[:count] = np.arange(count)
        leaves = polish(vectors, leaves, count, 1)
    sizes = np.bincount(leaves)
    merges = ward(group_sums(vectors, leaves, len(sizes)) / sizes[:, None], sizes)
    total = squared_lengths(vectors - vectors.mean(axis=0)).sum(dtype=np.float64)
    return Skeleton(vectors, leaves, merges, merges.explained(float(total)))


def inner_skeleton(vectors: Floats, neighbours: Neighbours, rows: Ints, parts: int) -> Skeleton:
    """The tree of one group's rows, with enough leaves for so many parts."""
    graph = neighbours.graph(link_count(len(rows)), rows)
    return build_skeleton(average(vectors[rows], graph, _INNER_ROUNDS), max(_INNER_LEAVES, 2 * parts))


def best_count(explained: Floats, documents: int, least: int, most: int, fine: bool = False) -> int:
    """The k from `least` to `most` that maximises B + 0.12 ln B - 0.22 ln k.

    B is the share of variance that k groups explain, less what they would explain by chance. For `fine`
    groups, such as the themes of sentences, 0.16 takes the place of 0.22.
    """
    counts = np.arange(least, min(most, len(explained)) + 1)
    if not len(counts):
        return min(least, len(explained))
    chance = np.clip(link_count(documents), *_CHANCE_BOUNDS)
    shares = np.maximum(explained[counts - 1] - chance * (counts - 1) / documents, 1e-9)
    scores = shares + _NOISE_ALLOWANCE * np.log(shares) - (_FINE_COST if fine else _COST) * np.log(counts)
    highest = np.flatnonzero(scores >= scores.max() - _TIE).tolist()
    # A peak is not passed by the next quarter again as many groups.
    return next(int(counts[at]) for at in highest if scores[at : at + 2 + at // 4].argmax() == 0)
