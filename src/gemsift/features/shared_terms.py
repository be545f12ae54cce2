"""A second look at each document's neighbours, by the very terms that they share.

A reduced space blurs rare words, yet two near documents that share one are the surest of a kind.
"""

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, squared_lengths
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.features.neighbours import Neighbours

# The cosine of the terms counts for half that of the vectors. Results are flat from here to 2.
_TERM_WEIGHT = 0.5
_BLOCK_ROWS = 1024


def rerank(neighbours: Neighbours, weights: csr_matrix, count: int) -> Neighbours:
    """The best `count` of each row's neighbours, by their cosine and that of the rows' `weights`."""
    rows, products = neighbours.rows, np.empty_like(neighbours.cosines)
    if weights.shape[0] != len(rows):
        raise ValueError(f"There are {len(rows):,} rows but {weights.shape[0]:,} rows of weights.")
    matrix = (
        weights.indptr.astype(np.int64),
        weights.indices.astype(np.int32),
        weights.data.astype(np.float32),
    )

    def multiply(block: slice) -> None:
        _products(*matrix, block.start, rows[block], np.zeros(weights.shape[1], np.float32), products[block])

    map_blocks(multiply, len(rows), _BLOCK_ROWS)
    lengths = np.maximum(np.sqrt(squared_lengths(weights)), 1e-9)
    scores = neighbours.cosines + _TERM_WEIGHT * products / (lengths[:, None] * lengths[rows])
    best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    return Neighbours(np.take_along_axis(rows, best, 1), np.take_along_axis(neighbours.cosines, best, 1))


@kernel
def _products(
    indptr: Ints, indices: Ints, data: Floats, first: int, others: Ints, spread: Floats, products: Floats
) -> None:
    """The products of CSR rows, from `first` on, with their `others`. `spread` is a zero row to work in."""
    for row in range(len(others)):
        start, end = indptr[first + row], indptr[first + row + 1]
        for at in range(start, end):
            spread[indices[at]] = data[at]
        for place in range(others.shape[1]):
            other, total = others[row, place], np.float32(0)
            for term in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
                total += data[term] * spread[np.uint32(indices[term])]
            products[row, place] = total
        for at in range(start, end):
            spread[indices[at]] = 0
