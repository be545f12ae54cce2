"""Rows made ready for a tree: checked, in float64, ordered by content, and with repeats set aside."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack, issparse

from gemsift.compute.arrays import Floats, Ints, squared_lengths
from gemsift.compute.long_tables import table_hashes
from gemsift.compute.row_hashes import sparse_row_hashes
from gemsift.compute.sparse import check_indices
from gemsift.errors import InputError

METRICS = ("euclidean", "cosine", "manhattan", "minkowski")
# Scaled differences are below 4, so up to this power no cost is infinite, which would leave no nearest row.
_HIGHEST_POWER = 256


@dataclass(frozen=True, eq=False)
class Points:
    """Distinct rows. A cost is the sum of |difference| ** power, and rises with the distance.

    Attributes:
        distinct: Dense or canonical CSR rows. For cosine they have length 1.
        repeats: How many of the caller's rows each stands for.
        order: The caller's row numbers, in runs of those lengths.
        unit: The length, in the caller's units, of 1 in `distinct`.
    """

    distinct: Any
    repeats: Ints
    order: Ints
    unit: float
    power: float
    cosine: bool

    def euclidean(self, method: str) -> Points:
        """The same points for a method that takes means, and so knows no other distance."""
        if self.power != 2:
            raise InputError(f"The {method} linkage needs the euclidean or cosine metric. Try average.")
        return replace(self, cosine=False)

    def distances(self, costs: Floats) -> Floats:
        return costs / 2 if self.cosine else costs ** (1 / self.power) * self.unit

    def restore(self, pairs: Ints, heights: Floats) -> tuple[Ints, Floats]:
        """Joins of the caller's rows, and their heights: first the repeats, then these distinct pairs."""
        if len(self.repeats) == len(self.order):
            return self.order[pairs], heights
        starts = np.cumsum(self.repeats) - self.repeats
        later = np.delete(np.arange(len(self.order)), starts)
        joins = np.concatenate([np.column_stack([later - 1, later]), starts[pairs]])
        return self.order[joins], np.concatenate([np.zeros(len(later)), heights])


def points_of(X: Any, metric: str, p: float = 2) -> Points:
    if metric not in METRICS:
        raise InputError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}.")
    power = {"manhattan": 1, "minkowski": p}.get(metric, 2)
    if not 1 <= power <= _HIGHEST_POWER:
        raise InputError(f"p must be a number from 1 to {_HIGHEST_POWER}, not {p!r}.")
    rows, unit = _scaled_copy(X)
    if metric == "cosine":
        rows, unit = _directions(rows), 1.0
    hashes = sparse_row_hashes(rows) if issparse(rows) else table_hashes(rows)
    order = np.argsort(hashes, kind="stable")
    ranked = hashes[order]
    bounds = np.flatnonzero(np.concatenate([[True], ranked[1:] != ranked[:-1], [True]]))
    return Points(
        rows[order[bounds[:-1]]], bounds[1:] - bounds[:-1], order, unit, float(power), metric == "cosine"
    )


def _scaled_copy(X: Any) -> tuple[Any, float]:
    """Dividing by a power of two loses nothing, and keeps squares from overflowing."""
    if issparse(X):
        rows = csr_matrix(check_indices(X), dtype=np.float64, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        values = rows.data
    else:
        rows = values = np.array(X, np.float64, order="C")
    if rows.ndim != 2 or not rows.shape[0]:
        raise InputError(f"A tree needs a matrix with at least one row, not one of shape {rows.shape}.")
    largest = np.maximum(values.max(initial=0), -values.min(initial=0))
    if not np.isfinite(largest):
        raise InputError("The rows hold NaN or infinity. Fill those values, or leave their rows out.")
    unit = float(np.ldexp(0.5, np.frexp(largest)[1]))
    values /= unit
    return rows, unit


def _directions(rows: Any) -> Any:
    """Rows of length 1. All-zero rows get an axis of their own, at cosine 0 with every other row."""
    lengths = np.sqrt(squared_lengths(rows))
    empty = (lengths == 0)[:, None]
    if issparse(rows):
        rows.data /= np.repeat(lengths + empty[:, 0], np.diff(rows.indptr))
        return hstack([rows, csr_matrix(empty)], "csr") if empty.any() else rows
    rows /= lengths[:, None] + empty
    return np.hstack([rows, empty]) if empty.any() else rows
