"""Choosing terms by how often they are used."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, offsets_of, ranges


def share_of(share: float, sizes: Any) -> Any:
    """A share of each size, rounded up. 7% of 100 is 7, though 0.07 * 100 is a little more."""
    return np.ceil(share * np.asarray(sizes) * (1 - 1e-12)).astype(np.int64)


def highest(scores: Floats | Ints, count: int) -> Ints:
    """The rising places of the `count` highest scores. Ties go to the earlier place."""
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def top_of_each_row(counts: csr_matrix, share: float, frequencies: Ints) -> csr_matrix:
    """Only a share of each row's terms: its most used, and on a tie those of higher `frequencies`."""
    sizes = np.diff(counts.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    order = np.lexsort((counts.indices, -frequencies[counts.indices], -counts.data, rows))
    quotas = share_of(share, sizes)
    kept = order[ranges(counts.indptr[:-1], quotas)[0]]
    return csr_matrix((counts.data[kept], counts.indices[kept], offsets_of(quotas)), counts.shape)
