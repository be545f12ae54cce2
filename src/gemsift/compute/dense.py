"""Dense products over fixed blocks of rows, so that their sums do not depend on the number of threads."""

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
    parts = map_blocks(lambda block: rows[block].T @ rows[block], len(rows), _BLOCK_ROWS)
    return sum(parts, np.zeros((rows.shape[1], rows.shape[1])))


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` largest eigenvalues of `rows.T @ rows`, falling, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(gram(rows))
    return np.maximum(values[::-1][:count], 0), vectors[:, ::-1][:, :count].astype(rows.dtype)


def upright(axes: Floats) -> Floats:
    """Columns turned so that the largest entry of each is positive. An axis's own sign is arbitrary."""
    return axes * np.where(axes.max(axis=0) < -axes.min(axis=0), -1, 1).astype(axes.dtype)
