"""Dense products over fixed blocks of rows, so that their sums do not depend on the number of threads."""

from collections.abc import Callable

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import map_blocks

_BLOCK_ROWS = 2048


def dense_product(left: Floats, right: Floats) -> Floats:
    """`left @ right`."""
    product = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    map_blocks(lambda rows: np.matmul(left[rows], right, out=product[rows]), len(left), _BLOCK_ROWS)
    return product


def gram(rows: Floats) -> Floats:
    """`rows.T @ rows`, with the blocks added in float64."""
    return gram_of(rows.__getitem__, len(rows))


def gram_of(make: Callable[[slice], Floats], rows: int) -> Floats:
    """The `gram` of so many rows, which are made a block at a time."""

    def part(block: slice) -> Floats:
        own = make(block)
        return own.T @ own

    parts = map_blocks(part, rows, _BLOCK_ROWS) or [part(slice(0))]
    return sum(parts, np.zeros(parts[0].shape))


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The `leading_axes` of `rows.T @ rows`."""
    values, vectors = leading_axes(gram(rows), count)
    return values, vectors.astype(rows.dtype)


def leading_axes(inner: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` largest eigenvalues of a Gram matrix, falling, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(inner)
    return np.maximum(values[::-1][:count], 0), vectors[:, ::-1][:, :count]


def upright(axes: Floats) -> Floats:
    """Columns turned so that the largest entry of each is positive. An axis's own sign is arbitrary."""
    return axes * np.where(axes.max(axis=0) < -axes.min(axis=0), -1, 1).astype(axes.dtype)
