"""The default rank: words, their near synonyms and dense vectors, then a second look at the leaders.

Every document gets a first score: BM25 in which a near word may stand in for a query's word, as a share
of the best such score, plus its cosines with the query. The leaders then gain for keeping to the query's
wording, for being like the very best hits (Rocchio, 1971), and for having neighbours that score higher
(Diaz, 2005). They never lose, so the order does not depend on how many hits are asked for.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.retrieval.collection import Collection
from gemsift.retrieval.postings import Postings, all_scores
from gemsift.retrieval.proximity import proximity
from gemsift.retrieval.top import best_of
from gemsift.retrieval.vectors import Vectors
from gemsift.retrieval.wording import Wording

# A document with no matching word needs this mean cosine. Those of unrelated texts spread by _CHANCE.
_LEAST_COSINE, _CHANCE = 0.1, 0.065
# A faint stand-in must not count as a perfect match for want of better. One use of a word earns this share.
_LEAST_SCALE = 0.4
# Documents that get the second look, whose cost is quadratic.
_LEADERS = 200
# Pairs repeat their terms' evidence, so they count for less.
_PAIR_WEIGHT = 0.5
# Someone who types so few words is looking them up, so documents that hold them all come first.
_KEYWORDS = 2
# A hit this far behind the best has 1/e of its say in the feedback. So a hit that stands out keeps its
# lead, and a close field pools its evidence.
_TEMPERATURE, _FEEDBACK = 0.1, 2.0
# A document rises this share of the way to the mean score of its nearest few.
_NEIGHBOURS, _SMOOTHING = 5, 0.5
# Neighbours whose squared cosines sum to less than this are hardly neighbours, and pull less.
_FAINT_LINKS = 0.12


@dataclass(frozen=True, eq=False)
class Sense:
    """One dense view: the documents' vectors, the query's, of length 1 or 0, and the cosine's weight."""

    vectors: Vectors
    query: Floats
    weight: float


def rank_hybrid(
    collection: Collection,
    postings: Postings,
    wording: Wording,
    senses: Sequence[Sense],
    among: Flags | None,
    top: int,
) -> tuple[Ints, Floats]:
    """One query's best rows and their scores."""
    lexical = _lexical(postings, wording)
    if among is not None:
        lexical *= among
    scale = max(float(lexical.max()), _LEAST_SCALE * max(word.count * word.idf for word in wording.words))
    scores = _with_cosines(lexical / np.float32(scale), senses, _least_cosine(wording, len(lexical)))
    rows, best = best_of(scores if among is None else scores * among, max(top, _LEADERS))
    if not len(rows):
        return rows, best
    leaders, ahead = rows[:_LEADERS], best[:_LEADERS]
    pairs, complete = proximity(collection, postings.idf, wording.terms, leaders)
    ahead += _PAIR_WEIGHT * pairs / scale
    vectors = _joined(senses, leaders)
    ahead += _FEEDBACK * _feedback(vectors, ahead)
    ahead += _SMOOTHING * _shortfall(vectors, ahead)
    if wording.all_known and len(wording.words) <= _KEYWORDS:
        ahead += complete * ahead[~complete].max(initial=0)
    order = np.lexsort((rows, -best))[:top]
    return rows[order], best[order]


def _lexical(postings: Postings, wording: Wording) -> Floats:
    terms, weights = [word.terms for word in wording.words], [word.weights for word in wording.words]
    groups = offsets_of([len(own) for own in terms])
    return all_scores(postings, groups, np.concatenate(terms), np.concatenate(weights, dtype=np.float32))


def _least_cosine(wording: Wording, documents: int) -> float:
    """If no word of a query is in the collection, a hit must beat the best that chance would give."""
    return max(_LEAST_COSINE, 0 if len(wording.terms) else _CHANCE * math.sqrt(2 * math.log(documents)))


def _with_cosines(lexical: Floats, senses: Sequence[Sense], least: float) -> Floats:
    dense, active = np.zeros_like(lexical), [sense for sense in senses if sense.query.any()]
    for sense in active:
        sense.vectors.add_products(sense.weight * sense.query, dense)
    least *= sum(sense.weight for sense in active)
    dense *= (dense >= least) | ((lexical > 0) & (dense > 0))
    return lexical + dense


def _joined(senses: Sequence[Sense], rows: Ints) -> Floats:
    """Vectors whose product is the weighted mean of the views' cosines."""
    total = sum(sense.weight for sense in senses)
    return np.hstack([sense.vectors.take(rows) * (sense.weight / total) ** 0.5 for sense in senses])


def _feedback(vectors: Floats, scores: Floats) -> Floats:
    """Each document's likeness to the best hits."""
    says = np.exp((scores - scores.max()) / _TEMPERATURE)
    # Not a matrix product, which could give two copies of a document different roundings.
    return np.maximum((vectors * ((says / says.sum()).astype(np.float32) @ vectors)).sum(axis=1), 0)


def _shortfall(vectors: Floats, scores: Floats) -> Floats:
    """How far each document's score lies below its neighbours'."""
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)
    count = min(_NEIGHBOURS, len(scores))
    # Rounded, so that copies of a document tie, as do their neighbours.
    cosines = np.maximum(cosines, 0).round(4)
    links = cosines**2 * (cosines >= np.partition(cosines, -count, axis=1)[:, -count, None])
    gaps = (links * (scores - scores[:, None])).sum(axis=1) / np.maximum(links.sum(axis=1), _FAINT_LINKS)
    return np.maximum(gaps, 0).round(6)
