"""`cluster` on a table, with or without text."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gemsift.clustering.gem.fitting import Fitter
from gemsift.clustering.gem.model import GroupMixture, Judgement
from gemsift.clustering.gem.options import Options
from gemsift.clustering.gem.priors import one_hot
from gemsift.clustering.gem.segments import find_segments
from gemsift.compute.arrays import Floats, Ints, places_in
from gemsift.compute.long_tables import excerpt
from gemsift.describe.segments import describe_segments
from gemsift.errors import InputError
from gemsift.features.table import TableSpace, learn_table_space
from gemsift.features.units import Units
from gemsift.jobs.findings import gather_findings
from gemsift.jobs.guiding.tables import follow_table
from gemsift.jobs.remarks import summarise_run, table_cautions, text_details
from gemsift.jobs.request import Clustering, Progress, Request
from gemsift.jobs.reviewing import Judged, remember, review, with_unfitting
from gemsift.jobs.table_text import learn_text
from gemsift.reading.fields import DATE, IDENTIFIER, TEXT
from gemsift.reading.guide import Entry
from gemsift.reading.measurements import Measurements, read_measurements
from gemsift.reading.wording import listed
from gemsift.results.assignments import assignment_table
from gemsift.results.model import Codebook
from gemsift.results.segments import Segmentation
from gemsift.results.table_model import Evidence, TableSorter, gather_evidence

# A note names this many columns, or half as many of each kind; the report's table has them all.
_NAMED = 8


def segment_table(request: Request, progress: Progress) -> Clustering:
    records, columns, settings = request.records, request.columns, request.settings
    progress("Working out the columns")
    measured = read_measurements(records.table, columns, request.named)
    if not records.readable.any():
        raise InputError(f"No row of {records.source} could be read: {records.problems[0]}.")
    units, readable = Units([], np.arange(records.table.height, dtype=np.int32)), records.readable
    rows = units.owners if readable.all() else np.flatnonzero(readable)
    space, treatments = learn_table_space(measured.used, rows, settings.seed)
    used = [column for column in measured.used if column.field in space.fields]
    text = learn_text(request, progress) if columns.text else None
    given = np.broadcast_to(-1, records.table.height) if request.linked else request.known.labels
    evidence = gather_evidence(space, used, text.placed() if text else None, given, readable)

    progress("Finding the segments")
    fitter_of = partial(_fitter, request, evidence, space)
    following = follow_table(request, units, evidence, fitter_of) if request.linked else None
    entries = following.entries if following else [Entry(name=name) for name in request.known.names]
    rows = units.owners if evidence.usable.all() else np.flatnonzero(evidence.usable)
    kinds = (following.labels if following else evidence.known)[rows] if entries else None
    # The last kind is that of the rows whose group is -1.
    prior = one_hot(np.arange(len(entries) + 1), len(entries)) if entries else np.zeros((len(rows), 0))
    fitter = fitter_of(rows, prior, len(entries) if following else settings.k, kinds)
    dated = any(field.kind == DATE for field in space.fields)
    segments = find_segments(fitter, unaided=bool(following), dated=dated)

    progress("Assigning the rows")
    model = segments.fitted.model
    plain = model.judge(evidence.matrix, fully=True)
    sorter = TableSorter(space, text.axes if text else None, model, *_pins(fitter, model, evidence, plain))
    verdicts, outliers = sorter.judge(evidence, plain), np.flatnonzero(plain.outliers)
    judged = Judged(units, verdicts, evidence.hashes, evidence.hashes, following)

    progress("Describing the segments")
    described = [
        column for column in (*measured.used, *measured.described) if column.field not in space.fields
    ]
    findings, numbers = gather_findings(
        request, sorter, evidence, judged, entries, fitter, segments, described, text, outliers
    )
    distinct = len(fitter.distinct)
    del fitter  # It holds several numbers for each row.
    portrait = describe_segments(findings)
    del findings
    names, families = zip(*((group.name, group.family) for group in portrait.groups), strict=True)
    field = None if following else request.known.field
    codebook = remember(
        request,
        sorter,
        Codebook(numbers, np.zeros(0, np.int64), names, families, columns.text, field),
        judged,
    )
    reviewed, guided = review(request, sorter, codebook, judged, measured.described)
    remarks = sorter.notes(evidence, plain.outliers)
    remarks = with_unfitting(remarks, judged) if following else remarks
    table = assignment_table(replace(records, table=request.given), units.owners, verdicts, codebook, remarks)
    keyed = zip(portrait.groups, reviewed.guide.groups, strict=False)
    portrait = replace(portrait, groups=tuple(replace(group, key=entry.key) for group, entry in keyed))
    run = summarise_run(request, table, distinct, int(evidence.usable.sum()))
    run = text_details(run, text.fit, settings) if text else run
    roles = _roles(request, measured, {field.name for field in space.fields})
    notes = (*request.notes, *measured.notes, *guided, *_column_notes(measured, roles, treatments))
    segmentation = Segmentation(
        portrait=portrait,
        assignments=table,
        columns=roles,
        kinds=measured.kinds | dict.fromkeys(columns.text, TEXT) | _special_kinds(request),
        reasons=measured.reasons | treatments | _special_reasons(request),
        id_column=columns.id
        or next((name for name, kind in measured.kinds.items() if kind == IDENTIFIER), None),
        texts=text.texts if text else None,
        notes=(*notes, *table_cautions(run, portrait.groups, sorter, evidence.take(outliers))),
        run=run,
        review=reviewed,
    )
    return sorter, codebook, segmentation


def _fitter(
    request: Request,
    evidence: Evidence,
    space: TableSpace,
    rows: Ints,
    prior: Floats,
    k: int | None,
    kinds: Ints | None = None,
) -> Fitter:
    categorical = np.isin(np.arange(evidence.matrix.shape[1]), np.flatnonzero(space.categorical))
    options = Options(k=k, seed=request.settings.seed)
    return Fitter(excerpt(evidence.matrix, rows), None, prior, categorical, options, kinds)


def _pins(fitter: Fitter, model: GroupMixture, evidence: Evidence, plain: Judgement) -> tuple[Ints, Ints]:
    """The hashes whose rows all have one fitted label that is not the mixture's, and those labels."""
    rows = slice(None) if evidence.usable.all() else evidence.usable
    hashes, plain = evidence.hashes[rows], Judgement._make(own[rows] for own in plain)
    labels = fitter.label(model, plain).labels
    if not (moved := labels != plain.labels).any():
        return hashes[:0].copy(), labels[:0].copy()
    pins, first = np.unique(hashes[moved], return_index=True)
    places = places_in(pins, hashes)
    disputed = places[(places >= 0) & (labels != np.append(labels[moved][first], -1)[places])]
    return np.delete(pins, disputed), np.delete(labels[moved][first], disputed)


