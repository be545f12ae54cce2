"""Each kernel against plain NumPy or SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from threadpoolctl import threadpool_info

from gemsift.compute.arrays import unit_rows
from gemsift.compute.blocks import map_blocks, thread_count, threads
from gemsift.compute.sparse import count_matrix, sparse_product
from gemsift.features.neighbours import nearest_neighbours

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 50), st.integers(1, 30), st.integers(0, 20), st.floats(0, 1))
def test_sparse_product(seed, rows, inner, columns, density):
    left = sparse.random(rows, inner, density, "csr", rng=seed)
    right = np.random.default_rng(seed).normal(size=(inner, columns))
    np.testing.assert_allclose(sparse_product(left, right), left @ right, atol=1e-12)


@given(st.lists(st.lists(st.integers(0, 5), max_size=12), max_size=8))
def test_count_matrix(documents):
    columns = np.array([2, -1, 0, 2, 1, -1])
    ids, offsets = np.array([word for own in documents for word in own]), np.cumsum([0, *map(len, documents)])
    expected = [np.bincount(columns[own] + 1, minlength=4)[1:].tolist() for own in documents]
    assert count_matrix(ids, offsets, columns, 3).toarray().tolist() == expected


@pytest.mark.parametrize("rows", [1, 2, 9, 700, 1500])
def test_nearest_neighbours(rows):
    vectors = unit_rows(np.random.default_rng(rows).normal(size=(rows, 12)).astype(np.float32))
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    found = nearest_neighbours(vectors, 7)
    expected = -np.sort(-cosines, axis=1)[:, : min(7, rows - 1)]
    np.testing.assert_allclose(found.cosines, expected, atol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(cosines, found.rows, 1), expected, atol=1e-6)


def test_tied_neighbours_go_to_the_earliest_rows():
    found = nearest_neighbours(np.ones((1200, 1), np.float32), 2).rows
    assert found[:3].tolist() == [[1, 2], [0, 2], [0, 1]]
    assert (found[3:] == [0, 1]).all()


def test_the_graph_of_some_members_links_only_those():
    angles = np.radians([0, 10, 25, 45, 180])
    neighbours = nearest_neighbours(np.column_stack([np.cos(angles), np.sin(angles)]), 4)
    graph = neighbours.graph(1, np.array([3, 0, 2, 4]))
    assert graph.toarray().tolist() == [[1, 0, 2, 0], [0, 1, 1, 0], [2, 1, 1, 0], [0, 0, 0, 1]]


def test_blocks_come_back_in_order_and_nested_maps_stay_on_one_thread():
    with threads(3):
        assert thread_count() == 3
        assert map_blocks(lambda rows: (rows.stop, thread_count()), 5, 2) == [(2, 1), (4, 1), (5, 1)]


def test_blas_gets_its_threads_back():
    before = threadpool_info()
    with threads(2), threads(1):
        pass
    assert threadpool_info() == before
