"""GEM from a matrix to a fitted model: sample, search, finish on more rows, and merge."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.clustering.gem.chance import has_structure
from gemsift.clustering.gem.coding import learn_coding, level_shares, rounding_noise
from gemsift.clustering.gem.last_step import step_on_all
from gemsift.clustering.gem.loop import Problem, State, iterate
from gemsift.clustering.gem.merging import find_voters, merge_components
from gemsift.clustering.gem.model import GroupMixture, Judgement
from gemsift.clustering.gem.moves import Move
from gemsift.clustering.gem.narrowing import narrow, wide_steps
from gemsift.clustering.gem.options import Options
from gemsift.clustering.gem.paths import Path
from gemsift.clustering.gem.priors import RULED_OUT, Priors
from gemsift.clustering.gem.records import Rows
from gemsift.clustering.gem.sampling import by_value, distinct_rows, priority_sample
from gemsift.clustering.gem.search import Search
from gemsift.clustering.gem.tempering import Plan, Replica, Tempered
from gemsift.compute.arrays import Flags, Floats, Ints, first_few, ranks_by_size
from gemsift.compute.long_tables import Excerpt, Table, table_hashes
from gemsift.errors import InputError
from gemsift.reading.wording import counted

#: A covariance takes memory as the square of this, and time as the cube.
MOST_COLUMNS = 1000
#: The most components that are found unasked.
MOST_FOUND = 500
# If there are groups, so many components are enough to beat one.
_TRIAL_COMPONENTS = 4
# Distinct rows that are held and iterated on: they place a mean to within a hundredth of its spread. There
# are at least so many for each row that is searched.
_HELD_ROWS, _HELD_TIMES = 250_000, 4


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

    Equal rows are fitted as one, with their weights added, so a weight is the same as repeating a row. With
    `kinds`, the `prior` has a row for each kind of row, and those say which.

    Attributes:
        distinct: The first of each set of equal rows, in an order that content decides, and their `totals`.
        held: Those that are coded as `rows`. Of a long table, they are a sample.
    """

    def __init__(
        self,
        table: Table,
        weights: Floats | None,
        prior: Floats,
        categorical: Flags | None,
        options: Options,
        kinds: Ints | None = None,
    ) -> None:
        self.table, self.options, given = table, options, Priors(prior.T, kinds)
        self.hashes = table_hashes(table)
        if prior.shape[1]:
            self.hashes += 3 * table_hashes(prior)[slice(None) if kinds is None else kinds]
        self.distinct, self.totals, uniforms = distinct_rows(self.hashes, weights, options.seed)
        _check(table.shape[1], len(uniforms), prior.shape[1], options.k)
        self.priors = Priors(
            options.log_priors(prior, options.k is None or options.k > prior.shape[1]), kinds
        )
        if prior.shape[1]:  # No sample may miss a known group.
            uniforms[first_few(self.priors.favourites(self.distinct))] *= 1e-30
        most = max(_HELD_ROWS, _HELD_TIMES * _sample_size(table.shape[1], options.k))
        places, shares = priority_sample(self.totals, uniforms, most)
        self.held, same_scale = self.distinct[places], options.same_units or options.shape == "spherical"
        held = Excerpt(table, self.held)[:]
        self.coding = learn_coding(held, shares, categorical, same_scale, len(places) / len(uniforms))
        self.rows = self.coding.rows(held, shares, self.priors[self.held])
        size = _sample_size(len(self.coding.numeric), options.k)
        chosen, shares = priority_sample(self.totals[places], uniforms[places], size)
        order = by_value(np.hstack([held[chosen], given[self.held[chosen]].T]))
        sample = self.rows.take(chosen[order])._replace(weights=shares[order]).by_pattern()
        self.sample = self._problem(sample, cores=options.k is None or not options.merge)
        self.narrowing = narrow(self.sample)
        searched = self.narrowing.problem if self.narrowing else self.sample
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
            narrowing = narrow(problem := self._problem(rows, cores=False))
            trial = _begin_search(narrowing.problem if narrowing else problem, self.options)
            return trial.approach(min(_TRIAL_COMPONENTS, self.most)) > 1

        return bool(self.sample.known) or has_structure(self.sample.rows, self.search.generator, divides)

    def finish(self, count: int, groups: int | None) -> Fitted:
        """Plain EM from the best of this count, which is then merged into `groups`."""
        options, search, sample = self.options, self.search, self.sample
        best = replica = search.found[count]
        if self.narrowing:
            replica = self.narrowing.widen(best)
        problem = sample.on(self.rows.by_pattern()) if sample.size < len(self.distinct) else sample
        if options.max_iter and not self.divided:
            stay = Move(replica.state.mixture)
            steps = min(options.max_iter, wide_steps(problem, count)) if self.narrowing else options.max_iter
            replica = replica.after(problem, stay, steps, options.tol * problem.total)
            if len(self.held) < len(self.distinct):
                replica = self._on_all(replica)
        if problem is search.problem and not self.divided:
            search.note(replica)
        # Groups are judged in the space that was searched.
        mixture, judged = replica.state.mixture, (best if self.narrowing else replica).state.mixture
        owners = merge_components(search.problem, judged, groups or (1 if options.merge else count), groups)
        voters = find_voters(search.problem, judged, owners)
        owners, order = _by_size(owners, np.exp(mixture.log_weights), problem.known)
        model = GroupMixture(self.coding, mixture.select(order), owners[order], voters[order])
        path = replica.path.unrolled()[:, order]
        return Fitted(model, replica.state, order, self._criteria(), path, search.runs.get(count))

    def _on_all(self, replica: Replica) -> Replica:
        state = replica.state
        mixture = step_on_all(
            self.sample, self.coding, state.mixture, self.table, self.priors, self.distinct, self.totals
        )
        return Replica(
            replace(state, mixture=mixture, steps=state.steps + 1), Path([mixture.means], replica.path)
        )

    def _criteria(self) -> dict[int, float]:
        rows, found = self.sample.rows, self.search.found
        stretch = 0 if self.narrowing else np.log(self.coding.scales) @ ~np.isnan(rows.numbers) @ rows.weights
        return {count: 2 * float(stretch - found[count].state.objective) for count in sorted(found)}

    def covering(self, labels: Ints, count: int) -> Ints:
        """The held rows, or all the distinct ones if those lack one of so many labels."""
        found = np.bincount(labels[self.held] + 1, minlength=count + 1)[1:]
        return self.held if found.all() else self.distinct

    def label(self, model: GroupMixture, plain: Judgement | None = None) -> Judgement:
        """Each row's group, given its prior. A group that is no row's likeliest is given the row that is
        likeliest in it, of those that can be spared. A `plain` judgement, without priors, may save a pass."""
        alpha, guided = self.options.alpha, len(self.priors.logs)
        found = model.judge(self.table, self.priors, alpha) if plain is None or guided or alpha else plain
        sizes = np.bincount(found.labels[self.covering(found.labels, model.count)], minlength=model.count)
        if sizes.all():
            return found
        rows, labels = self.held[by_value(self.table[self.held])], found.labels.copy()
        logs = model.log_memberships(self.table[rows], self.priors[rows], alpha)
        for group in np.flatnonzero(sizes == 0):
            at = np.where(sizes[labels[rows]] > 1, logs[:, group], -np.inf).argmax()
            if logs[at, group] > RULED_OUT:
                sizes[labels[rows[at]]] -= 1
                labels[self.hashes == self.hashes[rows[at]]] = group
        return Judgement(labels, found.outliers, np.zeros(0), np.zeros(0))

    def _problem(self, sample: Rows, cores: bool) -> Problem:
        options, width = self.options, len(self.coding.numeric)
        return Problem(
            sample,
            rounding_noise(sample),
            level_shares(self.rows, self.coding.starts),
            self.coding.starts,
            options.shapes(width),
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
