"""A column of text as its bare Arrow buffers, so that its bytes can be put elsewhere without being parsed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl


class Chunk(NamedTuple):
    """Arrow's string views: the buffers of validity, of the views, of their bytes, and of those's sizes."""

    length: int
    buffers: list[Any]
    nulls: int
    offset: int


def chunks_of(
    column: pl.Series, move: Callable[[Any], Any], settled: Callable[[int, int], Any] = lambda *_: None
) -> Iterator[Chunk]:
    """The column's chunks, in which each buffer has been replaced with `move(buffer)`.

    `settled(address, size)` gives what stands for a buffer that need not move, or None.
    """

    def buffers(array: Any) -> list[tuple[Any, Any]]:
        pairs = zip(array.view().buffers, array.buffers, strict=True)
        return [(buffer, settled(address, buffer.size_bytes)) for buffer, address in pairs]

    for chunk in column.get_chunks():
        found = buffers(array := _as_arrow(chunk))
        # A slice or a selection still carries all the bytes of the column that it came from.
        loose = sum(buffer.size_bytes for buffer, place in found[2:-1] if place is None)
        if loose > 2 * int(chunk.str.len_bytes().cast(pl.Int64).sum()):
            found = buffers(array := _as_arrow(chunk + ""))
        moved = [
            place if place is not None else move(buffer) if buffer.size_bytes else None
            for buffer, place in found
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


def _as_arrow(chunk: pl.Series) -> Any:
    import nanoarrow

    return next(iter(nanoarrow.c_array_stream(chunk)))
