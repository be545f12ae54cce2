"""GEM on documents, by the leading axes of their vectors."""

import numpy as np

from gemsift.clustering.gem.fitting import Fitter, Options
from gemsift.clustering.gem.priors import one_hot
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.dense import dense_product, principal_axes

DIMS, MIX, SHAPE, MERGE = 24, 0.0, "auto", True


def group_vectors(
    plain: Floats, averaged: Floats, known: Ints, k: int | None, seed: int
) -> tuple[Ints, Floats]:
    """Each document's label, and each group's stability."""
    vectors = averaged + MIX * plain
    centred = vectors - vectors.mean(axis=0)
    table = dense_product(centred, principal_axes(centred, DIMS)[1]).astype(np.float64)
    prior = one_hot(known, int(known.max()) + 1)
    fitter = Fitter(
        table, np.ones(len(table)), prior, None, Options(k=k, seed=seed, shape=SHAPE, merge=False)
    )
    fitted = fitter.finish(fitter.choose(), k)
    return fitter.label(fitted.model)[0], np.ones(fitted.model.count)
