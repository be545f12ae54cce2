"""Words merged by their distribution over known classes."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, check_non_negative

from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.compute.sparse import group_sums, indicator
from gemsift.errors import InputError
from gemsift.features.bottleneck import merge_rows
from gemsift.features.checks import checked_classes, checked_matrix
from gemsift.features.selection import class_totals, information_shares

_WORDS_IN_A_NAME = 3


def cluster_terms(joint: Floats, count: int, window: int) -> Ints:
    """The cluster of each row of P(word, class), none of which is all zero, the most informative first."""
    prior = joint.sum(axis=0)
    # Words with one distribution merge at no loss, and most rare words share theirs.
    profiles = (joint / joint.sum(axis=1, keepdims=True)).round(12)
    kinds = _ranks(profiles)
    if kinds.max() + 1 < count:
        kinds = np.arange(len(joint))
    kinds, merged = _by_information(joint, kinds, prior)
    return _by_information(joint, merge_rows(merged, count, window)[kinds], prior)[0]


def _ranks(rows: Floats) -> Ints:
    """Each row's place among the sorted distinct rows. `np.unique` takes several times as long to find it."""
    order, ranks = np.lexsort(rows.T[::-1]), np.zeros(len(rows), np.int64)
    ranks[order[1:]] = np.cumsum(np.diff(rows[order], axis=0).any(axis=1))
    return ranks


def _by_information(joint: Floats, groups: Ints, prior: Floats) -> tuple[Ints, Floats]:
    """The groups numbered from 0 by falling share of the mutual information, and their summed rows."""
    distinct, groups = np.unique(groups, return_inverse=True)
    sums = group_sums(joint, groups, len(distinct))
    order = np.argsort(-information_shares(sums, prior), kind="stable")
    return np.argsort(order)[groups], sums[order]


class TermClusters(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace words by clusters of words that have a like P(class | word).

    Each step merges the two clusters that lose least of the mutual information between words and classes:
    the agglomerative information bottleneck (Slonim and Tishby, 2000). `transform` sums a cluster's columns.

    Parameters
    ----------
    n_clusters : int, default=100
        A matrix with fewer words in use gives that many.
    window : int, default=100
        How many clusters are compared at once; at least n_clusters + 1 are. Words enter by falling
        information. A window as large as the vocabulary gives the exact greedy merges, in quadratic time.

    Attributes
    ----------
    labels_ : ndarray of shape (n_features,)
        Each word's cluster, the most informative first. A word that no document holds has -1 and is dropped.
    n_clusters_ : int
    classes_ : ndarray of shape (n_classes,)
    class_distributions_ : ndarray of shape (n_clusters_, n_classes)
        P(class | cluster).
    objective_, total_information_ : float
        The mutual information in bits between the classes and the clusters, and that of the words.
    """

    def __init__(self, n_clusters: int = 100, *, window: int = 100) -> None:
        self.n_clusters = n_clusters
        self.window = window

    def fit(self, X: Any, y: Any) -> TermClusters:
        """Cluster the columns of sparse or dense (n_documents, n_features) counts or weights."""
        for name in "n_clusters", "window":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        X, classes, labels = checked_classes(self, X, y)
        check_non_negative(X, "TermClusters")
        totals = class_totals(X, labels, len(classes))
        if not totals.any():
            raise InputError("There are no words to cluster: every value is zero.")
        joint = totals / totals.sum()
        used, prior = joint.any(axis=1), joint.sum(axis=0)
        self.classes_, self.labels_ = classes, np.full(len(joint), -1)
        self.labels_[used] = cluster_terms(joint[used], self.n_clusters, self.window)
        self.n_clusters_ = int(self.labels_.max()) + 1
        merged = group_sums(joint, self.labels_, self.n_clusters_)
        self.class_distributions_ = merged / merged.sum(axis=1, keepdims=True)
        self._shares = information_shares(joint, prior)
        self.objective_ = float(information_shares(merged, prior).sum())
        self.total_information_ = float(self._shares.sum())
        return self

    def transform(self, X: Any) -> Any:
        """(n_documents, n_clusters_) the sum of each cluster's columns; sparse if X is."""
        check_is_fitted(self, "labels_")
        return checked_matrix(self, X, reset=False) @ indicator(self.labels_, self.n_clusters_).T

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each cluster's most informative words, as in "late+driver+slot"."""
        check_is_fitted(self, "labels_")
        order = np.argsort(-self._shares, kind="stable")
        names = super().get_feature_names_out(input_features)[order]
        members = members_of(self.labels_[order], self.n_clusters_)
        return np.array(["+".join(names[own[:_WORDS_IN_A_NAME]]) for own in members], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
