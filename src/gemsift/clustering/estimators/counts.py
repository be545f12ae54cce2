"""What the estimators for matrices of counts or weights share: checks, the order of rows, and starts."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, check_non_negative

from gemsift.clustering.count_starts import content_order, lsi_start, one_hot
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.errors import InputError
from gemsift.features.checks import (
    checked_groups,
    checked_matrix,
    checked_number,
    checked_seed,
    without_zeros,
)


class CountClusterer(ClusterMixin, BaseEstimator):
    """Fits on rows with no negative entry, shuffled by their content. A subclass gives `_fit`."""

    init: Any
    random_state: Any
    n_jobs: int | None
    _dtypes: Any = np.float64

    def _fit(self, counts: csr_matrix, start: Floats, places: Ints, seed: int) -> None:
        """Fit from (rows, k) memberships. Indexing by `places` puts rows back in the order given."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a sparse or dense (n_samples, n_features) matrix with no negative entry. `y` is not used."""
        counts, seed = self._checked(X, reset=True), checked_seed(self.random_state)
        k = self._size(counts.shape[0])
        order = content_order(counts, seed)
        counts = counts[order]
        with threads(self.n_jobs):
            self._fit(counts, self._start(counts, order, k, seed), np.argsort(order), seed)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def _size(self, rows: int) -> int:
        return checked_groups(self, rows)

    def _checked(self, X: Any, *, reset: bool = False) -> csr_matrix:
        """CSR with sorted columns and no stored zero. X itself is never changed."""
        if not reset:
            check_is_fitted(self, "labels_")
        counts = without_zeros(csr_matrix(checked_matrix(self, X, reset=reset, dtype=self._dtypes)))
        check_non_negative(counts, type(self).__name__)
        return counts

    def _start(self, counts: csr_matrix, order: Ints, k: int, seed: int) -> Floats:
        if not isinstance(self.init, str):
            return _given_start(self.init, len(order), k)[order]
        if self.init == "lsi":
            return one_hot(lsi_start(counts, k, seed), k)
        if self.init == "random":
            return one_hot(np.random.default_rng(seed).permutation(len(order)) % k, k)
        raise InputError(f'init must be "lsi", "random", labels or memberships, not {self.init!r}.')

    def _number_or_auto(self, name: str, most: float = 1e300) -> float | None:
        return None if getattr(self, name) == "auto" else checked_number(self, name, most=most, zero=False)


def _given_start(init: Any, rows: int, k: int) -> Floats:
    """Memberships from labels or memberships. A label of -1, or a row of zeros, is shared out evenly."""
    given = check_array(init, ensure_2d=False, dtype=np.float64, input_name="init")
    if given.shape == (rows,) and np.isin(given, np.arange(-1, k)).all():
        given = one_hot(given, k)
    if given.shape != (rows, k) or given.min() < 0:
        raise InputError(
            f"init must be {rows:,} labels from -1 to {k - 1}, or ({rows}, {k}) memberships, none negative."
        )
    given = given + ~given.any(axis=1, keepdims=True)
    return given / given.sum(axis=1, keepdims=True)
