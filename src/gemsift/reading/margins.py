"""Rows of a saved table that are not records: units or a survey's questions above them, and totals below."""

from dataclasses import replace

import numpy as np
import polars as pl

from gemsift.reading.fields import NUMBER, Field
from gemsift.reading.headers import HEAD_ROWS, Row, filled, holds_values, is_value
from gemsift.reading.missing import MISSING
from gemsift.reading.names import word_set
from gemsift.reading.numbers import parse_numbers
from gemsift.reading.records import Records
from gemsift.reading.tallies import Tally
from gemsift.reading.wording import counted, excerpt

_TOTALS = word_set(
    "total totals sum subtotal gesamt gesamtergebnis summe totaal totale totalt totaux suma soma "
    "razem toplam итого всего 合计 总计 合計 總計 総計 합계"
)
# A total may have been taken before the cells were rounded.
_ROUNDING = 0.005
# Qualtrics writes the questions below the header, and then a row of these.
_IMPORT_ID = '{"ImportId"'


def without_margins(records: Records) -> Records:
    table, source = records.table, records.source
    if table.width < 2 or table.height < 3:
        return records
    head = _as_text(table.head(HEAD_ROWS))
    above = _survey_rows(head) or int(_is_units(head))
    below = _is_total(table.slice(above))
    notes = []
    if above:
        start = excerpt(" ".join(filled(head[0])))
        notes.append(f"Skipped {counted(above, 'row')} of units or questions in {source}, starting {start}.")
    if below:
        notes.append(f"Skipped the last row of {source}, which holds the totals of the others.")
    kept = slice(above, table.height - below)
    return replace(
        records, table=table[kept], problems=records.problems[kept], notes=(*records.notes, *notes)
    )


def _as_text(rows: pl.DataFrame) -> list[Row]:
    return list(rows.cast(pl.String).rows())


def _said(row: Row) -> list[str]:
    return [cell for cell in filled(row) if cell.casefold() not in MISSING]


def _survey_rows(head: list[Row]) -> int:
    marked = (at for at, row in enumerate(head[:2], 1) if all(_IMPORT_ID in (own or "") for own in row))
    return next(marked, 0)


def _is_units(head: list[Row]) -> bool:
    """Whether the first row holds only dashes, or only words above numbers whose columns never use them."""
    if set("".join(filled(head[0]))) == {"-"}:
        return True
    columns = (
        (own[0], _said(column[1:])) for column in zip(*head, strict=True) if (own := _said(column[:1]))
    )
    return bool(_said(head[0])) and all(
        not unit[0].isdigit() and not is_value(unit) and unit not in below and holds_values(below)
        for unit, below in columns
    )


def _is_total(table: pl.DataFrame) -> bool:
    """Whether the last row has no word but one for "total", and the sum of a column."""
    if table.height < 3:
        return False
    last = dict(zip(table.columns, _as_text(table.tail(1))[0], strict=True))
    numbers = [name for name, cell in last.items() if cell and any(map(str.isdigit, cell))]
    labels = _said([cell for name, cell in last.items() if name not in numbers])
    if len(labels) != 1 or _TOTALS.isdisjoint(labels[0].casefold().replace(":", " ").split()[:2]):
        return False
    return any(_ends_in_sum(table[name]) for name in numbers)


def _ends_in_sum(cells: pl.Series) -> bool:
    values = parse_numbers(Tally(cells), Field(cells.name, NUMBER), learn=True).column.values
    return bool(np.count_nonzero(np.abs(values) > 0) > 2) and bool(
        np.isclose(np.nansum(values[:-1]), values[-1], rtol=_ROUNDING, atol=0)
    )
