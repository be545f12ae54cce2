"""The stage of `cluster` that says what was read, how it was grouped, and what to be careful of."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from gemsift import __version__
from gemsift.clustering.methods import GEM
from gemsift.features.space import GIVEN, LSI
from gemsift.jobs.fitting import Fit
from gemsift.jobs.request import Request, Settings
from gemsift.language.lexicons import lexicon
from gemsift.reading.wording import counted, listed
from gemsift.report.wording import FAIR_FROM, share
from gemsift.results.grouping import LEFT_OUT, Group, Run
from gemsift.results.model import BLOCK_DOCUMENTS
from gemsift.results.table_model import Evidence, TableSorter

# With fewer records, a typical group has about ten, and chance decides much of it.
_SMALL_SAMPLE = 100


def summarise_run(request: Request, table: pl.DataFrame, distinct: int, fitted: int) -> Run:
    records, settings = request.records, request.settings
    # A reader's problem goes on to give its line, which would make each one a kind of its own.
    aside = table["group"].is_null()
    problems = records.problems.filter(aside)
    plain = problems.is_null() | (problems == LEFT_OUT)
    counts = Counter(table["note"].filter(aside).zip_with(plain, pl.Series(["could not be read"])).to_list())
    return Run(
        source=records.source,
        rows=table.height,
        grouped=table.height - table["group"].null_count(),
        distinct=distinct,
        fitted=fitted,
        set_aside=dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))),
        languages=(),
        encoder="none",
        k=settings.k,
        seed=settings.seed,
        version=__version__,
        method=settings.method,
        where=settings.where,
        unit=settings.unit,
    )


def text_details(run: Run, fit: Fit, settings: Settings) -> Run:
    encoder = {LSI: "none", GIVEN: "your own vectors"}.get(settings.views[-1], settings.views[-1])
    return replace(
        run,
        languages=tuple(lexicon(code).name for code in fit.sorter.preparation.analyzer.languages),
        encoder=os.path.basename(encoder) if os.path.isabs(encoder) else encoder,
    )


def cautions(run: Run, fit: Fit, groups: Sequence[Group]) -> Iterator[str]:
    if trimmed := int(np.count_nonzero(fit.sample.trimmed)):
        yield (
            "Ignored passages that recur whatever the subject, such as greetings and signatures, "
            f"in {share(trimmed, len(fit.sample.trimmed))} of the documents."
        )
    if subject := sorted(fit.sorter.preparation.subject):
        yield (
            f"Ignored words that only name the subject of all the texts: {listed(subject, 15)}. "
            "To group by one, list it under keep_words in the guide."
        )
    if len(fit.verdicts.labels) > BLOCK_DOCUMENTS:
        yield f"Learned the groups from a sample of {counted(run.fitted, run.unit)}, and then assigned all."
    yield from _doubts(run, groups, run.unit, run.fitted)


def table_cautions(
    run: Run, groups: Sequence[Group], sorter: TableSorter, evidence: Evidence
) -> Iterator[str]:
    absurd = sorter.absurd(evidence) & evidence.usable[:, None]
    if rows := int(absurd.any(axis=1).sum()):
        names = [
            field.name for field, flags in zip(sorter.space.fields, absurd.T, strict=True) if flags.any()
        ]
        yield (
            f"Flagged {counted(rows, 'row')} with an implausible value in {listed(names, 5)}, and grouped "
            f"{'it' if rows == 1 else 'them'} by the other columns. The note column says which."
        )
    yield from _doubts(run, groups, "row", run.grouped)


def _doubts(run: Run, groups: Sequence[Group], noun: str, size: int) -> Iterator[str]:
    if size < _SMALL_SAMPLE:
        counts = counted(size, noun if noun == "row" else f"distinct {noun}")
        yield f"This is a small sample ({counts}): treat groups as hints."
    if len(groups) == 1 and run.k is None and run.method == GEM:
        yield f"No reliable groups were found: the {noun}s are one population. Pass -k to divide them anyway."
    elif 2 * sum(group.size for group in groups if group.stability < FAIR_FROM) > sum(
        group.size for group in groups
    ):
        yield f"Most {noun}s are in groups that do not survive resampling: there are no firm groups here."
