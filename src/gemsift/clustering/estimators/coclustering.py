"""Hard co-clustering as a scikit-learn estimator."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BiclusterMixin

from gemsift.clustering.coclustering import cocluster, excess
from gemsift.clustering.count_starts import best_groups
from gemsift.clustering.estimators.counts import CountClusterer
from gemsift.compute.arrays import Floats, Ints
from gemsift.features.checks import checked_count, checked_number


class CoClustering(BiclusterMixin, CountClusterer):
    """Pairs each group of rows with a group of columns, so as to maximise the matrix's modularity.

    Parameters
    ----------
    n_clusters : int, default=8
    max_iter : int, default=30
    tol : float, default=1e-4
        It stops at a round that adds no more than this to the modularity.
    init : {"lsi", "random"} or array, default="lsi"
        "lsi" is spherical k-means in a small LSI space. An array holds (n_samples,) labels, with -1 for
        unknown, or (n_samples, k) memberships.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    row_labels_, labels_ : ndarray of shape (n_samples,)
    column_labels_ : ndarray of shape (n_features,)
    rows_, columns_ : ndarray of shape (n_clusters, n_samples) and (n_clusters, n_features)
        Whether each is in each co-cluster.
    objective_ : float
        The modularity, below 1.
    objectives_ : ndarray of shape (n_iter_,)
        That after each round. It never falls.
    n_iter_ : int
    """

    _dtypes = (np.float64, np.float32)

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        max_iter: int = 30,
        tol: float = 1e-4,
        init: Any = "lsi",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_iter = max_iter
        self.tol = tol
        self.init = init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> Ints:
        """For each row, the group of columns in which it most exceeds chance."""
        return excess(self._checked(X), self.column_labels_, self._totals, len(self.rows_)).argmax(axis=1)

    def _fit(self, counts: csr_matrix, start: Floats, places: Ints, seed: int) -> None:
        k, tol = start.shape[1], checked_number(self, "tol")
        blocks = cocluster(counts, best_groups(start), k, max_iter=checked_count(self, "max_iter"), tol=tol)
        self.labels_ = self.row_labels_ = blocks.rows[places]
        self.column_labels_, self._totals = blocks.columns, blocks.column_totals
        self.rows_, self.columns_ = (np.arange(k)[:, None] == side for side in (self.labels_, blocks.columns))
        self.objectives_, self.objective_ = np.array(blocks.objectives), blocks.objectives[-1]
        self.n_iter_ = len(blocks.objectives)
