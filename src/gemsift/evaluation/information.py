"""Adjusted mutual information (Vinh, Epps and Bailey, 2010).

It is scikit-learn's measure, but to import that would take longer than all the rest of `evaluate`.
"""

import numpy as np
from scipy.special import entr, gammaln

from gemsift.compute.arrays import Floats, ranges

# An overlap this many times the root of its mean, and this many more, from that mean has no chance.
_REACH = 20


def adjusted_information(table: Floats) -> float:
    """From the counts of each pair of labels: 1 for the same partition, and 0 on average by chance."""
    sides = [sizes[sizes > 0] for sizes in (table.sum(axis=1), table.sum(axis=0))]
    if len(sides[0]) == len(sides[1]) == np.count_nonzero(table):
        return 1.0
    if min(map(len, sides)) == 1:
        return 0.0
    left, right, joint = (entr(counts / table.sum()).sum() for counts in (*sides, table[table > 0]))
    chance = _expected_information(*sides)
    return float((left + right - joint - chance) / ((left + right) / 2 - chance))


def _expected_information(sizes: Floats, others: Floats) -> float:
    """The mean mutual information of partitions with these sizes, whose overlaps are hypergeometric."""
    total, expected = sizes.sum(), 0.0
    distinct, repeats = np.unique(others, return_counts=True)
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        means = size * distinct / total
        reach = _REACH * (np.sqrt(means) + 1)
        least = np.maximum(np.maximum(size + distinct - total, 1), means - reach).astype(np.int64)
        lengths = np.minimum(np.minimum(size, distinct), means + reach).astype(np.int64) - least + 1
        shared, other = ranges(least, lengths)[0], distinct.repeat(lengths)
        ways = _log_choose(size, shared) + _log_choose(total - size, other - shared)
        gains = shared / total * np.log(shared / means.repeat(lengths))
        expected += (
            count * (repeats.repeat(lengths) * np.exp(ways - _log_choose(float(total), other))) @ gains
        )
    return expected


def _log_choose(items: float, chosen: np.ndarray) -> Floats:
    return gammaln(items + 1) - gammaln(chosen + 1) - gammaln(items - chosen + 1)
