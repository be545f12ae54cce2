import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import xlogy

from gemsift.clustering.estimators.fuzzy_coclustering import FuzzyCoClustering
from gemsift.clustering.fuzzifiers import FUZZIFIERS, Entropy, Gini, SingleTerm
from gemsift.errors import InputError


def objective(fuzzifier, d, u, v):
    if isinstance(fuzzifier, SingleTerm):
        x, w = u[:, :, None], fuzzifier.scale * v
        penalty = fuzzifier.temperature * ((x + w - x * w) ** 2).sum()
    else:
        term = (lambda x: xlogy(x, x)) if isinstance(fuzzifier, Entropy) else np.square
        penalty = fuzzifier.temperature * term(u).sum() + fuzzifier.word_temperature * term(v).sum()
    return np.einsum("ic,cj,ij->", u, v, d) - penalty


def highest(function, shape):
    """The maximum over matrices whose rows are shares, by a general solver."""
    start = np.full(shape, 1 / shape[1]).ravel()
    sums = {"type": "eq", "fun": lambda x: x.reshape(shape).sum(axis=1) - 1}
    bounds = [(1e-12, 1)] * len(start)
    return -minimize(
        lambda x: -function(x.reshape(shape)), start, bounds=bounds, constraints=sums, tol=1e-11
    ).fun


@pytest.mark.parametrize(
    "fuzzifier", [Entropy(0.5, 1), Gini(0.1, 0.4), SingleTerm(0.05, 1), SingleTerm(0.02, 3)]
)
def test_each_update_is_the_exact_maximum(fuzzifier):
    random = np.random.default_rng(0)
    d, u, v = 2 * random.random((4, 5)), random.dirichlet(np.ones(3), 4), random.dirichlet(np.ones(5), 3)
    best_u, best_v = fuzzifier.documents(d @ v.T, v), fuzzifier.words(u.T @ d, u)
    assert objective(fuzzifier, d, best_u, v) == pytest.approx(
        highest(lambda x: objective(fuzzifier, d, x, v), u.shape)
    )
    assert objective(fuzzifier, d, u, best_v) == pytest.approx(
        highest(lambda x: objective(fuzzifier, d, u, x), v.shape)
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 5), st.sampled_from(FUZZIFIERS), st.booleans())
def test_the_objective_matches_the_formula_and_never_falls(seed, k, name, residuals):
    d = matrix = np.random.default_rng(seed).poisson(0.8, (25, 14))
    model = FuzzyCoClustering(k, fuzzifier=name, residuals=residuals, init="random", max_iter=12, tol=0).fit(
        matrix
    )
    if residuals:
        d = (matrix - np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / matrix.sum()) / matrix.sum(
            axis=0
        ) ** 0.5
    u, v = model.memberships_, model.components_
    assert model.objective_ == pytest.approx(objective(model.fuzzifier_, d, u, v))
    assert np.diff(model.objectives_).min() > -1e-9 * max(abs(model.objective_), 1)
    assert np.allclose(u.sum(axis=1), 1)
    assert np.allclose(v.sum(axis=1), 1)
    assert np.allclose(model.transform(matrix), u)


@pytest.mark.parametrize("name", FUZZIFIERS)
def test_a_higher_temperature_is_fuzzier(name):
    matrix = np.kron(np.eye(2), np.ones((5, 4))) + 0.1
    cold, hot = (FuzzyCoClustering(2, fuzzifier=name, temperature=t).fit(matrix) for t in (1e-9, 100))
    assert cold.memberships_.max(axis=1).min() > 0.99
    assert hot.memberships_.max() < 0.6


def test_an_unknown_fuzzifier_lists_the_choices():
    with pytest.raises(InputError, match="entropy, gini, single-term"):
        FuzzyCoClustering(2, fuzzifier="hard").fit(np.eye(3))
