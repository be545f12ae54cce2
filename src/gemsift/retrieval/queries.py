"""Queries as the terms of a collection, read by the collection's rules at little cost for each call."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.language.detection import document_languages
from gemsift.language.lexicons import fold, lexicon, strip_clitics
from gemsift.language.stemmers import stem_lines
from gemsift.language.tokens import tokenize, words_of
from gemsift.retrieval.collection import Collection

#: In place of a term: a word that no document holds, and a function word.
UNKNOWN, DROPPED = -1, -2
# Words whose terms are remembered between searches.
_MOST_REMEMBERED = 100_000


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
        """Each query's first place, then its distinct known terms, rising, and their counts."""
        return _bags(self.count, self.terms, self.owners)

    def counts(self, width: int) -> csr_matrix:
        """(queries, terms)"""
        offsets, terms, counts = self.bags()
        return csr_matrix((counts, terms, offsets), (self.count, width))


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
        self._remembered: dict[bytes, int] = {}

    def bags(self, texts: Sequence[str]) -> tuple[Ints, Ints, Floats]:
        """`read(texts).bags()`. A single query is quicker in lists than in arrays."""
        if len(self._lexicons) > 1:
            return self.read(texts).bags()
        if len(texts) > 1:
            tokens = tokenize(texts)
            found = np.array(self._recalled(tokens.lines.encode().split(b"\n")[:-1]), np.int64)
            return _bags(
                len(texts), found[tokens.ids], np.repeat(np.arange(len(texts)), np.diff(tokens.offsets))
            )
        counts: dict[int, int] = {}
        for term in sorted(self._recalled(words_of(texts[0]))):
            if term >= 0:
                counts[term] = counts.get(term, 0) + 1
        terms = np.array([0, len(counts), *counts], np.int64)
        return terms[:2], terms[2:], np.array([*counts.values()], np.float32)

    def read(self, texts: Sequence[str]) -> Queries:
        """A query is too short to show its language surely, so its words are looked up in every one."""
        tokens = tokenize(texts)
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
        forms, terms = zip(*(self._terms(lines, at) for at in range(len(self._lexicons))), strict=True)
        return forms[0], np.array(terms, np.int64).T

    def _recalled(self, words: list[bytes]) -> list[int]:
        """The term of each word in the one language. Queries share most words, so few need stemming."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        known = self._remembered
        if new := list(filterfalse(known.__contains__, words)):
            known.update(zip(new, self._terms(b"\n".join([*new, b""]).decode(), 0)[1], strict=True))
        return list(map(known.__getitem__, words))

    def _terms(self, lines: str, language: int) -> tuple[list[str], list[int]]:
        lists, dropped = self._lexicons[language], self._dropped[language]
        folded = strip_clitics(fold(lines, lists.code), lists)
        forms, stems = folded.split("\n")[:-1], stem_lines(folded.encode(), lists, self._analyzer.stemmer)
        found = zip(forms, stems, self._stems.find(stems).tolist(), strict=True)
        return forms, [term if stem and form not in dropped else DROPPED for form, stem, term in found]


def _bags(count: int, terms: Ints, owners: Ints) -> tuple[Ints, Ints, Floats]:
    known = terms >= 0
    keys, counts = np.unique(owners[known] << 32 | terms[known], return_counts=True)
    return keys.searchsorted(np.arange(count + 1) << 32), keys & 0xFFFFFFFF, counts.astype(np.float32)


def _distinct_readings(terms: Ints) -> Flags:
    """Marks each row's distinct known terms, or else its first UNKNOWN."""
    first = ~np.tril(terms[:, :, None] == terms[:, None, :], -1).any(axis=2)
    return first & (terms >= np.where((terms >= 0).any(axis=1), 0, UNKNOWN)[:, None])
