"""From the groups of sentences to the themes of their records."""

import polars as pl

from gemsift.features.texts import as_texts
from gemsift.features.units import Units
from gemsift.reading import Records
from gemsift.results.assignments import assignment_table, beside, group_columns
from gemsift.results.model import Codebook, Verdicts


def unit_tables(
    records: Records, units: Units, verdicts: Verdicts, codebook: Codebook, notes: pl.Series | None = None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The assignments, and the sentences if those are the units. `verdicts` and `notes` are the units'."""
    if units.numbers is None:
        return assignment_table(records, units.owners, verdicts, codebook, notes), None
    columns = group_columns(verdicts, codebook, notes)
    columns["note"] = records.problems.gather(units.owners).fill_null(columns["note"])
    texts = pl.Series(as_texts(units.texts).source)
    sentences = pl.DataFrame({"row": units.owners + 1, "sentence": units.numbers, **columns, "text": texts})
    measured = sentences.select("row", "group", "group_name", unit=pl.int_range(pl.len()))
    themes = _themes(measured.with_columns(length=texts.str.len_chars().cast(pl.Int64)))
    own = {"row": themes["row"]} | {name: column.gather(themes["unit"]) for name, column in columns.items()}
    own |= {name: themes[name] for name in ("other_groups", "other_names")}
    return beside(own, records.table), sentences


def _themes(sentences: pl.DataFrame) -> pl.DataFrame:
    """For each record, the longest sentence of the theme that it says most of, and then its other themes."""
    length = pl.col("length")
    by_theme = (
        sentences.sort(-length, "unit")
        .group_by("row", "group", maintain_order=True)
        .agg(pl.first("unit", "group_name"), weight=length.sum())
    )

    def others(name: str) -> pl.Expr:
        return pl.col(name).drop_nulls().slice(1).cast(pl.String).str.join("; ").replace("", None)

    ranked = by_theme.sort("row", pl.col("group").is_null(), -pl.col("weight"), "unit")
    return ranked.group_by("row", maintain_order=True).agg(
        pl.first("unit"), other_groups=others("group"), other_names=others("group_name")
    )
