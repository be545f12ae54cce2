"""The last stage of `cluster`: write the codebook, test the other columns, and say what has changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags, Ints
from gemsift.describe.contrasts import describe_contrasts
from gemsift.features.units import Units
from gemsift.jobs.guiding.changes import describe_edits, group_changes
from gemsift.jobs.guiding.following import Following, absent
from gemsift.jobs.request import Request
from gemsift.reading.fields import Column
from gemsift.reading.guide import ROW_FIELDS, SENTENCE, Entry, Guide
from gemsift.reading.wording import counted
from gemsift.results.model import Codebook, Memory, Verdicts
from gemsift.results.model_file import MODEL_FILE, AnySorter, key_prefix, model_id
from gemsift.results.review import Changes, Review, Stray

UNFITTING = "fits no known group"
# The shares of the records that fit worse than each of a model's `low_fits`.
_LOW_SHARES = 0.02, 0.15
_STRAYS = 20
# Copies are sought among about so many of the worst, since that sorts them.
_SHORTLIST = 10_000


@dataclass(frozen=True, eq=False)
class Judged:
    """Every unit with its verdict.

    Attributes:
        hashes: (records,) of what each was grouped by.
        copies: (units,) equal for equal content, and rising in an order that content decides.
    """

    units: Units
    verdicts: Verdicts
    hashes: Ints
    copies: Ints
    following: Following | None


def remember(request: Request, sorter: AnySorter, codebook: Codebook, judged: Judged) -> Codebook:
    """The codebook with its guide, which holds the edits that were followed, and gives every group a key."""
    following, verdicts, count = judged.following, judged.verdicts, len(codebook.numbers)
    given = following.entries if following else [Entry()] * count
    prefix, taken = key_prefix(sorter), {entry.key for entry in given}
    while any(key.startswith(f"{prefix}-") for key in taken):
        prefix += "x"
    entries = [
        replace(
            own,
            key=own.key or f"{prefix}-{label + 1}",
            name=codebook.names[number - 1] if number else own.name,
        )
        for label, (own, number) in enumerate(zip(given, codebook.numbers.tolist(), strict=True))
    ]
    entries += following.empty if following else ()
    has_rows = any(getattr(entry, name) for entry in entries for name in ROW_FIELDS)
    guide = replace(
        request.linked.guide if request.linked else Guide(),
        model="",
        model_id="",
        where=request.settings.where or "",
        unit=SENTENCE if request.settings.unit == SENTENCE else "",
        id=request.columns.id if request.ids is not None else "" if has_rows else None,
        groups=tuple(replace(entry, places={}) for entry in entries),
        places={},
    )
    fits = verdicts.fits[verdicts.labels >= 0]
    lowest, low = np.quantile(fits, _LOW_SHARES, method="lower", overwrite_input=True).round(4).tolist()
    del fits
    sizes = tuple(judged.units.sizes(verdicts.labels, count).tolist())
    return replace(codebook, memory=Memory(guide, judged.hashes, sizes, (lowest, low)))


def with_unfitting(notes: pl.Series, judged: Judged) -> pl.Series:
    """The units' notes, with one for each that fits no known group."""
    if judged.following is None:
        return notes
    flags = judged.following.unfitting(judged.units)
    return notes.fill_null(pl.Series([None, UNFITTING]).gather(flags.astype(np.int8)))


def review(
    request: Request,
    sorter: AnySorter,
    codebook: Codebook,
    judged: Judged,
    described: Sequence[Column],
    stray_terms: Callable[[Flags], tuple[str, ...]] | None = None,
) -> tuple[Review, tuple[str, ...]]:
    """`stray_terms` gives the words that set some units apart, where there is text. Also returns notes."""
    groups, units = codebook.groups_of(judged.verdicts.labels), judged.units
    columns = (*described, *([request.outcome] if request.outcome else []))
    contrasts = describe_contrasts(
        units.memberships(groups, len(codebook.names)),
        codebook.names,
        columns,
        np.unique(judged.hashes, return_inverse=True)[1] if stray_terms else None,
        among=request.settings.where,
    )
    guide, numbers = codebook.memory.guide, codebook.numbers
    order = [
        *np.argsort(np.where(numbers > 0, numbers, len(numbers) + 1), kind="stable"),
        *range(len(numbers), len(guide.groups)),
    ]
    guide = replace(
        guide,
        model=MODEL_FILE,
        model_id=model_id(sorter, codebook),
        groups=tuple(guide.groups[at] for at in order),
    )
    changes, notes = _changes(request, codebook, judged, stray_terms)
    found = Review(guide, contrasts, changes, _strays(judged, groups, groups >= 0), columns, request.ids)
    return found, notes


def _changes(
    request: Request,
    codebook: Codebook,
    judged: Judged,
    stray_terms: Callable[[Flags], tuple[str, ...]] | None,
) -> tuple[Changes | None, tuple[str, ...]]:
    following = judged.following
    if following is None or request.linked is None:
        return None, ()
    notes = [*following.notes]
    notes += [
        f'The group "{own.name}" has no records here. It stays in the guide.' for own in following.empty
    ]
    if following.earlier is None or request.linked.model is None:
        return None, tuple(notes)
    before, groups = request.linked.model[1], codebook.groups_of(judged.verdicts.labels)
    new = following.earlier.new
    flags = following.unfitting(judged.units) & (groups >= 0)
    changes = Changes(
        rows_before=len(before.memory.row_hashes),
        new_rows=int(new.sum()),
        gone_rows=int(absent(before.memory.row_hashes, following.earlier.hashes).sum()),
        edits=tuple(describe_edits(request.linked.guide, before, following)),
        groups=group_changes(before, codebook, following, judged.units, judged.verdicts.labels, new),
        unfitting=len(np.unique(judged.units.owners[flags])),
        strays=_strays(judged, groups, flags),
        stray_terms=stray_terms(flags) if stray_terms and flags.any() else (),
    )
    if changes.unfitting:
        notes.append(
            f"No known group fits {changes.unfitting:,} of {counted(changes.new_rows, 'new row')}. "
            "Each is in the nearest, and the note column says so."
        )
    return changes, tuple(notes)


def _strays(judged: Judged, groups: Ints, chosen: Flags) -> tuple[Stray, ...]:
    """The worst of the chosen units, without copies."""
    fits = judged.verdicts.fits
    # Any cut will do that leaves enough, so a few of the units can place it.
    step = max(len(fits) // _SHORTLIST, 1)
    marks = np.sort(fits[::step][chosen[::step]])[_SHORTLIST // step :]
    units = np.flatnonzero(chosen & (fits <= marks[0]) if len(marks) else chosen)
    if len(marks) and len(np.unique(judged.copies[units])) < _STRAYS:
        units = np.flatnonzero(chosen)
    units = units[np.unique(judged.copies[units], return_index=True)[1]]
    worst = units[np.argsort(fits[units], kind="stable")[:_STRAYS]]
    return tuple(Stray(*judged.units.place(unit), int(groups[unit]) + 1) for unit in worst.tolist())
