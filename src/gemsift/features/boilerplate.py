"""Find and remove passages that many documents repeat whatever their subject: greetings, signatures, footers.

A repeated passage may equally be the subject ("my card was declined"). It counts as boilerplate only if
the rest of its documents has something to say, and says the same as the rest of any other documents.
"""

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Ints
from gemsift.compute.hashing import scramble
from gemsift.features.weighting import document_frequencies, smoothed_idf, term_counts, tfidf
from gemsift.language.terms import Terms

# Words in a passage: "sent from my phone". Shorter runs are ordinary phrases.
_LENGTH = 4
# Documents examined. A passage too rare to show in these cannot make a group.
_SAMPLE = 1000
_LEAST_SHARE, _LEAST_DOCUMENTS = 0.03, 6
# Passages that make up less of their documents than this are turns of phrase, and steer nothing.
_LEAST_BULK = 0.12
# Terms that a document must have, on average, beside the repeated passages.
_LEAST_REMAINING = 2.5
# How far the documents of a passage may lie from the others: a multiple of chance, plus a floor.
_CHANCE_MULTIPLE, _DISTANCE_FLOOR = 2.0, 0.004
# Words that go together make the variance of the cosines at least this many times that of shuffled words.
_LEAST_STRUCTURE = 1.15


def find_boilerplate(terms: Terms) -> Ints:
    """The sorted hashes of the boilerplate's runs of four words. Documents come in random order."""
    count = min(len(terms.tokens), _SAMPLE)
    terms = terms.keep(terms.tokens.documents < count)
    starts, hashes = _runs(terms)
    values, runs, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE * count)
    common = repeats[runs] >= least
    pairs = (runs[common], terms.tokens.documents[starts[common]])
    holders = csr_matrix((np.ones(common.sum(), bool), pairs), (len(values), count))
    candidates = np.flatnonzero(np.diff(holders.indptr) >= least)
    covered = _covered(terms, starts[np.isin(runs, candidates)])
    if not (terms.form_terms[terms.form_ids[covered]] >= 0).any():
        return values[:0]
    rest = term_counts(terms.keep(~covered & ~terms.numbers[terms.form_ids]))[:count]
    rest = tfidf(rest, smoothed_idf(document_frequencies(rest), count))
    holders = holders[candidates].astype(np.float32)
    bulk = np.bincount(terms.tokens.documents, covered, count) / np.maximum(
        np.diff(terms.tokens.offsets)[:count], 1
    )
    found = candidates[
        (holders @ bulk >= _LEAST_BULK * np.diff(holders.indptr)) & _independent(holders, rest)
    ]
    return values[found if len(found) and _has_structure(rest) else found[:0]]


def remove_boilerplate(terms: Terms, boilerplate: Ints) -> Terms:
    """The documents without their boilerplate. One that holds nothing else is left whole."""
    if not len(boilerplate):
        return terms
    starts, hashes = _runs(terms)
    places = np.minimum(np.searchsorted(boilerplate, hashes), len(boilerplate) - 1)
    covered = _covered(terms, starts[boilerplate[places] == hashes])
    others = ~covered & ((terms.form_terms >= 0) & ~terms.numbers)[terms.form_ids]
    says_more = np.bincount(terms.tokens.documents[others], minlength=len(terms.tokens)) > 0
    return terms.keep(~(covered & says_more[terms.tokens.documents]))


def _runs(terms: Terms) -> tuple[Ints, Ints]:
    """The first token and the hash of every run of words within a document. All numbers hash alike."""
    documents = terms.tokens.documents
    words = np.where(terms.numbers, np.uint64(1), terms.form_hashes)
    count = max(len(documents) - _LENGTH + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for place in range(_LENGTH):
        hashes += scramble(words, place).take(terms.form_ids[place : place + count])
    starts = np.flatnonzero(documents[:count] == documents[_LENGTH - 1 :])
    return starts, hashes[starts]


def _covered(terms: Terms, starts: Ints) -> Flags:
    covered = np.zeros(len(terms.form_ids), bool)
    covered[starts[:, None] + np.arange(_LENGTH)] = True
    return covered


def _independent(holders: csr_matrix, rest: csr_matrix) -> Flags:
    """For each passage, whether the rest of its documents is as a random draw of documents would be."""
    sizes, count = np.diff(holders.indptr), rest.shape[0]
    centre = np.asarray(rest.mean(axis=0)).ravel()
    sums = holders @ rest
    squares = np.asarray(sums.multiply(sums).sum(axis=1)).ravel()
    distance = squares / sizes**2 - 2 * (sums @ centre) / sizes + centre @ centre
    others = 1 - sizes / count
    chance = others * (1 - centre @ centre) / sizes
    says_more = holders @ np.diff(rest.indptr) >= _LEAST_REMAINING * sizes
    return says_more & (distance <= _CHANCE_MULTIPLE * chance + _DISTANCE_FLOOR * others**2 + 1e-6)


def _has_structure(rest: csr_matrix) -> bool:
    """Whether the remaining words go together. If they are filler, the passages were the subject."""
    shuffled = rest.copy()
    order = np.random.default_rng(0).permutation(rest.nnz)
    shuffled.indices, shuffled.data = rest.indices[order], rest.data[order]
    return _cosine_variance(rest) > _LEAST_STRUCTURE * _cosine_variance(shuffled)


def _cosine_variance(rows: csr_matrix) -> float:
    """Over pairs of different documents, from presence alone so that shuffling changes no lengths."""
    rows = csr_matrix((np.ones_like(rows.data), rows.indices, rows.indptr), rows.shape, copy=True)
    rows.sum_duplicates()
    rows = tfidf(rows.sign(), smoothed_idf(document_frequencies(rows), rows.shape[0]))
    return float((rows @ rows.T).toarray()[np.triu_indices(rows.shape[0], 1)].var())
