"""Randomised truncated SVD on threaded products (Halko, Martinsson and Tropp, 2011)."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.compute.dense import dense_product, gram, principal_axes
from gemsift.compute.sparse import sparse_product

# A direction whose variance is below this share of the largest is rounding error.
_NEGLIGIBLE = {np.dtype(np.float32): 1e-7, np.dtype(np.float64): 1e-14}


def truncated_svd(
    matrix: Any, count: int, *, rounds: int, oversamples: int, seed: int
) -> tuple[Floats, Floats]:
    """The largest singular values of a dense or valid CSR matrix, and its right singular vectors as columns.

    Vectors beyond the matrix's rank are zero. The power iterations run in float32. Between them only the
    shorter side is orthonormalised, and by its Gram matrix, at a small part of the cost of QR or LU.
    """
    product = sparse_product if issparse(matrix) else dense_product
    transposed = matrix.T.tocsr() if issparse(matrix) else matrix.T
    wide = matrix.shape[0] < matrix.shape[1]
    to_long, to_short = (transposed, matrix) if wide else (matrix, transposed)
    short = min(matrix.shape)
    with threads():
        if count + oversamples >= short:
            basis = np.eye(short, dtype=matrix.dtype)
        else:
            basis = np.random.default_rng(seed).random((short, count + oversamples), np.float32) - 0.5
            for _ in range(rounds):
                basis = _spread(product(to_short, product(to_long, basis).astype(np.float32, copy=False)))
            basis = _spread(basis.astype(matrix.dtype, copy=False))
        image = product(to_long, basis)
        squares, axes = principal_axes(image, count)
        real = squares > squares[0] * _NEGLIGIBLE[matrix.dtype]
        values = np.sqrt(squares) * real
        if wide:
            return values, dense_product(image, axes * (real / np.where(real, values, 1)).astype(axes.dtype))
        return values, dense_product(basis, axes * real)


def _spread(columns: Floats) -> Floats:
    """Orthonormal columns with the same span. Directions lost to rounding come back as noise, not zeros."""
    inner = gram(columns)
    lengths = np.sqrt(np.maximum(np.diag(inner), np.finfo(np.float32).tiny))
    squares, axes = np.linalg.eigh(inner / np.outer(lengths, lengths))
    floor = max(squares[-1], 1) * _NEGLIGIBLE[columns.dtype]
    return dense_product(
        columns, (axes / np.sqrt(np.maximum(squares, floor)) / lengths[:, None]).astype(columns.dtype)
    )
