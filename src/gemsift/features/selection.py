"""Choosing the terms that say most about known classes."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import rel_entr
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.sparse import indicator
from gemsift.errors import InputError
from gemsift.features.checks import canonical, checked_classes
from gemsift.features.limits import highest, share_of


def class_totals(matrix: Any, labels: Ints, count: int) -> Floats:
    """(columns, classes) the float64 sum of each column over the rows of each class."""
    totals = indicator(labels, count).astype(np.float64) @ matrix
    return (totals.toarray() if issparse(totals) else totals).T


def information_shares(joint: Floats, prior: Floats) -> Floats:
    """Each row's part of the mutual information in bits: P(row) × KL(P(class | row) ‖ prior)."""
    return rel_entr(joint, joint.sum(axis=1, keepdims=True) * prior).sum(axis=1) / np.log(2)


def information_gain(matrix: Any, labels: Ints, count: int) -> Floats:
    """(columns,) the mutual information in bits between the class and whether a column is not zero."""
    sizes = np.bincount(labels, minlength=count)
    present = class_totals(canonical(matrix) != 0, labels, count)
    cases = (information_shares(own / len(labels), sizes / len(labels)) for own in (present, sizes - present))
    return np.add(*cases).clip(0)


class InformationGain(SelectorMixin, BaseEstimator):
    """Keep the terms whose presence or absence says most about the class (Yang and Pedersen, 1997).

    A term is present wherever its value is not zero, so counts and weights give the same choice.

    Parameters
    ----------
    k : int, float or "all", default=1000
        How many terms to keep, or what share of them if a float. Ties go to the earlier column.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        H(class) - H(class | presence of the term), in bits.
    classes_ : ndarray of shape (n_classes,)
    """

    def __init__(self, k: float | str = 1000) -> None:
        self.k = k

    def fit(self, X: Any, y: Any) -> InformationGain:
        """Score the columns of a sparse or dense (n_documents, n_features) matrix against the classes."""
        X, classes, labels = checked_classes(self, X, y)
        self._count(X.shape[1])
        self.classes_, self.scores_ = classes, information_gain(X, labels, len(classes))
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self, "scores_")
        mask = np.zeros(len(self.scores_), bool)
        mask[highest(self.scores_, self._count(len(mask)))] = True
        return mask

    def _count(self, columns: int) -> int:
        k: Any = self.k
        if k == "all":
            return columns
        if isinstance(k, Integral) and int(k) >= 1:
            return int(k)
        if isinstance(k, Real) and 0 < float(k) <= 1:
            return int(share_of(float(k), columns))
        raise InputError(f'k must be a number of terms, a share above 0 and at most 1, or "all", not {k!r}.')

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
