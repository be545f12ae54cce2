"""Where the chains start. Each kind of start suits other data, so the chains take them in turn."""

import numpy as np

from gemsift.clustering.gem.loop import Problem
from gemsift.clustering.gem.moves import Move, grow, points_of
from gemsift.clustering.gem.priors import favourites
from gemsift.clustering.gem.tempering import Replica
from gemsift.compute.arrays import Ints

_FIRST_STEPS = 15
_LLOYD_ROUNDS, _MOST_LLOYD_ROUNDS = 3, 25


def settle(problem: Problem, replica: Replica, move: Move, labels: Ints | None = None) -> Replica:
    """A move, and some steps of plain EM."""
    return replica.after(problem, move, _FIRST_STEPS, labels=labels)


def by_splitting(problem: Problem, whole: Replica, count: int, generator: np.random.Generator) -> Replica:
    """Grow from the known groups, or from one component, by half as many again at each stage."""
    replica = from_known(problem, whole)
    while (size := replica.state.size) < count:
        goal = min(count, size + max(1, size // 2))
        replica = settle(problem, replica, grow(problem, replica.state.mixture, goal, generator))
    return replica


def from_known(problem: Problem, whole: Replica) -> Replica:
    """A component for each known group, from the rows that favour it; or the `whole`, if none is known."""
    if not problem.known:
        return whole
    labels = favourites(problem.rows.priors)
    # A group that no row favours starts from the rows that are left.
    for group in np.setdiff1d(np.arange(problem.known), labels):
        labels[np.flatnonzero(labels < 0)[::2]] = group
    return settle(problem, whole, _copies(whole, problem.known), labels)


def by_drawing(problem: Problem, whole: Replica, count: int, generator: np.random.Generator) -> Replica:
    """Draw each row's component from its prior memberships alone, which are uniform if none were given."""
    priors = problem.rows.priors
    odds = priors[np.minimum(np.arange(count), problem.known)] if problem.known else 0.0
    labels = (odds + generator.gumbel(size=(count, problem.size))).argmax(axis=0)
    return whole.after(problem, _copies(whole, count), 1, labels=labels)


def by_seeding(
    problem: Problem, whole: Replica, count: int, generator: np.random.Generator, whiten: bool = False
) -> Replica:
    """EM from k-means."""
    labels = _k_means(problem, whole, count, generator, whiten, _LLOYD_ROUNDS)
    return settle(problem, whole, _copies(whole, count), _matched(problem, labels, count))


def by_dividing(problem: Problem, whole: Replica, count: int, generator: np.random.Generator) -> Replica:
    """The components of a k-means partition, as they are."""
    labels = _k_means(problem, whole, count, generator, False, _MOST_LLOYD_ROUNDS)
    return whole.after(problem, _copies(whole, count), 1, labels=labels)


def _k_means(
    problem: Problem, whole: Replica, count: int, generator: np.random.Generator, whiten: bool, rounds: int
) -> Ints:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007) and some rounds of Lloyd's algorithm."""
    points, weights = points_of(problem.rows, whole.state.mixture, whiten), problem.rows.weights
    halves = np.einsum("ij,ij->j", points, points) / 2
    nearest, labels = np.full(problem.size, np.inf), np.zeros(problem.size, np.int64)
    for label in range(count):
        odds = np.cumsum(weights * nearest if label else weights)
        draws = generator.random(2 + int(np.log(count)) if label else 1) * odds[-1]
        options = np.minimum(np.searchsorted(odds, draws), problem.size - 1)
        distances = np.maximum(halves + halves[options, None] - points[:, options].T @ points, 0)
        distances = distances[(np.minimum(distances, nearest) @ weights).argmin()]
        labels[distances < nearest] = label
        nearest = np.minimum(nearest, distances)
    for _ in range(rounds if len(points) else 0):
        masses = np.maximum(np.bincount(labels, weights, count), 1e-9)
        centres = np.array([np.bincount(labels, weights * line, count) for line in points]) / masses
        labels = (points.T @ centres - np.square(centres).sum(axis=0) / 2).argmax(axis=1)
    return labels


def _matched(problem: Problem, labels: Ints, count: int) -> Ints:
    """Renumber the labels so that they agree best with the prior memberships."""
    if not problem.known:
        return labels
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    odds = np.exp(problem.rows.priors) * problem.rows.weights
    agreement = np.array([np.bincount(labels, line, count) for line in odds])
    return linear_sum_assignment(-agreement[np.minimum(np.arange(count), problem.known)].T)[1][labels]


def _copies(whole: Replica, count: int) -> Move:
    sources = np.zeros(count, np.int64)
    return Move(whole.state.mixture.select(sources), sources)
