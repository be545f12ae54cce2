"""One step of EM on all the rows of a table that is too long to hold."""

from collections.abc import Iterator

import numpy as np

from gemsift.clustering.gem.coding import Coding
from gemsift.clustering.gem.loop import Problem, expect, maximise
from gemsift.clustering.gem.passes import each_block
from gemsift.clustering.gem.priors import Priors
from gemsift.clustering.gem.records import Mixture, Tally
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.long_tables import Table, block_rows
from gemsift.compute.progress import Meter


def step_on_all(
    problem: Problem,
    coding: Coding,
    start: Mixture,
    table: Table,
    priors: Priors,
    rows: Ints,
    weights: Floats,
) -> Mixture:
    """The sums are taken in the order of `rows`, so they are the same on any threads or machines."""
    bare, total = problem.on(problem.rows.take(np.zeros(0, np.int64))), Tally.empty(start)
    # A block's tally is the size of the covariances, which should be little beside its rows.
    size = max(block_rows(table), 4 * start.size * problem.width)
    tallies: Iterator[Tally] = each_block(_tally, (bare, coding, start), size, table, priors, rows, weights)
    meter = Meter("Fitting all the rows", len(rows))
    for tally in tallies:
        meter.advance(size)
        total = Tally._make(map(np.add, total, tally, strict=True))
    mixture = start.select(np.arange(start.size))
    maximise(problem, total, mixture, True, float(total.masses.sum()))
    return mixture


def _tally(task: tuple[Problem, Coding, Mixture], table: Floats, priors: Floats, weights: Floats) -> Tally:
    problem, coding, mixture = task
    return expect(problem.on(coding.rows(table, np.array(weights), priors).by_pattern()), mixture)[0]
