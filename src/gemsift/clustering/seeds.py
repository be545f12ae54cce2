"""Let documents follow a few examples, by random walks on the neighbour graph (Zhou and others, 2004)."""

import numpy as np
from scipy.sparse import csr_matrix, diags

from gemsift.clustering.groups import Graph
from gemsift.clustering.rule import beliefs_of, left_out_scores, refine
from gemsift.compute.arrays import Flags, Floats, Ints, unit_rows
from gemsift.compute.blocks import map_items
from gemsift.compute.dense import dense_product
from gemsift.compute.sparse import sparse_product

# A walk returns to its example once in twenty steps, and so can cross a group of thousands.
_ONWARD, _STEPS = 0.95, 30
_FOLDS = 5
# A group reaches as far as its walks are half as dense as at an example that they did not start from.
_REACH = 0.5
# Soft k-means: the weight of a cosine, the rounds, and how many documents an example stands for.
_SOFTNESS, _SOFT_ROUNDS, _EXAMPLE_WEIGHT = 25.0, 6, 30.0
# In choosing among answers, the mean score of all documents counts as much as this many examples.
_FIT_WEIGHT = 100.0


def reaches(graph: Graph, seeds: Flags) -> Floats:
    """(documents, groups) above 1 where a document is as near a group's `seeds` as they are to each other.

    So examples from one corner claim that corner, and examples from all over a subject claim the subject.
    """
    steps = _steps(graph)

    def reach(group: int) -> Floats:
        rows = np.flatnonzero(seeds[:, group])
        if not len(rows):
            return np.zeros(len(seeds), np.float32)
        folds = np.arange(len(rows)) % _FOLDS
        starts = np.zeros((len(seeds), folds.max() + 1), np.float32)
        starts[rows, folds] = 1
        visits = _walk(steps, starts)
        density = visits.sum(axis=1) / len(rows)
        if len(rows) == 1:  # Nothing shows how wide the group is, so it takes the nearest few.
            return density / max(np.sort(density)[-steps[rows[0]].nnz :][0], 1e-9)
        others = (visits[rows].sum(axis=1) - visits[rows, folds]) / (len(rows) - np.bincount(folds)[folds])
        # Examples that have nothing in common must not claim everything.
        usual = np.exp(np.log(np.maximum(others, 0.5 / len(seeds))).mean())
        return density / max(_REACH * usual, 0.5 / len(seeds))

    return np.column_stack(map_items(reach, range(seeds.shape[1])))


def cover(graph: Graph, seeds: Flags, fixed: Ints, bias: Floats) -> Ints:
    """Give every document to one of the groups, which all have `seeds`.

    Walks keep fine distinctions, but stop at the gaps inside a broad subject; soft k-means crosses those, and
    blurs the distinctions. Both are tried, with groups of like sizes and of any, and the answer is kept that
    best explains the documents and, with each left out, the seeds.
    """
    steps, features = _steps(graph), graph.features
    visits = _walk(steps, (seeds / seeds.sum(axis=0)).astype(np.float32)) + np.float32(1e-12)

    def attempt(way: tuple[bool, bool]) -> tuple[float, Ints]:
        soft, even = way
        shares = _shares(visits, even)
        for _ in range(_SOFT_ROUNDS if soft else 0):
            shares = np.where(
                seeds.any(axis=1, keepdims=True), seeds * np.float32(1 if even else _EXAMPLE_WEIGHT), shares
            )
            centres = np.ascontiguousarray(unit_rows(shares.T @ features.vectors).T)
            beliefs = beliefs_of(dense_product(features.vectors, centres) * np.float32(_SOFTNESS) + bias)
            shares = _shares(beliefs + 2 * sparse_product(steps, beliefs), even)
        labels = np.where(fixed < 0, shares.argmax(axis=1), fixed)
        labels = refine(features, labels, graph.links, lambda new: np.where(fixed < 0, new, fixed), bias)
        scores = left_out_scores(features, labels, seeds.shape[1])
        chances = (beliefs_of(scores / 2) * seeds).sum(axis=1)[seeds.any(axis=1)]
        return _FIT_WEIGHT * scores[np.arange(len(labels)), labels].mean() + np.log(
            chances + 0.01
        ).sum(), labels

    ways = [(soft, even) for soft in (False, True) for even in (False, True)]
    return max(map_items(attempt, ways), key=lambda found: found[0])[1]


def _steps(graph: Graph) -> csr_matrix:
    """The chance of each step of a walk."""
    links = graph.neighbours.graph(graph.link_count)
    return (diags(1 / np.asarray(links.sum(axis=1))[:, 0]) @ links).tocsr()


def _walk(steps: csr_matrix, starts: Floats) -> Floats:
    visits = starts
    for _ in range(_STEPS):
        visits = np.float32(1 - _ONWARD) * starts + np.float32(_ONWARD) * sparse_product(steps, visits)
    return visits


def _shares(weights: Floats, even: bool) -> Floats:
    """Rows that sum to 1 and, if `even`, columns with nearly equal sums."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    for _ in range(5 if even else 0):
        shares /= shares.mean(axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
    return shares
