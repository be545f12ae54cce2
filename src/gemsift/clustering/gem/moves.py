"""Moves that EM cannot make: split a component, remove one, or do both and so relocate one."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.loop import Problem, iterate, survey
from gemsift.clustering.gem.records import FULL, Mixture, Rows, Survey
from gemsift.compute.arrays import Flags, Floats, Ints, members_of

# A trial split is a small fit of its own. These are enough to tell a real one.
_SPLIT_ROWS, _SPLIT_STEPS = 600, 8
_CUTTING_ROUNDS = 4
# The ways that a trial split starts.
_CUTS = ("standardised", "whitened", "column", "core")
# About what a split gains in likelihood when there is nothing to find.
_CHANCE_GAIN = 3.0
# Trial splits at a stage of growth, shared among the components.
_ALL_TRIES = 6
# Components that are tried for a split when one is relocated.
_CANDIDATES = 2


@dataclass(frozen=True, eq=False)
class Move:
    """A mixture to go on from, and the old component that each of its own came from."""

    mixture: Mixture
    sources: Ints | None = None


@dataclass(frozen=True, eq=False)
class Split:
    """The two components that would take one's place, and what the objective would gain."""

    component: int
    pair: Mixture
    gain: float


def grow(problem: Problem, mixture: Mixture, count: int, generator: np.random.Generator) -> Move:
    """Make the most gainful splits, to reach `count` components or at most twice as many as there are."""
    members = members_of(survey(problem, mixture).labels, mixture.size)
    tries = max(2, _ALL_TRIES // mixture.size)
    splits = [_split(problem, mixture, at, rows, generator, tries) for at, rows in enumerate(members)]
    best = sorted(splits, key=lambda split: -split.gain)[: count - mixture.size]
    sources = np.array([*range(mixture.size), *(split.component for split in best)])
    grown = mixture.select(sources)
    for new, split in enumerate(best, mixture.size):
        _place(grown, split, new, mixture.log_weights[split.component])
    return Move(grown, sources)


def shrink(problem: Problem, mixture: Mixture) -> Move:
    """Remove the component that is missed least."""
    costs = _removal_costs(problem, mixture, survey(problem, mixture))
    sources = np.delete(np.arange(mixture.size), problem.known + costs[problem.known :].argmin())
    return Move(mixture.select(sources), sources)


def relocate(problem: Problem, mixture: Mixture, generator: np.random.Generator) -> Move:
    """Remove a component that would be little missed, and use it to split one that looks overstretched."""
    found = survey(problem, mixture)
    gone = _favoured(-_removal_costs(problem, mixture, found), generator, 1)[0]
    labels = np.where(found.labels == gone, found.seconds, found.labels)
    masses = np.bincount(labels, problem.rows.weights, mixture.size)
    surprises = np.bincount(labels, problem.rows.weights * -found.totals, mixture.size)
    # Mass times variance, with the variance told by how unlikely the component's rows are.
    with np.errstate(divide="ignore", invalid="ignore"):
        stretch = np.log(masses) + 2 * (surprises / masses + np.log(masses)) / max(problem.width, 1)
    candidates = set(_favoured(np.nan_to_num(stretch, nan=-np.inf), generator, _CANDIDATES))
    if len(taken := found.seconds[found.labels == gone]) and generator.random() < 0.5:
        candidates.add(int(np.bincount(taken).argmax()))
    splits = [
        _split(problem, mixture, at, np.flatnonzero(labels == at), generator, 1) for at in sorted(candidates)
    ]
    best = max(splits, key=lambda split: split.gain)
    sources = np.where(np.arange(mixture.size) == gone, best.component, np.arange(mixture.size))
    moved = mixture.select(sources)
    _place(moved, best, gone, np.log(max(masses[best.component], 1) / problem.total))
    return Move(moved, sources)


def _place(mixture: Mixture, split: Split, new: int, log_weight: float) -> None:
    """Put the pair in the places of the old component and of `new`."""
    places = [split.component, new]
    for array, pair in zip(mixture[:-2], split.pair[:-2], strict=True):
        array[places] = pair
    mixture.log_weights[places] += log_weight
    mixture.shape[0] = FULL  # Until the next M-step, the components have no shape in common.


def _favoured(merits: Floats, generator: np.random.Generator, count: int) -> list[int]:
    """Distinct places, drawn with odds that fall with their rank in merit."""
    ranked = np.argsort(-merits, kind="stable")
    keys = generator.exponential(size=len(merits)) * np.arange(1, len(merits) + 1) ** 1.5
    return ranked[np.argsort(keys)[:count]].tolist()


def _removal_costs(problem: Problem, mixture: Mixture, found: Survey) -> Floats:
    """-Σ ln(1 - r) + n ln(1 - π) for each component, from each row's two likeliest."""
    weights, count, totals = problem.rows.weights, mixture.size, found.totals
    first = np.bincount(found.labels, weights * np.minimum(totals - found.second, 1e6), count)
    second = np.bincount(found.seconds, weights * (totals - found.best), count)
    return first + second + problem.total * np.log1p(-np.minimum(np.exp(mixture.log_weights), 1 - 1e-9))


def _split(
    problem: Problem,
    mixture: Mixture,
    component: int,
    members: Ints,
    generator: np.random.Generator,
    tries: int,
) -> Split:
    """The best of some fits of two components to one's members."""
    if len(members) < 2:
        return Split(component, mixture.select(np.array([component] * 2)), -np.inf)
    everyone = problem.on(problem.rows.take(members).unguided())
    local = everyone
    if len(members) > (most := max(_SPLIT_ROWS, 30 * problem.width)):
        local = everyone.on(everyone.rows.take(np.sort(generator.permutation(len(members))[:most])))
    whole = iterate(local, mixture.select(np.array([component])), 1, 0)
    pair = whole.mixture.select(np.zeros(2, np.int64))
    kinds = _CUTS if problem.cores else _CUTS[:-1]
    first = generator.integers(len(kinds))
    cuts = (
        _cut(local.rows, whole.mixture, kinds[(first + at) % len(kinds)], generator) for at in range(tries)
    )
    best = max(
        (iterate(local, pair, _SPLIT_STEPS, 0.1, labels=cut.astype(np.int64)) for cut in cuts),
        key=lambda state: state.objective,
    )
    pair = best.mixture
    if component < problem.known:  # The half that the priors tie to the component keeps it.
        ties = np.exp(problem.rows.priors[component, members]) - np.exp(problem.rows.priors[-1, members])
        pair = pair.select(np.argsort(-np.bincount(survey(everyone, pair).labels, ties, 2), kind="stable"))
    # What the likelihood gained on a sample grows with the rows; the price hardly does.
    more = (everyone.total / local.total - 1) * max(best.likelihood - whole.likelihood - _CHANCE_GAIN, 0)
    return Split(component, pair, best.objective - whole.objective + more)


def points_of(rows: Rows, whole: Mixture, whiten: bool) -> Floats:
    """(dimensions, n) the rows as centred points, for a first guess by distance. Levels become indicators.

    Standardised numbers show groups that make many columns vary together; whitened ones show groups that
    hide behind such a common factor, as sex hides behind size.
    """
    points = np.nan_to_num(rows.numbers - whole.means[0][:, None], copy=False)
    if whiten:
        points = whole.whiteners[0] @ points
    if not len(rows.codes):
        return points
    flags = np.zeros((whole.log_shares.shape[1], len(rows.weights)))
    np.put_along_axis(flags, rows.codes, 1.0, axis=0)
    return np.vstack([points, 1.5 * (flags - flags.mean(axis=1, keepdims=True))[:-1]])


def _cut(rows: Rows, whole: Mixture, kind: str, generator: np.random.Generator) -> Flags:
    """The core and the outskirts; or a few rounds of 2-means, from a random direction or along one column."""
    points = points_of(rows, whole, kind in ("whitened", "core"))
    if kind == "column" and len(rows.numbers):
        # Among many idle columns no direction shows the one with two peaks, but its flat top does.
        squares = np.square(points[: len(rows.numbers)]) + 1e-30
        points = points[_favoured(np.sqrt(squares).mean(axis=1) ** 2 / squares.mean(axis=1), generator, 1)]
    if kind == "core":
        lengths = np.einsum("ij,ij->j", points, points)
        side = lengths > lengths.mean() / 2
    else:
        side = generator.standard_normal(len(points)) @ points > 0
    for _ in range(0 if kind == "core" else _CUTTING_ROUNDS):
        if not 0 < (count := np.count_nonzero(side)) < len(side):
            break
        one, other = points @ side / count, points @ ~side / (len(side) - count)
        side = (one - other) @ points > (one @ one - other @ other) / 2
    return side if 0 < np.count_nonzero(side) < len(side) else np.arange(len(side)) % 2 == 0
