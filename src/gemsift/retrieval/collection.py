"""The documents of an index as runs of numbered terms. Every rank is built from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, ranges
from gemsift.compute.blocks import map_blocks
from gemsift.compute.hashing import sparse_row_hashes
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import count_matrix
from gemsift.language.detection import detect_languages
from gemsift.language.numbering import rank_lines
from gemsift.language.terms import Analyzer
from gemsift.language.tokens import tokenize
from gemsift.retrieval.strings import Strings

#: LSI and PLSI learn from this many documents at most, which is over a hundred for each dimension.
SAMPLE = 20_000
#: Documents handled at once: their float vectors take a few tens of megabytes.
BLOCK_ROWS = 32_768


@dataclass(frozen=True, eq=False)
class Collection:
    """Documents without their function words.

    Attributes:
        stems: The distinct terms, sorted.
        sequence: (tokens,) each token's term, in the order of the text.
        offsets: (documents + 1,) each document's first token.
        form_lines: Folded words, with the term of each, or -1, and how often it is used.
    """

    analyzer: Analyzer
    stems: Strings
    sequence: Ints
    offsets: Ints
    form_lines: bytes
    form_terms: Ints
    form_counts: Floats

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def spellings(self) -> Strings:
        """The commonest word of each term, since an encoder knows words and not stems."""
        forms = Strings.of_lines(self.form_lines)
        if np.array_equal(self.form_terms, np.arange(len(self.stems))):
            return forms
        order = np.lexsort((rank_lines(self.form_lines).ids, -self.form_counts, self.form_terms))
        best = order[np.searchsorted(self.form_terms[order], np.arange(len(self.stems)))]
        places, offsets = ranges(forms.offsets[best], np.diff(forms.offsets)[best])
        return Strings(forms.data[places], offsets)

    def counts(self, rows: slice | Ints) -> csr_matrix:
        """(rows, terms)"""
        if isinstance(rows, slice):
            offsets = self.offsets[rows.start : rows.stop + 1]
            terms, offsets = self.sequence[offsets[0] : offsets[-1]], offsets - offsets[0]
        else:
            places, offsets = ranges(self.offsets[rows], self.lengths[rows])
            terms = self.sequence[places]
        return count_matrix(terms, offsets, np.arange(len(self.stems)), len(self.stems))

    def sample(self) -> csr_matrix:
        """The counts of distinct documents, chosen and ordered by a hash of their terms."""
        hashes = map_blocks(lambda rows: sparse_row_hashes(self.counts(rows)), len(self), BLOCK_ROWS)
        filled = np.flatnonzero(self.lengths)
        firsts = np.unique(np.concatenate(hashes)[filled], return_index=True)[1]
        return self.counts(filled[firsts[:SAMPLE]]).sorted_indices()

    def extended(self, texts: Sequence[str]) -> tuple["Collection", Ints]:
        """The collection with more documents, and the new number of each present term."""
        more = read_collection(texts, self.analyzer)
        ranked = rank_lines(self.stems.data.tobytes() + more.stems.data.tobytes())
        old, new = ranked.ids[: len(self.stems)], ranked.ids[len(self.stems) :]
        joined = Collection(
            self.analyzer,
            Strings.of_lines(ranked.lines),
            np.append(old[self.sequence], new[more.sequence]),
            np.append(self.offsets, more.offsets[1:] + self.offsets[-1]),
            self.spellings.data.tobytes() + more.spellings.data.tobytes(),
            ranked.ids,
            # A term keeps the spelling that its documents' vectors were made from.
            np.repeat([1.0, 0.0], [len(old), len(new)]),
        )
        return joined, old


def read_collection(texts: Sequence[str], analyzer: Analyzer, *, detect: bool = False) -> Collection:
    """With `detect`, the languages are those found in the texts, and not the analyzer's."""
    tokens = tokenize(texts)
    if detect:
        analyzer = Analyzer(detect_languages(tokens), analyzer.stop_words, analyzer.stemmer)
    terms = analyzer.terms(tokens)
    tokens, word_terms = terms.tokens, terms.form_terms[terms.word_forms].astype(np.int32)
    sequence = np.empty(tokens.counts[word_terms >= 0].sum() + 1, np.int32)
    offsets = np.zeros(len(tokens) + 1, np.int64)
    _keep_terms(tokens.ids, tokens.offsets, word_terms, sequence, offsets)
    return Collection(
        analyzer,
        Strings.of_lines(terms.stem_lines),
        sequence[:-1],
        offsets,
        terms.form_lines,
        terms.form_terms,
        np.bincount(terms.word_forms, tokens.counts, len(terms.form_terms)).astype(np.float64),
    )


@kernel
def _keep_terms(ids: Ints, starts: Ints, word_terms: Ints, sequence: Ints, offsets: Ints) -> None:
    """Write each token's term unless it is -1. `sequence` has one spare place, which saves a branch."""
    kept = 0
    for document in range(len(starts) - 1):
        for word in ids[starts[document] : starts[document + 1]]:
            term = word_terms[np.uint64(word)]
            sequence[np.uint64(kept)] = term
            kept += term >= 0
        offsets[document + 1] = kept
