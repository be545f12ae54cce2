"""GEM on Anderson's irises, and why a BIC without mixing weights counts too many species.

docs/iris.md explains the figures. Run it with: python examples/iris.py
"""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

import gemsift

#: The variant of the post that GEM comes from.
ORIGINAL = {
    "covariance_type": "full",
    "shrinkage": 0,
    "equal_weights": True,
    "merge": False,
    "alpha": 0.01,
    "temperatures": (0, 0.01, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4),
    "relocate": False,
    "init": "prior",
    "n_rounds": 2000,
    "max_iter": 0,
}

iris = load_iris()
flowers, species = iris.data, iris.target
rows = len(flowers)

model = gemsift.GEM().fit(flowers)
agreement = adjusted_rand_score(species, model.labels_)
print(f"{model.n_clusters_} groups of {model.n_components_} components; ARI with the species {agreement:.3f}")

print("k  no weights  weights 1/k  free weights  default")
for k in (2, 3, 4):
    original = gemsift.GEM(k, **ORIGINAL).fit(flowers)
    weighted = 14 * k * np.log(rows) - 2 * rows * original.score(flowers)
    free = gemsift.GEM(k, shrinkage=0, merge=False).fit(flowers).criteria_[k]
    unweighted = weighted - 2 * rows * np.log(k)
    print(f"{k}  {unweighted:10.0f}  {weighted:11.0f}  {free:12.0f}  {model.criteria_[k]:7.0f}")

# Five flowers of each species are known; their groups keep the species' names.
table = dict(zip(iris.feature_names, flowers.T, strict=True))
table["species"] = [iris.target_names[label] if row % 10 == 0 else None for row, label in enumerate(species)]
print(gemsift.cluster(table, prior="species", output="out"))
