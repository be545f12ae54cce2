"""Run several methods on the same documents, and tabulate quality and time."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from gemsift.clustering.groups import Graph
from gemsift.clustering.methods import GRAPH, METHODS
from gemsift.compute.arrays import Ints, ranks_by_size
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.evaluation.matching import match_classes
from gemsift.evaluation.shape import shape_scores
from gemsift.features.corpus import gather_corpus
from gemsift.jobs.fitting import Represented, represent, sort_by
from gemsift.jobs.options import PathLike, as_names, checked_jobs, with_paths
from gemsift.jobs.request import Progress, Settings
from gemsift.jobs.settings import checked_method, checked_settings
from gemsift.reading import Data, choose_columns, join_texts, read_records
from gemsift.reading.columns import resolve_columns
from gemsift.reading.measurements import read_labels

# A first run on so few documents loads a method's code, which its time should not include.
_REHEARSAL_ROWS = 60


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """How the methods did.

    Attributes:
        table: A row a method, best first: `method`, `groups`, the measures, `seconds`, and any `note`.
        labels: For each method that ran, each record's group from 1, with 0 for none.
        notes: Sentences on how the input was read and k was chosen.
    """

    table: pl.DataFrame
    labels: dict[str, Ints]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3):
            return repr(self.table)


@fork_safe
def compare(
    data: Data,
    *,
    label: str | None = None,
    method: str | Sequence[str] = (),
    text: str | Sequence[str] = (),
    k: int | None = None,
    encoder: PathLike | None = "static",
    language: str | None = None,
    stop_words: Iterable[str] | PathLike | None = None,
    stemmer: str = "snowball",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Group the same documents by each method, as `cluster` would, and score the results.

    Args:
        label: A column of known classes to score against. It never reaches a fit, nor sets k.
        method: The methods; all of them by default.

    The other options are those of `cluster`.
    """
    progress = progress or (lambda stage: None)
    methods = tuple(dict.fromkeys(map(checked_method, as_names(method)))) or METHODS
    settings = checked_settings(k, GRAPH, encoder, False, language, stop_words, seed, stemmer)
    progress("Reading")
    records = read_records(with_paths(data))
    labelled = resolve_columns(records.table, () if label is None else label, "--label")
    columns = choose_columns(records.table, text=as_names(text), ignore=labelled, need_text=True)
    classes = read_labels(records.table[labelled[0]])[0] if labelled else None
    if classes is not None and classes.max() < 0:
        raise InputError(f'--label: "{label}" is empty. Name a column of known classes, or leave it out.')
    texts = join_texts(records.table, columns.text).to_list()
    corpus = gather_corpus(texts, records.readable, None, settings.seed)
    notes, rows, labels = (*records.notes, *columns.notes), [], {}
    with threads(checked_jobs(jobs)):
        represented = represent(corpus, settings, progress)
        graph = represented.graph()
        if settings.k is None:
            settings = replace(settings, k=graph.count(settings.seed))
            notes += (
                f"Every method was asked for the {settings.k} groups that were found. Set another with -k.",
            )
        for name in methods:
            progress(f"Running {name}")
            row, found = _trial(represented, graph, replace(settings, method=name), classes)
            rows.append(row)
            if found is not None:
                labels[name] = found
    table = pl.from_dicts(rows, infer_schema_length=None)
    order = next((name for name in ("AMI", "coherence") if name in table), "method")
    return Comparison(table.sort(order, descending=True, nulls_last=True, maintain_order=True), labels, notes)


def _trial(
    represented: Represented, graph: Graph, settings: Settings, classes: Ints | None
) -> tuple[dict[str, Any], Ints | None]:
    """A method's row of the table, and each record's group."""
    try:
        represented.graph(_REHEARSAL_ROWS).partition(
            min(2, len(graph.vectors)), 0, settings.method, resample=False
        )
        start = time.perf_counter()
        partition = graph.partition(settings.k, settings.seed, settings.method, resample=False)
    except InputError as error:
        return {"method": settings.method, "note": str(error)}, None
    seconds = time.perf_counter() - start
    verdicts = sort_by(represented, partition, lambda stage: None).verdicts
    labels = np.append(verdicts.labels, -1)[represented.corpus.places]
    sizes = np.bincount(labels + 1)[1:]
    labels = np.append(ranks_by_size(sizes), 0)[labels]
    row: dict[str, Any] = {"method": settings.method, "groups": len(sizes)}
    if classes is not None:
        row |= match_classes(classes[classes >= 0], labels[classes >= 0])[0]
    return row | shape_scores(graph.term_weights, partition.labels) | {"seconds": seconds}, labels
