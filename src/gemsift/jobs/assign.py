"""Give new records their groups."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.features.corpus import gather_corpus
from gemsift.features.space import preload_views
from gemsift.features.texts import Texts
from gemsift.features.units import units_of
from gemsift.jobs.classify import class_probabilities, classify, explain
from gemsift.jobs.options import PathLike, as_names, checked_jobs
from gemsift.jobs.request import Progress
from gemsift.jobs.table_evidence import read_evidence
from gemsift.jobs.working import working
from gemsift.reading import Data, Records, join_texts, match_text_columns, read_records
from gemsift.reading.measurements import match_known
from gemsift.reading.merged_values import merge_values
from gemsift.reading.wording import counted
from gemsift.results.assignments import assignment_table
from gemsift.results.classifier_file import CLASSIFIER, SavedClassifier, restore_classifier
from gemsift.results.model import Codebook, Sorter
from gemsift.results.model_file import MODEL_FILE, AnySorter, restore_model
from gemsift.results.sheets import csv_pieces
from gemsift.results.themes import unit_tables
from gemsift.storage import Contents, restored, write_files
from gemsift.targets import refuse_overwriting

_OTHER_FORMATS = frozenset(
    {".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".tsv", ".gz", ".html", ".gemsift"}
)


@dataclass(frozen=True, eq=False, repr=False)
class Assigned:
    """Records with their groups.

    Attributes:
        assignments: One row a record: `row`, `group`, `group_name`, `family`, `subgroup`, `confidence`,
            `note`, then the input's columns. `assigned["group_name"]` is short for one of its columns.
        labels: The `group` column as an array, with 0 for none.
        notes: Sentences on how the input was read.
        sentences: If the model groups sentences, one row for each, as in `sentences.csv`.
    """

    assignments: pl.DataFrame
    labels: Ints
    notes: tuple[str, ...]
    sentences: pl.DataFrame | None = None

    def __getitem__(self, column: str) -> pl.Series:
        return self.assignments[column]

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return repr(self.assignments)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted clustering, as `load` returns it."""

    sorter: AnySorter
    codebook: Codebook

    @property
    def names(self) -> dict[int, str]:
        """Each group's name, by its number."""
        return dict(enumerate(self.codebook.names, 1))

    def assign(self, data: Data, **options: Any) -> Assigned:
        """Give each record its group. The options are those of `gemsift.assign`."""
        return assign(self, data, **options)

    def __repr__(self) -> str:
        return f"<gemsift.Model of {len(self.names)} groups>"


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """A trained classifier, as `load` returns it."""

    saved: SavedClassifier

    @property
    def names(self) -> dict[int, str]:
        """Each class's name, by its number."""
        return dict(enumerate(self.saved.classes, 1))

    def assign(self, data: Data, **options: Any) -> Assigned:
        """Give each record its class. The options are those of `gemsift.assign`."""
        return assign(self, data, **options)

    @fork_safe
    def probabilities(self, data: Data, *, text: str | Sequence[str] = ()) -> pl.DataFrame:
        """A row for each record, and a column for each class."""
        with threads():
            return class_probabilities(self.saved, read_records(data), as_names(text))

    @fork_safe
    def explain(self, data: Data, *, text: str | Sequence[str] = ()) -> pl.DataFrame:
        """What each term and column adds to the log odds of each record's class against the others.

        The columns are `row` (from 1), `class`, `kind`, `feature` and `weight`.
        """
        with threads():
            return explain(self.saved, read_records(data), as_names(text))

    def __repr__(self) -> str:
        return f"<gemsift.Classifier of {len(self.names)} classes: {self.saved.method}>"


def _restore(stored: Contents) -> Any:
    """Any other kind is read as a clustering, whose reader refuses what it does not know."""
    if stored.manifest["kind"] == CLASSIFIER:
        return Classifier(restore_classifier(stored))
    if stored.manifest["kind"] == "index":
        from gemsift.retrieval.index import restore_index

        return restore_index(stored)
    return Model(*restore_model(stored))


