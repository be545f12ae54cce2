"""Hashes of sparse and dense rows, which find their repeats and put them in an order set by content."""

from typing import Any

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel

# Odd, with its bits well mixed, so that a column's number reaches all 64.
_SPREAD = 0x9E3779B97F4A7C15
_NAN, _INFINITY, _UNSIGNED = np.uint64(0x7FF8 << 48), np.uint64(0x7FF0 << 48), np.uint64(2**63 - 1)


def sparse_row_hashes(rows: Any, seed: int = 0, dtype: type = np.float64) -> Ints:
    """A 64-bit hash of each row of a CSR matrix with no repeated column or stored zero, at this precision."""
    hashes, salt = np.empty(rows.shape[0], np.uint64), np.uint64((seed + 1) * _SPREAD % 2**64)
    _hash(rows.indptr, rows.indices, rows.data, dtype is np.float32, salt, hashes)
    return hashes


@kernel
def _hash(indptr: Ints, indices: Ints, values: Floats, single: bool, salt: Any, hashes: Ints) -> None:
    """Sum over each row the `hashing.scramble` of its values' bits, each mixed with its column."""
    for row in range(len(hashes)):
        total = np.uint64(0)
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value = np.float64(np.float32(values[at])) if single else np.float64(values[at])
            bits = np.float64(value).view(np.uint64)
            total += _mixed((bits ^ np.uint64(indices[at]) * np.uint64(_SPREAD)) + salt)
        hashes[row] = total


@kernel
def add_cell_hashes(cells: Ints, salts: Ints, hashes: Ints) -> None:
    """Add to each row's hash its salted and scrambled cells, which are the bits of floats, by column."""
    for a in range(len(salts)):
        column, salt = cells[a], salts[a]
        for i in range(len(hashes)):
            size = column[i] & _UNSIGNED
            bits = _NAN if size > _INFINITY else column[i] if size else size
            hashes[i] += _mixed((bits ^ salt) + np.uint64(_SPREAD))


@kernel
def _mixed(value: Any) -> Any:
    """The steps of `hashing.scramble` after its salt, on one number."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)
