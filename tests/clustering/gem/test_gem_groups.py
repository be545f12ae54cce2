"""What counts as a group, and inputs that break other mixtures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score as ari

from gemsift import GEM
from gemsift.clustering.agreement import adjusted_rand
from gemsift.clustering.gem.paths import Path
from gemsift.clustering.gem.sampling import priority_sample

POPULATIONS = {
    "gaussian": lambda g, size: g.standard_normal(size) @ g.standard_normal((size[1], size[1])),
    "poisson": lambda g, size: g.poisson(3, size),
    "related poisson": lambda g, size: g.poisson(g.gamma(3, 1, (size[0], 1)), size),
    "log-normal": lambda g, size: g.lognormal(0, 1, size),
    "related log-normal": lambda g, size: g.lognormal(g.normal(0, 0.7, (size[0], 1)), 0.5, size),
    "uniform": lambda g, size: g.random(size),
}


@pytest.mark.parametrize("size", [(300, 1), (300, 4), (2000, 2)])
@pytest.mark.parametrize("name", POPULATIONS)
def test_one_population_is_one_group(name, size):
    assert GEM().fit(POPULATIONS[name](np.random.default_rng(1), size)).n_clusters_ == 1


def test_shuffled_columns_have_no_groups(iris):
    for table in iris[0], load_wine().data:
        assert GEM().fit(np.random.default_rng(0).permuted(table, axis=0)).n_clusters_ == 1


@pytest.mark.parametrize("gap", [(6, 6), (7, 0), (7, 0, 0, 0, 0)])
def test_two_blobs_and_a_coin_are_two_groups(gap):
    generator, truth = np.random.default_rng(0), np.arange(500) % 2
    table = generator.standard_normal((500, len(gap))) + np.outer(truth, gap)
    assert ari(truth, GEM().fit_predict(np.c_[table, generator.integers(2, size=500)])) > 0.99


def test_the_components_of_a_skewed_group_are_merged():
    truth = np.arange(1500) % 2
    table = np.random.default_rng(0).lognormal(0, 0.6, (1500, 2)) + 14 * truth[:, None]
    model = GEM().fit(table)
    assert (model.n_clusters_, ari(truth, model.labels_)) == (2, pytest.approx(1, abs=0.01))
    assert model.n_components_ > 3
    assert model.predict_proba(table).shape == (1500, 2)
    np.testing.assert_allclose(np.sort(model.cluster_centers_[:, 0]), [1.2, 15.2], atol=0.1)
    assert GEM(merge=False).fit(table).n_clusters_ > 3


def test_long_tails_go_to_the_nearest_group():
    generator, truth = np.random.default_rng(0), np.arange(1500) % 3
    noise = generator.standard_normal((1500, 6)) / np.sqrt(generator.chisquare(4, (1500, 1)) / 4)
    assert ari(truth, GEM().fit_predict(noise + 6 * np.eye(3, 6)[truth])) > 0.93


def test_a_small_far_group_stands():
    generator = np.random.default_rng(0)
    table = np.vstack([generator.standard_normal((2000, 4)), 12 + generator.standard_normal((20, 4))])
    assert np.bincount(GEM().fit_predict(table)).tolist() == [2000, 20]


@pytest.mark.parametrize("k", [3, "auto"])
def test_one_absurd_value_is_flagged_and_makes_no_group(blobs, k):
    table, truth = blobs()
    table[7, 0] = 666_666
    model = GEM(k).fit(table)
    assert ari(truth, model.labels_) == 1
    assert np.flatnonzero(model.outliers_).tolist() == [7]


@pytest.mark.parametrize("k", [3, "auto"])
def test_constant_copied_and_summed_columns(blobs, k):
    table, truth = blobs()
    model = GEM(k).fit(
        np.c_[table, np.full(300, 5), table[:, 0] + table[:, 1], table[:, 2], np.full(300, np.nan)]
    )
    assert ari(truth, model.labels_) == 1
    np.testing.assert_allclose(model.means_[:, 3], 5)


@pytest.mark.parametrize("seed", range(3))
def test_twenty_rows_and_eight_components(seed):
    model = GEM(8).fit(np.random.default_rng(seed).standard_normal((20, 3)))
    assert len(set(model.labels_)) == 8
    assert np.linalg.eigvalsh(model.covariances_).min() > 0.01
    assert model.weights_.min() > 0.01


def test_unmerged_components_may_be_a_core_and_its_outskirts():
    table = (
        np.random.default_rng(0).standard_normal((20_000, 2)) * np.repeat([1, 0.4], [18_000, 2000])[:, None]
    )
    model = GEM(2, merge=False).fit(table)
    np.testing.assert_allclose(model.weights_, [0.9, 0.1], atol=0.03)
    assert len(set(model.labels_)) == 2


def test_one_population_can_be_divided_on_request():
    table = np.random.default_rng(0).standard_normal((1000, 3))
    assert np.bincount(GEM(3).fit_predict(table)).min() > 30


@given(st.integers(1, 12), st.integers(1, 3), st.integers(1, 12), st.integers(0, 1000))
def test_any_small_table_gives_exactly_k_groups(rows, columns, k, seed):
    generator = np.random.default_rng(seed)
    table = generator.choice([0, 1, 2.5, -7, 1e5, np.nan], (rows, columns))
    k = min(k, len(np.unique(np.nan_to_num(table, nan=9), axis=0)))
    assert sorted(set(GEM(k).fit_predict(table))) == list(range(k))
    model = GEM().fit(table)
    assert np.isfinite(model.score(table))
    np.testing.assert_allclose(model.predict_proba(table).sum(axis=1), 1)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 3)), min_size=2, max_size=30))
def test_the_weighted_rand_index_is_scikit_learns_on_repeated_rows(rows):
    labels, others, weights = np.array(rows).T
    expected = ari(labels.repeat(weights), others.repeat(weights))
    assert adjusted_rand(labels, others, weights.astype(float)) == pytest.approx(expected)


def test_a_sample_keeps_the_proportions_of_the_weights():
    generator, weights = np.random.default_rng(0), np.r_[50_000.0, np.ones(50_000)]
    chosen, shares = priority_sample(weights, generator.random(len(weights)), 2000)
    assert len(chosen) == 2000
    assert shares[chosen == 0].sum() / shares.sum() == pytest.approx(0.5, abs=0.03)


def test_components_that_were_split_share_their_past():
    first = Path([np.array([[0.0]])])
    second = Path([np.array([[-1.0], [1.0]])], first, np.array([0, 0]))
    third = Path([np.array([[2.0], [-2.0], [3.0]])], second, np.array([1, 0, 1]))
    assert third.unrolled()[:, :, 0].tolist() == [[0, 0, 0], [1, -1, 1], [2, -2, 3]]
