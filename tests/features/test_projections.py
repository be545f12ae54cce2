import re
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import FactorAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift import InputError, Vectorizer
from gemsift.features.category_lsi import CategoryLSI
from gemsift.features.factors import SparseFactorAnalysis


@parametrize_with_checks([CategoryLSI(1), SparseFactorAnalysis(1, max_iter=50, tol=1)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_each_category_has_the_svd_of_its_own_rows(form):
    matrix, labels = np.random.default_rng(0).random((21, 8)), np.array([*"ba" * 10, "c"])
    matrix[0] = 0
    spaces = CategoryLSI(3).fit(form(matrix), labels)
    parts = [matrix @ np.linalg.svd(matrix[labels == own], full_matrices=False)[2][:3].T for own in "abc"]
    np.testing.assert_allclose(abs(spaces.transform(form(matrix))), abs(np.hstack(parts)), atol=1e-9)
    held = np.column_stack([np.linalg.norm(part, axis=1) for part in parts])
    cosines = held / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    np.testing.assert_allclose(spaces.similarity(form(matrix)), cosines)
    assert len(spaces.get_feature_names_out()) == 7


@pytest.mark.parametrize("dimensions", [3, "auto"])
def test_a_new_document_goes_to_the_space_that_holds_most_of_it(documents, dimensions):
    pipeline = make_pipeline(Vectorizer(), CategoryLSI(dimensions)).fit(*documents(20))
    assert pipeline.score(*documents(10, seed=1)) == 1


@pytest.mark.parametrize("each", [8, 60])
@pytest.mark.parametrize("rotation", [None, "varimax"])
def test_sparse_factors_equal_scikit_learns_on_the_dense_matrix(documents, each, rotation):
    weights = Vectorizer(dtype=np.float64).fit_transform(documents(each)[0])
    ours = SparseFactorAnalysis(3, rotation=rotation, tol=1e-6, svd_method="lapack").fit(weights)
    theirs = FactorAnalysis(3, rotation=rotation, tol=1e-6, svd_method="lapack").fit(weights.toarray())
    np.testing.assert_allclose(ours.noise_variance_, theirs.noise_variance_, rtol=1e-3)
    found, expected = ours.transform(weights), theirs.transform(weights.toarray())
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=0.01)


def test_factor_analysis_makes_no_dense_copy():
    matrix, factors = sparse.random(100_000, 100, 0.01, "csr", rng=0), SparseFactorAnalysis(2)
    factors.fit_transform(matrix[:500])
    tracemalloc.start()
    try:
        factors.fit_transform(matrix)
        assert tracemalloc.get_traced_memory()[1] < 2 * np.prod(matrix.shape)
    finally:
        tracemalloc.stop()


def test_too_many_terms_for_factor_analysis_are_refused():
    with pytest.raises(InputError, match="use LSI"):
        SparseFactorAnalysis().fit(sparse.eye(100_000, format="csr"))


def test_the_examples_in_the_manual_run(example, monkeypatch):
    monkeypatch.chdir(root := example.parents[1])
    names = {}
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", (root / "docs/features.md").read_text(), re.DOTALL)),
        names,
    )
    assert names["scores"].shape == (420, 5)


def test_category_spaces_from_a_generator_are_alike_on_any_threads():
    X, y = np.random.default_rng(0).random((200, 60)), np.arange(200) % 4
    one, three = (
        CategoryLSI(3, random_state=np.random.RandomState(0), n_jobs=jobs).fit(X, y) for jobs in (1, 3)
    )
    assert np.array_equal(one.transform(X), three.transform(X))
    assert np.allclose(one.transform(X), np.hstack([space.transform(X) for space in one.spaces_]))
