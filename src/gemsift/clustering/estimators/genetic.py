"""The genetic search for a hierarchy as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from gemsift.clustering.directions import Directions, unit_csr
from gemsift.clustering.estimators.cosine import CentreClusterer
from gemsift.clustering.genetic import POPULATION, arrange
from gemsift.clustering.spherical_kmeans import Search
from gemsift.compute.arrays import unit_rows
from gemsift.compute.blocks import threads
from gemsift.compute.sparse import indicator
from gemsift.errors import InputError
from gemsift.features.checks import checked_count, checked_matrix, checked_seed


class GeneticHierarchy(CentreClusterer):
    """Arrange flat groups into the binary tree of least Dasgupta's cost that a genetic algorithm finds.

    `fit` finds the groups by spherical k-means, and `fit_groups` takes them from the caller.

    Parameters
    ----------
    n_clusters : int, default=8
    population_size : int, default=32
    n_generations : int, default=None
        By default 60, and fewer for over about 100 groups, so that the time is bounded.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    linkage_matrix_ : ndarray of shape (n_clusters - 1, 4)
        In SciPy's format, with the groups as leaves.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    groups_ : ndarray of shape (n_clusters,)
        What each leaf was called in `fit_groups`; after `fit`, its number.
    objective_ : float
        Over all pairs of groups, (1 + the cosine of their centres) / 2 times the number of groups under
        their lowest common ancestor. Lower is better.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        population_size: int = POPULATION,
        n_generations: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.population_size = population_size
        self.n_generations = n_generations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit_groups(self, X: Any, groups: Any) -> Self:
        """Arrange the groups that are named, one for each row of X. `n_clusters` is not used."""
        X = checked_matrix(self, X, reset=True)
        if np.shape(groups) != X.shape[:1]:
            raise InputError(f"groups has shape {np.shape(groups)}, but X has {X.shape[0]:,} rows.")
        self.groups_, self.labels_ = np.unique(groups, return_inverse=True)
        self._n_features_out = len(self.groups_)
        with threads(self.n_jobs):
            sums = indicator(self.labels_, len(self.groups_)) @ unit_csr(X)
            self.cluster_centers_ = unit_rows(sums.toarray())
            self._arrange()
        return self

    def _fit(self, data: Directions, seed: int) -> None:
        self._climb(data, seed, Search())
        self.groups_ = np.arange(len(self.cluster_centers_))
        self._arrange()

    def _arrange(self) -> None:
        seed = checked_seed(self.random_state)
        generations = None if self.n_generations is None else checked_count(self, "n_generations", 0)
        found = arrange(self.cluster_centers_, seed, checked_count(self, "population_size"), generations)
        self.linkage_matrix_, self.objective_ = found
