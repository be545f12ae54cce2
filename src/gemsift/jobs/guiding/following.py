"""What following a guide leaves behind, for text and tables alike."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Ints
from gemsift.features.units import Units
from gemsift.jobs.guiding.plan import Plan, make_plan
from gemsift.jobs.guiding.rows import RowFinder, Wishes
from gemsift.jobs.request import Request
from gemsift.reading.columns import resolve_columns
from gemsift.reading.guide import Entry
from gemsift.reading.names import name_key


@dataclass(frozen=True, eq=False)
class Earlier:
    """What the guide's model makes of this run's records.

    Attributes:
        labels: (units,) in the model's own numbering.
        unfit: (units,) whether each fits its group far worse than the model's records did.
        hashes: (records,) as the model's `row_hashes` were made.
    """

    labels: Ints
    unfit: Flags
    hashes: Ints


@dataclass(frozen=True, eq=False)
class Following:
    """A guide, and what became of its groups.

    Attributes:
        origins: For each label of this run, its place in the plan, or -1 for a group that was found.
        parts: Whether each is a part of a split group.
    """

    plan: Plan
    wishes: Wishes
    earlier: Earlier | None
    origins: Ints
    parts: Flags
    notes: tuple[str, ...]

    @property
    def entries(self) -> list[Entry]:
        """By label. A group that was found, or is a part, has no name yet."""
        labels = zip(self.origins.tolist(), self.parts, strict=True)
        return [
            Entry() if at < 0 or part else replace(self.wishes.entries[at], split=0) for at, part in labels
        ]

    def pinned(self, label: int, labels: Ints) -> list[int]:
        """The units to quote for a label, given every unit's."""
        asked = self.wishes.pinned[self.origins[label]] if self.origins[label] >= 0 else ()
        return [unit for unit in asked if labels[unit] == label]

    @property
    def empty(self) -> list[Entry]:
        """The groups with no records."""
        entries = (own for at, own in enumerate(self.wishes.entries) if at not in self.origins)
        return [replace(own, key="", split=0) for own in entries]


def read_wishes(request: Request, units: Units, hashes: Ints, usable: Flags) -> tuple[Plan, Wishes]:
    """`hashes` are the records' as the guide's model would make them. Only `usable` ones can have a group."""
    linked, table = request.linked, request.given
    assert linked is not None
    guide, plan = linked.guide, _with_known(make_plan(linked), request.known.names)
    ids = run_ids(request)
    given = ids if guide.id is None else None
    if guide.id:
        given = table[resolve_columns(table, guide.id, guide.places.get("id", "id"))[0]]
    before = linked.model[1].memory.row_hashes if linked.model else None
    wishes = RowFinder(units, given, ids, hashes, before, usable).wishes(plan.entries)
    names = [name_key(entry.name) for entry in plan.entries]
    known = np.array([*(names.index(name_key(name)) for name in request.known.names), -1])
    known = known[request.known.labels][units.owners]
    unmoved = (known >= 0) & (wishes.fixed < 0)
    return plan, replace(
        wishes,
        examples=np.where(unmoved, known, wishes.examples),
        fixed=np.where(unmoved, known, wishes.fixed),
    )


def run_ids(request: Request) -> pl.Series | None:
    return None if request.columns.id is None else request.given[request.columns.id].cast(pl.String)


def _with_known(plan: Plan, names: tuple[str, ...]) -> Plan:
    """The groups of a --prior column are those of the guide that have their names, or new ones."""
    present = {name_key(entry.name) for entry in plan.entries}
    new = [Entry(name=name) for name in names if name_key(name) not in present]
    return replace(
        plan, entries=(*plan.entries, *new), growing=np.append(plan.growing, np.ones(len(new), bool))
    )
