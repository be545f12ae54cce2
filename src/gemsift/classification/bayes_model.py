"""All that `NaiveBayes` has learned: a part for each column, whose log likelihoods add up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from gemsift.classification import bayes_inputs as inputs
from gemsift.classification.bayes_batches import Batch
from gemsift.classification.bayes_inputs import Part
from gemsift.classification.bayes_parts import Evidence
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_blocks, map_items, threads
from gemsift.compute.forks import fork_safe
from gemsift.compute.remote import is_distributed
from gemsift.errors import InputError
from gemsift.reading.fields import IDENTIFIER
from gemsift.reading.kinds import habits_of
from gemsift.reading.missing import is_missing
from gemsift.reading.wording import listed

PRIOR = "(prior)"
# Enough rows to hide the cost of reading a column's distinct cells, and few enough to stay in cache.
_BLOCK_ROWS = 1 << 16


@dataclass(frozen=True, eq=False)
class Factors:
    """The parts of a model, by column. Counts and texts are one column, named after their form.

    Attributes:
        names: Every column of the first table.
        waiting: The columns with no filled cell so far, and the kind that was given for each, if any.
    """

    form: str
    starter: inputs.Starter
    parts: Mapping[str, Part]
    waiting: Mapping[str, str | None]
    names: tuple[str, ...]

    @staticmethod
    def start(X: Any, starter: inputs.Starter, kinds: inputs.Kinds) -> tuple[Factors, Any]:
        """A model that has learned nothing yet, and X, converted if it is a table."""
        X = list(X) if isinstance(X, Iterator) else X
        if (form := inputs.form_of(X, kinds)) == inputs.TABLE:
            return _start_table(X, starter, kinds)
        part = starter.counts() if form == inputs.COUNTS else starter.text()
        return Factors(form, starter, {form: part}, {}, ()), X

    @property
    def kinds(self) -> dict[str, str]:
        unused = {name: "empty" if name in self.waiting else IDENTIFIER for name in self.names}
        return unused | {name: inputs.kind_of(part) for name, part in self.parts.items()}

    def learned(self, data: Any, batch: Batch) -> Factors:
        if self.form == inputs.TABLE:
            return _learn_table(self, data, batch)
        return replace(self, parts={self.form: self.parts[self.form].learned(data, batch)})

    def of_classes(self, kept: Flags) -> Factors:
        return replace(self, parts={name: part.of_classes(kept) for name, part in self.parts.items()})

    def log_likelihoods(self, data: Any, classes: int) -> Floats:
        """(rows, classes)"""
        if self.form == inputs.TABLE:
            return _weigh_table(self, data, classes)
        return self.parts[self.form].log_likelihoods(data)


@fork_safe
def _start_table(X: Any, starter: inputs.Starter, kinds: inputs.Kinds) -> tuple[Factors, pl.DataFrame]:
    table = inputs.as_table(X, None)
    waiting = dict.fromkeys(table.columns) | inputs.given_kinds(table, kinds)
    return Factors(inputs.TABLE, starter, {}, waiting, tuple(table.columns)), table


@fork_safe
def _learn_table(factors: Factors, table: pl.DataFrame, batch: Batch) -> Factors:
    cells = inputs.matched(
        table, [name for name in factors.names if name in {**factors.parts, **factors.waiting}]
    )
    waiting = {name: kind for name, kind in factors.waiting.items() if _is_empty(cells[name])}
    habits = habits_of(table)

    def learn(name: str) -> Part | None:
        if part := factors.parts.get(name):
            return part.learned(inputs.cells_for(part, cells[name]), batch)
        return factors.starter.column(cells[name], factors.waiting[name], batch, habits)

    names = [name for name in cells if name not in waiting]
    with threads(1 if is_distributed() else None):  # Only this thread's blocks go to a cluster.
        parts = {name: part for name, part in zip(names, map_items(learn, names), strict=True) if part}
    if not parts and not waiting:
        raise InputError(
            f"No column can tell classes apart: {listed(factors.names)} seem to be identifiers. "
            'Say what they are with kinds={"COLUMN": "text"}, "category" or "number".'
        )
    return replace(factors, parts=parts, waiting=waiting)


def _is_empty(cells: pl.Series) -> bool:
    """The first cells nearly always settle it."""
    return all(is_missing(some).all() for some in (cells.head(), cells))


@fork_safe
def _weigh_table(factors: Factors, table: pl.DataFrame, classes: int) -> Floats:
    cells, logs = inputs.matched(table, list(factors.parts)), np.zeros((table.height, classes))

    def weigh(rows: slice) -> None:
        for name, part in factors.parts.items():
            logs[rows] += part.log_likelihoods(inputs.cells_for(part, cells[name][rows]))

    map_blocks(weigh, table.height, _BLOCK_ROWS)
    return logs


@fork_safe
def evidence_table(
    factors: Factors, data: Any, classes: Any, priors: Floats, first: Ints, second: Ints
) -> pl.DataFrame:
    """What speaks for each row's `first` class against its `second`, strongest first."""
    cells = (
        inputs.matched(data, list(factors.parts)) if factors.form == inputs.TABLE else {factors.form: data}
    )
    rows = np.arange(len(first))
    odds = np.subtract(priors[first], priors[second], out=np.zeros(len(rows)), where=first != second)
    prior = Evidence(rows, pl.repeat(None, len(rows), dtype=pl.String, eager=True), np.ones(len(rows)), odds)
    found = [(PRIOR, prior)] + [
        (name, part.evidence(inputs.cells_for(part, cells[name]), first, second))
        for name, part in factors.parts.items()
    ]
    names = pl.Series(classes.tolist())
    tables = [
        pl.DataFrame(
            {
                "row": own.rows.astype(np.int64),
                "class": names.gather(first[own.rows]),
                "against": names.gather(second[own.rows]),
                "column": pl.repeat(name, len(own.rows), eager=True),
                "value": own.values,
                "count": own.counts,
                "evidence": own.odds,
            }
        )
        for name, own in found
    ]
    return pl.concat(tables).sort("row", -pl.col("evidence").abs(), "column", "value")
