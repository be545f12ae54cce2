"""A column's distinct cells, so that each is parsed once, and what a parser makes of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Floats
from gemsift.errors import InputError
from gemsift.reading.fields import Column, Field
from gemsift.reading.missing import is_missing
from gemsift.reading.wording import excerpt

_CLEAR_MAJORITY = 4  # Outnumbered by this much, cells in the other convention are slips.
# Spaces, invisible marks, and the apostrophe that keeps a spreadsheet from converting a cell.
_PADDING = r"^[\s\u200b\u200e\u200f\ufeff]+|[\s\u200b\u200e\u200f\ufeff]+$"
_APOSTROPHE = r"^'([^']*(?:'[0-9]{3}[^']*)*)$"


class AmbiguousColumn(InputError):
    """A column that can be read in two ways, which could give different groups."""


class Habits(NamedTuple):
    """The conventions, as in `Field`, that a table's columns show and agree on."""

    decimal: str = ""
    day_first: bool | None = None


@dataclass(frozen=True)
class Parsed:
    """A column as one parser reads it.

    Attributes:
        notes: Assumptions to tell the user of, if this reading is the one kept.
        doubt: Why the values cannot be trusted, when the cells fit two conventions.
        assumed: Whether the field's convention is one that the cells do not prove.
        bounded: Whether a cell such as "5+" was read as its number.
    """

    column: Column
    notes: tuple[str, ...] = ()
    doubt: str = ""
    assumed: bool = False
    bounded: bool = False

    def settled(self) -> Column:
        if self.doubt:
            raise AmbiguousColumn(self.doubt)
        return self.column


class Tally:
    """A column, and its distinct cells as trimmed text. Nothing is counted until it is asked for.

    The `habits` of its table are asked for only where the cells leave a convention open.
    """

    def __init__(self, cells: pl.Series, habits: Callable[[], Habits] = Habits) -> None:
        self.cells, self.name, self.habits = cells, cells.name, habits

    @cached_property
    def _distinct(self) -> tuple[pl.Series, np.ndarray]:
        # Few whole numbers are spelled out sooner than all.
        cells = self.cells if self.cells.dtype.is_integer() else self.cells.cast(pl.String).fill_null("")
        distinct = cells.unique()
        places = cells.replace_strict(distinct, pl.Series(np.arange(len(distinct))), return_dtype=pl.Int64)
        # An empty series keeps its own type.
        return distinct.cast(pl.String).fill_null(""), places.cast(pl.Int64).to_numpy()

    @property
    def places(self) -> np.ndarray:
        """(records,) each record's place in `texts`."""
        return self._distinct[1]

    @cached_property
    def texts(self) -> pl.Series:
        trimmed = pl.col("text").str.replace_all(_PADDING, "").str.replace(_APOSTROPHE, "$1")
        return self._distinct[0].to_frame("text").select(trimmed).to_series()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.places, minlength=len(self.texts))

    @cached_property
    def missing(self) -> Flags:
        return is_missing(self.texts).to_numpy()

    def share(self, pattern: str) -> float:
        """The share of the filled cells that match a regular expression."""
        matches = self.texts.str.contains(pattern).to_numpy() & ~self.missing
        return self.total(matches) / max(self.total(~self.missing), 1)

    def total(self, chosen: Flags) -> int:
        """How many records hold one of the chosen texts."""
        return int(self.counts[chosen].sum())

    def first(self, chosen: Flags) -> str:
        """The first record that holds one of the chosen texts, for a message."""
        return first_cell(self.cells, chosen[self.places])

    def column(self, field: Field, values: Floats) -> Column:
        """Spread one value for each text over the records. An infinite one is missing."""
        unread = np.isnan(values) & ~self.missing
        return Column(field, np.where(np.isinf(values), np.nan, values)[self.places], unread[self.places])


def first_cell(cells: pl.Series, chosen: Flags) -> str:
    """The first chosen cell and its place: `"ten" in row 3`."""
    row = int(chosen.argmax())
    return f"{excerpt(str(cells[row]))} in row {row + 1:,}"


def clear_winner(first: int, second: int) -> bool | None:
    """Whether the first of two conventions has the votes; None when neither clearly does."""
    return first > second if max(first, second) > _CLEAR_MAJORITY * min(first, second) else None
