"""What the estimators that group rows by their direction share: checks, and the centres' rule."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from gemsift.clustering.directions import Directions, directions_of, nearest, unit_csr
from gemsift.clustering.spherical_kmeans import Search, best_partition, for_all_rows
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.compute.sparse import check_indices, sparse_product
from gemsift.errors import InputError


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
        X, seed = self._checked(X, reset=True), self.random_state
        if self.n_clusters is not None and self._count("n_clusters") > X.shape[0]:
            raise InputError(
                f"n_clusters={self.n_clusters} is more than n_samples={X.shape[0]}. Ask for fewer."
            )
        seed = (
            int(seed) % 2**32 if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
        )
        with threads(self.n_jobs):
            self._fit(directions_of(X, seed, _checked_weights(sample_weight, X.shape[0])), seed)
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

    def _checked(self, X: Any, *, reset: bool) -> Any:
        options = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}
        return check_indices(validate_data(self, X, reset=reset, **options))

    def _unit(self, X: Any) -> csr_matrix:
        check_is_fitted(self, "labels_")
        return unit_csr(self._checked(X, reset=False))

    def _count(self, name: str, least: int = 1) -> int:
        return int(check_scalar(getattr(self, name), name, Integral, min_val=least))

    def _amount(self, name: str) -> float:
        value = float(check_scalar(getattr(self, name), name, Real, min_val=0))
        if not np.isfinite(value):
            raise InputError(f"{name} must be a finite number, not {value}.")
        return value

    def _choice(self, name: str, choices: tuple[str, ...]) -> str:
        if (value := getattr(self, name)) not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        return str(value)


class CentreClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CosineClusterer):
    """Ends with spherical k-means, so a row belongs to the centre of highest cosine."""

    def transform(self, X: Any) -> Floats:
        """(n_samples, n_clusters) cosine distances from the centres."""
        with threads(self.n_jobs):
            return np.maximum(1 - sparse_product(self._unit(X), self.cluster_centers_.T), 0)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The weighted sum of each row's cosine with its nearest centre. Higher is better."""
        cosines = 1 - np.asarray(self.transform(X))[:, self.cluster_centers_.any(axis=1)].min(1, initial=2)
        return float((cosines * _checked_weights(sample_weight, len(cosines))).sum())

    def _climb(self, data: Directions, seed: int, search: Search) -> None:
        found = for_all_rows(data, best_partition(data, self._count("n_clusters"), seed, search))
        self.labels_, self.cluster_centers_ = found.labels, np.ascontiguousarray(found.centres)
        self.objective_, self.n_iter_ = found.coherence, found.passes
        self._n_features_out = len(found.centres)

    def _predict(self, rows: csr_matrix) -> Ints:
        return nearest(rows, self.cluster_centers_)


def _checked_weights(given: Any, rows: int) -> Floats:
    weights = np.ones(rows) if given is None else np.full(rows, given) if np.isscalar(given) else given
    weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,) or weights.min() < 0 or not weights.any():
        raise InputError(f"sample_weight must be {rows:,} numbers, none negative and not every weight zero.")
    return np.asarray(weights)
