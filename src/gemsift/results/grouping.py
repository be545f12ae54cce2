"""What a clustering found. Row, group, family and subgroup numbers all count from 1."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Subgroup:
    """A part of a large group, numbered within it, largest first."""

    subgroup: int
    name: str
    size: int
    terms: tuple[str, ...]
    examples: tuple[int, ...]


@dataclass(frozen=True)
class Group:
    """One group of documents.

    Attributes:
        terms: The words that set the group apart, strongest first.
        frequent_terms: The words that most of its documents hold.
        examples: Row numbers of distinct typical documents, the medoid first.
        stability: Mean Jaccard overlap with the closest group found on resampled documents.
        family: Its family's number, or None when there are too few groups to need families.
    """

    group: int
    name: str
    size: int
    terms: tuple[str, ...]
    frequent_terms: tuple[str, ...]
    examples: tuple[int, ...]
    stability: float
    family: int | None
    subgroups: tuple[Subgroup, ...]


@dataclass(frozen=True)
class Family:
    """Related groups, gathered to keep a long list readable."""

    family: int
    name: str
    size: int
    groups: tuple[int, ...]


@dataclass(frozen=True)
class Quote:
    """An example document as it is shown: its title, if it has one, and a passage of the rest."""

    title: str | None
    text: str


@dataclass(frozen=True, eq=False)
class DocumentMap:
    """Positions in the unit square for a sample of the distinct documents.

    Attributes:
        rows: (points,) row numbers.
        positions: (points, 2) coordinates. Only nearness has meaning.
        anchors: (groups, 2) where each group's label belongs, in group order.
    """

    rows: NDArray[np.int64]
    positions: NDArray[np.float32]
    anchors: NDArray[np.float32]


@dataclass(frozen=True)
class Run:
    """What was read, and how it was grouped.

    Attributes:
        source: The input, for display, with no folders: "requests.csv", "3 files".
        rows: Records read.
        grouped: Records that have a group.
        distinct: Distinct texts among those.
        fitted: Distinct texts that the groups were learned from.
        set_aside: Each reason for leaving a record without a group, and its count.
        languages: Names of the languages found, commonest first.
        k: The number of groups asked for, or None if it was found from the data.
    """

    source: str
    rows: int
    grouped: int
    distinct: int
    fitted: int
    set_aside: Mapping[str, int]
    languages: tuple[str, ...]
    encoder: str
    k: int | None
    seed: int
    version: str


@dataclass(frozen=True, eq=False, repr=False)
class Grouping:
    """Everything that the report shows.

    Attributes:
        groups: Largest first.
        families: Largest first; empty with 20 groups or fewer.
        assignments: One row a record: `row`, `group`, `group_name`, `family`, `subgroup`,
            `confidence` and `note`, each null where it does not apply, then the input's columns.
        texts: Each record's text; "" where it has none.
        quotes: Row number to quote, for every example of a group or subgroup.
        columns: Each input column's role: "text", "described" or "ignored".
        notes: Sentences on how the input was read and on the limits of the result.
    """

    groups: tuple[Group, ...]
    families: tuple[Family, ...]
    assignments: pl.DataFrame
    texts: pl.Series
    quotes: Mapping[int, Quote]
    map: DocumentMap
    columns: Mapping[str, str]
    notes: tuple[str, ...]
    run: Run
