"""Runs of spherical k-means that go side by side: their first labels, and their climb by single moves."""

import numpy as np

from gemsift.clustering.directions import Directions, aligned_table
from gemsift.clustering.spherical_moves import draw_seeds, label_rows, move_rows
from gemsift.compute.arrays import Flags, Floats, Ints

# Seeds come from a pool in which every sizeable group has rows, so seeding costs less than the passes.
_POOL_ROWS, _LEAST_A_SEED, _MOST_A_SEED = 2048, 10, 128
# Late in a climb, nearly every row that will move is within this share of doing so.
_DOUBT = 0.2
# Rows in doubt are revisited at up to this many times the cost of a pass, after which others are in doubt.
_REVISITS = 2


def drawn_seeds(data: Directions, draws: Floats, *, by_distance: bool) -> Floats:
    """A table of k seeds a run, from its (k + 1, tries) uniform `draws`. The last row picks its pool."""
    (runs, k, tries), width = draws[:, 1:].shape, data.rows.shape[1]
    seeds, trials = aligned_table(width, runs * k), aligned_table(width, tries)
    size = min(max(_POOL_ROWS, _LEAST_A_SEED * k), _MOST_A_SEED * k)
    ends = np.cumsum(data.weights)
    for run, own in enumerate(draws):
        pool = _seed_pool(data, ends, size, own[-1, 0])
        draw_seeds(*data.arrays[:3], *pool, own[:-1], by_distance, trials, seeds, run * k)
    return seeds


def _seed_pool(data: Directions, ends: Floats, size: int, offset: float) -> tuple[Ints, Floats]:
    """At most `size` rows that stand for all: those at even steps along the running sum of weights."""
    if len(data) <= size:
        return np.arange(len(data)), data.weights
    return ends[:-1].searchsorted((np.arange(size) + offset) * (ends[-1] / size)), np.ones(size)


def first_labels(data: Directions, seeds: Floats, k: int) -> Ints:
    """(runs, rows) each row's nearest seed."""
    labels = np.empty((seeds.shape[1] // k, len(data)), np.int64)
    label_rows(*data.arrays[:3], seeds, labels)
    return labels


class Runs:
    """Improves (runs, rows) labels in place, by first variation."""

    def __init__(self, data: Directions, k: int, labels: Ints) -> None:
        sums, self.count = data.sums(labels, k), len(labels)
        self.squares = np.einsum("ij,ij->j", sums, sums)
        sizes = np.bincount((labels + k * np.arange(self.count)[:, None]).ravel(), minlength=self.count * k)
        self.state = *data.arrays, labels, sums, self.squares, sizes
        self.rows, self.doubted = np.arange(len(data)), np.zeros(len(data), bool)

    def coherences(self) -> Floats:
        return np.sqrt(self.squares).reshape(self.count, -1).sum(axis=1)

    def climb(self, most: int, tolerance: float) -> tuple[Floats, Ints]:
        """Stop each run once a pass gains at most this share. Gives their coherences and their passes."""
        active, passes = np.ones(self.count, bool), np.zeros(self.count, np.int64)
        for _ in range(most):
            passes += active
            active &= self._move(self.rows, active, 0.0) > tolerance * self.coherences()
            if not active.any():
                break
        return self.coherences(), passes

    def finish(self, most: int) -> int:
        """Go on until a pass moves no row, so that each is also at its nearest centre. Gives the passes.

        Few rows still move by now, so between passes only those in doubt are visited.
        """
        active = np.ones(self.count, bool)
        for passes in range(1, most + 1):
            self.doubted[:] = False
            if not self._move(self.rows, active, _DOUBT).any():
                return passes
            doubted = np.flatnonzero(self.doubted)
            for _ in range(_REVISITS * len(self.rows) // len(doubted)):
                if not self._move(doubted, active, 0.0).any():
                    break
        return most

    def _move(self, visits: Ints, active: Flags, doubt: float) -> Floats:
        gained = np.zeros(self.count)
        move_rows(*self.state, visits, active, doubt, self.doubted, gained)
        return gained
