"""A genetic algorithm that arranges flat groups into the binary tree of least cost (Dasgupta, 2016).

The cost adds, for each pair of groups, their similarity times the number of groups under their lowest
common ancestor. A genome is an order of the groups. It stands for the cheapest tree that can be drawn
with its leaves in that order, which dynamic programming finds exactly.
"""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Genome:
    """An order of the groups, its cheapest tree and that tree's cost.

    Attributes:
        splits: (k - 1, 3) the places where each node starts, splits and ends in `order`, parents first.
    """

    order: Ints
    splits: Ints
    cost: float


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
    living = [_read(_leaf_order(linkage(directions, "average", "cosine")), similarity)]
    for generation in range(generations if count > 2 else 0):
        orders = [
            _breed(living, random) if generation else random.permutation(count) for _ in range(population)
        ]
        living = _fittest(living + [_read(order, similarity) for order in orders], population)
    return _as_linkage(living[0], similarity), living[0].cost


def _fittest(genomes: list[Genome], count: int) -> list[Genome]:
    """One genome of each cost, so that copies of one tree do not fill the population."""
    _, places = np.unique(np.round([genome.cost for genome in genomes], 9), return_index=True)
    return [genomes[place] for place in places[:count]]


def _breed(ranked: list[Genome], random: np.random.Generator) -> Ints:
    """Each parent wins a tournament of two. A branch of one moves into the other's order, then one group."""
    mother, father = (ranked[place] for place in random.integers(len(ranked), size=(2, 2)).min(axis=1))
    start, _, end = father.splits[random.integers(len(father.splits))]
    order, branch = _turned(mother, random), father.order[start:end]
    inside = np.isin(order, branch)
    order = np.insert(order[~inside], (~inside[: random.choice(np.flatnonzero(inside))]).sum(), branch)
    source, target = random.integers(len(order), size=2)
    return np.insert(np.delete(order, source), target, order[source])


def _turned(genome: Genome, random: np.random.Generator) -> Ints:
    """Another order of the same tree, with branches swapped at random: it has other trees within reach."""
    order = genome.order.copy()
    for start, _, end in genome.splits[random.random(len(genome.splits)) < 0.5][::-1].tolist():
        order[start:end] = order[start:end][::-1]
    return order


def _leaf_order(tree: Floats) -> Ints:
    leaves = {leaf: [leaf] for leaf in range(len(tree) + 1)}
    for node, (left, right) in enumerate(tree[:, :2].astype(int).tolist(), len(tree) + 1):
        leaves[node] = leaves.pop(left) + leaves.pop(right)
    return np.array(leaves.popitem()[1])


def _read(order: Ints, similarity: Floats) -> Genome:
    splits = np.empty((len(order) - 1, 3), np.int64)
    return Genome(order, splits, _cheapest_tree(order, similarity, splits))


def _as_linkage(genome: Genome, similarity: Floats) -> Floats:
    """A node's height is the mean cosine distance between its two sides, or its highest child's if more."""
    order, splits = genome.order, genome.splits[::-1]
    reached, heights = np.zeros(len(order)), np.empty(len(splits))
    for node, (start, middle, end) in enumerate(splits.tolist()):
        distance = 2 - 2 * similarity[np.ix_(order[start:middle], order[middle:end])].mean()
        heights[node] = reached[start] = max(distance, reached[start], reached[middle])
    return from_edges(order[splits[:, :2]], heights)


@kernel
def _cheapest_tree(order: Ints, similarity: Floats, splits: Ints) -> float:
    """Fill `splits` and return the cost, from those of ever longer runs of `order`.

    `inner` is the similarity within a run. Both tables hold a run at [start, end] and at [end, start], so
    that the search for its split reads along rows.
    """
    count = len(order)
    inner, costs = np.zeros((count + 1, count + 1)), np.zeros((count + 1, count + 1))
    middles = np.zeros((count + 1, count + 1), np.int64)
    for size in range(2, count + 1):
        for start in range(count - size + 1):
            end, least = start + size, np.inf
            whole = inner[start, end - 1] + inner[start + 1, end] - inner[start + 1, end - 1]
            whole += similarity[order[start], order[end - 1]]
            for middle in range(start + 1, end):
                across = whole - inner[start, middle] - inner[end, middle]
                cost = size * across + costs[start, middle] + costs[end, middle]
                if cost < least:
                    least, middles[start, end] = cost, middle
            inner[start, end] = inner[end, start] = whole
            costs[start, end] = costs[end, start] = least
    runs = [(0, count)]
    for node in range(count - 1):
        start, end = runs.pop()
        middle = middles[start, end]
        splits[node, 0], splits[node, 1], splits[node, 2] = start, middle, end
        for run in ((start, middle), (middle, end)):
            if run[1] - run[0] > 1:
                runs.append(run)
    return costs[0, count]


def for_documents(material: Material) -> Found:
    """Spherical k-means on the averaged vectors. The tree is of the plain ones, which keep finer likeness."""
    labels = spherical_kmeans(material.averaged, material.k, seed=material.seed).labels
    return Found(labels, arrange(centres(material.vectors, labels, material.k), material.seed)[0])
