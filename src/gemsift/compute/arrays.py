"""Array types, and the small operations that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bytes = NDArray[np.uint8]
type Flags = NDArray[np.bool_]


def unit_rows(rows: Floats, *, in_place: bool = False) -> Floats:
    """Rows scaled to length 1. An all-zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    lengths[lengths == 0] = 1
    return np.divide(rows, lengths[:, None], out=rows if in_place else None)


def squared_lengths(rows: Any) -> Floats:
    """Of dense or sparse rows."""
    if isinstance(rows, np.ndarray):
        return np.einsum("ij,ij->i", rows, rows)
    return np.asarray(rows.multiply(rows).sum(axis=1)).ravel()


def softmax(scores: Floats, floor: float | None = None) -> tuple[Floats, Floats]:
    """Each row's exponentials as shares, and the log of their sum. SciPy would take them twice.

    No score counts as less than `floor` plus the row's highest.
    """
    tops = scores.max(axis=1, keepdims=True)
    shares = np.exp(scores - tops if floor is None else np.maximum(scores - tops, floor))
    totals = shares.sum(axis=1, keepdims=True)
    shares /= totals
    return shares, (tops + np.log(totals))[:, 0]


def offsets_of(lengths: Any) -> NDArray[np.int64]:
    """Where each of a series of runs starts, then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def sums_of(values: NDArray[Any], offsets: Ints) -> NDArray[Any]:
    """The sum of each run of `values`."""
    filled = np.diff(offsets) > 0
    found = np.add.reduceat(values, offsets[:-1][filled])
    sums = np.zeros(len(filled), found.dtype)
    sums[filled] = found
    return sums


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The runs of whole numbers with these starts and lengths, end to end, and their `offsets_of`."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets


def places_in(known: Ints, values: Ints) -> Ints:
    """Each value's place among the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(values), -1)
    places = np.searchsorted(known, values)
    return np.where(known.take(places, mode="clip") == values, places, -1)


def members_of(labels: Ints, count: int) -> list[Ints]:
    """For each label from 0 to count - 1, the rising positions that hold it."""
    order = np.argsort(labels, kind="stable")
    bounds = np.searchsorted(labels[order], np.arange(count + 1))
    return [order[bounds[label] : bounds[label + 1]] for label in range(count)]


def highest_of(owners: Ints, values: Ints, count: int) -> Ints:
    """For each owner from 0 to count - 1, its highest value, or -1. The owner -1 is passed over."""
    highest = np.full(count + 1, -1)
    np.maximum.at(highest, owners, values)
    return highest[:-1]


def first_few(labels: Ints, most: int = 50) -> Flags:
    """Marks the first `most` positions of each label from 0 up: by default, enough to anchor a group."""
    marks = np.zeros(len(labels), bool)
    places = np.flatnonzero(labels >= 0)
    for own in members_of(labels[places], int(labels.max(initial=-1)) + 1):
        marks[places[own[:most]]] = True
    return marks


def ranks_by_size(sizes: Ints | Floats) -> Ints:
    """From 1, largest first. Ties keep their order."""
    return np.argsort(np.argsort(-sizes, kind="stable")) + 1
