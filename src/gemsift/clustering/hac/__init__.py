"""Hierarchical agglomerative clustering: join the two nearest clusters until one is left.

The linkages and the tree's format are SciPy's. Past a few thousand rows, only those that need every distance
keep them all.
"""

from typing import Any

from gemsift.clustering.hac.centroid import join_centroids
from gemsift.clustering.hac.chain import join_by_chain
from gemsift.clustering.hac.costs import FEW_ROWS
from gemsift.clustering.hac.joining import join_in_turn, join_reciprocal
from gemsift.clustering.hac.means import means_of
from gemsift.clustering.hac.points import Points, points_of
from gemsift.clustering.hac.spanning import spanning_tree
from gemsift.clustering.material import Found, Material
from gemsift.clustering.trees import crown, cut, from_edges, from_joins
from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.errors import InputError

LINKAGES = ("single", "complete", "average", "centroid", "ward")


def linkage(X: Any, method: str = "ward", metric: str = "euclidean", *, p: float = 2) -> Floats:
    """(rows - 1, 4) the SciPy linkage matrix of dense or CSR rows. `p` is the power of "minkowski".

    By cosine, Ward's and the centroid linkage measure Euclidean distance between rows of length 1.
    """
    if method not in LINKAGES:
        raise InputError(f"linkage must be one of {', '.join(LINKAGES)}, not {method!r}.")
    return tree_of(points_of(X, metric, p), method)


def tree_of(points: Points, method: str) -> Floats:
    """As `linkage`, of rows that are ready."""
    if method in ("centroid", "ward"):
        points = points.euclidean(method)
    with threads():
        if method == "single":
            return from_edges(*spanning_tree(points))
        few = len(points.repeats) <= FEW_ROWS
        if few and method == "centroid":
            return from_joins(*join_centroids(points))
        if few or method == "complete" or (method == "average" and not points.cosine):
            return from_edges(*join_by_chain(points, method))
        means = means_of(points.distinct, points.repeats, method)
        join, assemble = (join_in_turn, from_joins) if method == "centroid" else (join_reciprocal, from_edges)
        pairs, costs = join(means)
        return assemble(*points.restore(pairs, points.distances(costs)))


def for_documents(material: Material) -> Found:
    """Ward's linkage, which alone gives groups of useful sizes on text, on the averaged vectors."""
    tree = linkage(material.averaged, "ward", "cosine")
    labels = cut(tree, material.k)
    return Found(labels, crown(tree, labels))
