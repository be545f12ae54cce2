"""Tables with more rows than GEM holds. The limits are lowered, so that a few thousand rows are many."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import gemsift
from gemsift import GEM
from gemsift.clustering.gem import fitting, model, passes, stability
from gemsift.clustering.gem.options import Options
from gemsift.compute import long_tables
from gemsift.features.fences import fences_of

ROWS = 20_000


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(fitting, "_HELD_ROWS", 0)
    monkeypatch.setattr(fitting, "_sample_size", lambda width, k: 600)
    monkeypatch.setattr(passes, "_PART_BLOCKS", 3)
    monkeypatch.setattr(model, "_BLOCK_CELLS", 9000)
    monkeypatch.setattr(long_tables, "_BLOCK_CELLS", 4500)


@pytest.fixture(scope="module")
def gappy(blobs):
    """With gaps, copies and a category."""
    table, truth = blobs(ROWS)
    generator = np.random.default_rng(0)
    table[generator.random(table.shape) < 0.03] = np.nan
    table = np.column_stack([table, generator.random(ROWS) < 0.2 + 0.3 * truth])
    rows = generator.integers(ROWS, size=ROWS)
    return table[rows], truth[rows]


def same(one, other):
    return all(
        np.array_equal(getattr(one, name), getattr(other, name)) for name in ("means_", "covariances_")
    )


def test_every_row_counts_in_the_parameters(blobs):
    table, truth = blobs(ROWS, distance=20)
    fit = GEM().fit(table)
    assert ari(truth, fit.labels_) == 1
    for label in range(3):
        own = table[fit.labels_ == label]
        np.testing.assert_allclose(fit.cluster_centers_[label], own.mean(axis=0), atol=1e-8)
        np.testing.assert_allclose(fit.covariances_[label], np.cov(own.T), atol=0.005)


def test_neither_order_nor_threads_nor_weights_for_copies_change_a_bit(gappy):
    table, truth = gappy
    fit, order = GEM(n_jobs=1).fit(table), np.random.default_rng(1).permutation(ROWS)
    shuffled = GEM(n_jobs=2).fit(np.asfortranarray(table[order]))
    assert ari(truth, fit.labels_) > 0.99
    assert same(fit, shuffled)
    assert np.array_equal(fit.labels_[order], shuffled.labels_)
    assert np.array_equal(fit.predict(table), fit.labels_)
    weights = np.r_[3000, np.ones(ROWS - 1, int)]
    assert same(GEM().fit(table, sample_weight=weights), GEM().fit(table.repeat(weights, axis=0)))


def test_a_small_group_stays_and_an_absurd_value_outside_the_sample_is_passed_over(blobs):
    table, truth = blobs(ROWS)

    table[:500], truth[:500] = np.random.default_rng(0).normal([0, 40, 40], size=(500, 3)), 3
    table[-5:, 1] = 1e9
    fit = GEM().fit(table)
    assert ari(truth, fit.labels_) > 0.99
    assert fit.n_clusters_ == 4
    assert np.flatnonzero(fit.outliers_).tolist() == list(range(ROWS - 5, ROWS))


def test_a_sample_sets_aside_the_same_share_as_the_whole():
    values = np.random.default_rng(0).standard_normal(1_000_000)
    values[::2000] += 50  # Too many to be slips in all the rows, but few in the sample.
    assert fences_of(values[:50_000])[1] < 40 < fences_of(values[:50_000], 0.05)[1]


def test_the_job_keeps_known_groups_and_assign_repeats_it(gappy):
    table, truth = gappy
    known = [f"g{label}" if row < 9 else None for row, label in enumerate(truth)]
    known[9] = f"g{(truth[9] + 1) % 3}"
    data = pl.DataFrame(table, list("abcd")).with_columns(known=pl.Series(known))
    result = gemsift.cluster(data, prior="known")
    assert ari(truth, result.labels) > 0.99
    assert result.grouping.assignments["group_name"][:10].to_list() == known[:10]
    assert result.assign(data).assignments.equals(result.grouping.assignments)
    backward = gemsift.cluster(data.reverse(), prior="known")
    assert np.array_equal(backward.labels[::-1], result.labels)
    assert [own.profile for own in backward.groups] == [own.profile for own in result.groups]


def test_a_cluster_gives_the_same_bits(gappy):
    distributed = pytest.importorskip("distributed")
    table, local = gappy[0], "127.0.0.1:0"
    ports = {"host": "127.0.0.1", "dashboard_address": local, "worker_dashboard_address": local}
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": False, "protocol": "tcp", **ports}
    fit, data = GEM().fit(table), pl.DataFrame(table, list("abcd"))
    result = gemsift.cluster(data)
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        remote = GEM().fit(table, client=client)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 5
        assert np.array_equal(remote.predict(table, client=client), fit.labels_)
        assert gemsift.cluster(data, client=client).grouping.assignments.equals(result.grouping.assignments)
    assert same(fit, remote)
    assert np.array_equal(fit.labels_, remote.labels_)


def test_resamples_are_lent_only_where_they_did_not_start_from_the_fit(blobs, monkeypatch):
    table = blobs(600)[0]
    search = fitting.Fitter(table, None, np.zeros((len(table), 0)), None, Options(3)).search
    search.solve(3)
    first = stability.measure_stability(search, 3, np.arange(3))
    assert (
        stability.measure_stability(search, 3, np.arange(3), earlier=first).repeats[0] is not first.repeats[0]
    )
    monkeypatch.setattr(stability, "_FEW", 2)
    monkeypatch.setattr(stability, "temper", None)
    again = stability.measure_stability(search, 3, np.array([2, 0, 1]), earlier=first)
    assert again.complete
    assert again.overlaps[[2, 0, 1]] == pytest.approx(first.overlaps)
