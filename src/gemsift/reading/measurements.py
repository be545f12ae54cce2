"""Read the columns of a table that form the groups, describe them, or say what is known of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import map_items, map_lazily
from gemsift.errors import InputError
from gemsift.reading.cells import in_one_piece
from gemsift.reading.columns import Columns, find_column
from gemsift.reading.fields import CATEGORY, CHOICES, CONSTANT, IDENTIFIER, QUANTITIES, TEXT, Column, Field
from gemsift.reading.headers import is_blank
from gemsift.reading.kinds import detect_column, habits_of, read_column
from gemsift.reading.missing import is_missing
from gemsift.reading.tallies import AmbiguousColumn
from gemsift.reading.wording import counted, listed

_UNMEASURED = {IDENTIFIER: "an identifier", CONSTANT: "the same in every row", TEXT: "free text"}
_MOST_KNOWN = 1000


@dataclass(frozen=True, eq=False)
class Measurements:
    """A table's columns, read.

    Attributes:
        used: The quantities and choices that may form the groups, and `described` the others.
        kinds: Of every column that was read.
        reasons: Why each column that is neither was left out.
    """

    used: tuple[Column, ...]
    described: tuple[Column, ...]
    kinds: dict[str, str]
    reasons: dict[str, str]
    notes: tuple[str, ...]


def read_measurements(table: pl.DataFrame, columns: Columns, named: bool) -> Measurements:
    """`named` says that the user chose the columns to use, so that one which cannot be used is a mistake."""
    habits = habits_of(table)

    def read(name: str) -> tuple[Column, tuple[str, ...]] | None:
        try:
            return detect_column(table[name], columns.kinds.get(name), habits)
        except AmbiguousColumn:
            if name in columns.table:
                raise
            return None

    special = (columns.outcome, columns.prior)
    names = [
        name for name, role in columns.roles.items() if role in ("used", "described") and name not in special
    ]
    _join_chunks(table, names)
    found = dict(zip(names, map_items(read, names), strict=True))
    read_columns = {name: pair[0] for name, pair in found.items() if pair}
    kinds = {name: column.field.kind for name, column in read_columns.items()}
    reasons = {name: _UNMEASURED.get(kinds.get(name, ""), "can be read in two ways") for name in names}
    reasons = {
        name: reason for name, reason in reasons.items() if kinds.get(name) not in (*QUANTITIES, *CHOICES)
    }
    _check_usable(columns, kinds, reasons, named)
    measured = [column for name, column in read_columns.items() if name not in reasons]
    return Measurements(
        tuple(column for column in measured if column.field.name in columns.table),
        tuple(column for column in measured if column.field.name not in columns.table),
        kinds,
        reasons,
        tuple(note for pair in found.values() if pair for note in pair[1]),
    )


def _join_chunks(table: pl.DataFrame, names: Sequence[str]) -> None:
    pieces = (table[name] for name in names if table[name].n_chunks() > 1)
    for column in map_lazily(in_one_piece, pieces):
        table.replace_column(table.get_column_index(column.name), column)


def _check_usable(columns: Columns, kinds: dict[str, str], reasons: dict[str, str], named: bool) -> None:
    wanted, has_text = columns.table, columns.text and not columns.table
    for name in wanted if named else ():
        if kinds[name] in (IDENTIFIER, TEXT):
            fix = f'--text "{name}" if it is prose, or ' if kinds[name] == TEXT else ""
            raise InputError(
                f'--use: "{name}" seems to be {reasons[name]}. '
                f'Pass {fix}--kind "{name}=KIND" to say what it is.'
            )
    if all(name in reasons for name in wanted) and not has_text:
        causes = "; ".join(f'"{name}" is {reasons[name]}' for name in wanted[:40]) or "all are set aside"
        raise InputError(
            f"No column can form groups: {causes}. Name the text with --text COLUMN, "
            "or set a column's kind with --kind COLUMN=KIND."
        )


def read_outcome(table: pl.DataFrame, columns: Columns) -> tuple[Column | None, tuple[str, ...]]:
    if columns.outcome is None:
        return None, ()
    column, notes = detect_column(
        table[columns.outcome], columns.kinds.get(columns.outcome), habits_of(table)
    )
    if column.field.kind == CONSTANT:
        return None, (f'The outcome "{columns.outcome}" is the same in every row, so it is not shown.',)
    if column.field.kind in _UNMEASURED:
        raise InputError(
            f'--outcome: "{columns.outcome}" seems to be {_UNMEASURED[column.field.kind]}, '
            f'which has no rate or mean. Name another column, or pass --kind "{columns.outcome}=KIND".'
        )
    return column, notes


@dataclass(frozen=True, eq=False)
class Known:
    """The groups that a partly filled column gives.

    Attributes:
        field: Its levels are their names. None if no group is known.
        labels: (records,) a place in those, or -1.
    """

    field: Field | None
    labels: Ints
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.field.levels if self.field else ()


def learn_known(table: pl.DataFrame, name: str | None, readable: pl.Series) -> Known:
    nothing = np.broadcast_to(-1, table.height)
    if name is None:
        return Known(None, nothing)
    cells = table[name].set(is_missing(table[name]) | ~readable, None)
    if not cells.count():
        return Known(None, nothing, (f'--prior: "{name}" is empty, so no group was known beforehand.',))
    column = detect_column(cells, CATEGORY)[0]
    if len(column.field.levels) > _MOST_KNOWN:
        raise InputError(
            f'--prior: "{name}" names {len(column.field.levels):,} groups, and the most is {_MOST_KNOWN:,}. '
            "It should hold a group's name where that is known, and be empty elsewhere."
        )
    return Known(column.field, _labels(column))


def read_labels(cells: pl.Series) -> tuple[Ints, tuple[str, ...]]:
    """Each cell's place among the column's levels, or -1 where it is blank, and those levels."""
    cells = cells.set(is_blank(cells.fill_nan(None) if cells.dtype.is_float() else cells), None)
    if not cells.count():
        return np.full(len(cells), -1), ()
    column = detect_column(cells, CATEGORY)[0]
    return _labels(column), column.field.levels


def match_known(table: pl.DataFrame, field: Field | None) -> Known:
    """New records keep their groups too, if they have the same column."""
    if field is None or (name := find_column(table, field.name)) is None:
        return Known(field, np.broadcast_to(-1, table.height))
    column = read_column(field, table[name].set(is_missing(table[name]), None))
    strangers = table[name].filter(column.unread).cast(pl.String).unique().sort().to_list()
    note = f'"{name}" names {counted(len(strangers), "group")} that the model lacks: {listed(strangers, 5)}.'
    return Known(field, _labels(column), (note,) if strangers else ())


def match_fields(table: pl.DataFrame, fields: Sequence[Field]) -> list[Column]:
    """Read new records as those of training were read."""
    names = [find_column(table, field.name) for field in fields]
    if missing := [field.name for field, name in zip(fields, names, strict=True) if name is None]:
        raise InputError(
            f"The model groups by {listed(missing)}, which this input lacks. Its columns are "
            f"{listed(table.columns)}. Add what is missing; cells may be empty."
        )
    _join_chunks(table, [str(name) for name in names])
    habits = habits_of(table)
    return map_items(lambda at: read_column(fields[at], table[str(names[at])], habits), range(len(fields)))


def _labels(column: Column) -> Ints:
    return np.nan_to_num(column.values, nan=-1).astype(np.int64)
