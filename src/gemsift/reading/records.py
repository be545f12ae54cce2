"""What every reader returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from gemsift.compute.arrays import Flags


@dataclass(frozen=True, eq=False)
class Records:
    """The input as one table, with what a user should know about how it was read.

    Attributes:
        table: One row per input record, in input order. Every column can be written as CSV.
        problems: For each row, null or why it could not be read properly. Such a row stays in the table.
        source: What to call the input in a report, without folders.
        files: Every file that was read, resolved.
        notes: Sentences for the user about the choices made in reading.
        outlines: When the rows are documents, the heading level of each paragraph of each row's text.
    """

    table: pl.DataFrame
    problems: pl.Series
    source: str
    files: tuple[Path, ...]
    notes: tuple[str, ...]
    outlines: tuple[bytes, ...] | None = None

    @property
    def readable(self) -> Flags:
        return self.problems.is_null().to_numpy()


def make_records(
    table: pl.DataFrame,
    source: str,
    *,
    problems: Sequence[str | None] | pl.Series | None = None,
    notes: Iterable[str] = (),
) -> Records:
    """Wrap a table. The caller that opened the files fills in `files`."""
    if problems is None:
        problems = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    return Records(table, pl.Series("problem", problems, dtype=pl.String), source, (), tuple(notes))
