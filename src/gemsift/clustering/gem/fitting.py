"""GEM from a matrix to a fitted model: sample, search, finish on all rows, and merge."""

from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.chance import has_structure
from gemsift.clustering.gem.coding import learn_coding, level_shares, rounding_noise
from gemsift.clustering.gem.loop import Problem, State, iterate
from gemsift.clustering.gem.merging import find_voters, merge_components
from gemsift.clustering.gem.model import GroupMixture
from gemsift.clustering.gem.moves import Move
from gemsift.clustering.gem.narrowing import MOST_WIDE_STEPS, WIDEST, narrow, widen
from gemsift.clustering.gem.paths import Path
from gemsift.clustering.gem.priors import RULED_OUT, favourites, log_priors
from gemsift.clustering.gem.records import FULL, SHAPES, Rows
from gemsift.clustering.gem.sampling import by_value, distinct_rows, priority_sample
from gemsift.clustering.gem.search import Search
from gemsift.clustering.gem.tempering import Plan, Replica, Tempered
from gemsift.compute.arrays import Flags, Floats, Ints, first_few, ranks_by_size
from gemsift.compute.hashing import row_hashes
from gemsift.errors import InputError
from gemsift.reading.wording import counted

#: A covariance takes memory as the square of this, and time as the cube.
MOST_COLUMNS = 1000
#: The most components that are found unasked.
MOST_FOUND = 500
# If there are groups, so many components are enough to beat one.
_TRIAL_COMPONENTS = 4
LADDER = (0.0, 3.0, 9.0, 27.0)


@dataclass(frozen=True)
class Options:
    """`gemsift.GEM` describes these. `same_units` says that the columns are axes of one space."""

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
    same_units: bool = False

    def log_priors(self, prior: Floats, spares: bool) -> Floats:
        """A blend takes the prior memberships as they are."""
        return log_priors(prior, 1.0 if self.alpha else self.prior_strength, spares)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, and how it was found.

    Attributes:
        order: The place in the `final` state of each of the model's components.
        criteria: For each count of components tried, -2 times the best objective on the sample, in the
            table's own units.
        path: (steps, components, d) the standardised means on the way to the fit.
        chains: The run at the chosen count, if there was one.
    """

    model: GroupMixture
    final: State
    order: Ints
    criteria: dict[int, float]
    path: Floats
    chains: Tempered | None


class Fitter:
    """Holds one table ready to be fitted, at any count of components.

    Equal rows are fitted as one, with their weights added, so a weight is the same as repeating a row.
    """

    def __init__(
        self, table: Floats, weights: Floats, prior: Floats, categorical: Flags | None, options: Options
    ) -> None:
        self.table, self.options = table, options
        self.hashes = row_hashes(table) + 3 * row_hashes(prior) if prior.shape[1] else row_hashes(table)
        self.distinct, totals, uniforms = distinct_rows(self.hashes, weights, options.seed)
        _check(table.shape[1], len(totals), prior.shape[1], options.k)
        self.priors = options.log_priors(prior, options.k is None or options.k > prior.shape[1])
        distinct = table[self.distinct]
        self.coding = learn_coding(
            distinct, totals, categorical, options.same_units or options.shape == "spherical"
        )
        self.rows = self.coding.rows(distinct, totals, self.priors[:, self.distinct])
        uniforms[first_few(favourites(self.rows.priors))] *= 1e-30  # No sample may miss a known group.
        chosen, shares = priority_sample(totals, uniforms, _sample_size(len(self.coding.numeric), options.k))
        order = by_value(np.hstack([distinct[chosen], prior[self.distinct[chosen]]]))
        sample = self.rows.take(chosen[order])._replace(weights=shares[order]).by_pattern()
        self.sample = self._problem(sample, cores=options.k is None or not options.merge)
        searched, self.axes = narrow(self.sample)
        self.search, self.divided = _begin_search(searched, options), False

    @property
    def most(self) -> int:
        return max(min(MOST_FOUND, self.sample.size, int(self.sample.total // 2)), self.sample.known, 1)

    @property
    def has_categories(self) -> bool:
        return bool((np.diff(self.coding.starts) > 1).any())

    def choose(self) -> int:
        """The count of components."""
        options, search = self.options, self.search
        if options.k is not None:
            # Categories that go together pay for any number of components, so more would prove nothing.
            spare = options.merge and not self.has_categories
            count = search.cover(options.k, self.most if spare else options.k)
            self.divided = options.merge and count == options.k and search.divide_if_starved(count)
            return count
        count = search.approach(self.most)
        return search.refine(self.most) if count > 1 and (not options.merge or self.structured()) else 1

    def structured(self) -> bool:
        """Whether the table is more than unrelated columns, or one skewed population."""

        def divides(rows: Rows) -> bool:
            trial = _begin_search(narrow(self._problem(rows, cores=False))[0], self.options)
            return trial.approach(min(_TRIAL_COMPONENTS, self.most)) > 1

        return bool(self.sample.known) or has_structure(self.sample.rows, self.search.generator, divides)

    def finish(self, count: int, groups: int | None) -> Fitted:
        """Plain EM on all rows from the best of this count, which is then merged into `groups`."""
        options, search, sample = self.options, self.search, self.sample
        best = replica = search.found[count]
        if self.axes is not None:
            replica = widen(sample, search.problem, self.axes, best)
        problem = sample.on(self.rows.by_pattern()) if sample.size < len(self.distinct) else sample
        if options.max_iter and not self.divided:
            stay = Move(replica.state.mixture)
            steps = options.max_iter if self.axes is None else min(options.max_iter, MOST_WIDE_STEPS)
            replica = replica.after(problem, stay, steps, options.tol * problem.total)
        if problem is search.problem and not self.divided:
            search.note(replica)
        # Groups are judged in the space that was searched.
        mixture, judged = replica.state.mixture, (replica if self.axes is None else best).state.mixture
        owners = merge_components(search.problem, judged, groups or (1 if options.merge else count), groups)
        voters = find_voters(search.problem, judged, owners)
        owners, order = _by_size(owners, np.exp(mixture.log_weights), problem.known)
        model = GroupMixture(self.coding, mixture.select(order), owners[order], voters[order])
        path = replica.path.unrolled()[:, order]
        return Fitted(model, replica.state, order, self._criteria(), path, search.runs.get(count))

    def _criteria(self) -> dict[int, float]:
        rows, found = self.sample.rows, self.search.found
        stretch = (
            np.log(self.coding.scales) @ ~np.isnan(rows.numbers) @ rows.weights if self.axes is None else 0
        )
        return {count: 2 * float(stretch - found[count].state.objective) for count in sorted(found)}

    def label(self, model: GroupMixture) -> tuple[Ints, Floats]:
        """Each row's group and its membership there. A group that is no row's likeliest is given the row
        that is likeliest in it, of those that can be spared."""
        labels, memberships = model.judge(self.table, self.priors, self.options.alpha)
        sizes = np.bincount(labels[self.distinct], minlength=model.count)
        if sizes.all():
            return labels, memberships
        rows = self.distinct[by_value(self.table[self.distinct])]
        logs = model.log_memberships(self.table[rows], self.priors[:, rows], self.options.alpha)
        for group in np.flatnonzero(sizes == 0):
            at = np.where(sizes[labels[rows]] > 1, logs[:, group], -np.inf).argmax()
            if logs[at, group] > RULED_OUT:
                sizes[labels[rows[at]]] -= 1
                copies = self.hashes == self.hashes[rows[at]]
                labels[copies], memberships[copies] = group, np.exp(logs[at, group])
        return labels, memberships

    def _problem(self, sample: Rows, cores: bool) -> Problem:
        options, width = self.options, len(self.coding.numeric)
        return Problem(
            sample,
            rounding_noise(sample),
            level_shares(self.rows, self.coding.starts),
            self.coding.starts,
            _shapes(options, width),
            options.shrinkage,
            options.free_weights,
            options.alpha,
            cores,
        )


def _by_size(owners: Ints, weights: Floats, known: int) -> tuple[Ints, Ints]:
    """The owners renumbered, known groups first and the rest largest first, and the components' new order."""
    sizes = np.bincount(owners, weights)
    sizes[:known] = np.inf
    owners = ranks_by_size(sizes.round(6))[owners] - 1
    return owners, np.lexsort((-weights, owners))


