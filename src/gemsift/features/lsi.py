"""Latent semantic indexing."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted, validate_data

from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.compute.sparse import any_product, check_indices
from gemsift.features.svd import truncated_svd


class LSI(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The truncated SVD X ≈ U Σ Vᵀ of a document-term matrix (Deerwester and others, 1990).

    `transform` returns X V, which for the fitted documents is U Σ, neither centred nor normalised.

    Parameters
    ----------
    n_components : int, default=200
        Dimensions to keep. A matrix with fewer rows or columns gives that many.
    n_iter : int, default=5
        Power iterations of the randomised solver.
    n_oversamples : int, default=10
        Further directions that the solver carries.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Vᵀ, with each row's largest entry positive. Rows beyond the matrix's rank are zero.
    singular_values_ : ndarray of shape (n_components,)
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)
        The variance of each output column, and its share of the input's.
    """

    def __init__(
        self,
        n_components: int = 200,
        *,
        n_iter: int = 5,
        n_oversamples: int = 10,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "LSI":
        """Learn the axes of a sparse or dense (n_documents, n_features) matrix."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return U Σ."""
        for name, least in ("n_components", 1), ("n_iter", 0), ("n_oversamples", 0):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        X = self._checked(X, reset=True)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        with threads(self.n_jobs):
            values, axes = truncated_svd(
                X, self.n_components, rounds=self.n_iter, oversamples=self.n_oversamples, seed=seed
            )
            axes *= np.where(axes.max(axis=0) < -axes.min(axis=0), -1, 1).astype(axes.dtype)
            reduced = any_product(X, axes)
        total = (mean_variance_axis(X, axis=0)[1] if issparse(X) else X.var(axis=0)).sum()
        self.components_, self.singular_values_ = axes.T, values.astype(X.dtype)
        self.explained_variance_ = reduced.var(axis=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)
        return reduced

    def transform(self, X: Any) -> Floats:
        """Fold documents in: X V."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        with threads(self.n_jobs):
            return any_product(X, self.components_.T.astype(X.dtype, copy=False))

    def inverse_transform(self, X: Any) -> Floats:
        """The rank-k approximation of the documents whose reduced vectors are X."""
        check_is_fitted(self)
        return check_array(X) @ self.components_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _checked(self, X: Any, *, reset: bool) -> Any:
        dtypes = [np.float64, np.float32]
        return check_indices(validate_data(self, X, accept_sparse="csr", dtype=dtypes, reset=reset))
