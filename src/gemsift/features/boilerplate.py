"""Find and remove passages that many documents repeat whatever their subject: greetings, signatures, footers.

A passage is a run of four words, or a whole clause of fewer. A repeated one may equally be the subject
("my card was declined"), so it counts as boilerplate only if it has a term that is seldom used elsewhere,
the rest of its documents has something to say, and that rest is like the rest of any other documents.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Ints, places_in, ranges, unit_rows
from gemsift.compute.hashing import scramble
from gemsift.compute.sparse import sparse_product
from gemsift.features.svd import truncated_svd
from gemsift.features.weighting import document_frequencies, smoothed_idf, term_counts, tfidf
from gemsift.language.scanner import GAP_BREAK
from gemsift.language.terms import Terms

_LENGTH = 4
# Documents examined, and fewer if they pass this many words.
_SAMPLE, _SAMPLE_WORDS = 3000, 200_000
# A rarer passage cannot make a group of any weight.
_LEAST_SHARE, _LEAST_DOCUMENTS = 0.02, 6
# One of its terms must have this share of all its uses within repeated passages.
_LEAST_FIXED = 0.5
# Passages that make up less of their documents than this are turns of phrase, and steer nothing.
_LEAST_BULK = 0.1
# Terms that a document must have, on average, beside the repeated passages.
_LEAST_REMAINING = 2.5
# The rests are compared in a small LSI space, where a shared subject shows sooner than in the words.
_DIMENSIONS = 30
# How far the documents of a passage may lie from the others: a multiple of chance, plus a floor.
_CHANCE_MULTIPLE, _DISTANCE_FLOOR = 2.0, 0.015
# The rests are language, not filler, if this share of their terms is used once, or if their leading
# variance is this many times that of the same terms shuffled.
_LEAST_RARE, _LEAST_STRUCTURE = 0.25, 1.1


@dataclass(frozen=True, eq=False)
class _Passages:
    """Every passage of some documents: its first token, its length and its hash."""

    starts: Ints
    lengths: Ints
    hashes: Ints

    def take(self, chosen: Flags) -> _Passages:
        return _Passages(self.starts[chosen], self.lengths[chosen], self.hashes[chosen])

    def covered(self, tokens: int) -> Flags:
        flags = np.zeros(tokens, bool)
        flags[ranges(self.starts, self.lengths)[0]] = True
        return flags


def sample_of(terms: Terms) -> Terms:
    """As many of the first documents as are worth examining."""
    within = int(np.searchsorted(terms.tokens.offsets, _SAMPLE_WORDS))
    return terms.first(min(len(terms.tokens), _SAMPLE, within))


def find_boilerplate(terms: Terms) -> Ints:
    """The sorted hashes of the passages that are boilerplate. Documents come in random order."""
    terms = sample_of(terms)
    passages, values, holders = _repeated(terms)
    covered = passages.covered(len(terms.form_ids))
    if not len(values):
        return values
    sizes, documents = np.diff(holders.indptr), terms.tokens.documents
    bulk = np.bincount(documents, covered, len(terms.tokens)) / np.diff(terms.tokens.offsets).clip(1)
    rest = term_counts(terms.keep(~covered & ~terms.numbers[terms.form_ids]))
    found = np.isin(values, _with_fixed_terms(terms, passages, covered))
    found &= (holders @ bulk >= _LEAST_BULK * sizes) & (
        holders @ np.diff(rest.indptr) >= _LEAST_REMAINING * sizes
    )
    if not found.any() or not is_language(rest):
        return values[:0]
    return values[found & _independent(holders, rest)]


def outside_boilerplate(terms: Terms, boilerplate: Ints, spare: bool) -> Flags:
    """(tokens,) those to keep. With `spare`, a document that holds nothing else is left whole."""
    passages = _passages(terms)
    covered = passages.take(places_in(boilerplate, passages.hashes) >= 0).covered(len(terms.form_ids))
    others = ~covered & ((terms.form_terms >= 0) & ~terms.numbers)[terms.form_ids]
    says_more = np.bincount(terms.tokens.documents[others], minlength=len(terms.tokens)) > 0
    return ~(covered & (says_more | (not spare))[terms.tokens.documents])


def _passages(terms: Terms) -> _Passages:
    """All numbers hash alike, so that a ticket number does not hide a footer."""
    documents, count = terms.tokens.documents, len(terms.form_ids)
    words = np.where(terms.numbers, np.uint64(1), terms.form_hashes)
    clauses = np.flatnonzero(terms.tokens.gaps == GAP_BREAK)
    lengths, hashes, found = np.diff(clauses, append=count), np.zeros(count, np.uint64), []
    for length in range(1, _LENGTH + 1):
        hashes[: max(count - length + 1, 0)] += scramble(words, length).take(terms.form_ids[length - 1 :])
        starts = clauses[lengths == length]
        if length == _LENGTH:
            starts = np.flatnonzero(documents[: 1 - length] == documents[length - 1 :])
        found.append((starts, np.full(len(starts), length), hashes[starts]))
    return _Passages(*map(np.concatenate, zip(*found, strict=True)))


def _repeated(terms: Terms) -> tuple[_Passages, Ints, csr_matrix]:
    """The uses of the passages that many documents hold, their sorted hashes, and the documents of each."""
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE * len(terms.tokens))
    passages = _passages(terms)
    values, repeats = np.unique(passages.hashes, return_counts=True)
    values = values[repeats >= least]
    passages = passages.take(places_in(values, passages.hashes) >= 0)
    cells = (np.searchsorted(values, passages.hashes), terms.tokens.documents[passages.starts])
    holders = csr_matrix((np.ones(len(passages.starts), bool), cells), (len(values), len(terms.tokens)))
    common = np.diff(holders.indptr) >= least
    return passages.take(common[cells[0]]), values[common], holders[common].astype(np.float32)


def _with_fixed_terms(terms: Terms, passages: _Passages, covered: Flags) -> Ints:
    stems = np.where(terms.numbers, -1, terms.form_terms)[terms.form_ids] + 1
    fixed = np.bincount(stems, covered) >= _LEAST_FIXED * np.bincount(stems)
    fixed[0] = False
    tokens, offsets = ranges(passages.starts, passages.lengths)
    return passages.hashes[np.logical_or.reduceat(fixed[stems[tokens]], offsets[:-1])]


def weighted(counts: csr_matrix) -> csr_matrix:
    return tfidf(counts, smoothed_idf(document_frequencies(counts), counts.shape[0]))


def _independent(holders: csr_matrix, rest: csr_matrix) -> Flags:
    """For each passage, whether the rest of its documents is as a random draw of documents would be."""
    weights, sizes = weighted(rest), np.diff(holders.indptr)
    axes = truncated_svd(weights, _DIMENSIONS, rounds=2, oversamples=4, seed=0)[1]
    vectors = unit_rows(sparse_product(weights, axes))
    vectors -= vectors.mean(axis=0)
    distances = np.square(sparse_product(holders, vectors)).sum(axis=1) / sizes**2
    others = 1 - sizes / len(vectors)
    chance = np.square(vectors).sum(axis=1).mean() * others / sizes
    return distances <= _CHANCE_MULTIPLE * chance + _DISTANCE_FLOOR * others**2 + 1e-6


def is_language(rest: csr_matrix) -> bool:
    """If the remaining words are a few fillers in any combination, the passages were the subject."""
    frequencies = document_frequencies(rest)
    if np.mean(frequencies[frequencies > 0] == 1) >= _LEAST_RARE:
        return True
    indices = np.random.default_rng(0).permutation(rest.indices)
    real, shuffled = (
        np.square(truncated_svd(weighted(rows), 4, rounds=4, oversamples=4, seed=0)[0]).sum()
        for rows in (rest, csr_matrix((rest.data, indices, rest.indptr), rest.shape))
    )
    return bool(real > _LEAST_STRUCTURE * shuffled)
