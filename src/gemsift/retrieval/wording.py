"""One query's words for the hybrid rank: the terms that may stand in for each, and their joint vector."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.features.static import word_vectors
from gemsift.retrieval.meaning import Meaning, has_synonyms, is_word
from gemsift.retrieval.postings import Postings
from gemsift.retrieval.queries import Queries

# Only so many of a long query's words, the rarest, are given stand-ins.
_MOST_EXPANDED = 32
#: The static vectors are English. In other languages they see little more than shared spelling.
FOREIGN_TRUST = 0.4


@dataclass(frozen=True, eq=False)
class Wording:
    """A query as the collection can understand it.

    Attributes:
        terms: Its known terms, in order.
        all_known: Whether it has no other words.
        choices: For each distinct word, the terms that match it and their weights. Empty for nonsense.
        vector: Its place among the static vectors, if the index has them.
    """

    terms: Ints
    all_known: bool
    choices: list[tuple[Ints, Floats]]
    vector: Floats


def word_query(
    queries: Queries, query: int, postings: Postings, meaning: Meaning | None, languages: tuple[str, ...]
) -> Wording:
    span = queries.span(query)
    terms, forms = queries.terms[span], [queries.forms[word] for word in queries.words[span].tolist()]
    counted: dict[int | str, tuple[int, str, int]] = {}
    for term, form in zip(terms.tolist(), forms, strict=True):
        if term >= 0 or (meaning is not None and has_synonyms(form) and is_word(form, languages)):
            key = term if term >= 0 else form
            counted[key] = (term, form, counted.get(key, (0, "", 0))[2] + 1)
    # Rarest first. An unknown word is rarer than any.
    words = sorted(
        counted.values(), key=lambda word: (postings.frequencies[word[0]] if word[0] >= 0 else 0, word)
    )
    choices = [(np.array([term])[: int(term >= 0)], count) for term, _, count in words]
    weighted = [(own, count * postings.idf[own]) for own, count in choices]
    vector = np.zeros(0, np.float32)
    if meaning is not None and words:
        vectors = word_vectors([form for _, form, _ in words])
        trust = 1 if languages[0] == "en" else FOREIGN_TRUST
        for at, (term, form, count) in enumerate(words[:_MOST_EXPANDED]):
            if has_synonyms(form):
                near, shares = meaning.near(vectors[at])
                # A stand-in is worth no more than the word itself, however rare it is.
                idf = np.minimum(postings.idf[near], postings.idf[term] if term >= 0 else np.inf)
                own, weights = weighted[at]
                weighted[at] = np.append(own, near), np.append(weights, count * trust * shares * idf)
        strengths = 1 + np.log([count for _, _, count in words], dtype=np.float32)
        vector = unit_rows(meaning.centred(strengths[None] @ vectors))[0]
    return Wording(terms[terms >= 0], bool((terms >= 0).all()), weighted, vector)
