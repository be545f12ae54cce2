"""A table's column as a kind of measurement, and its cells as numbers."""

from dataclasses import dataclass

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
    """

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    prefix: str = ""
    suffix: str = ""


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
