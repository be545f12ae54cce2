"""The documents of an index as runs of numbered terms. Every rank is built from these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, offsets_of, ranges
from gemsift.compute.jit import kernel
from gemsift.compute.pace import paced
from gemsift.compute.remote import map_threaded
from gemsift.compute.row_hashes import sparse_row_hashes
from gemsift.compute.sparse import count_matrix
from gemsift.language.detection import detect_languages
from gemsift.language.numbering import rank_lines
from gemsift.language.sampled import sampled_languages, text_cuts
from gemsift.language.terms import Analyzer
from gemsift.language.tokens import tokenize
from gemsift.retrieval.strings import Strings

#: LSI and PLSI learn from this many documents at most, which is over a hundred for each dimension.
SAMPLE = 20_000
#: Documents handled at once: their float vectors take a few tens of megabytes.
BLOCK_ROWS = 32_768


@dataclass(frozen=True, eq=False)
class Block:
    """Some documents' terms, and where each starts among them: all that a worker needs to count them."""

    sequence: Ints
    offsets: Ints
    width: int

    def counts(self) -> csr_matrix:
        """(documents, terms)"""
        return count_matrix(self.sequence, self.offsets, np.arange(self.width), self.width)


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
        return forms.pick(order[np.searchsorted(self.form_terms[order], np.arange(len(self.stems)))])

    def counts(self, rows: Ints) -> csr_matrix:
        """(rows, terms)"""
        places, offsets = ranges(self.offsets[rows], self.lengths[rows])
        return Block(self.sequence[places], offsets, len(self.stems)).counts()

    def blocks(self, first: int = 0) -> list[Block]:
        """The documents from `first` on."""
        spans = (
            self.offsets[start : start + BLOCK_ROWS + 1] for start in range(first, len(self), BLOCK_ROWS)
        )
        return [Block(self.sequence[own[0] : own[-1]], own - own[0], len(self.stems)) for own in spans]

    def sample(self) -> csr_matrix:
        """The counts of distinct documents, chosen and ordered by a hash of their terms."""
        hashes = list(map_threaded(_hashes, self.blocks()))
        filled = np.flatnonzero(self.lengths)
        firsts = np.unique(np.concatenate(hashes)[filled], return_index=True)[1]
        return self.counts(filled[firsts[:SAMPLE]]).sorted_indices()

    def extended(self, texts: Sequence[str]) -> tuple[Collection, Ints]:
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
    cuts = text_cuts(
        texts.lengths if isinstance(texts, Strings) else np.fromiter(map(len, texts), np.int64, len(texts))
    )
    if detect and len(cuts) > 1:
        encoded = (
            texts.encoded()
            if isinstance(texts, Strings)
            else (text.encode(errors="replace") for text in texts)
        )
        analyzer, detect = replace(analyzer, languages=sampled_languages(texts, encoded)), False
    parts = map_threaded(_read_block, (texts[cut] for cut in cuts), (analyzer, detect))
    return _joined(list(paced("Indexing", parts, len(cuts))))


def _hashes(_: None, block: Block) -> Ints:
    return sparse_row_hashes(block.counts())


def _joined(parts: list[Collection]) -> Collection:
    """The documents of all, numbered and spelled as if they had been read together."""
    if len(parts) == 1:
        return parts[0]
    stems = rank_lines(b"".join([part.stems.data.tobytes() for part in parts]))
    numbers = np.split(stems.ids, np.cumsum([len(part.stems) for part in parts])[:-1])
    forms = rank_lines(b"".join([part.form_lines for part in parts]))
    terms = np.concatenate(
        [np.append(own, -1)[part.form_terms] for own, part in zip(numbers, parts, strict=True)]
    )
    # In two languages one form can have two terms.
    _, firsts, places = np.unique(terms.astype(np.int64) << 32 | forms.ids, True, True)
    offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
    sequence = np.empty(offsets[-1], np.int32)
    spans = np.split(sequence, np.cumsum([len(part.sequence) for part in parts])[:-1])
    for own, part, span in zip(numbers, parts, spans, strict=True):
        span[:] = own[part.sequence]
    return Collection(
        parts[0].analyzer,
        Strings.of_lines(stems.lines),
        sequence,
        offsets,
        Strings.of_lines(forms.lines).pick(forms.ids[firsts]).data.tobytes(),
        terms[firsts],
        np.bincount(places, np.concatenate([part.form_counts for part in parts])).astype(np.float64),
    )


def _read_block(shared: tuple[Analyzer, bool], texts: Sequence[str]) -> Collection:
    (analyzer, detect), tokens = shared, tokenize(list(texts))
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
