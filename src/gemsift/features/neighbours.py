"""The nearest-neighbour graph of unit vectors: exact for a few thousand, and nearly so for more.

Many rows are first sorted into cells by k-means, and each is compared only with the rows of the cells
nearest to it, as in an inverted file (Sivic and Zisserman, 2003).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, members_of, offsets_of, unit_rows
from gemsift.compute.blocks import map_blocks
from gemsift.compute.dense import dense_product
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import group_sums

# A tile of similarities that fits in the processor's second-level cache.
_TILE_ROWS, _TILE_COLUMNS = 256, 512
_STRIDE = 32
# Rows a cell, on average, and the cells that a row looks in. With 24, the groups are a little worse.
_CELL_ROWS, _PROBES = 64, 36
_CELL_ROUNDS = 2
# Up to here, sorting into cells costs about as much as it saves.
_MOST_EXACT = 3500
# Enough rows that each cell is asked by many at once.
_BLOCK_ROWS = 2560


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
        targets = np.column_stack([places[members], places.take(self.rows.take(members, axis=0))])
        linked = targets >= 0
        linked[:, 1:] &= self.cosines.take(members, axis=0) > 0
        ranks = np.cumsum(linked, axis=1, dtype=np.int16)
        linked &= ranks <= count + 1
        indptr = offsets_of(np.minimum(ranks[:, -1], count + 1))
        strengths = np.ones(indptr[-1], np.float32)
        strengths[indptr[:-1]] = 0.5  # A row's link with itself is met from both ends.
        links = csr_matrix((strengths, targets[linked], indptr), (len(members),) * 2)
        return links + links.T


def nearest_neighbours(vectors: Floats, count: int) -> Neighbours:
    """Each row's `count` nearest other rows, for rows in random order. A gap has a cosine of -inf."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    shape = len(vectors), min(count, len(vectors) - 1)
    found = Neighbours(np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32))
    if shape[1]:
        (_search_all if len(vectors) <= _MOST_EXACT else _search_cells)(vectors, found)
    return found


def _search_all(vectors: Floats, found: Neighbours) -> None:
    numbers = np.arange(len(vectors))
    map_blocks(
        lambda block: _compare(vectors[block], numbers[block], vectors, numbers, found),
        len(vectors),
        _TILE_ROWS,
    )


def _search_cells(vectors: Floats, found: Neighbours) -> None:
    centres = vectors[: len(vectors) // _CELL_ROWS]
    for _ in range(_CELL_ROUNDS):
        homes = dense_product(vectors, centres.T).argmax(axis=1)
        centres = unit_rows(group_sums(vectors, homes, len(centres)))
    closeness = dense_product(vectors, centres.T)
    homes = closeness.argmax(axis=1)
    members = members_of(homes, len(centres))
    cells, order = [vectors[own] for own in members], np.concatenate(members)

    def search(block: slice) -> None:
        rows = order[block]
        at_home = homes[rows] == np.arange(len(cells))[:, None]
        probed = np.zeros_like(at_home)
        np.put_along_axis(probed.T, np.argpartition(closeness[rows], -_PROBES)[:, -_PROBES:], True, axis=1)
        # A row's own cell comes first, since it sets a bar that few of the others pass.
        for asking in (at_home, probed & ~at_home):
            for cell in np.flatnonzero(asking.any(axis=1)).tolist():
                askers = rows[asking[cell]]
                _compare(vectors[askers], askers, cells[cell], members[cell], found)

    map_blocks(search, len(vectors), _BLOCK_ROWS)


def _compare(left: Floats, askers: Ints, right: Floats, others: Ints, found: Neighbours) -> None:
    """Offer the rows `right`, whose numbers are `others`, to the rows `left`."""
    for first in range(0, len(right), _TILE_COLUMNS):
        tile = left @ right[first : first + _TILE_COLUMNS].T
        _keep_best(tile, askers, others[first:], found.rows, found.cosines)


@kernel
def _keep_best(tile: Floats, askers: Ints, others: Ints, rows: Ints, cosines: Floats) -> None:
    """Merge a tile of similarities into each asker's sorted list. Ties keep the one that came first."""
    last = rows.shape[1] - 1
    for place in range(len(tile)):
        row = askers[place]
        floor = cosines[row, last]
        for start in range(0, tile.shape[1], _STRIDE):
            part = tile[place, start : start + _STRIDE]
            # This count is vectorised, and lets most stretches be skipped.
            better = np.int32(0)
            for column in range(len(part)):
                better += np.int32(part[column] > floor)
            for column in range(len(part) if better else 0):
                if part[column] > floor and others[start + column] != row:
                    at = last
                    while at and cosines[row, at - 1] < part[column]:
                        cosines[row, at], rows[row, at] = cosines[row, at - 1], rows[row, at - 1]
                        at -= 1
                    cosines[row, at], rows[row, at] = part[column], others[start + column]
                    floor = cosines[row, last]
