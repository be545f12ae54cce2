import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift import LSI, InputError, Vectorizer
from gemsift.features.dimensions import shuffled_columns


def with_spectrum(rows, columns, values, seed=0):
    generator = np.random.default_rng(seed)
    left, right = (np.linalg.qr(generator.normal(size=(size, len(values))))[0] for size in (rows, columns))
    return left * values @ right.T


@parametrize_with_checks([LSI(2), LSI("auto")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(300, 120), (120, 300)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_array])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_it_returns_u_sigma(shape, form, scale):
    matrix = with_spectrum(*shape, 0.7 ** np.arange(60))
    left, values, _ = np.linalg.svd(matrix)
    lsi = LSI(12)
    reduced = lsi.fit_transform(form(matrix * scale)) / scale
    np.testing.assert_allclose(lsi.singular_values_ / scale, values[:12], rtol=1e-5)
    np.testing.assert_allclose(abs(reduced), abs(left[:, :12] * values[:12]), atol=1e-4)
    np.testing.assert_allclose(lsi.components_ @ lsi.components_.T, np.eye(12), atol=1e-6)


@pytest.mark.parametrize("shape", [(900, 400), (400, 900)])
def test_it_captures_as_much_variance_as_truncated_svd(shape):
    matrix = sparse.random(*shape, 0.03, "csr", np.float32, rng=0)
    ours, theirs = (method(40, random_state=0).fit(matrix) for method in (LSI, TruncatedSVD))
    assert ours.explained_variance_ratio_.sum() >= 0.995 * theirs.explained_variance_ratio_.sum()


@given(
    st.integers(1, 40),
    st.integers(1, 40),
    st.integers(0, 4),
    st.integers(4, 50),
    st.sampled_from([np.float32, np.float64]),
)
def test_a_matrix_of_low_rank_is_rebuilt_exactly(rows, columns, rank, count, dtype):
    matrix = with_spectrum(rows, columns, np.arange(1.0, min(rank, rows, columns) + 1)).astype(dtype)
    lsi = LSI(count)
    reduced = lsi.fit_transform(matrix)
    assert reduced.shape == (rows, min(count, rows, columns))
    np.testing.assert_allclose(lsi.inverse_transform(reduced), matrix, atol=2e-3)


def test_threads_change_no_bit():
    matrix = sparse.random(5000, 3000, 0.01, "csr", rng=0)
    assert np.array_equal(LSI(20, n_jobs=1).fit_transform(matrix), LSI(20, n_jobs=2).fit_transform(matrix))


def test_a_huge_sparse_matrix_is_never_made_dense():
    assert LSI(2).fit_transform(sparse.eye(200_000, format="csr")).shape == (200_000, 2)


def test_bad_indices_are_refused():
    matrix = sparse.eye(4, format="csr")
    matrix.indices[2] = 99
    with pytest.raises(ValueError, match="indices"):
        LSI(2).fit(matrix)


@pytest.mark.parametrize("subjects", [1, 3, 12])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_auto_keeps_a_dimension_for_each_planted_subject(subjects, form):
    own = np.arange(600)[:, None] % subjects == np.arange(240) % subjects
    counts = form(np.random.default_rng(0).poisson(0.02 + 0.4 * own))
    lsi = LSI("auto")
    reduced = lsi.fit_transform(counts)
    assert subjects <= lsi.n_components_ <= subjects + (subjects == 1)
    np.testing.assert_allclose(lsi.transform(counts), reduced)
    assert LSI("auto", max_components=2).fit(counts).n_components_ <= 2


def test_shuffling_keeps_each_columns_values_and_ignores_the_order_of_rows():
    matrix = sparse.random(40, 30, 0.5, "csr", rng=0)
    shuffled = shuffled_columns(matrix, 0).toarray()
    assert np.array_equal(np.sort(shuffled, axis=0), np.sort(matrix.toarray(), axis=0))
    assert np.array_equal(shuffled, shuffled_columns(matrix[::-1], 0).toarray())


def test_term_vectors_are_the_rows_of_the_transposed_matrix_reduced():
    matrix = with_spectrum(30, 20, 0.7 ** np.arange(20))
    np.testing.assert_allclose(
        abs(LSI(12).fit(matrix).term_vectors_), abs(LSI(12).fit_transform(matrix.T)), atol=1e-9
    )


def test_terms_cluster_by_subject(documents):
    texts, subjects = documents(30)
    weights = Vectorizer().fit_transform(texts)
    found = KMeans(4, n_init=3, random_state=0).fit_predict(LSI(4).fit(weights).term_vectors_)
    assert adjusted_rand_score(np.array(subjects)[weights.toarray().argmax(axis=0)], found) == 1


def test_terms_that_share_a_context_are_near_without_meeting():
    vectorizer = Vectorizer()
    texts = ["baby cot milk", "newborn cot milk", "engine oil", "engine oil fuel"]
    lsi, names = LSI(2).fit(vectorizer.fit_transform(texts)), vectorizer.get_feature_names_out()
    assert dict(lsi.nearest_terms("newborn", names, top=3)) == pytest.approx({"baby": 1, "cot": 1, "milk": 1})
    query, baby = lsi.transform(vectorizer.transform(["newborn", texts[0]]))
    assert query @ baby == pytest.approx(np.linalg.norm(query) * np.linalg.norm(baby))
    with pytest.raises(InputError, match="Did you mean 'newborn'"):
        lsi.nearest_terms("newborns", names)
    with pytest.raises(InputError, match="columns' names"):
        lsi.nearest_terms("newborn")
    with pytest.raises(InputError, match="names has 2 entries"):
        lsi.nearest_terms("baby", names[:2])


def test_a_term_outside_the_space_is_near_to_none():
    lsi = LSI(1).fit([[2, 2, 0], [0, 0, 1]])
    assert lsi.nearest_terms(0) == [(1, pytest.approx(1))]
    assert lsi.nearest_terms(2) == []
