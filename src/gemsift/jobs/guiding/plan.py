"""Settle which groups a guide asks for: those of its model, merged as it says, and then the new ones."""

import difflib
from dataclasses import dataclass, replace

import numpy as np

from gemsift.compute.arrays import Flags, Ints
from gemsift.errors import InputError
from gemsift.jobs.guiding.linking import Linked
from gemsift.reading.guide import ROW_FIELDS, Entry
from gemsift.reading.names import name_key
from gemsift.reading.wording import counted, excerpt


@dataclass(frozen=True, eq=False)
class Plan:
    """The guide's groups, by label.

    Attributes:
        inherited: For each label of the linked model, its label now; then -1.
        growing: Whether a group has keywords or examples that the model has not yet followed.
    """

    entries: tuple[Entry, ...]
    inherited: Ints
    growing: Flags


def make_plan(linked: Linked) -> Plan:
    """A group that the guide does not mention stays as it is. Groups that are given one name are merged."""
    codebook = linked.model[1] if linked.model else None
    stored = codebook.memory.guide.groups[: len(codebook.numbers)] if codebook else ()
    entries = _with_edits(stored, linked.guide.groups)
    # A group that was left with no records must not take others by its name alone.
    idle = {Entry(name=own.name) for own in (codebook.memory.guide.groups[len(stored) :] if codebook else ())}
    growing = [own.seeds != stored[at].seeds for at, own in enumerate(entries[: len(stored)])]
    growing += [own not in idle for own in entries[len(stored) :]]
    survivors, labels = np.unique(_survivors(entries), return_inverse=True)
    merged = tuple(
        _joined(entries[survivor], [entries[at] for at in np.flatnonzero(labels == label)])
        for label, survivor in enumerate(survivors.tolist())
    )
    if stored and all(entry.discard for entry in merged):
        raise merged[0].mistake("discard", "every group is discarded. Keep at least one.")
    return Plan(merged, np.append(labels[: len(stored)], -1), np.bincount(labels, growing) > 0)


def wanted_count(linked: Linked, plan: Plan, k: int | None, present: Flags) -> int | None:
    """How many labels must have records before any is split, given which of the plan's are `present`.

    The -k that made the linked model's groups does not undo the edits to them.
    """
    if k is None or (linked.model and k == len(linked.model[1].names)):
        return None
    entries = [entry for entry, own in zip(plan.entries, present, strict=True) if own]
    shown = sum(max(entry.split, 1 + bool(entry.split)) for entry in entries if not entry.discard)
    if k < shown:
        raise InputError(
            f"-k {k} is fewer than the guide's {counted(shown, 'group')}. Merge some, or leave -k out."
        )
    return len(entries) + k - shown


def compact_labels(plan: Plan, steered: Ints, pieces: Ints, notes: list[str]) -> tuple[Ints, Ints, Flags]:
    """Labels with none empty and the discarded last, each one's place in the plan, and whether it is a part.

    `steered` are places in the plan, or beyond it for groups that were found; `pieces` the parts of those.
    """
    origins = np.where(steered < len(plan.entries), steered, -1)
    discarded = np.array([*(entry.discard for entry in plan.entries), False])[origins]
    if discarded.all():
        raise InputError("Every record is in a discarded group. Keep at least one group.")
    keys = (discarded * (steered.max() + 1) + steered) * (pieces.max() + 1) + pieces
    _, firsts, labels = np.unique(keys, return_index=True, return_inverse=True)
    origins = origins[firsts]
    counts = np.bincount(origins + 1, minlength=len(plan.entries) + 1)
    for entry, made in zip(plan.entries, counts[1:], strict=True):
        if entry.split and 0 < made < max(entry.split, 2):
            notes.append(
                entry.said(
                    "split", f"{excerpt(entry.name)} has distinct records for only {counted(made, 'part')}."
                )
            )
    return labels, origins, (origins >= 0) & (counts[origins + 1] > 1)


def _with_edits(stored: tuple[Entry, ...], edits: tuple[Entry, ...]) -> list[Entry]:
    entries, edited = list(stored), set()
    for edit in sorted(edits, key=lambda edit: not edit.key):
        known = entries[: len(stored)]
        at = _find(known, edit.key) if edit.key else _find(known, edit.name, by_key=False)
        if edit.key and at is None:
            raise edit.mistake(
                "key", f"the model has no group {excerpt(edit.key)}. {_choices(known, edit.key)}"
            )
        if edit.key and at in edited:
            raise edit.mistake("key", f"the key {excerpt(edit.key)} is in two tables. Keep one.")
        if at is None or at in edited:
            entries.append(edit)
        else:
            entries[at] = replace(edit, key=stored[at].key, name=edit.name or stored[at].name)
            edited.add(at)
    return entries


def _find(entries: list[Entry], word: str, *, by_key: bool = True) -> int | None:
    keys = [name_key(entry.key) for entry in entries] if by_key else []
    names = [name_key(entry.name) for entry in entries]
    return next((own.index(name_key(word)) for own in (keys, names) if name_key(word) in own), None)


def _choices(entries: list[Entry], word: str) -> str:
    options = [text for entry in entries for text in (entry.key, entry.name) if text]
    close = difflib.get_close_matches(word, options, 1)
    return f"Did you mean {excerpt(close[0])}?" if close else "Copy the key from the group's own table."


def _survivors(entries: list[Entry]) -> Ints:
    """For each entry, the one that it ends up in."""
    ends = np.arange(len(entries))
    firsts: dict[str, int] = {}
    for at, entry in enumerate(entries):
        ends[at] = firsts.setdefault(name_key(entry.name), at)
    for at, entry in enumerate(entries):
        for word in entry.merge:
            if (other := _find(entries, word)) is None:
                raise entry.mistake(
                    "merge", f"there is no group {excerpt(word)} to merge. {_choices(entries, word)}"
                )
            ends[ends == ends[other]] = ends[at]
    return ends


def _joined(survivor: Entry, parts: list[Entry]) -> Entry:
    def united(name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item for part in (survivor, *parts) for item in getattr(part, name)))

    lists = {name: united(name) for name in ("keywords", *ROW_FIELDS)}
    places = {name: place for part in (*parts, survivor) for name, place in part.places.items()}
    key = next((part.key for part in (survivor, *parts) if part.key), "")
    return replace(survivor, **lists, key=key, merge=(), places=places)  # type: ignore[arg-type]
