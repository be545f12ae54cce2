"""Fit rows with too many or too few cells to the header, and say which ones could not be fitted."""

import re
from collections.abc import Iterable

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.headers import Row, filled
from gemsift.reading.limits import check_shape
from gemsift.reading.records import Records, make_records
from gemsift.reading.splitting import RawRow
from gemsift.reading.wording import counted

_MAX_OVERFULL = 0.1  # Beyond this share the header or the export is at fault, and not the odd row.
_KEYED = 0.95  # When this share of rows start with an id or a date, a row that does not is a fragment.
_DIGIT = re.compile(r"\d")


def fit_rows(raw_rows: Iterable[RawRow], width: int, separator: str, source: str) -> Records:
    """A table of `width` columns with one row for each raw row. No cell's content is lost."""
    rows = list(raw_rows)
    check_shape(len(rows), width, source)
    keyed = _starts_with_keys([row for row in rows if len(row.cells) >= width])
    problems: list[str | None] = [None] * len(rows)
    rejoined, padded, overfull = [], [], []
    for at, (line, _, cells) in enumerate(rows):
        if len(cells) < width and filled(cells):
            padded.append(line)
            if keyed and not _DIGIT.search(cells[0] or ""):
                problems[at] = f"line {line} is not a whole row; it may continue the line above"
        elif filled(cells[width:]):
            joined = rejoin_prose(cells, separator)
            if len(joined) >= width and not filled(joined[width:]):
                rejoined.append(line)
                cells[:] = joined
            else:
                overfull.append((line, len(cells)))
                problems[at] = f"line {line} has {len(cells)} cells where {width} were expected"
                cells[width - 1 :] = [separator.join(cell or "" for cell in cells[width - 1 :])]
        cells[:] = cells[:width] + [None] * (width - len(cells))
    if len(overfull) > _MAX_OVERFULL * len(rows):
        raise InputError(
            f"{source}, line {overfull[0][0]}: {overfull[0][1]} cells where {width} were expected "
            f"({counted(len(overfull), 'row')} like this). Put double quotes around each cell that holds "
            f"{separator!r}, or add the missing column names to the header."
        )
    columns = [pl.Series(f"c{at}", [row.cells[at] for row in rows], pl.String) for at in range(width)]
    notes = [
        *_note(rejoined, source, f"had an unquoted {separator!r} inside a text, which was kept whole"),
        *_note(padded, source, "had too few cells; the last columns were left empty"),
    ]
    return make_records(pl.DataFrame(columns), source, problems=problems, notes=notes)


def _starts_with_keys(rows: list[RawRow]) -> bool:
    return bool(rows) and sum(bool(_DIGIT.search(row.cells[0] or "")) for row in rows) >= _KEYED * len(rows)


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
