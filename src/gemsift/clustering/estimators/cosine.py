"""What the estimators that group rows by their direction share: checks, and the centres' rule."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.clustering.directions import Directions, directions_of, nearest, unit_csr
from gemsift.clustering.spherical_kmeans import Search, best_partition, for_all_rows
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.compute.sparse import sparse_product
from gemsift.features.checks import (
    checked_count,
    checked_groups,
    checked_matrix,
    checked_seed,
    checked_weights,
)


class CosineClusterer(ClusterMixin, BaseEstimator):
    """Fits on the distinct directions of dense or sparse rows. A subclass gives `_fit` and `_predict`."""

    n_clusters: Any
    random_state: Any
    n_jobs: int | None

    def _fit(self, data: Directions, seed: int) -> None:
        raise NotImplementedError

    def _predict(self, rows: csr_matrix) -> Ints:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Group the rows of an (n_samples, n_features) matrix. A weight of 2 is the same as two copies."""
        X, seed = checked_matrix(self, X, reset=True), checked_seed(self.random_state)
        if self.n_clusters is not None:
            checked_groups(self, X.shape[0])
        with threads(self.n_jobs):
            self._fit(directions_of(X, seed, checked_weights(sample_weight, X.shape[0])), seed)
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's group."""
        with threads(self.n_jobs):
            rows = self._unit(X)
            return self._predict(rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _unit(self, X: Any) -> csr_matrix:
        check_is_fitted(self, "labels_")
        return unit_csr(checked_matrix(self, X, reset=False))


class CentreClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CosineClusterer):
    """Ends with spherical k-means, so a row belongs to the centre of highest cosine."""

    def transform(self, X: Any) -> Floats:
        """(n_samples, n_clusters) cosine distances from the centres."""
        with threads(self.n_jobs):
            return np.maximum(1 - sparse_product(self._unit(X), self.cluster_centers_.T), 0)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The weighted sum of each row's cosine with its nearest centre. Higher is better."""
        cosines = 1 - np.asarray(self.transform(X))[:, self.cluster_centers_.any(axis=1)].min(1, initial=2)
        return float((cosines * checked_weights(sample_weight, len(cosines))).sum())

    def _climb(self, data: Directions, seed: int, search: Search) -> None:
        found = for_all_rows(data, best_partition(data, checked_count(self, "n_clusters"), seed, search))
        self.labels_, self.cluster_centers_ = found.labels, found.centres
        self.objective_, self.n_iter_ = found.coherence, found.passes
        self._n_features_out = len(found.centres)

    def _predict(self, rows: csr_matrix) -> Ints:
        return nearest(rows, self.cluster_centers_)
