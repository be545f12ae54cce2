"""What following a guide leaves behind, for text and tables alike."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Ints
from gemsift.features.units import Units
from gemsift.jobs.guiding.plan import Plan, make_plan
from gemsift.jobs.guiding.rows import RowFinder, Wishes
from gemsift.jobs.ids import as_ids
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
        new: (records,) whether the model's file lacked each.
    """

    labels: Ints
    unfit: Flags
    hashes: Ints
    new: Flags


@dataclass(frozen=True, eq=False)
class Following:
    """A guide, and what became of its groups.

    Attributes:
        labels: (units,) each one's in this run, or -1.
        origins: For each label of this run, its place in the plan, or -1 for a group that was found.
        parts: Whether each is a part of a split group.
    """

    plan: Plan
    wishes: Wishes
    earlier: Earlier | None
    labels: Ints
    origins: Ints
    parts: Flags
    notes: tuple[str, ...]

    @property
    def entries(self) -> list[Entry]:
        """By label. A group that was found, or is a part, has no name yet."""
        return [self._entry(label) for label in range(len(self.origins))]

    def _entry(self, label: int) -> Entry:
        if self.origins[label] < 0:
            return Entry()
        whole = self.wishes.entries[self.origins[label]]
        if not self.parts[label]:
            return replace(whole, split=0)
        # A part keeps the pins and moves of its own records, and the first part all the bans.
        pin, move = (
            tuple(row for row in rows if (self.labels[self.wishes.units[row]] == label).all())
            for rows in (whole.pin, whole.move)
        )
        first = label == (self.origins == self.origins[label]).argmax()
        return Entry(pin=pin, move=move, ban=whole.ban if first else ())

    def unfitting(self, units: Units) -> Flags:
        """(units,) the new ones that the guide's model had no place for, and that no edit has placed."""
        if (earlier := self.earlier) is None:
            return np.zeros(len(self.labels), bool)
        stayed = np.append(self.origins, -1)[self.labels] == self.plan.inherited[earlier.labels]
        grouped = (self.labels >= 0) & (earlier.labels >= 0)
        return earlier.new[units.owners] & earlier.unfit & stayed & grouped & (self.wishes.fixed < 0)

    def pinned(self, label: int) -> list[int]:
        """The units to quote for a label."""
        asked = self.wishes.pinned[self.origins[label]] if self.origins[label] >= 0 else ()
        return [unit for unit in asked if self.labels[unit] == label]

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
    ids, column = request.ids, request.columns.id if guide.id is None else guide.id
    given = as_ids(table[resolve_columns(table, column, guide.places.get("id", "id"))[0]]) if column else None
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


def absent(hashes: Ints, among: Ints) -> Flags:
    return ~pl.Series(hashes).is_in(pl.Series(among).implode()).to_numpy()


def _with_known(plan: Plan, names: tuple[str, ...]) -> Plan:
    """The groups of a --prior column are those of the guide that have their names, or new ones."""
    present = {name_key(entry.name) for entry in plan.entries}
    new = [Entry(name=name) for name in names if name_key(name) not in present]
    return replace(
        plan, entries=(*plan.entries, *new), growing=np.append(plan.growing, np.ones(len(new), bool))
    )
