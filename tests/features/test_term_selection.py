from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import rel_entr
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift import InputError, Vectorizer
from gemsift.features.bottleneck import merge_rows
from gemsift.features.selection import InformationGain
from gemsift.features.term_clusters import TermClusters


def bits(joint):
    return rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() / np.log(2)


def greedy_groups(joint, count, window):
    """Try every merge in the window, and keep the one that leaves most information."""
    groups = [[row] for row in range(len(joint))]
    while len(groups) > count:
        trials = [
            [groups[a] + groups[b], *(own for at, own in enumerate(groups) if at not in (a, b))]
            for a, b in combinations(range(min(window, len(groups))), 2)
        ]
        groups = max(trials, key=lambda trial: bits(np.array([joint[own].sum(axis=0) for own in trial])))
    return sorted(map(sorted, groups))


def groups_of(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


@parametrize_with_checks([InformationGain(2), TermClusters(2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@given(
    st.integers(0, 999), st.integers(1, 4), st.sampled_from([np.asarray, sparse.csr_matrix, sparse.coo_array])
)
def test_the_gain_is_the_mutual_information_of_presence(seed, classes, form):
    generator = np.random.default_rng(seed)
    counts, labels = generator.poisson([0, 0.2, 1, 3, 50], (30, 5)), generator.integers(classes, size=30)
    expected = [mutual_info_score(labels, column > 0) / np.log(2) for column in counts.T]
    np.testing.assert_allclose(InformationGain().fit(form(counts), labels).scores_, expected, atol=1e-12)


@pytest.mark.parametrize(("k", "kept"), [(1, [1]), (0.5, [1, 3]), (9, [0, 1, 2, 3]), ("all", [0, 1, 2, 3])])
def test_the_terms_of_highest_gain_are_kept(k, kept):
    counts = sparse.csr_matrix([[1, 2, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]])
    assert InformationGain(k).fit(counts, list("aabb")).get_support(indices=True).tolist() == kept


def test_stored_zeros_and_repeated_entries_do_not_count_as_presence():
    counts = sparse.csr_matrix(([1.0, 1.0, 0.0], [0, 0, 0], [0, 2, 3]), (2, 1))
    assert InformationGain().fit(counts, [0, 1]).scores_ == pytest.approx([1])
    assert counts.nnz == 3


@pytest.mark.parametrize("k", [0, 1.5, "best", None])
def test_a_wrong_k_is_named(k):
    with pytest.raises(InputError, match="k must be"):
        InformationGain(k).fit(np.eye(2), [0, 1])


@given(st.integers(0, 999), st.integers(1, 5), st.integers(1, 14))
def test_each_merge_loses_least_in_its_window(seed, count, window):
    generator = np.random.default_rng(seed)
    joint = generator.random((12, 5)) ** 3
    joint[:, 2:] *= generator.random((12, 3)) < 0.5
    joint /= joint.sum()
    expected = greedy_groups(joint, count, max(window, count + 1))
    assert groups_of(merge_rows(joint, count, window)) == expected


def test_a_small_vocabulary_gets_the_exact_merges_and_their_information():
    totals = np.random.default_rng(0).random((3, 12))
    clusters, joint = TermClusters(4).fit(totals, [0, 1, 2]), totals.T / totals.sum()
    assert groups_of(clusters.labels_) == greedy_groups(joint, 4, 12)
    assert clusters.total_information_ == pytest.approx(bits(joint))
    assert clusters.objective_ == pytest.approx(bits(clusters.transform(joint.T)))


@pytest.mark.parametrize(("asked", "made"), [(1, 1), (2, 2), (3, 3), (9, 4)])
def test_columns_are_summed_and_an_unused_word_is_dropped(asked, made):
    counts = sparse.csr_matrix([[1, 2, 0, 0, 0], [0, 0, 0, 3, 1], [0, 0, 0, 0, 0]])
    clusters = TermClusters(asked).fit(counts, list("abb"))
    assert clusters.labels_[2] == -1
    merged = clusters.transform(counts)
    assert np.array_equal(merged.toarray(), counts @ (clusters.labels_[:, None] == np.arange(made)))
    assert merged.getnnz(axis=0).all()


def test_a_matrix_of_zeros_is_refused():
    with pytest.raises(InputError, match="no words"):
        TermClusters().fit(np.zeros((2, 2)), [0, 1])


def test_the_words_of_a_subject_form_one_named_cluster(documents):
    texts, subjects = documents(30)
    pipeline = make_pipeline(Vectorizer(), TermClusters(4), MultinomialNB()).fit(texts, subjects)
    assert pipeline.score(*documents(10, seed=1)) == 1
    assert np.array_equal(pipeline[1].class_distributions_.max(axis=1), np.ones(4))
    names = [name.replace("+", " ") for name in pipeline[:2].get_feature_names_out()]
    assert set(pipeline.predict(names)) == set(subjects)


def test_thirty_thousand_words_are_clustered():
    weights = sparse.random(200, 30_000, 0.03, "csr", rng=0)
    clusters = TermClusters(50).fit(weights, np.arange(200) % 4)
    assert clusters.n_clusters_ == 50
    assert clusters.objective_ > 0.85 * clusters.total_information_
