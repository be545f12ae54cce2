"""What `cluster` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.jobs.assign import Assigned, Model
from gemsift.jobs.options import PathLike
from gemsift.jobs.outputs import save, taxonomy_of
from gemsift.report import render_summary
from gemsift.results.grouping import Family, Group, Grouping
from gemsift.results.segments import Segmentation
from gemsift.results.structures import Taxon


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The groups of some records. In a notebook it shows as a table of them.

    Attributes:
        labels: Each record's group, from 1, with 0 for none.
        model: Gives new records their groups.
        grouping: Everything that the report shows.
        notes: Sentences on how the input was read, on the result's limits, and on files that were spared.
    """

    labels: Ints
    model: Model
    grouping: Grouping | Segmentation
    notes: tuple[str, ...]
    inputs: tuple[Path, ...] = field(default=())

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

    def assign(self, data: Any, **options: Any) -> Assigned:
        """Give new records their groups. The options are those of `gemsift.assign`."""
        return self.model.assign(data, **options)

    def save(self, folder: PathLike) -> tuple[str, ...]:
        """Write the report, the assignments, the groups, the guide, the model and any taxonomy.

        Returns notes on any files of yours that were in the way. None is lost.
        """
        return save(
            Path(folder).expanduser(), self.grouping, self.model.sorter, self.model.codebook, self.inputs
        )

    def __repr__(self) -> str:
        lines = [f"{group.group:>4}  {group.size:>7,}  {group.name}" for group in self.groups]
        return "\n".join([f"<gemsift.Result: {len(self.labels):,} records in {len(lines)} groups>", *lines])

    def _repr_html_(self) -> str:
        return render_summary(self.grouping)
