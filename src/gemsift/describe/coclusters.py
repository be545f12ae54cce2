"""The words that belong with each group, and the document x word matrix in the order of the groups."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints, members_of, offsets_of
from gemsift.compute.sparse import indicator
from gemsift.describe.words import Words
from gemsift.results.structures import BlockMatrix

# Cells along each side: few enough that one holds several entries, and enough for a hundred blocks.
_CELLS = 200
# The scale of shades ends at the density under which this share of the entries lie, and not before this.
_PEAK_SHARE, _LEAST_PEAK = 0.9, 2.0


def group_words(words: Words, labels: Ints, stems: Sequence[str], word_labels: Ints) -> list[Ints]:
    """For each label, its places among `words.terms.stems`, those that most of its documents hold first.

    `word_labels` are those of `stems`. What cannot be a term, such as a number, is left out, as are
    documents and stems labelled -1.
    """
    given, count = dict(zip(stems, word_labels.tolist(), strict=True)), int(labels.max()) + 1
    owners = np.array([given.get(stem, -1) for stem in words.terms.stems], np.int64)
    owners[words.usual_forms < 0] = -1
    held = (indicator(labels, count) @ words.presence).tocsr()
    inside = np.asarray(held.multiply(indicator(owners, count)).sum(axis=0)).ravel()
    overall = np.asarray(held.sum(axis=0)).ravel()
    return [own[np.lexsort((-overall[own], -inside[own]))] for own in members_of(owners, count)]


def block_matrix(
    presence: csr_matrix, documents: Sequence[Ints], stems: Sequence[Ints], groups: Sequence[int]
) -> BlockMatrix | None:
    """The picture of groups with these rows and columns of `presence`; None if they hold nothing."""
    matrix = presence[np.concatenate(documents)][:, np.concatenate(stems)].astype(np.float64)
    if not matrix.nnz:
        return None
    rows, columns = np.arange(matrix.shape[0] + 1), offsets_of(matrix.getnnz(axis=0))
    cells = (_shares(rows) @ matrix @ _shares(columns).T).toarray()
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    densities = np.divide(cells, expected, out=np.zeros_like(cells), where=expected > 0)
    order = np.argsort(densities, axis=None)
    peak = densities.flat[order[np.searchsorted(cells.flat[order].cumsum(), _PEAK_SHARE * cells.sum())]]
    return BlockMatrix(
        tuple(groups),
        _edges(rows, documents),
        _edges(columns, stems),
        densities.astype(np.float32),
        max(float(peak), _LEAST_PEAK),
        *matrix.shape,
    )


def _edges(offsets: Ints, parts: Sequence[Ints]) -> Floats:
    return offsets[offsets_of([len(part) for part in parts])] / offsets[-1]


def _shares(offsets: Ints) -> csr_matrix:
    """(cells, items) the share of each item, lying between two offsets, that falls in each equal cell."""
    items, cells = offsets * _CELLS, np.arange(_CELLS + 1) * offsets[-1]
    cuts = np.union1d(items, cells)
    item, cell = (np.searchsorted(edges, cuts[:-1], "right") - 1 for edges in (items, cells))
    return csr_matrix((np.diff(cuts) / np.diff(items)[item], (cell, item)), (_CELLS, len(items) - 1))
