"""GEM on documents, by the leading axes of their vectors."""

import numpy as np

from gemsift.clustering.gem.fitting import Fitter
from gemsift.clustering.gem.options import Options
from gemsift.clustering.gem.priors import one_hot
from gemsift.clustering.gem.stability import measure_stability
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.dense import dense_product, principal_axes

# More axes were slower and no better.
_DIMENSIONS = 16
# Averaged vectors alone lie on thin threads, which a mixture follows instead of the subjects.
_PLAIN_WEIGHT = 3.0
# Far below any real difference. It keeps apart two texts that have the same vector.
_JITTER = 1e-4
# The rule that is learned from these groups mends what a longer search would.
_ROUNDS = 6


def group_vectors(
    plain: Floats, averaged: Floats, known: Ints, k: int, seed: int, resample: bool
) -> tuple[Ints, Floats]:
    """Each document's label, of k, and each group's stability if it may `resample`."""
    vectors = averaged + _PLAIN_WEIGHT * plain
    centred = vectors - vectors.mean(axis=0)
    table = dense_product(centred, principal_axes(centred, min(_DIMENSIONS, len(centred) // 4 + 1))[1])
    table = table + _JITTER * np.random.default_rng(seed).standard_normal(table.shape)
    prior, numeric = one_hot(known, int(known.max()) + 1), np.zeros(table.shape[1], bool)
    fitter = Fitter(
        table,
        None,
        prior,
        numeric,
        Options(k, merge=False, rounds=_ROUNDS, seed=seed, same_units=True),
    )
    fitted = fitter.finish(fitter.choose(), k)
    overlaps = measure_stability(fitter.search, k, np.arange(k)).overlaps if resample else np.full(k, np.nan)
    return fitter.label(fitted.model).labels, overlaps[fitted.order]
