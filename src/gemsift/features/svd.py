"""Randomised truncated SVD on threaded products (Halko, Martinsson and Tropp, 2011)."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.compute.dense import dense_product, gram, principal_axes
from gemsift.compute.sparse import any_product

# A direction whose variance is below this share of the largest is rounding error.
_NEGLIGIBLE = {np.dtype(np.float32): 1e-7, np.dtype(np.float64): 1e-14}


def truncated_svd(
    matrix: Any, count: int, *, rounds: int, oversamples: int, seed: int
) -> tuple[Floats, Floats]:
    """The largest singular values of a dense or valid CSR matrix, and its right singular vectors as columns.

    Vectors beyond the matrix's rank are zero.
    """
    entries = matrix.data if issparse(matrix) else matrix
    scale = float(max(entries.max(initial=0), -entries.min(initial=0))) or 1.0
    matrix = matrix * matrix.dtype.type(1 / scale)
    transposed = matrix.T.tocsr() if issparse(matrix) else matrix.T
    wide = matrix.shape[0] < matrix.shape[1]
    to_long, to_short = (transposed, matrix) if wide else (matrix, transposed)
    with threads():
        if count + oversamples >= min(matrix.shape):
            basis = np.eye(min(matrix.shape), dtype=matrix.dtype)
        else:
            basis = _leading_subspace(to_long, to_short, count + oversamples, rounds, seed)
            basis = _orthonormal(basis.astype(matrix.dtype, copy=False))[0]
        image = any_product(to_long, basis)
        squares, axes = principal_axes(image, count)
        real = squares > squares[0] * _NEGLIGIBLE[matrix.dtype]
        values = np.sqrt(squares) * real
        if wide:
            basis, axes = image, axes / np.where(real, values, 1).astype(axes.dtype)
        return values * scale, dense_product(basis, axes * real)


def _leading_subspace(to_long: Any, to_short: Any, width: int, rounds: int, seed: int) -> Floats:
    """Power iteration on the shorter side, in float32.

    Subtracting half the smallest eigenvalue found from all of them widens their ratios, so fewer rounds
    are needed (Feng, Yu, Xie and Tang, 2024).
    """
    to_long, to_short = (side.astype(np.float32, copy=False) for side in (to_long, to_short))
    basis = np.random.default_rng(seed).random((to_long.shape[1], width), np.float32) - np.float32(0.5)
    shift = 0.0
    for step in range(rounds):
        image = any_product(to_short, any_product(to_long, basis))
        if shift:
            image -= np.float32(shift) * basis
        basis, smallest = _orthonormal(image)
        # The random start is not orthonormal, so its image says nothing of the eigenvalues.
        shift = max(shift, (smallest + shift) / 2) if step else 0.0
    return basis


def _orthonormal(columns: Floats) -> tuple[Floats, float]:
    """Orthonormal columns with the same span, and the smallest singular value.

    The Gram matrix gives them at a small part of the cost of QR or LU. Directions that are lost to
    rounding come back as noise, which later rounds can use.
    """
    inner = gram(columns)
    lengths = np.sqrt(np.maximum(np.diag(inner), np.finfo(np.float32).tiny))
    squares, axes = np.linalg.eigh(inner / np.outer(lengths, lengths))
    floor = max(squares[-1], 1) * _NEGLIGIBLE[columns.dtype]
    mixing = axes / np.sqrt(np.maximum(squares, floor)) / lengths[:, None]
    smallest = float(np.sqrt(max(np.linalg.eigvalsh(inner)[0], 0)))
    return dense_product(columns, mixing.astype(columns.dtype)), smallest
