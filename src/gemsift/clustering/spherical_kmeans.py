"""Spherical k-means (Dhillon and Modha, 2001), with first variation (Dhillon, Guan and Kogan, 2002).

The objective, coherence, is the sum of each row's cosine with its group's centre. That equals the sum of
the lengths of the groups' vector sums, so the exact gain of moving one row costs k dot products.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gemsift.clustering.directions import Directions, directions_of, nearest
from gemsift.clustering.material import Found, Material
from gemsift.clustering.spherical_passes import Passes, bare, coherence_of
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.blocks import map_items, threads
from gemsift.compute.jit import kernel
from gemsift.compute.remote import is_distributed, keep
from gemsift.compute.sparse import sparse_product

STARTS = ("k-means++", "random")
# Seeds come from a pool in which every sizeable group has rows, so seeding costs less than the passes.
_POOL_ROWS, _POOL_ROWS_A_SEED = 2048, 10
# A gain below this share of the two groups' lengths is rounding, and would move a row back and forth.
_ROUNDING = 1e-13

_Climb = Callable[[Ints, int, float], tuple[float, int]]


@dataclass(frozen=True, eq=False)
class Partition:
    """Each row's group, the (k, columns) centres, and the passes taken. An empty group's centre is zero."""

    labels: Ints
    centres: Floats
    coherence: float
    passes: int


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


def spherical_kmeans(rows: Any, k: int, *, seed: int, restarts: int = 10) -> Partition:
    """Group dense or valid CSR rows by their direction."""
    data = directions_of(rows, seed)
    return for_all_rows(data, best_partition(data, k, seed, Search(restarts=restarts)))


def best_partition(data: Directions, k: int, seed: int, search: Search) -> Partition:
    """Climb from each start until progress is slow, then from the best of them until no row moves.

    Single moves depend on each other, so a cluster shares out their restarts. Whole passes go by blocks.
    """
    restarts = range(search.restarts if isinstance(search.init, str) else 1)
    rows = bare(data, slice(0, len(data)))
    climb: _Climb = partial(_vary, rows, k) if search.first_variation else Passes(data, k).climb
    task = rows, k, seed, search, climb
    if search.first_variation:
        runs = keep(restarts).map(_restart, task)
    else:
        with threads(1 if is_distributed() else None):
            runs = map_items(partial(_restart, task), restarts)
    _, passes, labels = max(runs, key=lambda outcome: outcome[0])
    passes += climb(labels, search.max_passes - passes, 0.0)[1]
    sums = data.sums(labels, k).T
    return Partition(labels, unit_rows(sums), coherence_of(sums.T), passes)


def _restart(task: tuple[Directions, int, int, Search, _Climb], restart: int) -> tuple[float, int, Ints]:
    data, k, seed, search, climb = task
    seeds = search.init
    if isinstance(seeds, str):
        seeds = _draw_seeds(data, k, seeds, np.random.default_rng([seed, restart]))
    labels = _first_labels(data, seeds)
    return *climb(labels, search.max_passes, search.tolerance), labels


def for_all_rows(data: Directions, found: Partition) -> Partition:
    """A partition of the distinct rows, extended to the rows that they were taken from."""
    labels = data.spread(found.labels, lambda rest: nearest(rest, found.centres))
    return Partition(labels, found.centres, found.coherence, found.passes)


def _draw_seeds(data: Directions, k: int, init: str, random: np.random.Generator) -> Floats:
    """(k, columns) distinct rows, drawn by weight. Seeds stay zero once there is none left to draw.

    k-means++ draws a few by weight times cosine distance from the earlier seeds, and keeps the one that
    leaves the least total distance (Arthur and Vassilvitskii, 2007).
    """
    rows, weights = _seed_pool(data, max(_POOL_ROWS, _POOL_ROWS_A_SEED * k), random)
    seeds, distances = np.zeros((k, rows.shape[1])), np.full(len(weights), 2.0)
    tries = 2 + int(np.log(k)) if init == "k-means++" else 1
    for place in range(k):
        odds = np.cumsum(weights * distances)
        if not odds.any():
            break
        drawn = np.searchsorted(odds, (1 - random.random(tries if place else 1)) * odds[-1])
        candidates, best = rows[drawn].toarray(), 0
        if init == "k-means++":
            remaining = np.clip(1 - rows @ candidates.T, 0, distances[:, None])
            best = (weights @ remaining).argmin()
            distances = remaining[:, best]
        seeds[place], distances[drawn[best]] = candidates[best], 0
    return seeds


def _seed_pool(data: Directions, size: int, random: np.random.Generator) -> tuple[Any, Floats]:
    """At most `size` weighted rows that stand for all."""
    if len(data) <= size:
        return data.rows, data.weights
    counts = random.multinomial(size, data.weights / data.weights.sum())
    return data.rows[np.flatnonzero(counts)], counts[counts > 0].astype(float)


def _first_labels(data: Directions, seeds: Floats) -> Ints:
    """Each row's nearest seed. Short texts often share no word with any: those are dealt out in turn."""
    cosines = sparse_product(data.rows, seeds.T)
    return np.where(cosines.any(axis=1), cosines.argmax(axis=1), np.arange(len(data)) % len(seeds))


