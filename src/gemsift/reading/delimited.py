"""CSV and TSV as people save them, and files of one text a line."""

import re
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain
from operator import or_

import polars as pl

from gemsift.compute.blocks import map_items, map_lazily
from gemsift.compute.spool import rewritten, spooled
from gemsift.reading.dialects import Dialect, find_dialect, is_surely_table, try_separator
from gemsift.reading.headers import header_notes, is_blank, name_columns, record_rows
from gemsift.reading.limits import MAX_CHARACTERS, check_shape
from gemsift.reading.ragged import RowFitter
from gemsift.reading.records import Records, make_records
from gemsift.reading.splitting import is_unfinished, last_row_end, split_regular, split_rows
from gemsift.reading.streams import count_of, with_next

_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t ]*\n', re.IGNORECASE)
_BLANK_LINES = re.compile(rb"(?:[ \t]*+\n)*+")
_CONTENT = re.compile(rb"[^\s,;|]")
_MAX_STRAY_QUOTES = 3  # More cells than this that span lines are the file's habit, and no accident.


def read_lines(chunks: Iterable[bytes], source: str) -> Records:
    """Every line is a record, so that row numbers are line numbers. Blank lines at the end are not."""

    def runs() -> Iterator[pl.DataFrame]:
        rows = 0
        for data in chain(chunks, [b""]):
            lines = data.decode().removesuffix("\n").split("\n")
            check_shape(rows := rows + len(lines), 1, source)
            yield pl.Series("text", [line or None for line in lines], pl.String).to_frame()

    table = spooled(runs())
    written = (~is_blank(table["text"])).arg_true()
    return make_records(table.head(written[-1] + 1) if len(written) else pl.DataFrame(), source)


def read_delimited(content: bytes | Iterable[bytes], source: str, *, or_lines: bool = False) -> Records:
    """Read a table, whole or in chunks of whole lines, of which the first two settle its dialect.

    With `or_lines`, content that is not clearly a table is one text a line.
    """
    chunks = iter([content] if isinstance(content, bytes) else content)
    data = next(chunks, b"") + next(chunks, b"")
    declared = _SEPARATOR_LINE.match(data)
    blank = _BLANK_LINES.match(data, declared.end() if declared else 0)
    start = blank.end() if blank else 0
    head = _ended(data[start:])
    if not _CONTENT.search(head):
        return make_records(pl.DataFrame(), source)
    dialect = (declared and try_separator(head, declared[1])) or find_dialect(head, source)
    if or_lines and not declared and not is_surely_table(dialect):
        return read_lines(chain([data], chunks), source)
    first_line = data.count(b"\n", 0, start) + dialect.first.line
    body = chain([head[dialect.first.offset :]], map(_ended, chunks))
    del data, head
    return _read_table(body, dialect, first_line, source)


def _ended(data: bytes) -> bytes:
    return data if data.endswith(b"\n") else data + b"\n"


def _read_table(chunks: Iterable[bytes], dialect: Dialect, first_line: int, source: str) -> Records:
    has_header = dialect.header.present
    fitter = RowFitter(len(dialect.first.cells), dialect.separator.decode(), source)
    body = fitter.records(spooled(_split(chunks, dialect, first_line, fitter, source)))
    notes = [
        *header_notes([row.cells for row in dialect.head], dialect.header, source),
        *body.notes,
        *(
            _stray_quote_notes(body.table, dialect, first_line + has_header, source)
            if fitter.spanning
            else ()
        ),
    ]
    table = body.table
    if dialect.spaced:
        table = rewritten(table, lambda rows: rows.select(pl.all().str.strip_prefix(" ")))
    table = name_columns(table, dialect.first.cells if has_header else None)
    if not table.width:
        return make_records(table, source)
    keep = record_rows(table)
    if not keep.all() or any(map_items(lambda column: (column == "").any(), table)):
        table = rewritten(pl.DataFrame([keep.alias(""), *table]), _tidied)
    return make_records(table, source, problems=body.problems.filter(keep), notes=notes)


def _tidied(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that the first column flags, without it, and with null for an empty cell."""
    keep, *columns = rows
    return pl.DataFrame([column.set(column == "", None).filter(keep) for column in columns])


def _split(
    chunks: Iterable[bytes], dialect: Dialect, line: int, fitter: RowFitter, source: str
) -> Iterator[pl.DataFrame]:
    """The rows below the header in runs, blank ones included. A quoted cell may run into the next chunk.

    Most chunks begin and end with a row, so threads split each on its own beforehand.
    """
    width, skip = len(dialect.first.cells), int(dialect.header.present)

    def regular(data: bytes) -> tuple[pl.DataFrame | None, int]:
        lines = count_of(data, b"\n")
        check_shape(lines if width > 1 else 1, width, source)
        return split_regular(data, dialect.separator, width), lines

    left, taken = b"", 0
    for chunk, following, alone in map_lazily(lambda pair: (*pair, regular(pair[0])), with_next(chunks)):
        data = left + chunk[taken:]
        if not data or (following and len(data) < MAX_CHARACTERS and is_unfinished(data, dialect.separator)):
            left, taken = data, 0
            continue
        end = last_row_end(data) if following else len(data)
        table, lines = regular(data[:end]) if left or taken or end < len(data) else alone
        if table is not None:
            yield fitter.regular(table.slice(skip), lines - skip)
        else:
            both, rows = data + following, []
            for row in split_rows(both, dialect.separator, line):
                if (end := row.offset) >= len(data):
                    break
                rows.append(row)
            else:
                end = len(both)
            lines = both.count(b"\n", 0, end)
            yield fitter.fit(rows[skip:], lines - skip)
        left, taken, line, skip = data[end:], max(0, end - len(data)), line + lines, 0


def _stray_quote_notes(table: pl.DataFrame, dialect: Dialect, first_line: int, source: str) -> list[str]:
    """Two stray quotes can enclose whole rows and still be valid CSV, so all one can do is point at them."""
    separator = dialect.separator.decode()
    spanning = reduce(or_, (own.str.contains("\n", literal=True) for own in table)).arg_true()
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
