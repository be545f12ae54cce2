"""Excel workbooks: choose the sheet, find its header, and keep the cells' types."""

import io
import re
import zipfile
import zlib
from typing import TYPE_CHECKING

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.headers import (
    HEAD_ROWS,
    find_header,
    header_notes,
    is_blank,
    name_columns,
    record_rows,
)
from gemsift.reading.limits import check_bytes, check_shape
from gemsift.reading.records import Records, make_records
from gemsift.reading.wording import listed

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_DIMENSION = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_DIMENSION_WITHIN = 4096  # The tag follows the namespace declarations at the top of a sheet.
_EXACT_INTEGERS = 2**53


def read_workbook(data: bytes, source: str) -> Records:
    """Read the visible sheet that holds the most."""
    import fastexcel  # Only workbooks should pay for this import.

    try:
        _check_size(data, source)
        book = fastexcel.read_excel(data)
        sheets = sheets_as_text(book)
        if not sheets:
            return make_records(pl.DataFrame(), source)
        name = max(sheets, key=lambda name: _amount(sheets[name]))
        table, notes = _read_sheet(book, name, sheets.pop(name), source)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{source} is not a readable workbook: it may be damaged, locked with a password, or another "
            "kind of file. Save it again as .xlsx or CSV."
        ) from error
    if sheets:
        notes.append(
            f'Read sheet "{name}", the fullest in {source}, and not {listed(list(sheets))}. '
            "To use another, save it as a file of its own."
        )
    return make_records(table, source, notes=notes)


def _check_size(data: bytes, source: str) -> None:
    """The reader allocates a sheet's whole rectangle, so one far-off cell could exhaust memory."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), source)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    corner = _DIMENSION.search(sheet.read(_DIMENSION_WITHIN))
                if corner:
                    columns = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
                    check_shape(int(corner[2]), columns, source)


def sheets_as_text(book: ExcelReader) -> dict[str, pl.DataFrame]:
    """The sheets that hold anything; hidden ones only when there are no others."""
    visible, hidden = {}, {}
    for name in book.sheet_names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width and _amount(cells := pl.DataFrame(sheet)):
            if sheet.visible == "visible":
                visible[name] = cells
            else:
                hidden[name] = cells
    return visible or hidden


def _amount(cells: pl.DataFrame) -> int:
    """Characters, not cells, so that a sheet of comments beats a sheet of figures."""
    return sum(int(column.str.strip_chars().str.len_chars().sum()) for column in cells)


def _read_sheet(
    book: ExcelReader, name: str, cells: pl.DataFrame, source: str
) -> tuple[pl.DataFrame, list[str]]:
    top = pl.DataFrame([~is_blank(column) for column in cells]).max_horizontal().arg_true()[0]
    head = cells.slice(top, HEAD_ROWS).rows()
    header = find_header(head)
    start = top + header.index + header.present
    body = cells.slice(start)
    if body.height:
        body = _with_types(book, name, body, start)
    table = name_columns(body, head[header.index] if header.present else None)
    return table.filter(record_rows(table)), header_notes(head, header, source)


def _with_types(book: ExcelReader, name: str, texts: pl.DataFrame, start: int) -> pl.DataFrame:
    """Use the typed reading of each column, except where it loses cells, as it does with "NA"."""
    # Naming the empty columns' type keeps the library from printing a warning about each.
    empty: dict = {at: "string" for at, column in enumerate(texts) if column.null_count() == len(column)}
    sheet = book.load_sheet(name, header_row=None, skip_rows=start, schema_sample_rows=None, dtypes=empty)
    return pl.DataFrame(
        [
            _narrowed(typed) if typed.null_count() == text.null_count() else text
            for typed, text in zip(pl.DataFrame(sheet), texts, strict=True)
        ]
    )


def _narrowed(column: pl.Series) -> pl.Series:
    """Excel stores whole numbers as floats, and dates as midnights."""
    if column.dtype.is_float() and ((column == column.round()) & (column.abs() < _EXACT_INTEGERS)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime and (column == column.dt.truncate("1d")).all():
        return column.dt.date()
    return column
