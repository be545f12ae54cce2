"""How much each view of the documents counts.

An encoder is worth most in the language that it was trained on, which is English unless shown otherwise.
For any other language its worth is measured: the documents are grouped by each view alone, and the
encoder is trusted as far as its groups predict the documents' words as well as LSI's groups do.
"""

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.rule import term_likelihood
from gemsift.clustering.skeleton import average, build_skeleton, link_count
from gemsift.compute.arrays import Floats
from gemsift.features.neighbours import nearest_neighbours
from gemsift.features.space import LSI, STATIC

_WEIGHTS = {LSI: 0.65, STATIC: 1.0}
_TRANSFORMER_WEIGHT = 1.3
# An encoder's groups reach about 0.95 of LSI's gain in a language that it knows, and about 0.55 in another.
_NO_TRUST, _FULL_TRUST = 0.55, 0.95
# With too few documents to measure on, LSI has little to say either.
_LEAST_DOCUMENTS = 50
_TRIAL_GROUPS = 20


def weigh_views(weights: csr_matrix, views: dict[str, Floats], *, english: bool) -> dict[str, float]:
    """A weight for each view of some documents in random order, whose term `weights` are given."""
    usual = {name: _WEIGHTS.get(name, _TRANSFORMER_WEIGHT) for name in views}
    if english or len(views) == 1 or weights.shape[0] < _LEAST_DOCUMENTS:
        return usual
    gains = {name: _gain(weights, vectors) for name, vectors in views.items()}
    shares = {name: gain / gains[LSI] if gains[LSI] > 0 else 1 for name, gain in gains.items()}
    return {
        name: usual[name] * float(np.interp(shares[name], [_NO_TRUST, _FULL_TRUST], [0, 1])) ** 2
        for name in views
    }


def _gain(weights: csr_matrix, vectors: Floats) -> float:
    """How much better a view's groups predict the words than random groups of the same sizes do."""
    links = link_count(len(vectors))
    averaged = average(vectors, nearest_neighbours(vectors, links).graph(links), 2)
    labels = build_skeleton(averaged).cut(min(_TRIAL_GROUPS, len(vectors) // 10))
    return term_likelihood(weights, labels) - term_likelihood(weights, np.roll(labels, 1))
