"""Prior memberships."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from gemsift import GEM, InputError
from gemsift.clustering.gem.priors import log_priors, one_hot

NAN = np.nan


@pytest.mark.parametrize(
    ("row", "spares", "odds"),
    [
        ([1, 0], True, [1, 0, 0]),
        ([NAN, NAN], True, [1, 1, 1]),
        ([0, 0], True, [1, 1, 1]),
        ([0.6, 0.3], True, [1, 0.5, 1 / 6]),
        ([0.6, 0.3], False, [1, 0.5, 0]),
        ([0.8, NAN], True, [1, 0.125, 0.125]),
        ([0, NAN], True, [0, 1, 1]),
        ([6, 3], True, [1, 0.5, 0]),
    ],
)
def test_what_a_row_of_priors_means(row, spares, odds):
    np.testing.assert_allclose(np.exp(log_priors(np.array([row], float), 1, spares)[:, 0]), odds)


@pytest.mark.parametrize("k", [3, "auto"])
def test_a_few_known_rows_keep_their_numbers_and_the_rest_is_found(blobs, k):
    table, truth = blobs()
    known = np.full(300, -1)
    known[[2, 5, 1]] = 0, 0, 1
    model = GEM(k).fit(table, prior=one_hot(known, 2))
    np.testing.assert_array_equal(model.labels_, 2 - truth)


def test_a_hard_prior_holds_against_the_data(blobs):
    table, truth = blobs()
    known = np.where(np.arange(300) < 60, truth, -1)
    known[0] = 2
    model = GEM(3).fit(table, prior=one_hot(known, 3))
    np.testing.assert_array_equal(model.labels_[:60], known[:60])
    assert model.predict(table[:1]) == [0]
    np.testing.assert_allclose(model.predict_proba(table[:1], prior=[[0, 0, 1]]), [[0, 0, 1]])


def test_priors_choose_between_two_ways_to_divide():
    generator = np.random.default_rng(0)
    sides = generator.integers(2, size=(400, 2))
    table = generator.standard_normal((400, 2)) + sides * [6, 5]
    for axis in range(2):
        prior = one_hot(np.where(np.arange(400) < 60, sides[:, axis], -1), 2)
        assert ari(sides[:, axis], GEM(2).fit(table, prior=prior).labels_) > 0.9


@pytest.mark.parametrize("strength", [0, 0.5, 3])
def test_membership_is_weight_times_density_times_prior_to_its_strength(blobs, strength):
    table = blobs(distance=2)[0]
    prior = np.random.default_rng(0).dirichlet([2, 2, 2], 300)
    model = GEM(3, prior_strength=strength, merge=False).fit(table, prior=prior)
    expected = model.predict_proba(table) * prior**strength
    np.testing.assert_allclose(
        model.predict_proba(table, prior=prior), expected / expected.sum(axis=1)[:, None]
    )
    np.testing.assert_array_equal(model.labels_, expected.argmax(axis=1))


def test_the_posts_rule_blends(iris):
    prior = 0.1 + 0.7 * np.eye(3)[iris[1]]
    model = GEM(3, alpha=0.2, init="prior").fit(iris[0], prior=prior)
    # With no prior given, a uniform one is blended in.
    expected = model.predict_proba(iris[0]) + 0.2 * (prior - 1 / 3)
    np.testing.assert_allclose(model.predict_proba(iris[0], prior=prior), expected)
    assert (model.labels_ == iris[1]).mean() > 0.85


def test_no_sample_misses_the_known_rows(blobs):
    table, truth = blobs(40_000)
    known = np.full(40_000, -1)
    known[:3] = 1, 2, 0
    assert (GEM(3).fit(table, prior=one_hot(known, 3)).labels_ == (truth + 1) % 3).mean() > 0.999


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        (np.zeros(300), "shape"),
        (np.ones((300, 4)), "names 4 groups"),
        (-np.ones((300, 2)), "negative"),
        ("x", "dense"),
    ],
)
def test_mistaken_priors(blobs, prior, message):
    with pytest.raises(InputError, match=message):
        GEM(3).fit(blobs()[0], prior=prior)
