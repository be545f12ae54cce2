"""Texts that stay in their column, and become Python strings only a block at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, overload

import numpy as np
import polars as pl

from gemsift.compute.arrays import Ints
from gemsift.compute.hashing import content_hashes
from gemsift.compute.progress import Meter
from gemsift.compute.spool import trim

# A block's words and vectors take some tens of megabytes. In smaller ones, the same words are stemmed often.
_BLOCK_TEXTS, _BLOCK_BYTES = 10_000, 2**22
# A row of a spool maps in its neighbours too. If rows span more bytes than this, they are fetched so many
# at a time, and the pages given back.
_SPAN_BYTES, _SCATTERED_ROWS = 2**26, 256
# What `str.strip` removes, which is four more than Polars would.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


class Texts(Sequence[str]):
    """The texts of a list or of a column with no nulls; or, stripped, those of its `rows`."""

    def __init__(self, source: Sequence[str] | pl.Series, rows: Ints | None = None) -> None:
        # Polars copies the bytes that it gathers from several chunks. Joining the chunks copies none.
        self.source = source.rechunk() if isinstance(source, pl.Series) else source
        self._rows = rows

    def __len__(self) -> int:
        return len(self.source if self._rows is None else self._rows)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice | Ints) -> list[str]: ...
    def __getitem__(self, at: Any) -> str | list[str]:
        if not isinstance(at, slice | np.ndarray):
            return self.source[int(at)] if self._rows is None else self.source[int(self._rows[at])].strip()
        if self._rows is not None:
            return list(map(str.strip, self._fetch(self._rows[at])))
        return self._fetch(np.arange(*at.indices(len(self))) if isinstance(at, slice) else at)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self.__getitem__, self.blocks()))

    def chosen(self, places: Ints) -> Texts:
        """Those at these places, stripped. None is read yet."""
        return Texts(self.source, places if self._rows is None else self._rows[places])

    def detached(self, places: Ints) -> Sequence[str]:
        """Those at these places, stripped, without the rest: cheap to send, as they are no strings yet."""
        rows = places if self._rows is None else self._rows[places]
        if isinstance(self.source, pl.Series) and self._are_near(rows):
            return Texts(self.source.gather(rows), np.arange(len(rows)))
        return self.chosen(places)[:]

    def blocks(self) -> list[slice]:
        """Runs of texts, bounded in number and in length."""
        if isinstance(self.source, pl.Series):
            sizes = self.source.str.len_bytes().to_numpy()
        else:
            sizes = np.fromiter(map(len, self.source), np.int64, len(self.source))
        sizes = sizes if self._rows is None else sizes[self._rows]
        ends = np.cumsum(np.maximum(sizes, _BLOCK_BYTES // _BLOCK_TEXTS), dtype=np.int64)
        starts = np.flatnonzero(np.diff((ends - 1) // _BLOCK_BYTES, prepend=-1))
        return [slice(start, end) for start, end in pairwise([*starts.tolist(), len(sizes)])]

    @cached_property
    def hashes(self) -> Ints:
        """Of each text, stripped."""
        hashes, meter = np.empty(len(self), np.uint64), Meter("Looking for copies", len(self))
        # Sending a text to a cluster would cost as much as hashing it here.
        for block in self.blocks():
            hashes[block] = self._hashes(block)
            meter.reach(block.stop)
        return hashes

    def _hashes(self, block: slice) -> Ints:
        if isinstance(self.source, pl.Series) and self._rows is None:
            return content_hashes(self.source[block].str.strip_chars(_SPACES).cast(pl.Binary).to_list())
        return content_hashes(map(str.encode, map(str.strip, self[block])))

    @cached_property
    def _mean_bytes(self) -> float:
        return pl.Series(self.source).estimated_size() / len(self.source)

    def _are_near(self, rows: Ints) -> bool:
        return len(rows) <= _SCATTERED_ROWS or int(np.ptp(rows)) * self._mean_bytes < _SPAN_BYTES

    def _fetch(self, rows: Ints) -> list[str]:
        if not isinstance(self.source, pl.Series):
            return [self.source[row] for row in rows.tolist()]
        if self._are_near(rows):
            return self.source.gather(rows).to_list()
        order, found = np.argsort(rows), np.empty(len(rows), object)
        for start in range(0, len(rows), _SCATTERED_ROWS):
            own = order[start : start + _SCATTERED_ROWS]
            found[own] = self.source.gather(rows[own]).to_list()
            trim()
        return found.tolist()


def as_texts(texts: Sequence[str] | pl.Series) -> Texts:
    return texts if isinstance(texts, Texts) else Texts(texts)
