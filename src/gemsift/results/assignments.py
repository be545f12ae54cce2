"""The table of each record's group."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.language.answers import REASONS
from gemsift.reading import Records
from gemsift.results.model import Codebook, Verdicts
from gemsift.results.sheets import input_names


def assignment_table(
    records: Records, places: Ints, verdicts: Verdicts, codebook: Codebook, notes: pl.Series | None = None
) -> pl.DataFrame:
    """One row a record, in input order: its group, then the input's columns.

    Unless there are `notes`, one for each record, they are the reasons of the verdicts.
    """
    if not np.array_equal(places, np.arange(len(verdicts.labels))):
        verdicts = verdicts.take(places)
    own = {"row": pl.Series(np.arange(1, len(places) + 1)), **group_columns(verdicts, codebook, notes)}
    return beside(own | {"note": records.problems.fill_null(own["note"])}, records.table)


def group_columns(
    verdicts: Verdicts, codebook: Codebook, notes: pl.Series | None = None
) -> dict[str, pl.Series]:
    def looked_up(table: pl.Series, places: Ints) -> pl.Series:
        return table.clone().extend_constant(None, 1).gather(places)

    groups = codebook.groups_of(verdicts.labels)
    notes = reason_notes(verdicts) if notes is None else notes
    if not codebook.numbers.all():
        entries = zip(codebook.memory.guide.groups, codebook.numbers, strict=False)
        discards = [None if number else f'in the discarded group "{own.name}"' for own, number in entries]
        notes = looked_up(pl.Series(discards), verdicts.labels).fill_null(notes)
    return {
        "group": looked_up(pl.Series(np.arange(1, len(codebook.names) + 1)), groups),
        "group_name": looked_up(pl.Series(codebook.names), groups),
        "family": looked_up(pl.Series(codebook.families, dtype=pl.Int64), groups),
        "subgroup": looked_up(pl.Series(codebook.subnumbers), verdicts.sublabels),
        "confidence": pl.Series(
            np.where(groups < 0, np.nan, verdicts.confidences).round(3), nan_to_null=True
        ),
        "note": notes,
    }


def reason_notes(verdicts: Verdicts) -> pl.Series:
    return pl.Series(REASONS).gather(verdicts.reasons)


def beside(own: Mapping[str, pl.Series], table: pl.DataFrame) -> pl.DataFrame:
    """gemsift's columns and then the input's."""
    return pl.DataFrame(own).hstack(table.rename(input_names(own, table.columns)))
