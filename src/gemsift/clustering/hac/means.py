"""Clusters known by their mean, size and spread, and the exact search for each one's nearest.

With s the squared distance between two means, joining costs s for the centroid linkage, and
s * 2ab / (a + b) for Ward's, where a and b are the sizes. For the average linkage it costs the mean
squared distance between members, which is s plus the two spreads, and twice the mean cosine distance.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from gemsift.clustering.hac.costs import BLOCK_ROWS
from gemsift.compute.arrays import Floats, Ints, squared_lengths
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.compute.row_products import RowProducts

# A tile of float32 products that fits in the processor's second-level cache.
_TILE_ROWS, _TILE_VALUES = 256, 1 << 17
_STRIDE = 64
# Dead clusters are swept from the search once they are this share of it.
_MOST_DEAD = 0.06


class Means(ABC):
    """A cluster keeps the number of one of its rows. One that has joined another has size 0."""

    def __init__(self, rows: Any, sizes: Ints, method: str) -> None:
        self.means, self.method, self.count = rows, method, len(sizes)
        self.sizes, self.spreads = sizes.astype(np.float64), np.zeros(len(sizes))
        # The harmonic mean of two sizes is 1 / (sum of their halves), which stays 1 for other linkages.
        self.halves = 0.5 / self.sizes if method == "ward" else np.full(len(sizes), 0.5)

    @abstractmethod
    def nearest(self, asked: Ints, keys: Ints, last: Ints) -> tuple[Ints, Floats]:
        """For each cluster asked, the cheapest to join and the cost, which is infinite if there is none.

        Clusters whose key lies from the asker's own key to its `last` are left out.
        """

    def join(self, kept: Ints, joined: Ints, costs: Floats) -> None:
        """Join disjoint pairs."""
        sizes = self.sizes[kept] + self.sizes[joined]
        own, other = self.sizes[kept] / sizes, self.sizes[joined] / sizes
        self.sizes[kept], self.sizes[joined] = sizes, 0
        if self.method == "ward":
            self.halves[kept] = 0.5 / sizes
        if self.method == "average":
            within = own**2 * self.spreads[kept] + other**2 * self.spreads[joined]
            self.spreads[kept] = within + own * other * costs
        self._move(kept, joined, other)

    @abstractmethod
    def _move(self, kept: Ints, joined: Ints, shares: Floats) -> None:
        """Move each kept mean by a share of the way to the joined one."""


def means_of(rows: Any, sizes: Ints, method: str) -> Means:
    return (SparseMeans if issparse(rows) else DenseMeans)(rows, sizes, method)


class DenseMeans(Means):
    """Float32 products bound each cost from below; only pairs that could win are measured in float64."""

    def __init__(self, rows: Floats, sizes: Ints, method: str) -> None:
        super().__init__(rows if method == "single" else rows.copy(), sizes, method)
        self.centre = rows.mean(axis=0)
        # More than rounding can add to a float32 cost, as a share of the two squared lengths.
        self.slack = (rows.shape[1] + 16) * float(np.finfo(np.float32).eps)
        self.listed, self.places = np.arange(self.count), np.arange(self.count)
        self.rough, self.floors = np.empty(rows.shape, np.float32), np.empty(self.count, np.float32)
        self.rough_halves, self.dead = np.empty(self.count, np.float32), 0
        self._round_off(self.listed)

    def nearest(self, asked: Ints, keys: Ints, last: Ints) -> tuple[Ints, Floats]:
        found, costs = np.zeros(len(asked), np.int64), np.full(len(asked), np.inf)
        columns = (self.listed, self.floors, self.rough_halves, keys.astype(np.int32)[self.listed])
        exact = (self.means, self.spreads, self.halves)

        def search(block: slice) -> None:
            places = self.places[asked[block]]
            doubled, width = -2 * self.rough[places], _TILE_VALUES // len(places)
            for first in range(0, len(self.listed), width):
                tile = doubled @ self.rough[first : first + width].T
                _keep_cheapest(tile, first, places, last[block], columns, exact, found[block], costs[block])

        map_blocks(search, len(asked), _TILE_ROWS)
        return found, costs

    def _move(self, kept: Ints, joined: Ints, shares: Floats) -> None:
        self.means[kept] += shares[:, None] * (self.means[joined] - self.means[kept])
        self._round_off(kept)
        self.floors[self.places[joined]] = np.inf
        self.dead += len(joined)
        if self.dead > _MOST_DEAD * len(self.listed):
            alive = self.sizes[self.listed] > 0
            self.listed, self.rough, self.dead = self.listed[alive], self.rough[alive], 0
            self.floors, self.rough_halves = self.floors[alive], self.rough_halves[alive]
            self.places[self.listed] = np.arange(len(self.listed))

    def _round_off(self, clusters: Ints) -> None:
        places, centred = self.places[clusters], self.means[clusters] - self.centre
        self.rough[places], self.rough_halves[places] = centred, self.halves[clusters]
        squares = squared_lengths(centred) + self.spreads[clusters]
        self.floors[places] = squares * (1 - self.slack) - np.finfo(np.float32).tiny


class SparseMeans(Means):
    """The means stay sparse: together they never hold more values than the rows did."""

    def __init__(self, rows: Any, sizes: Ints, method: str) -> None:
        super().__init__(rows, sizes, method)
        self.squares = squared_lengths(rows)

    def nearest(self, asked: Ints, keys: Ints, last: Ints) -> tuple[Ints, Floats]:
        floors = np.where(self.sizes > 0, self.squares + self.spreads, np.inf)
        found, costs = np.zeros(len(asked), np.int64), np.empty(len(asked))
        products = RowProducts(self.means)

        def search(block: slice) -> None:
            own = asked[block]
            rough = floors[own, None] + floors - 2 * products.of(self.means, own)
            rough /= self.halves[own, None] + self.halves
            rough[(keys >= keys[own, None]) & (keys <= last[block, None])] = np.inf
            best = found[block] = rough.argmin(axis=1)
            exact = (
                squared_lengths(self.means[own] - self.means[best]) + self.spreads[own] + self.spreads[best]
            )
            exact /= self.halves[own] + self.halves[best]
            costs[block] = np.where(np.isinf(rough.min(axis=1)), np.inf, exact)

        map_blocks(search, len(asked), BLOCK_ROWS)
        return found, costs

    def _move(self, kept: Ints, joined: Ints, shares: Floats) -> None:
        targets, weights = np.arange(self.count), np.ones(self.count)
        targets[joined], weights[joined], weights[kept] = kept, shares, 1 - shares
        self.means = csr_matrix((weights, (targets, np.arange(self.count))), (self.count,) * 2) @ self.means
        self.squares[kept] = squared_lengths(self.means[kept])


@kernel
def _keep_cheapest(
    tile: Floats, first: int, places: Ints, last: Ints, columns: Any, exact: Any, found: Ints, costs: Floats
) -> None:
    """Lower each asker's cost by a tile of -2 x products with the listed clusters from `first` on.

    A pair is measured only if its lower bound beats the cost so far. Ties keep the earlier cluster.
    """
    listed, floors, rough_halves, keys = columns
    means, spreads, halves = exact
    for row in range(len(tile)):
        place = places[row]
        own, floor, half = listed[place], floors[place], rough_halves[place]
        low, high = keys[place], np.int32(last[row])
        for start in range(0, tile.shape[1] if costs[row] > 0 else 0, _STRIDE):
            part, at, best = tile[row, start : start + _STRIDE], first + start, np.float32(costs[row])
            their_floors, their_halves, their_keys = floors[at:], rough_halves[at:], keys[at:]
            # This count is vectorised, and lets most stretches be skipped.
            hopes = np.int32(0)
            for column in range(len(part)):
                cheap = part[column] + their_floors[column] + floor <= best * (half + their_halves[column])
                hopes += np.int32(cheap & ((their_keys[column] < low) | (their_keys[column] > high)))
            for column in range(len(part) if hopes else 0):
                bound = part[column] + their_floors[column] + floor
                if (
                    bound < costs[row] * (half + their_halves[column])
                    and not low <= their_keys[column] <= high
                ):
                    other, square = listed[at + column], 0.0
                    for axis in range(means.shape[1]):
                        square += (means[own, axis] - means[other, axis]) ** 2
                    cost = (square + spreads[own] + spreads[other]) / (halves[own] + halves[other])
                    if cost < costs[row]:
                        found[row], costs[row] = other, cost
