"""The table of each record's group, and its form as a CSV file."""

import io
from typing import Any

import numpy as np
import polars as pl

from gemsift.compute.arrays import Floats, Ints
from gemsift.language.answers import REASONS
from gemsift.reading import Records
from gemsift.results.model import Codebook, Verdicts

# What a spreadsheet would run as a formula, unless it is a number or a dash for "none".
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^\s*([+-]\s?[$€£]?[\d.,']*\d[\d.,']*([eE][+-]?\d+)?\s?[%€]?|[+-]+)\s*$"


def assignment_table(
    records: Records, places: Ints, verdicts: Verdicts, codebook: Codebook, notes: pl.Series | None = None
) -> pl.DataFrame:
    """One row a record, in input order: its group, then the input's columns.

    Unless there are `notes`, one for each record, they are the reasons of the verdicts.
    """

    def by_record(values: Ints | Floats, missing: int) -> Any:
        return np.append(values, missing)[places]

    def looked_up(table: pl.Series, labels: Ints) -> pl.Series:
        return table.clone().extend_constant(None, 1).gather(labels)

    labels = by_record(verdicts.labels, -1)
    order = codebook.numbers - 1
    confidences = np.where(labels < 0, np.nan, by_record(verdicts.confidences, 0)).round(3)
    notes = pl.Series(REASONS).gather(by_record(verdicts.reasons, 0)) if notes is None else notes
    own = {
        "row": pl.Series(np.arange(1, len(places) + 1)),
        "group": looked_up(pl.Series(codebook.numbers), labels),
        "group_name": looked_up(pl.Series(codebook.names).gather(order), labels),
        "family": looked_up(pl.Series(codebook.families, dtype=pl.Int64).gather(order), labels),
        "subgroup": looked_up(pl.Series(codebook.subnumbers), by_record(verdicts.sublabels, -1)),
        "confidence": pl.Series(confidences, nan_to_null=True),
        "note": records.problems.fill_null(notes),
    }
    names = set(own) | set(records.table.columns)
    for column in records.table:
        name = column.name
        if name in own:
            while name in names:
                name += "_input"
            names.add(name)
        own[name] = column
    return pl.DataFrame(own)


def as_csv(table: pl.DataFrame) -> bytes:
    """UTF-8 CSV in which an apostrophe keeps any cell that looks like a formula as text."""

    def inert(cells: pl.Series) -> pl.Series:
        risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
        return ("'" + cells).zip_with(risky, cells) if risky.any() else cells

    texts = (pl.String, pl.Categorical, pl.Enum)
    columns = [inert(column.cast(pl.String)) if column.dtype in texts else column for column in table]
    buffer = io.BytesIO()
    # The header is written as a row, since escaping could make two names alike.
    pl.DataFrame([inert(pl.Series(table.columns)).to_list()], orient="row").write_csv(
        buffer, include_header=False
    )
    pl.DataFrame({str(at): column for at, column in enumerate(columns)}).write_csv(
        buffer, include_header=False
    )
    return buffer.getvalue()
