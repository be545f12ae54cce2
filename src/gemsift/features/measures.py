"""Distances and similarities between rows, dense or sparse. Sparse rows are never made dense.

Each function compares every row of X with every row of Y, or of X when Y is left out, and returns a
(rows of X, rows of Y) array. A single vector counts as one row.
"""

from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.metrics import DistanceMetric, pairwise

from gemsift.compute.arrays import Floats
from gemsift.compute.sparse import check_indices
from gemsift.errors import InputError
from gemsift.features.checks import canonical


def minkowski(X: Any, Y: Any = None, *, p: float = 2) -> Floats:
    """(Σ |x - y|^p)^(1/p), from the differences themselves. p is 1 or more; infinity gives the largest."""
    if not (isinstance(p, Real) and float(p) >= 1):
        raise InputError(f"p must be at least 1, not {p!r}.")
    left, right = (rows.astype(np.float64, copy=False) for rows in _checked(X, Y))
    if issparse(left) or issparse(right):
        left, right = _narrow(left), _narrow(right)
    return DistanceMetric.get_metric("minkowski", p=p).pairwise(left, None if Y is None else right)


def euclidean(X: Any, Y: Any = None) -> Floats:
    """Minkowski's distance for p = 2, by a matrix product: quicker, but less exact for close rows."""
    return pairwise.euclidean_distances(*_checked(X, Y))


def cosine(X: Any, Y: Any = None) -> Floats:
    """The similarity x · y / (‖x‖ ‖y‖). It is 0 where either row is all zero."""
    return pairwise.cosine_similarity(*_checked(X, Y))


def _checked(X: Any, Y: Any) -> tuple[Any, Any]:
    left = _rows(X)
    return pairwise.check_pairwise_arrays(left, left if Y is None else _rows(Y))


def _rows(rows: Any) -> Any:
    if not issparse(rows):
        return np.atleast_2d(rows)
    return canonical(check_indices(csr_matrix(rows.reshape(1, -1) if rows.ndim == 1 else rows)))


def _narrow(rows: Any) -> csr_matrix:
    """CSR with the 32-bit indices that scikit-learn's metrics need."""
    rows = csr_matrix(rows)
    return csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape)
