"""What an encoder knows: documents as the sum of their words' vectors, and the words near a word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.pace import paced
from gemsift.compute.remote import map_threaded
from gemsift.features.static import DIMENSIONS, static_vectors, word_vectors
from gemsift.features.weighting import document_frequencies, tfidf
from gemsift.retrieval.collection import Block, Collection
from gemsift.retrieval.strings import Strings
from gemsift.retrieval.top import best_of
from gemsift.retrieval.vectors import Vectors

# The commonest terms can stand in for a query's word. Each look-up reads them all.
_MOST_WORDS = 50_000
# A word has few synonyms. Unrelated words reach a cosine of about 0.2.
_NEAR_WORDS, _LEAST_NEAR = 8, 0.3
# Words with the same pieces in another order have one vector, yet the word as typed must rank first.
_MOST_NEAR = 0.9
# The mean is shrunk by this many imagined zero rows, or two documents would be centred into opposites.
_IMAGINED_ROWS = 20


@dataclass(frozen=True, eq=False)
class Meaning:
    """The collection in the static word vectors.

    Attributes:
        mean: (256,) what the documents have in common, which is taken from them and from each query.
        words: The vectors of the collection's commonest `terms`.
    """

    mean: Floats
    vectors: Vectors
    terms: Ints
    words: Vectors

    def centred(self, sums: Floats) -> Floats:
        return _centred(sums, self.mean)

    def near(self, vector: Floats) -> tuple[Ints, Floats]:
        """The terms nearest a word's vector, and how far each stands in for it, from 0 to below 1."""
        cosines = self.words.cosines(unit_rows(vector[None])[0])
        places, excess = best_of(cosines - np.float32(_LEAST_NEAR), _NEAR_WORDS + 1)
        return self.terms[places], np.minimum(excess / (1 - _LEAST_NEAR), _MOST_NEAR)

    def covering(self, collection: Collection, frequencies: Ints) -> Meaning:
        """With the collection's further documents and words."""
        blocks = collection.blocks(len(self.vectors.scales))
        parts = map_threaded(_encoded, blocks, (collection.spellings, self.mean))
        vectors = self.vectors.followed_by(
            paced("Learning the meanings", parts, len(blocks)), len(collection)
        )
        common = np.sort(np.argsort(-frequencies, kind="stable")[:_MOST_WORDS])
        terms = common[np.array([has_synonyms(word) for word in collection.spellings.take(common)], bool)]
        words = Vectors.of(word_vectors(collection.spellings.take(terms)))
        return replace(self, vectors=vectors, terms=terms, words=words)


def learn_meaning(collection: Collection, sample: csr_matrix, frequencies: Ints) -> Meaning:
    mean = unit_rows(_sums(collection.spellings, sample)).sum(axis=0) / (sample.shape[0] + _IMAGINED_ROWS)
    nothing = Vectors.of(np.zeros((0, DIMENSIONS)))
    return Meaning(mean, nothing, np.zeros(0, np.int64), nothing).covering(collection, frequencies)


def _encoded(shared: tuple[Strings, Floats], block: Block) -> Vectors:
    spellings, mean = shared
    return Vectors.of(_centred(_sums(spellings, block.counts()), mean))


def _centred(sums: Floats, mean: Floats) -> Floats:
    return (unit_rows(sums) - mean) * sums.any(axis=1, keepdims=True)


def _sums(spellings: Strings, counts: csr_matrix) -> Floats:
    """No idf: a vector's own length already says how telling its word is."""
    used = np.flatnonzero(document_frequencies(counts))
    weights = tfidf(counts[:, used], np.ones(len(used), np.float32), unit=False)
    return static_vectors(weights, spellings.take(used))


def has_synonyms(word: str) -> bool:
    """Numbers and codes do not: to the encoder A1042 is the same as A1024."""
    return word.isalpha() or not any(map(str.isdigit, word))


@lru_cache(maxsize=4096)
def is_word(word: str, languages: Sequence[str]) -> bool:
    """Whether a dictionary has it. The encoder gives any string a vector, nonsense included."""
    from simplemma import is_known

    for code in dict.fromkeys(("en", *languages)):
        try:
            if is_known(word, "nb" if code == "no" else code):
                return True
        except ValueError:  # No dictionary for this language: trust what is written in its script.
            if not word.isascii():
                return True
    return False
