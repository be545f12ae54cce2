"""`cluster` on documents."""

from dataclasses import replace

import numpy as np
import polars as pl

from gemsift.describe.examples import quote
from gemsift.describe.outcomes import outcome_by_group
from gemsift.features.corpus import gather_corpus
from gemsift.jobs.describing import Described, describe
from gemsift.jobs.digests import add_digests
from gemsift.jobs.fitting import fit
from gemsift.jobs.remarks import cautions, summarise_run, text_details
from gemsift.jobs.request import Clustering, Progress, Request
from gemsift.reading import join_texts
from gemsift.results.assignments import assignment_table
from gemsift.results.grouping import Grouping, Quote
from gemsift.results.model import Codebook


def group_documents(request: Request, progress: Progress) -> Clustering:
    records, columns, settings = request.records, request.columns, request.settings
    texts = join_texts(records.table, columns.text)
    corpus = gather_corpus(
        texts.to_list(), records.readable, request.vectors, settings.seed, request.known.labels
    )
    fitted = fit(corpus, settings, progress, request.known.names)

    progress("Naming the groups")
    described = describe(fitted, corpus, settings.seed, request.known.names)
    groups, unscored = add_digests(described.groups, fitted, corpus, described.numbers)
    names, families = zip(*((group.name, group.family) for group in groups), strict=True)
    codebook = Codebook(
        described.numbers, described.subnumbers, names, families, columns.text, request.known.field
    )
    table = assignment_table(records, corpus.places, fitted.verdicts, codebook)
    if request.outcome is not None:
        outcomes = outcome_by_group(request.outcome, table["group"].fill_null(0).to_numpy() - 1, len(groups))
        groups = tuple(
            replace(group, outcome=outcome) for group, outcome in zip(groups, outcomes, strict=True)
        )
    run = summarise_run(request, table, int((fitted.verdicts.labels >= 0).sum()), len(fitted.learned))
    run = text_details(run, fitted, settings)
    notes = (*request.notes, *cautions(run, fitted, groups), *unscored)
    quotes = _quotes(request, texts, described)
    grouping = Grouping(
        groups,
        described.families,
        table,
        texts,
        quotes,
        described.map,
        columns.roles,
        notes,
        run,
        described.taxonomy,
        described.matrix,
        described.graph,
    )
    return fitted.sorter, codebook, grouping


def _quotes(request: Request, texts: pl.Series, described: Described) -> dict[int, Quote]:
    rows = [row for group in described.groups for row in group.examples]
    rows += [row for group in described.groups for part in group.subgroups for row in part.examples]
    places, title = np.array(rows) - 1, request.columns.title
    titles = request.records.table[title].gather(places).to_list() if title else [None] * len(rows)
    return dict(zip(rows, map(quote, texts.gather(places).to_list(), titles), strict=True))
