"""The kernels of the cosine methods, against plain NumPy."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from gemsift.clustering import spherical_kmeans
from gemsift.clustering.directions import directions_of, unit_csr
from gemsift.clustering.estimators.spherical_kmeans import SphericalKMeans
from gemsift.clustering.spherical_runs import Runs, drawn_seeds, first_labels
from gemsift.compute.arrays import unit_rows

random = np.random.default_rng(0)
X = random.normal(size=(90, 40)) * (random.random((90, 40)) < 0.3)
DATA = directions_of(X, 0, random.uniform(0.5, 3, 90))
ROWS = DATA.rows.toarray()
each_width = pytest.mark.parametrize(("runs", "k"), [(1, 1), (1, 2), (3, 2), (5, 2), (2, 8), (1, 21)])


def test_rows_are_sorted_summed_and_scaled():
    columns, values = random.integers(0, 9000, 600), random.integers(-2, 3, 600)
    columns[1::3] = columns[::3]
    messy = csr_matrix((values, columns, [0, 0, 3, 200, 600]), (4, 9000))
    expected, found = csr_matrix(unit_rows(messy.toarray().astype(float))), unit_csr(messy)
    assert np.array_equal(found.indptr, expected.indptr)
    assert np.array_equal(found.indices, expected.indices)
    np.testing.assert_allclose(found.data, expected.data)


@pytest.mark.parametrize("members", [[], [5], [7, 2, 30]])
def test_a_part_keeps_the_columns_in_use(members):
    part, columns = DATA.part(np.array(members, np.int64))
    assert np.array_equal(columns, np.flatnonzero(ROWS[members].any(axis=0)))
    assert np.array_equal(part.rows.toarray(), ROWS[members][:, columns])
    assert np.array_equal(part.weights, DATA.weights[members])


@each_width
def test_seeds_and_first_labels_are_those_of_greedy_k_means_plus_plus(runs, k):
    draws = random.random((runs, k + 1, 3))
    seeds = drawn_seeds(DATA, draws, by_distance=True)
    labels = first_labels(DATA, seeds, k)
    for run in range(runs):
        distances, chosen = np.full(len(ROWS), 2.0), []
        for place in range(k):
            odds = np.cumsum(DATA.weights * distances)
            drawn = odds.searchsorted(draws[run, place, : 3 if place else 1] * odds[-1])
            remaining = np.clip(1 - ROWS[drawn] @ ROWS.T, 0, distances)
            best = (remaining @ DATA.weights).argmin()
            distances, chosen = remaining[best], [*chosen, drawn[best]]
        assert np.array_equal(seeds[:, run * k : run * k + k].T, ROWS[chosen])
        cosines = ROWS @ ROWS[chosen].T
        dealt = np.arange(len(ROWS)) % k
        assert np.array_equal(labels[run], np.where(cosines.any(axis=1), cosines.argmax(axis=1), dealt))


def test_a_heavy_row_is_drawn_once():
    data = directions_of(random.normal(size=(900, 4)), 0, np.append(9000, np.ones(899)))
    seeds = drawn_seeds(data, random.random((1, 5, 1)), by_distance=False)
    assert len(np.unique(seeds.T, axis=0)) == 4


@each_width
def test_a_pass_moves_each_row_to_where_it_adds_most(runs, k):
    def coherence(labels):
        return np.linalg.norm((np.eye(k)[labels].T * DATA.weights) @ ROWS, axis=1).sum()

    labels = np.array([random.permutation(len(ROWS)) % k for _ in range(runs)])
    expected = labels.copy()
    for own in expected:
        for row in range(len(own)):
            if (own == own[row]).sum() > 1:
                own[row] = np.argmax([coherence(np.r_[own[:row], j, own[row + 1 :]]) for j in range(k)])
    coherences, _ = Runs(DATA, k, labels).climb(1, 0)
    assert np.array_equal(labels, expected)
    np.testing.assert_allclose(coherences, [coherence(own) for own in expected])


@pytest.mark.parametrize("k", [2, 3, 7])
def test_how_restarts_are_batched_changes_nothing(k, monkeypatch):
    monkeypatch.setattr(spherical_kmeans, "_THREADED_WORK", 0)
    first, *others = (SphericalKMeans(k, n_jobs=jobs).fit(X) for jobs in (1, 3, 10))
    for other in others:
        assert np.array_equal(first.labels_, other.labels_)
        assert (first.objective_, first.n_iter_) == (other.objective_, other.n_iter_)
