"""A mixture of multinomials, fitted by EM with deterministic annealing (Ueda and Nakano, 1998).

The objective is Σ_d ln Σ_c P(c) Π_w P(w|c)^n(d,w) + alpha Σ_cw ln P(w|c). A long document makes its
posterior all but 0 or 1, so plain EM hardly leaves its start. Early steps therefore divide the log
posterior by a temperature, which falls to 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.count_starts import best_groups, document_start, one_hot
from gemsift.clustering.material import Found, Material
from gemsift.compute.arrays import Floats, softmax
from gemsift.compute.sparse import sparse_product

# Of 0.01, 0.1 and 1, this suits both news articles and one-line titles.
ALPHA = 0.1
COOLING = 0.85
# The first temperature makes an average document count as so many words. Much hotter, and groups merge.
_WORDS_FELT = 4
# Keeps the log of an empty group's weight finite.
_LEAST_WEIGHT = 1e-300


@dataclass(frozen=True, eq=False)
class Mixture:
    """(k,) ln P(c) and (words, k) ln P(w|c)."""

    log_weights: Floats
    log_words: Floats

    def scores(self, counts: csr_matrix) -> Floats:
        """(documents, k) ln P(d, c), without the multinomial coefficient."""
        return sparse_product(counts, self.log_words) + self.log_weights


def multinomial_em(
    counts: csr_matrix,
    memberships: Floats,
    temperatures: Sequence[float],
    *,
    alpha: float = ALPHA,
    max_iter: int = 100,
    tol: float = 1e-5,
) -> tuple[Mixture, list[float]]:
    """One step at each temperature, then plain EM. Gives the mixture and each plain step's objective."""
    by_word = counts.T.tocsr()
    for temperature in temperatures:
        memberships = softmax(_maximise(by_word, memberships, alpha).scores(counts) / temperature)[0]
    objectives: list[float] = []
    for step in range(max_iter):
        mixture = _maximise(by_word, memberships, alpha)
        memberships, likelihoods = softmax(mixture.scores(counts))
        objectives.append(float(likelihoods.sum() + alpha * mixture.log_words.sum()))
        if step and abs(objectives[-1] - objectives[-2]) < tol * abs(likelihoods.sum()):
            break
    return mixture, objectives


def annealing(counts: csr_matrix, first: float | None = None, cooling: float = COOLING) -> list[float]:
    """Temperatures above 1, each `cooling` times the last. By default the first suits the rows' length."""
    first = max(first or counts.data.sum(dtype=np.float64) / counts.shape[0] / _WORDS_FELT, 1)
    return (first * cooling ** np.arange(np.ceil(np.log(first) / -np.log(cooling)))).tolist()


def _maximise(by_word: csr_matrix, memberships: Floats, alpha: float) -> Mixture:
    words, sizes = sparse_product(by_word, memberships) + alpha, memberships.sum(axis=0)
    words /= words.sum(axis=0)
    return Mixture(np.log(np.maximum(sizes / sizes.sum(), _LEAST_WEIGHT)), np.log(words, out=words))


def for_documents(material: Material) -> Found:
    counts, start = material.counts.astype(np.float64), one_hot(document_start(material), material.k)
    mixture = multinomial_em(counts, start, annealing(counts), max_iter=20, tol=1e-4)[0]
    return Found(best_groups(mixture.scores(counts)))
