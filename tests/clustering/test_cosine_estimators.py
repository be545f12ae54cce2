"""What holds for every method that groups rows by their direction, and for the two baselines."""

from importlib import import_module

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift.clustering.directions import directions_of
from gemsift.clustering.estimators.buckshot import Buckshot
from gemsift.clustering.estimators.divisive import DivisiveClustering
from gemsift.clustering.estimators.nearest_neighbor import NearestNeighborClustering
from gemsift.clustering.estimators.spherical_kmeans import SphericalKMeans
from gemsift.clustering.material import Material
from gemsift.compute.arrays import unit_rows
from gemsift.compute.blocks import threads
from gemsift.errors import InputError

ESTIMATORS = (SphericalKMeans, Buckshot, DivisiveClustering, NearestNeighborClustering)
each_estimator = pytest.mark.parametrize("method", ESTIMATORS)
each_module = pytest.mark.parametrize(
    "name", ["spherical_kmeans", "buckshot", "divisive", "nearest_neighbor", "kmeans", "nmf"]
)


def topics(rows=300):
    truth = np.arange(rows) % 4
    rates = 0.05 + 1.5 * (np.arange(60) % 4 == truth[:, None])
    return np.random.default_rng(0).poisson(rates).astype(float), truth


def grouped(name, counts, k):
    unit = unit_rows(counts.astype(np.float32))
    material = Material(csr_matrix(counts, dtype=np.float32), csr_matrix(unit), unit, unit, k, 0)
    return import_module(f"gemsift.clustering.{name}").for_documents(material)


@parametrize_with_checks([method(3) for method in ESTIMATORS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_estimator
def test_finds_topics_and_predicts_its_own_labels(method):
    X, truth = topics()
    model = method(4).fit(X)
    assert adjusted_rand_score(truth, model.labels_) > 0.95
    assert (model.predict(X) == model.labels_).all()


@each_estimator
def test_order_threads_format_and_length_change_nothing(method):
    X, random = topics()[0], np.random.default_rng(1)
    order, lengths = random.permutation(len(X)), 2.0 ** random.integers(-600, 600, (len(X), 1))
    first, second = method(7, n_jobs=1).fit(X), method(7, n_jobs=3).fit(csr_matrix((X * lengths)[order]))
    assert (first.labels_[order] == second.labels_).all()
    assert first.objective_ == second.objective_


@each_estimator
def test_copies_and_zero_rows(method):
    X = np.array([[1.0, 0, 0], [3, 0, 0], [0, 1, 1], [0, 0, 0], [0, 0, 0]])
    for k in 3, 5:
        model = method(k).fit(X)
        assert adjusted_rand_score([0, 0, 1, 2, 2], model.labels_) == 1
        assert (model.predict(X) == model.labels_).all()
    assert not method(2).fit(csr_matrix((4, 3))).labels_.any()


@each_estimator
def test_bad_input_is_refused(method):
    with pytest.raises(InputError, match="n_samples=3"):
        method(4).fit(np.eye(3))
    with pytest.raises(InputError, match="sample_weight"):
        method(2).fit(np.eye(3), sample_weight=[1, -1, 1])
    broken = csr_matrix(np.eye(3))
    broken.indices[0] = 9
    with pytest.raises(ValueError, match="ind"):
        method(2).fit(broken)


def test_directions_merge_multiples_and_add_their_weights():
    X = np.array([[1.0, 2], [0, 0], [0.3, 0.6], [2, 1], [5, 5]])
    data = directions_of(X, 0, np.array([1.0, 1, 2, 4, 0]))
    assert data.places[[1, 4]].tolist() == [-1, -1]
    assert data.weights[data.places[[0, 2, 3]]].tolist() == [3, 3, 4]
    assert np.allclose(data.rows[data.places[[0, 3]]].toarray(), unit_rows(X[[0, 3]]))


@each_module
def test_documents_are_grouped_alike_on_any_threads(name):
    X, truth = topics(1200)
    assert adjusted_rand_score(truth, grouped(name, X, 4).labels) > 0.95
    with threads(1):
        alone = grouped(name, X, 6).labels
    with threads(3):
        assert (grouped(name, X, 6).labels == alone).all()


@each_module
@pytest.mark.parametrize(
    "X", [np.eye(1), np.eye(2), np.eye(5), np.ones((5, 3)), np.zeros((5, 3)), np.zeros((2, 0)), np.eye(5, 2)]
)
def test_tiny_collections_get_an_answer(name, X):
    for k in range(1, len(X) + 1):
        found = grouped(name, X, k)
        assert found.labels.shape == (len(X),)
        assert set(found.labels) <= set(range(k))
        assert found.tree is None or found.tree.shape == (k - 1, 4)
