"""The terms that a clustering knows, and their weights."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.features.weighting import document_frequencies, smoothed_idf, term_counts, tfidf
from gemsift.language.terms import Terms

# Bounds the model's size. The terms left out are the rarest.
_MOST_TERMS = 30_000
# Each Han character carries meaning, and ties together words that a dictionary keeps apart.
_HAN = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Sorted stems and their idf. A word of several Han characters also counts toward each character."""

    stems: list[str]
    idf: Floats

    def counts(self, terms: Terms) -> csr_matrix:
        """(documents, stems)"""
        return _counts(terms, self._columns)

    def weights(self, terms: Terms) -> csr_matrix:
        """(documents, stems) log tf-idf rows of unit length."""
        return tfidf(self.counts(terms), self.idf)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate(self.stems)}


def learn_vocabulary(terms: Terms, rows: Ints) -> Vocabulary:
    """The terms that link at least two of the given documents, or all their terms if none does."""
    characters = set(_HAN.findall("".join(terms.stems)))
    stems = sorted(characters.union(terms.stems)) if characters else terms.stems
    counts = _counts(terms, {stem: at for at, stem in enumerate(stems)}) if characters else term_counts(terms)
    kept, idf = commonest_columns(counts[rows], 2)
    if not len(kept):
        kept, idf = commonest_columns(counts[rows], 1)
    return Vocabulary([stems[at] for at in kept.tolist()], idf)


def commonest_columns(counts: csr_matrix, least: int) -> tuple[Ints, Floats]:
    """The rising columns that `least` rows or more hold, up to a limit on their number, and their idf."""
    frequencies = document_frequencies(counts)
    kept = np.flatnonzero(frequencies >= least)
    kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:_MOST_TERMS]])
    return kept, smoothed_idf(frequencies[kept], counts.shape[0]).astype(np.float32)


def _counts(terms: Terms, columns: dict[str, int]) -> csr_matrix:
    if not _HAN.search("".join(terms.stems)):
        return term_counts(terms, columns)
    known = [(at, columns[stem]) for at, stem in enumerate(terms.stems) if stem in columns]
    known += [
        (at, columns[part])
        for at, stem in enumerate(terms.stems)
        if len(stem) > 1 and not stem.isascii()
        for part in dict.fromkeys(_HAN.findall(stem))
        if part in columns
    ]
    cells = np.array(known, np.int32).reshape(-1, 2).T
    spread = csr_matrix((np.ones(len(known), np.float32), tuple(cells)), (len(terms.stems), len(columns)))
    return term_counts(terms) @ spread
