import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift.clustering.estimators.mst import MSTClustering
from gemsift.clustering.material import Material
from gemsift.clustering.mst import for_documents


@parametrize_with_checks([MSTClustering()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def plain_cuts(X, k, least):
    forest = minimum_spanning_tree(cdist(X, X)).toarray()
    while (found := connected_components(forest))[0] < k:
        for edge in sorted(zip(*forest.nonzero(), strict=True), key=lambda edge: -forest[edge]):
            trial = forest.copy()
            trial[edge] = 0
            labels = connected_components(trial)[1]
            if np.bincount(labels)[labels[list(edge)]].min() >= least:
                forest = trial
                break
        else:
            least //= 2
    return found[1], forest.sum()


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), k=st.integers(2, 6), least=st.integers(1, 12))
def test_cuts_equal_the_plain_rule(form, seed, k, least):
    X = np.random.default_rng(seed).normal(size=(30, 3))
    model, (labels, length) = MSTClustering(k, min_cluster_size=least).fit(form(X)), plain_cuts(X, k, least)
    assert adjusted_rand_score(model.labels_, labels) == 1
    assert model.objective_ == pytest.approx(length)
    assert model.edge_lengths_ == pytest.approx(cdist(X, X)[tuple(model.edges_.T)])
    assert hierarchy.is_valid_linkage(model.linkage_matrix_)
    assert hierarchy.is_monotonic(model.linkage_matrix_)


def test_an_outlier_is_no_group_unless_the_guard_is_off():
    X = np.random.default_rng(0).normal(size=(61, 2)) + np.repeat([0, 10, 99], [30, 30, 1])[:, None]
    assert sorted(np.bincount(MSTClustering(2).fit_predict(X))) == [30, 31]
    assert sorted(np.bincount(MSTClustering(2, min_cluster_size=1).fit_predict(X))) == [1, 60]


def test_repeats_stay_together_and_ties_ignore_row_order():
    random = np.random.default_rng(0)
    X, order = random.integers(0, 4, (200, 2)), random.permutation(200)
    labels = MSTClustering(7).fit_predict(X)
    assert len(np.unique(np.column_stack([X, labels]), axis=0)) == 16
    assert np.array_equal(MSTClustering(7, n_jobs=1).fit_predict(X[order]), labels[order])


@pytest.mark.parametrize(("count", "k"), [(1, 1), (2, 1), (2, 2), (5, 3), (5, 5)])
@pytest.mark.parametrize("width", [0, 3])
def test_identical_documents_are_split_into_k_groups(count, k, width):
    vectors, counts = np.ones((count, width), np.float32), csr_matrix((count, 0))
    found = for_documents(Material(counts, counts, vectors, vectors, k, 0))
    assert (len(set(found.labels)), len(found.tree)) == (k, k - 1)
