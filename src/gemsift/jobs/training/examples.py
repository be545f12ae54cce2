"""The first stage of `train`: which rows and columns can teach, and what is amiss with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from gemsift.classification.splits import thinned
from gemsift.compute.arrays import Flags, Floats, Ints, first_few
from gemsift.compute.hashing import content_hashes, scramble
from gemsift.compute.long_tables import table_hashes
from gemsift.compute.pace import paced
from gemsift.compute.remote import map_threaded
from gemsift.errors import InputError
from gemsift.jobs.training.labels import Labels, giveaway, read_classes
from gemsift.reading import Columns, Records, join_texts
from gemsift.reading.fields import Column, Field
from gemsift.reading.measurements import read_measurements
from gemsift.reading.wording import counted, listed

# A text of this many letters does not recur by chance, so it marks a copy whatever the other cells hold.
_TELLING_LETTERS = 40
# A column with more values than this may all but name a row.
_FEW_VALUES = 50
# So many rows of each class come first, and so are in every sample.
_ANCHORS = 7
# Texts whose plain forms are held at once.
_BLOCK_ROWS = 20_000
#: Of a text: how many letters it has, their hash, and its own.
_MARKS = np.dtype([("letters", np.int64), ("plain", np.uint64), ("exact", np.uint64)])


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows to learn from, in an order that their content and the seed decide.

    Attributes:
        rows: Their places in the input.
        texts: None without text.
        families: Copies share one. They are numbered from 0 in order.
        sizes: (classes,) each one's usable rows, with all their copies.
    """

    rows: Ints
    texts: pl.Series | None
    cells: Floats
    fields: tuple[Field, ...]
    labels: Ints
    families: Ints
    classes: tuple[str, ...]
    sizes: Ints
    notes: tuple[str, ...]

    def part(self, rows: slice) -> tuple[list[str], Floats]:
        return [] if self.texts is None else self.texts[rows].to_list(), self.cells[rows]


def gather_examples(
    records: Records, columns: Columns, named: bool, label: str, chosen: Flags, seed: int
) -> Examples:
    """`named` says that the user chose the table's columns, and `chosen` marks the rows that may be used."""
    table, rows = records.table.filter(chosen), np.flatnonzero(chosen)
    texts = join_texts(table, columns.text) if columns.text else None
    marks = np.zeros(len(rows), _MARKS) if texts is None else _all_marks(texts)
    used, column_notes = _read_columns(table, columns, named)
    said = marks["letters"] > 0
    for column in used:
        said = said | ~np.isnan(column.values)
    classes = read_classes(table[label], said)
    used, leak_notes = _without_giveaways(used, classes, named)

    places = np.flatnonzero(classes.labels >= 0)
    labels = classes.labels[places]
    cells = np.column_stack([np.zeros((len(places), 0)), *(column.values[places] for column in used)])
    order, families = _arrange(marks[places], cells, labels, seed)
    copy_notes = tuple(_copy_notes(rows[places][order], families, labels[order]))
    if not used:
        kept = thinned(families, labels[order])
        order, families = order[kept], families[kept]
    order, families = _anchored(order, families, labels[order])
    return Examples(
        rows[places][order],
        None if texts is None else texts.gather(places[order]),
        cells[order],
        tuple(column.field for column in used),
        labels[order],
        families,
        classes.names,
        np.bincount(labels),
        (*column_notes, *classes.notes, *leak_notes, *copy_notes),
    )


def _all_marks(texts: pl.Series) -> Any:
    starts = range(0, len(texts), _BLOCK_ROWS)
    parts = map_threaded(_marks, (texts[start : start + _BLOCK_ROWS] for start in starts))
    return np.concatenate(list(paced("Looking for copies", parts, len(starts))))


def _marks(_: None, texts: pl.Series) -> Any:
    """A text's letters are what is left without case, spacing and punctuation."""
    letters = texts.str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}\p{M}]+", "").str.normalize("NFKC")
    marks = np.empty(len(texts), _MARKS)
    marks["letters"] = letters.str.len_chars().to_numpy()
    marks["plain"], marks["exact"] = (content_hashes(own.cast(pl.Binary)) for own in (letters, texts))
    return marks


