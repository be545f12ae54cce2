"""Distinct weighted rows in an order that their content decides, and the sample that is searched."""

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.long_tables import hash_order


def distinct_rows(hashes: Ints, weights: Floats | None, seed: int) -> tuple[Ints, Floats, Floats]:
    """The first row of each hash that has weight, their total weights, and a uniform number for each."""
    firsts, keys = hash_order(hashes, seed)
    totals = np.broadcast_to(1.0, len(keys)) if weights is None else weights[firsts]
    if not (fresh := keys[1:] != keys[:-1]).all():
        starts = np.flatnonzero(np.append(True, fresh))
        totals = (
            np.diff(starts, append=len(keys)) * 1.0 if weights is None else np.add.reduceat(totals, starts)
        )
        firsts, keys = firsts[starts], keys[starts]
    if weights is not None and not (kept := totals > 0).all():
        firsts, totals, keys = firsts[kept], totals[kept], keys[kept]
    uniforms = keys + 1.0
    uniforms /= 2.0**64
    return firsts, totals, uniforms


def priority_sample(weights: Floats, uniforms: Floats, size: int) -> tuple[Ints, Floats]:
    """Rows drawn with odds that follow their weights (Duffield, Lund and Thorup, 2007), and new weights.

    The new weights are unbiased in proportion, and a row that is in the sample by chance counts once.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), np.array(weights)
    priorities = weights / uniforms
    # The uniforms mostly rise, so few of the later rows can beat the least of the first.
    rivals = np.flatnonzero(priorities >= priorities[: size + 1].min())
    threshold = np.partition(priorities[rivals], -size - 1)[-size - 1]
    chosen = rivals[priorities[rivals] > threshold]
    return chosen, np.maximum(weights[chosen] / threshold, 1)


def by_value(table: Floats) -> Ints:
    """An order that no change of units alters. It also puts like rows in the same block, which is faster."""
    return np.lexsort(table.T[::-1])
