"""The checks of input and parameters that the estimators share."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix, issparse
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.sparse import check_indices
from gemsift.errors import InputError

MATRIX: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def checked_matrix(estimator: Any, X: Any, *, reset: bool, **options: Any) -> Any:
    """X as a dense or valid CSR matrix of floats. The options are those of `check_array`."""
    options = MATRIX | options
    if options.keys() != MATRIX.keys() or not _is_ready(X, options):
        return check_indices(validate_data(estimator, X, reset=reset, **options))
    return _recorded(estimator, X, reset=reset)


def _recorded(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Note X's width, or compare it with the fit's. Names and mismatches are left to scikit-learn."""
    width = getattr(estimator, "n_features_in_", None)
    if hasattr(estimator, "feature_names_in_") or not (reset or X.shape[1] == width):
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    estimator.n_features_in_ = X.shape[1]
    return X


def _is_ready(X: Any, options: dict[str, Any]) -> bool:
    """Whether scikit-learn would hand X back as it is. Its own checks take longer than a small fit."""
    sparse = type(X) in (csr_matrix, csr_array) and options["accept_sparse"] == "csr"
    if not (sparse or type(X) is np.ndarray) or X.ndim != 2 or 0 in X.shape:
        return False
    dtypes = options["dtype"]
    if X.dtype not in (dtypes if isinstance(dtypes, list) else [dtypes]) or (sparse and not _is_sound(X)):
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.isfinite((X.data if sparse else X).sum()))


def _is_sound(X: csr_matrix) -> bool:
    """Whether every index leads to a value or a column. Read as unsigned, a negative one is too large."""
    indptr, indices = X.indptr, X.indices
    if indptr.shape != (X.shape[0] + 1,) or not indices.shape == X.data.shape == (indptr[-1],):
        return False
    if indptr[0] or indptr.dtype.kind != "i" or indices.dtype.kind != "i" or (indptr[1:] < indptr[:-1]).any():
        return False
    highest = indices.view(f"u{indices.itemsize}").max(initial=0)
    return int(highest) < min(X.shape[1], 1 << (8 * indices.itemsize - 1))


def checked_classes(estimator: Any, X: Any, y: Any) -> tuple[Any, Any, Ints]:
    """X as `checked_matrix` gives it, the sorted classes, and each row's place among them."""
    if type(y) is np.ndarray and y.dtype.kind in "biu" and _is_ready(X, MATRIX) and y.shape == X.shape[:1]:
        return _recorded(estimator, X, reset=True), *np.unique(y, return_inverse=True)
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


def signed_weights(given: Any, rows: int) -> Floats:
    if given is None:
        return np.ones(rows)
    weights = np.full(rows, given) if np.isscalar(given) else given
    weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise InputError(f"sample_weight must be {rows:,} numbers, one for each row.")
    return np.require(weights, requirements=["C", "W"])


def checked_weights(given: Any, rows: int) -> Floats:
    weights = signed_weights(given, rows)
    if weights.min(initial=0) < 0 or not weights.any():
        raise InputError(f"sample_weight must be {rows:,} numbers, none negative and not every weight zero.")
    return weights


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