def _vary(data: Directions, k: int, labels: Ints, most: int, tolerance: float) -> tuple[float, int]:
    """As `Passes.climb`, by first variation. Where it stops, every row is also at its nearest centre."""
    sums, passes, sizes = data.sums(labels, k), 0, np.bincount(labels, minlength=k)
    squares, work = np.einsum("ij,ij->j", sums, sums), np.empty((3, k))
    while passes < most:
        gain = _move_rows(*data.arrays, labels, sums, squares, sizes, work)
        passes += 1
        if gain <= tolerance * np.sqrt(squares).sum():
            break
    return float(np.sqrt(squares).sum()), passes


@kernel
def _move_rows(
    indptr: Ints,
    indices: Ints,
    values: Floats,
    weights: Floats,
    labels: Ints,
    sums: Floats,
    squares: Floats,
    sizes: Ints,
    work: Floats,
) -> float:
    """Move each unit CSR row in turn to the group where it adds most coherence, and return the total gain.

    The groups' (columns, k) `sums`, their squared lengths and their `sizes` in rows are kept up to date.
    """
    dots, lengths, gains, total, k = work[0], work[1], work[2], 0.0, len(squares)
    for group in range(k):
        lengths[group] = np.sqrt(squares[group])
    for row in range(len(labels)):
        own, weight, at, end = labels[row], weights[row], indptr[row], indptr[row + 1]
        if sizes[own] == 1:
            continue
        dots[:] = 0
        while at + 4 <= end:
            a, b, c, d = indices[at], indices[at + 1], indices[at + 2], indices[at + 3]
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for j in range(k):
                dots[j] += p * sums[a, j] + q * sums[b, j] + r * sums[c, j] + s * sums[d, j]
            at += 4
        for rest in range(at, end):
            a, p = indices[rest], values[rest]
            for j in range(k):
                dots[j] += p * sums[a, j]
        without = max(squares[own] + weight * (weight - 2 * dots[own]), 0.0)
        loss, better = lengths[own] - np.sqrt(without), 0
        # Most rows stay, and comparing squares shows that with no root taken.
        for j in range(k):
            gains[j] = weight * (weight + 2 * dots[j])
            better += (j != own) & ((gains[j] > loss * (loss + 2 * lengths[j])) | (loss < -lengths[j]))
        if not better:
            continue
        best, most = own, loss
        for j in range(k):
            gain = np.sqrt(max(squares[j] + gains[j], 0.0)) - lengths[j]
            if j != own and gain > most + _ROUNDING * (lengths[own] + lengths[j]):
                best, most = j, gain
        if best != own:
            for place in range(indptr[row], end):
                sums[indices[place], own] -= weight * values[place]
                sums[indices[place], best] += weight * values[place]
            squares[own], squares[best] = without, max(squares[best] + gains[best], 0.0)
            lengths[own], lengths[best] = np.sqrt(without), np.sqrt(squares[best])
            sizes[own], sizes[best], labels[row] = sizes[own] - 1, sizes[best] + 1, best
            total += most - loss
    return total


def for_documents(material: Material) -> Found:
    return Found(spherical_kmeans(material.averaged, material.k, seed=material.seed).labels)
