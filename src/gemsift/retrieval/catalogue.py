"""The columns that an index keeps beside its texts: to name hits, to show them, and to filter by."""

import io
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gemsift.compute.arrays import Bytes
from gemsift.errors import ModelFileError

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A table, kept as Parquet so that opening an index need not read it.

    Attributes:
        text: The columns that were joined into the texts.
        id: The column that names each document. Without one, a document goes by its row, from 1.
        title: A column to show with each hit.
    """

    text: tuple[str, ...] = ()
    id: str | None = None
    title: str | None = None
    parquet: Bytes = field(default_factory=lambda: np.zeros(0, np.uint8))

    @staticmethod
    def of(table: pl.DataFrame, text: tuple[str, ...], id: str | None, title: str | None) -> Catalogue:
        """Text columns are left out, unless they also name or title the documents."""
        buffer, kept = io.BytesIO(), table.drop(set(text) - {id, title}, strict=False)
        if kept.width:
            kept.write_parquet(buffer, statistics=False)
        return Catalogue(text, id, title, np.frombuffer(buffer.getvalue(), np.uint8))

    def table(self, documents: int) -> pl.DataFrame:
        """One row a document, or no columns. Texts that were added on their own have empty cells."""
        import polars as pl

        try:
            table = pl.read_parquet(self.parquet.tobytes()) if len(self.parquet) else pl.DataFrame()
            if table.height > documents or {self.id, self.title} - {None, *table.columns}:
                raise OSError("they do not fit its documents")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise ModelFileError(f"The index's columns are damaged ({error}). Build it again.") from error
        return table.vstack(table.clear(documents - table.height)) if table.width else table
