"""Tables too long to copy: views of their rows, the rows' hashes, and the order that those decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from gemsift.compute.arrays import Floats, Ints, places_in, ranges
from gemsift.compute.blocks import map_blocks
from gemsift.compute.hashing import scramble
from gemsift.compute.row_hashes import add_cell_hashes

# Enough to repay a call, and few enough to stay in the cache.
_BLOCK_CELLS, _BLOCK_HASHES = 200_000, 32_768
# Flags for the low bits of some thousands of keys. It fits the cache, and lets few others through.
_SIEVE = 2**20


class Table(Protocol):
    """A matrix of float64, or something that makes any of its rows when they are asked for."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice | Ints, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Stacked:
    """Columns, side by side."""

    columns: Sequence[Floats]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0]), len(self.columns)

    def __getitem__(self, rows: slice | Ints) -> Floats:
        return np.array([picked(column, rows) for column in self.columns]).T


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some rows of a table. Sent to another process, it arrives as a matrix of just those."""

    table: Table
    rows: Ints | range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.table.shape[1]

    def __getitem__(self, rows: slice | Ints) -> Floats:
        if isinstance(self.rows, range) and isinstance(rows, slice):
            run = self.rows[rows]
            return self.table[run.start : run.stop : run.step]
        places = np.asarray(self.rows)[rows]
        if isinstance(self.table, np.ndarray) and self.table.flags.c_contiguous:
            return self.table.take(places, axis=0)  # Several times as fast, but it copies any other layout.
        return self.table[places]

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self[:],)


def picked(values: Floats, rows: slice | Ints) -> Floats:
    """`values[rows]`, sooner."""
    return values[rows] if isinstance(rows, slice) or not values.flags.c_contiguous else values.take(rows)


def excerpt(table: Table, rows: Ints) -> Table:
    """These rising rows, which may be all."""
    return table if len(rows) == table.shape[0] else Excerpt(table, rows)


def block_rows(table: Table) -> int:
    return max(_BLOCK_CELLS // max(table.shape[1], 1), 256)


def by_column(rows: Floats) -> Floats:
    """(columns, rows) in one piece of memory, as kernels take them."""
    return np.require(rows.T, np.float64, ["C", "W"])


def table_hashes(table: Table) -> Ints:
    """A 64-bit hash of each row as float64, in which every NaN is alike, and so are 0 and -0."""
    hashes = np.zeros(table.shape[0], np.uint64)
    salts = scramble(np.arange(table.shape[1], dtype=np.uint64), 1)

    def fill(part: slice) -> None:
        add_cell_hashes(by_column(table[part]).view(np.uint64), salts, hashes[part])

    map_blocks(fill, len(hashes), block_rows(table))
    return hashes


def hash_order(hashes: Ints, seed: int) -> tuple[Ints, Ints]:
    """The stable order of the scrambled hashes, and those in that order.

    Sorting numbers is several times as fast as finding their order, so each row's place is written over
    the low bits of its key. The few keys that differ only there are put right afterwards.
    """
    low = np.uint64(2 ** len(hashes).bit_length() - 1)
    packed, keys = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.uint64)
    order = packed.view(np.int64)

    def pack(part: slice) -> None:
        packed[part] = scramble(hashes[part], seed) & ~low | np.arange(part.start, part.stop, dtype=np.uint64)

    def unpack(part: slice) -> None:
        packed[part] &= low
        keys[part] = scramble(hashes.take(order[part]), seed)

    map_blocks(pack, len(hashes), _BLOCK_HASHES)
    packed.sort()
    map_blocks(unpack, len(hashes), _BLOCK_HASHES)
    # The high bits are in order, which is all that these searches need.
    tied = np.unique(keys[1:][keys[1:] < keys[:-1]] & ~low)
    starts = keys.searchsorted(tied)
    places = ranges(starts, keys.searchsorted(tied | low, "right") - starts)[0]
    sources = places[np.argsort(keys[places], kind="stable")]
    order[places], keys[places] = order[sources], keys[sources]
    return order, keys


def spaced_rows(hashes: Ints, seed: int, step: int) -> Ints:
    """Rows equal to every `step`th of the `hash_order`, in half the time that it takes to order them all."""
    keys = np.empty_like(hashes)
    map_blocks(lambda part: np.copyto(keys[part], scramble(hashes[part], seed)), len(hashes), _BLOCK_HASHES)
    keys.sort()
    wanted, mask = keys[::step], np.uint64(_SIEVE - 1)
    sieve, rows = np.zeros(_SIEVE, bool), np.empty(len(wanted), np.int64)
    sieve[wanted & mask] = True

    def find(part: slice) -> None:
        own = scramble(hashes[part], seed)
        near = np.flatnonzero(sieve.take((own & mask).view(np.int64)))
        places = places_in(wanted, own[near])
        rows[places[places >= 0]] = part.start + near[places >= 0]

    map_blocks(find, len(hashes), _BLOCK_HASHES)
    return rows[wanted.searchsorted(wanted)]
