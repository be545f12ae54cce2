import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from gemsift.clustering.estimators.multinomial import MultinomialMixture


def test_annealed_steps_match_the_formula():
    random = np.random.default_rng(0)
    counts, start = random.poisson(1.0, (30, 12)), random.dirichlet(np.ones(3), 30)
    model = MultinomialMixture(3, init=start, alpha=0.5, temperature=3, cooling=0.5, max_iter=2, tol=0).fit(
        counts
    )
    memberships = start
    for temperature in 3, 1.5, 1, 1:
        words = memberships.T @ counts + 0.5
        words /= words.sum(axis=1, keepdims=True)
        scores = counts @ np.log(words).T + np.log(memberships.mean(axis=0))
        memberships = softmax(scores / temperature, axis=1)
    assert np.allclose(model.components_, words)
    assert np.allclose(model.memberships_, memberships)
    assert np.allclose(model.transform(counts), memberships)
    assert np.allclose(model.score_samples(counts), logsumexp(scores, axis=1))
    assert model.objective_ == pytest.approx(logsumexp(scores, axis=1).sum() + 0.5 * np.log(words).sum())


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 6))
def test_the_objective_never_falls(seed, k):
    counts = np.random.default_rng(seed).poisson(0.4, (25, 10))
    model = MultinomialMixture(k, init="random", max_iter=15, tol=0).fit(counts)
    assert model.n_iter_ == 15
    assert np.diff(model.objectives_).min() > -1e-9


def test_annealing_escapes_a_random_start_on_long_documents():
    random = np.random.default_rng(0)
    counts = random.poisson(400 * random.dirichlet(np.full(2000, 2.0), 4)[np.arange(60) % 4])
    start = random.integers(0, 4, 60)
    plain, annealed = (MultinomialMixture(4, init=start, temperature=t).fit(counts) for t in (1, "auto"))
    assert annealed.objective_ > plain.objective_ + 100


def test_an_empty_document_has_the_groups_weights():
    model = MultinomialMixture(2).fit([[5, 0], [4, 0], [0, 6]])
    assert np.allclose(model.transform([[0, 0]]), model.weights_)
