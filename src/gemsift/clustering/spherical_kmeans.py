"""Spherical k-means (Dhillon and Modha, 2001), with first variation (Dhillon, Guan and Kogan, 2002).

The objective, coherence, is the sum of each row's cosine with its group's centre. That equals the sum of
the lengths of the groups' vector sums, so the exact gain of moving one row costs k dot products.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gemsift.clustering.directions import Directions, aligned_table, directions_of, nearest
from gemsift.clustering.material import Found, Material
from gemsift.clustering.spherical_passes import Passes, bare, coherence_of
from gemsift.clustering.spherical_runs import Runs, drawn_seeds, first_labels
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.blocks import map_items, thread_count, threads
from gemsift.compute.remote import is_distributed, keep

STARTS = ("k-means++", "random")
# With fewer stored values times groups, threads would spend more time waiting for each other than they save.
_THREADED_WORK = 1 << 17
# A table of so many columns costs little more than one of two, so restarts share it.
_SHARED_COLUMNS = 16

# A run's coherence, its passes and its labels.
type _Outcome = tuple[float, int, Ints]


@dataclass(frozen=True, eq=False)
class Partition:
    """Each row's group, the groups' (columns, k) weighted sums, and the passes taken."""

    labels: Ints
    sums: Floats
    passes: int

    @cached_property
    def centres(self) -> Floats:
        """(k, columns) An empty group's centre is zero."""
        return unit_rows(np.array(self.sums.T, order="C"), in_place=True)

    @property
    def coherence(self) -> float:
        return coherence_of(self.sums)


@dataclass(frozen=True, eq=False)
class Search:
    """How to look for a partition.

    Attributes:
        init: One of `STARTS`, or (k, columns) seeds, from which there is one run.
        first_variation: Move one row at a time by its exact gain, and not all rows to their nearest centre.
        tolerance: Restarts are compared once a pass gains less than this share of the coherence.
    """

    init: str | Floats = "k-means++"
    restarts: int = 10
    first_variation: bool = True
    max_passes: int = 300
    tolerance: float = 1e-3

    @property
    def is_random(self) -> bool:
        return isinstance(self.init, str) and self.init == "random"


def spherical_kmeans(rows: Any, k: int, *, seed: int, restarts: int = 10) -> Partition:
    """Group dense or valid CSR rows by their direction."""
    data = directions_of(rows, seed)
    return for_all_rows(data, best_partition(data, k, seed, Search(restarts=restarts)))


def best_partition(data: Directions, k: int, seed: int, search: Search) -> Partition:
    """Climb from each start until progress is slow, then from the best of them until no row moves.

    Single moves depend on each other, so a cluster shares out their restarts. Whole passes go by blocks.
    """
    shape = search.restarts, k + 1, 1 if search.is_random else 2 + int(np.log(k))
    draws = np.random.default_rng(seed).random(shape)[: None if isinstance(search.init, str) else 1]
    labels, passes = (_by_moves if search.first_variation else _by_passes)(data, k, search, draws)
    return Partition(labels, data.sums(labels, k), passes)


def _by_moves(data: Directions, k: int, search: Search, draws: Floats) -> tuple[Ints, int]:
    if len(draws) == 1:
        passes, labels = 0, _starts(data, k, search, draws)[0]
    else:
        with threads(1 if data.rows.nnz * k < _THREADED_WORK else None):
            size = (
                1 if is_distributed() else max(1, min(_SHARED_COLUMNS // k, -(-len(draws) // thread_count())))
            )
            batches = keep(draws[first : first + size] for first in range(0, len(draws), size))
            outcomes = batches.map(_vary, (bare(data, slice(0, len(data))), k, search))
        _, passes, labels = max(outcomes, key=lambda outcome: outcome[0])
    return labels, passes + Runs(data, k, labels[None]).finish(search.max_passes - passes)


def _vary(task: tuple[Directions, int, Search], draws: Floats) -> _Outcome:
    """The best of a batch of restarts."""
    data, k, search = task
    labels = _starts(data, k, search, draws)
    coherences, passes = Runs(data, k, labels).climb(search.max_passes, search.tolerance)
    best = coherences.argmax()
    return float(coherences[best]), int(passes[best]), labels[best].copy()


def _by_passes(data: Directions, k: int, search: Search, draws: Floats) -> tuple[Ints, int]:
    climb = Passes(data, k).climb

    def restart(own: Floats) -> _Outcome:
        labels = _starts(data, k, search, own[None])[0]
        return *climb(labels, search.max_passes, search.tolerance), labels

    with threads(1 if is_distributed() else None):
        _, passes, labels = max(map_items(restart, draws), key=lambda outcome: outcome[0])
    return labels, passes + climb(labels, search.max_passes - passes, 0.0)[1]


def _starts(data: Directions, k: int, search: Search, draws: Floats) -> Ints:
    if isinstance(search.init, str):
        seeds = drawn_seeds(data, draws, by_distance=not search.is_random)
    else:
        seeds = aligned_table(data.rows.shape[1], k)
        seeds[:] = search.init.T
    return first_labels(data, seeds, k)


def for_all_rows(data: Directions, found: Partition) -> Partition:
    """A partition of the distinct rows, extended to the rows that they were taken from."""
    return replace(found, labels=data.spread(found.labels, lambda rest: nearest(rest, found.centres)))


def for_documents(material: Material) -> Found:
    return Found(spherical_kmeans(material.averaged, material.k, seed=material.seed).labels)
