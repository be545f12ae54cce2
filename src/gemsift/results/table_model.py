"""A fitted segmentation: all that is needed to give any row of a table its group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from gemsift.clustering.gem.model import GroupMixture, Judgement
from gemsift.compute.arrays import Flags, Floats, Ints, places_in
from gemsift.compute.blocks import map_blocks
from gemsift.compute.dense import dense_product
from gemsift.compute.long_tables import Stacked, block_rows, table_hashes
from gemsift.compute.progress import Meter
from gemsift.compute.remote import map_parts
from gemsift.features.corpus import Corpus
from gemsift.features.documents import Preparation
from gemsift.features.space import Space
from gemsift.features.table import Features, TableSpace
from gemsift.reading.fields import Column
from gemsift.results.model import Verdicts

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

    def place(self, corpus: Corpus, done: Floats | None = None) -> Floats:
        """(records, axes), NaN for a record with no usable text. The first may be `done` already."""
        places = np.full((len(corpus.texts) + 1, self.axes.shape[1]), np.nan)
        done = places[:0] if done is None else done
        places[: len(done)] = done
        blocks = corpus.blocks(np.arange(len(done), len(corpus.texts)))
        meter = Meter("Reading the text", sum(map(len, blocks)))
        for block, own in zip(blocks, map_parts(_place, map(corpus.part, blocks), self), strict=True):
            places[block] = own
            meter.advance(len(block))
        return places[corpus.places]


def _place(axes: TextAxes, part: tuple[list[str], Floats | None]) -> Floats:
    documents = axes.preparation.prepare(*part)
    return axes.project(axes.space.features(documents).vectors, documents.reasons)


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
    matrix: Features
    hashes: Ints
    known: Ints
    usable: Flags

    def take(self, rows: Ints) -> Evidence:
        columns = [replace(own, values=own.values[rows], unread=own.unread[rows]) for own in self.columns]
        matrix = Features(self.matrix.space, columns, self.matrix.further[rows])
        return Evidence(columns, matrix, self.hashes[rows], self.known[rows], self.usable[rows])


def gather_evidence(
    space: TableSpace,
    columns: Sequence[Column],
    text: tuple[Floats, Corpus] | None,
    known: Ints,
    readable: Flags,
) -> Evidence:
    """`text` holds each record's place on the text's axes, and the documents."""
    hashes = table_hashes(Stacked([column.values for column in columns]))
    places: Floats = np.zeros((len(known), 0))
    if text is not None:
        places, corpus = text
        hashes += np.append(corpus.hashes, np.uint64(0))[corpus.places]
    usable = readable.copy()
    usable[_empty_rows(space, columns, places, known < 0)] = False
    return Evidence(columns, Features(space, columns, places), hashes, known, usable)


def _empty_rows(space: TableSpace, columns: Sequence[Column], places: Floats, among: Flags) -> Ints:
    """Those with no feature. A column's last feature is missing only if its others are."""
    rows = np.flatnonzero(among & np.isnan(space.scales[0].features(columns[0].values)[-1]))
    for scale, column in zip(space.scales[1:], columns[1:], strict=True):
        rows = rows[np.isnan(scale.features(column.values[rows])[-1])]
    return rows[np.isnan(places[rows]).all(axis=1)]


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

    def judge(self, evidence: Evidence, plain: Judgement | None = None) -> Verdicts:
        """`plain` is the mixture's full judgement, if that has been made. It is used up."""
        labels, _, confidences, fits = plain or self.model.judge(evidence.matrix, fully=True)
        wanted = evidence.known
        if len(self.pinned_hashes):
            pins = places_in(self.pinned_hashes, evidence.hashes)
            wanted = np.where(wanted < 0, np.append(self.pinned_labels, -1)[pins], wanted)
        moved = np.flatnonzero((wanted >= 0) & (wanted != labels))
        labels[moved] = wanted[moved]
        for start in range(0, len(moved), self.model.block):
            rows = moved[start : start + self.model.block]
            matrix = evidence.matrix[rows]
            confidences[rows] = np.exp(self.model.log_memberships(matrix)[np.arange(len(rows)), labels[rows]])
            fits[rows] = self.model.fits(matrix, labels[rows])
        confidences[evidence.known >= 0] = 1.0
        labels[~evidence.usable], fits[~evidence.usable] = -1, 0
        nothing, no_reason = (np.broadcast_to(np.int64(value), len(labels)) for value in (-1, 0))
        return Verdicts(labels, nothing, confidences, no_reason, fits)

    def outliers(self, evidence: Evidence) -> Flags:
        """(records,) those with a value that was passed over."""
        table = evidence.matrix
        flags = map_blocks(
            lambda part: self.model.coding.absurd(table[part]).any(axis=1), table.shape[0], block_rows(table)
        )
        return np.concatenate([np.zeros(0, bool), *flags])

    def absurd(self, evidence: Evidence) -> Flags:
        """(records, used columns) the values that were passed over, since no other is anywhere near."""
        flags = np.zeros(evidence.matrix.shape, bool)
        flags[:, self.model.coding.numeric] = self.model.coding.absurd(evidence.matrix[:])
        return flags[:, self.space.firsts]

    def notes(self, evidence: Evidence, outliers: Flags | None = None) -> pl.Series:
        """For each record, what was amiss with it, or null. The `outliers` may be known already."""
        names = [field.name for field in self.space.fields]
        remarks = [
            *(f"{name} is implausible" for name in names),
            *(f"{name} was not understood" for name in names),
        ]
        amiss = self.outliers(evidence) if outliers is None else outliers
        suspects = np.flatnonzero(
            reduce(np.logical_or, (column.unread for column in evidence.columns), amiss)
        )
        few = evidence.take(suspects)
        flags = np.column_stack([self.absurd(few), *(column.unread for column in few.columns)])
        flagged = flags.any(axis=1)
        kinds, which = np.unique(flags[flagged], axis=0, return_inverse=True)
        texts = ["flagged: " + "; ".join(remarks[at] for at in np.flatnonzero(kind)) for kind in kinds]
        if not texts and evidence.usable.all():
            return pl.Series(dtype=pl.String).clear(len(amiss))
        codes = np.zeros(len(amiss), np.uint32)
        codes[suspects[flagged]] = which + 2
        codes[~evidence.usable] = 1
        return pl.Series([None, NO_VALUES, *texts], dtype=pl.String).gather(codes)
