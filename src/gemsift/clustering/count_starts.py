"""What the methods for counts share: an order of rows, the first groups, and memberships from scores."""

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.centroids import fill_groups, nearest_centres
from gemsift.clustering.material import Material
from gemsift.clustering.spherical_kmeans import spherical_kmeans
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.row_hashes import sparse_row_hashes
from gemsift.compute.sparse import sparse_product
from gemsift.features.svd import truncated_svd
from gemsift.features.weighting import document_frequencies, smoothed_idf, tfidf

# A start need only be roughly right: it is learnt from so many rows for each group, or the least sample.
_ROWS_A_GROUP, _LEAST_SAMPLE = 200, 4000
_RESTARTS = 3


def content_order(counts: csr_matrix, seed: int) -> Ints:
    """A shuffle of the rows that depends on their content, and not on where they stand."""
    return np.argsort(sparse_row_hashes(counts, seed), kind="stable")


def lsi_start(counts: csr_matrix, k: int, seed: int) -> Ints:
    """Labels for shuffled rows, by spherical k-means in a small LSI space of the first of them."""
    if not counts.nnz:
        return fill_groups(np.zeros(counts.shape[0], int), k)
    roots = csr_matrix(
        (np.sqrt(counts.data / counts.data.max()), counts.indices, counts.indptr), counts.shape
    )
    idf = smoothed_idf(document_frequencies(counts), counts.shape[0])
    weights = tfidf(roots.astype(np.float32, copy=False), idf, sublinear=False)
    size = max(_ROWS_A_GROUP * k, _LEAST_SAMPLE)
    axes = truncated_svd(weights[:size], k + 4, rounds=2, oversamples=8, seed=seed)[1]
    vectors = sparse_product(weights, axes)
    centres = spherical_kmeans(vectors[:size], k, seed=seed, restarts=_RESTARTS).centres
    return fill_groups(nearest_centres(vectors, centres.astype(np.float32)), k)


def document_start(material: Material) -> Ints:
    """Labels by spherical k-means on the averaged vectors."""
    found = spherical_kmeans(material.averaged, material.k, seed=material.seed, restarts=_RESTARTS)
    return fill_groups(found.labels, material.k)


def best_groups(scores: Floats) -> Ints:
    """Each row's column of highest score, except that no group is left empty while rows are to spare."""
    return fill_groups(scores.argmax(axis=1), scores.shape[1], scores)


def one_hot(labels: Ints, k: int) -> Floats:
    """(rows, k) memberships of 0 and 1. A row labelled -1 has none."""
    return (labels[:, None] == np.arange(k)).astype(np.float64)
