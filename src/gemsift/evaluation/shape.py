"""How tight and how far apart some groups are, where no classes are known."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from gemsift.compute.arrays import Floats, Ints, offsets_of, squared_lengths
from gemsift.compute.blocks import map_blocks

# Cosines with the groups' sums that are held at a time.
_BLOCK_CELLS = 1_000_000


def coherence(X: Any, labels: Any) -> Floats:
    """Each group's sum of cosines with its own mean direction (Dhillon and Modha, 2001), in label order.

    That is the length of the sum of its unit rows. `X` is dense or sparse.
    """
    rows = csr_matrix(X, dtype=np.float64) if issparse(X) else np.asarray(X, np.float64)
    return _lengths(_gatherer(rows, labels)[1] @ rows)


def cosine_silhouette(X: Any, labels: Any) -> float:
    """The mean silhouette by cosine distance, exactly, in time linear in the rows; 0 for one group.

    A row's mean cosine with a group is its product with the group's sum, over the group's size.
    """
    rows = csr_matrix(X, dtype=np.float64)
    places, gatherer = _gatherer(rows, labels)
    sums, sizes, lengths = gatherer @ rows, np.bincount(places), _lengths(rows)
    selves, scales = lengths > 0, 1 / np.where(lengths > 0, lengths, 1)[:, None]
    if len(sizes) < 2:
        return 0.0

    def widths(part: slice) -> float:
        products, own = (rows[part] @ sums.T).toarray() * scales[part], places[part]
        at = np.arange(len(own))
        within = 1 - (products[at, own] - selves[part]) / np.maximum(sizes[own] - 1, 1)
        distances = 1 - products / sizes
        distances[at, own] = np.inf
        between = distances.min(axis=1)
        return float(
            ((between - within) / np.maximum(np.maximum(between, within), 1e-9))[sizes[own] > 1].sum()
        )

    return sum(map_blocks(widths, len(places), max(_BLOCK_CELLS // len(sizes), 1))) / len(places)


def _gatherer(rows: Any, labels: Any) -> tuple[Ints, csr_matrix]:
    """Each row's place among the labels, and the matrix that adds up each group's rows at length 1."""
    places, lengths = np.unique(labels, return_inverse=True)[1], _lengths(rows)
    if places.shape != lengths.shape:
        raise ValueError(f"There are {rows.shape[0]:,} rows but {places.size:,} labels.")
    if not np.isfinite(lengths).all():
        raise ValueError("The rows hold NaN or infinity.")
    scales, order = 1 / np.where(lengths > 0, lengths, 1), np.argsort(places, kind="stable")
    return places, csr_matrix((scales[order], order, offsets_of(np.bincount(places))))


def _lengths(rows: Any) -> Floats:
    return np.sqrt(squared_lengths(rows))


def shape_scores(X: Any, labels: Ints) -> dict[str, float]:
    """The mean cosine of a row with its group's direction, and the silhouette."""
    return {
        "coherence": float(coherence(X, labels).sum()) / len(labels),
        "silhouette": cosine_silhouette(X, labels),
    }
