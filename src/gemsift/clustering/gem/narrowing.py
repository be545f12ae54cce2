"""A wide or gappy table is searched on its leading axes, as a long one is on a sample of its rows."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.clustering.gem.factors import count_factors, fill_gaps
from gemsift.clustering.gem.loop import Problem, iterate, survey
from gemsift.clustering.gem.paths import Path
from gemsift.clustering.gem.records import Rows
from gemsift.clustering.gem.tempering import Replica
from gemsift.compute.arrays import Floats
from gemsift.compute.dense import dense_product, principal_axes, upright

#: Beyond this many numbers, a step costs too much for a search, or for a covariance for each component.
WIDEST = 64
# Beyond the axes that stand out from noise, a few spare ones. With many, a small table seems one group.
_AXES, _SPARE_AXES = 32, 4
# Missing numbers in the mean row. Marginalising them takes time as their cube.
_MOST_MISSING = 6
# Steps on all the columns are dear, and by then the groups are settled.
_FIRST_STEPS, _MOST_STEPS = 3, 30
# Summed over rows, components and steps, the cubes of the gaps may come to this, which takes a second or two.
_GAP_WORK = 1e10


@dataclass(frozen=True, eq=False)
class Narrowing:
    """The `problem` to search, on (d, axes) `axes`, and the same rows `filled` out in all their columns."""

    problem: Problem
    axes: Floats
    filled: Problem

    def widen(self, replica: Replica) -> Replica:
        """Carry a fit on the axes back to all the columns, by its labels."""
        labels, blank = (
            survey(self.problem, replica.state.mixture).labels,
            self.filled.blank(replica.state.size),
        )
        state = iterate(self.filled, blank, _FIRST_STEPS, 0, labels=labels)
        return Replica(state, Path([*(replica.path.unrolled() @ self.axes.T), state.mixture.means]))


def narrow(problem: Problem) -> Narrowing | None:
    """None if the problem is quick as it is."""
    rows, missing = problem.rows, np.count_nonzero(np.isnan(problem.rows.numbers))
    if problem.width <= WIDEST and missing <= _MOST_MISSING * problem.size:
        return None
    points = drawn = rows.numbers.T.copy()
    vague = np.zeros(problem.size, bool)
    if missing:
        points, drawn, vague, factors = fill_gaps(points, rows.weights)
    values, axes = principal_axes(points * np.sqrt(rows.weights)[:, None], problem.width)
    if not missing:
        factors = count_factors(values, problem.width / problem.size)
    count = min(factors + _SPARE_AXES, _AXES, problem.width, max(problem.size // 8, 1))
    axes = upright(axes[:, :count])
    places, order = dense_product(points, axes), np.argsort(vague, kind="stable")
    places[vague] = np.nan
    searched = replace(problem, rows=_with_numbers(rows, places).take(order), rounding=np.zeros(count))
    return Narrowing(searched, axes, problem.on(_with_numbers(rows, drawn).take(order)))


def wide_steps(problem: Problem, count: int) -> int:
    """The steps that so many components can afford on all the columns."""
    work = count * float((np.isnan(problem.rows.numbers).sum(axis=0) ** 3.0).sum())
    return int(np.clip(_GAP_WORK / max(work, 1), 2, _MOST_STEPS))


def _with_numbers(rows: Rows, points: Floats) -> Rows:
    """Each point is complete, or missing altogether."""
    patterns = np.isnan(points[:, 0]).astype(np.uint64)
    return rows._replace(numbers=np.ascontiguousarray(points.T), patterns=patterns)
