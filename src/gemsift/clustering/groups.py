"""The default way to group documents: find the regions of the neighbour graph, then learn a rule for them."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.agreement import jaccard_stability
from gemsift.clustering.centroids import centres, keep_groups, nearest_centres, polish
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
    """

    rule: Rule
    labels: Ints
    stability: Floats
    vectors: Floats
    averaged: Floats
    neighbours: Neighbours


def find_groups(features: Features, k: int | None, seed: int) -> Partition:
    """Group distinct documents that come in random order, into k groups or as many as they hold."""
    documents = len(features.vectors)
    links = link_count(documents)
    # Enough neighbours that a resample still has `links` of them.
    neighbours = nearest_neighbours(features.vectors, -(-3 * links // 2))
    vectors = smooth_axes(features.vectors, neighbours.graph(links))
    samples = [np.arange(documents), *_resamples(documents, seed)]

    def skeleton_of(members: Ints) -> Skeleton:
        graph = neighbours.graph(links, members)
        return build_skeleton(
            average(vectors[members], graph, round_count(documents)), max(LEAVES, 2 * (k or 0))
        )

    skeletons = map_items(skeleton_of, samples)
    count = k or _count(skeletons, documents)
    averaged = skeletons[0].vectors
    cuts = map_items(lambda skeleton: skeleton.cut(count), skeletons)
    best, cores = _tightest(averaged, samples, cuts)
    rule, fitted = learn_rule(features, cores, neighbours.graph(neighbours.rows.shape[1]))
    labels = keep_groups(rule.scores(features).argmax(axis=1), fitted, count)
    others = [at for at in range(1, len(samples)) if at != best]
    stability = jaccard_stability(cores, [samples[at] for at in others], [cuts[at] for at in others], count)
    return Partition(rule, labels, stability, vectors, averaged, neighbours)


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
