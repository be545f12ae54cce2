"""`cluster` on documents."""

from dataclasses import replace
from functools import partial

import numpy as np

from gemsift.compute.arrays import Flags, Ints
from gemsift.compute.pace import meanwhile
from gemsift.compute.spool import trim_heap
from gemsift.describe.outcomes import outcome_by_group
from gemsift.describe.terms import top_terms
from gemsift.describe.words import Words
from gemsift.features.corpus import Corpus, Wholes, gather_corpus
from gemsift.features.texts import Texts
from gemsift.features.units import units_of
from gemsift.jobs.describing import Described, describe
from gemsift.jobs.digests import add_digests
from gemsift.jobs.fitting import Fit, fit
from gemsift.jobs.guiding.documents import follow_documents
from gemsift.jobs.quoting import Quoter
from gemsift.jobs.rare_groups import fit_with_rare_groups, may_hide_groups
from gemsift.jobs.remarks import cautions, summarise_run, text_details
from gemsift.jobs.request import Clustering, Progress, Request
from gemsift.jobs.reviewing import Judged, remember, review, with_unfitting
from gemsift.reading import join_texts
from gemsift.reading.guide import SENTENCE, Entry
from gemsift.reading.measurements import read_measurements
from gemsift.results.assignments import reason_notes
from gemsift.results.grouping import Group, Grouping
from gemsift.results.model import BLOCK_DOCUMENTS, Codebook
from gemsift.results.themes import unit_tables

_STRAY_TERMS = 10
# Testing the columns of so many leaves enough freed memory to be worth giving back.
_MANY_RECORDS = 200_000


def group_documents(request: Request, progress: Progress) -> Clustering:
    records, columns, settings = request.records, request.columns, request.settings
    texts = join_texts(records.table, columns.text).rechunk()
    corpus, fitted, judged = _find(request, Texts(texts), progress)

    progress("Naming the groups")
    shown, names, banned = _to_show(request, corpus, fitted, judged)
    with meanwhile(partial(read_measurements, records.table, columns, named=False)) as measured:
        described = describe(shown, corpus, judged.units, settings.seed, names, banned[:BLOCK_DOCUMENTS])
        codebook = _codebook(request, fitted, judged, described)
    stray_terms, others = partial(_stray_terms, described.words, corpus), measured().described
    with meanwhile(partial(review, request, fitted.sorter, codebook, judged, others, stray_terms)) as found:
        groups, unscored = add_digests(described.groups, shown, corpus, described.numbers, banned)
        groups = _with_quotes(request, groups, judged, described.numbers)
        groups = _with_outcomes(request, groups, judged, codebook)
    reviewed, guided = found()
    if len(texts) > _MANY_RECORDS:
        trim_heap()
    remarks = with_unfitting(reason_notes(judged.verdicts), judged)
    table, sentences = unit_tables(
        replace(records, table=request.given), judged.units, judged.verdicts, codebook, remarks
    )
    groups = tuple(
        replace(own, key=entry.key) for own, entry in zip(groups, reviewed.guide.groups, strict=False)
    )
    distinct = int((codebook.groups_of(fitted.verdicts.labels) >= 0).sum())
    run = text_details(summarise_run(request, table, distinct, len(fitted.learned)), fitted, settings)
    grouping = Grouping(
        groups=groups,
        families=described.families,
        assignments=table,
        texts=texts,
        sentences=sentences,
        map=described.map,
        columns=columns.roles,
        notes=(*request.notes, *measured().notes, *guided, *cautions(run, fitted, groups), *unscored),
        run=run,
        review=reviewed,
        taxonomy=described.taxonomy,
        matrix=described.matrix,
        graph=described.graph,
    )
    return fitted.sorter, codebook, grouping


def _find(request: Request, texts: Texts, progress: Progress) -> tuple[Corpus, Fit, Judged]:
    readable, settings, by_sentence = (
        request.records.readable,
        request.settings,
        request.settings.unit == SENTENCE,
    )
    units = units_of(texts, readable, by_sentence)
    known = None if request.linked else request.known.labels[units.owners]
    corpus = gather_corpus(units.texts, readable[units.owners], request.vectors, settings.seed, known)
    wholes = None
    if by_sentence:
        records = gather_corpus(texts, readable, None, settings.seed)
        wholes = Wholes(records.texts, records.places[units.owners])
    hashes, following = texts.hashes, None
    if request.linked:
        corpus, fitted, following = follow_documents(request, units, corpus, hashes, wholes, progress)
    elif may_hide_groups(corpus, settings) and not by_sentence:
        corpus, fitted = fit_with_rare_groups(corpus, settings, progress)
    else:
        fitted = fit(corpus, settings, progress, request.known.names, wholes)
    return (
        corpus,
        fitted,
        Judged(units, fitted.verdicts.take(corpus.places), hashes, corpus.places, following),
    )


def _to_show(request: Request, corpus: Corpus, fitted: Fit, judged: Judged) -> tuple[Fit, list[str], Flags]:
    """The groups that are not discarded, the names that were given, and the documents not to quote."""
    following = judged.following
    entries = following.entries if following else [Entry(name=name) for name in request.known.names]
    shown = fitted.shown(len(fitted.partition.stability) - sum(entry.discard for entry in entries))
    banned = np.zeros(len(corpus.texts), bool)
    banned[corpus.places[following.wishes.banned] if following else []] = True
    return shown, [entry.name for entry in entries], banned


def _codebook(request: Request, fitted: Fit, judged: Judged, described: Described) -> Codebook:
    names, families = zip(*((group.name, group.family) for group in described.groups), strict=True)
    numbers = np.pad(described.numbers, (0, len(fitted.partition.stability) - len(names)))
    prior = None if judged.following else request.known.field
    codebook = Codebook(numbers, described.subnumbers, names, families, request.columns.text, prior)
    return remember(request, fitted.sorter, codebook, judged)


def _with_quotes(
    request: Request, groups: tuple[Group, ...], judged: Judged, numbers: Ints
) -> tuple[Group, ...]:
    following, title = judged.following, request.columns.title
    quoter = Quoter(judged.units, request.records.table[title] if title else None, judged.copies)
    pins = (following.pinned(label) if following else [] for label in np.argsort(numbers).tolist())
    return tuple(map(quoter.group, groups, pins, strict=True))


def _with_outcomes(
    request: Request, groups: tuple[Group, ...], judged: Judged, codebook: Codebook
) -> tuple[Group, ...]:
    if request.outcome is None:
        return groups
    held = judged.units.memberships(codebook.groups_of(judged.verdicts.labels), len(groups)).tocoo()
    column = replace(
        request.outcome, values=request.outcome.values[held.row], unread=request.outcome.unread[held.row]
    )
    outcomes = outcome_by_group(column, held.col.astype(np.int64), len(groups))
    return tuple(replace(group, outcome=outcome) for group, outcome in zip(groups, outcomes, strict=True))


def _stray_terms(words: Words, corpus: Corpus, units: Flags) -> tuple[str, ...]:
    """The terms that several of these units share, and that set them apart from the rest of the sample."""
    labels = np.isin(np.arange(words.presence.shape[0]), corpus.places[units]).astype(np.int64)
    stems = top_terms(words.presence, labels, np.zeros(2, np.int64))[1].distinguishing
    shared = np.asarray(words.presence[labels > 0][:, stems].sum(axis=0))[0] > 2
    return tuple(map(words.term, stems[shared][:_STRAY_TERMS].tolist()))
