"""Work out what kind of column some cells are, and read them as numbers."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Floats
from gemsift.errors import InputError
from gemsift.reading.choices import Choices
from gemsift.reading.dates import may_be_dates, parse_dates
from gemsift.reading.fields import (
    AMOUNT,
    CATEGORY,
    CHOICES,
    CONSTANT,
    COUNT,
    DATE,
    IDENTIFIER,
    KINDS,
    NUMBER,
    QUANTITIES,
    TEXT,
    YES_NO,
    Column,
    Field,
)
from gemsift.reading.identifiers import labels_rows, whole_number_kind, word_kind
from gemsift.reading.numbers import parse_numbers, parse_plain
from gemsift.reading.shapes import is_signed_measure, is_whole, quantity_kind
from gemsift.reading.tallies import Habits, Parsed, Tally, first_cell
from gemsift.reading.wording import counted

_STRAYS = 0.2  # Up to this share of unreadable cells are slips; more make a column of another kind.
_STAND_INS, _MANY_VALUES = 3, 20  # A few words such as "unknown" may fill any share of a varied column.
_SHORT_SCALE = 6  # So few values with an open end, such as "3+" or ">50K", keep their spellings as levels.
_TWO_VALUED_ROWS = 10  # In fewer rows, a measurement may take only two values by chance.
# A longer column of text is first judged by about so many cells, if they show that it has many values.
_LONG, _SAMPLE_CELLS, _VARIED = 200_000, 20_000, 1000
# So is one of more than that many cells, if it holds more bytes than this.
_BULKY = 16_000_000
_ALIASES = {
    NUMBER: "numeric numerical continuous float real decimal num",
    COUNT: "integer int",
    AMOUNT: "skewed money currency",
    CATEGORY: "categorical categories nominal factor choice cat",
    YES_NO: "yesno yn binary boolean bool logical flag truefalse",
    DATE: "datetime timestamp time",
    IDENTIFIER: "id key",
    CONSTANT: "const",
    TEXT: "freetext prose",
}
_KIND_OF = {alias: kind for kind, aliases in _ALIASES.items() for alias in (kind, *aliases.split())}


def checked_kind(text: str) -> str:
    """The kind that a user's word stands for."""
    word = re.sub(r"[\s/_-]", "", str(text).casefold())
    if kind := _KIND_OF.get(word) or _KIND_OF.get(word.removesuffix("s")):
        return kind
    raise InputError(f'--kind: "{text}" is not a kind of column. The kinds are {", ".join(KINDS)}.')


def detect_column(
    cells: pl.Series, kind: str | None = None, habits: Callable[[], Habits] = Habits
) -> tuple[Column, tuple[str, ...]]:
    """Read a column as the given kind, or as the kind that it seems to be, with notes for the user.

    Raises:
        AmbiguousColumn: Its numbers or dates can be read in two ways that could give different groups.
        InputError: The cells cannot be of the given kind.
    """
    choices = Choices(Tally(cells, habits))
    parsed = _detect_quickly(choices) if kind is None else _impose(choices, kind)
    column = parsed.settled()
    return column, (*parsed.notes, *_unread_notes(cells, column))


def read_column(field: Field, cells: pl.Series, habits: Callable[[], Habits] = Habits) -> Column:
    """Read new cells as a known field, whose conventions settle what the cells leave open.

    Raises:
        AmbiguousColumn: Neither the cells nor the field show a convention that is needed.
    """
    tally = Tally(cells, habits)
    if field.kind in CHOICES:
        return Choices(tally).read(field)
    if field.kind in QUANTITIES:
        return _parse(tally, field, learn=False).settled()
    return Column(field, np.broadcast_to(np.nan, len(cells)), np.zeros(len(cells), bool))


