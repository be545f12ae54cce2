"""Term weights: (1 + ln count) × smoothed idf, in rows of unit length."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.compute.sparse import count_matrix
from gemsift.language.terms import Terms


def term_counts(terms: Terms, columns: Mapping[str, int] | None = None) -> csr_matrix:
    """(documents, stems) counts; or (documents, columns), given the column of each stem that is known."""
    places, width = terms.form_terms, terms.stem_count
    if columns is not None:
        # The last entry is what a dropped word's -1 finds.
        places, width = np.array([*(columns.get(stem, -1) for stem in terms.stems), -1])[places], len(columns)
    return count_matrix(terms.tokens.ids, terms.tokens.offsets, places[terms.word_forms], width)


def document_frequencies(counts: csr_matrix) -> Ints:
    """(columns,) how many rows hold each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def smoothed_idf(frequencies: Ints, documents: int) -> Floats:
    """1 + ln((1 + N) / (1 + df)), as if one more document held every term."""
    return 1 + np.log((1 + documents) / (1 + frequencies))


def tfidf(counts: csr_matrix, idf: Floats, *, sublinear: bool = True, unit: bool = True) -> csr_matrix:
    """Weight a valid CSR matrix of counts. The result shares its index arrays."""
    data = np.log(counts.data) + 1 if sublinear else counts.data.copy()
    _weigh(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32, copy=False),
        data,
        idf.astype(data.dtype),
        unit,
    )
    return csr_matrix((data, counts.indices, counts.indptr), counts.shape)


@kernel
def _weigh(indptr: Ints, indices: Ints, data: Floats, idf: Floats, unit: bool) -> None:
    """Multiply each value by its column's weight, then scale each row to length 1 if asked."""
    for row in range(len(indptr) - 1):
        squares = 0.0
        for at in range(indptr[row], indptr[row + 1]):
            data[at] *= idf[indices[at]]
            squares += np.float64(data[at]) * data[at]
        if unit and squares > 0:
            scale = 1 / np.sqrt(squares)
            for at in range(indptr[row], indptr[row + 1]):
                data[at] *= scale
