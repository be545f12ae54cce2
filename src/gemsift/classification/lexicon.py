"""What is counted in a text: its terms, its pairs of terms, and the runs of letters within its words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix, hstack

from gemsift.compute.arrays import Ints, offsets_of, places_in, ranges
from gemsift.compute.blocks import side_by_side
from gemsift.compute.hashing import scramble
from gemsift.compute.sparse import count_matrix
from gemsift.features.ngrams import Ngrams, RunIndex
from gemsift.features.weighting import document_frequencies, term_counts
from gemsift.language.terms import Terms

# Runs of letters outnumber words ten to one, so they come from this many opening words.
_OPENING = 50
# From here up, a single character is a syllable or a word, so runs have one or two, not three or four.
_FIRST_IDEOGRAPH = 0x3040
# Documents whose runs are listed at once: the list is several times the size of their counts.
_BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The columns of a matrix of counts: stems, then pairs, then runs of letters.

    Attributes:
        stems: Sorted.
        spellings: Each stem's commonest form.
        pairs: Sorted keys: the first stem's place times 2³², plus the second's.
        letters: Sorted hashes of runs of letters.
    """

    stems: list[str]
    spellings: list[str]
    pairs: Ints
    letters: Ints

    @property
    def bounds(self) -> Ints:
        """Where each of the three kinds of column starts, then where the last ends."""
        return offsets_of([len(self.stems), len(self.pairs), len(self.letters)])

    def count(self, terms: Terms) -> csr_matrix:
        """(documents, columns)"""
        pairs = Ngrams.find(terms, self._form_columns(terms), RunIndex([self.pairs])).counts()
        return _Letters.of(terms, self.letters).after(
            hstack([term_counts(terms, self._columns), pairs], "csr")
        )

    def keep(self, columns: Ints) -> Lexicon:
        """Only these rising columns. Both stems of each pair must be among them."""
        bounds = self.bounds
        words, pairs, letters = np.split(columns, np.searchsorted(columns, bounds[1:3]))
        first, second = (np.searchsorted(words, part) for part in self.halves(pairs - bounds[1]))
        return Lexicon(
            [self.stems[at] for at in words.tolist()],
            [self.spellings[at] for at in words.tolist()],
            first << 32 | second,
            self.letters[letters - bounds[2]],
        )

    def halves(self, pairs: Ints) -> tuple[Ints, Ints]:
        """The first and the second stem of each of these pairs."""
        return self.pairs[pairs] >> 32, self.pairs[pairs] & 0xFFFFFFFF

    def words(self, column: int) -> list[str]:
        """The word or two of a column that is no run of letters."""
        if column < len(self.stems):
            return [self.spellings[column]]
        return [self.spellings[stem] for stem in divmod(int(self.pairs[column - len(self.stems)]), 1 << 32)]

    def spell(self, terms: Terms) -> list[str]:
        """Each of the forms as its stem is spelled here, or as it is if the stem is not known."""
        columns = self._form_columns(terms)
        return [
            form if at < 0 else self.spellings[at]
            for form, at in zip(terms.forms, columns.tolist(), strict=True)
        ]

    def _form_columns(self, terms: Terms) -> Ints:
        return np.array([*(self._columns.get(stem, -1) for stem in terms.stems), -1])[terms.form_terms]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate(self.stems)}


def learn_lexicon(terms: Terms) -> tuple[Lexicon, csr_matrix]:
    """All that any subset of the documents could select, and their counts of it."""
    found, letters = side_by_side(lambda: _pair_counts(terms), lambda: _Letters.of(terms))
    pairs, pair_counts = found
    counts = letters.after(hstack([term_counts(terms), pair_counts], "csr"))
    return Lexicon(terms.stems, _spellings(terms), pairs, letters.known), counts


def _spellings(terms: Terms) -> list[str]:
    """Ties go by hash, since the forms' numbers depend on the documents' order."""
    uses = np.bincount(terms.form_ids, minlength=len(terms.forms))
    order = np.lexsort((terms.form_hashes, -uses, terms.form_terms))
    firsts = np.searchsorted(terms.form_terms[order], np.arange(terms.stem_count))
    return [terms.forms[form] for form in order[firsts].tolist()]


