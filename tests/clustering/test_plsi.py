import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemsift.clustering.estimators.plsi import PLSI


def expected_counts(counts, documents, words, beta):
    """(documents, topics, words) n(d, w) P(z|d, w)."""
    joint = (documents[:, :, None] * words) ** beta
    return counts[:, None] * joint / joint.sum(axis=1, keepdims=True)


def shares(rows):
    return rows / rows.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("beta", [1, 0.8])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_steps_and_folding_in_match_the_formula(beta, dtype):
    random = np.random.default_rng(0)
    counts, start = random.poisson(0.9, (30, 17)).astype(dtype), random.dirichlet(np.ones(3), 30)
    model = PLSI(3, init=start, beta=beta, max_iter=12, tol=0, fold_in_iter=4).fit(counts)
    documents = (start + 1 / 3) / 2
    words = shares(documents.T @ counts)
    for _ in range(12):
        expected = expected_counts(counts, documents, words, beta)
        documents, words = shares(expected.sum(axis=2)), shares(expected.sum(axis=0))
    close = {"atol": 1e-10 if dtype is np.float64 else 1e-5, "rtol": 0}
    assert model.n_iter_ == 12
    assert np.allclose(model.memberships_, documents, **close)
    assert np.allclose(model.components_, words, **close)
    assert np.allclose(model.weights_, expected.sum(axis=(0, 2)) / counts.sum(), **close)
    assert np.allclose(model.document_components_, shares(expected.sum(axis=2).T), **close)
    joint = (model.document_components_.T * model.weights_) @ model.components_
    assert model.objective_ == pytest.approx((counts * np.log(joint)).sum(), rel=1e-5)

    folded = np.tile(model.weights_, (30, 1))
    for _ in range(4):
        folded = shares(expected_counts(counts, folded, words, beta).sum(axis=2))
    assert np.allclose(model.transform(counts), folded, **close)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 9))
def test_the_likelihood_never_falls(seed, k):
    counts = np.random.default_rng(seed).poisson(0.3, (20, 12))
    fits = [PLSI(k, init="random", max_iter=steps, tol=0).fit(counts) for steps in range(1, 7)]
    assert np.diff([fit.objective_ for fit in fits]).min() > -1e-8


def test_unseen_words_are_ignored():
    model = PLSI(2).fit([[5, 1, 0], [4, 0, 0], [0, 6, 0]])
    folded = model.transform([[1, 2, 0], [1, 2, 9], [0, 0, 3], [0, 0, 0]])
    assert np.allclose(folded[0], folded[1])
    assert np.allclose(folded[2:], model.weights_)


def test_held_out_entries_ask_for_tempering_on_noise():
    counts = np.random.default_rng(0).poisson(0.2, (60, 80))
    assert PLSI(8, beta="auto", max_iter=50).fit(counts).beta_ < 0.9


def test_it_stops_early_unless_tol_is_zero():
    assert [PLSI(2, max_iter=90, tol=tol).fit(np.eye(2) + 1).n_iter_ < 90 for tol in (1e-3, 0)] == [
        True,
        False,
    ]
