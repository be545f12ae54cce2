"""The input checks that the transformers of a document-term matrix share."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from gemsift.compute.arrays import Ints
from gemsift.compute.sparse import check_indices

MATRIX: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def checked_matrix(estimator: Any, X: Any, *, reset: bool) -> Any:
    """X as a dense or valid CSR matrix of floats."""
    return check_indices(validate_data(estimator, X, reset=reset, **MATRIX))


def checked_classes(estimator: Any, X: Any, y: Any) -> tuple[Any, Any, Ints]:
    """X as `checked_matrix` gives it, the sorted classes, and each row's place among them."""
    X, y = validate_data(estimator, X, y, **MATRIX)
    check_classification_targets(y)
    return check_indices(X), *np.unique(y, return_inverse=True)


def canonical(matrix: Any) -> Any:
    """A dense matrix as it is; a CSR matrix with sorted, distinct indices, copied if it lacks them."""
    if issparse(matrix) and not matrix.has_canonical_format:
        matrix = csr_matrix(matrix, copy=True)
        matrix.sum_duplicates()
    return matrix
