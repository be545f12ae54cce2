import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator

from gemsift.features.checks import checked_classes, checked_matrix


@pytest.mark.parametrize(
    ("part", "place", "value"),
    [("indices", 1, -1), ("indices", 1, 3), ("indptr", 0, 1), ("indptr", 1, 3), ("indptr", 3, 4)]
    + [("data", 0, value) for value in (np.nan, np.inf)],
)
def test_a_damaged_matrix_is_refused(part, place, value):
    X = csr_matrix(np.eye(3))
    getattr(X, part)[place] = value
    with pytest.raises(ValueError, match=r"ind|NaN|infinity"):
        checked_matrix(BaseEstimator(), X, reset=True)
    with pytest.raises(ValueError, match=r"ind|NaN|infinity"):
        checked_classes(BaseEstimator(), X, np.arange(3) % 2)


def test_widths_and_names_are_kept_as_scikit_learn_keeps_them():
    model = BaseEstimator()
    checked_matrix(model, pl.DataFrame({"a": [1.0], "b": [2.0]}), reset=True)
    with pytest.warns(UserWarning, match="feature names"):
        checked_matrix(model, np.eye(2), reset=False)
    checked_matrix(model, np.eye(3), reset=True)
    assert vars(model) == {"n_features_in_": 3}
    with pytest.raises(ValueError, match="expecting 3"):
        checked_matrix(model, np.eye(2), reset=False)
