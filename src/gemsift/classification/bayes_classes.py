"""The labels, weights and priors that `NaiveBayes` is given."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, unique_labels

from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import InputError
from gemsift.reading.wording import listed

# Priors such as 0.1, 0.2 and 0.7 miss 1 by their rounding.
_SLACK = 1e-9


def checked_labels(y: Any, rows: int) -> tuple[Any, Ints]:
    """The sorted classes, and each row's place among them."""
    if y is None:
        raise InputError("NaiveBayes requires y to be passed, but the target y is None.")
    y = column_or_1d(np.array(y, object) if _is_words(y) else y, warn=True)
    if len(y) != rows or not rows:
        raise InputError(f"There are {rows:,} rows and {len(y):,} labels. Give one label for each row.")
    if y.dtype.kind in "OU" and any(isinstance(label, str) for label in y):
        return _numbered_words(y.tolist())
    if y.dtype.kind not in "biu":
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    return np.unique(y, return_inverse=True)


def _is_words(y: Any) -> bool:
    """NumPy would turn a NaN among them into the word "nan"."""
    return isinstance(y, list | tuple) and any(isinstance(label, str) for label in y)


def _numbered_words(labels: list[Any]) -> tuple[Any, Ints]:
    """Hashing is several times quicker than NumPy's sort of strings."""
    distinct = set(labels)
    if not all(isinstance(label, str) for label in distinct):
        row = next(at for at, label in enumerate(labels) if not isinstance(label, str))
        raise InputError(f"The label of row {row} is {labels[row]!r}. Name its class, or leave the row out.")
    places = {label: at for at, label in enumerate(sorted(distinct))}
    return np.array(list(places)), np.fromiter(map(places.__getitem__, labels), np.int64, len(labels))


def joined_classes(*lists: Any) -> Any:
    """The sorted union of arrays of classes, any of which may be None."""
    given = [np.asarray(own) for own in lists if own is not None and len(own)]
    return given[0] if all(np.array_equal(own, given[0]) for own in given) else unique_labels(*given)


def class_shares(prior: Any, classes: Any, sizes: Floats, *, final: bool) -> Floats:
    """(classes,) the priors, in proportion. Classes that a mapping omits share the rest by `sizes`.

    Args:
        final: Whether no class is still to come, so that a key which is none of them is a mistake.
    """
    if prior is None:
        return sizes
    if not isinstance(prior, Mapping):
        shares = _checked_shares(prior)
        if shares.shape != classes.shape:
            raise InputError(
                f"class_prior has {shares.size} values for the {len(classes)} classes {_listed(classes)}. "
                "Give one for each in that order, or a dict by class."
            )
        return _not_all_zero(shares)
    names, total = classes.tolist(), _checked_shares(list(prior.values())).sum()
    if final and (strangers := [key for key in prior if key not in names]):
        raise InputError(f"class_prior names {strangers!r}, but the classes are {names!r}.")
    omitted = np.array([name not in prior for name in names])
    if omitted.any() and total > 1 - _SLACK:
        raise InputError(
            f"class_prior leaves nothing for {_listed(classes[omitted])}. Give every class a value, "
            "or values that add up to less than 1."
        )
    rest = sizes * omitted * max(1 - total, 0) / ((sizes * omitted).sum() or 1)
    return _not_all_zero(np.array([prior.get(name, 0) for name in names], np.float64) + rest)


def _checked_shares(values: Any) -> Floats:
    shares = np.asarray(values)
    if shares.dtype.kind not in "iuf" or not (np.isfinite(shares) & (shares >= 0)).all():
        raise InputError(f"class_prior must hold numbers from 0 up, not {values!r}.")
    return shares.astype(np.float64)


def _not_all_zero(shares: Floats) -> Floats:
    if not shares.any():
        raise InputError("class_prior is 0 for every class. Give at least one a share.")
    return shares


def _listed(classes: Any) -> str:
    return listed([str(name) for name in classes.tolist()], 10)
