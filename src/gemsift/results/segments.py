"""The segments of a table, in words. Row, group and family numbers count from 1; shares run from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from gemsift.results.grouping import Family, Group, Run, Value
from gemsift.results.review import Review
from gemsift.results.views import Facet, Views


@dataclass(frozen=True)
class Quartiles:
    lower: Value
    median: Value
    upper: Value


@dataclass(frozen=True)
class LevelShare:
    """A level's share of a segment's rows that have a value, and of everyone's."""

    level: str
    share: float
    overall: float


@dataclass(frozen=True)
class Profile:
    """One column in one segment, in its original units.

    Attributes:
        missing: The share of the segment that has no value.
        quartiles: A quantity's, with everyone's in `overall`. None for a choice, or without values.
        levels: A choice's, in the column's order. Of many, only those commonest here or overall.
        contrast: For a quantity, Cliff's delta against the other segments' rows: 1 if every member is
            above them all, -1 if below. For a choice, the largest excess of a level's share over theirs.
    """

    column: str
    kind: str
    used: bool
    missing: float
    quartiles: Quartiles | None
    overall: Quartiles | None
    levels: tuple[LevelShare, ...]
    contrast: float


@dataclass(frozen=True, kw_only=True)
class Segment(Group):
    """One group of a table's records. Its `terms` are its traits, and its `examples` its central members.

    Attributes:
        borderline: The row of the member that comes nearest to belonging to `borderline_group`,
            in which it has `borderline_membership`. None when there is no such member.
        profile: The used columns and then the described ones, those that set this segment apart first.
    """

    borderline: int | None
    borderline_group: int | None
    borderline_membership: float | None
    profile: tuple[Profile, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Portrait:
    """All that is said and drawn of the segments.

    Attributes:
        facets: The used columns and then the described ones, most telling first.
        members: For the row of each member to interview, its values in its segment's most telling columns.
    """

    groups: tuple[Segment, ...]
    families: tuple[Family, ...]
    facets: tuple[Facet, ...]
    members: Mapping[int, Mapping[str, Value | None]]
    views: Views


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segmentation:
    """Everything that the report of a table shows.

    Attributes:
        assignments: As in `Grouping`, but a grouped row may also have a `note`, which flags it.
        columns: Each input column's role: "text", "used", "described" or "ignored".
        kinds: Each column's kind, where it is known.
        reasons: For some columns, a phrase on why it was not used or how it was treated.
        id_column: The input column that identifies a record.
        texts: Each record's text, when text also formed the groups.
    """

    portrait: Portrait
    assignments: pl.DataFrame
    columns: Mapping[str, str]
    kinds: Mapping[str, str]
    reasons: Mapping[str, str]
    id_column: str | None
    texts: pl.Series | None
    notes: tuple[str, ...]
    run: Run
    review: Review

    @property
    def groups(self) -> tuple[Segment, ...]:
        return self.portrait.groups

    @property
    def families(self) -> tuple[Family, ...]:
        return self.portrait.families