def habits_of(table: pl.DataFrame) -> Callable[[], Habits]:
    """A function that works them out, once. Typed columns show nothing of how their author writes."""

    @cache
    def find() -> Habits:
        read = (_detect_quickly(Choices(Tally(cells))) for cells in table if cells.dtype == pl.String)
        fields = [parsed.column.field for parsed in read if not parsed.assumed]
        marks, orders = {own.decimal for own in fields} - {""}, {own.day_first for own in fields} - {None}
        return Habits(marks.pop() if len(marks) == 1 else "", orders.pop() if len(orders) == 1 else None)

    return find


def _is_bulky(cells: pl.Series) -> bool:
    return cells.str.len_bytes().cast(pl.Int64).sum() > _BULKY


def _parse(tally: Tally, field: Field, *, learn: bool = True) -> Parsed:
    return (parse_dates if field.kind == DATE else parse_numbers)(tally, field, learn=learn)


def _detect_quickly(choices: Choices) -> Parsed:
    return _detect_plain(choices) or _detect_by_sample(choices) or _detect(choices)


def _detect_plain(choices: Choices) -> Parsed | None:
    """A column of bare numbers, which needs no other trial. None for any other."""
    numbers = parse_plain(choices.tally, Field(choices.tally.name, NUMBER))
    if numbers is None or np.isnan(np.fmax.reduce(numbers.column.values, initial=np.nan)):
        return None
    return _as_numbers(choices, numbers)


