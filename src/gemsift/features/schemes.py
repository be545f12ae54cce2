"""Weighting schemes: a term weight × a global weight × a normalisation (Salton and Buckley, 1988)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.features.weighting import smoothed_idf, tfidf

TERM_WEIGHTS = ("binary", "count", "relative", "log", "bm25")


def plain_idf(counts: csr_matrix, frequencies: Ints) -> Floats:
    """-log2(df / N): the bits that a term's presence carries."""
    return np.log2(counts.shape[0] / frequencies)


def bm25_idf(counts: csr_matrix, frequencies: Ints) -> Floats:
    """ln(1 + (N - df + 0.5) / (df + 0.5)), the form that is never negative."""
    return np.log1p((counts.shape[0] - frequencies + 0.5) / (frequencies + 0.5))


def entropy_weight(counts: csr_matrix, frequencies: Ints) -> Floats:
    """1 + Σ p ln p / ln N, where p is each document's share of a term's uses (Dumais, 1991)."""
    shares = counts.data / np.bincount(counts.indices, counts.data)[counts.indices]
    sums = np.bincount(counts.indices, shares * np.log(shares), len(frequencies))
    # An evenly spread term must weigh exactly 0, or unit length would magnify its rounding error.
    return (1 + sums / np.log(max(counts.shape[0], 2))).round(10).clip(0)


#: Each takes the counts and the document frequencies of columns that are all in use.
GLOBAL_WEIGHTS: dict[str | None, Callable[[csr_matrix, Ints], Floats]] = {
    None: lambda counts, frequencies: np.ones(len(frequencies)),
    "idf": plain_idf,
    "smooth_idf": lambda counts, frequencies: smoothed_idf(frequencies, counts.shape[0]),
    "entropy": entropy_weight,
    "bm25": bm25_idf,
}


@dataclass(frozen=True, eq=False)
class Scheme:
    """A fitted weighting.

    Attributes:
        term_weight: One of `TERM_WEIGHTS`.
        global_weights: (columns,)
        k1, b, mean_length: BM25's saturation, its correction for length, and the length it takes as usual.
    """

    term_weight: str
    global_weights: Floats
    unit: bool
    k1: float
    b: float
    mean_length: float

    def weigh(self, counts: csr_matrix) -> csr_matrix:
        """Weight a valid CSR matrix of counts, whose index arrays the result takes over."""
        local = csr_matrix((self._term_weights(counts), counts.indices, counts.indptr), counts.shape)
        weights = tfidf(local, self.global_weights, sublinear=self.term_weight == "log", unit=self.unit)
        if not self.global_weights.all():
            weights.eliminate_zeros()
        return weights

    def _term_weights(self, counts: csr_matrix) -> Floats:
        if self.term_weight in ("count", "log"):
            return counts.data
        if self.term_weight == "binary":
            return np.ones_like(counts.data)
        lengths = np.repeat(counts.sum(axis=1).A1, np.diff(counts.indptr))
        if self.term_weight == "relative":
            return counts.data / lengths
        saturation = self.k1 * (1 - self.b + self.b * lengths / self.mean_length)
        return counts.data * (self.k1 + 1) / (counts.data + saturation)
