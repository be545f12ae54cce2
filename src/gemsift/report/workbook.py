"""A result as an Excel workbook."""

import re
import tempfile
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from gemsift.compute.progress import Meter
from gemsift.compute.spool import SLICE_BYTES, spool_folder
from gemsift.results.contrasts import Breakdown, Timeline
from gemsift.results.grouping import Grouping
from gemsift.results.segments import Segmentation

# Excel's limits. It counts a cell's length in UTF-16, where a character may take two places.
_ROWS, _COLUMNS, _CELL, _NAME = 1_048_575, 16_384, 32_767, 31
# At most 15 digits, which Excel keeps, and no leading zero or plus, as a code or a telephone number has.
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"
_DIGITS = 15
_SHARES = frozenset({"share", "share of value", "share of group", "share low", "share high"})


def as_workbook(grouping: Grouping | Segmentation) -> bytes:
    """Text is never taken for a formula or a link. The same result gives the same bytes."""
    return b"".join(workbook_pieces(grouping))


def workbook_pieces(grouping: Grouping | Segmentation) -> Iterator[bytes]:
    """`as_workbook`, made a row at a time in a private temporary folder."""
    with tempfile.TemporaryDirectory(dir=spool_folder(), ignore_cleanup_errors=True) as folder:
        path, taken = Path(folder) / "book", {"history"}
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": datetime(2000, 1, 1)})
        for name, table, is_input in _tables(grouping):
            columns = [part for own in table for part in _fitted(_typed(own, is_input))]
            for left in range(0, len(columns), _COLUMNS):
                for top in range(0, max(table.height, 1), _ROWS):
                    block = [own.slice(top, _ROWS) for own in columns[left : left + _COLUMNS]]
                    _write(book, _sheet_name(name, taken), block, is_input)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as stream:
            yield from iter(partial(stream.read, SLICE_BYTES), b"")


def _tables(grouping: Grouping | Segmentation) -> Iterator[tuple[str, pl.DataFrame, bool]]:
    """Each with its name, and whether it holds the input's own cells."""
    found, names = grouping.review.contrasts, {own.group: own.name for own in grouping.groups}
    said = [("description", own.sentence) for own in found.headlines if not own.tested]
    said += [("change of mix" if own.kind == "mix" else "trend", own.sentence) for own in found.trends]
    said = [("finding", own.sentence) for own in found.findings] + said
    said += [("limit", own) for own in found.limits] + [("note", own) for own in grouping.notes]
    yield "Findings", _frame(said, "kind", "sentence"), False
    groups = [
        (own.group, own.name, own.size, own.size / grouping.run.grouped, own.stability, ", ".join(own.terms))
        for own in grouping.groups
    ]
    yield "Groups", _frame(groups, "group", "name", "records", "share", "stability", "terms"), False
    yield "Assignments", grouping.assignments, True
    if isinstance(grouping, Grouping) and grouping.sentences is not None:
        yield "Sentences", grouping.sentences, True
    for own in found.breakdowns:
        if own.levels:
            yield f"By {own.column}", _cells(own, names), False
        if own.mean:
            yield f"Mean {own.column}", _means(own, names), False
    for timeline in found.timelines:
        if timeline.series:
            yield f"Over {timeline.column}", _series(timeline, names), False


def _frame(rows: list[Any], *names: str) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=names, orient="row", infer_schema_length=None)


def _standing(thin: bool, stands: int) -> str | None:
    return {1: "above", -1: "below"}.get(stands, "too few" if thin else None)


def _cells(table: Breakdown, names: dict[int, str]) -> pl.DataFrame:
    rows = [
        (
            line.group,
            names[line.group],
            level.name,
            own.count,
            level.overall.count,
            own.share,
            own.share_low,
            own.share_high,
            own.rate,
            _standing(own.thin, own.stands),
        )
        for line in table.lines
        for level, own in zip(table.levels, line.cells, strict=True)
    ]
    shares = "share of value", "share low", "share high", "share of group"
    return _frame(rows, "group", "name", "value", "records", "records with value", *shares, "standing")