def _detect_by_sample(choices: Choices) -> Parsed | None:
    """Identifiers, prose and dates, without trying every cell as everything else. None for other columns.

    A hash chooses the sample, so it has each of its values as often as the column has.
    """
    cells = choices.tally.cells
    if (
        cells.dtype != pl.String
        or len(cells) <= _SAMPLE_CELLS
        or not (len(cells) > _LONG or _is_bulky(cells))
    ):
        return None
    sample = cells.filter(cells.is_not_null() & (cells.hash() < 2**64 // len(cells) * _SAMPLE_CELLS))
    # Far fewer cells than expected mean that a few values, which the sample lacks, fill most of the column.
    if (
        sample.n_unique() < _VARIED
        or len(sample) * len(cells) < (1 - _STRAYS) * _SAMPLE_CELLS * cells.count()
    ):
        return None
    kind = _detect(Choices(Tally(sample))).column.field.kind
    if kind == DATE and sample.cast(pl.Float64, strict=False).count() == 0:
        dates = _parse(choices.tally, Field(cells.name, DATE))
        return dates if _is_borne(choices.tally, dates.column) else None
    return _read_as(choices, kind) if kind in (IDENTIFIER, TEXT) else None


def _detect(choices: Choices) -> Parsed:
    tally = choices.tally
    if tally.cells.dtype in (pl.Date, pl.Datetime):
        return _as_dates(choices, _parse(tally, Field(tally.name, DATE)))
    if tally.cells.dtype.is_numeric() or _has_digits(tally.cells.head()) or _has_digits(tally.cells):
        numbers = _parse(tally, Field(tally.name, NUMBER))
        if numbers.bounded and choices.distinct <= _SHORT_SCALE:
            return _read_as(choices, CATEGORY if choices.distinct > 1 else CONSTANT)
        if _is_borne(tally, numbers.column):
            return _as_numbers(choices, numbers)
        if _is_borne(tally, (dates := _parse(tally, Field(tally.name, DATE))).column):
            return _as_dates(choices, dates)
    if field := choices.yes_no():
        return Parsed(choices.read(field))
    if choices.distinct <= 1:
        return _read_as(choices, CATEGORY if len(choices.category().levels) > 1 else CONSTANT)
    return _read_as(choices, word_kind(tally, choices.distinct))


def _has_digits(cells: pl.Series) -> bool:
    return bool(cells.cast(pl.String).str.contains("[0-9０-９]").any())


def _read_as(choices: Choices, kind: str) -> Parsed:
    """Read a column as a kind that is not a quantity."""
    if kind in CHOICES:
        return Parsed(choices.read(choices.category() if kind == CATEGORY else choices.as_yes_no()))
    return Parsed(read_column(Field(choices.tally.name, kind), choices.tally.cells))


def _ordered(column: Column) -> tuple[Floats, int]:
    """The values that are present, sorted, and how many are distinct."""
    ordered = np.sort(column.values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    return ordered, int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _is_borne(tally: Tally, column: Column) -> bool:
    """Whether the cells that a reading leaves unread are only strays."""
    if not (unread := np.count_nonzero(column.unread)):
        return True
    read = np.count_nonzero(~np.isnan(column.values))
    if unread <= _STRAYS * (read + unread) or (unread == 1 and read > 2):
        return True
    return tally.cells.filter(column.unread).n_unique() <= _STAND_INS and _ordered(column)[1] > _MANY_VALUES


def _as_dates(choices: Choices, dates: Parsed) -> Parsed:
    return dates if _ordered(dates.column)[1] > 1 else _read_as(choices, CONSTANT)


def _as_numbers(choices: Choices, numbers: Parsed) -> Parsed:
    tally, field = choices.tally, numbers.column.field
    if labels_rows(tally.name):
        return _read_as(choices, IDENTIFIER)
    if is_signed_measure(numbers.column.values):
        return numbers
    ordered, distinct = _ordered(numbers.column)
    has_unit = bool(field.prefix or field.suffix)
    if numbers.column.unread.any() and distinct <= 2 and (flags := choices.yes_no()):
        return Parsed(choices.read(flags))
    if distinct <= 1:
        return _read_as(choices, CATEGORY if distinct and numbers.column.unread.any() else CONSTANT)
    if not has_unit and is_whole(ordered):
        if distinct == 2 and (ordered[0], ordered[-1]) == (0, 1):
            return Parsed(choices.read(Field(tally.name, YES_NO, ("0", "1"))))
        if kind := whole_number_kind(tally.cells, ordered, distinct):
            return _read_as(choices, kind)
    if not has_unit and may_be_dates(tally.name, ordered):
        dates = _parse(tally, Field(tally.name, DATE))
        if np.isnan(dates.column.values).sum() <= np.isnan(numbers.column.values).sum():
            return dates
    if distinct == 2 and len(ordered) >= _TWO_VALUED_ROWS:
        return _read_as(choices, CATEGORY)
    field = replace(field, kind=quantity_kind(ordered, has_unit=has_unit))
    return replace(numbers, column=replace(numbers.column, field=field))


def _impose(choices: Choices, kind: str) -> Parsed:
    tally = choices.tally
    parsed = _parse(tally, Field(tally.name, kind)) if kind in QUANTITIES else _read_as(choices, kind)
    values, unread = parsed.column.values, parsed.column.unread
    if unread.sum() > (~np.isnan(values)).sum() and not _is_borne(tally, parsed.column):
        raise _misfit(tally, kind, unread, "cannot be read as that")
    if kind in (COUNT, AMOUNT) and (values < 0).any():
        raise _misfit(tally, kind, values < 0, "is negative", NUMBER)
    if kind == COUNT and (fractional := values > np.floor(values)).any():
        raise _misfit(tally, kind, fractional, "is not a whole number", NUMBER)
    return parsed


def _misfit(tally: Tally, kind: str, wrong: Flags, fault: str, better: str = CATEGORY) -> InputError:
    return InputError(
        f'--kind makes "{tally.name}" a column of the kind {kind}, but {first_cell(tally.cells, wrong)} '
        f'{fault}. Correct the cells, or pass --kind "{tally.name}={better}".'
    )


def _unread_notes(cells: pl.Series, column: Column) -> tuple[str, ...]:
    if not column.unread.any():
        return ()
    wanted = {DATE: "a date", YES_NO: "yes or no"}.get(column.field.kind, "a number")
    return (
        f'In "{cells.name}", took {counted(int(column.unread.sum()), "cell")} that could not be read as '
        f"{wanted} as missing, starting with {first_cell(cells, column.unread)}.",
    )
