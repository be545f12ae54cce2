"""Buckshot (Cutting, Karger, Pedersen and Tukey, 1992): a tree over a sample seeds spherical k-means.

The tree takes time quadratic in the sample, so a sample of sqrt(kn) rows keeps the whole linear in n.
"""

import math

import numpy as np

from gemsift.clustering.directions import Directions, directions_of
from gemsift.clustering.hac import tree_of
from gemsift.clustering.hac.points import Points
from gemsift.clustering.material import Found, Material
from gemsift.clustering.spherical_kmeans import Search, best_partition, for_all_rows
from gemsift.clustering.trees import cut
from gemsift.compute.arrays import Floats, Ints, unit_rows


def buckshot_seeds(data: Directions, k: int, sample_size: int | None = None) -> Floats:
    """(k, columns) the centres of the average-link groups of the first rows, which are in random order."""
    size = math.ceil(math.sqrt(k * len(data))) if sample_size is None else sample_size
    sample, columns = data.part(np.arange(min(size, len(data))))
    labels: Ints = np.arange(len(sample))
    if len(sample) > k:
        points = Points(sample.rows, np.ones_like(labels), labels, unit=1.0, power=2.0, cosine=True)
        labels = cut(tree_of(points, "average"), k)
    seeds = np.zeros((k, data.rows.shape[1]))
    seeds[:, columns] = unit_rows(sample.sums(labels, k).T)
    return seeds


def for_documents(material: Material) -> Found:
    data = directions_of(material.averaged, material.seed)
    search = Search(init=buckshot_seeds(data, material.k))
    return Found(for_all_rows(data, best_partition(data, material.k, material.seed, search)).labels)
