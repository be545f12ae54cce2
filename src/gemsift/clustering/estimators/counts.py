"""What the estimators for matrices of counts or weights share: checks, the order of rows, and starts."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from gemsift.clustering.count_starts import content_order, lsi_start, one_hot
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.compute.sparse import check_indices
from gemsift.errors import InputError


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
        counts, seed = self._checked(X, reset=True), self.random_state
        k = self._size(counts.shape[0])
        seed = (
            int(seed) % 2**32 if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
        )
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
        if (k := self._count("n_clusters")) > rows:
            raise InputError(f"n_clusters={k} is more than n_samples={rows}. Ask for fewer.")
        return k

    def _checked(self, X: Any, *, reset: bool = False) -> csr_matrix:
        """CSR with sorted columns and no stored zero. X itself is never changed."""
        if not reset:
            check_is_fitted(self, "labels_")
        X = validate_data(self, X, accept_sparse="csr", dtype=self._dtypes, reset=reset)
        counts = csr_matrix(check_indices(X))
        if not (counts.has_canonical_format and counts.data.all()):
            counts = counts.copy()
            counts.sum_duplicates()
            counts.eliminate_zeros()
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

    def _count(self, name: str) -> int:
        return int(check_scalar(getattr(self, name), name, Integral, min_val=1))

    def _number(self, name: str, *, zero: bool = False, most: float = 1e300) -> float:
        value = check_scalar(getattr(self, name), name, Real)
        if not (0 < value <= most or (zero and value == 0)):
            raise InputError(
                f"{name} must be {'at least' if zero else 'above'} 0 and at most {most:g}, not {value}."
            )
        return float(value)

    def _number_or_auto(self, name: str, most: float = 1e300) -> float | None:
        return None if getattr(self, name) == "auto" else self._number(name, most=most)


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
