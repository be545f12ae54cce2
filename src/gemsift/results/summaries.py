"""What `summarize` returns, and the two forms of its file."""

import io
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.results.sheets import as_csv

_SENTENCE = ("row", "start", "end", "text")
_CSV_HEADER_END = b",summary,summary_rows,key_phrases\n"


@dataclass(frozen=True, eq=False, repr=False)
class Summaries:
    """A summary for each record or for each group.

    Attributes:
        table: One row a summary. First comes what it is of: a `row` and any label, or a group's value and
            its count of `records`. Then the `summary`, one sentence a line; its `sentences`, each with its
            `row`, `start`, `end` and `text`; and the `key_phrases`.
            `summaries["summary"]` is short for one of its columns.
        notes: Sentences on how the input was read.
    """

    OWN_COLUMNS: ClassVar = ("row", "records", "summary", "summary_rows", "sentences", "key_phrases")

    table: pl.DataFrame
    notes: tuple[str, ...]

    @staticmethod
    def of(
        labels: pl.DataFrame,
        units: Ints,
        rows: Ints,
        sentences: pl.DataFrame,
        phrases: list[list[str]],
        notes: tuple[str, ...],
    ) -> Summaries:
        """Give each label the sentences and phrases of its unit. `rows` holds each document's, from 0."""
        own = pl.DataFrame({"place": np.arange(len(units)), "unit": units})
        traced = sentences.with_columns(row=rows[sentences["document"].to_numpy()] + 1)
        traced = own.join(traced, "unit", maintain_order="left_right")
        if "row" in labels.columns:  # Copies share their sentences, but each is traced to itself.
            traced = traced.with_columns(row=labels["row"].gather(traced["place"]))
        gathered = traced.group_by("place").agg(
            summary=pl.col("text").str.replace_all(r"\s+", " ").str.join("\n"), sentences=pl.struct(_SENTENCE)
        )
        flat = pl.Series(
            "key_phrases", [phrase for listed in phrases for phrase in listed], pl.String
        ).to_frame()
        flat = flat.with_columns(unit=np.repeat(np.arange(len(phrases)), [len(listed) for listed in phrases]))
        found = own.join(gathered, "place", "left", maintain_order="left")
        found = found.join(flat.group_by("unit").agg("key_phrases"), "unit", "left", maintain_order="left")
        filled = found.select(
            pl.col("summary").fill_null(""), pl.col("sentences", "key_phrases").fill_null([])
        )
        return Summaries(labels.hstack(filled), notes)

    def as_csv(self) -> bytes:
        rows = pl.col("sentences").list.eval(pl.element().struct.field("row").cast(pl.String))
        flat = self.table.with_columns(rows.list.join("; "), pl.col("key_phrases").list.join("; "))
        return as_csv(flat.rename({"sentences": "summary_rows"}))

    def as_json_lines(self) -> bytes:
        buffer = io.BytesIO()
        self.table.write_ndjson(buffer)
        return buffer.getvalue()

    def __getitem__(self, column: str) -> pl.Series:
        return self.table[column]

    def __len__(self) -> int:
        return self.table.height

    def __repr__(self) -> str:
        return repr(self.table)


def starts_summaries(line: bytes) -> bool:
    """Whether a file with this first line is as `Summaries` are written."""
    keys = (b'"summary":', b'"sentences":[', b'"key_phrases":[')
    return line.endswith(_CSV_HEADER_END) or all(key in line for key in keys)
