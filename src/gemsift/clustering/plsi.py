"""Probabilistic latent semantic indexing, by tempered EM (Hofmann, 1999 and 2001).

The model is P(d, w) = P(d) Σ_z P(z|d) P(w|z), and the E-step is P(z|d, w) ∝ [P(z|d) P(w|z)]^beta. That
posterior is never stored: one kernel sums it over each document, and the same kernel over each word.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import xlogy

from gemsift.clustering.count_starts import best_groups, document_start, one_hot
from gemsift.clustering.material import Found, Material
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_items
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import sparse_product

# EM cannot raise a probability from 0, so a start spreads this share of each document over all topics.
_SPREAD = 0.5
# The product of two probabilities this small is still a normal float32. Subnormal ones are very slow.
_FLOOR = 1e-15
# Logarithms cost as much as the rest of a step, so the objective is measured only so often.
_CHECK_EVERY = 10
# Stored values a block: enough work to hide the cost of a thread's call.
_BLOCK_VALUES = 1 << 17
# The search for beta holds out this share of the entries, and lowers beta by this factor at a time.
_HELD_OUT, _BETA_STEP, _LEAST_BETA = 0.1, 0.9, 0.5


@dataclass(frozen=True, eq=False)
class Topics:
    """(documents, k) P(z|d), (words, k) P(w|z), (k,) P(z), and the steps taken."""

    documents: Floats
    words: Floats
    weights: Floats
    steps: int

    def document_shares(self, counts: csr_matrix) -> Floats:
        """(documents, k) P(d|z), for the counts that were fitted."""
        return _shares(self.documents * _row_sums(counts)[:, None])


def plsi(counts: csr_matrix, start: Floats, *, beta: float = 1.0, max_iter: int, tol: float) -> Topics:
    """Fit from (documents, k) memberships, in the dtype of `counts`."""
    by_word, k = counts.T.tocsr(), start.shape[1]
    by_document, lengths = _Side(counts), _row_sums(counts)
    words_side = _Side(by_word, lengths.sum())
    documents = ((1 - _SPREAD) * start + _SPREAD / k).astype(counts.dtype)
    words, before, step = _shares(sparse_product(by_word, documents)), -np.inf, 0
    for step in range(1, max_iter + 1):
        measure = tol > 0 and step % _CHECK_EVERY == 0
        if beta != 1:
            documents, words = documents**beta, words**beta
        (documents, words), objective = _step(
            [(by_document, documents, words), (words_side, words, documents)], measure
        )
        words = _shares(words)
        if measure:
            if objective - before <= tol * abs(objective):
                break
            before = objective
    weights = _shares((lengths @ documents + _FLOOR * lengths.sum())[:, None])[:, 0].astype(counts.dtype)
    seen = np.diff(by_word.indptr)[:, None] > 0
    return Topics(_mixes(documents, lengths > 0, weights), _shares(words * seen), weights, step)


def fold_in(counts: csr_matrix, words: Floats, weights: Floats, *, beta: float, steps: int) -> Floats:
    """(documents, k) P(z|d) by EM with P(w|z) held fixed. Each row's result depends on that row alone."""
    side, known = _Side(counts), counts @ words.any(axis=1).astype(counts.dtype) > 0
    documents, words = (
        np.tile(weights, (counts.shape[0], 1)).astype(counts.dtype),
        words.astype(counts.dtype, order="C"),
    )
    words **= beta
    for _ in range(steps):
        documents = _step([(side, documents if beta == 1 else documents**beta, words)], False)[0][0]
    return _mixes(documents, known, weights)


def log_likelihood(counts: csr_matrix, topics: Topics) -> float:
    """Σ n(d, w) ln P(d, w), with P(d) each document's share of the counts."""
    lengths = _row_sums(counts)
    given_documents = _step([(_Side(counts), topics.documents, topics.words)], True)[1]
    return given_documents + float(xlogy(lengths, lengths / (lengths.sum() or 1)).sum())


def choose_beta(counts: csr_matrix, start: Floats, seed: int, *, max_iter: int, tol: float) -> float:
    """Lower beta from 1 for as long as that makes entries held out of the fit more likely."""
    hidden, kept, held = (
        np.random.default_rng(seed).random(counts.nnz) < _HELD_OUT,
        counts.copy(),
        counts.copy(),
    )
    kept.data[hidden], held.data[~hidden] = 0, 0
    kept.eliminate_zeros()
    beta, best, highest = 1.0, 1.0, -np.inf
    while beta >= _LEAST_BETA:
        likelihood = log_likelihood(held, plsi(kept, start, beta=beta, max_iter=max_iter, tol=tol))
        if likelihood <= highest:
            break
        beta, best, highest = beta * _BETA_STEP, beta, likelihood
    return best


