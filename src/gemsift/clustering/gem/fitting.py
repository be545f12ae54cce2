"""GEM from a matrix to a fitted model: sample, search, finish on all rows, and merge."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.clustering.gem.chance import has_structure
from gemsift.clustering.gem.coding import learn_coding, level_shares, rounding_noise
from gemsift.clustering.gem.loop import Problem, State, iterate
from gemsift.clustering.gem.merging import find_voters, merge_components
from gemsift.clustering.gem.model import GroupMixture
from gemsift.clustering.gem.priors import log_priors
from gemsift.clustering.gem.records import FULL, SHAPES
from gemsift.clustering.gem.sampling import by_value, distinct_rows, priority_sample, row_hashes
from gemsift.clustering.gem.search import Search
from gemsift.clustering.gem.tempering import Plan, Tempered
from gemsift.compute.arrays import Flags, Floats
from gemsift.errors import InputError

#: A covariance takes memory as the square of this, and time as the cube.
MOST_COLUMNS = 1000
#: The most components that are found unasked.
MOST_FOUND = 500
LADDER = (0.0, 3.0, 9.0, 27.0)
# Beyond this many numbers a covariance for each component is too slow to be tried unasked.
_WIDEST_FULL = 64
# The least variance, as a share of a column's, with the priors on and off.
_FLOOR, _BARE_FLOOR = 1e-7, 1e-10


@dataclass(frozen=True)
class Options:
    """`gemsift.GEM` describes these."""

    k: int | None = None
    shape: str = "auto"
    shrinkage: float | None = None
    free_weights: bool = True
    temperatures: tuple[float, ...] = LADDER
    relocate: bool = True
    init: str = "auto"
    merge: bool = True
    prior_strength: float = 1.0
    alpha: float = 0.0
    rounds: int | None = None
    max_iter: int = 500
    tol: float = 1e-6
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, and how it was found.

    Attributes:
        criteria: For each count of components tried, -2 times the best objective on the sample.
        path: (steps, components, d) the standardised means on the way to the fit.
        chains: The run at the chosen count, if there was one.
    """

    model: GroupMixture
    final: State
    criteria: dict[int, float]
    path: Floats
    chains: Tempered | None


class Fitter:
    """Holds one table ready to be fitted, at any number of groups."""

    def __init__(
        self, table: Floats, weights: Floats, prior: Floats, categorical: Flags | None, options: Options
    ) -> None:
        hashes = row_hashes(table) + 3 * row_hashes(prior) if prior.shape[1] else row_hashes(table)
        rows, totals, uniforms = distinct_rows(hashes, weights, options.seed)
        _check(table.shape[1], len(rows), prior.shape[1], options.k)
        table, prior = table[rows], prior[rows]
        self.options = options
        self.coding = coding = learn_coding(table, totals, categorical, options.shape == "spherical")
        spares = options.k is None or options.k > prior.shape[1]
        priors = log_priors(prior, 1.0 if options.alpha else options.prior_strength, spares)
        self.rows = coding.rows(table, totals, priors)
        chosen, shares = priority_sample(totals, uniforms, _sample_size(len(coding.numeric), options.k))
        order = by_value(np.hstack([table[chosen], prior[chosen]]))
        sample = self.rows.take(chosen[order])._replace(weights=shares[order])
        problem = Problem(
            sample,
            _BARE_FLOOR + np.zeros(len(coding.numeric)) if options.shrinkage == 0 else _FLOOR + rounding_noise(sample),
            level_shares(self.rows, coding.starts),
            coding.starts,
            _shapes(options, len(coding.numeric)),
            options.shrinkage,
            options.free_weights,
            options.alpha,
        )
        self.search = begin_search(problem, options, np.random.default_rng(options.seed))

    @property
    def most(self) -> int:
        return max(min(MOST_FOUND, self.search.problem.size // 2), self.search.problem.known, 1)

    def choose(self) -> int:
        """The count of components."""
        options, search = self.options, self.search
        if options.k is not None:
            return search.cover(options.k, self.most if options.merge else options.k)
        count = search.find_count(self.most)
        tested = count > 1 and options.merge and not search.problem.known
        return 1 if tested and not has_structure(search.problem.rows, search.generator) else count

    def finish(self, count: int, groups: int | None) -> Fitted:
        """Plain EM on all rows from the best of this count, which is then merged into `groups`."""
        options, search = self.options, self.search
        replica = search.found[count]
        path, state, sampled = list(replica.path), replica.state, search.problem.size < len(self.rows.weights)
        if options.max_iter:
            problem = search.problem.on(self.rows) if sampled else search.problem
            state = iterate(problem, state.mixture, options.max_iter, options.tol * problem.total, path=path)
        criteria = {size: -2 * search.found[size].state.objective for size in sorted(search.found)}
        if not sampled:
            criteria[count] = -2 * state.objective
        least = groups or (1 if options.merge else count)
        owners = merge_components(search.problem, state.mixture, least, groups)
        model = GroupMixture(self.coding, state.mixture, owners, find_voters(search.problem, state.mixture, owners))
        return Fitted(model, state, criteria, np.array(path), search.runs.get(count))


def begin_search(problem: Problem, options: Options, generator: np.random.Generator) -> Search:
    whole = iterate(problem.on(problem.rows.unguided()), problem.blank(1), 20, 0.01)
    # Without relocation a round is a single step, so many more are needed.
    patience = 8 if options.relocate else 200
    plan = Plan(options.temperatures, options.relocate, options.rounds or 25 * patience, options.rounds or patience)
    return Search(problem, whole, plan, options.init, generator)


def _sample_size(width: int, k: int | None) -> int:
    """Enough rows for k covariances; or, with k to be found, as many as keep a step quick."""
    if k is None:
        return max(900_000 // (width**2 // 2 + 4 * width + 12), 200 * min(width, 40), 5000)
    return max(8000, k * 20 * min(width + 4, 40))


def _shapes(options: Options, width: int) -> Flags:
    if options.shape != "auto":
        return np.array(SHAPES) == options.shape
    full = np.arange(len(SHAPES)) == FULL
    return full if options.shrinkage == 0 else ~full | (width <= _WIDEST_FULL)


def _check(columns: int, rows: int, known: int, k: int | None) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"GEM takes up to {MOST_COLUMNS:,} columns, not {columns:,}. Choose fewer, or reduce them with LSI."
        )
    if k is not None and known > k:
        raise InputError(f"The prior names {known} groups, but only {k} are asked for. Ask for {known} or more.")
    if max(k or 1, known) > rows:
        raise InputError(
            f"{max(k or 1, known):,} groups are asked for, but n_samples={rows:,} distinct rows are usable. "
            "Ask for fewer, or let the number be found."
        )
