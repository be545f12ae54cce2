"""Latent semantic indexing."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted

from gemsift.compute.arrays import Floats, unit_rows
from gemsift.compute.blocks import threads
from gemsift.compute.dense import upright
from gemsift.compute.sparse import any_product
from gemsift.errors import InputError
from gemsift.features.checks import checked_matrix
from gemsift.features.dimensions import dimensions_above_chance
from gemsift.features.svd import truncated_svd

# A term vector shorter than this share of the largest singular value is rounding error, with no direction.
_NO_LENGTH = 1e-6


class LSI(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The truncated SVD X ≈ U Σ Vᵀ of a document-term matrix (Deerwester and others, 1990).

    `transform` returns X V, which for the fitted documents is U Σ, neither centred nor normalised.

    Parameters
    ----------
    n_components : int or "auto", default=200
        Dimensions to keep. A matrix with fewer rows or columns gives that many. "auto" keeps those that
        are stronger than they would be if terms fell in documents independently.
    max_components : int, default=300
        The most that "auto" keeps.
    n_iter : int, default=5
        Power iterations of the randomised solver.
    n_oversamples : int, default=10
        Further directions that the solver carries.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    n_components_ : int
        The dimensions kept.
    components_ : ndarray of shape (n_components, n_features)
        Vᵀ, with each row's largest entry positive. Rows beyond the matrix's rank are zero.
    singular_values_ : ndarray of shape (n_components,)
    term_vectors_ : ndarray of shape (n_features, n_components)
        V Σ: a row for each term, to cluster or classify as the documents' rows are.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)
        The variance of each output column, and its share of the input's.
    """

    def __init__(
        self,
        n_components: int | str = 200,
        *,
        max_components: int = 300,
        n_iter: int = 5,
        n_oversamples: int = 10,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.max_components = max_components
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> LSI:
        """Learn the axes of a sparse or dense (n_documents, n_features) matrix."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return U Σ."""
        count, X = self._most_components(), checked_matrix(self, X, reset=True)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        solve = partial(
            truncated_svd, count=count, rounds=self.n_iter, oversamples=self.n_oversamples, seed=seed
        )
        with threads(self.n_jobs):
            values, axes = solve(X)
            if self.n_components == "auto":
                count = dimensions_above_chance(X, values, lambda shuffled: solve(shuffled)[0], seed)
                values, axes = values[:count], axes[:, :count].copy()
            axes = upright(axes)
            reduced = any_product(X, axes)
        total = (mean_variance_axis(X, axis=0)[1] if issparse(X) else X.var(axis=0)).sum()
        self.components_, self.singular_values_ = axes.T, values.astype(X.dtype)
        self.n_components_ = len(values)
        self.explained_variance_ = reduced.var(axis=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)
        return reduced

    def transform(self, X: Any) -> Floats:
        """Fold documents in: X V."""
        check_is_fitted(self)
        X = checked_matrix(self, X, reset=False)
        with threads(self.n_jobs):
            return any_product(X, self.components_.T.astype(X.dtype, copy=False))

    def inverse_transform(self, X: Any) -> Floats:
        """The rank-k approximation of the documents whose reduced vectors are X."""
        check_is_fitted(self)
        return check_array(X) @ self.components_

    def nearest_terms(
        self, term: str | int, names: Sequence[str] | None = None, *, top: int = 10
    ) -> list[tuple[Any, float]]:
        """The other terms of highest cosine with a term, as (name, cosine), nearest first.

        `names` has a name for each column, such as a vectorizer's `get_feature_names_out()`; without it,
        terms are column numbers. A term that has no length in the space is near to none.
        """
        vectors = self.term_vectors_ / (self.singular_values_[0] or 1)
        check_scalar(top, "top", Integral, min_val=1)
        known: list[Any] = list(range(len(vectors)) if names is None else names)
        if len(known) != len(vectors):
            raise InputError(f"names has {len(known)} entries, but the space has {len(vectors)} terms.")
        column = _column_of(term, known)
        placed, vectors = np.linalg.norm(vectors, axis=1) > _NO_LENGTH, unit_rows(vectors)
        others = np.flatnonzero(placed & placed[column] & (np.arange(len(known)) != column))
        cosines = (vectors @ vectors[column]).clip(-1, 1)
        nearest = others[np.argsort(-cosines[others], kind="stable")[:top]]
        return [(known[at], float(cosines[at])) for at in nearest]

    @property
    def term_vectors_(self) -> Floats:
        check_is_fitted(self)
        return self.components_.T * self.singular_values_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _most_components(self) -> int:
        """Check the options, and return how many dimensions to solve for."""
        if isinstance(self.n_components, str) and self.n_components != "auto":
            raise InputError(f'n_components must be a number or "auto", not {self.n_components!r}.')
        limit = "max_components" if self.n_components == "auto" else "n_components"
        for name, least in (limit, 1), ("n_iter", 0), ("n_oversamples", 0):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        return getattr(self, limit)


def _column_of(term: str | int, names: list[Any]) -> int:
    if term in names:
        return names.index(term)
    if isinstance(term, str) != isinstance(names[0], str):
        raise InputError("Give a term with the columns' names, or a column number without them.")
    close = get_close_matches(term.lower(), names) if isinstance(term, str) else []
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise InputError(f"There is no term {term!r}.{hint}")
