"""Nearest-neighbour clustering as a scikit-learn estimator."""

from typing import Any

from scipy.sparse import csr_matrix

from gemsift.clustering.directions import Directions
from gemsift.clustering.estimators.cosine import CosineClusterer
from gemsift.clustering.nearest_neighbor import ORDERS, nearest_labels, nearest_neighbor
from gemsift.compute.arrays import Ints
from gemsift.errors import InputError
from gemsift.features.checks import checked_choice, checked_number

# Above this share of stored values, a dense copy is no larger than the sparse one, and far faster.
_DENSE_SHARE = 2 / 3


class NearestNeighborClustering(CosineClusterer):
    """Each row in turn joins its nearest labelled row if that is within a threshold, or starts a group.

    Time is quadratic in the rows, and memory linear. `predict` gives the group of the nearest fitted row,
    however far. A weight matters only if it is 0, which keeps the row out of the fit.

    Parameters
    ----------
    n_clusters : int or None, default=8
        The threshold is found that gives so many groups. None if `distance_threshold` is given.
    distance_threshold : float, default=None
        The greatest cosine distance, 1 - cosine, at which a row joins another.
    order : {"density", "random", "given"}, default="density"
        Visit the rows with the closest neighbours first, at random, or as they stand in X.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Numbered in the order that the groups were started.
    n_clusters_ : int
    distance_threshold_ : float
        The threshold given, or the least that gives no more than n_clusters groups.
    objective_ : float
        The total distance of the links by which rows joined. Lower is better.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        distance_threshold: float | None = None,
        order: str = "density",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.distance_threshold = distance_threshold
        self.order = order
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, data: Directions, seed: int) -> None:
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise InputError("Give one of n_clusters and distance_threshold, and set the other to None.")
        threshold = None if self.distance_threshold is None else checked_number(self, "distance_threshold")
        rows, order = data.rows, checked_choice(self, "order", ORDERS)
        self._points = rows.toarray() if rows.nnz > _DENSE_SHARE * len(data) * rows.shape[1] else rows
        self._k = self.n_clusters
        self._chain = chain = nearest_neighbor(data, self._points, self._k, threshold, order)
        self.labels_ = data.spread(chain.labels, self._predict)
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.distance_threshold_, self.objective_ = chain.threshold, chain.length

    def _predict(self, rows: csr_matrix) -> Ints:
        return nearest_labels(rows, self._points, self._chain.labels, self._k)