def load(path: PathLike) -> Any:
    """Open a saved `Model`, `Classifier` or `Index`: its file, or the folder that holds a `model.gemsift`.

    Raises:
        ModelFileError: The file is missing or damaged, or a newer gemsift saved it.
    """
    return restored(_model_file(path), _restore)


@fork_safe
def assign(
    model: Model | Classifier | PathLike,
    data: Data,
    *,
    output: PathLike | None = None,
    text: str | Sequence[str] = (),
    vectors: Any = None,
    evidence: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Assigned:
    """Give each record the group that a model would. A record's group does not depend on the other records.

    Args:
        model: A model, or where one is saved.
        data: A path, a list of `Path` objects, a list of texts, or a table.
        output: A CSV file to write the assignments to.
        text: The text columns, if they are not those of training.
        vectors: One row a record, for a model that was fitted on your own vectors.
        evidence: For a classifier, add a column of the terms and columns that spoke most for each class.
        jobs: Threads to use; all cores by default.
        scheduler: The address of a Dask scheduler, whose workers are to read and assign the records.
        client: A `dask.distributed.Client`, in place of `scheduler`.
        progress: Called, during long work, with how far it has come.
    """
    sources = [] if isinstance(model, Model | Classifier) else [_model_file(model)]
    opened: Any = load(sources[0]) if sources else model
    if not isinstance(opened, Model | Classifier):
        raise InputError("That is a search index, which has no groups. Search it with gemsift search.")
    if isinstance(opened, Classifier) and vectors is not None:
        raise InputError("A classifier takes no vectors. Leave out vectors=.")
    if evidence and not isinstance(opened, Classifier):
        raise InputError("--evidence needs a classifier, and this model is a clustering. Leave it out.")
    with working(checked_jobs(jobs), scheduler, client, progress):
        if isinstance(opened, Model) and isinstance(opened.sorter, Sorter):
            preload_views(view.name for view in opened.sorter.space.views)
        records = read_records(data)
        if output is not None:
            _check_output(Path(output).expanduser(), [*sources, *records.files])
        if isinstance(opened, Classifier):
            (table, notes), sentences = classify(opened.saved, records, as_names(text), evidence), None
        else:
            table, sentences, notes = _assignments(opened, records, as_names(text), vectors)
        if output is not None:
            write_files({Path(output).expanduser(): csv_pieces(table)})
    return Assigned(table, table["group"].fill_null(0).to_numpy(), (*records.notes, *notes), sentences)


def _assignments(
    model: Model, records: Records, text: Sequence[str], vectors: Any
) -> tuple[pl.DataFrame, pl.DataFrame | None, tuple[str, ...]]:
    """The assignments, the sentences if the model groups those, and notes."""
    sorter, codebook, readable = model.sorter, model.codebook, records.readable
    table = merge_values(records.table, codebook.memory.guide, strict=False)[0]
    if isinstance(sorter, Sorter):
        known, columns = (
            match_known(table, codebook.prior),
            match_text_columns(table, codebook.text_columns, text=text),
        )
        units = units_of(Texts(join_texts(table, columns.text)), readable, sorter.preparation.sentences)
        corpus = gather_corpus(units.texts, readable[units.owners], vectors, 0, known.labels[units.owners])
        tables = unit_tables(records, units, sorter.sort(corpus).take(corpus.places), codebook)
        return *tables, (*known.notes, *columns.notes)
    evidence, notes = read_evidence(sorter, codebook, table, readable, text, vectors)
    table = assignment_table(
        records, np.arange(len(readable)), sorter.judge(evidence), codebook, sorter.notes(evidence)
    )
    if flagged := int((table["group"].is_not_null() & table["note"].is_not_null()).sum()):
        notes += (
            f"Flagged {counted(flagged, 'row')} with a value that was not used. The note column says which.",
        )
    return table, None, notes


def _model_file(path: PathLike) -> Path:
    path = Path(path).expanduser()
    return path / MODEL_FILE if os.path.isdir(path) else path


def _check_output(path: Path, inputs: Sequence[Path]) -> None:
    refuse_overwriting([path], inputs)
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(
            f"The assignments are written as CSV, so {path.name} would mislead. Name a .csv file."
        )
