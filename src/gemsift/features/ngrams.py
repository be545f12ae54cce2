"""Runs of successive terms. None spans a removed word, punctuation or the end of a document."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Ints, places_in
from gemsift.compute.sparse import count_matrix
from gemsift.language.numbering import rank_lines
from gemsift.language.scanner import GAP_BREAK
from gemsift.language.terms import Terms


@dataclass(frozen=True, eq=False)
class RunIndex:
    """Numbers the distinct rows of a table of whole numbers, in sorted order.

    Attributes:
        levels: For each column after the first, the sorted keys that join it to a row's number so far.
    """

    levels: list[Ints]

    @staticmethod
    def of(table: Ints) -> tuple[RunIndex, Ints]:
        """The index of a table with two columns or more, and each row's number."""
        levels, numbers = [], table[:, 0]
        for column in table.T[1:]:
            keys, numbers = np.unique(_joined(numbers, column), return_inverse=True)
            levels.append(keys)
        return RunIndex(levels), numbers

    def __len__(self) -> int:
        return len(self.levels[-1])

    def find(self, table: Ints) -> Ints:
        """Each row's number, or -1."""
        numbers = table[:, 0]
        for keys, column in zip(self.levels, table.T[1:], strict=True):
            numbers = places_in(keys, _joined(numbers, column))
        return numbers


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Every use of an n-gram of one length in some documents.

    Attributes:
        forms: (uses, length) the words of each use, as forms of the documents' `Terms`.
        numbers: (uses,) the n-gram used, or -1 for one that is not known.
        offsets: (documents + 1,) each document's first use.
        width: How many n-grams are known.
    """

    forms: Ints
    numbers: Ints
    offsets: Ints
    width: int

    @staticmethod
    def learn(terms: Terms, length: int) -> Ngrams:
        """All the n-grams, numbered in the order of their stems."""
        forms, offsets = _uses(terms, terms.form_terms, length)
        index, numbers = RunIndex.of(terms.form_terms[forms])
        return Ngrams(forms, numbers, offsets, len(index))

    @staticmethod
    def find(terms: Terms, form_stems: Ints, index: RunIndex) -> Ngrams:
        """The n-grams of an index, given the number that it has for each form's stem, or -1."""
        forms, offsets = _uses(terms, form_stems, len(index.levels) + 1)
        return Ngrams(forms, index.find(form_stems[forms]), offsets, len(index))

    def counts(self) -> csr_matrix:
        """(documents, n-grams) counts."""
        return count_matrix(self.numbers + 1, self.offsets, np.arange(-1, self.width), self.width)

    def wordings(self, terms: Terms, kept: Ints) -> Ints:
        """(kept, length) the forms of each kept n-gram's commonest wording. Ties go alphabetically."""
        uses = np.flatnonzero(np.isin(self.numbers, kept, kind="table"))
        spellings = RunIndex.of(rank_lines(terms.form_lines).ids[self.forms[uses]])[1]
        order = uses[np.lexsort((spellings, -np.bincount(spellings)[spellings], self.numbers[uses]))]
        return self.forms[order[np.searchsorted(self.numbers[order], kept)]]


def _joined(numbers: Ints, column: Ints) -> Ints:
    return numbers.astype(np.int64) << 32 | column


def _uses(terms: Terms, form_stems: Ints, length: int) -> tuple[Ints, Ints]:
    """The forms of every unbroken run of `length` words that have stems, and each document's first run."""
    known = form_stems[terms.form_ids] >= 0
    # A document's first word always follows a break.
    continues = np.append(known & (terms.tokens.gaps != GAP_BREAK), False)
    starts = np.flatnonzero(known)
    for step in range(1, length):
        starts = starts[continues[starts + step]]
    return terms.form_ids[starts[:, None] + np.arange(length)], np.searchsorted(starts, terms.tokens.offsets)
