"""The measures against scikit-learn's and against sums by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, silhouette_score

from gemsift.clustering.agreement import cross_table
from gemsift.evaluation.information import adjusted_information
from gemsift.evaluation.matching import match_classes
from gemsift.evaluation.shape import coherence, cosine_silhouette


def test_a_textbook_case():
    """The 17 points of Manning, Raghavan and Schütze, figure 16.4, whose purity is 12 / 17."""
    groups = np.repeat([0, 1, 2], [6, 6, 5])
    classes = np.array([0] * 5 + [1] + [0] + [1] * 4 + [2] + [0] * 2 + [2] * 3)
    scores, matches = match_classes(classes, groups)
    np.testing.assert_allclose(matches.precision, [5 / 6, 4 / 6, 3 / 5])
    np.testing.assert_allclose(matches.recall, [5 / 8, 4 / 5, 3 / 4])
    assert scores["purity"] == scores["accuracy"] == pytest.approx(12 / 17)
    assert scores["F"] == pytest.approx((8 * 10 / 14 + 5 * 8 / 11 + 4 * 6 / 9) / 17)
    assert scores["ARI"] == pytest.approx(adjusted_rand_score(classes, groups))


def test_matched_accuracy_uses_each_class_once():
    scores = match_classes(np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 2, 2]))[0]
    assert (scores["purity"], scores["accuracy"]) == (1, pytest.approx(4 / 6))


@given(st.integers(0, 1000), st.integers(2, 6), st.booleans())
def test_silhouette_and_coherence(seed, count, is_sparse):
    generator = np.random.default_rng(seed)
    rows = generator.random((30, 12)) * (generator.random((30, 12)) < 0.5)
    rows[0] = 0
    labels = np.r_[np.arange(count), generator.integers(count - 1, size=30 - count)]
    matrix = sparse.csr_matrix(rows) if is_sparse else rows
    assert cosine_silhouette(matrix, labels) == pytest.approx(silhouette_score(rows, labels, metric="cosine"))
    units = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    sums = [units[labels == label].sum(axis=0) for label in range(count)]
    expected = [(units[labels == at] @ own).sum() / (np.linalg.norm(own) or 1) for at, own in enumerate(sums)]
    np.testing.assert_allclose(coherence(matrix, labels), expected)


@pytest.mark.parametrize("rows", [1, 2, 3, 7, 60, 200_000])
@pytest.mark.parametrize(("classes", "groups"), [(1, 1), (1, 3), (2, 2), (3, 7), (40, 9)])
def test_adjusted_information_is_scikit_learns(rows, classes, groups):
    generator = np.random.default_rng([rows, classes])
    left = generator.integers(0, classes, rows)
    right = np.where(generator.random(rows) < 0.5, left % groups, generator.integers(0, groups, rows))
    found = adjusted_information(cross_table(left, right, classes))
    assert found == pytest.approx(adjusted_mutual_info_score(left, right), abs=1e-9)
