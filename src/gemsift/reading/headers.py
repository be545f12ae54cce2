"""Find the header among the first rows of a CSV file or a sheet, and tidy the rows below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from gemsift.reading.missing import MISSING
from gemsift.reading.names import ROW_LABEL, is_common_header, unique_names
from gemsift.reading.wording import counted, excerpt

type Row = Sequence[str | None]

HEAD_ROWS = 60  # Room for a long preamble, and enough rows below it to show what each column holds.
_MAX_PREAMBLE_ROWS = 20  # Export details seldom run past a dozen lines.
_LABEL_WORDS, _LABEL_BYTES = 3, 30  # Past these a cell reads as a phrase. Bytes are fair to Chinese.
_MOST = 0.8  # The share of cells that makes a column "numbers", leaving room for a few "n/a".
_VALUE = re.compile(r"[^\w\s]{0,2}\d[\d\s.,:/+%TZeE-]*|\d{1,2}[ -]\w{3,9}[ -]\d{2,4}")
_RUN_START = re.compile(r"0|(?:19|20)\d\d")


@dataclass(frozen=True)
class Header:
    """Where the table starts, and the evidence that its first row names the columns."""

    index: int
    certain: bool  # A usual column name, or a word above a column of numbers.
    hints: int  # Short labels above columns of phrases.
    doubts: int  # Cells that look like those below them.

    @property
    def present(self) -> bool:
        return self.certain or self.hints >= self.doubts


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a time."""
    return _VALUE.fullmatch(cell.strip()) is not None


def holds_values(cells: Sequence[str]) -> bool:
    return bool(cells) and sum(map(is_value, cells)) >= _MOST * len(cells)


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and not cell.isspace()]


def find_header(rows: Sequence[Row]) -> Header:
    """The first filled row, unless a header further down shows it to be a title. Needs a filled row."""
    used = [at for at, row in enumerate(rows) if filled(row)]
    best = _judge(rows, used[0])
    for at in used[1:-1][:_MAX_PREAMBLE_ROWS]:
        if _could_precede(rows, at):
            header = _judge(rows, at)
            if not header.doubts and (header.certain or _follows_title(rows, header, best)):
                best = header
    return best


def _could_precede(rows: Sequence[Row], header: int) -> bool:
    """Whether all that is above a row could be a title or export details."""
    names = filled(rows[header])
    above = [cells for row in rows[:header] if (cells := filled(row))]
    if all(len(cells) < len(names) for cells in above):
        return True
    if len(names) == 1:  # Width tells nothing here, so only a lone title or comment lines count.
        is_title = len(above) == len(above[0]) == 1 and not is_common_header(above[0][0])
        return is_title or all(cells[0].startswith("#") for cells in above)
    # Lines such as `Exported,2024-05-01` are as wide as a table of two columns, but a gap sets them off.
    return all(len(cells) <= 2 for cells in above) and names not in above and not filled(rows[header - 1])


def _follows_title(rows: Sequence[Row], header: Header, first: Header) -> bool:
    """Whether a plausible header has only lone cells above it, in its first column."""
    names = rows[header.index]
    start = next(at for at, cell in enumerate(names) if filled([cell]))
    lone = all(not filled(row[start + 1 :]) for row in rows[: header.index])
    return lone and not first.certain and len(filled(names)) > 1


def _judge(rows: Sequence[Row], index: int) -> Header:
    certain, hints, questions, doubts = False, 0, 0, 0
    body = rows[index + 1 :]
    if any(map(is_common_header, filled(rows[index]))):
        body = [row for row in body if row != rows[index]]  # Files joined end to end repeat their header.
    if _is_numbering(rows[index], body) or _has_blank_corner(rows[index], body):
        return Header(index, certain=True, hints=0, doubts=0)
    for at, raw in enumerate(rows[index]):
        cell = (raw or "").strip()
        if not cell or cell.casefold() in MISSING:
            continue
        below = filled([row[at] for row in body if at < len(row)])
        if holds_values(below):
            doubts += is_value(cell)
            certain |= not is_value(cell)
        elif cell in below:
            doubts += 1
        elif is_common_header(cell):
            certain = True
        elif _is_label(cell):
            hints += 2 * sum(map(_is_label, below)) < len(below)
        elif cell.endswith(("?", ":")) and below and not any(text.endswith(cell[-1]) for text in below):
            questions += 1  # A survey's, above its answers; or just a record that asks something.
        else:
            doubts += 1
    return Header(index, certain, hints + (questions if questions > doubts else 0), doubts)


