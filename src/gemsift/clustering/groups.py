"""The default way to group documents: find the regions of the neighbour graph, then learn a rule for them."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.centroids import keep_groups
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
from gemsift.features.neighbours import Neighbours, nearest_neighbours
from gemsift.features.space import Features

# Each resample holds the share of distinct documents that a bootstrap draw would.
_RESAMPLES, _RESAMPLE_SHARE = 8, 0.65
#: The most groups that are found unasked.
MOST_FOUND = 200
_DOCUMENTS_A_GROUP = 3
_POLISH_ROUNDS = 6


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
    cores, *repeats = map_items(
        lambda skeleton: skeleton.cut(count, _POLISH_ROUNDS if skeleton is skeletons[0] else 2), skeletons
    )
    rule, fitted = learn_rule(features, cores, neighbours.graph(neighbours.rows.shape[1]))
    labels = keep_groups(rule.scores(features).argmax(axis=1), fitted, count)
    stability = jaccard_stability(cores, samples[1:], repeats)
    return Partition(rule, labels, stability, vectors, skeletons[0].vectors, neighbours)


def _resamples(documents: int, seed: int) -> list[Ints]:
    generator, size = np.random.default_rng(seed), max(1, round(_RESAMPLE_SHARE * documents))
    return [generator.permutation(documents)[:size] for _ in range(_RESAMPLES)]


def _count(skeletons: list[Skeleton], documents: int) -> int:
    """The best number of groups by the mean curve of all the skeletons, which is steadier than any one."""
    if documents <= _DOCUMENTS_A_GROUP:
        return 1
    shortest = min(len(skeleton.explained) for skeleton in skeletons)
    explained = np.mean([skeleton.explained[:shortest] for skeleton in skeletons], axis=0)
    return best_count(explained, documents, 2, min(MOST_FOUND, documents // _DOCUMENTS_A_GROUP))


def jaccard_stability(labels: Ints, samples: list[Ints], repeats: list[Ints]) -> Floats:
    """Each group's mean best Jaccard overlap with a resample's groups, on that resample's rows (Hennig, 2007).

    A resample that holds none of a group says nothing about it.
    """
    count = int(labels.max()) + 1
    total, seen = np.zeros(count), np.zeros(count)
    for members, repeat in zip(samples, repeats, strict=True):
        width = int(repeat.max()) + 1
        shared = np.bincount(labels[members] * width + repeat, minlength=count * width).reshape(count, width)
        union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        total += (shared / np.maximum(union, 1)).max(axis=1)
        seen += shared.any(axis=1)
    return total / np.maximum(seen, 1)
