"""The reordered matrix, reduced to a grid."""

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.describe.coclusters import block_matrix


def test_interleaved_blocks_come_apart():
    presence = csr_matrix(np.tile(np.eye(2), (2, 2)))
    halves = [np.array([0, 2]), np.array([1, 3])]
    matrix = block_matrix(presence, halves, halves, [1, 2])
    np.testing.assert_allclose(matrix.densities, np.kron(2 * np.eye(2), np.ones((100, 100))))
    assert matrix.row_edges.tolist() == matrix.column_edges.tolist() == [0, 0.5, 1]
    assert (matrix.documents, matrix.words) == (4, 4)


def test_densities_are_those_of_the_matrix_stretched_and_averaged():
    dense = np.random.default_rng(0).random((7, 5)) < 0.5
    dense[:, 0], dense[:, 3] = True, False
    rows, columns = [np.arange(3), np.arange(3, 7)], [np.arange(5), np.arange(0)]
    matrix = block_matrix(csr_matrix(dense), rows, columns, [2, 1])
    widths = dense.sum(axis=0)
    stretched = np.repeat(np.repeat(dense / np.maximum(widths, 1), 200 * widths, axis=1), 200, axis=0)
    cells = stretched.reshape(200, 7, 200, -1).sum(axis=(1, 3))
    expected = cells * cells.sum() / np.outer(cells.sum(axis=1), cells.sum(axis=0))
    np.testing.assert_allclose(matrix.densities, expected, rtol=1e-5)
    assert matrix.column_edges.tolist() == [0, 1, 1]


def test_no_words_give_no_picture():
    assert block_matrix(csr_matrix(np.ones((2, 2))), [np.arange(2)], [np.arange(0)], [1]) is None
