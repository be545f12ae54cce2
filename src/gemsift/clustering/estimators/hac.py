"""Hierarchical agglomerative clustering as a scikit-learn estimator."""

from numbers import Real
from typing import Any

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_scalar

from gemsift.clustering.hac import linkage
from gemsift.clustering.trees import count_at, cut
from gemsift.compute.blocks import threads
from gemsift.errors import InputError
from gemsift.features.checks import checked_groups, checked_matrix


class TreeClusterer(ClusterMixin, BaseEstimator):
    """Cuts a tree over dense or sparse rows. There is no rule for new rows."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class HAC(TreeClusterer):
    """Join the two nearest clusters until one is left, and cut the tree. docs/trees.md gives the limits.

    Parameters
    ----------
    n_clusters : int or None, default=2
        Not used if `distance_threshold` is given.
    linkage : {"ward", "single", "complete", "average", "centroid"}, default="ward"
    metric : {"euclidean", "cosine", "manhattan", "minkowski"}, default="euclidean"
        Ward's and the centroid linkage take the first two, and by "cosine" work on rows of length 1.
    p : float, default=2
        The power of "minkowski".
    distance_threshold : float, default=None
        Stop at the first join of this height or more.
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
    linkage_matrix_ : ndarray of shape (n_samples - 1, 4)
        The whole tree, in SciPy's format.
    children_ : ndarray of shape (n_samples - 1, 2)
    distances_ : ndarray of shape (n_samples - 1,)
        Its nodes and heights, as scikit-learn gives them.
    objective_ : float
        The height of the highest join within a group. Lower is better.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "ward",
        metric: str = "euclidean",
        p: float = 2,
        distance_threshold: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.p = p
        self.distance_threshold = distance_threshold
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> HAC:
        """Build and cut the tree of an (n_samples, n_features) matrix. `y` is not used."""
        X, height = checked_matrix(self, X, reset=True), self.distance_threshold
        if height is None:
            count = checked_groups(self, X.shape[0])
        elif not check_scalar(height, "distance_threshold", Real) >= 0:
            raise InputError(f"distance_threshold must be a number from 0 up, not {height}.")
        with threads(self.n_jobs):
            tree = self.linkage_matrix_ = linkage(X, self.linkage, self.metric, p=self.p)
        self.n_clusters_ = count if height is None else count_at(tree, height)
        self.labels_ = cut(tree, self.n_clusters_)
        self.children_, self.distances_ = tree[:, :2].astype(int), tree[:, 2].copy()
        self.objective_ = float(self.distances_[: X.shape[0] - self.n_clusters_].max(initial=0))
        return self