def _means(table: Breakdown, names: dict[int, str]) -> pl.DataFrame:
    rows = [
        (
            line.group,
            names[line.group],
            own.rows,
            own.value,
            own.low,
            own.high,
            _standing(own.thin, line.stands),
        )
        for line in table.lines
        if (own := line.mean)
    ]
    return _frame(rows, "group", "name", "records", "mean", "low", "high", "standing")


def _series(timeline: Timeline, names: dict[int, str]) -> pl.DataFrame:
    rows = [
        (
            series.group,
            names.get(series.group or 0, series.measure),
            series.verdict,
            period.start,
            own.count,
            own.rows,
            own.value,
            own.low,
            own.high,
        )
        for series in timeline.series
        for period, own in zip(timeline.periods, series.points, strict=True)
    ]
    return _frame(
        rows, "group", "series", "verdict", timeline.unit, "count", "records", "value", "low", "high"
    )


def _typed(column: pl.Series, is_input: bool) -> pl.Series:
    """Numbers if Excel can hold every cell as one, else text."""
    if column.dtype.is_float() and not column.is_infinite().any():
        return column.fill_nan(None).cast(pl.String).cast(pl.Float64)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(
            column.name, [None if own is None else str(own) for own in column.to_list()], pl.String
        )
    text = column.cast(pl.String)
    text = text.set(text == "", None)
    if column.dtype.is_numeric() or (is_input and column.name not in ("group_name", "other_groups", "text")):
        plain = text.str.contains(_PLAIN_NUMBER) & (text.str.len_chars() <= _DIGITS)
        if plain.all():
            return text.cast(pl.Float64)
    return text


def _fitted(column: pl.Series) -> Iterator[pl.Series]:
    """A text too long for its cell runs on in further columns."""
    if column.dtype != pl.String or not (column.str.len_bytes() > _CELL).any():
        yield column
        return
    step, longest = _CELL // 2, max(column.str.len_chars().drop_nulls())
    for part, start in enumerate(range(0, longest, step), 1):
        name = column.name if part == 1 else f"{column.name} (part {part})"
        yield column.str.slice(start, step).replace("", None).alias(name)


def _sheet_name(wanted: str, taken: set[str]) -> str:
    plain = re.sub(r"[\[\]:*?/\\'\x00-\x1f\U00010000-\U0010ffff]", " ", wanted)
    name, number = plain[:_NAME].strip(), 1
    while name.lower() in taken:
        number += 1
        name = f"{plain[: _NAME - len(str(number)) - 1]} {number}"
    taken.add(name.lower())
    return name


def _write(book: Any, name: str, columns: list[pl.Series], is_input: bool) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    share, wrapped = book.add_format({"num_format": "0.0%"}), book.add_format({"text_wrap": True})
    for at, column in enumerate(columns):
        is_text = column.dtype == pl.String
        lengths: list[int] = column.head(200).str.len_chars().drop_nulls().to_list() if is_text else []
        width = max(len(column.name) + 4, 9, *(length + 2 for length in lengths))
        look = None if is_input else share if column.name in _SHARES else wrapped if is_text else None
        sheet.set_column(at, at, min(width, 60 if is_input else 110), look)
    for at, column in enumerate(columns):
        _write_text(sheet, 0, at, column.name, bold)
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    meter = Meter(f"Writing the sheet {name}", table.height)
    for row, values in enumerate(table.iter_rows(), 1):
        for at, value in enumerate(values):
            if isinstance(value, str):
                _write_text(sheet, row, at, value)
            elif value is not None:
                sheet.write_number(row, at, value)
        meter.reach(row)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(columns[0]), len(columns) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    # XlsxWriter takes a string of this form for its own markup, and would not escape it.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, look)
