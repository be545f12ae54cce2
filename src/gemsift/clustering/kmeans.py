"""scikit-learn's Euclidean k-means, as a baseline."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from gemsift.clustering.material import Found, Material
from gemsift.compute.blocks import map_items

_RESTARTS = 10


def for_documents(material: Material) -> Found:
    rows = material.averaged
    distinct, places = np.unique(rows, axis=0, return_inverse=True)
    if len(distinct) <= material.k:
        return Found(places.ravel())

    def run(seed: int) -> KMeans:
        # OpenMP's sums change with its threads, so each restart has one, and restarts run side by side.
        with threadpool_limits(1, "openmp"):
            return KMeans(material.k, n_init=1, random_state=seed).fit(rows)

    runs = map_items(run, np.random.SeedSequence(material.seed).generate_state(_RESTARTS).tolist())
    return Found(min(runs, key=lambda model: model.inertia_).labels_)
