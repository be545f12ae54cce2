"""Repeated bisection as a scikit-learn estimator."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.directions import Directions
from gemsift.clustering.divisive import RESTARTS, divide
from gemsift.clustering.estimators.cosine import CosineClusterer
from gemsift.compute.arrays import Ints, unit_rows
from gemsift.features.checks import checked_count


class DivisiveClustering(CosineClusterer):
    """Start from one group, and keep making the split by spherical 2-means that adds most coherence.

    `predict` leads a row down the tree, to the nearer side of each split.

    Parameters
    ----------
    n_clusters : int, default=8
    n_init : int, default=5
        Restarts of each split.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    linkage_matrix_ : ndarray of shape (n_clusters - 1, 4)
        In SciPy's format, with the groups as leaves. A height is the coherence lost by undoing that split
        and all later ones, so a cut gives the fit with fewer groups.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    objective_ : float
        The coherence: the weighted sum of each row's cosine with its group's centre. Higher is better.
    """

    def __init__(
        self, n_clusters: int = 8, *, n_init: int = RESTARTS, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, data: Directions, seed: int) -> None:
        k = checked_count(self, "n_clusters")
        self._division = division = divide(data, k, seed, checked_count(self, "n_init"))
        sums = data.sums(division.labels, k).T
        self.labels_ = data.spread(division.labels, division.descend)
        self.linkage_matrix_, self.cluster_centers_ = division.linkage(), unit_rows(sums)
        self.objective_ = float(np.linalg.norm(sums, axis=1).sum())

    def _predict(self, rows: csr_matrix) -> Ints:
        return self._division.descend(rows)