def _begin_search(problem: Problem, options: Options) -> Search:
    whole = iterate(problem.on(problem.rows.unguided()), problem.blank(1), 20, 0.01)
    # Without relocation a round is a single step, so many more are needed.
    patience = 8 if options.relocate else 200
    plan = Plan(
        options.temperatures, options.relocate, options.rounds or 25 * patience, options.rounds or patience
    )
    return Search(
        problem,
        Replica(whole, Path([whole.mixture.means])),
        plan,
        options.init,
        np.random.default_rng(options.seed),
    )


def _sample_size(width: int, k: int | None) -> int:
    """Enough rows for k covariances; or, with k to be found, as many as keep a step quick."""
    if k is None:
        return max(900_000 // (width**2 // 2 + 4 * width + 12), 200 * min(width, 40), 5000)
    return max(8000, k * 20 * min(width + 4, 40))


def _shapes(options: Options, width: int) -> Flags:
    if options.shape != "auto":
        return np.array(SHAPES) == options.shape
    full = np.arange(len(SHAPES)) == FULL
    return full if options.shrinkage == 0 else ~full | (width <= WIDEST)


def _check(columns: int, rows: int, known: int, k: int | None) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"GEM takes up to {MOST_COLUMNS:,} columns, not {columns:,}. Choose fewer, or reduce them."
        )
    if k is not None and known > k:
        raise InputError(
            f"The prior names {known} groups, but only {k} are asked for. Ask for {known} or more."
        )
    if max(k or 1, known) > rows:
        raise InputError(
            f"{max(k or 1, known):,} groups are asked for, but the data has only "
            f"{counted(rows, 'distinct usable row') if rows > 1 else 'one sample'}. "
            "Ask for fewer, or let the number be found."
        )
