"""What the two kinds of `cluster` job start from, and what they hand back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gemsift.language.grammar import Grammar
from gemsift.reading import Columns, Records
from gemsift.reading.fields import Column
from gemsift.reading.measurements import Known
from gemsift.results.grouping import Grouping
from gemsift.results.model import Codebook
from gemsift.results.model_file import AnySorter
from gemsift.results.segments import Segmentation

Progress = Callable[[str], None]
Clustering = tuple[AnySorter, Codebook, Grouping | Segmentation]


@dataclass(frozen=True)
class Settings:
    """The options of `cluster` that decide the groups, checked."""

    k: int | None
    method: str
    views: tuple[str, ...]
    language: str | None
    stop_words: frozenset[str] | None
    seed: int
    stemmer: str
    grammar: Grammar | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """The records, what their columns are for, and the options.

    Attributes:
        named: Whether the user chose the table's columns to use.
        vectors: The caller's own vectors for the text, if any.
        notes: Sentences on how all this was read.
    """

    records: Records
    columns: Columns
    named: bool
    known: Known
    outcome: Column | None
    vectors: Any
    settings: Settings
    notes: tuple[str, ...]
