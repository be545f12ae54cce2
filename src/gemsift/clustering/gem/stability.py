"""How well groups come back when the rows are resampled and fitted again."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.clustering.agreement import adjusted_rand, jaccard_stability
from gemsift.clustering.gem.loop import Problem, survey
from gemsift.clustering.gem.merging import merge_components
from gemsift.clustering.gem.moves import Move
from gemsift.clustering.gem.search import Search
from gemsift.clustering.gem.starts import by_seeding, by_splitting, settle
from gemsift.clustering.gem.tempering import Plan, map_chains, temper
from gemsift.compute.arrays import Floats, Ints

_RESAMPLES = 6
_PLAN = Plan((0.0, 9.0), relocate=True, rounds=6, patience=2)
# One chain starts from the fit, lest a short search miss it. With more components than this, the others
# could not overturn it, and it would flatter itself.
_FEW = 8
# If the first so many resamples each fall this far short of what is needed, the rest could hardly make it up.
_FIRST, _HOPELESS = 2, 0.2


@dataclass(frozen=True, eq=False)
class Stability:
    """The mean adjusted Rand index with the resamples' groups, and each group's mean Jaccard overlap.

    Attributes:
        repeats: Each resample's labels of all the rows.
    """

    agreement: float
    overlaps: Floats
    repeats: tuple[Ints, ...] = ()

    @property
    def complete(self) -> bool:
        """It is not, if it was given up after the first resamples."""
        return len(self.repeats) in (0, _RESAMPLES)


def measure_stability(
    search: Search,
    count: int,
    owners: Ints,
    unaided: bool = False,
    needed: float = -1.0,
    earlier: Stability | None = None,
) -> Stability:
    """Fit as many components and groups to bootstrap resamples, and compare the labels of all the rows.

    `owners` are those of the search's best `count` components. If `unaided`, the fits see no priors. The
    work stops early if the agreement is plainly less than is `needed`. An `earlier` measure of as many
    components and groups lends its resamples, unless they started from its own fit.
    """
    problem, groups = search.problem, int(owners.max()) + 1
    if groups == 1:
        return Stability(1.0, np.ones(1))
    fitted = search.found[count]
    mixture = fitted.state.mixture
    plain = problem.on(problem.rows.unguided()) if unaided else problem
    generators = search.generator.spawn(_RESAMPLES)

    def repeat(at: int) -> Ints:
        resample = _resample(plain, generators[at])
        fresh = by_seeding(resample, search.whole, mixture.size, generators[at])
        if mixture.size <= _FEW:
            other = settle(resample, fitted, Move(mixture))
        else:
            other = by_splitting(resample, search.whole, mixture.size, generators[at])
        best = temper(resample, [fresh, other], _PLAN, generators[at]).best.state
        return merge_components(resample, best.mixture, groups, groups)[survey(plain, best.mixture).labels]

    labels, weights = owners[survey(problem, mixture).labels], problem.rows.weights
    repeats = list(earlier.repeats) if earlier and mixture.size > _FEW else []
    repeats = repeats or map_chains(repeat, _FIRST if needed > 0 else _RESAMPLES, problem, mixture.size)
    agreements = [adjusted_rand(labels, other, weights) for other in repeats]
    if max(agreements) >= needed - _HOPELESS:
        done = len(repeats)
        repeats += map_chains(lambda at: repeat(done + at), _RESAMPLES - done, problem, mixture.size)
        agreements += [adjusted_rand(labels, other, weights) for other in repeats[done:]]
    everyone: list[Ints] = [np.arange(problem.size)] * len(repeats)
    overlaps = jaccard_stability(labels, everyone, repeats, groups, weights)
    return Stability(float(np.mean(agreements)), overlaps, tuple(repeats))


def _resample(problem: Problem, generator: np.random.Generator) -> Problem:
    draws = generator.multinomial(max(round(problem.total), 1), problem.rows.weights / problem.total)
    rows = problem.rows._replace(weights=draws.astype(np.float64))
    return replace(problem, rows=rows.take(np.flatnonzero(draws)))
