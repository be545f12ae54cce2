"""The checks of input and parameters that the estimators share."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.sparse import check_indices
from gemsift.errors import InputError

MATRIX: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def checked_matrix(estimator: Any, X: Any, *, reset: bool, **options: Any) -> Any:
    """X as a dense or valid CSR matrix of floats. The options are those of `check_array`."""
    return check_indices(validate_data(estimator, X, reset=reset, **MATRIX | options))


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


def without_zeros(matrix: csr_matrix) -> csr_matrix:
    """As `canonical`, and with no stored zero."""
    matrix = canonical(matrix)
    if not matrix.data.all():
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    return matrix


def checked_weights(given: Any, rows: int) -> Floats:
    weights = np.ones(rows) if given is None else np.full(rows, given) if np.isscalar(given) else given
    weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,) or weights.min() < 0 or not weights.any():
        raise InputError(f"sample_weight must be {rows:,} numbers, none negative and not every weight zero.")
    return np.asarray(weights)


def checked_seed(state: Any) -> int:
    return (
        int(state) % 2**32
        if isinstance(state, Integral)
        else int(check_random_state(state).randint(2**31 - 1))
    )


def checked_count(estimator: Any, name: str, least: int = 1) -> int:
    return int(check_scalar(getattr(estimator, name), name, Integral, min_val=least))


def checked_number(estimator: Any, name: str, *, zero: bool = True, most: float = 1e300) -> float:
    value = check_scalar(getattr(estimator, name), name, Real)
    if not (0 < value <= most or (zero and value == 0)):
        bound = f"at most {most:g}" if most < 1e300 else "finite"
        raise InputError(f"{name} must be {'at least' if zero else 'above'} 0 and {bound}, not {value}.")
    return float(value)


def checked_choice(estimator: Any, name: str, choices: Iterable[str]) -> str:
    if (value := getattr(estimator, name)) not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return str(value)


def checked_groups(estimator: Any, rows: int) -> int:
    if (k := checked_count(estimator, "n_clusters")) > rows:
        raise InputError(f"n_clusters={k} is more than n_samples={rows}. Ask for fewer.")
    return k
