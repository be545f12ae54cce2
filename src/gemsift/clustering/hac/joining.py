"""Two orders in which to join clusters that are known by their means. Each returns pairs and costs."""

import numpy as np

from gemsift.clustering.hac.means import Means
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.jit import kernel

# Searching for this many clusters at once costs little more than for one.
_BATCH = 32


def join_reciprocal(means: Means) -> tuple[Ints, Floats]:
    """Join, in rounds, all pairs that are each other's nearest. The pairs come in no order of cost.

    This is exact where a join never brings a third cluster nearer, as with Ward's and the average linkage
    (Bruynooghe's reducibility). A cluster whose nearest has changed searches again only once another
    points at it, so that a hub which many point at does not make them all search at each join.
    """
    numbers = np.arange(means.count)
    pairs, heights = np.empty((means.count - 1, 2), np.int64), np.empty(means.count - 1)
    nearest, costs, known = numbers.copy(), np.empty(means.count), np.zeros(means.count, bool)
    asked, done = numbers, 0
    while done < len(pairs):
        nearest[asked], costs[asked] = means.nearest(asked, numbers, asked)
        known[asked] = True
        # Comparing costs, not names, also pairs off clusters whose ties point round in a circle.
        ready = np.flatnonzero(known & known[nearest] & (costs <= costs[nearest]))
        changed = np.zeros(means.count, bool)
        kept = ready[: _pair_off(ready, nearest, changed)]
        step = slice(done, done := done + len(kept))
        pairs[step, 0], pairs[step, 1], heights[step] = kept, nearest[kept], costs[kept]
        if len(kept):
            means.join(kept, nearest[kept], costs[kept])
        known &= ~(changed | changed[nearest])
        wanted = nearest[known]
        asked = np.union1d(kept, wanted[~known[wanted]])
    return pairs, heights


def join_in_turn(means: Means) -> tuple[Ints, Floats]:
    """Join the cheapest pair, one at a time, as the centroid linkage needs.

    Each cluster knows its nearest among those older than itself. That set only shrinks, so when the
    nearest is gone its cost is still a lower bound, and the search can wait until that bound is the least.
    """
    births = np.arange(means.count, dtype=np.int32)
    never = np.full(means.count, 2 * means.count)
    pairs, heights = np.empty((means.count - 1, 2), np.int64), np.empty(means.count - 1)
    nearest, costs = means.nearest(np.arange(means.count), births, never)
    for step in range(len(pairs)):
        while births[nearest[best := costs.argmin()]] > births[best]:
            stale = np.flatnonzero((births[nearest] > births) & (costs < np.inf))
            asked = stale[np.argpartition(costs[stale], min(_BATCH, len(stale) - 1))[:_BATCH]]
            nearest[asked], costs[asked] = means.nearest(asked, births, never[asked])
        pairs[step], heights[step] = (best, nearest[best]), costs[best]
        kept, joined = pairs[step, :1], pairs[step, 1:]
        means.join(kept, joined, costs[kept])
        births[pairs[step]], costs[joined] = means.count + step, np.inf
        nearest[kept], costs[kept] = means.nearest(kept, births, never[kept])
    return pairs, heights


@kernel
def _pair_off(ready: Ints, nearest: Ints, taken: Flags) -> int:
    """Move to the front of `ready` those whose pairs share no cluster, mark both ends, and count them."""
    count = 0
    for cluster in ready:
        if not (taken[cluster] or taken[nearest[cluster]]):
            taken[cluster] = taken[nearest[cluster]] = True
            ready[count] = cluster
            count += 1
    return count
