"""Group documents as a guide asks: keep known groups, grow new ones from seeds, and find the rest."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.agreement import cross_table
from gemsift.clustering.centroids import centres, fill_groups, nearest_centres
from gemsift.clustering.groups import Graph
from gemsift.clustering.rule import refine
from gemsift.clustering.seeds import cover, reaches
from gemsift.compute.arrays import Flags, Floats, Ints

# A group that was found unaided gives way to the analyst's groups if they claim this share of it.
_TAKEN, _TRIES = 0.5, 4
# A document leaves a known group only for seeds that reach it at least this much.
_NEAR = 0.3


@dataclass(frozen=True, eq=False)
class Steering:
    """What is asked of the documents that are learned from. Labels are -1 where there is none.

    Attributes:
        start: (documents,) the known group that each was in, and `fixed` the one that it must be in.
        seeds: (documents, groups) the examples and the holders of keywords, for the groups that are to grow.
        bias: (documents, groups) added to the scores.
        strengths: (groups,) multiply the seeds' reach.
    """

    start: Ints
    fixed: Ints
    seeds: Flags
    bias: Floats
    strengths: Floats

    @property
    def count(self) -> int:
        return len(self.strengths)


def steer(graph: Graph, steering: Steering, k: int | None, seed: int, method: str) -> Ints:
    """Each document's label. Groups that are found follow the guide's, of which some may stay empty.

    With `k`, so many groups have documents, unless more than that are known or seeded.
    """
    start, fixed, count = steering.start, steering.fixed, steering.count
    growing = np.asarray(steering.seeds.any(axis=0))
    reach = np.zeros(steering.seeds.shape, np.float32)
    if growing.any():
        reach[:, growing] = reaches(graph, steering.seeds[:, growing]) * steering.strengths[growing]
        reach[steering.seeds] += 2
    labels = np.where(reach.max(axis=1, initial=0) > 1, _best(reach), start)
    labels = np.where(fixed < 0, labels, fixed)
    known = len(np.unique(labels[labels >= 0]))
    found = _find_more(
        graph, labels, bool((start >= 0).any()), None if k is None else k - known, seed, method
    )
    free = (start >= 0) | (labels < 0)
    free |= ~np.isin(found, found[free])
    labels = np.where((found >= 0) & (fixed < 0) & free, count + found, labels)
    extra = int(found.max()) + 1
    if (start < 0).all() and not extra and growing[labels[labels >= 0]].all():
        return _covered(graph, steering, np.flatnonzero(growing))
    labels = _with_nearest(graph.vectors, labels)
    if growing.any() or extra or (start < 0).all():
        allowed = np.hstack([reach > _NEAR, np.ones((len(labels), extra), bool)]) | (start < 0)[:, None]

        def settle(proposed: Ints) -> Ints:
            moved = np.where(allowed[np.arange(len(proposed)), proposed], proposed, start)
            return np.where(fixed < 0, moved, fixed)

        bias = np.pad(steering.bias, ((0, 0), (0, extra)))
        labels = refine(graph.features, labels, graph.links, settle, bias)
    return labels


def divide(graph: Graph, rows: Ints, parts: int, sublabels: Ints) -> Ints:
    """Labels for one group's rows, in as many parts as they allow. For True, its subgroups, or else two."""
    subgroups, labels = np.unique(sublabels, return_inverse=True)
    if parts is True and (subgroups >= 0).sum() > 1:
        return _with_nearest(graph.vectors[rows], labels - int(subgroups[0] < 0))
    parts = min(max(parts, 2), len(rows))
    return fill_groups(graph.inner_skeleton(rows, parts).cut(parts), parts)


def _best(values: Floats) -> Ints:
    return values.argmax(axis=1) if values.shape[1] else np.full(len(values), -1)


def _find_more(
    graph: Graph, labels: Ints, complete: bool, wanted: int | None, seed: int, method: str
) -> Ints:
    """Each document's place among the groups that are found unaided and are least like the guide's, or -1.

    Unless some are `wanted`, none are added to a `complete` set of groups.
    """
    if complete if wanted is None else wanted <= 0:
        return np.full(len(labels), -1)
    k = None if wanted is None else wanted + len(np.unique(labels[labels >= 0]))
    for _ in range(_TRIES):
        unaided = graph.partition(k and min(k, len(labels)), seed, method, resample=False).labels
        taken = _taken(unaided, labels, complete)
        # One of the guide's groups may have used up several of them.
        if not k or (lacking := (wanted or 0) - int((taken < _TAKEN).sum())) <= 0:
            break
        k += lacking
    order = np.argsort(taken, kind="stable")
    kept = np.sort(order[taken[order] < _TAKEN] if wanted is None else order[:wanted])
    places = np.full(len(taken), -1)
    places[kept] = np.arange(len(kept))
    return places[unaided]


def _taken(unaided: Ints, labels: Ints, complete: bool) -> Floats:
    """For each unaided group, the share that has labels or, if all do, its best overlap with a label."""
    shared = cross_table(unaided, labels + 1, int(unaided.max()) + 1)
    sizes = shared.sum(axis=1, keepdims=True)
    if complete:
        return (shared / np.maximum(sizes + shared.sum(axis=0) - shared, 1))[:, 1:].max(axis=1)
    return 1 - shared[:, 0] / sizes[:, 0]


def _covered(graph: Graph, steering: Steering, groups: Ints) -> Ints:
    places = np.full(steering.count + 1, -1)
    places[groups] = np.arange(len(groups))
    return groups[cover(graph, steering.seeds[:, groups], places[steering.fixed], steering.bias[:, groups])]


def _with_nearest(vectors: Floats, labels: Ints) -> Ints:
    """The labels, with the nearest group in place of each -1."""
    present = np.unique(labels[labels >= 0])
    if (labels >= 0).all():
        return labels
    nearest = nearest_centres(vectors, centres(vectors, labels, int(present[-1]) + 1)[present])
    return np.where(labels < 0, present[nearest], labels)
