"""A genetic algorithm that arranges flat groups into the binary tree of least cost (Dasgupta, 2016).

The cost adds, for each pair of groups, their similarity times the number of groups under their lowest
common ancestor. A genome is an order of the groups. It stands for the cheapest tree that can be drawn
with its leaves in that order, which dynamic programming finds exactly.
"""

from typing import Any, NamedTuple

import numpy as np

from gemsift.clustering.centroids import centres
from gemsift.clustering.hac import linkage
from gemsift.clustering.material import Found, Material
from gemsift.clustering.spherical_kmeans import spherical_kmeans
from gemsift.clustering.trees import from_edges
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.dense import dense_product
from gemsift.compute.jit import kernel
from gemsift.errors import InputError

POPULATION, GENERATIONS = 32, 60
# Reading a genome of k groups takes k³ / 6 steps. This many in all take about half a second.
_DEFAULT_STEPS = 4e8
# Beyond this, reading one genome takes seconds.
MOST_GROUPS = 2000
# The random choices that make a child, besides which branches to swap.
_CHOICES = 8


class Genomes(NamedTuple):
    """Orders of the groups, one a row, with the cheapest tree of each and its cost.

    Attributes:
        splits: (genomes, k - 1, 3) the places in its order where each node starts, splits and ends, parents
            first.
    """

    orders: Ints
    splits: Ints
    costs: Floats


def arrange(
    directions: Floats, seed: int, population: int = POPULATION, generations: int | None = None
) -> tuple[Floats, float]:
    """The linkage matrix over (k, columns) centres of length 1, and its cost by (1 + cosine) / 2.

    The first genome is the leaf order of average linkage, and the best always survive, so the result is
    never worse than that tree.
    """
    count, random = len(directions), np.random.default_rng(seed)
    if count > MOST_GROUPS:
        raise InputError(f"The genetic search takes at most {MOST_GROUPS:,} groups, not {count:,}. Use HAC.")
    similarity = (1 + dense_product(directions.astype(np.float64), directions.T)) / 2
    if generations is None:
        generations = min(GENERATIONS, int(6 * _DEFAULT_STEPS / count**3 / population))
    living = _read(_leaf_order(linkage(directions, "average", "cosine"))[None], similarity)
    for generation in range(generations if count > 2 else 0):
        orders = np.tile(np.arange(count), (population, 1))
        if generation:
            _breed(living.orders, living.splits, random.random((population, _CHOICES + count - 1)), orders)
        else:
            random.permuted(orders, axis=1, out=orders)
        living = _fittest(living, _read(orders, similarity), population)
    return _as_linkage(living.orders[0], living.splits[0], similarity), float(living.costs[0])


def _fittest(parents: Genomes, children: Genomes, count: int) -> Genomes:
    """One genome of each cost, so that copies of one tree do not fill the population."""
    every: list[Any] = [np.concatenate(pair) for pair in zip(parents, children, strict=True)]
    _, places = np.unique(every[-1].round(9), return_index=True)
    return Genomes(*(part[places[:count]] for part in every))


def _leaf_order(tree: Floats) -> Ints:
    leaves = {leaf: [leaf] for leaf in range(len(tree) + 1)}
    for node, (left, right) in enumerate(tree[:, :2].astype(int).tolist(), len(tree) + 1):
        leaves[node] = leaves.pop(left) + leaves.pop(right)
    return np.array(leaves.popitem()[1])


def _read(orders: Ints, similarity: Floats) -> Genomes:
    size, count = orders.shape
    genomes = Genomes(orders, np.empty((size, count - 1, 3), np.int64), np.empty(size))
    _cheapest_trees(similarity, *genomes)
    return genomes


