"""Find the documents that an earlier model has no place for."""

import numpy as np

from gemsift.clustering.groups import Graph
from gemsift.compute.arrays import Flags, Floats, Ints

# In a subject that the earlier file lacked, this share of the known documents that chance would put around
# a document is there at most. With under this share of known documents, their absence says nothing.
_SCARCE, _LEAST_KNOWN = 0.3, 0.3


def find_unfit(
    graph: Graph, learned: Ints, fits: Floats, low_fits: tuple[float, float], known: Ints
) -> Flags:
    """(documents,) those that fit far worse than the earlier ones did. `known` documents were among those.

    One cosine is noisy. But in a new subject the neighbours fit badly too, or are all new themselves.
    """
    old = np.isin(learned, known)
    around = np.column_stack([fits[learned], old])
    for _ in range(2):
        around = graph.links @ around / np.asarray(graph.links.sum(axis=1))
    worst = np.maximum(around[:, 0], fits[learned])
    unfit = fits < low_fits[0]
    unfit[learned] |= worst < low_fits[1]
    if old.mean() >= _LEAST_KNOWN:
        unfit[learned] |= (around[:, 1] < _SCARCE * old.mean()) & (worst < np.median(fits[learned[old]]))
    return unfit
