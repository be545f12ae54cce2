"""One query's words for the hybrid rank: the terms that may stand in for each, and their joint vector."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.features.static import word_vectors
from gemsift.retrieval.collection import Collection
from gemsift.retrieval.meaning import Meaning, has_synonyms, is_word
from gemsift.retrieval.postings import Postings, bm25_idf
from gemsift.retrieval.queries import Queries

# Only so many of a long query's words, the rarest, are given stand-ins.
_MOST_EXPANDED = 32
# The static vectors are English. In other languages they see little more than shared spelling.
_FOREIGN_TRUST = 0.4


@dataclass(frozen=True, eq=False)
class Word:
    """A distinct word of a query.

    Attributes:
        terms: Those that match it: its own, if the collection has it, and any stand-ins.
        shares: How far each is worth the word's `idf`, from 0 to 1.
    """

    form: str
    count: int
    idf: float
    terms: Ints
    shares: Floats

    @property
    def weights(self) -> Floats:
        return self.count * self.idf * self.shares


@dataclass(frozen=True, eq=False)
class Wording:
    """A query as the collection can understand it.

    Attributes:
        terms: Its known terms, in order.
        all_known: Whether it has no other words.
        words: Rarest first, and without nonsense.
        vector: Its place among the static vectors, if the index has them.
    """

    terms: Ints
    all_known: bool
    words: list[Word]
    vector: Floats


def static_trust(collection: Collection) -> float:
    return 1.0 if collection.analyzer.languages[0] == "en" else _FOREIGN_TRUST


def word_query(
    queries: Queries, query: int, collection: Collection, postings: Postings, meaning: Meaning | None
) -> Wording:
    span = queries.span(query)
    terms, forms = queries.terms[span], [queries.forms[word] for word in queries.words[span].tolist()]
    words, vector = _known_words(terms, forms, postings), np.zeros(0, np.float32)
    if meaning is not None:
        words = _unknown_words(terms, forms, collection) + words
    if meaning is not None and words:
        vectors = word_vectors([word.form for word in words])
        for at, word in enumerate(words[:_MOST_EXPANDED]):
            if has_synonyms(word.form):
                words[at] = _expanded(word, *meaning.near(vectors[at]), collection, postings)
        # Of a word in another script the encoder sees only bytes, so a stand-in must vouch for it.
        kept = [at for at, word in enumerate(words) if len(word.terms) or word.form.isascii()]
        words, strengths = [words[at] for at in kept], 1 + np.log([words[at].count for at in kept])
        vector = unit_rows(meaning.centred(strengths[None] @ vectors[kept]))[0]
    return Wording(terms[terms >= 0], bool((terms >= 0).all()), words, vector)


def _known_words(terms: Ints, forms: list[str], postings: Postings) -> list[Word]:
    spelled, counts = dict(zip(terms.tolist(), forms, strict=True)), Counter(terms[terms >= 0].tolist())
    return [
        Word(spelled[term], counts[term], float(postings.idf[term]), np.array([term]), np.ones(1))
        for term in sorted(counts, key=lambda term: (postings.frequencies[term], term))
    ]


def _unknown_words(terms: Ints, forms: list[str], collection: Collection) -> list[Word]:
    """The real words that no document holds. Each is taken to be as rare as a word can be."""
    counts = Counter(form for term, form in zip(terms.tolist(), forms, strict=True) if term < 0)
    return [
        Word(form, count, float(bm25_idf(np.ones(1, int), len(collection))[0]), terms[:0], np.ones(0))
        for form, count in sorted(counts.items())
        if has_synonyms(form) and is_word(form, collection.analyzer.languages)
    ]


def _expanded(word: Word, near: Ints, shares: Floats, collection: Collection, postings: Postings) -> Word:
    """A stand-in is worth no more than the word itself, however rare it is."""
    if not word.form.isascii():
        kept = np.array(
            [bool(set(word.form) & set(other)) for other in collection.spellings.take(near)], bool
        )
        near, shares = near[kept], shares[kept]
    shares = static_trust(collection) * shares * np.minimum(postings.idf[near] / word.idf, 1)
    return replace(word, terms=np.append(word.terms, near), shares=np.append(word.shares, shares))
