from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage
from sklearn.metrics import adjusted_rand_score

from gemsift.clustering import divisive
from gemsift.clustering.estimators.divisive import DivisiveClustering
from gemsift.compute.arrays import unit_rows

X = unit_rows(np.random.default_rng(0).normal(size=(120, 5)))


def test_each_cut_of_the_tree_is_the_fit_with_fewer_groups():
    model = DivisiveClustering(7).fit(X)
    tree = model.linkage_matrix_
    assert is_valid_linkage(tree)
    assert is_monotonic(tree)
    for k in range(1, 7):
        fewer = DivisiveClustering(k).fit(X)
        assert adjusted_rand_score(fcluster(tree, k, "maxclust")[model.labels_], fewer.labels_) == 1
        assert tree[6 - k, 2] == pytest.approx(model.objective_ - fewer.objective_)


def test_each_split_is_the_best_of_all_on_a_few_rows():
    rows, labels = X[:9], np.zeros(9, int)

    def coherence(labels):
        return sum(np.linalg.norm(rows[labels == group].sum(axis=0)) for group in set(labels))

    for new in range(1, 5):
        moves = product(range(new), product([False, True], repeat=9))
        labels = max((np.where((labels == old) & moved, new, labels) for old, moved in moves), key=coherence)
        assert DivisiveClustering(new + 1, n_init=30).fit(rows).objective_ == pytest.approx(coherence(labels))


def test_too_few_distinct_rows_still_give_a_whole_tree():
    model = DivisiveClustering(5).fit(np.repeat(X[:2], 3, axis=0))
    assert is_valid_linkage(model.linkage_matrix_)
    assert model.linkage_matrix_[:3, 2].tolist() == [0, 0, 0]


def test_splits_that_start_on_a_sample_or_on_threads_settle_every_row(monkeypatch):
    monkeypatch.setattr(divisive, "_SAMPLE_ROWS", 10)
    monkeypatch.setattr(divisive, "_THREADED_VALUES", 0)
    rows = np.where(np.abs(X) < 0.4, 0, X)
    one, three = (DivisiveClustering(5, n_jobs=jobs).fit(rows) for jobs in (1, 3))
    assert np.array_equal(one.labels_, three.labels_)
    assert np.array_equal(one.predict(rows), one.labels_)
    assert set(one.labels_) == set(range(5))
