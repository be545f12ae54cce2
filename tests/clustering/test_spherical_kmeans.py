import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from gemsift.clustering.estimators.spherical_kmeans import SphericalKMeans
from gemsift.clustering.spherical_kmeans import spherical_kmeans
from gemsift.compute.arrays import unit_rows

quick = settings(max_examples=25, deadline=None, derandomize=True)


def sample(seed, rows=40):
    return unit_rows(np.random.default_rng(seed).normal(size=(rows, 6)))


def sums(X, labels, k):
    return np.array([X[labels == group].sum(axis=0) for group in range(k)])


def coherence(X, labels, k):
    return np.linalg.norm(sums(X, labels, k), axis=1).sum()


@quick
@given(st.integers(0, 999), st.integers(1, 6), st.sampled_from(["k-means++", "random"]))
def test_no_single_move_adds_coherence(seed, k, init):
    X, weights = sample(seed, 20), np.random.default_rng(seed).uniform(0.1, 9, 20)
    model = SphericalKMeans(k, init=init, n_init=1).fit(X, sample_weight=weights)
    weighted = X * weights[:, None]
    assert model.objective_ == pytest.approx(coherence(weighted, model.labels_, k))
    assert model.objective_ == pytest.approx(model.score(X, sample_weight=weights))
    assert np.allclose(model.cluster_centers_, unit_rows(sums(weighted, model.labels_, k)))
    for row, group in np.ndindex(20, k):
        moved = np.where(np.arange(20) == row, group, model.labels_)
        assert coherence(weighted, moved, k) <= model.objective_ + 1e-6


def test_without_first_variation_it_is_the_plain_algorithm():
    X = sample(0, 200)
    centres = X[:4]
    for _ in range(100):
        labels = (X @ centres.T).argmax(axis=1)
        centres = unit_rows(sums(X, labels, 4))
    model = SphericalKMeans(4, init=csr_matrix(3 * X[:4]), first_variation=False).fit(X)
    assert (model.labels_ == labels).all()
    assert np.allclose(model.transform(X), 1 - X @ centres.T)


def test_first_variation_leaves_an_optimum_of_the_plain_algorithm():
    X = sample(1)
    stuck = SphericalKMeans(8, n_init=1, first_variation=False).fit(X)
    assert SphericalKMeans(8, init=stuck.cluster_centers_).fit(X).objective_ > stuck.objective_ + 0.01


@pytest.mark.parametrize("first_variation", [True, False])
def test_equal_seeds_leave_no_group_empty(first_variation):
    model = SphericalKMeans(5, init=np.ones((5, 6)), first_variation=first_variation).fit(sample(2))
    assert set(model.labels_) == set(range(5))


def test_restarts_help_and_the_function_matches_the_estimator():
    X = sample(3, 100)
    found = spherical_kmeans(X, 9, seed=0)
    assert found.coherence > spherical_kmeans(X, 9, seed=0, restarts=1).coherence
    assert (found.labels == SphericalKMeans(9).fit_predict(X)).all()


@pytest.mark.parametrize(
    "options", [{"init": "best"}, {"init": np.ones((2, 5))}, {"n_init": 0}, {"tol": np.nan}, {"max_iter": 0}]
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SphericalKMeans(2, **options).fit(sample(0))


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_many_rows_with_lopsided_weights_fill_every_group(init):
    X, weights = sample(4, 3000), np.append(1e6, np.ones(2999))
    model = SphericalKMeans(5, init=init, n_init=2).fit(X, sample_weight=weights)
    assert set(model.labels_) == set(range(5))
    assert (model.predict(X) == model.labels_).all()
