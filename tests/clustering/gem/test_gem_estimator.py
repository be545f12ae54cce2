"""GEM as its users call it."""

import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift import GEM, InputError


@parametrize_with_checks([GEM(), GEM(2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("k", "likelihood", "bic"), [(2, -214.355, 574.018), (3, -180.186, 580.839)])
def test_without_priors_iris_has_its_published_likelihoods(iris, k, likelihood, bic, seed):
    model = GEM(k, shrinkage=0, random_state=seed).fit(iris[0])
    assert 150 * model.score(iris[0]) == pytest.approx(likelihood, abs=0.002)
    assert model.criteria_[k] == pytest.approx(bic, abs=0.005)


def test_iris_and_wine_have_three_groups(iris):
    for table, truth in (iris, load_wine(return_X_y=True)):
        model = GEM().fit(table)
        assert model.n_clusters_ == 3
        assert ari(truth, model.labels_) > 0.9
        assert {1, 2, 3, 4} <= set(model.criteria_)


def test_the_original_variant_and_its_criteria(iris, example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    settings = runpy.run_path(example.with_name("iris.py"))["ORIGINAL"]
    lines = [line.split()[:4] for line in capsys.readouterr().out.splitlines()[2:4]]
    np.testing.assert_allclose(np.array(lines, float), [[2, 378, 586, 574], [3, 243, 572, 581]], atol=1)
    model = GEM(3, **settings | {"n_rounds": 400}).fit(iris[0])
    assert ari(iris[1], model.labels_) > 0.88
    np.testing.assert_allclose(model.weights_, 1 / 3)
    assert model.traces_.shape == (401, 10)
    assert (model.exchange_rates_ > 0.1).all()
    np.testing.assert_allclose(model.centroid_paths_[0], np.tile(iris[0].mean(axis=0), (3, 1)), atol=0.01)
    np.testing.assert_allclose(model.centroid_paths_[-1], model.means_)


@pytest.mark.parametrize("shape", ["full", "tied", "diag", "spherical"])
def test_plain_em_is_scikit_learns(blobs, shape):
    table = blobs(distance=3)[0] * [1, 2, 0.5]
    ours = GEM(3, covariance_type=shape, shrinkage=0, temperatures=(), merge=False, tol=1e-10).fit(table)
    theirs = GaussianMixture(
        3, covariance_type=shape, tol=1e-10, reg_covar=0, means_init=ours.means_, max_iter=999
    )
    theirs.fit(table)
    assert ours.score(table) == pytest.approx(theirs.score(table), abs=1e-6)
    assert ours.criteria_[3] == pytest.approx(theirs.bic(table), abs=0.01)
    np.testing.assert_allclose(ours.predict_proba(table), theirs.predict_proba(table), atol=1e-3)


def test_the_score_is_the_density_of_the_published_parameters(blobs):
    table = blobs()[0] * [1e-3, 1, 1e4]
    model = GEM(3).fit(table)
    table[0, 1], table[1, 0] = np.nan, 1.0  # A missing value, and an absurd one.

    def density(row):
        seen = ~np.isnan(row)
        scales = np.sqrt(np.diag(model.covariances_[0]))[seen]
        logs = [
            multivariate_normal.logpdf(
                (row - mean)[seen] / scales, cov=own[np.ix_(seen, seen)] / np.outer(scales, scales)
            )
            for mean, own in zip(model.means_, model.covariances_, strict=True)
        ]
        return logsumexp(logs, b=model.weights_) - np.log(scales).sum()

    np.testing.assert_allclose(model.score_samples(table[:20]), [density(row) for row in table[:20]])


@pytest.mark.parametrize(
    ("shape", "stretch"), [("tied", [[2, 1.8], [0, 0.5]]), ("diag", None), ("full", None)]
)
def test_the_shape_is_chosen(shape, stretch):
    noise = np.random.default_rng(0).standard_normal((2, 1500, 2))
    stretches = {
        "diag": [np.diag([3, 0.4]), np.diag([0.4, 3])],
        "full": [[[2, 1.8], [0, 0.5]], [[2, -1.8], [0, 0.5]]],
    }
    table = np.vstack(noise @ np.array(stretches.get(shape, [stretch] * 2)) + [[[0, 0]], [[20, -20]]])
    model = GEM(2).fit(table)
    assert model.covariance_type_ == shape or (shape == "tied" and model.shrinkage_ > 1000)


def test_relocation_finds_every_one_of_many_groups():
    centres = 6.0 * np.array([(a + 0.3 * (b % 2), b) for a in range(6) for b in range(5)])
    table, truth = make_blobs(3000, centers=centres, random_state=0)
    assert ari(truth, GEM(30).fit_predict(table)) > 0.97
    assert GEM().fit(table).n_clusters_ == 30


def test_groups_behind_a_common_size_are_found():
    generator = np.random.default_rng(0)
    truth = np.arange(300) % 2
    table = 10 * generator.standard_normal((300, 1)) + generator.standard_normal((300, 4))
    assert ari(truth, GEM(2).fit_predict(table + np.outer(truth, [3, -3, 3, -3]))) > 0.95


def test_two_telling_columns_among_thirty_are_found():
    truth = np.arange(600) % 3
    table = np.random.default_rng(0).standard_normal((600, 30)) + 6 * np.eye(3, 30, -1)[truth]
    assert ari(truth, GEM().fit_predict(table)) > 0.95


def test_a_large_table_is_searched_on_a_sample_and_finished_on_all(blobs):
    table, truth = blobs(30_000)
    model = GEM(3).fit(table)
    means = np.array([table[truth == label].mean(axis=0) for label in range(3)])
    np.testing.assert_allclose(np.sort(model.means_, axis=0), np.sort(means, axis=0), atol=1e-3)
    order = np.random.default_rng(0).permutation(len(table))
    np.testing.assert_array_equal(GEM(3, n_jobs=1).fit(table[order]).means_, model.means_)


def test_wide_and_sparse_tables():
    table, truth = make_blobs(300, 120, centers=3, cluster_std=8, random_state=0)
    model = GEM().fit(table)
    assert (ari(truth, model.labels_), model.means_.shape) == (1, (3, 120))
    counts = sparse.csr_matrix(np.maximum(table - 8, 0))
    model = GEM(3).fit(counts)
    assert ari(truth, model.predict(counts)) > 0.85
    assert model.predict_log_proba(counts).shape == (300, 3)
    np.testing.assert_array_equal(
        GEM(2).fit_predict(counts[:, :9]), GEM(2).fit_predict(counts[:, :9].toarray())
    )


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([1e-4, 1e6]), st.sampled_from([0, 1e9]))
def test_units_order_and_precision_change_nothing(blobs, seed, factor, shift):
    table = blobs(120, seed=seed, distance=3)[0]
    labels, order = GEM().fit_predict(table), np.random.default_rng(seed).permutation(120)
    np.testing.assert_array_equal(GEM().fit_predict(table[order]), labels[order])
    assert ari(GEM().fit_predict(table * [factor, 1, 1] + [0, shift, 0]), labels) == 1
    assert ari(GEM().fit_predict(table.astype(np.float32)), labels) == 1


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_a_weight_is_repeated_rows(blobs, seed):
    table, weights = blobs(60, seed=seed, distance=3)[0], np.random.default_rng(seed).integers(4, size=60)
    weighted, repeated = GEM().fit(table, sample_weight=weights), GEM().fit(table.repeat(weights, axis=0))
    np.testing.assert_array_equal(weighted.means_, repeated.means_)


def test_fractional_weights_count_as_the_rows_there_are(blobs):
    table = blobs()[0]
    weighted = GEM().fit(table, sample_weight=np.full(300, 1 / 300))
    assert weighted.criteria_[3] == pytest.approx(GEM().fit(table).criteria_[3])


def test_missing_values_are_marginalised(blobs):
    table, truth = blobs(900)
    holed = np.where(np.random.default_rng(0).random(table.shape) < 0.25, np.nan, table)
    model, some = GEM().fit(holed), ~np.isnan(holed).all(axis=1)
    assert ari(truth[some], model.labels_[some]) > 0.9
    np.testing.assert_allclose(np.sort(model.means_, 0), np.sort(GEM(3).fit(table).means_, 0), atol=0.2)
    np.testing.assert_allclose(model.predict_proba([[np.nan] * 3])[0], model.weights_)


def test_a_table_that_is_mostly_gaps():
    table, truth = make_blobs(600, 24, centers=3, cluster_std=3, random_state=0)
    table[np.random.default_rng(0).random(table.shape) < 0.5] = np.nan
    assert ari(truth, GEM().fit_predict(table)) > 0.98


def test_categories_by_name():
    generator = np.random.default_rng(0)
    truth = np.arange(400) % 4
    codes = np.where(generator.random((400, 5)) < 0.9, truth[:, None], generator.integers(4, size=(400, 5)))
    table = pd.DataFrame((codes * [1, 3, 5, 7, 3] + [0, 1, 2, 3, 2]) % 4, columns=list("abcde"))
    model = GEM(categorical_features=list("abcde")).fit(table)
    assert ari(truth, model.labels_) > 0.95
    assert (pickle.loads(pickle.dumps(model)).predict(table) == model.labels_).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 301}, "only 300 distinct"),
        ({"covariance_type": "round"}, "full, tied"),
        ({"temperatures": [0, -1]}, "temperatures"),
        ({"alpha": 2}, "alpha"),
        ({"shrinkage": np.nan}, "finite"),
        ({"categorical_features": [7]}, "categorical_features"),
    ],
)
def test_mistaken_options(blobs, options, message):
    with pytest.raises(ValueError, match=message):
        GEM(**options).fit(blobs()[0])


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="up to 1,000 columns"):
        GEM().fit(np.eye(3, 1001))
