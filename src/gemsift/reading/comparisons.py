"""Compare a column's cells with a value that a user typed, by what both mean."""

import difflib
import operator
import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from gemsift.errors import InputError
from gemsift.reading.choices import Choices, level_keys
from gemsift.reading.fields import DATE, NUMBER, QUANTITIES, YES_NO, Column
from gemsift.reading.headers import is_blank
from gemsift.reading.kinds import detect_column, habits_of, read_column
from gemsift.reading.missing import is_missing
from gemsift.reading.tallies import AmbiguousColumn, Tally
from gemsift.reading.wording import excerpt

# A value that no cell has, but that is this like one, is a slip. Any other may just be absent from this file.
_TYPO, _MOST_SUGGESTIONS = 0.85, 1000
_DAY_OF_MONTH = re.compile(r"\d+\D+\d+\D+\d|\d+\D+[^\W\d]+\D+\d|[^\W\d]\W*\d+\D+\d|\d{5}")


class Cells:
    """One column. Every test gives booleans, null where the cell is empty or cannot be read."""

    def __init__(self, table: pl.DataFrame, name: str, kind: str | None) -> None:
        self.cells, self.kind, self._habits = table[name], kind, habits_of(table)
        self.choices = Choices(Tally(self.cells))

    def empty(self) -> pl.Series:
        return is_missing(self.cells)

    def contains(self, value: str) -> pl.Series:
        return self._by_row(self.choices.keys.str.contains(_key(value), literal=True))

    def compare(self, sign: str, value: str) -> pl.Series:
        """`sign` is one of = != < <= > >=."""
        if sign == "!=":
            return ~self.compare("=", value)
        if not value.strip() and sign == "=":
            return self.empty()
        if sign == "=" and self._column.field.kind not in QUANTITIES:
            return self._equals(value)
        column = self._quantity(value)
        values = pl.Series(column.values, nan_to_null=True)
        first, last = self._span(column, value)
        if sign == "=":
            return values.is_between(first, last)
        test = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[sign]
        return test(values, first if sign in ("<", ">=") else last)

    @cached_property
    def _column(self) -> Column:
        return detect_column(self.cells, self.kind, self._habits)[0]

    def _equals(self, value: str) -> pl.Series:
        field, keys = self._column.field, self.choices.keys
        if field.kind == YES_NO and not np.isnan(truth := read_column(field, pl.Series([value])).values[0]):
            return pl.Series(self._column.values, nan_to_null=True) == truth
        equal = keys == _key(value)
        if not equal.any() and len(keys) <= _MOST_SUGGESTIONS and not re.search(r"\d", value):
            spellings = dict(zip(keys, self.choices.tally.texts, strict=True))
            for close in difflib.get_close_matches(_key(value), sorted(spellings), 1, _TYPO):
                raise InputError(
                    f'--where: no row has {excerpt(value)} in "{field.name}". '
                    f"Did you mean {excerpt(spellings[close])}?"
                )
        return self._by_row(equal)

    def _by_row(self, met: pl.Series) -> pl.Series:
        blank = is_blank(self.cells.fill_nan(None) if self.cells.dtype.is_float() else self.cells)
        return met.gather(self.choices.tally.places).set(blank, None)

    def _quantity(self, value: str) -> Column:
        """Codes and two-valued columns are taken for categories, but they too have an order."""
        if self._column.field.kind in QUANTITIES:
            return self._column
        for kind in (NUMBER, DATE):
            try:
                return detect_column(self.cells, kind, self._habits)[0]
            except AmbiguousColumn:
                raise
            except InputError:
                continue
        raise InputError(
            f'--where: "{self.cells.name}" holds neither numbers nor dates, so it is not above or below '
            f"{excerpt(value)}. Use =, != or in (...)."
        )

    def _span(self, column: Column, value: str) -> tuple[float, float]:
        """The first and last values that a typed one stands for: a date is a whole day, month or year."""
        dated = column.field.kind == DATE
        year = dated and bool(re.fullmatch(r"\d{4}", value))
        typed = pl.Series(self.cells.name, [f"{value}-01" if year else value])
        # A typed 1.500 is one and a half, whatever the file's convention.
        field = replace(column.field, decimal=".") if re.fullmatch(r"-?\d*\.\d+", value) else column.field
        first = float(read_column(field, typed).values[0])
        if np.isnan(first):
            wanted = "a date such as 2024-12-31" if dated else "a number"
            raise InputError(f'--where: "{self.cells.name}" needs {wanted}, not {excerpt(value)}.')
        if not dated or ":" in value:
            return first, first
        unit = "Y" if year else "D" if _DAY_OF_MONTH.search(value) else "M"
        following = np.datetime64(int(first), "D").astype(f"M8[{unit}]") + np.ones((), f"m8[{unit}]")
        return first, float(np.nextafter(following.astype("M8[D]").astype(float), -np.inf))


def _key(value: str) -> str:
    return level_keys(pl.Series([value.strip()]))[0]
