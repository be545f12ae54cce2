"""Segment a table as a guide asks: settle every row's group, and then fit a mixture to those groups."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from gemsift.clustering.gem.fitting import Fitter
from gemsift.clustering.gem.priors import one_hot
from gemsift.clustering.gem.segments import find_segments
from gemsift.compute.arrays import Flags, Floats, Ints, highest_of
from gemsift.errors import InputError
from gemsift.features.units import Units
from gemsift.jobs.guiding.following import Earlier, Following, absent, read_wishes
from gemsift.jobs.guiding.plan import Plan, compact_labels, wanted_count
from gemsift.jobs.guiding.rows import Wishes
from gemsift.jobs.request import Request
from gemsift.jobs.table_evidence import read_evidence
from gemsift.reading.choices import Choices, level_keys
from gemsift.reading.comparisons import Cells
from gemsift.reading.guide import Entry
from gemsift.reading.merged_values import merge_values
from gemsift.reading.tallies import Tally
from gemsift.reading.where import select_rows
from gemsift.reading.wording import excerpt
from gemsift.results.table_model import Evidence, TableSorter

# The log odds that a keyword or a weak example gives its group, at strength 1.
_LOG_ODDS = 6.0
_CONDITION = re.compile(r"[<>=≤≥≠]| (?:in ?[(\[]|is |contains |between )", re.IGNORECASE)

#: Makes a fitter of some rows, from their prior memberships and the number of groups.
type Fit = Callable[[Ints, Floats, int | None], Fitter]


def follow_table(request: Request, units: Units, evidence: Evidence, fitter_of: Fit) -> Following:
    assert request.linked is not None
    earlier = _earlier(request)
    plan, wishes = read_wishes(
        request, units, earlier.hashes if earlier else evidence.hashes, evidence.usable
    )
    rows, count, notes = np.flatnonzero(evidence.usable), len(plan.entries), list(wishes.notes)
    start = plan.inherited[earlier.labels[rows]] if earlier else np.full(len(rows), -1)
    fixed = _with_copies(wishes.fixed[rows], evidence.hashes[rows])
    pulls = _pulls(request, plan, wishes, start, notes)[rows]
    growing = plan.growing & pulls.any(axis=0)
    present = growing | np.isin(np.arange(count), np.append(start, fixed))
    k = wanted_count(request.linked, plan, request.settings.k, present)
    steered = np.where(fixed < 0, start, fixed)
    if growing.any() or (steered < 0).any() or (k or 0) > present.sum():
        groups = np.flatnonzero(present)
        k = k or (len(groups) if earlier else None)
        prior = _prior(start, fixed, pulls, growing)[:, groups]
        found = _labels(fitter_of(rows, _normalised(prior, fixed, k is None or k > len(groups)), k))
        steered = np.append(groups, count + np.arange(found.max() + 1))[found]
        steered = np.where(fixed < 0, steered, fixed)
    pieces = np.zeros(len(rows), np.int64)
    for label, entry in enumerate(plan.entries):
        own = np.flatnonzero(steered == label)
        if (
            entry.split
            and (parts := min(max(entry.split, 2), len(np.unique(evidence.hashes[rows[own]])))) > 1
        ):
            pieces[own] = _labels(fitter_of(rows[own], np.zeros((len(own), 0)), parts))
    labels = np.full(len(evidence.usable), -1)
    labels[rows], origins, are_parts = compact_labels(plan, steered, pieces, notes)
    return Following(plan, wishes, earlier, labels, origins, are_parts, tuple(notes))


def _earlier(request: Request) -> Earlier | None:
    assert request.linked is not None
    if request.linked.model is None:
        return None
    sorter, codebook = request.linked.model
    assert isinstance(sorter, TableSorter)
    table = merge_values(request.given, codebook.memory.guide, strict=False)[0]
    evidence = read_evidence(sorter, codebook, table, request.records.readable, (), request.vectors)[0]
    verdicts = sorter.judge(evidence)
    unfit, new = (
        verdicts.fits < codebook.memory.low_fits[0],
        absent(evidence.hashes, codebook.memory.row_hashes),
    )
    return Earlier(verdicts.labels, unfit, evidence.hashes, new)


def _with_copies(labels: Ints, hashes: Ints) -> Ints:
    """Equal rows get one group."""
    if (labels < 0).all():
        return labels
    copies = np.unique(hashes, return_inverse=True)[1]
    return highest_of(copies, labels, len(labels))[copies]


def _pulls(request: Request, plan: Plan, wishes: Wishes, start: Ints, notes: list[str]) -> Floats:
    """(records, groups) the log odds that keywords and examples give."""
    pulls = np.zeros((len(wishes.fixed), len(plan.entries)), np.float32)
    for label, entry in enumerate(plan.entries):
        drawn = wishes.examples == label
        for keyword in entry.keywords:
            drawn |= (met := _holders(request, entry, keyword))
            if not met.any():
                notes.append(entry.said("keywords", f"the keyword {excerpt(keyword)} matches nothing."))
        if not (drawn.any() or label in start or label in wishes.fixed):
            drawn = _holders(request, entry, entry.name, plain=True)
        pulls[drawn, label] = _LOG_ODDS * entry.strength
    return pulls


def _holders(request: Request, entry: Entry, keyword: str, plain: bool = False) -> Flags:
    """The rows that meet a condition, or else have the keyword as a value or in their text."""
    table, roles = request.records.table, request.columns.roles
    key, met = level_keys(pl.Series([keyword]))[0], np.zeros(table.height, bool)
    for column in table.select(pl.col(pl.String, pl.Categorical, pl.Enum)):
        if roles[column.name] == "text":
            met |= Cells(table, column.name, None).contains(keyword).fill_null(False).to_numpy()
        elif roles[column.name] != "ignored":
            choices = Choices(Tally(column))
            met |= (choices.keys == key).to_numpy()[choices.tally.places]
    if not (met.any() or plain) and _CONDITION.search(keyword):
        try:
            met = select_rows(table, keyword, request.columns.kinds)
        except InputError as error:
            raise entry.mistake("keywords", str(error).removeprefix("--where").lstrip(": ")) from error
    return met & request.records.readable


def _prior(start: Ints, fixed: Ints, pulls: Floats, growing: Flags) -> Floats:
    """Odds. A row that has a group stays in it, or goes to one that is growing."""
    groups = np.arange(len(growing))
    allowed = growing | (start[:, None] == groups) | (start[:, None] < 0)
    odds = np.exp(np.minimum(pulls * growing, 30), dtype=np.float64) * allowed
    return np.where(fixed[:, None] < 0, odds, one_hot(fixed, len(growing)))


def _normalised(odds: Floats, fixed: Ints, spares: bool) -> Floats:
    """What a row lacks of 1 goes to the groups that are still to be found."""
    return odds / (odds.sum(axis=1, keepdims=True) + (spares & (fixed < 0))[:, None])


def _labels(fitter: Fitter) -> Ints:
    return fitter.label(find_segments(fitter).fitted.model).labels
