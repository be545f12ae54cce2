import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist, squareform
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift.clustering import hac
from gemsift.clustering.estimators.hac import HAC
from gemsift.clustering.hac import LINKAGES, chain, for_documents, linkage, spanning
from gemsift.clustering.material import Material
from gemsift.clustering.trees import count_at, crown, cut
from gemsift.compute.arrays import unit_rows
from gemsift.errors import InputError

FORMS = pytest.mark.parametrize("form", [np.asarray, csr_matrix])
METHODS = pytest.mark.parametrize("method", LINKAGES)


@pytest.fixture(autouse=True, scope="module", params=["by matrix", "by search"])
def _each_algorithm(request):
    with pytest.MonkeyPatch.context() as patch:
        for module in (hac, spanning) if request.param == "by search" else ():
            patch.setattr(module, "FEW_ROWS", 0)
        yield


def rows(count=120, seed=0):
    table = np.random.default_rng(seed).normal(size=(count, 12))
    return np.where(np.abs(table) < 0.3, 0, table)


def together(labels):
    return labels[:, None] == labels


@parametrize_with_checks([HAC(), HAC(linkage="average")])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@FORMS
@METHODS
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_trees_equal_scipys(form, method, metric):
    X = rows()
    if metric == "cosine" and method in ("ward", "centroid"):
        expected = hierarchy.linkage(unit_rows(X), method)
    else:
        expected = hierarchy.linkage(X, method, metric)
    np.testing.assert_allclose(linkage(form(X), method, metric), expected, rtol=1e-11)


@FORMS
@pytest.mark.parametrize("method", ["single", "complete", "average"])
@pytest.mark.parametrize("p", [1, 3.5])
def test_minkowski_trees_equal_scipys(form, method, p):
    X = rows(60)
    expected = hierarchy.linkage(squareform(cdist(X, X, "minkowski", p=p)), method)
    np.testing.assert_allclose(linkage(form(X), method, "minkowski", p=p), expected, rtol=1e-11)


@METHODS
def test_many_blocks_on_any_threads_in_any_order(method):
    X, order = rows(1100), np.random.default_rng(1).permutation(1100)
    one, three = (HAC(7, linkage=method, n_jobs=jobs).fit(X) for jobs in (1, 3))
    shuffled = HAC(7, linkage=method).fit(X[order])
    np.testing.assert_allclose(one.linkage_matrix_, hierarchy.linkage(X, method), rtol=1e-11)
    assert np.array_equal(one.linkage_matrix_, three.linkage_matrix_)
    assert np.array_equal(one.distances_, shuffled.distances_)
    assert np.array_equal(together(one.labels_[order]), together(shuffled.labels_))


@METHODS
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_detail_too_fine_for_float32_at_any_scale(method, scale):
    X = rows(90) * 1e-5 + np.repeat(rows(3, seed=1), 30, axis=0)
    expected = hierarchy.linkage(X, method) * [1, 1, scale, 1]
    np.testing.assert_allclose(linkage(X * scale, method), expected, rtol=1e-9)


def distance(left, right, method):
    between, means = cdist(left, right), np.linalg.norm(left.mean(axis=0) - right.mean(axis=0))
    ward = means * np.sqrt(2 / (1 / len(left) + 1 / len(right)))
    return dict(zip(LINKAGES, [between.min(), between.max(), between.mean(), means, ward], strict=True))[
        method
    ]


@FORMS
@METHODS
@settings(max_examples=12, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), count=st.integers(1, 13))
def test_among_ties_and_repeats_each_join_is_a_nearest_pair(form, method, seed, count):
    X = np.random.default_rng(seed).integers(0, 3, (count, 2)).astype(float)
    clusters = dict(enumerate(X[:, None]))
    for node, (a, b, height, size) in enumerate(linkage(form(X), method), count):
        least = min(distance(clusters[i], clusters[j], method) for i in clusters for j in clusters if i < j)
        assert [height, distance(clusters[a], clusters[b], method)] == pytest.approx([least, least])
        clusters[node] = np.vstack([clusters.pop(a), clusters.pop(b)])
        assert len(clusters[node]) == size
    assert len(clusters) == 1


@FORMS
@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_zero_rows_are_alike_and_at_cosine_0_with_the_rest(form, method):
    tree = linkage(form(np.array([[0.0, 0], [3, 4], [0, 0], [4, 3]])), method, "cosine")
    np.testing.assert_allclose(tree, [[0, 2, 0, 2], [1, 3, 0.04, 2], [4, 5, 1, 4]])


@pytest.mark.parametrize("method", ["single", "average", "centroid", "ward"])
def test_memory_is_far_below_that_of_all_distances(method):
    X = rows(4000)
    linkage(X[:20], method, "cosine")
    tracemalloc.start()
    HAC(linkage=method, metric="cosine", n_jobs=2).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(X) ** 2 / 5


def test_cuts_by_count_and_by_height_equal_scipys():
    X = rows()
    by_count = HAC(6).fit(X)
    tree = by_count.linkage_matrix_
    by_height = HAC(None, distance_threshold=tree[-5, 2]).fit(X)
    assert np.array_equal(together(by_count.labels_), together(hierarchy.fcluster(tree, 6, "maxclust")))
    assert np.array_equal(by_count.labels_, by_height.labels_)
    assert (by_height.n_clusters_, by_height.objective_) == (6, tree[-6, 2])
    assert (count_at(tree, 0), count_at(tree, np.inf)) == (len(X), 1)


def test_a_matrix_that_is_no_tree_is_not_cut():
    with pytest.raises(InputError, match="not a SciPy linkage"):
        cut(np.array([[0, 1, 1, 2], [2, 99, 2, 3.0]]), 1)


def test_the_crown_keeps_the_heights_between_groups():
    tree = linkage(rows())
    labels = cut(tree, 9)
    firsts = np.unique(labels, return_index=True)[1]
    expected = squareform(hierarchy.cophenet(tree))[np.ix_(firsts, firsts)]
    assert np.array_equal(squareform(hierarchy.cophenet(crown(tree, labels))), expected)


@pytest.mark.parametrize(("count", "k"), [(1, 1), (2, 1), (2, 2), (5, 3), (5, 5)])
@pytest.mark.parametrize("width", [0, 3])
def test_documents_that_say_nothing_still_get_k_groups(count, k, width):
    vectors, counts = np.zeros((count, width), np.float32), csr_matrix((count, 0))
    found = for_documents(Material(counts, counts, vectors, vectors, k, 0))
    assert set(found.labels) == set(range(k))
    assert found.tree.shape == (k - 1, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"linkage": "median"}, "linkage must be one of"),
        ({"metric": "hamming"}, "metric must be one of"),
        ({"metric": "manhattan"}, "needs the euclidean or cosine"),
        ({"metric": "minkowski", "p": 0.5}, "p must be"),
        ({"metric": "minkowski", "p": 2000}, "p must be"),
        ({"distance_threshold": np.nan}, "from 0 up"),
        ({"n_clusters": 500}, "Ask for fewer"),
        ({"linkage": "complete"}, "Use the ward or single"),
    ],
)
def test_mistakes_are_explained(options, message, monkeypatch):
    monkeypatch.setattr(chain, "MOST_ROWS", 100)
    with pytest.raises(InputError, match=message):
        HAC(**options).fit(rows())
