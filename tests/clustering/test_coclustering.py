import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.clustering.estimators.coclustering import CoClustering
from gemsift.clustering.estimators.fuzzy_coclustering import FuzzyCoClustering
from gemsift.clustering.fuzzifiers import FUZZIFIERS

TWO_BLOCKS = [[1, 1, 0.2, 0.4], [1.1, 1.2, 0, 0.1], [0, 0.1, 2.3, 2.2], [0, 0, 2.3, 2.3]]
MODELS = [CoClustering(2)]
MODELS += [
    FuzzyCoClustering(2, fuzzifier=name, residuals=flag) for name in FUZZIFIERS for flag in (True, False)
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_four_by_four_matrix_gives_its_two_blocks(model):
    model.fit(TWO_BLOCKS)
    assert model.row_labels_.tolist() in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert model.column_labels_.tolist() == model.row_labels_.tolist()


def test_a_block_can_be_cut_out():
    model = CoClustering(2).fit(TWO_BLOCKS)
    assert model.get_submatrix(model.labels_[0], np.array(TWO_BLOCKS)).tolist() == [[1, 1], [1.1, 1.2]]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 6))
def test_the_objective_is_the_modularity_and_never_falls(seed, k):
    matrix = np.random.default_rng(seed).poisson(0.5, (25, 14))
    model = CoClustering(k, init="random", tol=0).fit(matrix)
    excess = (matrix - np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / matrix.sum()) / matrix.sum()
    assert model.objective_ == pytest.approx(excess[model.labels_[:, None] == model.column_labels_].sum())
    assert (np.diff(model.objectives_) > -1e-12).all()
    assert set(model.labels_) == set(model.column_labels_) == set(range(k))
