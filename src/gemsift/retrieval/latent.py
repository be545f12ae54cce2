"""Documents in a few learned dimensions: LSI (Deerwester et al., 1990) and PLSI (Hofmann, 1999)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.pace import paced
from gemsift.compute.remote import map_threaded
from gemsift.compute.sparse import sparse_product
from gemsift.features.svd import truncated_svd
from gemsift.features.vocabulary import commonest_columns
from gemsift.features.weighting import document_frequencies, tfidf
from gemsift.retrieval.collection import Block, Collection
from gemsift.retrieval.postings import bm25_idf
from gemsift.retrieval.vectors import Vectors

# LSI helps by merging terms, so it needs far fewer dimensions than documents. 200 ranked worse than 100.
_LEAST_DIMENSIONS, _MOST_DIMENSIONS, _DOCUMENTS_A_DIMENSION = 10, 128, 12
_SVD_ROUNDS, _SVD_OVERSAMPLES = 3, 8
# Hofmann's best models had 32 to 128 topics.
_MOST_TOPICS, _DOCUMENTS_A_TOPIC = 64, 20
# Tempering keeps a short query from being given to one topic alone.
_BETA, _FIT_STEPS, _FOLD_STEPS = 0.8, 30, 8


@dataclass(frozen=True, eq=False)
class Latent:
    """A model that was learned from a sample, and every document's place in it.

    Attributes:
        terms: (known,) the rising terms that it knows.
        loadings: (known, dimensions) right singular vectors, or P(w|z).
        weights: For LSI (known,) idf; for PLSI (dimensions,) P(z).
    """

    terms: Ints
    loadings: Floats
    weights: Floats
    vectors: Vectors

    def place(self, counts: csr_matrix) -> Floats:
        """(rows, dimensions) vectors of length 1, or 0 for a row with no known term."""
        if not len(self.terms):
            return np.zeros((counts.shape[0], self.loadings.shape[1]), np.float32)
        return unit_rows(self._project(counts[:, self.terms]))

    def _project(self, counts: csr_matrix) -> Floats:
        raise NotImplementedError

    def covering(self, collection: Collection, moved: Ints | None = None) -> Self:
        """With the collection's further documents folded in. `moved` is each old term's new number."""
        model = self if moved is None else replace(self, terms=moved[self.terms])
        blocks = collection.blocks(len(self.vectors.scales))
        parts = map_threaded(_placed, blocks, replace(model, vectors=Vectors.of(self.loadings[:0])))
        placed = paced("Placing the documents", parts, len(blocks))
        return replace(model, vectors=self.vectors.followed_by(placed, len(collection)))

    @classmethod
    def fitted(cls, collection: Collection, terms: Ints, loadings: Floats, weights: Floats) -> Self:
        loadings = np.ascontiguousarray(loadings, np.float32)
        return cls(terms, loadings, weights, Vectors.of(loadings[:0])).covering(collection)


def _placed(model: Latent, block: Block) -> Vectors:
    return Vectors.of(model.place(block.counts()))


class Lsi(Latent):
    def _project(self, counts: csr_matrix) -> Floats:
        projected = sparse_product(tfidf(counts, self.weights), self.loadings)
        # What is left of a row that the axes do not see is rounding error, and has no direction.
        return projected * (np.abs(projected).max(axis=1, keepdims=True) > 1e-5)


class Plsi(Latent):
    def _project(self, counts: csr_matrix) -> Floats:
        """The roots of P(z|d), whose cosine is the Bhattacharyya coefficient."""
        from gemsift.clustering.plsi import fold_in

        topics = fold_in(counts, self.loadings, self.weights, beta=_BETA, steps=_FOLD_STEPS)
        return np.sqrt(topics) * (np.diff(counts.indptr) > 0)[:, None]


def learn_lsi(collection: Collection, sample: csr_matrix) -> Lsi:
    terms = commonest_columns(sample, 1)[0]
    if not len(terms):
        return Lsi.fitted(collection, terms, np.zeros((0, 1)), np.zeros(0, np.float32))
    counts = sample[:, terms]
    idf = bm25_idf(document_frequencies(counts), counts.shape[0])
    count = int(np.clip(counts.shape[0] // _DOCUMENTS_A_DIMENSION, _LEAST_DIMENSIONS, _MOST_DIMENSIONS))
    weights = tfidf(counts, idf)
    axes = truncated_svd(weights, count, rounds=_SVD_ROUNDS, oversamples=_SVD_OVERSAMPLES, seed=0)[1]
    return Lsi.fitted(collection, terms, axes, idf)


def learn_plsi(collection: Collection, sample: csr_matrix) -> Plsi:
    from gemsift.clustering.count_starts import lsi_start, one_hot
    from gemsift.clustering.plsi import plsi

    terms = commonest_columns(sample, 1)[0]
    if not len(terms):
        return Plsi.fitted(collection, terms, np.zeros((0, 1)), np.ones(1, np.float32))
    counts, size = sample[:, terms], sample.shape[0]
    k = min(int(np.clip(size // _DOCUMENTS_A_TOPIC, _LEAST_DIMENSIONS, _MOST_TOPICS)), size)
    topics = plsi(counts, one_hot(lsi_start(counts, k, 0), k), beta=_BETA, max_iter=_FIT_STEPS, tol=0)
    return Plsi.fitted(collection, terms, topics.words, topics.weights)
