"""A flat map of the documents, in the manner of UMAP: neighbours attract, and random pairs repel."""

import numpy as np
from numpy.typing import NDArray

from gemsift.clustering.centroids import centres
from gemsift.compute.arrays import Floats, Ints, members_of, unit_rows
from gemsift.compute.dense import principal_axes
from gemsift.compute.jit import kernel
from gemsift.features.neighbours import nearest_neighbours

type Points = NDArray[np.float32]

# More points only paint over each other.
_POINTS, _LEAST_A_GROUP = 4000, 10
_NEIGHBOURS, _REPULSIONS, _EPOCHS = 10, 3, 60
# The groups' centres are laid out first, and for longer, since they fix the overall plan.
_CENTRE_NEIGHBOURS, _CENTRE_EPOCHS = 3, 400
# Each point leans toward its average, and this far toward its group's centre, so
# that a label covers one patch of the map.
_LEAN = 0.5
# The pull fades below about this squared distance, so that a tight group still shows its size.
_ROOM = 4.0
# The shorter side is stretched by up to this much to fill the square.
_STRETCH = 1.4


def lay_out(vectors: Floats, averaged: Floats, labels: Ints, seed: int) -> tuple[Ints, Points, Points]:
    """The documents shown, their positions in the unit square, and a place for each group's label."""
    count = int(labels.max()) + 1
    firsts = [rows[:_LEAST_A_GROUP] for rows in members_of(labels, count)]
    shown = np.union1d(np.arange(min(len(labels), _POINTS)), np.concatenate(firsts))
    directions, labels = centres(averaged, labels, count), labels[shown]
    generator = np.random.default_rng(seed)
    plan: Floats = np.zeros((count, 2))
    centred = directions - directions.mean(axis=0)
    plan[:, : min(2, centred.shape[1])] = centred @ principal_axes(centred, 2)[1]
    plan = _settle(
        _spread(plan, 3) + generator.normal(0, 0.1, plan.shape),
        directions,
        _CENTRE_NEIGHBOURS,
        _CENTRE_EPOCHS,
        0.3,
        seed,
    )
    start = _spread(plan, 1 + len(shown) ** 0.5 / 12)[labels] + generator.normal(0, 0.5, (len(shown), 2))
    leaning = unit_rows(unit_rows(vectors[shown]) + averaged[shown] + _LEAN * directions[labels])
    positions = _settle(start, leaning, min(_NEIGHBOURS, 1 + len(shown) // (2 * count)), _EPOCHS, 0.5, seed)
    low, high = positions.min(axis=0), positions.max(axis=0)
    positions = (
        0.5 + (positions - (low + high) / 2) / np.maximum(high - low, (high - low).max() / _STRETCH + 1e-9)
    ).clip(0, 1)
    anchors = np.array([_middle(positions[rows]) for rows in members_of(labels, count)])
    return shown, positions.astype(np.float32), anchors.astype(np.float32)


def _spread(points: Floats, deviation: float) -> Floats:
    centred = points - points.mean(axis=0)
    return centred * (deviation / max(centred.std(), 1e-9))


def _settle(start: Floats, vectors: Floats, neighbours: int, epochs: int, rate: float, seed: int) -> Floats:
    positions = np.ascontiguousarray(start, np.float32)
    _descend(positions, nearest_neighbours(vectors, neighbours).rows, epochs, rate, seed % 2**31)
    return positions


def _middle(points: Floats) -> Floats:
    """The point nearest the median, which lies on the group even if the group is in pieces."""
    return points[np.square(points - np.median(points, axis=0)).sum(axis=1).argmin()]


@kernel
def _descend(positions: Floats, neighbours: Ints, epochs: int, rate: float, state: int) -> None:
    """Stochastic descent on the cross-entropy of the links under the kernel 1 / (1 + d²), in place."""
    count = len(positions)
    for epoch in range(epochs):
        step = rate * (1 - epoch / epochs)
        for point in range(count):
            x, y = positions[point, 0], positions[point, 1]
            for link in range(neighbours.shape[1]):
                other = neighbours[point, link]
                dx, dy = x - positions[other, 0], y - positions[other, 1]
                square = dx * dx + dy * dy
                pull = step * square / ((_ROOM + square) * (1 + square))
                positions[other, 0] += pull * dx
                positions[other, 1] += pull * dy
                move_x, move_y = -pull * dx, -pull * dy
                for _ in range(_REPULSIONS):
                    state = (state * 1103515245 + 12345) & 0x7FFFFFFF
                    other = state * count >> 31
                    dx, dy = x - positions[other, 0], y - positions[other, 1]
                    square = dx * dx + dy * dy
                    push = 2 * step / ((0.1 + square) * (1 + square)) * (other != point)
                    move_x, move_y = move_x + push * dx, move_y + push * dy
                x, y = x + move_x, y + move_y
            positions[point, 0], positions[point, 1] = x, y
