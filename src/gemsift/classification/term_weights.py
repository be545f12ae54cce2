"""The selection and the weights of terms, learned from some rows of a matrix that was counted once."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.classification.lexicon import Lexicon
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel
from gemsift.features.weighting import smoothed_idf

#: The lengths of a row's terms, pairs and runs of letters. The last two repeat the first, so they count less.
LENGTHS = (1.0, 0.5, 0.7)
# A term that one row holds still helps, but a pair or a run of letters must link two.
_FEWEST_ROWS = (1, 2, 2)
# Each kind of column gets this many weights, which bounds the model's size; the rarest columns go.
_MOST_WEIGHTS, _FEWEST_COLUMNS, _MOST_COLUMNS = 2_000_000, 10_000, 200_000


@dataclass(frozen=True, eq=False)
class TermWeights:
    """Log tf-idf, with each kind of column scaled to its own length.

    Attributes:
        places: (lexicon's columns,) each one's place among the selected, or -1.
        idf: (selected,)
        bounds: Where each kind starts among the selected, then where the last ends.
    """

    places: Ints
    idf: Floats
    bounds: Ints

    def weigh(self, counts: csr_matrix, rows: Ints) -> csr_matrix:
        """(rows, selected) from a valid matrix whose rows hold the three kinds in order."""
        if counts.shape[1] != len(self.places):
            raise ValueError(f"There are {counts.shape[1]} columns of counts for {len(self.places)} terms.")
        room = int(np.diff(counts.indptr)[rows].sum())
        indptr, indices = np.zeros(len(rows) + 1, np.int64), np.empty(room, np.int32)
        data, lengths = np.empty(room, np.float32), np.array(LENGTHS)
        _weigh(*_flat(counts, rows), self.places, self.idf, self.bounds, lengths, indptr, indices, data)
        return csr_matrix((data[: indptr[-1]], indices[: indptr[-1]], indptr), (len(rows), len(self.idf)))


def learn_term_weights(lexicon: Lexicon, counts: csr_matrix, rows: Ints, classes: int) -> TermWeights:
    """Nothing depends on a row that is not among `rows`."""
    frequencies, bounds = np.zeros(counts.shape[1], np.int64), lexicon.bounds
    _count_rows(*_flat(counts, rows), frequencies)
    most = min(max(_MOST_WEIGHTS // classes, _FEWEST_COLUMNS), _MOST_COLUMNS)
    kept = np.zeros(len(frequencies), bool)
    for start, end, fewest in zip(bounds, bounds[1:], _FEWEST_ROWS, strict=False):
        own = np.flatnonzero(frequencies[start:end] >= fewest) + start
        kept[own if len(own) <= most else own[np.argsort(-frequencies[own], kind="stable")[:most]]] = True
    first, second = lexicon.halves(np.arange(len(lexicon.pairs)))
    kept[bounds[1] : bounds[2]] &= kept[first] & kept[second]
    places = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
    idf = smoothed_idf(frequencies[kept], len(rows)).astype(np.float32)
    return TermWeights(places, idf, np.searchsorted(np.flatnonzero(kept), bounds))


def whole_weights(lexicon: Lexicon, idf: Floats) -> TermWeights:
    """For a lexicon that holds only what was selected."""
    return TermWeights(np.arange(len(idf), dtype=np.int32), idf, lexicon.bounds)


def _flat(counts: csr_matrix, rows: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    starts, ends = counts.indptr[:-1][rows].astype(np.uint64), counts.indptr[1:][rows].astype(np.uint64)
    columns = counts.indices.astype(np.int32, copy=False).view(np.uint32)
    return starts, ends, columns, counts.data.astype(np.float32, copy=False)


@kernel
def _count_rows(starts: Ints, ends: Ints, columns: Ints, counts: Floats, frequencies: Ints) -> None:
    """Add 1 to a column's frequency for each of these rows that holds it."""
    for row in range(len(starts)):
        for at in range(starts[row], ends[row]):
            frequencies[columns[at]] += counts[at] > 0


@kernel
def _weigh(
    starts: Ints,
    ends: Ints,
    columns: Ints,
    counts: Floats,
    places: Ints,
    idf: Floats,
    bounds: Ints,
    lengths: Floats,
    indptr: Ints,
    indices: Ints,
    data: Floats,
) -> None:
    """Write CSR rows of (1 + ln count) × idf over the selected columns, each kind scaled to its length.

    Picking rows and columns, weighing and scaling are one pass, because every fold repeats them.
    """
    stored = 0
    for row in range(len(starts)):
        at, end = np.int64(starts[row]), np.int64(ends[row])
        for kind in range(len(lengths)):
            first, squares = stored, 0.0
            while at < end:
                place = places[columns[at]]
                if place >= bounds[kind + 1]:
                    break
                if place >= 0:
                    value = idf[place]
                    if counts[at] > 1:
                        value *= np.log(counts[at]) + np.float32(1)
                    indices[stored], data[stored] = place, value
                    squares += value * value
                    stored += 1
                at += 1
            scale = np.float32(lengths[kind] / np.sqrt(squares))
            for own in range(first, stored):
                data[own] *= scale
        indptr[row + 1] = stored
