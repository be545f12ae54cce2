"""Hierarchical agglomerative clustering: join the two nearest clusters until one is left.

The linkages and the tree's format are SciPy's. Only those that need every distance keep them all.
"""

from typing import Any

from scipy.sparse import issparse

from gemsift.clustering.hac.joining import join_in_turn, join_reciprocal
from gemsift.clustering.hac.matrix import matrix_linkage
from gemsift.clustering.hac.means import means_of
from gemsift.clustering.hac.points import Points, points_of
from gemsift.clustering.hac.spanning import spanning_tree
from gemsift.clustering.material import Found, Material
from gemsift.clustering.trees import crown, cut, from_edges, from_joins
from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.errors import InputError

LINKAGES = ("single", "complete", "average", "centroid", "ward")
# Up to here all distances take under 100 MB, and are much quicker than keeping sparse means.
_FEW_SPARSE_ROWS = 3000


def linkage(X: Any, method: str = "ward", metric: str = "euclidean", *, p: float = 2) -> Floats:
    """(rows - 1, 4) the SciPy linkage matrix of dense or CSR rows. `p` is the power of "minkowski".

    By cosine, Ward's and the centroid linkage measure Euclidean distance between rows of length 1.
    """
    if method not in LINKAGES:
        raise InputError(f"linkage must be one of {', '.join(LINKAGES)}, not {method!r}.")
    points = points_of(X, metric, p)
    if method in ("centroid", "ward"):
        points = points.euclidean(method)
    with threads():
        if method == "single":
            return from_edges(*spanning_tree(points))
        if _needs_matrix(points, method):
            return matrix_linkage(points, method)
        means = means_of(points.distinct, points.repeats, method)
        if method == "centroid":
            return from_joins(*points.restore(*join_in_turn(means)))
        return from_edges(*points.restore(*join_reciprocal(means)))


def _needs_matrix(points: Points, method: str) -> bool:
    from_means = method in ("centroid", "ward") or (method == "average" and points.cosine)
    return not from_means or (issparse(points.distinct) and len(points.order) <= _FEW_SPARSE_ROWS)


def for_documents(material: Material) -> Found:
    """Ward's linkage, which alone gives groups of useful sizes on text, on the averaged vectors."""
    tree = linkage(material.averaged, "ward", "cosine")
    labels = cut(tree, material.k)
    return Found(labels, crown(tree, labels))
