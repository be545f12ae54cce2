"""The levels around the groups: families above them, and subgroups within the large ones."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.centroids import centres
from gemsift.clustering.groups import Partition
from gemsift.clustering.skeleton import best_count, inner_skeleton
from gemsift.clustering.ward import ward
from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.compute.blocks import map_items

#: The most groups or families that a reader is shown at once.
MOST_AT_TOP = 20
# Distinct documents: a subgroup needs this many to be described, and a group four times that to be divided.
_SMALLEST_SUBGROUP = 15
_MOST_SUBGROUPS = 8


@dataclass(frozen=True, eq=False)
class Subgroups:
    """A centre for each subgroup, and the group that it divides.

    Attributes:
        centres: (subgroups, dimensions) unit vectors.
        owners: (subgroups,) rising group labels.
    """

    centres: Floats
    owners: Ints

    def assign(self, vectors: Floats, labels: Ints) -> Ints:
        """Each document's nearest subgroup of its own group, or -1 if that group has none."""
        found = np.full(len(labels), -1)
        for group, rows in enumerate(members_of(labels, int(self.owners.max(initial=-1)) + 1)):
            own = np.flatnonzero(self.owners == group)
            if len(own):
                found[rows] = own[(vectors[rows] @ self.centres[own].T).argmax(axis=1)]
        return found


def find_families(vectors: Floats, labels: Ints) -> Ints | None:
    """Each group's family, from 0, or None if the groups are few enough to be read as they are."""
    count = int(labels.max()) + 1
    return gather_families(centres(vectors, labels, count), np.bincount(labels), len(labels))


def gather_families(points: Floats, sizes: Floats | Ints, rows: int) -> Ints | None:
    """As `find_families`, from a point for each group."""
    count = len(points)
    if count <= MOST_AT_TOP:
        return None
    merges = ward(points, np.sqrt(sizes))
    explained = merges.explained(float(merges.costs.sum()))
    # About four groups to a family.
    least, most = (min(size, MOST_AT_TOP) for size in (count // 4, 4 + count // 4))
    return merges.cut(best_count(explained, rows, least, most))


def find_subgroups(vectors: Floats, partition: Partition, count: int) -> Subgroups:
    """Divide each large one of the first `count` groups as the whole was divided."""

    def divide(rows: Ints) -> Floats:
        if len(rows) < 4 * _SMALLEST_SUBGROUP:
            return vectors[:0]
        skeleton = inner_skeleton(partition.vectors, partition.neighbours, rows, _MOST_SUBGROUPS)
        most = min(_MOST_SUBGROUPS, len(rows) // (2 * _SMALLEST_SUBGROUP))
        count = best_count(skeleton.explained, len(rows), 2, most)
        own = vectors[rows]
        found = centres(own, skeleton.cut(count, 1), count)
        large = np.bincount((own @ found.T).argmax(axis=1), minlength=count) >= _SMALLEST_SUBGROUP
        return found[large & (large.sum() > 1)]

    parts = map_items(divide, members_of(partition.labels, count))
    return Subgroups(np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts]))
