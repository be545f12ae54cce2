"""A fitted segmentation: all that is needed to give any row of a table its group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from gemsift.clustering.gem.model import GroupMixture
from gemsift.compute.arrays import Flags, Floats, Ints, places_in
from gemsift.compute.dense import dense_product
from gemsift.compute.hashing import row_hashes
from gemsift.features.corpus import Corpus
from gemsift.features.documents import Preparation
from gemsift.features.space import Space
from gemsift.features.table import TableSpace
from gemsift.reading.fields import Column
from gemsift.results.model import BLOCK_DOCUMENTS, Verdicts

NO_VALUES = "no value in any used column"


@dataclass(frozen=True, eq=False)
class TextAxes:
    """Places documents on the few axes along which their own groups differ.

    Attributes:
        axes: (the space's dimensions, axes)
    """

    preparation: Preparation
    space: Space
    axes: Floats

    def project(self, vectors: Floats, reasons: Ints) -> Floats:
        """(documents, axes) from their vectors in the space, NaN for one that is not usable."""
        return np.where(reasons[:, None] > 0, np.nan, dense_product(vectors, self.axes))

    def place(self, corpus: Corpus, *done: Floats) -> Floats:
        """(records, axes), NaN for a record with no usable text. The first blocks may be `done` already."""
        blocks = list(done)
        for first in range(len(done) * BLOCK_DOCUMENTS, len(corpus.texts), BLOCK_DOCUMENTS):
            documents = self.preparation.prepare(*corpus.part(slice(first, first + BLOCK_DOCUMENTS)))
            blocks.append(self.project(self.space.features(documents).vectors, documents.reasons))
        return np.vstack([*blocks, np.full((1, self.axes.shape[1]), np.nan)])[corpus.places]


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the groups are judged on, one row a record.

    Attributes:
        columns: The used ones, as they were read.
        matrix: Their features, and then the text's.
        hashes: Of the columns' values and the text.
        known: The group that the user gave, or -1.
        usable: Whether the record could be read, and has a value or a known group.
    """

    columns: Sequence[Column]
    matrix: Floats
    hashes: Ints
    known: Ints
    usable: Flags


def gather_evidence(
    space: TableSpace,
    columns: Sequence[Column],
    text: tuple[Floats, Corpus] | None,
    known: Ints,
    readable: Flags,
) -> Evidence:
    """`text` holds each record's place on the text's axes, and the documents."""
    matrix, hashes = space.matrix(columns), row_hashes(np.column_stack([column.values for column in columns]))
    if text is not None:
        places, corpus = text
        matrix = np.hstack([matrix, places])
        hashes += np.append(corpus.hashes, np.uint64(0))[corpus.places]
    return Evidence(columns, matrix, hashes, known, readable & ((known >= 0) | ~np.isnan(matrix).all(axis=1)))


@dataclass(frozen=True, eq=False)
class TableSorter:
    """Gives rows their labels, each on its own.

    Attributes:
        pinned_hashes: Sorted hashes of the rows whose fitted label is not the mixture's.
        pinned_labels: Their labels.
    """

    space: TableSpace
    text: TextAxes | None
    model: GroupMixture
    pinned_hashes: Ints
    pinned_labels: Ints

    def judge(self, evidence: Evidence) -> Verdicts:
        labels, confidences = self.model.judge(evidence.matrix)
        pins = places_in(self.pinned_hashes, evidence.hashes)
        pinned = np.flatnonzero(pins >= 0)
        labels[pinned] = self.pinned_labels[pins[pinned]]
        logs = self.model.log_memberships(evidence.matrix[pinned])
        confidences[pinned] = np.exp(logs[np.arange(len(pinned)), labels[pinned]])
        given = evidence.known >= 0
        labels[given], confidences[given] = evidence.known[given], 1.0
        labels[~evidence.usable] = -1
        return Verdicts(labels, np.full(len(labels), -1), confidences, np.zeros(len(labels), np.int64))

    def fits(self, evidence: Evidence, labels: Ints) -> Floats:
        """(records,) the log density of each in its group."""
        return np.where(labels < 0, 0, -self.model.distances(evidence.matrix, labels.clip(0)))

    def absurd(self, evidence: Evidence) -> Flags:
        """(records, used columns) the values that were passed over, since no other is anywhere near."""
        flags = np.zeros(evidence.matrix.shape, bool)
        flags[:, self.model.coding.numeric] = self.model.coding.absurd(evidence.matrix)
        return flags[:, self.space.firsts]

    def notes(self, evidence: Evidence) -> pl.Series:
        """For each record, what was amiss with it, or null."""
        names = [field.name for field in self.space.fields]
        remarks = [
            *(f"{name} is implausible" for name in names),
            *(f"{name} was not understood" for name in names),
        ]
        flags = np.column_stack([self.absurd(evidence), *(column.unread for column in evidence.columns)])
        flagged = np.flatnonzero(flags.any(axis=1))
        kinds, which = np.unique(flags[flagged], axis=0, return_inverse=True)
        texts = ["flagged: " + "; ".join(remarks[at] for at in np.flatnonzero(kind)) for kind in kinds]
        codes = np.zeros(len(flags), np.int64)
        codes[flagged] = which + 2
        codes[~evidence.usable] = 1
        return pl.Series([None, NO_VALUES, *texts], dtype=pl.String).gather(codes)
