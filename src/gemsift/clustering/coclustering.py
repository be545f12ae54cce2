"""Hard co-clustering by bipartite modularity (Ailem, Role and Nadif, 2015).

Each co-cluster is a group of rows and a group of columns. The objective is the share of the matrix's total
that lies inside the co-clusters, less the share that the row and column totals would put there by chance.
Given the columns' groups each row's best group is known exactly, and likewise for columns, so they alternate.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.centroids import keep_groups
from gemsift.clustering.count_starts import best_groups, document_start
from gemsift.clustering.material import Found, Material
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel


@dataclass(frozen=True, eq=False)
class Blocks:
    """The group of each row and of each column, the columns' sums, and the modularity after each round."""

    rows: Ints
    columns: Ints
    column_totals: Floats
    objectives: list[float]


def cocluster(matrix: csr_matrix, rows: Ints, k: int, *, max_iter: int = 30, tol: float = 1e-4) -> Blocks:
    """Climb from the rows' labels, which must be from 0 to k - 1. No group is ever emptied."""
    by_column, objectives = matrix.T.tocsr(), []
    columns: Ints = np.zeros(0, int)
    row_totals, column_totals = (side @ np.ones(side.shape[1]) for side in (matrix, by_column))
    for step in range(max_iter):
        gains = excess(by_column, rows, row_totals, k)
        columns = keep_groups(gains.argmax(axis=1), columns, k) if step else best_groups(gains)
        gains = excess(matrix, columns, column_totals, k)
        rows = keep_groups(gains.argmax(axis=1), rows, k)
        objectives.append(float(gains[np.arange(len(rows)), rows].sum() / (row_totals.sum() or 1)))
        if step and objectives[-1] - objectives[-2] <= tol:
            break
    return Blocks(rows, columns, column_totals, objectives)


def excess(matrix: csr_matrix, labels: Ints, totals: Floats, k: int) -> Floats:
    """(rows, k) each row's sum in each group of columns, less its expected sum from their `totals`."""
    gains, chances = np.zeros((matrix.shape[0], k)), np.bincount(labels, totals, k) / (totals.sum() or 1)
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    _excess(matrix.indptr.astype(np.int64), indices, matrix.data, labels.astype(np.uint32), chances, gains)
    return gains


@kernel
def _excess(
    indptr: Ints, indices: Ints, values: Floats, labels: Ints, chances: Floats, gains: Floats
) -> None:
    """Add each value to its row and its column's group, and take away the row's sum times `chances`."""
    for row in range(len(gains)):
        total = 0.0
        for at in range(indptr[row], indptr[row + 1]):
            gains[row, labels[indices[np.uint64(at)]]] += values[np.uint64(at)]
            total += values[np.uint64(at)]
        for group in range(len(chances)):
            gains[row, group] -= total * chances[group]


def for_documents(material: Material) -> Found:
    blocks = cocluster(material.weights, document_start(material), material.k)
    return Found(blocks.rows, word_labels=np.where(material.weights.getnnz(axis=0), blocks.columns, -1))
