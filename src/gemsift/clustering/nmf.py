"""scikit-learn's non-negative matrix factorisation of the tf-idf weights, as a baseline."""

import warnings

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from gemsift.clustering.material import Found, Material
from gemsift.compute.blocks import threads

# Each document's largest factor is settled long before the factors are.
_TOLERANCE = 1e-2


def for_documents(material: Material) -> Found:
    """Give each document the factor that makes the longest part of it."""
    weights = material.weights
    factors = min(material.k, *weights.shape)
    if factors < 2 or not weights.count_nonzero():
        return Found(np.zeros(weights.shape[0], np.int64))
    model = NMF(factors, init="nndsvd", tol=_TOLERANCE, random_state=material.seed % 2**32)
    # An exact fit can round the squared error, which is not used here, to just below zero.
    with (
        threads(),
        np.errstate(invalid="ignore"),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        shares = model.fit_transform(weights)
    return Found((shares * np.linalg.norm(model.components_, axis=1)).argmax(axis=1))
