"""The main job: documents in, named groups out."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.describe.examples import quote
from gemsift.features.corpus import gather_corpus
from gemsift.jobs.assign import Model
from gemsift.jobs.describing import Described, describe
from gemsift.jobs.fitting import Progress, Settings, fit
from gemsift.jobs.options import (
    PathLike,
    as_names,
    checked_jobs,
    checked_stop_words,
    view_names,
    whole_number,
)
from gemsift.jobs.outputs import check_folder
from gemsift.jobs.remarks import cautions, summarise_run
from gemsift.jobs.result import Result
from gemsift.language.lexicons import lexicon
from gemsift.reading import Columns, Data, Records, choose_columns, join_texts, read_records
from gemsift.results.assignments import assignment_table
from gemsift.results.grouping import Grouping, Quote
from gemsift.results.model import Codebook

# The model holds a score for each term in each group, and the tree a cost for each pair of leaves.
_MOST_GROUPS = 1000


@fork_safe
def cluster(
    data: Data,
    *,
    output: PathLike | None = None,
    text: str | Sequence[str] = (),
    id: str | None = None,
    ignore: str | Sequence[str] = (),
    k: int | None = None,
    encoder: PathLike | None = "static",
    vectors: Any = None,
    language: str | None = None,
    stop_words: Iterable[str] | PathLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find the groups in some documents, and name them.

    The result depends on the records, the options and the seed alone: not on row order or threads.

    Args:
        data: A path, a list of paths, a list of texts, or a pandas, Polars or Arrow table.
        output: A folder to write the report and the other files to.
        text: The column or columns to group by. Found from the data when left out.
        id: The column that identifies a record.
        ignore: Columns to leave alone.
        k: Exactly this many groups. Found from the data when left out.
        encoder: "static", "none", or a transformer's hub name or folder.
        vectors: Your own vectors, one row a record, to group by in place of gemsift's.
        language: An ISO 639-1 code. Detected when left out.
        stop_words: The words to drop, or a file of them, in place of `gemsift.stop_words(language)`.
        seed: Chooses the sample and the resamples.
        jobs: Threads to use; all cores by default.
        progress: Called with a few words as each stage starts.

    Raises:
        InputError: A mistake in the data or the options.
    """
    progress = progress or (lambda stage: None)
    settings = Settings(
        None if k is None else whole_number(k, "-k", 1, _MOST_GROUPS),
        view_names(encoder, vectors is not None),
        None if language is None else lexicon(language).code,
        checked_stop_words(stop_words),
        whole_number(seed, "--seed", 0, 2**32 - 1),
    )
    folder = None if output is None else Path(output).expanduser()

    progress("Reading")
    records = read_records(_with_paths(data), skip=folder)
    if folder is not None:
        check_folder(folder, records.files)
    columns = choose_columns(records.table, text=as_names(text), id=id, ignore=as_names(ignore))
    texts = join_texts(records.table, columns.text)
    corpus = gather_corpus(texts.to_list(), records.problems.is_null().to_numpy(), vectors, settings.seed)

    with threads(checked_jobs(jobs)):
        fitted = fit(corpus, settings, progress)
        progress("Naming the groups")
        described = describe(fitted, corpus, settings.seed)

    names, families = zip(*((group.name, group.family) for group in described.groups), strict=True)
    codebook = Codebook(described.numbers, described.subnumbers, names, families, columns.text)
    table = assignment_table(records, corpus.places, fitted.verdicts, codebook)
    run = summarise_run(records, table, fitted, settings)
    notes = (*records.notes, *columns.notes, *cautions(run, fitted, described.groups))
    quotes = _quotes(records, columns, texts, described)
    grouping = Grouping(
        described.groups, described.families, table, texts, quotes, described.map, columns.roles, notes, run
    )
    result = Result(
        table["group"].fill_null(0).to_numpy(), Model(fitted.sorter, codebook), grouping, notes, records.files
    )
    if folder is None:
        return result
    progress("Writing the report")
    return replace(result, notes=(*notes, *result.save(folder)))


def _with_paths(data: Data) -> Data:
    """Strings in a list are texts, unless every one of them is the name of a data file."""
    if isinstance(data, list | tuple) and data and all(map(_names_a_file, data)):
        return [Path(name) for name in data]
    return data


def _names_a_file(item: Any) -> bool:
    return isinstance(item, str) and bool(os.path.splitext(item)[1]) and os.path.isfile(item)


def _quotes(records: Records, columns: Columns, texts: pl.Series, described: Described) -> dict[int, Quote]:
    rows = [row for group in described.groups for row in group.examples]
    rows += [row for group in described.groups for part in group.subgroups for row in part.examples]
    places = np.array(rows) - 1
    titles = records.table[columns.title].gather(places).to_list() if columns.title else [None] * len(rows)
    return dict(zip(rows, map(quote, texts.gather(places).to_list(), titles), strict=True))
