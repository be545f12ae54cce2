"""The distinct documents of an input, in an order that their content alone decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints, first_few
from gemsift.compute.hashing import content_hashes, scramble
from gemsift.compute.long_tables import hash_order
from gemsift.errors import InputError
from gemsift.features.texts import Texts, as_texts


@dataclass(frozen=True, eq=False)
class Corpus:
    """Distinct documents, ordered by a seeded hash, so that any first part is a fair sample.

    A few of each known group come first, so that no sample misses one.

    Attributes:
        vectors: The caller's own vectors, if any. They count as content.
        hashes: (documents,) unseeded content hashes.
        known: (documents,) the group that the user gave, or -1. Copies that differ in it are distinct.
        first_rows: (documents,) the first record that holds each document, from 0.
        places: (records,) each record's document, or -1 for a record that could not be read.
    """

    texts: Texts
    vectors: Floats | None
    hashes: Ints
    known: Ints
    first_rows: Ints
    places: Ints

    def led_by(self, leaders: Flags) -> tuple[Corpus, Ints]:
        """The same with the flagged documents first, and each document's former place."""
        order, moved = _leading(leaders)
        texts, vectors = self.texts.chosen(order), None if self.vectors is None else self.vectors[order]
        places = np.append(moved, -1)[self.places]
        return Corpus(
            texts, vectors, self.hashes[order], self.known[order], self.first_rows[order], places
        ), order

    def part(self, documents: slice | Ints) -> tuple[list[str], Floats | None]:
        return self.texts[documents], None if self.vectors is None else self.vectors[documents]

    def blocks(self, documents: Ints) -> list[Ints]:
        """The documents in blocks, in the order of their rows, so that a spool is read straight through."""
        held = np.zeros(len(self.places), bool)
        held[self.first_rows[documents]] = True
        ordered = self.places[held]
        return [ordered[block] for block in self.texts.chosen(ordered).blocks()]


@dataclass(frozen=True, eq=False)
class Wholes:
    """The distinct records whose sentences a corpus holds, in random order, and each sentence's record."""

    texts: Texts
    places: Ints

    def holders(self, corpus: Corpus) -> csr_matrix:
        """(the corpus's documents, records) ones where a record holds a sentence."""
        own = corpus.places >= 0
        cells = corpus.places[own], self.places[own]
        shape = len(corpus.texts), len(self.texts)
        return csr_matrix((np.ones(own.sum(), bool), cells), shape).astype(np.float32)


def gather_corpus(
    texts: Sequence[str] | pl.Series, readable: Flags, vectors: Any, seed: int, known: Ints | None = None
) -> Corpus:
    texts, rows = as_texts(texts), np.flatnonzero(readable)
    hashes = texts.hashes[rows]
    if vectors is not None:
        vectors = _checked(vectors, len(texts))[rows]
        hashes = hashes + scramble(content_hashes(row.tobytes() for row in vectors))
    known = np.full(len(rows), -1) if known is None else known[rows]
    first, inverse = _distinct(hashes + (known + 1).astype(np.uint64), seed)
    if (leaders := first_few(known[first])).any():
        order, moved = _leading(leaders)
        first, inverse = first[order], moved[inverse]
    places = np.full(len(texts), -1)
    places[rows] = inverse
    own, first_rows = None if vectors is None else vectors[first], rows[first]
    return Corpus(texts.chosen(first_rows), own, hashes[first], known[first], first_rows, places)


def _distinct(hashes: Ints, seed: int) -> tuple[Ints, Ints]:
    """Where each distinct hash is first, in their seeded order, and the place of every hash in that order."""
    order, keys = hash_order(hashes, seed)
    new, places = np.ones(len(keys), bool), np.empty(len(keys), np.int64)
    new[1:] = keys[1:] != keys[:-1]
    places[order] = np.cumsum(new) - 1
    return order[new], places


def _leading(leaders: Flags) -> tuple[Ints, Ints]:
    """The order that puts the flagged first, and each one's place in it."""
    order, places = np.argsort(~leaders, kind="stable"), np.empty(len(leaders), np.int64)
    places[order] = np.arange(len(order))
    return order, places


def _checked(vectors: Any, records: int) -> Floats:
    """Only directions matter, so each row is scaled to keep its squares within float32."""
    try:
        array = np.array(vectors, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"vectors must be a dense array of numbers, with one row a record: {error}"
        ) from error
    if array.ndim != 2 or len(array) != records or not array.shape[1]:
        raise InputError(
            f"vectors has shape {array.shape}, but needs one row for each of the {records:,} records."
        )
    if len(bad := np.flatnonzero(~np.isfinite(array).all(axis=1))):
        raise InputError(
            f"vectors holds NaN or infinity in row {bad[0] + 1:,}. Use zeros for a missing vector."
        )
    return np.ldexp(array, -np.frexp(np.abs(array).max(axis=1, keepdims=True))[1]).astype(np.float32)
