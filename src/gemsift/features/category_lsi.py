"""One latent semantic space for each category."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from gemsift.compute.arrays import Floats, members_of
from gemsift.compute.blocks import map_items, threads
from gemsift.compute.sparse import any_product
from gemsift.features.checks import canonical, checked_classes, checked_matrix, checked_seed
from gemsift.features.lsi import LSI


class CategoryLSI(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClassifierMixin, BaseEstimator):
    """An `LSI` of each class's documents, so that a small class keeps the axes that one shared space drops.

    `transform` folds a document into every space, and `predict` gives the class whose space holds most of it.

    Parameters
    ----------
    n_components : int or "auto", default=20
        Dimensions for each class, as in `LSI`. A class with fewer documents gives that many.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    spaces_ : list of LSI
        The fitted space of each class.
    """

    def __init__(
        self, n_components: int | str = 20, *, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.n_components = n_components
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> CategoryLSI:
        """Learn each class's axes from its rows of a sparse or dense (n_documents, n_features) matrix."""
        X, classes, labels = checked_classes(self, X, y)
        # A generator of random numbers is read here, so that no seed depends on which thread comes first.
        seeds = [checked_seed(self.random_state) for _ in classes]
        spaces = [LSI(self.n_components, random_state=seed).set_output(transform="default") for seed in seeds]
        members = members_of(labels, len(classes))
        # The largest start first, so that the threads end together.
        order = np.argsort([-len(rows) for rows in members])
        with threads(self.n_jobs):
            map_items(lambda at: spaces[at].fit(X[members[at]]), order)
        self.spaces_ = spaces
        self.classes_ = classes
        return self

    def transform(self, X: Any) -> Floats:
        """The documents' coordinates in each class's space, side by side in the order of `classes_`."""
        X = self._checked(X)
        axes = np.hstack([space.components_.T for space in self.spaces_], dtype=X.dtype)
        with threads(self.n_jobs):
            return any_product(X, axes)

    def similarity(self, X: Any) -> Floats:
        """(n_documents, n_classes) the cosine between each document and each space; 0 for an all-zero row."""
        X = self._checked(X)
        with threads(self.n_jobs):
            held = np.column_stack([row_norms(space.transform(X)) for space in self.spaces_])
        lengths = row_norms(canonical(X))
        return np.minimum(held / np.where(lengths > 0, lengths, 1)[:, None], 1)

    def predict(self, X: Any) -> Any:
        """The class of highest `similarity`, or the first of those that tie."""
        nearest = self.similarity(X).argmax(axis=1)
        return self.classes_[nearest]

    @property
    def _n_features_out(self) -> int:
        return sum(space.n_components_ for space in self.spaces_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Subspaces through the origin cannot tell apart blobs in a plane, which is scikit-learn's measure.
        tags.input_tags.sparse = tags.classifier_tags.poor_score = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "spaces_")
        return checked_matrix(self, X, reset=False)
