"""Split delimited UTF-8 into cells: by Polars where it is regular, and row by row where it is not."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from gemsift.reading.streams import count_of

NO_SEPARATOR = b"\0"  # Decoding removes NULs, so this splits nothing.
_QUOTE, _NEWLINE = ord('"'), ord("\n")


class RawRow(NamedTuple):
    line: int
    offset: int
    cells: list[str | None]  # None for an empty cell, "" for a quoted empty one.


def split_rows(data: bytes, separator: bytes, line: int = 1) -> Iterator[RawRow]:
    """Split data that ends in a line break. A quote that does not enclose a whole cell is plain text.

    So a stray quote cannot swallow the rows after it, as it does in `csv` and Polars. The time is linear:
    a failed search for the closing quote stops at the next quote that could open a cell.
    """
    mark = re.escape(separator)
    cell = re.compile(rb'(?: *+"([^"]*+(?:""[^"]*+)*+)" *+|([^%b\n]*+))([%b\n])' % (mark, mark))
    position = 0
    while position < len(data):
        start, end = position, data.index(b"\n", position)
        if data.find(b'"', start, end) < 0:
            cells = [text or None for text in data[start:end].decode().split(separator.decode())]
            position = end + 1
        else:
            cells, position = _split_quoted(data, start, cell)
        yield RawRow(line, start, cells)
        line += data.count(b"\n", start, position)


def _split_quoted(data: bytes, start: int, cell: re.Pattern[bytes]) -> tuple[list[str | None], int]:
    cells: list[str | None] = []
    for match in cell.finditer(data, start):
        quoted, bare, end = match.groups()
        cells.append(bare.decode() or None if quoted is None else quoted.replace(b'""', b'"').decode())
        if end == b"\n":
            break
    return cells, match.end()


def last_row_end(data: bytes) -> int:
    """Where the last line ends that leaves no quote open, if the quotes are sound; or else the end."""
    content = np.frombuffer(data, np.uint8)
    if b'"' not in data or np.count_nonzero(is_quote := content == _QUOTE) % 2 == 0:
        return len(data)
    ends = np.flatnonzero(content == _NEWLINE)
    closed = ends[np.searchsorted(np.flatnonzero(is_quote), ends) % 2 == 0]
    return int(closed[-1]) + 1 if len(closed) else len(data)


def is_unfinished(data: bytes, separator: bytes) -> bool:
    """Whether the first row has a quoted cell that is still open at the end."""
    mark, opened = re.escape(separator), rb' *+"[^"]*+(?:""[^"]*+)*+'
    row = rb'(?:(?:%b" *+|(?! *")[^%b\n]*+)%b)*+%b\Z' % (opened, mark, mark, opened)
    return re.match(row, data) is not None


def split_regular(data: bytes, separator: bytes, width: int) -> pl.DataFrame | None:
    """Every row's cells, or None unless all rows have `width` cells and sound quotes.

    The check comes first because Polars pads short rows and drops misplaced quotes without a word.
    """
    content = np.frombuffer(data, np.uint8)
    if b'"' not in data and count_of(data, separator) == count_of(data, b"\n") * (width - 1):
        # For one row to be short, another would have to be long, and that Polars does refuse.
        with suppress(pl.exceptions.ComputeError):
            return _parse(data, separator, width, quote=None)
    wanted = content == _QUOTE
    wanted |= content == _NEWLINE
    wanted |= content == separator[0]
    positions = np.flatnonzero(wanted)
    is_quote = content[positions] == _QUOTE
    if separator == b"\t" and width > 1 and _rows_are_even(content, positions[~is_quote], width):
        # Every line is a whole row, so its quotes are the writer's own and join nothing.
        return _unquoted(_parse(data, separator, width, quote=None))
    outside = ~(is_quote | np.logical_xor.accumulate(is_quote))
    if _quotes_are_sound(content, positions[is_quote], separator) and _rows_are_even(
        content, positions[outside], width
    ):
        return _parse(data, separator, width, quote='"')
    return None


def _quotes_are_sound(content: np.ndarray, quotes: np.ndarray, separator: bytes) -> bool:
    # Position -1 is the final line break, which serves for a quote at the very start.
    neighbours = np.concatenate([content[quotes[::2] - 1], content[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(np.isin(neighbours, [_QUOTE, _NEWLINE, separator[0]]).all())


def _rows_are_even(content: np.ndarray, boundaries: np.ndarray, width: int) -> bool:
    ends = np.flatnonzero(content[boundaries] == _NEWLINE)
    is_empty = content[boundaries[ends] - 1] == _NEWLINE
    return bool(((np.diff(ends, prepend=-1) == width) | is_empty).all())


def _parse(data: bytes, separator: bytes, width: int, quote: str | None) -> pl.DataFrame:
    # A made-up header, as Polars would take data that starts with `x^` for a zlib stream.
    header = separator.join(b"c%d" % at for at in range(width)) + b"\n"
    return pl.read_csv(header + data, separator=separator.decode(), quote_char=quote, infer_schema=False)


def _unquoted(table: pl.DataFrame) -> pl.DataFrame:
    cell = pl.all()
    inner = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return table.select(pl.when(cell.str.contains(r'^"(?:[^"]|"")*"$')).then(inner).otherwise(cell))