def _roles(request: Request, measured: Measurements, used: set[str]) -> dict[str, str]:
    roles = {name: "described" if role == "used" else role for name, role in request.columns.roles.items()}
    return roles | dict.fromkeys(measured.reasons, "ignored") | dict.fromkeys(used, "used")


def _special_kinds(request: Request) -> dict[str, str]:
    fields = (request.outcome and request.outcome.field, request.known.field)
    return {field.name: field.kind for field in fields if field}


def _special_reasons(request: Request) -> dict[str, str]:
    columns = request.columns
    pairs = (columns.outcome, "the outcome"), (columns.prior, "the known groups"), (columns.id, "the id")
    return {name: reason for name, reason in pairs if name is not None}


def _column_notes(measured: Measurements, roles: dict[str, str], treatments: dict[str, str]) -> Iterator[str]:
    by_kind: dict[str, list[str]] = {}
    for name in (name for name, role in roles.items() if role == "used"):
        by_kind.setdefault(measured.kinds[name], []).append(name)
    kinds = "; ".join(f"{kind} {listed(names, _NAMED // 2)}" for kind, names in by_kind.items())
    yield f"Grouped by: {kinds}. Change a kind with --kind COL=KIND, and the columns with --use or --ignore."
    reasons = measured.reasons | {name: why for name, why in treatments.items() if roles[name] != "used"}
    if left := [f'"{name}" ({reason})' for name, reason in reasons.items()]:
        more = f" and {len(left) - _NAMED:,} more" if left[_NAMED:] else ""
        yield f"Not used: {', '.join(left[:_NAMED])}{more}."
