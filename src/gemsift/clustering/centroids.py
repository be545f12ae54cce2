"""Steps shared by methods that give each row to its best centre."""

import numpy as np

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.blocks import map_blocks
from gemsift.compute.sparse import group_sums

# Keeps a block of cosines with 400 centres in the processor's cache.
_BLOCK_ROWS = 512


def centres(vectors: Floats, labels: Ints, count: int) -> Floats:
    """(count, dimensions) each group's mean direction."""
    return unit_rows(group_sums(vectors, labels, count))


def nearest_centres(vectors: Floats, directions: Floats) -> Ints:
    """Each row's centre of highest cosine."""
    best = map_blocks(lambda rows: (vectors[rows] @ directions.T).argmax(axis=1), len(vectors), _BLOCK_ROWS)
    return np.concatenate(best)


def keep_groups(labels: Ints, previous: Ints, count: int) -> Ints:
    """`labels`, except that a group left with no rows keeps those it had in `previous`."""
    while (emptied := (np.bincount(labels, minlength=count) == 0)[previous]).any():
        labels = np.where(emptied, previous, labels)
    return labels


def fill_groups(labels: Ints, k: int, scores: Floats | None = None) -> Ints:
    """`labels`, with each empty group given the spare row that loses the least score by moving there."""
    labels, sizes = labels.copy(), np.bincount(labels, minlength=k)
    for group in np.flatnonzero(sizes == 0):
        spare = np.flatnonzero(sizes[labels] > 1)
        if not len(spare):
            break
        row = spare[0 if scores is None else (scores[spare, labels[spare]] - scores[spare, group]).argmin()]
        sizes[labels[row]] -= 1
        labels[row], sizes[group] = group, 1
    return labels


def polish(vectors: Floats, labels: Ints, count: int, rounds: int) -> Ints:
    """Rounds of spherical k-means that never empty a group."""
    for _ in range(rounds):
        labels = keep_groups(nearest_centres(vectors, centres(vectors, labels, count)), labels, count)
    return labels
