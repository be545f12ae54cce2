"""What the two kinds of `cluster` job start from, and what they hand back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from gemsift.features.documents import Wording
from gemsift.jobs.guiding.linking import Linked
from gemsift.jobs.ids import as_ids, is_id
from gemsift.reading import Columns, Records
from gemsift.reading.fields import Column
from gemsift.reading.guide import DOCUMENT
from gemsift.reading.measurements import Known
from gemsift.results.grouping import Grouping
from gemsift.results.model import Codebook
from gemsift.results.model_file import AnySorter
from gemsift.results.segments import Segmentation

type Progress = Callable[[str], None]
type Clustering = tuple[AnySorter, Codebook, Grouping | Segmentation]


@dataclass(frozen=True)
class Settings:
    """The options of `cluster` that decide the groups, checked."""

    k: int | None
    method: str
    views: tuple[str, ...]
    seed: int
    wording: Wording
    unit: str = DOCUMENT
    where: str | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """The records, what their columns are for, and the options.

    Attributes:
        records: With a guide's values merged, and with a problem for each row that --where left out.
        given: The table as it was read.
        named: Whether the user chose the table's columns to use.
        vectors: The caller's own vectors for the text, if any.
        notes: Sentences on how all this was read.
    """

    records: Records
    given: pl.DataFrame
    columns: Columns
    named: bool
    known: Known
    outcome: Column | None
    vectors: Any
    settings: Settings
    notes: tuple[str, ...]
    linked: Linked | None = None

    @cached_property
    def ids(self) -> pl.Series | None:
        """The ids by which a written guide refers to records. None unless each record has its own."""
        column = self.columns.id
        return as_ids(self.given[column]) if column and is_id(self.given[column]) else None