def _row_sums(counts: csr_matrix) -> Floats:
    return counts @ np.ones(counts.shape[1])


def _shares(columns: Floats) -> Floats:
    """Each column scaled to sum to 1; an empty one is made even."""
    totals = np.zeros(columns.shape[1])
    _add_columns(columns, totals)
    columns[:, totals == 0], totals[totals == 0] = 1, len(columns)
    columns *= (1 / np.maximum(totals, 1e-38)).astype(columns.dtype)
    return columns


def _mixes(documents: Floats, known: Flags, weights: Floats) -> Floats:
    """Rows that sum to 1. A document with no known word gets P(z)."""
    documents[~known] = weights
    return documents / documents.sum(axis=1, keepdims=True)


class _Side:
    """The rows of a matrix in blocks, with their values as shares of `total`, or else of the row's sum."""

    def __init__(self, counts: csr_matrix, total: float | None = None) -> None:
        self.indptr, self.values = counts.indptr.astype(np.int64), counts.data
        # Unsigned indices spare the kernel a test for negative ones.
        self.indices = counts.indices.astype(np.int32, copy=False).view(np.uint32)
        totals = _row_sums(counts) if total is None else np.full(counts.shape[0], total)
        self.shares = (counts.data / np.repeat(totals + (totals == 0), np.diff(self.indptr))).astype(
            counts.dtype
        )
        cuts = np.searchsorted(self.indptr, np.arange(_BLOCK_VALUES, counts.nnz, _BLOCK_VALUES))
        self.blocks = [slice(*ends) for ends in pairwise([0, *cuts, counts.shape[0]])]


def _step(updates: list[tuple[_Side, Floats, Floats]], measure: bool) -> tuple[list[Floats], float]:
    """For each (side, its factors, the other side's), its next factors; and the first side's objective."""
    results = [np.empty_like(own) for _, own, _ in updates]

    def run(task: tuple[int, slice]) -> float:
        which, rows = task
        side, own, other = updates[which]
        arrays = side.indptr[rows.start : rows.stop + 1], side.indices, side.shares, side.values
        return _expect(*arrays, own[rows], other, results[which][rows], measure and not which)

    tasks = [(which, rows) for which, (side, _, _) in enumerate(updates) for rows in side.blocks]
    return results, sum(map_items(run, tasks))


@kernel
def _expect(
    indptr: Ints,
    indices: Ints,
    shares: Floats,
    values: Floats,
    own: Floats,
    other: Floats,
    out: Floats,
    measure: bool,
) -> float:
    """Set each row of `out` to the sum over its entries of share × posterior, and at least the floor.

    The posterior is the product of the row of `own` and the entry's row of `other`, over its sum p. Entries
    with p = 0 are skipped. If asked, returns Σ value × ln p. Four entries at a time share each pass.
    """
    k, total, zero = own.shape[1], 0.0, np.float32(0)
    for row in range(len(own)):
        last = indptr[row + 1] - 1
        for z in range(k):
            out[row, z] = 0
        for at in range(indptr[row], last + 1, 4):
            second, third, fourth = min(at + 1, last), min(at + 2, last), min(at + 3, last)
            a, b, c, d = indices[at], indices[second], indices[third], indices[fourth]
            p = q = r = s = out.dtype.type(0)
            for z in range(k):
                p += own[row, z] * other[a, z]
                q += own[row, z] * other[b, z]
                r += own[row, z] * other[c, z]
                s += own[row, z] * other[d, z]
            if measure:
                for place, chance in (at, p), (at + 1, q), (at + 2, r), (at + 3, s):
                    if place <= last and chance > 0:
                        total += np.float64(values[place]) * np.log(chance)
            p = shares[at] / p if p > 0 else zero
            q = shares[second] / q if (q > 0) & (at + 1 <= last) else zero
            r = shares[third] / r if (r > 0) & (at + 2 <= last) else zero
            s = shares[fourth] / s if (s > 0) & (at + 3 <= last) else zero
            for z in range(k):
                out[row, z] += p * other[a, z] + q * other[b, z] + r * other[c, z] + s * other[d, z]
        for z in range(k):
            out[row, z] = max(out[row, z] * own[row, z], np.float32(_FLOOR))
    return total


@kernel
def _add_columns(rows: Floats, totals: Floats) -> None:
    """Add up in float64. NumPy is several times slower at this on narrow rows."""
    for row in range(len(rows)):
        for column in range(len(totals)):
            totals[column] += rows[row, column]


def for_documents(material: Material) -> Found:
    start = one_hot(document_start(material), material.k)
    return Found(best_groups(plsi(material.weights, start, max_iter=50, tol=1e-3).documents))