def _is_numbering(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row numbers its columns, as 0, 1, 2 or by years, above values that are unlike that."""
    run = {at: cell.strip() for at, cell in enumerate(row) if cell and is_value(cell)}
    if len(run) < 2 or not _RUN_START.fullmatch(first := run[min(run)]):
        return False
    names = list(run.values())
    years = first != "0" and all(map(_RUN_START.fullmatch, names)) and names == sorted(set(names))
    if not years and names != [str(step) for step in range(len(run))]:
        return False
    below = filled([cells[at] for cells in body for at in run if at < len(cells)])
    # Whole numbers may well start at 0, 1, 2; years are told from other whole numbers by their look.
    alike = sum(cell.isdigit() if first == "0" else bool(_RUN_START.fullmatch(cell)) for cell in below)
    return 2 * alike < len(below)


def _has_blank_corner(row: Row, body: Sequence[Row]) -> bool:
    """Whether only its first cell is blank, above a different label in every row, as in a cross-table."""
    if len(row) < 3 or filled(row[:1]) or len(filled(row)) < len(row) - 1:
        return False
    firsts = [cells[0] for cells in body if filled(cells)]
    # Measurements and texts differ in every row too, and the first of them may just be missing.
    labels = {cell for cell in filled(firsts) if _is_label(cell) and (cell.isdigit() or not is_value(cell))}
    return len(labels) == len(firsts) > 1


def _is_label(cell: str) -> bool:
    short = len(cell.encode()) <= _LABEL_BYTES or (cell.isascii() and cell.isidentifier())
    return (
        short and len(cell.split()) <= _LABEL_WORDS and not cell.endswith((".", "!", "?", "。", "！", "？"))
    )


def header_notes(rows: Sequence[Row], header: Header, source: str) -> list[str]:
    notes = []
    if above := [cells for row in rows[: header.index] if (cells := filled(row))]:
        notes.append(
            f"Skipped {counted(len(above), 'line')} above the header of {source}, "
            f"starting {excerpt(' '.join(above[0]))}."
        )
    if not header.present:
        notes.append(
            f"{source} seems to have no header, so its first row is a record. "
            'If that row is a header, give a column a plain name such as "text".'
        )
    return notes


def name_columns(body: pl.DataFrame, names: Row | None) -> pl.DataFrame:
    """Name the columns, and drop those with neither a name nor a value, which stray separators leave."""
    names = names or [None] * body.width
    kept = [
        (name, column)
        for name, column in zip(names, body.iter_columns(), strict=True)
        if filled([name]) or not is_blank(column).all()
    ]
    wanted = [name for name, _ in kept]
    if len(kept) > 1 and not filled(wanted[:1]) and len(filled(wanted)) == len(kept) - 1:
        wanted[0] = ROW_LABEL
    final = ["text"] if wanted == [None] else unique_names(wanted)
    return pl.DataFrame([column.alias(name) for name, (_, column) in zip(final, kept, strict=True)])


def is_blank(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        # A comparison shows that a cell starts with a visible ASCII character, far sooner than a search.
        blank = ~((column >= "!") & (column < "\x7f")).fill_null(False)
        if blank.sum() > column.null_count():
            places = blank.arg_true()
            return blank.scatter(places, ~column.gather(places).str.contains(r"\S").fill_null(False))
        return blank
    return column.is_null()


def record_rows(table: pl.DataFrame) -> pl.Series:
    """Which rows are records. In a lone column an empty row is one, unless only empty rows follow."""
    if table.width == 1:
        column = table.to_series()
        written = ~is_blank(column)
        if column.dtype == pl.String:
            written |= column.eq_missing("")  # A quoted empty cell was written on purpose.
        return written.cum_sum(reverse=True) > 0
    keep = pl.repeat(False, table.height, eager=True)
    for column in table.iter_columns():
        keep |= ~is_blank(column)
        if keep.all():
            break
    return keep
