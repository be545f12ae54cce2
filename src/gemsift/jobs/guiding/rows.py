"""Find the records that a guide refers to, though the file may have changed since."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Ints
from gemsift.features.units import Units
from gemsift.reading.choices import level_keys
from gemsift.reading.guide import ROW_FIELDS, Entry
from gemsift.reading.wording import counted, excerpt, listed

_SENTENCE = re.compile(r"(.+):([0-9]{1,9})")


@dataclass(frozen=True, eq=False)
class Wishes:
    """What the guide says of each unit: a label, or -1.

    Attributes:
        entries: The guide's, referring to the records as this run numbers them.
        fixed: Moved and pinned units, and examples at a strength of 1 or more.
        pinned: For each label, its units to quote.
        units: Those of each reference in the entries.
    """

    entries: tuple[Entry, ...]
    examples: Ints
    fixed: Ints
    pinned: tuple[tuple[int, ...], ...]
    banned: Flags
    units: dict[str, Ints]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class RowFinder:
    """Turns references into units, and records into references.

    Attributes:
        given_ids: The ids that the guide uses, and `ids` those that this run does. None for row numbers.
        hashes: Each record's hash now, and `earlier` each one's in the linked model's file.
        readable: Whether each record takes part.
    """

    units: Units
    given_ids: pl.Series | None
    ids: pl.Series | None
    hashes: Ints
    earlier: Ints | None
    readable: Flags

    def wishes(self, entries: tuple[Entry, ...]) -> Wishes:
        """A move or a pin overrides an example."""
        examples, moved = np.full(len(self.units.owners), -1), np.full(len(self.units.owners), -1)
        banned, pinned, rewritten = np.zeros(len(moved), bool), [], []
        notes: list[str] = []
        everyone: dict[str, Ints] = {}
        for label, entry in enumerate(entries):
            found = {name: self._find_all(entry, name, notes) for name in ROW_FIELDS}
            for name, labels in (("rows", examples), ("move", moved), ("pin", moved)):
                for reference, units in found[name].items():
                    if (rival := labels[units].max()) not in (-1, label):
                        other = excerpt(entries[rival].name)
                        raise entry.mistake(
                            name, f"row {reference} is also given to {other}. Keep it in one."
                        )
                    labels[units] = label
            everyone |= {row: units for own in found.values() for row, units in own.items()}
            banned[[unit for units in found["ban"].values() for unit in units]] = True
            pinned.append(tuple(int(units[0]) for units in found["pin"].values()))
            rewritten.append(replace(entry, **{name: tuple(found[name]) for name in ROW_FIELDS}))  # type: ignore[arg-type]
        examples[(moved >= 0) & (moved != examples)] = -1
        firm = np.array([*(entry.strength >= 1 for entry in entries), False])[examples]
        fixed = np.where(firm, examples, moved)
        return Wishes(tuple(rewritten), examples, fixed, tuple(pinned), banned, everyone, tuple(notes))

    def _find_all(self, entry: Entry, name: str, notes: list[str]) -> dict[str, Ints]:
        found, lost = {}, []
        for reference in getattr(entry, name):
            parts = None if self._by_id(reference) is not None else _SENTENCE.fullmatch(reference)
            row, sentence = (parts[1], int(parts[2])) if parts else (reference, 0)
            record = self._record(row, entry, name)
            units = () if record is None or not self.readable[record] else self.units.of(record, sentence)
            if record is None or not len(units):
                lost.append(reference)
                continue
            own = str(record + 1) if self.ids is None else self.ids[record]
            found[f"{own}:{sentence}" if sentence and self.units.numbers is not None else own] = np.array(
                units
            )
        if lost:
            remark = f"passed over {listed(lost, 5)} in {name}: not among the records that are grouped now."
            notes.append(entry.said(name, remark))
        return found

    def _record(self, row: str, entry: Entry, name: str) -> int | None:
        if self.given_ids is not None:
            records = self._by_id(row)
            if records is not None and len(np.unique(self.hashes[records])) > 1:
                raise entry.mistake(
                    name,
                    f"{len(records):,} different records have the id {excerpt(row)}. Use a unique --id.",
                )
            return None if records is None else self._first(records)
        if not re.fullmatch("[0-9]{1,15}", row) or not int(row):
            raise entry.mistake(
                name, f"{excerpt(row)} is not a row number, from 1. If it is an id, pass --id COLUMN."
            )
        at, earlier = int(row) - 1, self.hashes if self.earlier is None else self.earlier
        if at >= len(earlier):
            # A file that has only grown at its end leaves no doubt.
            if at < len(self.hashes) and np.array_equal(earlier, self.hashes[: len(earlier)]):
                return at
            raise entry.mistake(
                name,
                f"there is no row {row}: the guide's data has {counted(len(earlier), 'row')}. Correct it.",
            )
        if at < len(self.hashes) and self.hashes[at] == earlier[at] and self.readable[at]:
            return at
        order, ordered = self._by_hash
        return self._first(
            order[np.searchsorted(ordered, earlier[at]) : np.searchsorted(ordered, earlier[at], "right")]
        )

    def _first(self, records: Ints) -> int | None:
        return int(records[self.readable[records].argmax()]) if len(records) else None

    def _by_id(self, reference: str) -> Ints | None:
        """An id as it is written or, failing that, in any case and with any leading zeros."""
        if self.given_ids is None:
            return None
        exact = np.flatnonzero((self._id_texts == reference).to_numpy())
        found = (
            exact
            if len(exact)
            else np.flatnonzero((self._id_keys == level_keys(pl.Series([reference]))[0]).to_numpy())
        )
        return found if len(found) else None

    @cached_property
    def _id_texts(self) -> pl.Series:
        assert self.given_ids is not None
        return self.given_ids.fill_null("")

    @cached_property
    def _id_keys(self) -> pl.Series:
        return level_keys(self._id_texts)

    @cached_property
    def _by_hash(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.hashes, kind="stable")
        return order, self.hashes[order]
