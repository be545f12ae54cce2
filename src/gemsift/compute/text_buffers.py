"""A column of text as its bare Arrow buffers, so that its bytes can be put elsewhere without being parsed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

#: Given a buffer's address and size, what stands for it if it need not move, or None.
type Settled = Callable[[int, int], Any]


class Chunk(NamedTuple):
    """Arrow's string views: the buffers of validity, of the views, of their bytes, and of those's sizes."""

    length: int
    buffers: list[Any]
    nulls: int
    offset: int


def chunks_of(
    column: pl.Series, move: Callable[[Any], Any], settled: Settled | None = None
) -> Iterator[Chunk]:
    """The column's chunks, with `move(buffer)` in place of each buffer that is not `settled`."""
    for chunk in column.get_chunks():
        array = _as_arrow(chunk)
        # A slice or a selection still carries all the bytes of the column that it came from.
        loose = _loose_bytes(array, settled)
        if loose and loose > 2 * int(chunk.str.len_bytes().cast(pl.Int64).sum()):
            array = _as_arrow(chunk + "")
        moved = [
            place if place is not None else move(buffer) if buffer.size_bytes else None
            for buffer, place in _buffers(array, settled)
        ]
        yield Chunk(array.length, moved, array.null_count, array.offset)


def column_of(name: str, chunks: Iterable[Chunk]) -> pl.Series:
    """A column on these very buffers."""
    import nanoarrow

    arrays = (
        nanoarrow.c_array_from_buffers(nanoarrow.string_view(), *chunk, validation_level="none")
        for chunk in chunks
    )
    return pl.concat(map(pl.Series, arrays), rechunk=False).alias(name)


def _loose_bytes(array: Any, settled: Settled | None) -> int:
    if settled is None:  # A long column has too many buffers to visit for each of its blocks.
        sizes = array.view().buffer(array.n_buffers - 1)
        return int(np.frombuffer(sizes, np.int64).sum()) if sizes.size_bytes else 0
    return sum(buffer.size_bytes for buffer, place in _buffers(array, settled)[2:-1] if place is None)


def _buffers(array: Any, settled: Settled | None) -> list[tuple[Any, Any]]:
    pairs = zip(array.view().buffers, array.buffers, strict=True)
    return [(buffer, settled and settled(address, buffer.size_bytes)) for buffer, address in pairs]


def _as_arrow(chunk: pl.Series) -> Any:
    import nanoarrow

    return next(iter(nanoarrow.c_array_stream(chunk)))
