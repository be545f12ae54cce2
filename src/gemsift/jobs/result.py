"""What `cluster` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.jobs.assign import Assigned, Model
from gemsift.jobs.corrections import Corrections
from gemsift.jobs.guiding.linking import Linked
from gemsift.jobs.options import PathLike
from gemsift.jobs.outputs import save, sentences_of, taxonomy_of
from gemsift.report import render_summary
from gemsift.results.contrasts import Contrasts
from gemsift.results.grouping import Family, Group, Grouping
from gemsift.results.review import Changes
from gemsift.results.segments import Segmentation
from gemsift.results.structures import Taxon


@dataclass(frozen=True, eq=False, repr=False)
class Result(Corrections):
    """The groups of some records. In a notebook it shows as a table of them.

    Attributes:
        labels: Each record's group, from 1, with 0 for none.
        model: Gives new records their groups.
        grouping: Everything that the report shows.
        notes: Sentences on how the input was read, on the result's limits, and on files that were spared.
        again: Groups the same records by another guide.
    """

    labels: Ints
    model: Model
    grouping: Grouping | Segmentation
    notes: tuple[str, ...]
    inputs: tuple[Path, ...]
    guide_file: Path | None
    again: Callable[[Linked], Result]

    @property
    def groups(self) -> tuple[Group, ...]:
        """The groups, largest first. Those of a table are `Segment`s, which add profiles."""
        return self.grouping.groups

    @property
    def families(self) -> tuple[Family, ...]:
        """The families, largest first. There are none with 20 groups or fewer."""
        return self.grouping.families

    @property
    def taxonomy(self) -> Taxon | None:
        """The root of a named tree whose leaves are the groups. None unless the method gives a tree."""
        return taxonomy_of(self.grouping)

    @property
    def assignments(self) -> pl.DataFrame:
        """One row a record, with the columns of `assignments.csv`."""
        return self.grouping.assignments

    @property
    def sentences(self) -> pl.DataFrame | None:
        """One row a sentence, with the columns of `sentences.csv`. None unless sentences were grouped."""
        return sentences_of(self.grouping)

    @property
    def contrasts(self) -> Contrasts:
        """How the groups differ by the other columns, and over time."""
        return self.grouping.review.contrasts

    @property
    def changes(self) -> Changes | None:
        """How this differs from the run that wrote its guide. None without one."""
        return self.grouping.review.changes

    def assign(self, data: Any, **options: Any) -> Assigned:
        """Give new records their groups. The options are those of `gemsift.assign`."""
        return self.model.assign(data, **options)

    def save(self, folder: PathLike, *, records: bool = True, xlsx: bool = False) -> tuple[str, ...]:
        """Write the report, the assignments, the groups, the guide and the model, as `cluster` does.

        Returns notes on any files of yours that were in the way. None is lost.
        """
        parts = self.grouping, self.model.sorter, self.model.codebook, self.inputs, self.guide_file
        return save(Path(folder).expanduser(), *parts, records=records, xlsx=xlsx)

    def __repr__(self) -> str:
        lines = [f"{group.group:>4}  {group.size:>7,}  {group.name}" for group in self.groups]
        return "\n".join([f"<gemsift.Result: {len(self.labels):,} records in {len(lines)} groups>", *lines])

    def _repr_html_(self) -> str:
        return render_summary(self.grouping)
