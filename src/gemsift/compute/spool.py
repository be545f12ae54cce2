"""Keep tables' text in temporary files that are mapped, not loaded. To Polars they are ordinary tables.

The files have no names, so nobody else can open them and nothing is left behind, however the process ends.
Their space is given back when the last table that uses it is dropped.
"""

import ctypes
import mmap
import os
import re
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from gemsift.compute.text_buffers import chunks_of, column_of

#: A spool leaves so many bytes in memory, so that a usual input never touches the disk.
HELD_BYTES = 2**25
#: Work that copies a table's cells takes about this much of it at a time.
SLICE_BYTES = 2**23
_FILE_BYTES = 2**28  # Each file holds a descriptor, and where files cannot be sparse it takes its full size.
_ALIGNMENT, _VIEW_BYTES = 64, 16  # Arrow's.
_TRIM_SECONDS = 0.02  # A scan maps in some tens of megabytes in this time.
_IN_MEMORY = re.compile(r"^\S+ (\S+) (?:tmpfs|ramfs) ", re.MULTILINE)

# Every live map, with the address at which it starts.
_maps: weakref.WeakKeyDictionary[mmap.mmap, int] = weakref.WeakKeyDictionary()


class Spool:
    """Moves tables out of memory. If no file can be written, they stay where they are.

    What another spool holds stays there, unless this one is to `gather` it, so that few files stay open.
    """

    def __init__(self, *, gather: bool = False) -> None:
        self._allowance, self._gather = HELD_BYTES, gather
        self._file: BinaryIO | None = None
        self._space = memoryview(b"")

    def __del__(self) -> None:
        self._close()

    def _close(self) -> None:
        """The file lasts for as long as its map does."""
        if self._file:
            self._file.close()
        self._file, self._space = None, memoryview(b"")

    def keep(self, table: pl.DataFrame) -> pl.DataFrame:
        """An equal table."""
        self._allowance -= int(table.estimated_size()) + _VIEW_BYTES * table.height * table.width
        if self._allowance >= 0 or table.is_empty():
            return table
        try:
            return pl.DataFrame([self._column(own) if own.dtype == pl.String else own for own in table])
        except OSError:
            return table

    def _column(self, column: pl.Series) -> pl.Series:
        settled = None if self._gather else partial(_mapped, _live_maps())
        return column_of(column.name, chunks_of(column, self._write, settled))

    def _write(self, buffer: Any) -> memoryview:
        size = buffer.size_bytes
        if self._file is None or self._file.tell() + _ALIGNMENT + size > len(self._space):
            self._open(max(_FILE_BYTES, size))
        assert self._file is not None
        start = self._file.seek(-self._file.tell() % _ALIGNMENT, os.SEEK_CUR)
        content = np.frombuffer(buffer, np.uint8).data
        while content:
            content = content[self._file.write(content) :]
        return self._space[start : start + size]

    def _open(self, size: int) -> None:
        self._close()
        self._file = tempfile.TemporaryFile(buffering=0, dir=spool_folder())  # noqa: SIM115
        self._file.truncate(size)
        memory = mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ)
        _maps[memory], self._space = np.frombuffer(memory, np.uint8).ctypes.data, memoryview(memory)


def _mapped(maps: list[tuple[mmap.mmap, int]], address: int, size: int) -> memoryview | None:
    """The stretch of a map that a buffer lies in already, if any."""
    places = ((memory, address - start) for memory, start in maps)
    return next((memoryview(own)[at : at + size] for own, at in places if 0 <= at < len(own)), None)


def _live_maps() -> list[tuple[mmap.mmap, int]]:
    # A copy of the references cannot be upset by a thread that adds a map meanwhile.
    return [(memory, _maps[memory]) for reference in _maps.keyrefs() if (memory := reference()) is not None]


def spool_folder() -> str:
    """The folder for temporary files; or /var/tmp, if that one is memory and was not the user's choice."""
    folder = tempfile.gettempdir()
    with suppress(OSError):
        in_memory = folder in _IN_MEMORY.findall(Path("/proc/mounts").read_text(errors="replace"))
        if in_memory and "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK):
            return "/var/tmp"
    return folder


def trim() -> None:
    """Give back the pages that have been read. They come again from the system's cache, or the disk."""
    if hasattr(mmap, "MADV_DONTNEED"):
        for memory, _ in _live_maps():
            memory.madvise(mmap.MADV_DONTNEED)


def trim_heap() -> None:
    """Give back freed memory, which the GNU C library would keep for the threads that used it."""
    if sys.platform == "linux" and (release := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        release(ctypes.c_size_t(0))


@contextmanager
def trimming() -> Iterator[None]:
    """`trim` all the while, so that even one call that scans a whole column holds little of it."""
    done = threading.Event()

    def run() -> None:
        taken = 0.0
        while not done.wait(max(_TRIM_SECONDS, 10 * taken)):
            start = time.thread_time()
            trim()
            taken = time.thread_time() - start

    threading.Thread(target=run, name="gemsift-trim", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def slices(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The table in runs of rows of about `SLICE_BYTES`; one run if it has no rows."""
    # Measured whole, a spooled table would be mapped in whole before any of it could be given back.
    size = sum(int(column.estimated_size()) + _VIEW_BYTES * table.height for column in table)
    rows = max(1, table.height * SLICE_BYTES // max(size, 1))
    for start in range(0, max(table.height, 1), rows):
        if start:
            trim()
        yield table.slice(start, rows)


def spooled(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One table from its runs of rows, of which only the first few stay in memory."""
    return pl.concat(map(Spool().keep, tables), rechunk=False)


def rewritten(table: pl.DataFrame, change: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """`change(table)`, for a change that treats each row on its own and may copy its text."""
    return spooled(map(change, slices(table)))
