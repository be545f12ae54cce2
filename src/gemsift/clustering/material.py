"""What a method is given when it groups documents for `cluster`, and what it hands back."""

from dataclasses import dataclass, replace

from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Material:
    """Distinct documents in random order, in each form that a method might want. Any row may be all zero.

    Attributes:
        counts: (documents, stems) float32.
        weights: The same as log tf-idf, of length 1.
        vectors: (documents, up to 96) float32, of length 1: LSI and the encoder's view, joined and reduced.
        averaged: Those after averaging over the neighbour graph, which draws each subject together.
        k: Exactly so many groups are wanted: at least 1, and at most the documents.
    """

    counts: csr_matrix
    weights: csr_matrix
    vectors: Floats
    averaged: Floats
    k: int
    seed: int

    def take(self, rows: Ints) -> Material:
        parts = (self.counts, self.weights, self.vectors, self.averaged)
        counts, weights, vectors, averaged = (part[rows] for part in parts)
        k = min(self.k, len(rows))
        return replace(self, counts=counts, weights=weights, vectors=vectors, averaged=averaged, k=k)


@dataclass(frozen=True, eq=False)
class Found:
    """A method's answer.

    Attributes:
        labels: (documents,) from 0 to k - 1. The caller fills any group that is empty.
        tree: For a hierarchical method, (k - 1, 4) a SciPy linkage matrix whose leaves are the labels.
        word_labels: For co-clustering, (stems,) the group of documents that each belongs with, or -1.
    """

    labels: Ints
    tree: Floats | None = None
    word_labels: Ints | None = None
