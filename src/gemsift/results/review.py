"""What an analyst needs to judge the groups and to correct them. Rows and groups count from 1."""

from dataclasses import dataclass

import polars as pl

from gemsift.reading.fields import Column
from gemsift.reading.guide import Guide
from gemsift.results.contrasts import Contrasts


@dataclass(frozen=True)
class Stray:
    """A record, or a sentence of one, that is far from the group that it was given."""

    row: int
    sentence: int | None
    group: int


@dataclass(frozen=True)
class GroupChange:
    """A group beside what the guide's model had.

    Attributes:
        former: The names of the groups that it was, or was split from; none for a new group.
        before: Their records in the model's file. None for a new group, or for a part of a split one.
        size: Its records now, of which `new` were not in that file.
        gained: Records that the model would have put elsewhere, and `lost` those that it would have put here.
    """

    group: int
    name: str
    former: tuple[str, ...]
    before: int | None
    size: int
    new: int
    gained: int
    lost: int


@dataclass(frozen=True)
class Changes:
    """How this run differs from the one whose guide it followed.

    Attributes:
        rows_before: In that run's file, of which `gone_rows` are not in this one. `new_rows` were not in it.
        edits: A sentence for each edit that was made.
        unfitting: How many new records fit their group worse than nearly all the earlier ones did.
        strays: The worst of those, and `stray_terms` the words that set them apart.
    """

    rows_before: int
    new_rows: int
    gone_rows: int
    edits: tuple[str, ...]
    groups: tuple[GroupChange, ...]
    unfitting: int
    strays: tuple[Stray, ...]
    stray_terms: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """The evidence on the groups, and their codebook.

    Attributes:
        guide: As guide.toml holds it: the groups in order, then the discarded, then the empty ones.
        changes: None unless a guide with a model was followed.
        least_fitting: The distinct records that fit their groups least, the worst first.
        columns: The described columns, as the contrasts read them.
        ids: Each record's id, if the guide refers to records by those.
    """

    guide: Guide
    contrasts: Contrasts
    changes: Changes | None
    least_fitting: tuple[Stray, ...]
    columns: tuple[Column, ...]
    ids: pl.Series | None
