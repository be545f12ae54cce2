"""Spherical k-means by whole passes: all labels from the centres, then all centres from the labels."""

import numpy as np

from gemsift.clustering.centroids import keep_groups
from gemsift.clustering.directions import Directions
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.cuts import added, row_block, row_cuts
from gemsift.compute.remote import keep
from gemsift.compute.sparse import sparse_product

# Stored values a block, and for each of its sums: a pass then costs more than sending and adding them.
_BLOCK_VALUES, _VALUES_A_SUM = 1 << 21, 2


class Passes:
    """The rows in blocks, which stay on the workers if there are any."""

    def __init__(self, data: Directions, k: int) -> None:
        self.k = k
        self.cuts = row_cuts(data.rows, max(_BLOCK_VALUES, _VALUES_A_SUM * k * data.rows.shape[1]))
        self.blocks = keep(bare(data, cut) for cut in self.cuts)

    def climb(self, labels: Ints, most: int, tolerance: float) -> tuple[float, int]:
        """Improve `labels` in place. Gives the coherence and the passes taken."""
        sums, passes = self._sums(labels), 0
        coherence = coherence_of(sums)
        while passes < most:
            nearest, cosines, parts = zip(*self.blocks.map(_assign, unit_rows(sums.T).T), strict=True)
            found = np.concatenate(nearest)
            labels[:] = keep_groups(found, labels, self.k)
            _fill_empty(labels, np.concatenate(cosines), self.k)
            sums = added(parts) if np.array_equal(found, labels) else self._sums(labels)
            before, coherence, passes = coherence, coherence_of(sums), passes + 1
            if coherence - before <= tolerance * coherence:
                break
        return coherence, passes

    def _sums(self, labels: Ints) -> Floats:
        return added(self.blocks.map(_sum, self.k, [labels[cut] for cut in self.cuts]))


def bare(data: Directions, cut: slice) -> Directions:
    """These rows, without the source that they came from, which no worker needs."""
    rows = row_block(data.rows, cut)
    return Directions(rows, data.weights[cut], rows, data.places[:0])


def coherence_of(sums: Floats) -> float:
    """The total length of (columns, k) sums."""
    return float(np.sqrt(np.einsum("ij,ij->j", sums, sums)).sum())


def _assign(centres: Floats, block: Directions) -> tuple[Ints, Floats, Floats]:
    cosines = sparse_product(block.rows, centres)
    labels = cosines.argmax(axis=1)
    return labels, cosines[np.arange(len(labels)), labels], block.sums(labels, centres.shape[1])


def _sum(k: int, labelled: tuple[Directions, Ints]) -> Floats:
    block, labels = labelled
    return block.sums(labels, k)


def _fill_empty(labels: Ints, cosines: Floats, k: int) -> None:
    """Give each empty group the worst-fitting row that is not alone."""
    for group in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        spare = np.flatnonzero(np.bincount(labels)[labels] > 1)
        if len(spare):
            labels[spare[cosines[spare].argmin()]] = group