def _read_columns(table: pl.DataFrame, columns: Columns, named: bool) -> tuple[list[Column], list[str]]:
    if not columns.table:
        if not columns.text:
            raise InputError("There is no column to learn from beside the label. Add text or other columns.")
        return [], []
    try:
        measured = read_measurements(
            table, replace(columns, roles=dict.fromkeys(columns.table, "used")), named
        )
    except InputError as error:
        raise InputError(str(error).replace("form groups", "be learned from")) from None
    notes = list(measured.notes)
    if measured.reasons:
        reasons = [f'"{name}" ({reason})' for name, reason in measured.reasons.items()]
        notes.append(f"Not used: {', '.join(reasons[:8])}{' and others' if reasons[8:] else ''}.")
    # By name, so that the order of the columns does not matter.
    return sorted(measured.used, key=lambda column: column.field.name), notes


def _without_giveaways(
    used: Sequence[Column], classes: Labels, named: bool
) -> tuple[list[Column], list[str]]:
    """A column that restates the label is left out, unless the user asked for it or there is no other."""
    known = classes.labels >= 0
    found = {column: giveaway(column.values[known], classes.labels[known]) for column in used}
    restating = [column for column, verdict in found.items() if verdict == "restates"]
    dropped = [] if named or len(restating) == len(used) else restating
    notes = []
    if dropped:
        notes.append(
            f"Left out {listed([column.field.name for column in dropped])}: it gives the label away, and "
            "new records are unlikely to have it. To keep it, name the columns with --use."
        )
    if suspect := [
        column.field.name for column, verdict in found.items() if verdict and column not in dropped
    ]:
        notes.append(
            f"The label can be read off {listed(suspect, 5)} alone. If that was filled in with the label or "
            "after it, the accuracy will not hold for new records: leave it out and train again."
        )
    return [column for column in used if column not in dropped], notes


def _arrange(marks: Any, cells: Floats, labels: Ints, seed: int) -> tuple[Ints, Ints]:
    """An order in which copies are together, and each row's rising family in that order."""
    hashes, wordless = table_hashes(cells), marks["letters"] == 0
    keys = marks["plain"] + np.where(marks["letters"] >= _TELLING_LETTERS, np.uint64(0), hashes)
    exact = hashes + marks["exact"]
    if wordless.any():
        # Equal rows with one label are interchangeable, so numbering them depends on no order.
        order = np.lexsort((exact, labels, keys))
        numbers = np.argsort(order).astype(np.uint64)
        keys = np.where(wordless & _recurs_by_chance(cells, keys), numbers, keys)
    keys = scramble(keys, seed)
    order = np.lexsort((exact, labels, keys))
    return order, np.unique(keys[order], return_inverse=True)[1]


def _recurs_by_chance(cells: Floats, keys: Ints) -> Flags:
    """Marks rows that independent columns would be expected to repeat: their equals are cases, not copies."""
    _, families, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    repeated = np.flatnonzero(sizes[families] > 1)
    expected = np.full(len(repeated), float(len(keys)))
    for column in cells.T if len(repeated) else ():
        values, counts = np.unique(column, return_counts=True)
        uses = counts[np.searchsorted(values, column[repeated])]
        # A row's own copies do not show that its value is common.
        expected *= (uses - (len(values) > _FEW_VALUES) * sizes[families[repeated]]) / len(keys)
    return np.isin(np.arange(len(keys)), repeated[expected >= 1], kind="table")


def _anchored(order: Ints, families: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """The same rows, with the first few families of each class moved to the front."""
    starts = np.flatnonzero(np.diff(families, prepend=-1) | np.diff(labels, prepend=-1))
    anchors = np.isin(families, families[starts[first_few(labels[starts], _ANCHORS)]])
    moved = np.argsort(~anchors, kind="stable")
    return order[moved], np.cumsum(np.diff(families[moved], prepend=-1) != 0) - 1


def _copy_notes(rows: Ints, families: Ints, labels: Ints) -> Iterator[str]:
    if copies := len(families) - families[-1] - 1:
        yield (
            f"Found {counted(copies, 'copy', 'copies')} of other rows, ignoring case and punctuation. "
            "A row and its copies are never on both sides of a test."
        )
    torn = np.unique(families[1:][(np.diff(families) == 0) & (np.diff(labels) != 0)])
    if len(torn):
        own = np.flatnonzero(families == torn[0])
        first, other = sorted(
            int(rows[own][labels[own] == label].min()) + 1 for label in labels[own[[0, -1]]]
        )
        yield (
            f"The labels conflict within {counted(len(torn), 'set')} of copies, such as rows {first} and "
            f"{other}. All were kept; no model can get them all right."
        )
