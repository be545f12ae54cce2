"""CSV and TSV as people save them, and files of one text a line."""

import re
from itertools import islice

import polars as pl

from gemsift.reading.dialects import Dialect, find_dialect, is_surely_table, try_separator
from gemsift.reading.headers import header_notes, name_columns, record_rows
from gemsift.reading.limits import check_shape
from gemsift.reading.ragged import fit_rows
from gemsift.reading.records import Records, make_records
from gemsift.reading.splitting import split_regular, split_rows

_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t ]*\n', re.IGNORECASE)
_BLANK_LINES = re.compile(rb"(?:[ \t]*+\n)*+")
_CONTENT = re.compile(rb"[^\s,;|]")
_MAX_STRAY_QUOTES = 3  # More cells than this that span lines are the file's habit, and no accident.


def read_lines(data: bytes, source: str) -> Records:
    """Every line is a record, so that row numbers are line numbers. Blank lines at the end are not."""
    lines = data.decode().split("\n")
    while lines and not lines[-1].strip():
        lines.pop()
    columns = [pl.Series("text", [line or None for line in lines], pl.String)] if lines else []
    return make_records(pl.DataFrame(columns), source)


def read_delimited(data: bytes, source: str, *, or_lines: bool = False) -> Records:
    """Read a table. With `or_lines`, content that is not clearly a table is one text a line."""
    declared = _SEPARATOR_LINE.match(data)
    blank = _BLANK_LINES.match(data, declared.end() if declared else 0)
    start = blank.end() if blank else 0
    content = data[start:] if data.endswith(b"\n") else data[start:] + b"\n"
    if not _CONTENT.search(content):
        return make_records(pl.DataFrame(), source)
    dialect = (declared and try_separator(content, declared[1])) or find_dialect(content, source)
    if or_lines and not declared and not is_surely_table(dialect):
        return read_lines(data, source)
    first_line = data.count(b"\n", 0, start) + dialect.first.line
    return _read_table(content[dialect.first.offset :], dialect, first_line, source)


def _read_table(data: bytes, dialect: Dialect, first_line: int, source: str) -> Records:
    has_header = dialect.header.present
    body = _split(data, dialect, first_line, source)
    notes = [
        *header_notes([row.cells for row in dialect.head], dialect.header, source),
        *body.notes,
        *_stray_quote_notes(body.table, dialect, first_line + has_header, source),
    ]
    table = body.table.select(pl.all().str.strip_prefix(" ")) if dialect.spaced else body.table
    table = name_columns(table, dialect.first.cells if has_header else None)
    if not table.width:
        return make_records(table, source)
    keep = record_rows(table)
    table = pl.DataFrame([column.set(column == "", None) for column in table.filter(keep)])
    return make_records(table, source, problems=body.problems.filter(keep), notes=notes)


def _split(data: bytes, dialect: Dialect, first_line: int, source: str) -> Records:
    """The rows below the header, blank ones included."""
    width, skip = len(dialect.first.cells), int(dialect.header.present)
    check_shape(data.count(b"\n") if width > 1 else 1, width, source)
    table = split_regular(data, dialect.separator, width)
    if table is not None:
        return make_records(table.slice(skip), source)
    rows = islice(split_rows(data, dialect.separator, first_line), skip, None)
    return fit_rows(rows, width, dialect.separator.decode(), source)


def _stray_quote_notes(table: pl.DataFrame, dialect: Dialect, first_line: int, source: str) -> list[str]:
    """Two stray quotes can enclose whole rows and still be valid CSV, so all one can do is point at them."""
    separator = dialect.separator.decode()
    spans = pl.any_horizontal(pl.all().str.contains("\n", literal=True))
    spanning = table.select(spans).to_series().arg_true()
    if len(spanning) > _MAX_STRAY_QUOTES:
        return []
    notes = []
    for at in spanning:
        lines = separator.join(cell or "" for cell in table.row(at)).split("\n")
        if all(line.count(separator) - line.count(separator + " ") >= table.width - 1 for line in lines):
            start = first_line + at
            notes.append(
                f"In {source}, a quote opens on line {start} and closes on line {start + len(lines) - 1}, "
                "so those lines are one record. If they are separate records, remove the quotes."
            )
        first_line += len(lines) - 1
    return notes
