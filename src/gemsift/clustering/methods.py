"""The methods of grouping documents, by the names that `--method` takes."""

from importlib import import_module

import numpy as np

from gemsift.clustering.centroids import centres, fill_groups
from gemsift.clustering.material import Found, Material
from gemsift.compute.arrays import Ints

#: The default for text, which finds the regions of the neighbour graph, and the default for tables.
GRAPH, GEM = "graph", "gem"
# Each module has a function `for_documents`, and is imported only when it is asked for.
_MODULES = {
    "kmeans": "kmeans",
    "nmf": "nmf",
    "spherical-kmeans": "spherical_kmeans",
    "em": "multinomial",
    "plsi": "plsi",
    "coclustering": "coclustering",
    "fuzzy-coclustering": "fuzzy_coclustering",
    "hac": "hac",
    "divisive": "divisive",
    "buckshot": "buckshot",
    "nearest-neighbor": "nearest_neighbor",
    "mst": "mst",
    "genetic": "genetic",
}
METHODS = (GRAPH, GEM, *_MODULES)


def run_method(name: str, material: Material) -> Found:
    """The method's answer, with exactly k groups: an empty one takes the document that fits least."""
    found: Found = import_module(f"gemsift.clustering.{_MODULES[name]}").for_documents(material)
    labels: Ints = np.array(found.labels, np.int64)
    if not np.bincount(labels, minlength=material.k).all():
        labels = fill_groups(
            labels, material.k, material.vectors @ centres(material.vectors, labels, material.k).T
        )
    return Found(labels, found.tree, found.word_labels)
