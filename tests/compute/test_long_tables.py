"""Views, hashes and the order of long tables, against their plain NumPy forms."""

import pickle

import numpy as np
import pytest

from gemsift.compute import long_tables
from gemsift.compute.hashing import scramble
from gemsift.compute.long_tables import Excerpt, Stacked, hash_order, table_hashes

TABLE = np.random.default_rng(0).choice([0.0, -0.0, np.nan, -np.nan, np.inf, 1.5, -2e-310], (60_000, 4))


def row_hashes(table):
    bits = np.where(np.isnan(table), np.nan, table + 0.0).view(np.uint64)
    return scramble(bits ^ scramble(np.arange(table.shape[1], dtype=np.uint64), 1)).sum(axis=1)


@pytest.mark.parametrize("table", [TABLE, np.asfortranarray(TABLE), Stacked(list(TABLE.T))])
def test_hashes_and_excerpts_in_any_layout(table):
    assert np.array_equal(table_hashes(table), row_hashes(TABLE))
    for rows in (range(7, 900), np.arange(900, 7, -3)):
        excerpt, expected = Excerpt(table, rows), TABLE[np.asarray(rows)]
        np.testing.assert_array_equal(excerpt[5:20], expected[5:20])
        np.testing.assert_array_equal(excerpt[np.array([9, 2])], expected[[9, 2]])
        sent = pickle.dumps(excerpt)
        np.testing.assert_array_equal(pickle.loads(sent), expected)
        assert len(sent) < 2 * expected.nbytes


@pytest.mark.parametrize("rows", [0, 1, 2, 1024, 60_000])
def test_the_order_is_a_stable_sort(rows):
    hashes = row_hashes(TABLE[:rows])
    order, keys = hash_order(hashes, 3)
    assert np.array_equal(order, np.argsort(scramble(hashes, 3), kind="stable"))
    assert np.array_equal(keys, np.sort(scramble(hashes, 3)))


def test_keys_that_differ_only_in_their_low_bits(monkeypatch):
    monkeypatch.setattr(long_tables, "scramble", lambda values, seed: values)
    keys = np.random.default_rng(0).integers(40_000, size=3000).astype(np.uint64)
    assert np.array_equal(hash_order(keys, 0)[0], np.argsort(keys, kind="stable"))


@pytest.mark.parametrize(("values", "step"), [(2**63, 7), (300, 50), (300, 1)])
def test_spaced_rows_are_those_of_the_order(values, step):
    hashes = np.random.default_rng(0).integers(values, size=70_000).astype(np.uint64)
    expected = hashes[np.argsort(scramble(hashes, 3))[::step]]
    assert np.array_equal(hashes[long_tables.spaced_rows(hashes, 3, step)], expected)
