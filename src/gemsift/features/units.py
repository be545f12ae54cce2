"""What is grouped: whole records, or their sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Ints
from gemsift.compute.progress import Meter
from gemsift.compute.remote import map_parts
from gemsift.compute.spool import Spool
from gemsift.features.texts import Texts
from gemsift.language.sentences import split_sentences


@dataclass(frozen=True, eq=False)
class Units:
    """Every record has at least one unit.

    Attributes:
        owners: (units,) each one's record, rising.
        numbers: (units,) each sentence's place in its record, from 1. None for whole records.
    """

    texts: Sequence[str]
    owners: Ints
    numbers: Ints | None = None

    def memberships(self, labels: Ints, count: int) -> csr_matrix:
        """(records, count) whether any unit of each record has each label."""
        own = labels >= 0
        if self.numbers is None:
            starts = np.zeros(len(own) + 1, np.int32)
            held = labels.astype(np.int32)[own]
            np.cumsum(own, dtype=np.int32, out=starts[1:])
            return csr_matrix((np.ones(len(held), bool), held, starts), (len(own), count))
        cells = self.owners[own], labels[own]
        return csr_matrix((np.ones(own.sum(), bool), cells), (int(self.owners[-1]) + 1, count))

    def sizes(self, labels: Ints, count: int) -> Ints:
        """(count,) the records that have each label."""
        held = labels[labels >= 0] if self.numbers is None else self.memberships(labels, count).indices
        return np.bincount(held, minlength=count)

    def place(self, unit: int) -> tuple[int, int | None]:
        """A unit's row and sentence, from 1."""
        return int(self.owners[unit]) + 1, None if self.numbers is None else int(self.numbers[unit])

    def of(self, record: int, sentence: int = 0) -> range:
        """A record's units, or one of its sentences."""
        own = range(*np.searchsorted(self.owners, [record, record + 1]))
        return own[sentence - 1 : sentence] if sentence and self.numbers is not None else own


def units_of(texts: Texts, readable: Flags, sentences: bool) -> Units:
    """A record that is blank or takes no part is one unit."""
    if not sentences:
        return Units(texts, np.arange(len(texts)))
    blocks, meter = texts.blocks(), Meter("Splitting the sentences", len(texts))
    parts = map_parts(_split, ((texts[block], readable[block], block.start) for block in blocks))
    spool, tables = Spool(), []
    for block, part in zip(blocks, parts, strict=True):
        tables.append(spool.keep(part))
        meter.reach(block.stop)
    table = pl.concat(tables, rechunk=False)
    owners = table["owner"].to_numpy(writable=True)
    return Units(Texts(table["text"]), owners, np.arange(len(owners)) - np.searchsorted(owners, owners) + 1)


def _split(_: None, block: tuple[list[str], Flags, int]) -> pl.DataFrame:
    """The sentences of some records, given whether each is readable and the number of the first."""
    texts, readable, first = block
    found = split_sentences(
        [text if wanted else "" for text, wanted in zip(texts, readable.tolist(), strict=True)]
    )
    whole = np.setdiff1d(np.arange(len(texts)), found.owners)
    owners, pieces = np.append(found.owners, whole), [*found.texts, *(texts[at] for at in whole.tolist())]
    order = np.argsort(owners, kind="stable")
    return pl.DataFrame({"owner": owners + first, "text": pl.Series(pieces, dtype=pl.String)})[order]
