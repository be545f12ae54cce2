"""Distinct weighted rows in an order that their content decides, and the sample that is searched."""

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.hashing import scramble


def distinct_rows(hashes: Ints, weights: Floats, seed: int) -> tuple[Ints, Floats, Floats]:
    """The first row of each hash that has weight, their total weights, and a uniform number for each."""
    keys = scramble(hashes, seed)
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    totals = np.add.reduceat(weights[order], starts)
    firsts, kept = np.minimum.reduceat(order, starts), totals > 0
    return firsts[kept], totals[kept], (keys[starts[kept]] + 1.0) / 2.0**64


def priority_sample(weights: Floats, uniforms: Floats, size: int) -> tuple[Ints, Floats]:
    """Rows drawn with odds that follow their weights (Duffield, Lund and Thorup, 2007), and new weights.

    The new weights are unbiased in proportion, and a row that is in the sample by chance counts once.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / uniforms
    threshold = np.partition(priorities, -size - 1)[-size - 1]
    chosen = np.flatnonzero(priorities > threshold)
    return chosen, np.maximum(weights[chosen] / threshold, 1)


def by_value(table: Floats) -> Ints:
    """An order that no change of units alters. It also puts like rows in the same block, which is faster."""
    return np.lexsort(table.T[::-1])
