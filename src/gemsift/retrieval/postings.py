"""The inverted index: for each term, the documents that hold it and what it adds to their scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.jit import kernel
from gemsift.errors import ModelFileError
from gemsift.retrieval.collection import Collection

# Within the usual range for BM25, and the defaults of bm25s, so that scores can be compared.
K1, B = 1.5, 0.75


@dataclass(frozen=True, eq=False)
class Postings:
    """A document's score is the sum of weight × impact over the query's terms.

    Attributes:
        starts: (terms + 1,) each term's first posting. Every term has one.
        rows: (postings,) documents, rising within a term.
        impacts: (postings,) float32, never negative.
        ceilings: (terms,) each term's largest impact.
    """

    starts: Ints
    rows: Ints
    impacts: Floats
    ceilings: Floats
    documents: int

    @cached_property
    def frequencies(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def idf(self) -> Floats:
        return bm25_idf(self.frequencies, self.documents)

    @cached_property
    def information(self) -> Floats:
        """(terms,) -log2 of the share of documents that hold each term."""
        return np.log2(self.documents / self.frequencies).astype(np.float32)

    def is_valid(self) -> bool:
        """Whether rows rise within each term and stay in range, as the kernels take for granted."""
        rows, starts = self.rows, self.starts
        rising = rows[1:] > rows[:-1]
        rising[starts[1:-1] - 1] = True
        in_range = (rows[starts[:-1]] >= 0).all() and (rows[starts[1:] - 1] < self.documents).all()
        return bool(rising.all() and in_range and self.impacts.min(initial=0) >= 0)


def bm25_idf(frequencies: Ints, documents: int) -> Floats:
    """Lucene's form, which is never negative."""
    return np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5)).astype(np.float32)


def saturation(collection: Collection, rows: Ints | slice) -> Floats:
    """For each document, the count at which a term earns half of all that it can."""
    mean = max(len(collection.sequence), 1) / len(collection)
    return (K1 * (1 - B + B * collection.lengths[rows] / mean)).astype(np.float32)


def bm25_postings(collection: Collection) -> Postings:
    """Impacts of count / (count + saturation). The query supplies the idf."""
    starts, rows, counts = _invert(collection)
    _saturate(rows, counts, saturation(collection, slice(None)))
    return _finish(starts, rows, counts, len(collection))


def cosine_postings(collection: Collection, *, weighted: bool) -> Postings:
    """Impacts that make each document a vector of length 1: of counts, times information if `weighted`."""
    starts, rows, values = _invert(collection)
    if weighted:
        counted = _finish(starts, rows, values, len(collection))
        values *= np.repeat(counted.information, counted.frequencies)
    lengths = np.sqrt(np.bincount(rows, values * values, len(collection))).astype(np.float32)
    values /= np.where(lengths > 0, lengths, 1)[rows]
    return _finish(starts, rows, values, len(collection))


def all_scores(postings: Postings, groups: Ints, terms: Ints, weights: Floats) -> Floats:
    """(documents,) every score, where only the best of each group of terms counts. `groups` are offsets."""
    scores, best = np.zeros(postings.documents, np.float32), np.zeros(postings.documents, np.float32)
    _add_groups(postings.starts, postings.rows, postings.impacts, groups, terms, weights, best, scores)
    return scores


def _finish(starts: Ints, rows: Ints, impacts: Floats, documents: int) -> Postings:
    if (starts[1:] == starts[:-1]).any():
        raise ModelFileError("The index is damaged: it lists a term that no document holds. Build it again.")
    return Postings(starts, rows, impacts, np.maximum.reduceat(impacts, starts[:-1]), documents)


def _invert(collection: Collection) -> tuple[Ints, Ints, Floats]:
    """Each term's first posting, and the postings' documents and counts."""
    state = np.zeros((len(collection.stems), 2), np.int64)
    _count_documents(collection.sequence, collection.offsets, state)
    starts = offsets_of(state[:, 1])
    state[:, 0], state[:, 1] = 0, starts[:-1] - 1
    rows, counts = np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.float32)
    _fill(collection.sequence, collection.offsets, state, rows, counts)
    return starts, rows, counts


@kernel
def _count_documents(sequence: Ints, offsets: Ints, state: Ints) -> None:
    """A row of `state` holds the last document seen with a term, from 1, and how many had it."""
    for document in range(1, len(offsets)):
        for term in sequence[offsets[document - 1] : offsets[document]]:
            state[np.uint64(term), 1] += state[np.uint64(term), 0] != document
            state[np.uint64(term), 0] = document


@kernel
def _fill(sequence: Ints, offsets: Ints, state: Ints, rows: Ints, counts: Floats) -> None:
    """A row of `state` holds the last document seen with a term, from 1, and the place of its posting."""
    for document in range(1, len(offsets)):
        for term in sequence[offsets[document - 1] : offsets[document]]:
            place = state[np.uint64(term), 1] + (state[np.uint64(term), 0] != document)
            state[np.uint64(term), 0], state[np.uint64(term), 1] = document, place
            rows[np.uint64(place)] = document - 1
            counts[np.uint64(place)] += np.float32(1)


@kernel
def _saturate(rows: Ints, counts: Floats, halves: Floats) -> None:
    for at in range(len(rows)):
        counts[at] /= counts[at] + halves[np.uint64(rows[at])]


@kernel
def _add_groups(
    starts: Ints,
    rows: Ints,
    impacts: Floats,
    groups: Ints,
    terms: Ints,
    weights: Floats,
    best: Floats,
    scores: Floats,
) -> None:
    """Add to each document its largest weight × impact in each group. `best` is zeros before and after."""
    for group in range(len(groups) - 1):
        for at in range(groups[group], groups[group + 1]):
            for posting in range(starts[terms[at]], starts[terms[at] + 1]):
                row = np.uint64(rows[posting])
                best[row] = max(best[row], weights[at] * impacts[posting])
        for term in terms[groups[group] : groups[group + 1]]:
            for row in rows[starts[term] : starts[term + 1]]:
                scores[row] += best[row]
                best[row] = 0
