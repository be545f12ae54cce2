"""How documents are grouped: find the regions of the neighbour graph, then learn a rule for them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.agreement import jaccard_stability
from gemsift.clustering.centroids import centres, keep_groups, nearest_centres, polish
from gemsift.clustering.gem.documents import group_vectors
from gemsift.clustering.rule import Rule, learn_rule
from gemsift.clustering.skeleton import (
    LEAVES,
    Skeleton,
    average,
    best_count,
    build_skeleton,
    link_count,
    round_count,
    smooth_axes,
)
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_items
from gemsift.compute.sparse import group_sums
from gemsift.features.neighbours import Neighbours, nearest_neighbours
from gemsift.features.space import Features

#: The methods that find the regions: a tree over them, or a mixture.
GRAPH, GEM = "graph", "gem"
# Each resample holds the share of distinct documents that a bootstrap draw would.
_RESAMPLES, _RESAMPLE_SHARE = 8, 0.65
# The most groups that are found unasked: half the leaves.
_MOST_FOUND = LEAVES // 2
_DOCUMENTS_A_GROUP = 3
_POLISH_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups of the documents that were learned from, numbered from 0.

    Attributes:
        labels: (documents,) what the rule gives, unless that would leave a group empty.
        stability: (groups,) mean Jaccard overlap with the best match in each resample.
        vectors: (documents, dimensions) reduced vectors, and `averaged` the same after averaging.
        tree: With `word_labels`, as in `Found`.
    """

    rule: Rule
    labels: Ints
    stability: Floats
    vectors: Floats
    averaged: Floats
    neighbours: Neighbours
    tree: Floats | None = None
    word_labels: Ints | None = None


def find_groups(
    features: Features, k: int | None, seed: int, method: str = GRAPH, known: Ints | None = None
) -> Partition:
    """Group distinct documents that come in random order, into k groups or as many as they hold.

    With GEM, documents whose group is `known`, not -1, keep it.
    """
    documents = len(features.vectors)
    known = np.full(documents, -1) if known is None else known
    links = link_count(documents)
    # Enough neighbours that a resample still has `links` of them.
    neighbours = nearest_neighbours(features.vectors, -(-3 * links // 2))
    vectors = smooth_axes(features.vectors, neighbours.graph(links))

    def averaged_over(members: Ints) -> Floats:
        return average(vectors[members], neighbours.graph(links, members), round_count(documents))

    averaged, cores, stability = _by_tree(averaged_over, documents, k, seed)
    if method == GEM:
        # The tree gives the number of groups: on documents, the mixture's criterion asks for hundreds.
        count = k or max(len(stability), int(known.max()) + 1)
        cores, stability = group_vectors(vectors, averaged, known, count, seed)
    rule, fitted = learn_rule(features, cores, neighbours.graph(neighbours.rows.shape[1]), known)
    labels = np.where(known < 0, rule.scores(features).argmax(axis=1), known)
    return Partition(
        rule, keep_groups(labels, fitted, len(stability)), stability, vectors, averaged, neighbours
    )


def _by_tree(
    averaged_over: Callable[[Ints], Floats], documents: int, k: int | None, seed: int
) -> tuple[Floats, Ints, Floats]:
    """The averaged vectors, their labels, and each group's stability."""
    samples = [np.arange(documents), *_resamples(documents, seed)]
    skeletons = map_items(
        lambda rows: build_skeleton(averaged_over(rows), max(LEAVES, 2 * (k or 0))), samples
    )
    count = k or _count(skeletons, documents)
    cuts = map_items(lambda skeleton: skeleton.cut(count), skeletons)
    best, cores = _tightest(skeletons[0].vectors, samples, cuts)
    others = [at for at in range(1, len(samples)) if at != best]
    stability = jaccard_stability(cores, [samples[at] for at in others], [cuts[at] for at in others], count)
    return skeletons[0].vectors, cores, stability


def _tightest(averaged: Floats, samples: list[Ints], cuts: list[Ints]) -> tuple[int, Ints]:
    """Carry each sample's groups over to all the documents, and keep those that cohere best.

    The first sample is the whole. A greedy tree can join the wrong pair early; one of several seldom does.
    """
    count = int(cuts[0].max()) + 1

    def carry(at: int) -> tuple[float, Ints]:
        labels = nearest_centres(averaged, centres(averaged[samples[at]], cuts[at], count))
        labels = keep_groups(labels, cuts[0], count)
        return float(np.linalg.norm(group_sums(averaged, labels, count), axis=1).sum()), labels

    coherences, options = zip(*map_items(carry, range(len(cuts))), strict=True)
    best = int(np.argmax(coherences))
    return best, polish(averaged, options[best], count, _POLISH_ROUNDS)


def _resamples(documents: int, seed: int) -> list[Ints]:
    generator, size = np.random.default_rng(seed), max(1, round(_RESAMPLE_SHARE * documents))
    return [generator.permutation(documents)[:size] for _ in range(_RESAMPLES)]


def _count(skeletons: list[Skeleton], documents: int) -> int:
    """The best number of groups by the mean curve of all the skeletons, which is steadier than any one."""
    if documents <= _DOCUMENTS_A_GROUP:
        return 1
    shortest = min(len(skeleton.explained) for skeleton in skeletons)
    explained = np.mean([skeleton.explained[:shortest] for skeleton in skeletons], axis=0)
    return best_count(explained, documents, 2, min(_MOST_FOUND, documents // _DOCUMENTS_A_GROUP))
