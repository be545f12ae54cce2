"""Buckshot as a scikit-learn estimator."""

from typing import Any

from gemsift.clustering.buckshot import buckshot_seeds
from gemsift.clustering.directions import Directions
from gemsift.clustering.estimators.cosine import CentreClusterer
from gemsift.clustering.spherical_kmeans import Search
from gemsift.features.checks import checked_count


class Buckshot(CentreClusterer):
    """One run of spherical k-means, from the average-link groups of a small sample.

    Parameters
    ----------
    n_clusters : int, default=8
    sample_size : int, default=None
        The distinct rows in the sample, at least n_clusters. By default the root of n_clusters times all.
    first_variation, max_iter, random_state, n_jobs
        As for `SphericalKMeans`.

    Attributes
    ----------
    seeds_ : ndarray of shape (n_clusters, n_features)
        The centres of the sample's groups.
    labels_, cluster_centers_, objective_, n_iter_
        As for `SphericalKMeans`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        sample_size: int | None = None,
        first_variation: bool = True,
        max_iter: int = Search.max_passes,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.sample_size = sample_size
        self.first_variation = first_variation
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, data: Directions, seed: int) -> None:
        k, passes = checked_count(self, "n_clusters"), checked_count(self, "max_iter")
        size = None if self.sample_size is None else checked_count(self, "sample_size", k)
        self.seeds_ = buckshot_seeds(data, k, size)
        self._climb(data, seed, Search(self.seeds_, 1, bool(self.first_variation), passes))
