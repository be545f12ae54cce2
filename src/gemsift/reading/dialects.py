"""Find the separator of a delimited file, or that it has none, from its first rows."""

from dataclasses import dataclass
from itertools import islice

from gemsift.reading.headers import HEAD_ROWS, Header, Row, filled, find_header, is_value
from gemsift.reading.limits import MAX_COLUMNS, check_shape
from gemsift.reading.ragged import rejoin_prose
from gemsift.reading.splitting import NO_SEPARATOR, RawRow, split_rows

_SEPARATORS = (b"\t", b";", b",", b"|")  # Ties go to the earlier: it is less likely to be part of a value.
_REGULAR = 0.9  # With no sure header, this share of rows must fit it: prose has commas too, but unevenly.
_MOSTLY = 0.5  # Enough when the first line reads as a header and its separators are not punctuation.


@dataclass(frozen=True)
class Dialect:
    """The first rows as one separator splits them."""

    separator: bytes
    head: list[RawRow]
    header: Header

    @property
    def first(self) -> RawRow:
        """The header, or the first record when there is none."""
        return self.head[self.header.index]

    @property
    def body(self) -> list[Row]:
        return [row.cells for row in self.head[self.header.index + 1 :] if filled(row.cells)]

    @property
    def spaced(self) -> bool:
        """Whether a space follows each separator."""
        rest = [cell for cell in self.first.cells[1:] if cell]
        return bool(rest) and all(cell.startswith(" ") for cell in rest)

    @property
    def fit(self) -> float:
        """The share of rows that are as wide as the first."""
        width, body = len(self.first.cells), self.body
        if self.separator != b"\t" and not self.spaced:
            body = [rejoin_prose(row, self.separator.decode()) if len(row) > width else row for row in body]
        fitting = sum(len(row) >= width and not filled(row[width:]) for row in body)
        return fitting / len(body) if body else 1.0

    @property
    def has_values(self) -> bool:
        """Whether some column is numbers or dates throughout."""
        columns = zip(self.first.cells, *self.body, strict=False)
        return any(all(cell and is_value(cell) for cell in column) for column in columns)


def find_dialect(data: bytes, source: str) -> Dialect:
    """The separator that makes the most regular table, or `NO_SEPARATOR` for one column."""
    tried = [try_separator(data, separator) for separator in _SEPARATORS if separator in data]
    tables = [dialect for dialect in tried if dialect and _is_table(dialect)]
    best = max(tables, key=lambda d: (d.header.certain, round(d.fit, 1), len(d.first.cells)), default=None)
    best = best or try_separator(data, NO_SEPARATOR) or _untitled_column(data)
    check_shape(1, len(best.first.cells), source)
    return best


def try_separator(data: bytes, separator: bytes) -> Dialect | None:
    """None when the first rows hold nothing but separators."""
    head = list(islice(split_rows(data, separator), HEAD_ROWS))
    if not any(filled(row.cells) for row in head):
        return None
    return Dialect(separator, head, find_header([row.cells[:MAX_COLUMNS] for row in head]))


def _untitled_column(data: bytes) -> Dialect:
    head = list(islice(split_rows(data, NO_SEPARATOR), 1))
    return Dialect(NO_SEPARATOR, head, Header(0, certain=False, hints=0, doubts=1))


def _is_table(dialect: Dialect) -> bool:
    header, fit = dialect.header, dialect.fit
    if len(dialect.first.cells) == 1:
        return False
    if dialect.spaced and dialect.separator != b"\t":
        # "Hello, world" is how prose looks, so it takes more than even rows.
        sure = header.certain and not header.doubts
        return (sure and fit >= _MOSTLY) or (fit >= _REGULAR and (header.certain or dialect.has_values))
    if header.certain:
        return header.index == 0 or fit >= _MOSTLY or not header.doubts
    if header.index == 0 and (header.present or dialect.has_values or dialect.separator == b"\t"):
        return fit >= _MOSTLY or dialect.has_values
    return fit >= _REGULAR


def is_surely_table(dialect: Dialect) -> bool:
    """Whether content that came with no format's name is a table, and not one text a line."""
    if dialect.separator == NO_SEPARATOR:
        return dialect.header.certain and dialect.header.index == 0
    if dialect.header.certain:
        return dialect.fit >= _MOSTLY
    if dialect.fit < _REGULAR or not dialect.body:
        return False
    return dialect.separator == b"\t" or dialect.has_values or dialect.header.hints > dialect.header.doubts
