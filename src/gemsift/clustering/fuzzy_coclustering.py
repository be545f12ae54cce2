"""Fuzzy co-clustering: maximise Σ_cij u_ci v_cj d_ij, less a fuzzifier.

Each document's memberships u sum to 1 over the co-clusters, and each co-cluster's memberships v sum to 1
over the words. With one side fixed the objective is concave in the other, and its exact maximum is known,
so alternating never lowers it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.count_starts import best_groups, document_start, one_hot
from gemsift.clustering.fuzzifiers import Entropy, Fuzzifier, Gini, SingleTerm
from gemsift.clustering.material import Found, Material
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.sparse import sparse_product

# T_u, as a share of how far a document's best gain leads its mean one: most memberships are near 0 or 1.
_ENTROPY_TEMPERATURE, _QUADRATIC_TEMPERATURE = 0.1, 0.2
# A quadratic fuzzifier keeps the words whose gains above a level add up to this share of all positive ones.
_WORD_SHARE = 0.3


class Affinities:
    """The matrix d, never made dense: the entries x_ij themselves, or how far they exceed chance.

    On raw entries every co-cluster wants the same common words, and the largest swallows the rest. So
    `residuals` takes d_ij = (x_ij - r_i c_j / Σ x) / √c_j, for row sums r and column sums c.
    """

    def __init__(self, matrix: csr_matrix, residuals: bool) -> None:
        totals = np.bincount(matrix.indices, matrix.data, matrix.shape[1])
        self.scales = (totals + (totals == 0)) ** -0.5 if residuals else np.ones(len(totals))
        self.chances = residuals * self.scales * totals / (totals.sum() or 1)

    def of_documents(self, matrix: csr_matrix, v: Floats) -> Floats:
        """(documents, k) Σ_j v_cj d_ij."""
        return sparse_product(matrix, (v * self.scales - (v @ self.chances)[:, None]).T)

    def of_words(self, by_word: csr_matrix, u: Floats) -> Floats:
        """(k, words) Σ_i u_ci d_ij, from the transposed matrix."""
        sums = np.ascontiguousarray(sparse_product(by_word, u).T)
        return sums * self.scales - np.outer(sums.sum(axis=1), self.chances)


@dataclass(frozen=True, eq=False)
class Memberships:
    """(documents, k) u, (k, words) v, and the objective after each round."""

    documents: Floats
    words: Floats
    objectives: list[float]

    @property
    def word_labels(self) -> Ints:
        """Each word's co-cluster of highest membership, or -1 if it has none in any."""
        return np.where(self.words.any(axis=0), self.words.argmax(axis=0), -1)


def fuzzy_cocluster(
    matrix: csr_matrix,
    d: Affinities,
    u: Floats,
    fuzzifier: Fuzzifier,
    *,
    max_iter: int = 100,
    tol: float = 1e-3,
) -> Memberships:
    """Climb from the documents' memberships, until they change by less than `tol` for a mean document."""
    by_word, objectives = matrix.T.tocsr(), []
    for _ in range(max_iter):
        v = fuzzifier.words(d.of_words(by_word, u), u)
        gains = d.of_documents(matrix, v)
        u, before = fuzzifier.documents(gains, v), u
        objectives.append(float((u * gains).sum() - fuzzifier.penalty(u, v)))
        if np.abs(u - before).sum() < tol * len(u):
            break
    return Memberships(u, v, objectives)


def scaled_fuzzifier(
    name: str,
    matrix: csr_matrix,
    d: Affinities,
    u: Floats,
    temperature: float | None = None,
    word_temperature: float | None = None,
    word_scale: float | None = None,
) -> Fuzzifier:
    """The named fuzzifier. Settings that are None are scaled to the gains at the start `u`."""
    gains, kind = d.of_words(matrix.T.tocsr(), u), Entropy if name == "entropy" else Gini
    # Much colder than the largest gain, and the entropy fuzzifier gives a co-cluster to a single word.
    sizes = gains.max(axis=1).clip(0) if kind is Entropy else _WORD_SHARE * gains.clip(0).sum(axis=1) / 2
    word_temperature = word_temperature or float(sizes.mean()) or 1.0
    leads = d.of_documents(matrix, kind(1, word_temperature).words(gains, u))
    lead = float((leads.max(axis=1) - leads.mean(axis=1)).mean()) or 1.0
    usual = lead * (_ENTROPY_TEMPERATURE if kind is Entropy else _QUADRATIC_TEMPERATURE)
    if name != "single-term":
        return kind(temperature or usual, word_temperature)
    # These give the single term about the curvature that Gini's two terms have.
    temperature = temperature or usual / matrix.shape[1]
    return SingleTerm(temperature, word_scale or float(np.sqrt(word_temperature / temperature / len(u))))


def for_documents(material: Material) -> Found:
    matrix, start = material.weights.astype(np.float64), document_start(material)
    if not matrix.nnz:
        return Found(start, word_labels=np.full(matrix.shape[1], -1))
    d, u = Affinities(matrix, residuals=True), one_hot(start, material.k)
    found = fuzzy_cocluster(matrix, d, u, scaled_fuzzifier("entropy", matrix, d, u), max_iter=30, tol=5e-3)
    word_labels = np.where(matrix.getnnz(axis=0), found.word_labels, -1)
    return Found(best_groups(found.documents), word_labels=word_labels)
