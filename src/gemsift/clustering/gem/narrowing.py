"""A wide or gappy table is searched on its leading axes, as a long one is on a sample of its rows."""

from dataclasses import replace

import numpy as np

from gemsift.clustering.gem.loop import Problem, iterate, survey
from gemsift.clustering.gem.paths import Path
from gemsift.clustering.gem.tempering import Replica
from gemsift.compute.arrays import Floats
from gemsift.compute.dense import dense_product, principal_axes, upright

#: Beyond this many numbers, a step costs too much for a search, or for a covariance for each component.
WIDEST = 64
_AXES = 32
# Missing numbers in the mean row. Marginalising them takes time as their cube.
_MOST_MISSING = 6
_FIRST_STEPS = 3
#: Steps on all the columns are dear, and by then the groups are settled.
MOST_WIDE_STEPS = 30


def narrow(problem: Problem) -> tuple[Problem, Floats | None]:
    """The problem to search, and its (d, axes) axes; or itself and None, if that is quick as it is."""
    rows, missing = problem.rows, np.isnan(problem.rows.numbers.T)
    if problem.width <= WIDEST and missing.sum() <= _MOST_MISSING * problem.size:
        return problem, None
    # Noise of the column's own spread fills the gaps: one value in them all would look like a group.
    points = rows.numbers.T.copy()
    points[missing] = np.random.default_rng(0).standard_normal(np.count_nonzero(missing))
    count = min(_AXES, problem.width, max(problem.size // 8, 1))
    axes = upright(principal_axes(points * np.sqrt(rows.weights)[:, None], count)[1])
    numbers = np.ascontiguousarray(dense_product(points, axes).T)
    rows = rows._replace(numbers=numbers, patterns=np.zeros(problem.size, np.uint64))
    return replace(problem, rows=rows, rounding=np.zeros(count)), axes


def widen(problem: Problem, narrowed: Problem, axes: Floats, replica: Replica) -> Replica:
    """Carry a fit on the axes back to all the columns, by its labels."""
    labels = survey(narrowed, replica.state.mixture).labels
    state = iterate(problem, problem.blank(replica.state.size), _FIRST_STEPS, 0, labels=labels)
    return Replica(state, Path([*(replica.path.unrolled() @ axes.T), state.mixture.means]))
