"""How tight and how far apart some groups are, where no classes are known."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.sparse import indicator

# Cosines with the groups' sums that are held at a time.
_BLOCK_CELLS = 1_000_000


def coherence(X: Any, labels: Any) -> Floats:
    """Each group's sum of cosines with its own mean direction (Dhillon and Modha, 2001), in label order.

    That is the length of the sum of its unit rows. `X` is dense or sparse.
    """
    return _lengths(_sums(X, labels)[2])


def cosine_silhouette(X: Any, labels: Any) -> float:
    """The mean silhouette by cosine distance, exactly, in time linear in the rows; 0 for one group.

    A row's mean cosine with a group is its product with the group's sum, over the group's size.
    """
    rows, places, sums = _sums(X, labels)
    sizes, selves = np.bincount(places), np.square(_lengths(rows))
    if len(sizes) < 2:
        return 0.0

    def widths(part: slice) -> float:
        products, own = (rows[part] @ sums.T).toarray(), places[part]
        at = np.arange(len(own))
        within = 1 - (products[at, own] - selves[part]) / np.maximum(sizes[own] - 1, 1)
        distances = 1 - products / sizes
        distances[at, own] = np.inf
        between = distances.min(axis=1)
        return float(
            ((between - within) / np.maximum(np.maximum(between, within), 1e-9))[sizes[own] > 1].sum()
        )

    return sum(map_blocks(widths, len(places), max(_BLOCK_CELLS // len(sizes), 1))) / len(places)


def _sums(X: Any, labels: Any) -> tuple[csr_matrix, Ints, csr_matrix]:
    """The unit rows, each one's place among the labels, and the groups' sums."""
    rows, places = normalize(csr_matrix(X, dtype=np.float64)), np.unique(labels, return_inverse=True)[1]
    if places.shape != rows.shape[:1]:
        raise ValueError(f"There are {rows.shape[0]:,} rows but {places.size:,} labels.")
    return rows, places, indicator(places, int(places.max()) + 1) @ rows


def _lengths(rows: csr_matrix) -> Floats:
    return np.sqrt(np.asarray(rows.multiply(rows).sum(axis=1)).ravel())


def shape_scores(X: Any, labels: Ints) -> dict[str, float]:
    """The mean cosine of a row with its group's direction, and the silhouette."""
    return {
        "coherence": float(coherence(X, labels).sum()) / len(labels),
        "silhouette": cosine_silhouette(X, labels),
    }
