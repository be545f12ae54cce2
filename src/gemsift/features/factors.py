"""scikit-learn's factor analysis, for sparse input."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.decomposition import FactorAnalysis
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.compute.sparse import any_product
from gemsift.errors import InputError
from gemsift.features.checks import checked_matrix

# The fit holds several tables of terms × terms, which at this width come to about a gigabyte.
_MOST_TERMS = 4000


def stand_in(matrix: Any) -> Floats:
    """Dense rows, at most twice as many as there are columns, with a sparse matrix's mean and covariance."""
    matrix = matrix.astype(np.float64)
    mean = np.asarray(matrix.mean(axis=0)).ravel()
    covariance = (matrix.T @ matrix).toarray() / matrix.shape[0] - np.outer(mean, mean)
    variances, axes = np.linalg.eigh(covariance)
    rank = min(matrix.shape)
    spread = (axes[:, -rank:] * np.sqrt(rank * variances[-rank:].clip(0))).T
    return np.vstack([mean + spread, mean - spread])


class SparseFactorAnalysis(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Factor analysis of a document-term matrix: shared factors, and a noise variance for each term.

    The model depends on the documents only through their mean and covariance, so for sparse input
    scikit-learn's `FactorAnalysis` is fitted to a stand-in that has the same ones. Memory grows with the
    square of the number of terms, and not with the documents.

    Parameters
    ----------
    n_components : int, default=10
    rotation : {"varimax", "quartimax"} or None, default=None
        Turn the factors so that each loads on few terms.
    tol, max_iter : float and int, default=0.01 and 1000
    svd_method : {"randomized", "lapack"}, default="randomized"
        "lapack" is exact, and slower on many terms.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The loadings.
    noise_variance_, mean_ : ndarray of shape (n_features,)
    n_iter_ : int
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        rotation: str | None = None,
        tol: float = 0.01,
        max_iter: int = 1000,
        svd_method: str = "randomized",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.rotation = rotation
        self.tol = tol
        self.max_iter = max_iter
        self.svd_method = svd_method
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> SparseFactorAnalysis:
        """Learn the factors of a sparse or dense (n_documents, n_features) matrix."""
        X = checked_matrix(self, X, reset=True)
        if issparse(X) and X.shape[1] > _MOST_TERMS:
            raise InputError(
                f"Factor analysis takes at most {_MOST_TERMS:,} sparse columns, not {X.shape[1]:,}. "
                "Keep fewer with Vectorizer(max_features=...) or InformationGain, or use LSI."
            )
        with threads():
            model = FactorAnalysis(**self.get_params()).fit(stand_in(X) if issparse(X) else X)
        self.components_, self.noise_variance_ = model.components_, model.noise_variance_
        self.mean_, self.n_iter_ = model.mean_, model.n_iter_
        return self

    def transform(self, X: Any) -> Floats:
        """The documents' expected factors. The mean is taken off after the product, to keep X sparse."""
        check_is_fitted(self, "components_")
        X = checked_matrix(self, X, reset=False)
        with threads():
            scaled = self.components_ / self.noise_variance_
            axes = np.linalg.solve(np.eye(len(scaled)) + scaled @ self.components_.T, scaled).T
            return any_product(X, axes) - self.mean_ @ axes

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
