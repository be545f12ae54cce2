"""Tell absurd values, such as a slip of the keyboard or a code for "unknown", from merely extreme ones."""

import numpy as np

from gemsift.compute.arrays import Floats

# A value is absurd if it lies this many spans beyond the span of all but the most extreme few.
_FENCE_SPANS = 0.75
_FEWEST_FENCED = 12


def fences_of(values: Floats, share: float = 1.0) -> tuple[float, float]:
    """The least and greatest value that is not absurd. Too few rows lie beyond them to be a group.

    The values may be a sample, and this `share` of all.
    """
    if len(values) < _FEWEST_FENCED:
        return -np.inf, np.inf
    few = max(1, round((len(values) * share) ** 0.5 / 5))
    low, high = np.partition(values, (few, -1 - few))[[few, -1 - few]]
    # The span of a small sample is less sure, so it gets more room.
    room = (high - low) * (_FENCE_SPANS + 20 / len(values)) if high > low else np.inf
    return float(low - room), float(high + room)
