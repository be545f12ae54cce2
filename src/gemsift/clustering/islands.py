"""Small, tight groups among documents that fit no group.

The number of groups is chosen by the variance that they explain, and a small group explains little however
distinct it is. So it is looked for apart, by mean shift (Comaniciu and Meer, 2002) from the densest spots.
"""

import numpy as np

from gemsift.clustering.agreement import jaccard_stability
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.features.neighbours import nearest_neighbours

#: Fewer documents than this are an anecdote, and too few to name.
SMALLEST = 35
# A member's least cosine with the centre. Unrelated documents reach about 0.2.
_REACH = 0.4
# An island stands alone: all the documents within this cosine of it are at most so many times its members.
# The edge of a large group has 5 to 20 times as many.
_SHORE, _MOST_AROUND = 0.3, 3.0
_NEIGHBOURS, _STARTS, _SHIFTS = 12, 40, 3
_RESAMPLES, _RESAMPLE_SHARE = 4, 0.65
# A new group is not worth its doubt unless it is found again nearly whole.
_LEAST_STABILITY = 0.85


def find_islands(misfits: Floats, sample: Floats, total: int, seed: int) -> tuple[Ints, Floats]:
    """Each misfit's island or -1, and the islands' stabilities.

    Both are unit vectors: the worst fitting of `total` documents, and a fair sample of those.
    """
    labels = _islands(misfits, sample, total, SMALLEST)
    if not (count := int(labels.max(initial=-1)) + 1):
        return labels, np.zeros(0)
    generator, size = np.random.default_rng(seed), round(_RESAMPLE_SHARE * len(misfits))
    draws: list[Ints] = [generator.permutation(len(misfits))[:size] for _ in range(_RESAMPLES)]
    # The documents of no island are a group of their own here, the first.
    again = [_islands(misfits[rows], sample, _RESAMPLE_SHARE * total, SMALLEST / 2) + 1 for rows in draws]
    stability = jaccard_stability(labels + 1, draws, again, count + 1)[1:]
    firm = stability >= _LEAST_STABILITY
    return np.append(np.where(firm, np.cumsum(firm) - 1, -1), -1)[labels], stability[firm]


def _islands(vectors: Floats, sample: Floats, total: float, smallest: float) -> Ints:
    labels, tried = np.full(len(vectors), -1), np.zeros(len(vectors), bool)
    if len(vectors) < smallest:
        return labels
    near = nearest_neighbours(vectors, _NEIGHBOURS)
    for _ in range(_STARTS):
        start = np.where(tried, -np.inf, near.cosines[:, -1]).argmax()
        members = np.append(near.rows[start], start)
        tried[members] = True
        for _ in range(_SHIFTS):
            centre = unit_rows(vectors[members].sum(axis=0, keepdims=True))[0]
            members = np.flatnonzero((vectors @ centre >= _REACH) & (labels < 0))
        tried[members] = True
        if len(members) < smallest:
            continue
        if total * np.mean(sample @ centre >= _SHORE) <= _MOST_AROUND * len(members):
            labels[members] = labels.max() + 1
    return labels
