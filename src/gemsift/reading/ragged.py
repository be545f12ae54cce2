"""Fit rows with too many or too few cells to the header, and say which ones could not be fitted."""

import re

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.headers import Row, filled, record_rows
from gemsift.reading.limits import check_shape
from gemsift.reading.records import Records, make_records
from gemsift.reading.splitting import RawRow
from gemsift.reading.wording import counted

_MAX_OVERFULL = 0.1  # Beyond this share the header or the export is at fault, and not the odd row.
_KEYED = 0.95  # When this share of rows start with an id or a date, a row that does not is a fragment.
_DIGIT = re.compile(r"\d")


class RowFitter:
    """Takes a file's rows in runs. What is wrong with a row can depend on all the others, so it says last.

    Attributes:
        spanning: Whether the rows took more lines than one each.
    """

    def __init__(self, width: int, separator: str, source: str) -> None:
        self._width, self._separator, self._source = width, separator, source
        self._rows, self.spanning = 0, False
        self._rejoined: list[int] = []
        self._padded: list[int] = []
        # Each row's place and line; for the overfull, also its number of cells.
        self._fragments: list[tuple[int, int]] = []
        self._overfull: list[tuple[int, int, int]] = []

    def regular(self, table: pl.DataFrame, lines: int) -> pl.DataFrame:
        """Count rows that fit as they are."""
        self._count(table.height, lines)
        return table

    def fit(self, rows: list[RawRow], lines: int) -> pl.DataFrame:
        """A table of `width` columns with one row for each raw row. No cell's content is lost."""
        width = self._width
        for at, (line, _, cells) in enumerate(rows, self._count(len(rows), lines)):
            if len(cells) < width and filled(cells):
                self._padded.append(line)
                self._fragments += [] if _DIGIT.search(cells[0] or "") else [(at, line)]
            if filled(cells[width:]):
                self._shorten(cells, at, line)
            cells[:] = cells[:width] + [None] * (width - len(cells))
        return pl.DataFrame(
            [pl.Series(f"c{at}", [row.cells[at] for row in rows], pl.String) for at in range(width)]
        )

    def _count(self, rows: int, lines: int) -> int:
        """The rows before these."""
        self._rows += rows
        self.spanning |= lines > rows
        check_shape(self._rows, self._width, self._source)
        return self._rows - rows

    def _shorten(self, cells: list[str | None], at: int, line: int) -> None:
        joined, width = rejoin_prose(cells, self._separator), self._width
        if len(joined) >= width and not filled(joined[width:]):
            self._rejoined.append(line)
            cells[:] = joined
        else:
            self._overfull.append((at, line, len(cells)))
            cells[width - 1 :] = [self._separator.join(cell or "" for cell in cells[width - 1 :])]

    def records(self, table: pl.DataFrame) -> Records:
        """All the runs, which `table` joins, with their problems and notes."""
        width, source, separator = self._width, self._source, self._separator
        if len(self._overfull) > _MAX_OVERFULL * self._rows:
            _, line, cells = self._overfull[0]
            raise InputError(
                f"{source}, line {line}: {cells} cells where {width} were expected "
                f"({counted(len(self._overfull), 'row')} like this). Put double quotes around each cell "
                f"that holds {separator!r}, or add the missing column names to the header."
            )
        found = {
            at: f"line {line} has {cells} cells where {width} were expected"
            for at, line, cells in self._overfull
        }
        if self._fragments and self._is_keyed(table):
            found |= {
                at: f"line {line} is not a whole row; it may continue the line above"
                for at, line in self._fragments
            }
        problems = pl.Series(dtype=pl.String).clear(self._rows)
        if found:
            problems.scatter(list(found), list(found.values()))
        notes = [
            *_note(
                self._rejoined, source, f"had an unquoted {separator!r} inside a text, which was kept whole"
            ),
            *_note(self._padded, source, "had too few cells; the last columns were left empty"),
        ]
        return make_records(table, source, problems=problems, notes=notes)

    def _is_keyed(self, table: pl.DataFrame) -> bool:
        """Whether nearly all the whole rows have a digit in their first cell."""
        whole = int(record_rows(table).sum()) - len(self._padded)
        digits = int(table.to_series().str.contains(_DIGIT.pattern).sum())
        return whole > 0 and digits - len(self._padded) + len(self._fragments) >= _KEYED * whole


def rejoin_prose(cells: Row, separator: str) -> list[str | None]:
    """Undo the splits at separators that a space follows, since those are punctuation."""
    runs: list[list[str]] = []
    for cell in cells:
        if runs and cell and cell.startswith(" "):
            runs[-1].append(cell)
        else:
            runs.append([cell or ""])
    return [separator.join(run) or None for run in runs]


def _note(lines: list[int], source: str, what: str) -> list[str]:
    return [f"In {source}, {counted(len(lines), 'row')} (first on line {lines[0]}) {what}."] if lines else []
