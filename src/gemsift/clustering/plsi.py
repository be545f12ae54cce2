"""Probabilistic latent semantic indexing, by tempered EM (Hofmann, 1999 and 2001).

The model is P(d, w) = P(d) Σ_z P(z|d) P(w|z), and the E-step is P(z|d, w) ∝ [P(z|d) P(w|z)]^beta.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import xlogy

from gemsift.clustering.count_starts import best_groups, document_start, one_hot
from gemsift.clustering.material import Found, Material
from gemsift.clustering.plsi_step import Side, padded, step
from gemsift.compute.arrays import Flags, Floats
from gemsift.compute.cuts import added, row_block, row_cuts
from gemsift.compute.jit import kernel
from gemsift.compute.remote import keep

# EM cannot raise a probability from 0, so a start spreads this share of each document over all topics.
_SPREAD = 0.5
# Logarithms cost as much as the rest of a step, so the objective is measured only so often.
_CHECK_EVERY = 10
# The search for beta holds out this share of the entries, and lowers beta by this factor at a time.
_HELD_OUT, _BETA_STEP, _LEAST_BETA = 0.1, 0.9, 0.5
# Stored values a shard: far more than the words, whose sums each shard takes on its own.
_SHARD_VALUES = 1 << 22
# A lost worker's documents are worked out again from the last copy, which is taken after so many steps.
_KEEP_EVERY = 25


@dataclass(frozen=True, eq=False)
class Topics:
    """(documents, k) P(z|d), (words, k) P(w|z), (k,) P(z), and the steps taken."""

    documents: Floats
    words: Floats
    weights: Floats
    steps: int

    def document_shares(self, counts: csr_matrix) -> Floats:
        """(documents, k) P(d|z), for the counts that were fitted."""
        return _normalise(self.documents * _row_sums(counts)[:, None])


@dataclass(frozen=True, eq=False)
class _Shard:
    """Some of the documents, and the total count of all."""

    counts: csr_matrix
    total: float

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        """By document and by word. They are built where the shard is kept."""
        totals = np.full(self.counts.shape[1], self.total)
        return Side(self.counts, _row_sums(self.counts)), Side(self.counts.T.tocsr(), totals)


class _State(NamedTuple):
    """A shard's documents after a step, and its parts of the next words and of the objective."""

    documents: Floats
    words: Any = None
    objective: float = 0.0


def _step(shared: tuple[Floats, float, bool], item: tuple[_Shard, _State]) -> _State:
    (words, beta, measure), (shard, (documents, _, _)) = shared, item
    (rows, columns), documents = shard.sides, documents if beta == 1 else documents**beta
    (documents, words), objective = step([(rows, documents, words), (columns, words, documents)], measure)
    return _State(documents, words, objective)


def _fields(which: int | slice, state: _State) -> Any:
    return state[which]


def plsi(counts: csr_matrix, start: Floats, *, beta: float = 1.0, max_iter: int, tol: float) -> Topics:
    """Fit from (documents, k) memberships, in the dtype of `counts`."""
    lengths, k, cuts = _row_sums(counts), start.shape[1], row_cuts(counts, _SHARD_VALUES)
    shards = keep(_Shard(row_block(counts, cut), float(lengths.sum())) for cut in cuts)
    documents = padded((1 - _SPREAD) * start + _SPREAD / k, counts.dtype)
    words, before = _normalise(np.ascontiguousarray(counts.T @ documents)), -np.inf
    states = keep(_State(documents[cut]) for cut in cuts)
    for steps in range(1, max_iter + 1):
        measure = tol > 0 and steps % _CHECK_EVERY == 0
        states = shards.derive(_step, (words if beta == 1 else words**beta, beta, measure), states)
        parts, objectives = zip(*states.map(_fields, slice(1, None)), strict=True)
        words, objective = _normalise(added(parts)), sum(objectives)
        if steps % _KEEP_EVERY == 0:
            states = keep(map(_State, states.map(_fields, 0)))
        if measure:
            if objective - before <= tol * abs(objective):
                break
            before = objective
    documents = np.vstack(states.map(_fields, 0))
    sizes = (lengths if counts.nnz else lengths + 1) @ documents[:, :k]
    weights = (sizes / sizes.sum()).astype(counts.dtype)
    return Topics(_mixes(documents[:, :k], lengths > 0, weights), words[:, :k].copy(), weights, steps)


def fold_in(counts: csr_matrix, words: Floats, weights: Floats, *, beta: float, steps: int) -> Floats:
    """(documents, k) P(z|d) by EM with P(w|z) held fixed. Each row's result depends on that row alone."""
    side, known = Side(counts, _row_sums(counts)), counts @ words.any(axis=1).astype(counts.dtype) > 0
    documents = np.tile(padded(weights[None], counts.dtype), (counts.shape[0], 1))
    words = padded(words, counts.dtype) ** beta
    for _ in range(steps):
        documents = step([(side, documents if beta == 1 else documents**beta, words)])[0][0]
    return _mixes(documents[:, : len(weights)], known, weights)


def log_likelihood(counts: csr_matrix, topics: Topics) -> float:
    """Σ n(d, w) ln P(d, w), with P(d) each document's share of the counts."""
    lengths = _row_sums(counts)
    documents, words = padded(topics.documents, counts.dtype), padded(topics.words, counts.dtype)
    given_documents = step([(Side(counts, lengths), documents, words)], measure=True)[1]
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


def _normalise(columns: Floats) -> Floats:
    """The same C-ordered array, with each column that is not all zero scaled to sum to 1."""
    _scale_columns(columns, np.zeros(columns.shape[1]))
    return columns


def _mixes(documents: Floats, known: Flags, weights: Floats) -> Floats:
    """Rows that sum to 1. A document with no known word gets P(z)."""
    documents[~known] = weights
    return documents / documents.sum(axis=1, keepdims=True)


@kernel
def _scale_columns(rows: Floats, scales: Floats) -> None:
    """Divide by the columns' sums, taken in float64. NumPy is several times slower on such narrow rows."""
    for row in range(len(rows)):
        for column in range(len(scales)):
            scales[column] += rows[row, column]
    for column in range(len(scales)):
        scales[column] = 1 / scales[column] if scales[column] > 0 else 0
    for row in range(len(rows)):
        for column in range(len(scales)):
            rows[row, column] *= scales[column]


def for_documents(material: Material) -> Found:
    start = one_hot(document_start(material), material.k)
    return Found(best_groups(plsi(material.weights, start, max_iter=50, tol=1e-3).documents))
