"""How closely a few documents keep to a query's wording (after Metzler and Croft, 2005)."""

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.retrieval.collection import Collection
from gemsift.retrieval.postings import saturation

# Terms this far apart, function words aside, still belong to one phrase.
_REACH = 4
# A longer query is a document, and its opening stands for it.
_MOST_TERMS = 64


def proximity(collection: Collection, idf: Floats, terms: Ints, rows: Ints) -> tuple[Floats, Flags]:
    """Each row's BM25 score for the pairs of neighbouring `terms`, and whether it holds every term."""
    distinct, places = np.unique(terms[:_MOST_TERMS], return_inverse=True)
    slots = np.zeros(len(collection.stems), np.uint8)
    slots[distinct] = np.arange(1, len(distinct) + 1)
    # Pair 0 takes the counts of all that the query lacks.
    pairs, weights = np.zeros((len(distinct) + 1,) * 2, np.uint8), np.zeros(max(len(places), 1), np.float32)
    left, right = places[:-1] + 1, places[1:] + 1
    pairs[np.minimum(left, right), np.maximum(left, right)] = np.arange(1, len(places))
    weights[1:] = np.minimum(idf[distinct[left - 1]], idf[distinct[right - 1]])
    counts, seen = np.zeros((len(rows), len(weights)), np.float32), np.zeros((len(rows), len(pairs)), bool)
    _count_pairs(collection.sequence, collection.offsets, rows, slots, pairs, counts, seen)
    scores = (counts / (counts + saturation(collection, rows)[:, None]) * weights).sum(axis=1)
    return scores, seen[:, 1:].sum(axis=1) == len(distinct)


@kernel
def _count_pairs(
    sequence: Ints, offsets: Ints, rows: Ints, slots: Ints, pairs: Ints, counts: Floats, seen: Flags
) -> None:
    """Count each row's pairs within reach, in either order. A term outside the query has slot 0."""
    for at in range(len(rows)):
        terms = sequence[offsets[rows[at]] : offsets[rows[at] + 1]]
        for token in range(len(terms)):
            slot = slots[np.uint64(terms[token])]
            if slot:
                seen[at, slot] = True
                for term in terms[token + 1 : token + 1 + _REACH]:
                    counts[at, pairs[min(slot, slots[term]), max(slot, slots[term])]] += 1
