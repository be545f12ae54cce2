"""How many dimensions a matrix supports, by parallel analysis (Horn, 1965)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix

from gemsift.compute.arrays import Floats


def dimensions_above_chance(
    matrix: Any, values: Floats, singular_values: Callable[[csr_matrix], Floats], seed: int
) -> int:
    """How many of a matrix's leading singular values exceed those that it has with each column shuffled.

    The first always counts: without centring it is mostly the mean row, which shuffling keeps.
    """
    above = values[1:] > singular_values(shuffled_columns(matrix, seed))[1:]
    return 1 + int(np.logical_and.accumulate(above).sum())


def shuffled_columns(matrix: Any, seed: int) -> csr_matrix:
    """Each column's values in other rows, so that the columns are independent.

    The rows are put in an order that comes from their content, and each column is rotated by its own
    random step. That moves only the stored values, and no two of them collide.
    """
    generator, (rows, columns) = np.random.default_rng(seed), matrix.shape
    entries = coo_matrix(matrix)
    keys = np.bincount(entries.row, entries.data * generator.normal(size=columns)[entries.col], rows)
    # Like rows have like keys, and would stay together under a small step.
    places = np.empty(rows, np.int64)
    places[np.argsort(keys, kind="stable")] = generator.permutation(rows)
    moved = (places[entries.row] + generator.integers(rows, size=columns)[entries.col]) % rows
    return csr_matrix((entries.data, (moved, entries.col)), matrix.shape)
