"""The table of each record's group."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import map_blocks
from gemsift.language.answers import REASONS
from gemsift.reading import Records
from gemsift.results.model import Codebook, Verdicts
from gemsift.results.sheets import input_names

# Rows that a thread looks up at a time.
_RUN_ROWS = 2**20


def assignment_table(
    records: Records, places: Ints, verdicts: Verdicts, codebook: Codebook, notes: pl.Series | None = None
) -> pl.DataFrame:
    """One row a record, in input order: its group, then the input's columns.

    Unless there are `notes`, one for each record, they are the reasons of the verdicts.
    """
    rows = np.arange(len(places))
    if len(places) != len(verdicts.labels) or not np.array_equal(places, rows):
        verdicts = verdicts.take(places)
    rows += 1
    own = {"row": pl.Series(rows), **group_columns(verdicts, codebook, notes)}
    return beside(own | {"note": first_of(records.problems, own["note"])}, records.table)


def group_columns(
    verdicts: Verdicts, codebook: Codebook, notes: pl.Series | None = None
) -> dict[str, pl.Series]:
    def by_label(values: Sequence[Any], dtype: type[pl.DataType]) -> pl.Series:
        own = [values[number - 1] if number else None for number in codebook.numbers.tolist()]
        return looked_up(pl.Series(own, dtype=dtype), verdicts.labels)

    notes = reason_notes(verdicts) if notes is None else notes
    if not codebook.numbers.all():
        entries = zip(codebook.memory.guide.groups, codebook.numbers, strict=False)
        discards = [None if number else f'in the discarded group "{own.name}"' for own, number in entries]
        notes = first_of(looked_up(pl.Series(discards), verdicts.labels), notes)
    groups = by_label(range(1, len(codebook.names) + 1), pl.Int64)
    confidences = pl.Series(verdicts.confidences.round(3), nan_to_null=True)
    return {
        "group": groups,
        "group_name": by_label(codebook.names, pl.String),
        "family": by_label(codebook.families, pl.Int64),
        "subgroup": looked_up(pl.Series(codebook.subnumbers), verdicts.sublabels),
        "confidence": confidences.set(groups.is_null(), None) if groups.has_nulls() else confidences,
        "note": notes,
    }


def looked_up(values: pl.Series, places: Ints) -> pl.Series:
    """The value at each place, and null at -1. A column of nothing but nulls takes no memory."""
    if not values.count():
        return values.clear(len(places))
    padded = values.clone().extend_constant(None, 1).rechunk()
    runs = map_blocks(lambda part: padded.gather(places[part]), len(places), _RUN_ROWS)
    return pl.concat(runs or [values.clear()], rechunk=False)


def first_of(notes: pl.Series, others: pl.Series) -> pl.Series:
    """Each row's note, or failing that its other."""
    return notes.fill_null(others) if notes.count() else others


def reason_notes(verdicts: Verdicts) -> pl.Series:
    return pl.Series(REASONS).gather(verdicts.reasons)


def beside(own: Mapping[str, pl.Series], table: pl.DataFrame) -> pl.DataFrame:
    """gemsift's columns and then the input's."""
    return pl.DataFrame(own).hstack(table.rename(input_names(own, table.columns)))
