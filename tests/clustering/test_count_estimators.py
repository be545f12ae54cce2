"""What the four methods for counts have in common."""

from importlib import import_module

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift.clustering.count_starts import best_groups
from gemsift.clustering.estimators.coclustering import CoClustering
from gemsift.clustering.estimators.fuzzy_coclustering import FuzzyCoClustering
from gemsift.clustering.estimators.multinomial import MultinomialMixture
from gemsift.clustering.estimators.plsi import PLSI
from gemsift.clustering.material import Material
from gemsift.compute.arrays import unit_rows
from gemsift.errors import InputError

MODELS = [MultinomialMixture(3), PLSI(3, max_iter=30, fold_in_iter=10), CoClustering(3), FuzzyCoClustering(3)]
MODELS += [FuzzyCoClustering(3, fuzzifier=name) for name in ("gini", "single-term")]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)


def planted(rows=150, columns=90):
    labels = np.arange(rows) % 3
    rates = np.where(labels[:, None] == np.arange(columns) % 3, 0.8, 0.1)
    return csr_matrix(np.random.default_rng(0).poisson(rates).astype(float)), labels


@parametrize_with_checks(MODELS[:4], expected_failed_checks=lambda _: {"check_clustering": "negative counts"})
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_model
@pytest.mark.parametrize("init", ["lsi", "random"])
def test_planted_groups_are_found_and_predicted(model, init):
    counts, truth = planted()
    fitted = clone(model).set_params(init=init).fit(counts)
    assert adjusted_rand_score(truth, fitted.labels_) > (0.95 if init == "lsi" else 0.9)
    assert (fitted.predict(counts) == fitted.labels_).all()


@each_model
def test_threads_row_order_and_format_change_nothing(model):
    counts, order = planted(3000, 400)[0], np.random.default_rng(1).permutation(3000)
    one = clone(model).set_params(n_jobs=1).fit(counts)
    two = clone(model).set_params(n_jobs=3).fit(counts[order].toarray())
    assert one.objective_ == two.objective_
    assert (one.labels_[order] == two.labels_).all()


@each_model
def test_an_outside_start_keeps_its_numbering(model):
    counts, truth = planted()
    for init in np.where(np.arange(150) < 60, truth, -1), 0.5 + 3 * np.eye(3)[truth]:
        assert (clone(model).set_params(init=init).fit(counts).labels_ == truth).mean() > 0.97


@each_model
@pytest.mark.parametrize(
    "rows", [np.zeros((4, 5)), np.ones((4, 5)), np.eye(3), np.eye(5, 2), np.ones((3, 1))]
)
def test_degenerate_matrices_fill_every_group(model, rows):
    fitted = clone(model).fit(csr_matrix(rows))
    assert set(fitted.labels_) == {0, 1, 2}
    assert np.isfinite(fitted.objective_)
    assert np.allclose(getattr(fitted, "memberships_", np.eye(3)).sum(axis=1), 1)


@each_model
@pytest.mark.parametrize(
    "bad", [{"init": "best"}, {"init": [0, 1]}, {"init": np.full(150, 3)}, {"tol": -1}, {"tol": np.nan}]
)
def test_bad_parameters_are_named(model, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        clone(model).set_params(**bad).fit(planted()[0])


@each_model
def test_bad_indices_are_refused(model):
    counts = planted()[0]
    counts.indices[0] = 1000
    with pytest.raises(ValueError, match="indices"):
        clone(model).fit(counts)


@pytest.mark.parametrize("module", ["multinomial", "plsi", "coclustering", "fuzzy_coclustering"])
@pytest.mark.parametrize(
    "rows", [np.ones((1, 3)), np.eye(2), np.eye(5, 3), np.ones((5, 4)), np.zeros((5, 0))]
)
def test_the_defaults_for_documents_answer_on_tiny_input(module, rows):
    counts, weights = csr_matrix(rows, dtype=np.float32), csr_matrix(unit_rows(rows), dtype=np.float32)
    vectors = unit_rows(np.pad(rows, ((0, 0), (0, 1)))).astype(np.float32)
    for k in 1, len(rows):
        found = import_module(f"gemsift.clustering.{module}").for_documents(
            Material(counts, weights, vectors, vectors, k, 0)
        )
        assert set(found.labels) == set(range(k))
        if "coclustering" in module:
            assert found.word_labels.shape == (rows.shape[1],)


def test_an_empty_group_takes_the_row_that_loses_least():
    assert best_groups(np.array([[5.0, 0, 0], [5, 0, 4], [0, 5, 4.9]])).tolist() == [0, 2, 1]
