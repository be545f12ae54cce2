import numpy as np
import pytest
from scipy import sparse

from gemsift import InputError
from gemsift.features.measures import cosine, euclidean, minkowski


def wide_indices(rows):
    matrix = sparse.csr_array(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


FORMS = [np.asarray, sparse.csr_matrix, sparse.coo_array, wide_indices]
ROWS = np.random.default_rng(0).integers(-2, 3, (9, 6)) * (np.arange(9) % 4 > 0)[:, None]
X, Y = ROWS[:4], ROWS[4:]


@pytest.mark.parametrize("left", FORMS)
@pytest.mark.parametrize("right", FORMS)
def test_the_measures_follow_their_formulas(left, right):
    for p in 1, 1.5, 2, 3, np.inf:
        np.testing.assert_allclose(
            minkowski(left(X), right(Y), p=p), np.linalg.norm(X[:, None] - Y, p, axis=2)
        )
    np.testing.assert_allclose(euclidean(left(X), right(Y)), np.linalg.norm(X[:, None] - Y, axis=2))
    lengths = np.outer(*(np.linalg.norm(rows, axis=1) for rows in (X, Y)))
    np.testing.assert_allclose(cosine(left(X), right(Y)), X @ Y.T / np.maximum(lengths, 1), atol=1e-12)


@pytest.mark.parametrize("measure", [minkowski, euclidean, cosine])
def test_one_matrix_is_compared_with_itself_and_a_vector_is_a_row(measure):
    np.testing.assert_allclose(measure(sparse.csr_matrix(X)), measure(X, X.copy()), atol=1e-12)
    for vector in X[1], sparse.csr_array(X)[1]:
        np.testing.assert_allclose(measure(vector, Y), measure(X, Y)[1:2], atol=1e-12)


def test_unsorted_indices_are_read_rightly_and_left_alone():
    rows = sparse.csr_matrix(([1.0, 2.0, 2.0, 1.0], [1, 0, 0, 1], [0, 2, 4]), (2, 2))
    assert not minkowski(rows, p=3).any()
    assert rows.indices.tolist() == [1, 0, 0, 1]


def test_very_wide_rows_stay_sparse():
    assert minkowski(sparse.eye(500, 2**30, format="csr"), p=1)[0, :2].tolist() == [0, 2]


@pytest.mark.parametrize("p", [0.5, np.nan, "2"])
def test_a_power_that_gives_no_metric_is_refused(p):
    with pytest.raises(InputError, match="p must be"):
        minkowski(X, p=p)
