"""A table read as one document: a paragraph for each row, and a heading for each sheet."""

from collections.abc import Iterator

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.documents.outline import Block, Document, UnreadableError, compose, table_row
from gemsift.reading.formats import is_workbook, read_content
from gemsift.reading.workbooks import sheets_as_text


def read(data: bytes, name: str) -> Document:
    try:
        table = read_content(data, name).table  # This checks a workbook's size too.
    except InputError as error:
        raise UnreadableError(str(error).removeprefix(name).strip(" ,:.")) from error
    if not is_workbook(data, name):
        named = not table.columns or table.columns[0] != "column_1"
        blocks = [table_row(table.columns if named else ()), *_rows(table)]
    else:
        import fastexcel

        sheets = sheets_as_text(fastexcel.read_excel(data))
        blocks = [block for sheet, cells in sheets.items() for block in ((1, sheet), *_rows(cells))]
    document = compose(blocks)
    return Document(None, document.text, document.levels)  # Neither a header nor "Sheet1" is a title.


def _rows(table: pl.DataFrame) -> Iterator[Block]:
    return (table_row(str(cell) for cell in row if cell is not None) for row in table.iter_rows())
