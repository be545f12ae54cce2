"""How far two sets of labels agree."""

import numpy as np

from gemsift.compute.arrays import Floats, Ints


def cross_table(labels: Ints, others: Ints, count: int, weights: Floats | None = None) -> Floats:
    """(count, other labels) the rows, or their weight, with each pair of labels."""
    width = int(others.max()) + 1
    return (
        np.bincount(labels * width + others, weights, count * width).reshape(count, width).astype(np.float64)
    )


def adjusted_rand(labels: Ints, others: Ints, weights: Floats | None = None) -> float:
    """Hubert and Arabie's index (1985), with a weight standing for so many rows."""
    table = cross_table(labels, others, int(labels.max()) + 1, weights)
    both, left, right, everyone = (
        float((part * (part - 1)).sum())
        for part in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = left * right / max(everyone, 1)
    return (both - chance) / room if (room := (left + right) / 2 - chance) > 0 else 1.0


def jaccard_stability(
    labels: Ints, samples: list[Ints], repeats: list[Ints], count: int, weights: Floats | None = None
) -> Floats:
    """Each group's mean best Jaccard overlap with a resample's groups, on that resample's rows.

    A resample that holds none of a group says nothing about it.
    """
    total, seen = np.zeros(count), np.zeros(count)
    for members, repeat in zip(samples, repeats, strict=True):
        shared = cross_table(labels[members], repeat, count, None if weights is None else weights[members])
        union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        total += (shared / np.maximum(union, 1)).max(axis=1)
        seen += shared.any(axis=1)
    return total / np.maximum(seen, 1)
