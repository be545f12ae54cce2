"""Tell a matrix from texts and from a table, and start a part of the model for each column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import issparse

from gemsift.classification.bayes_batches import Batch
from gemsift.classification.bayes_parts import Category, Counts, Number
from gemsift.classification.bayes_text import Text
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.language.terms import Analyzer
from gemsift.reading.cells import table_from_columns
from gemsift.reading.columns import find_column, join_texts, resolve_columns
from gemsift.reading.fields import CATEGORY, CHOICES, CONSTANT, DATE, NUMBER, QUANTITIES, TEXT
from gemsift.reading.kinds import checked_kind, detect_column
from gemsift.reading.missing import is_missing
from gemsift.reading.objects import as_list, read_items, read_object
from gemsift.reading.prose import prose_score
from gemsift.reading.tallies import Habits
from gemsift.reading.wording import listed

COUNTS, TEXTS, TABLE = "counts", "texts", "table"
type Part = Counts | Text | Category | Number
type Kinds = str | Mapping[str | int, str] | Sequence[str | None] | None


def form_of(X: Any, kinds: Kinds) -> str:
    """Numbers without column names are counts, unless their kinds are given."""
    if isinstance(X, str | bytes):
        raise InputError("Pass a list of texts, even for one.")
    if issparse(X):
        return COUNTS
    if _is_frame(X):
        unnamed = hasattr(X, "iloc") and not any(isinstance(name, str) for name in X.columns)
        plain = unnamed and all(dtype.kind in "biuf" for dtype in X.dtypes)
        return COUNTS if plain and kinds is None else TABLE
    items = X if isinstance(X, list | tuple) else np.asarray(X)
    if isinstance(items, np.ndarray) and (items.ndim == 0 or items.dtype.kind not in "OUT"):
        return TABLE if kinds is not None and items.ndim == 2 else COUNTS
    first = next((item for item in items if item is not None and not isinstance(item, float)), None)
    if isinstance(first, str):
        return TEXTS if kinds is None else TABLE
    if isinstance(first, Mapping):
        return TABLE
    cells = (cell for row in items if _is_row(row) for cell in row)
    mixed = any(cell is None or isinstance(cell, str | date) for cell in cells)
    return TABLE if mixed or kinds is not None else COUNTS


def as_texts(X: Any) -> list[str]:
    """None and NaN are empty texts."""
    return X if isinstance(X, list) and set(map(type, X)) <= {str} else _read_texts(X)


@fork_safe
def _read_texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes) or issparse(X):
        raise InputError("The model was fitted on texts. Pass a list of texts, even for one.")
    table = (read_object(X) or read_items(as_list(X))).table
    if table.is_empty():
        return []
    if table.dtypes != [pl.String]:
        raise InputError(f"The model was fitted on one column of texts, and this holds {table.dtypes[:5]}.")
    return join_texts(table, table.columns).to_list()


@fork_safe
def as_table(X: Any, names: Sequence[str] | None) -> pl.DataFrame:
    """X as a table; once the model has `names`, rows without names of their own take those in order."""
    if isinstance(X, str | bytes) or issparse(X):
        raise InputError("The model reads a table. Pass a data frame, or a list of rows or of dicts.")
    if _is_frame(X) or (isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf"):
        table = (read_object(X) or read_items(as_list(X))).table
        return _named(table, names) if isinstance(X, np.ndarray) else table
    rows = X.tolist() if isinstance(X, np.ndarray) else as_list(X)
    if not rows:
        return pl.DataFrame(schema=dict.fromkeys(names or (), pl.String))
    if not all(map(_is_row, rows)):
        table = read_items(rows).table
        if not any(isinstance(row, Mapping) for row in rows):
            return _named(table, names)
        # A dict may leave out its empty cells, and so may every dict of a short list.
        absent = [name for name in names or () if find_column(table, name) is None]
        sparse = absent if len(absent) < len(names or ()) else []
        return table.with_columns(pl.lit(None, pl.String).alias(name) for name in sparse)
    if len(widths := set(map(len, rows))) > 1:
        raise InputError(f"The rows have from {min(widths)} to {max(widths)} cells. Write None for a gap.")
    return _named(table_from_columns(("", cells) for cells in zip(*rows, strict=True)), names)


def matched(table: pl.DataFrame, names: Sequence[str]) -> dict[str, pl.Series]:
    """The table's cells for each of the model's columns."""
    found = {name: find_column(table, name) for name in names}
    if missing := [name for name, own in found.items() if own is None]:
        raise InputError(
            f"The model uses {listed(missing)}, which this table lacks. Its columns are "
            f"{listed(table.columns)}. Add what is missing; cells may be empty."
        )
    return {name: table[str(own)].alias(name) for name, own in found.items()}


def given_kinds(table: pl.DataFrame, kinds: Kinds) -> dict[str, str]:
    """From one kind for all columns, a kind for each in order, or a mapping by name or position."""
    if kinds is None or isinstance(kinds, str):
        return dict.fromkeys(table.columns, checked_kind(kinds)) if kinds else {}
    if not isinstance(kinds, Mapping):
        if len(kinds) != table.width:
            raise InputError(f"kinds has {len(kinds)} entries for {table.width} columns. Give one for each.")
        kinds = {at: kind for at, kind in enumerate(kinds) if kind is not None}
    named = {
        table.columns[int(key)]
        if isinstance(key, Integral) and 0 <= int(key) < table.width
        else str(key): kind
        for key, kind in kinds.items()
    }
    return {resolve_columns(table, name, "kinds")[0]: checked_kind(kind) for name, kind in named.items()}


def cells_for(part: Part, cells: Any) -> Any:
    """What a part reads: a text takes a list of strings."""
    if isinstance(part, Text) and isinstance(cells, pl.Series):
        return join_texts(cells.to_frame(), [cells.name]).to_list()
    return cells


def kind_of(part: Part) -> str:
    if isinstance(part, Category | Number):
        return part.field.kind if part.field.kind in (CATEGORY, DATE) else NUMBER
    return TEXT if isinstance(part, Text) else COUNTS


@dataclass(frozen=True)
class Starter:
    """The settings that new parts are made with."""

    model: str
    alpha: float
    analyzer: Analyzer

    def counts(self) -> Counts:
        return Counts.empty(self.model, self.alpha)

    def text(self) -> Text:
        return Text(self.analyzer, [], self.counts())

    def column(
        self, cells: pl.Series, kind: str | None, batch: Batch, habits: Callable[[], Habits]
    ) -> Part | None:
        """A part that has learned the first cells of a column; None for one that says nothing."""
        column = None if kind == TEXT else detect_column(cells, kind, habits)[0]
        if column and column.field.kind == CONSTANT and kind is None:
            return self.column(cells, _kind_of_one_value(cells), batch, habits)
        if column is None or column.field.kind == TEXT:
            return (text := self.text()).learned(cells_for(text, cells), batch)
        if column.field.kind in CHOICES:
            field = replace(column.field, kind=CATEGORY)
            return Category(field, self.alpha, np.zeros((0, 0))).with_values(column.values, batch)
        if column.field.kind in QUANTITIES:
            return Number(column.field, np.zeros(1), np.zeros((0, 1, 3))).with_values(column.values, batch)
        return None


def _kind_of_one_value(cells: pl.Series) -> str:
    """A column that is constant so far may vary in a later batch."""
    filled = cells.filter(~is_missing(cells)).head(1)
    if cells.dtype.is_numeric() or cells.dtype.is_temporal():
        return NUMBER if cells.dtype.is_numeric() else DATE if cells.dtype != pl.Time else CATEGORY
    if cells.dtype == pl.String and filled.str.strip_chars().cast(pl.Float64, strict=False).count():
        return NUMBER
    return TEXT if prose_score(filled) else CATEGORY


def _is_frame(X: Any) -> bool:
    framed = isinstance(X, Mapping | pl.DataFrame | pl.LazyFrame) or hasattr(X, "column_names")
    return framed or (hasattr(X, "iloc") and X.ndim == 2)


def _is_row(item: Any) -> bool:
    return isinstance(item, list | tuple | np.ndarray)


def _named(table: pl.DataFrame, names: Sequence[str] | None) -> pl.DataFrame:
    if names is None:
        return table
    if table.width != len(names):
        raise InputError(
            f"The rows have {table.width} cells, but the model's have {len(names)}: {listed(names)}."
        )
    return table.rename(dict(zip(table.columns, names, strict=True)))
