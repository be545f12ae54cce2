"""Nearest-neighbour clustering (Lu and Fu, 1978), by cosine distance.

Rows are visited in turn. Each joins the group of its nearest visited row if that is within a threshold,
and otherwise starts a group. That nearest row does not depend on the threshold, so one search serves all
thresholds, and k groups come from cutting the k - 1 longest links.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gemsift.clustering.directions import Directions, directions_of
from gemsift.clustering.material import Found, Material
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.cuts import row_block
from gemsift.compute.row_products import RowProducts

ORDERS = ("density", "random", "given")
# The cosines held by one thread at a time.
_BLOCK_COSINES = 1 << 21
# A row's density is its mean cosine with the nearest of this many rows, which bounds the time.
_LANDMARKS = 2048
# The share of the landmarks that count as near: well under a group's, yet more than a few near copies.
_NEAR_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Chain:
    """Each row's group, the threshold that was used, and the total length of the links that were kept."""

    labels: Ints
    threshold: float
    length: float


def nearest_neighbor(
    data: Directions, points: Any, k: int | None, threshold: float | None = None, order: str = "density"
) -> Chain:
    """Group the distinct rows by `threshold`, or into k. `points` are the same rows, dense or CSR."""
    visits = _visiting_order(data, points, order)
    parents, distances = _nearest_earlier(points[visits])
    if threshold is None:
        longest = np.argsort(-distances, kind="stable")
        starts, threshold = longest[:k], float(distances[longest[k:]].max(initial=0))
    else:
        starts = np.flatnonzero(distances > threshold)
    parents[starts], distances[starts] = starts, 0
    while (parents != (grandparents := parents[parents])).any():
        parents = grandparents
    labels = np.empty(len(data), np.int64)
    labels[visits] = np.searchsorted(np.sort(starts), parents)
    return Chain(labels, threshold, float(distances.sum()))


def nearest_labels(rows: Any, points: Any, labels: Ints, k: int | None) -> Ints:
    """The label of each CSR row's nearest point. A zero row takes the first empty group, or else group 0."""
    found = np.full(rows.shape[0], len(labels) if k is not None and len(labels) < k else 0)
    filled = np.flatnonzero(np.diff(rows.indptr))
    if len(labels) and len(filled):
        found[filled] = labels[_scan(rows[filled], points, lambda cosines, _: cosines.argmax(axis=1))]
    return found


def _visiting_order(data: Directions, points: Any, order: str) -> Ints:
    """By density, a group is started at its heart and grows outwards, so few links cross to another."""
    if order == "given":
        return np.argsort(np.unique(data.places[data.places >= 0], return_index=True)[1])
    if order == "random" or len(data) < 2:
        return np.arange(len(data))
    landmarks = row_block(points, slice(0, min(len(data), _LANDMARKS)))
    near = max(2, int(_NEAR_SHARE * landmarks.shape[0]))

    def density(cosines: Floats, block: slice) -> Floats:
        own = np.arange(block.start, min(block.stop, cosines.shape[1]))
        cosines[own - block.start, own] = -1
        cosines.partition(-near, axis=1)
        return cosines[:, -near:].sum(axis=1)

    return np.argsort(-_scan(points, landmarks, density), kind="stable")


def _nearest_earlier(points: Any) -> tuple[Ints, Floats]:
    """Each row's nearest earlier row, and the distance to it. The first row's is infinite."""
    parents, distances = np.zeros(points.shape[0], np.int64), np.zeros(points.shape[0])
    products = RowProducts(points)

    def search(block: slice) -> None:
        cosines, places = products.of(points, block, block.stop), np.arange(block.stop - block.start)
        np.copyto(cosines[:, block], -np.inf, where=places[:, None] <= places)
        parents[block] = cosines.argmax(axis=1)
        distances[block] = np.maximum(1 - cosines[places, parents[block]], 0)

    map_blocks(search, len(parents), _block_rows(len(parents)))
    return parents, distances


def _scan(rows: Any, points: Any, reduce: Callable[[Floats, slice], Any]) -> Any:
    """One value a row, from its cosines with all points."""
    size, products = _block_rows(points.shape[0]), RowProducts(points)
    parts = map_blocks(lambda block: reduce(products.of(rows, block), block), rows.shape[0], size)
    return np.concatenate(parts)


def _block_rows(others: int) -> int:
    return min(max(_BLOCK_COSINES // max(others, 1), 16), 256)


def for_documents(material: Material) -> Found:
    data = directions_of(material.averaged, material.seed)
    labels = nearest_neighbor(data, data.rows.astype(np.float32).toarray(), material.k).labels
    return Found(data.spread(labels, partial(nearest_labels, points=data.rows, labels=labels, k=material.k)))
