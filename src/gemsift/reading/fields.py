"""A table's column as a kind of measurement, and its cells as numbers."""

from dataclasses import dataclass
from typing import Any

from gemsift.compute.arrays import Flags, Floats

NUMBER, COUNT, AMOUNT, CATEGORY, YES_NO, DATE = "number", "count", "amount", "category", "yes/no", "date"
IDENTIFIER, CONSTANT, TEXT = "identifier", "constant", "text"
#: Kinds whose values are quantities, and kinds whose values are places in a list of levels.
QUANTITIES, CHOICES = (NUMBER, COUNT, AMOUNT, DATE), (CATEGORY, YES_NO)
KINDS = (*QUANTITIES, *CHOICES, IDENTIFIER, CONSTANT, TEXT)


@dataclass(frozen=True)
class Field:
    """What a column holds. A saved model keeps it, to read new records in the same way.

    Attributes:
        levels: A category's values as the user spells them, commonest first; for yes/no, (no, yes).
        prefix: A unit that the cells have before the number, such as "$", and `suffix` one after it.
        decimal: The decimal mark that settles a cell such as 1,234; "" when the cells showed none.
        day_first: The order that settles a cell such as 01/02/2024; None when the cells showed none.
        tick_box: Whether an empty cell of a yes/no column means no.
    """

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    prefix: str = ""
    suffix: str = ""
    decimal: str = ""
    day_first: bool | None = None
    tick_box: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """A column that has been read.

    Attributes:
        values: (records,) float64, NaN where missing. A date is days since 1970, and a choice is its
            place in `field.levels`. All NaN for an identifier, a constant or free text.
        unread: (records,) cells that hold something, but nothing that the field can take. They are NaN.
    """

    field: Field
    values: Floats
    unread: Flags


def field_from_json(data: dict[str, Any]) -> Field:
    """The inverse of `dataclasses.asdict`. Damaged data raises KeyError, TypeError or ValueError."""
    if not isinstance(data, dict) or not isinstance(data["levels"], list | tuple):
        raise TypeError("a column's description is not an object with a list of levels")
    field = Field(**{**data, "levels": tuple(data["levels"])})
    texts = (field.name, field.kind, field.prefix, field.suffix, field.decimal, *field.levels)
    flags = isinstance(field.tick_box, bool) and isinstance(field.day_first, bool | None)
    if not flags or not all(isinstance(text, str) for text in texts):
        raise TypeError(f"the description of column {field.name!r} holds a value of the wrong type")
    if field.kind not in KINDS or field.decimal not in ("", ".", ","):
        raise ValueError(f"column {field.name!r} has an unknown kind or decimal mark")
    if len(set(field.levels)) < len(field.levels) or (field.kind == YES_NO and len(field.levels) != 2):
        raise ValueError(f"the levels of column {field.name!r} are repeated or do not fit its kind")
    return field
