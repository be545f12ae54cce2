"""Cuts of the minimum spanning tree as a scikit-learn estimator."""

from typing import Any

from gemsift.clustering.estimators.hac import TreeClusterer
from gemsift.clustering.mst import mst_groups
from gemsift.compute.blocks import threads
from gemsift.features.checks import checked_count, checked_groups, checked_matrix


class MSTClustering(TreeClusterer):
    """Cut the longest edges of the minimum spanning tree that leave a fair number of rows on each side.

    Parameters
    ----------
    n_clusters : int, default=2
    min_cluster_size : int, default=None
        By default a quarter of n_samples / n_clusters, and at least 2. It is halved whenever no edge can be
        cut. 1 gives the groups of single linkage.
    metric : {"euclidean", "cosine", "manhattan", "minkowski"}, default="euclidean"
    p : float, default=2
        The power of "minkowski".
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    edges_ : ndarray of shape (n_samples - 1, 2)
    edge_lengths_ : ndarray of shape (n_samples - 1,)
        The whole spanning tree.
    linkage_matrix_ : ndarray of shape (n_clusters - 1, 4)
        In SciPy's format, with the groups as leaves and the lengths of the cut edges as heights.
    objective_ : float
        The total length of the edges within groups. Lower is better.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        min_cluster_size: int | None = None,
        metric: str = "euclidean",
        p: float = 2,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_cluster_size = min_cluster_size
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> MSTClustering:
        """Group the rows of an (n_samples, n_features) matrix. `y` is not used."""
        X, least = checked_matrix(self, X, reset=True), self.min_cluster_size
        if least is not None:
            least = checked_count(self, "min_cluster_size")
        with threads(self.n_jobs):
            forest = mst_groups(X, checked_groups(self, X.shape[0]), least, self.metric, self.p)
        self.labels_, self.edges_, self.edge_lengths_ = forest.labels, forest.edges, forest.lengths
        self.linkage_matrix_, self.objective_ = forest.tree, forest.kept_length
        return self
