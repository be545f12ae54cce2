"""`assign` with a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from gemsift.classification.evidence import OTHER, evidence
from gemsift.classification.predictor import Predictor
from gemsift.classification.views import TRANSFORMER, Reader, Tallies
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.progress import Meter
from gemsift.compute.remote import map_parts
from gemsift.errors import InputError
from gemsift.features.space import probe_vector
from gemsift.features.texts import Texts
from gemsift.reading import Records, join_texts, match_text_columns
from gemsift.reading.columns import find_column
from gemsift.reading.fields import Column
from gemsift.reading.measurements import match_fields
from gemsift.reading.wording import counted, listed
from gemsift.results.assignments import assignment_table
from gemsift.results.classifier_file import SavedClassifier
from gemsift.results.model import Codebook, Verdicts

SILENT, UNKNOWN = "nothing to go by; given the likeliest class", "no word was seen in training"
_REASONS_SHOWN = 5


@dataclass(frozen=True, eq=False)
class _Inputs:
    """New records, read as those of training were."""

    texts: Sequence[str]
    columns: list[Column]
    cells: Floats
    notes: tuple[str, ...]


def classify(
    saved: SavedClassifier, records: Records, text: Sequence[str], with_evidence: bool
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The assignments, and notes for the user."""
    inputs, count = _read(saved, records, text), records.table.height
    labels, confidences = np.zeros(count, np.int64), np.zeros(count)
    silent, unknown = np.zeros((2, count), bool)
    reasons = pl.repeat(None, count, dtype=pl.String, eager=True)
    blocks, meter = saved.predictor.blocks(count), Meter("Assigning", count)
    parts = ((inputs.texts[block], inputs.cells[block], with_evidence) for block in blocks)
    for block, found in zip(blocks, map_parts(_judge, parts, saved.predictor), strict=True):
        labels[block], confidences[block], silent[block], unknown[block], best = found
        if best is not None:
            reasons.scatter(best["place"] + block.start, best["feature"])
        meter.reach(block.stop)
    labels[~records.readable] = -1
    numbers, none = np.arange(1, len(saved.classes) + 1), np.full(count, -1)
    codebook = Codebook(numbers, numbers[:0], saved.classes, (None,) * len(numbers), saved.text_columns, None)
    remarks = _remarks(silent, unknown, inputs.columns)
    table = assignment_table(
        records, np.arange(count), Verdicts(labels, none, confidences, none), codebook, remarks
    )
    if with_evidence:
        name = "evidence"
        while name in table.columns:
            name += "_gemsift"
        table = table.with_columns(pl.when(pl.col("group").is_not_null()).then(reasons).alias(name))
    if flagged := int((remarks.is_not_null().to_numpy() & records.readable).sum()):
        return table, (*inputs.notes, f"Flagged {counted(flagged, 'row')}. The note column says why.")
    return table, inputs.notes


def _judge(
    predictor: Predictor, block: tuple[Sequence[str], Floats, bool]
) -> tuple[Ints, Floats, Flags, Flags, pl.DataFrame | None]:
    """Each record's class and confidence, whether it is silent or unknown, and on request the reasons."""
    texts, cells, with_evidence = block
    chances = predictor.probabilities(tallies := predictor.reader.read(texts, cells))
    best = _best_reasons(evidence(predictor, tallies, texts)) if with_evidence else None
    unknown = _unknown(predictor.reader, tallies)
    return chances.argmax(axis=1), chances.max(axis=1), tallies.silent, unknown, best


def class_probabilities(saved: SavedClassifier, records: Records, text: Sequence[str]) -> pl.DataFrame:
    """A row for each record and a column for each class; null where a record could not be read."""
    inputs = _read(saved, records, text)
    chances = np.vstack(
        [
            saved.predictor.probabilities(tallies)
            for _, tallies in saved.predictor.read(inputs.texts, inputs.cells)
        ]
    )
    chances[~records.readable] = np.nan
    return pl.DataFrame(chances, saved.classes, orient="row").fill_nan(None)


def explain(saved: SavedClassifier, records: Records, text: Sequence[str]) -> pl.DataFrame:
    inputs, names = _read(saved, records, text), pl.Series(saved.classes)
    found = pl.concat(
        evidence(saved.predictor, tallies, inputs.texts[block]).with_columns(pl.col("place") + block.start)
        for block, tallies in saved.predictor.read(inputs.texts, inputs.cells)
    )
    found = found.filter(records.readable[found["place"].to_numpy()])
    own = {
        "row": found["place"] + 1,
        "class": names.gather(found["label"]),
    }
    return pl.DataFrame(own).hstack(found.select("kind", "feature", "weight"))


def probe_of(reader: Reader) -> Floats:
    if TRANSFORMER not in reader.encoders:
        return np.zeros(0, np.float32)
    return probe_vector(reader.encoders[TRANSFORMER])


def _read(saved: SavedClassifier, records: Records, text: Sequence[str]) -> _Inputs:
    reader, table = saved.predictor.reader, records.table
    if text and not saved.text_columns:
        raise InputError("This model classifies by a table's columns alone. Leave out the text.")
    if missing := [field.name for field in reader.fields if find_column(table, field.name) is None]:
        raise InputError(
            f"The model classifies by {listed(missing)}, which this input lacks. Its columns are "
            f"{listed(table.columns)}. Add what is missing; cells may be empty."
        )
    probe = probe_of(reader)
    if probe.shape != saved.probe.shape or not np.allclose(probe, saved.probe, atol=0.02):
        raise InputError(
            f"The encoder {reader.encoders[TRANSFORMER]!r} has changed since training. "
            "Restore it, or train again."
        )
    columns = match_fields(table, reader.fields)
    cells = np.column_stack([np.zeros((table.height, 0)), *(column.values for column in columns)])
    if not saved.text_columns:
        return _Inputs([], columns, cells, ())
    matched = match_text_columns(table, saved.text_columns, text=text)
    return _Inputs(Texts(join_texts(table, matched.text)), columns, cells, matched.notes)


def _unknown(reader: Reader, tallies: Tallies) -> Flags:
    """Whether a text has words, but none that the model knows. A row's known words come first in it."""
    if reader.lexicon is None or tallies.counts is None:
        return tallies.worded
    starts, stems = tallies.counts.indptr, len(reader.lexicon.stems)
    firsts = np.append(tallies.counts.indices, stems)[starts[:-1]]
    return tallies.worded & ((firsts >= stems) | (np.diff(starts) == 0))


def _remarks(silent: Flags, unknown: Flags, columns: Sequence[Column]) -> pl.Series:
    flags = [(SILENT, silent), (UNKNOWN, unknown)]
    flags += [(f"{column.field.name} was not understood", column.unread) for column in columns]
    parts = [pl.when(pl.Series(rows)).then(pl.lit(remark)) for remark, rows in flags]
    return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True).replace("", None)).to_series()


def _best_reasons(found: pl.DataFrame) -> pl.DataFrame:
    """For each place, the few terms and columns that spoke most for its class."""
    favouring = found.filter((pl.col("kind") != OTHER) & (pl.col("weight") > 0))
    return favouring.group_by("place", maintain_order=True).agg(
        pl.col("feature").head(_REASONS_SHOWN).str.join("; ")
    )
