"""The exact nearest-neighbour graph of unit vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix, identity

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel

# A tile of similarities that fits in the processor's second-level cache.
_TILE_ROWS, _TILE_COLUMNS = 256, 512
_STRIDE = 64


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each row, the other rows of highest cosine, nearest first. Both are (rows, neighbours)."""

    rows: Ints
    cosines: Floats

    def graph(self, count: int, members: Ints | None = None) -> csr_matrix:
        """Link each row with itself and, both ways, with its `count` nearest rows of positive cosine.

        Given `members`, the graph is that of those rows alone, numbered in the order given.
        """
        members = np.arange(len(self.rows)) if members is None else members
        places = np.full(len(self.rows), -1, np.int32)
        places[members] = np.arange(len(members))
        targets = places[self.rows[members]]
        linked = (targets >= 0) & (self.cosines[members] > 0)
        linked &= np.cumsum(linked, axis=1) <= count
        indptr = offsets_of(linked.sum(axis=1))
        links = csr_matrix((np.ones(indptr[-1], np.float32), targets[linked], indptr), (len(members),) * 2)
        return links + links.T + identity(len(members), np.float32, "csr")


def nearest_neighbours(vectors: Floats, count: int) -> Neighbours:
    """Each row's `count` nearest other rows. Time is quadratic, so callers pass a bounded sample."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    count = min(count, len(vectors) - 1)
    rows = np.zeros((len(vectors), count), np.int32)
    cosines = np.full((len(vectors), count), -np.inf, np.float32)

    def search(block: slice) -> None:
        for first in range(0, len(vectors), _TILE_COLUMNS):
            tile = vectors[block] @ vectors[first : first + _TILE_COLUMNS].T
            _keep_best(tile, block.start, first, rows[block], cosines[block])

    if count:
        map_blocks(search, len(vectors), _TILE_ROWS)
    return Neighbours(rows, cosines)


@kernel
def _keep_best(tile: Floats, first_row: int, first_column: int, rows: Ints, cosines: Floats) -> None:
    """Merge a tile of similarities into each row's sorted list. Ties keep the earlier column."""
    last = rows.shape[1] - 1
    for row in range(len(tile)):
        floor = cosines[row, last]
        for start in range(0, tile.shape[1], _STRIDE):
            part = tile[row, start : start + _STRIDE]
            # This count is vectorised, and lets most stretches be skipped.
            better = np.int32(0)
            for column in range(len(part)):
                better += np.int32(part[column] > floor)
            for column in range(len(part) if better else 0):
                other = first_column + start + column
                if part[column] > floor and other != first_row + row:
                    at = last
                    while at and cosines[row, at - 1] < part[column]:
                        cosines[row, at], rows[row, at] = cosines[row, at - 1], rows[row, at - 1]
                        at -= 1
                    cosines[row, at], rows[row, at] = part[column], other
                    floor = cosines[row, last]
