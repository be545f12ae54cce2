"""Each group's distinguishing terms and most frequent terms."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.sparse import indicator

_DISTINGUISHING, _FREQUENT = 24, 12
# Added to a term's share of the other documents, so that being absent from them is not enough.
_FLOOR = 0.005


@dataclass(frozen=True, eq=False)
class TopTerms:
    """A group's best terms, as stem numbers, strongest first.

    Attributes:
        distinguishing: By p ln(p / q), where p is the share of the group's documents that hold a term
            and q the share of the others.
        frequent: By p.
        precisions: For each of those terms, the share of the documents holding it that are the group's.
    """

    distinguishing: Ints
    frequent: Ints
    precisions: dict[int, float]


def top_terms(presence: csr_matrix, labels: Ints, parents: Ints) -> list[TopTerms]:
    """Set each group against the others with the same parent. Documents labelled -1 take no part."""
    count = len(parents)
    held = indicator(labels, count) @ presence
    sizes = np.bincount(labels[labels >= 0], minlength=count)
    groups = np.repeat(np.arange(count), np.diff(held.indptr))
    around = (indicator(parents, int(parents.max()) + 1) @ held).toarray()[parents[groups], held.indices]
    others = np.bincount(parents, sizes)[parents] - sizes
    inside, outside = held.data / sizes[groups], (around - held.data) / np.maximum(others[groups], 1)
    # Half a document is discounted, so that a word used once does not lead in a small group.
    strengths = (held.data - 0.5) / sizes[groups] * np.log((inside + _FLOOR) / (outside + _FLOOR))
    found = []
    for start, end in zip(held.indptr[:-1], held.indptr[1:], strict=True):
        stems, own = held.indices[start:end], strengths[start:end]
        best = _largest(own, stems, _DISTINGUISHING)
        best = best[own[best] > 0] if (own > 0).any() else best
        frequent = _largest(held.data[start:end], stems, _FREQUENT)
        both = start + np.append(best, frequent)
        precisions = dict(
            zip(held.indices[both].tolist(), (held.data[both] / around[both]).tolist(), strict=True)
        )
        found.append(TopTerms(stems[best], stems[frequent], precisions))
    return found


def _largest(values: Floats, stems: Ints, count: int) -> Ints:
    """Positions of the largest values, falling, with ties in the order of their stems."""
    floor = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    kept = np.flatnonzero(values >= floor)
    return kept[np.lexsort((stems[kept], -values[kept]))[:count]]