def _pair_counts(terms: Terms) -> tuple[Ints, csr_matrix]:
    """The pairs that two documents or more hold."""
    pairs = Ngrams.learn(terms, 2)
    keys, stems = np.zeros(pairs.width, np.int64), terms.form_terms.astype(np.int64)
    keys[pairs.numbers] = stems[pairs.forms[:, 0]] << 32 | stems[pairs.forms[:, 1]]
    counts = pairs.counts()
    shared = np.flatnonzero(document_frequencies(counts) > 1)
    return keys[shared], counts[:, shared]


@dataclass(frozen=True, eq=False)
class _Letters:
    """The runs of letters in documents' openings. Each distinct word is cut up once.

    Attributes:
        forms: The openings' tokens, and `starts` each document's first.
        columns: Each form's runs as places in `known` or -1, and `firsts` each form's first.
    """

    known: Ints
    forms: Ints
    starts: Ints
    columns: Ints
    firsts: Ints

    @staticmethod
    def of(terms: Terms, known: Ints | None = None) -> _Letters:
        """All the runs, or only the `known`."""
        offsets = terms.tokens.offsets
        places, starts = ranges(offsets[:-1], np.minimum(np.diff(offsets), _OPENING))
        forms = terms.form_ids[places]
        used = np.flatnonzero((np.bincount(forms, minlength=len(terms.forms)) > 0) & (terms.form_terms >= 0))
        owners, hashes = _runs([terms.forms[form] for form in used.tolist()])
        known, columns = (
            np.unique(hashes, return_inverse=True) if known is None else (known, places_in(known, hashes))
        )
        firsts = offsets_of(np.bincount(used[owners], minlength=len(terms.forms)))
        return _Letters(known, forms, starts, columns, firsts)

    def after(self, others: csr_matrix) -> csr_matrix:
        """The other counts, then these. They are written straight into their place, a block at a time."""
        count, lengths = others.shape[0], np.diff(self.firsts)
        room = others.nnz + int(lengths[self.forms].sum())
        data, indices, indptr = (
            np.empty(room, np.float32),
            np.empty(room, np.int32),
            np.zeros(count + 1, np.int64),
        )
        for start in range(0, count, _BLOCK_ROWS):
            stop = min(start + _BLOCK_ROWS, count)
            words = self.forms[self.starts[start] : self.starts[stop]]
            runs, bounds = ranges(self.firsts[words], lengths[words])
            bounds = bounds[self.starts[start : stop + 1] - self.starts[start]]
            own = count_matrix(runs, bounds, self.columns, len(self.known))
            block = hstack([others[start:stop], own], "csr")
            indptr[start : stop + 1] = indptr[start] + block.indptr
            stored = slice(indptr[start], indptr[stop])
            data[stored], indices[stored] = block.data, block.indices
        shape = count, others.shape[1] + len(self.known)
        return csr_matrix((data[: indptr[-1]], indices[: indptr[-1]], indptr), shape)


def _runs(words: list[str]) -> tuple[Ints, Ints]:
    """The rising word of each run of letters, and its hash. A word's two ends count as letters."""
    sizes = np.fromiter(map(len, words), np.int64, len(words)) + 2
    codes = np.frombuffer("".join([f" {word} " for word in words]).encode("utf-32-le"), "<u4").astype(
        np.uint64
    )
    owners = np.repeat(np.arange(len(words)), sizes)
    room = offsets_of(sizes)[1:][owners] - np.arange(len(codes))
    hashes = [scramble(codes)]
    for step in (1, 2, 3):
        hashes.append(scramble(hashes[-1] + np.roll(codes, -step)))
    wide = codes >= _FIRST_IDEOGRAPH
    narrow = ~(wide | np.roll(wide, -1))
    wanted = np.column_stack([wide, wide & np.roll(wide, -1), narrow & (room >= 3), narrow & (room >= 4)])
    return owners[np.nonzero(wanted)[0]], np.column_stack(hashes)[wanted]
