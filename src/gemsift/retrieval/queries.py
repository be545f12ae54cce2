"""Queries as the terms of a collection, read by the collection's rules at little cost for each call."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.language.detection import document_languages
from gemsift.language.lexicons import fold, lexicon, strip_clitics
from gemsift.language.stemmers import stem_lines
from gemsift.language.tokens import Tokens
from gemsift.retrieval.collection import Collection

#: In place of a term: a word that no document holds, and a function word.
UNKNOWN, DROPPED = -1, -2


@dataclass(frozen=True, eq=False)
class Queries:
    """The queries' words in order, without function words.

    Attributes:
        forms: The distinct words, folded.
        words: (tokens,) each token's place in `forms`.
        terms: (tokens,) its term, or UNKNOWN.
        owners: (tokens,) its query, rising.
    """

    count: int
    forms: list[str]
    words: Ints
    terms: Ints
    owners: Ints

    def span(self, query: int) -> slice:
        return slice(*np.searchsorted(self.owners, [query, query + 1]))

    def bags(self) -> tuple[Ints, Ints, Floats]:
        """For each distinct known term of each query, in that order: the query, the term and its count."""
        known = self.terms >= 0
        keys, counts = np.unique(self.owners[known] << 32 | self.terms[known], return_counts=True)
        return keys >> 32, keys & 0xFFFFFFFF, counts.astype(np.float32)

    def counts(self, width: int) -> csr_matrix:
        """(queries, terms)"""
        owners, terms, counts = self.bags()
        indptr = offsets_of(np.bincount(owners, minlength=self.count))
        return csr_matrix((counts, terms, indptr), (self.count, width))


class QueryReader:
    """Gives words the terms that `Analyzer.terms` would, without numbering or sorting them."""

    def __init__(self, collection: Collection) -> None:
        self._analyzer, self._stems = collection.analyzer, collection.stems
        self._lexicons = [lexicon(code) for code in self._analyzer.languages]
        listed = self._analyzer.stop_words
        self._dropped = [
            own.function_words if listed is None else set(fold("\n".join(listed), own.code).split("\n"))
            for own in self._lexicons
        ]

    def read(self, tokens: Tokens) -> Queries:
        """A query is too short to show its language surely, so its words are looked up in every one."""
        forms, terms = self.look_up(tokens.lines)
        owners = np.repeat(np.arange(len(tokens)), tokens.offsets[1:] - tokens.offsets[:-1])
        found = terms[tokens.ids]
        if len(self._lexicons) == 1:
            kept = found != DROPPED
        else:
            languages = document_languages(tokens, self._analyzer.languages)[owners]
            kept = _distinct_readings(found) & (found[np.arange(len(found)), languages] != DROPPED)[:, None]
        places = kept.nonzero()[0]
        return Queries(len(tokens), forms, tokens.ids[places], found[kept], owners[places])

    def look_up(self, lines: str) -> tuple[list[str], Ints]:
        """Words, one a line, folded; and (words, languages) the term of each, UNKNOWN or DROPPED."""
        terms = np.empty((lines.count("\n"), len(self._lexicons)), np.int64)
        for at in reversed(range(len(self._lexicons))):
            language, dropped = self._lexicons[at], self._dropped[at]
            folded = strip_clitics(fold(lines, language.code), language)
            forms = folded.split("\n")[:-1]
            stems = stem_lines(folded.encode(), language, self._analyzer.stemmer)
            terms[:, at] = self._stems.find(stems)
            terms[[place for place, form in enumerate(forms) if form in dropped or not stems[place]], at] = (
                DROPPED
            )
        return forms, terms


def _distinct_readings(terms: Ints) -> Flags:
    """Marks each row's distinct known terms, or else its first UNKNOWN."""
    first = ~np.tril(terms[:, :, None] == terms[:, None, :], -1).any(axis=2)
    return first & (terms >= np.where((terms >= 0).any(axis=1), 0, UNKNOWN)[:, None])
