"""Spherical k-means as a scikit-learn estimator."""

from typing import Any, Self

from sklearn.utils import check_array

from gemsift.clustering.directions import Directions, unit_csr
from gemsift.clustering.estimators.cosine import CentreClusterer
from gemsift.clustering.spherical_kmeans import STARTS, Search
from gemsift.compute.arrays import Floats
from gemsift.compute.remote import distributed
from gemsift.compute.sparse import check_indices
from gemsift.errors import InputError
from gemsift.features.checks import checked_choice, checked_count, checked_number


class SphericalKMeans(CentreClusterer):
    """k-means by cosine: it maximises the sum of each row's cosine with its group's centre.

    Parameters
    ----------
    n_clusters : int, default=8
    init : {"k-means++", "random"} or matrix of shape (n_clusters, n_features), default="k-means++"
        How the seeds are drawn from the rows, or the seeds themselves, dense or sparse.
    n_init : int, default=10
        Restarts. From given seeds there is one run.
    first_variation : bool, default=True
        Move one row at a time, by its exact gain. If False, alternate between all labels and all centres,
        which can stop where a single move would still gain.
    max_iter : int, default=300
        The most passes over the rows in a run.
    tol : float, default=1e-3
        Restarts are compared once a pass gains less than this share. The best goes on until no row moves.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        Of length 1, or zero for a group that too few distinct rows leave empty.
    objective_ : float
        The coherence: the weighted sum of cosines. Higher is better.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int = Search.restarts,
        first_variation: bool = True,
        max_iter: int = Search.max_passes,
        tol: float = Search.tolerance,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.first_variation = first_variation
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        scheduler: str | None = None,
        client: Any = None,
    ) -> Self:
        """Group the rows of an (n_samples, n_features) matrix. A weight of 2 is the same as two copies.

        To work on a Dask cluster, give its address as `scheduler`, or a `client`. The result is the same.
        """
        with distributed(scheduler, client):
            return super().fit(X, y, sample_weight)

    def _fit(self, data: Directions, seed: int) -> None:
        search = Search(
            init=checked_choice(self, "init", STARTS) if isinstance(self.init, str) else self._seeds(),
            restarts=checked_count(self, "n_init"),
            first_variation=bool(self.first_variation),
            max_passes=checked_count(self, "max_iter"),
            tolerance=checked_number(self, "tol"),
        )
        self._climb(data, seed, search)

    def _seeds(self) -> Floats:
        seeds = check_indices(check_array(self.init, accept_sparse="csr", input_name="init"))
        if seeds.shape != (shape := (self.n_clusters, self.n_features_in_)):
            raise InputError(f"init has shape {seeds.shape}, but must be (n_clusters, n_features) = {shape}.")
        return unit_csr(seeds).toarray()
