import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import brentq
from sklearn.metrics import adjusted_rand_score

from gemsift.clustering import rule
from gemsift.clustering.agreement import jaccard_stability
from gemsift.clustering.centroids import keep_groups
from gemsift.clustering.groups import Graph
from gemsift.clustering.skeleton import best_count, build_skeleton
from gemsift.clustering.view_weights import weigh_views
from gemsift.clustering.ward import ward
from gemsift.compute.arrays import unit_rows
from gemsift.features.space import Features


def blobs(sizes, noise=0.1, seed=0):
    """Features around random directions, with no terms, and their labels."""
    generator = np.random.default_rng(seed)
    labels = generator.permutation(np.repeat(np.arange(len(sizes)), sizes))
    vectors = unit_rows(generator.normal(size=(len(sizes), 64)))[labels] + generator.normal(
        0, noise, (len(labels), 64)
    )
    return Features(
        sparse.csr_matrix((len(labels), 1), dtype=np.float32), unit_rows(vectors).astype(np.float32)
    ), labels


@given(st.integers(0, 1000), st.integers(2, 30))
def test_weighted_ward_equals_scipys_on_repeated_rows(seed, count):
    generator = np.random.default_rng(seed)
    points, weights = generator.normal(size=(count, 3)), generator.integers(1, 4, count)
    tree, merges = linkage(np.repeat(points, weights, axis=0), "ward"), ward(points, weights)
    np.testing.assert_allclose(np.sqrt(2 * merges.costs), tree[1 - count :, 2])
    cut = np.repeat(merges.cut(count // 2), weights)
    assert adjusted_rand_score(cut, fcluster(tree, count // 2, "maxclust")) == 1


def test_explained_variance_is_between_over_total():
    vectors = blobs([200, 300, 400])[0].vectors
    skeleton = build_skeleton(vectors)
    labels = skeleton.cut(5, rounds=0)
    within = sum(vectors[labels == group].var(axis=0).sum() * (labels == group).sum() for group in range(5))
    assert skeleton.explained[4] == pytest.approx(
        1 - within / (vectors.var(axis=0).sum() * len(vectors)), rel=1e-4
    )


@pytest.mark.parametrize("sizes", [[150] * 2, [20] * 3, [60] * 7, [400, 200, 100, 100], [50] * 30])
def test_the_number_of_planted_groups_is_found(sizes):
    features, labels = blobs(sizes)
    partition = Graph.of(features, list).partition(None, 0)
    assert adjusted_rand_score(labels, partition.labels) > 0.99
    assert partition.stability.min() > 0.9


@pytest.mark.parametrize(("lead", "expected"), [(0.01, 4), (0.05, 30)])
def test_a_later_peak_must_lead_clearly(lead, expected):
    def score(share, k):
        return share + 0.12 * np.log(share) - 0.22 * np.log(k)

    later = brentq(lambda share: score(share, 30) - score(0.4, 4) - lead, 0.4, 1)
    explained = np.interp(np.arange(1, 101), [1, 4, 20, 30, 100], [0, 0.4, 0.5, later, later])
    assert best_count(explained, 10**9, 2, 100) == expected


def test_groups_cut_from_noise_are_not_stable():
    assert Graph.of(blobs([900], noise=10)[0], list).partition(6, 0).stability.max() < 0.5


def test_jaccard_stability_by_hand():
    labels, samples = np.array([0, 0, 0, 1, 1, 2]), [np.arange(5), np.array([0, 1, 5])]
    found = jaccard_stability(labels, samples, [np.array([0, 0, 1, 1, 1]), np.array([0, 0, 0])], 3)
    np.testing.assert_allclose(found, [2 / 3, 2 / 3, 1 / 3])


def test_leave_one_out_scores_equal_refitting_without_the_document():
    features, labels = blobs([6, 9, 5])
    features = Features(sparse.random(20, 15, 0.4, "csr", np.float32, rng=0), features.vectors)
    weights, scores = features.weights.toarray(), rule._fit(features, labels, 3)[1]
    prior = rule._SMOOTHING * (0.5 + 0.5 * weights.sum(axis=0) / weights.sum(axis=0).mean())
    for row, group in np.ndindex(scores.shape):
        others = (labels == group) & (np.arange(20) != row)
        centre, masses = features.vectors[others].sum(axis=0), weights[others].sum(axis=0) + prior
        cosine = features.vectors[row] @ centre / np.linalg.norm(centre)
        expected = rule._COSINE_WEIGHT * cosine + rule._TERM_WEIGHT * weights[row] @ np.log(
            masses / masses.sum()
        )
        assert scores[row, group] == pytest.approx(expected, abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_no_group_is_ever_emptied(pairs):
    labels, previous = np.array(pairs).T
    assert set(previous) <= set(keep_groups(labels, previous, 5))


def test_an_encoder_that_misses_the_language_counts_for_little():
    features, labels = blobs([40] * 20)
    terms = np.random.default_rng(0).random((800, 200)) < 0.4 * (np.arange(200) // 10 == labels[:, None])
    views = {"lsi": features.vectors, "fluent": features.vectors, "lost": blobs([800], noise=10)[0].vectors}
    weights = weigh_views(sparse.csr_matrix(terms, dtype=np.float32), views, english=False)
    assert weights["fluent"] > weights["lsi"] > 20 * weights["lost"]
