"""The one EM loop. Plain EM, the chains and the moves differ only in its arguments."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gemsift.clustering.gem import expectation, maximisation
from gemsift.clustering.gem.records import DIAG, FULL, SPHERICAL, TIED, Mixture, Rows, Survey, Tally
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_blocks

#: The work, in multiplications, that repays handing it to a thread.
THREAD_WORK = 2_000_000
_MOST_BLOCKS = 64
# The prior's strengths change slowly, and learning them costs several M-steps.
_LEARN_EVERY = 6
# Imagined rows behind each category's shares: with the priors on, and just enough to avoid log(0).
_SHARE_STRENGTH, _NO_STRENGTH = 2.0, 1e-6
# A component should hold more rows than it has dimensions, or at least this many.
_FEWEST_ROWS = 12.0
# The least variance, as a share of a column's, with the priors on and with them off.
_FLOOR, _BARE_FLOOR = 1e-7, 1e-10
_NO_LABELS, _NO_DRAWS = np.zeros(0, np.int64), np.zeros(0)


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows, and all that defines the objective on them.

    Attributes:
        rounding: (d,) the variance of each number's rounding, which no component can be narrower than.
        overall: (levels,) each level's share of its category, and `starts` where each category begins.
        shapes: (4,) those allowed.
        shrinkage: Imagined rows behind each covariance; None to learn it, and 0 for no priors at all.
        alpha: The weight of the prior memberships in a blend, or 0 to multiply them in.
        cores: Whether a component may be split into a core and its outskirts, which never makes a group.
        least_share: Of the rows. A component with fewer is penalised.
    """

    rows: Rows
    rounding: Floats
    overall: Floats
    starts: Ints
    shapes: Flags
    shrinkage: float | None
    free_weights: bool
    alpha: float
    cores: bool
    least_share: float = 0.0

    @cached_property
    def total(self) -> float:
        return float(self.rows.weights.sum())

    @cached_property
    def noise(self) -> Floats:
        """(d,) the variance that is added to every component's."""
        return np.full(self.width, _BARE_FLOOR) if self.shrinkage == 0 else self.rounding + _FLOOR

    @property
    def size(self) -> int:
        return len(self.rows.weights)

    @property
    def width(self) -> int:
        return len(self.rounding)

    @property
    def known(self) -> int:
        """The components that the prior memberships name. They come first."""
        return max(len(self.rows.priors) - 1, 0)

    def row_work(self, count: int) -> int:
        return count * (self.width**2 // 2 + 4 * self.width + 4 * len(self.starts) + 12)

    def on(self, rows: Rows) -> Problem:
        return replace(self, rows=rows)

    def blank(self, count: int) -> Mixture:
        mixture = Mixture.standard(count, self.width, len(self.overall))
        mixture.shape[0] = self.shapes.argmax()
        if self.shrinkage:
            mixture.strengths[:] = self.shrinkage
        return mixture


@dataclass(frozen=True, eq=False)
class State:
    """A mixture with its log-likelihood, and its `objective`: that less the price of its parameters."""

    mixture: Mixture
    likelihood: float
    objective: float
    steps: int
    converged: bool

    @property
    def size(self) -> int:
        return self.mixture.size


@dataclass(frozen=True)
class Heat:
    """The first `steps` draw the memberships, and then the means at this temperature."""

    generator: np.random.Generator
    temperature: float
    steps: int


def iterate(
    problem: Problem,
    start: Mixture,
    steps: int,
    tolerance: float,
    *,
    labels: Ints | None = None,
    heat: Heat | None = None,
    path: list[Floats] | None = None,
    goal: float = -math.inf,
) -> State:
    """Take up to `steps` steps from a mixture, or from `labels` that it only helps to fill gaps for.

    Stops once a step without heat changes the objective by less than `tolerance`, or so little that
    the steps left could not reach the `goal`. Each step's means are added to `path`.
    """
    mixture, hot = start.select(np.arange(start.size)), heat.steps if heat else 0

    def draws(step: int) -> Floats:
        return heat.generator.random(problem.size) if heat and step < hot else _NO_DRAWS

    tally, likelihood = expect(problem, mixture, _NO_LABELS if labels is None else labels, draws(0))
    objective, converged, step = -math.inf, False, 0
    while step < steps and not converged:
        cost = maximise(problem, tally, mixture, step % _LEARN_EVERY == 0, problem.total)
        if heat and heat.temperature and step < hot:
            normals = heat.generator.standard_normal(mixture.means.shape)
            maximisation.draw_means(mixture, tally.masses, normals, heat.temperature)
        if path is not None:
            path.append(mixture.means.copy())
        step += 1
        tally, likelihood = expect(problem, mixture, _NO_LABELS, draws(step))
        gain, objective = likelihood - cost - objective, likelihood - cost
        converged = step > hot and abs(gain) < tolerance
        if step > hot + 1 and objective + abs(gain) * (steps - step) < goal:
            break
    return State(mixture, likelihood, objective, step, converged)


def survey(problem: Problem, mixture: Mixture) -> Survey:
    found = Survey.empty(problem.size)
    map_blocks(
        lambda part: expectation.survey(log_joints(problem.rows, mixture, part).T, part.start, found),
        problem.size,
        _block_rows(problem, mixture.size),
    )
    return found


def log_joints(rows: Rows, mixture: Mixture, part: slice | None = None) -> Floats:
    """(rows, k) the log of weight times density times prior membership."""
    part = part or slice(0, len(rows.weights))
    joints = np.empty((mixture.size, part.stop - part.start))
    expectation.fill_log_joints(rows, part.start, mixture, joints)
    return joints.T


def log_sums(logs: Floats) -> Floats:
    """The log of the sum of each row's exponentials. The floor keeps slow subnormal numbers out."""
    top = logs.max(axis=1)
    gaps = logs - top[:, None]
    return top + np.log(np.exp(np.maximum(gaps, -50, out=gaps), out=gaps).sum(axis=1))


def _block_rows(problem: Problem, count: int) -> int:
    """Decided by the problem alone, so that sums do not depend on the threads."""
    pairs = math.isqrt(problem.size * problem.row_work(count) // (2 * THREAD_WORK))
    return -(-problem.size // min(max(2 * pairs, 1), _MOST_BLOCKS))


def expect(
    problem: Problem, mixture: Mixture, labels: Ints = _NO_LABELS, draws: Floats = _NO_DRAWS
) -> tuple[Tally, float]:
    """The E-step: the statistics and the log-likelihood."""

    def gather(part: slice) -> tuple[Tally, float]:
        tally = Tally.empty(mixture)
        arguments = mixture, problem.noise, problem.alpha, labels, draws, tally
        return tally, expectation.gather(problem.rows, part.start, part.stop, *arguments)

    block = _block_rows(problem, mixture.size)
    if block == problem.size:
        return gather(slice(0, problem.size))
    tallies, likelihoods = zip(*map_blocks(gather, problem.size, block), strict=True)
    return Tally._make(map(sum, zip(*tallies, strict=True))), sum(likelihoods)


def maximise(problem: Problem, tally: Tally, mixture: Mixture, learn: bool, total: float) -> float:
    """Update the mixture in place from `total` rows, and return its parameters' price in log-likelihood."""
    shrink, count, width = problem.shrinkage != 0, mixture.size, problem.width
    cost = -maximisation.update(
        tally, mixture, problem.noise, problem.shapes, learn, learn and problem.shrinkage is None, shrink
    )
    least = min(min(width + 3.0, _FEWEST_ROWS) if shrink else 2.0 * (width + 1), total / (2 * count))
    least = max(least, problem.least_share * total)
    cost += maximisation.update_weights(tally.masses, mixture, problem.free_weights, least)
    if len(problem.overall):
        strength = _SHARE_STRENGTH if shrink else _NO_STRENGTH
        cost += maximisation.update_shares(tally, mixture, problem.overall, problem.starts, strength)
    if not shrink:
        triangle = width * (width + 1) // 2
        parameters = {FULL: count * triangle, TIED: triangle, DIAG: count * width, SPHERICAL: count}
        cost += 0.5 * parameters[mixture.shape[0]] * math.log(max(total, 1))
        # With no prior, rows that share a value make a component of no width, and a boundless likelihood.
        flat = (np.diagonal(mixture.whiteners, axis1=1, axis2=2) ** -2 < problem.rounding + _FLOOR).sum(
            axis=1
        )
        cost -= math.log(_BARE_FLOOR) * float(tally.masses @ (flat - flat.min()))
    return cost