def _as_linkage(order: Ints, splits: Ints, similarity: Floats) -> Floats:
    """A node's height is the mean cosine distance between its two sides, or its highest child's if more."""
    splits, ordered = splits[::-1], similarity[np.ix_(order, order)]
    reached, heights = np.zeros(len(order)), np.empty(len(splits))
    for node, (start, middle, end) in enumerate(splits.tolist()):
        distance = 2 - 2 * ordered[start:middle, middle:end].mean()
        heights[node] = reached[start] = max(distance, reached[start], reached[middle])
    return from_edges(order[splits[:, :2]], heights)


@kernel
def _breed(ranked: Ints, splits: Ints, draws: Floats, children: Ints) -> None:
    """Fill each row of `children` by a row of uniform `draws`: `_CHOICES` of them, then one for each node.

    Each parent wins a tournament of two. The mother's branches are swapped at random, which leaves her tree
    as it is but brings other trees within reach. The groups of one of the father's branches then gather, in
    his order, where one of them stands. Last, one group moves.
    """
    count = ranked.shape[1]
    order, inside = np.empty(count, np.int64), np.zeros(count, np.bool_)
    for number in range(len(children)):
        child, own = children[number], draws[number]
        mother, father = int(min(own[0], own[1]) * len(ranked)), int(min(own[2], own[3]) * len(ranked))
        for at in range(count):
            order[at], inside[at] = ranked[mother, at], False
        for node in range(count - 2, -1, -1):
            start, end = splits[mother, node, 0], splits[mother, node, 2]
            for at in range((end - start) // 2 if own[_CHOICES + node] < 0.5 else 0):
                order[start + at], order[end - 1 - at] = order[end - 1 - at], order[start + at]
        node = int(own[4] * (count - 1))
        branch = ranked[father, splits[father, node, 0] : splits[father, node, 2]]
        for group in branch:
            inside[group] = True
        host, filled = branch[int(own[5] * len(branch))], 0
        for group in order:
            for guest in branch[: len(branch) if group == host else 0]:
                child[filled], filled = guest, filled + 1
            if not inside[group]:
                child[filled], filled = group, filled + 1
        source, target = int(own[6] * count), int(own[7] * count)
        step = 1 if target > source else -1
        for at in range(source, target, step):
            child[at], child[at + step] = child[at + step], child[at]


@kernel
def _cheapest_trees(similarity: Floats, orders: Ints, splits: Ints, totals: Floats) -> None:
    """Fill each order's `splits` and its total cost, from the costs of ever longer runs of it.

    `inner` is the similarity within a run. Both tables hold a run at [start, end] and at [end, start], so
    that the search for its split reads along rows.
    """
    count = orders.shape[1]
    inner, costs = np.zeros((count + 1, count + 1)), np.zeros((count + 1, count + 1))
    middles, runs = np.zeros((count + 1, count + 1), np.int64), [(0, count)]
    for genome in range(len(orders)):
        for size in range(2, count + 1):
            for start in range(count - size + 1):
                end, least, best = start + size, np.inf, start + 1
                whole = inner[start, end - 1] + inner[start + 1, end] - inner[start + 1, end - 1]
                whole += similarity[orders[genome, start], orders[genome, end - 1]]
                for middle in range(start + 1, end):
                    across = whole - inner[start, middle] - inner[end, middle]
                    cost = size * across + costs[start, middle] + costs[end, middle]
                    if cost < least:
                        least, best = cost, middle
                inner[start, end] = inner[end, start] = whole
                costs[start, end] = costs[end, start] = least
                middles[start, end] = best
        totals[genome] = costs[0, count]
        for node in range(count - 1):
            start, end = runs.pop() if node else (0, count)
            middle = middles[start, end]
            splits[genome, node, 0], splits[genome, node, 1], splits[genome, node, 2] = start, middle, end
            for run in ((start, middle), (middle, end)):
                if run[1] - run[0] > 1:
                    runs.append(run)


def for_documents(material: Material) -> Found:
    """Spherical k-means on the averaged vectors. The tree is of the plain ones, which keep finer likeness."""
    labels = spherical_kmeans(material.averaged, material.k, seed=material.seed).labels
    return Found(labels, arrange(centres(material.vectors, labels, material.k), material.seed)[0])
