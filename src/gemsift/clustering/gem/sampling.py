"""Distinct weighted rows in an order that their content decides, and the sample that is searched."""

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.compute.long_tables import hash_order

# The working copies of so many rows stay in the cache.
_BLOCK_ROWS = 2**17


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
    uniforms = keys.view(np.float64)
    map_blocks(lambda part: np.divide(keys[part] + 1.0, 2.0**64, out=uniforms[part]), len(keys), _BLOCK_ROWS)
    return firsts, totals, uniforms


def priority_sample(weights: Floats, uniforms: Floats, size: int) -> tuple[Ints, Floats]:
    """Rows drawn with odds that follow their weights (Duffield, Lund and Thorup, 2007), and new weights.

    The new weights are unbiased in proportion, and a row that is in the sample by chance counts once.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), np.array(weights)
    # The uniforms mostly rise, so few of the later rows can beat the least of the first.
    least = (weights[: size + 1] / uniforms[: size + 1]).min()
    rivals = np.flatnonzero(
        np.concatenate(
            map_blocks(lambda part: weights[part] / uniforms[part] >= least, len(weights), _BLOCK_ROWS)
        )
    )
    priorities = weights[rivals] / uniforms[rivals]
    threshold = np.partition(priorities, -size - 1)[-size - 1]
    chosen = rivals[priorities > threshold]
    return chosen, np.maximum(weights[chosen] / threshold, 1)


def by_value(table: Floats) -> Ints:
    """An order that no change of units alters. It also puts like rows in the same block, which is faster."""
    return np.lexsort(table.T[::-1])
