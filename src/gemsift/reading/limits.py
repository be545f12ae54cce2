"""The sizes past which input is refused before it can exhaust memory."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from gemsift.errors import InputError
from gemsift.reading.wording import counted

CHUNK_BYTES = 2**22  # Tables are read this much at a time.
MAX_BYTES = 2**31  # Of a file that must be read whole, decompressed. Parsing holds about four copies.
MAX_COLUMNS = 16_384  # Excel's own limit.
# An empty cell costs 16 bytes, so a small but sparse file could ask for any amount. Any machine takes the
# first number, and a larger one as many as fill a quarter of its memory, up to the rows that Polars counts.
_LEAST_CELLS, _MEMORY_A_CELL, _MOST_CELLS = 200_000_000, 64, 2**32 - 1
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
MAX_NESTING = 100  # Far beyond real exports, and well inside Python's recursion limit.

MAX_DOCUMENT_BYTES = 2**28  # One document, and the parts of it that are unpacked.
MAX_CHARACTERS = 50_000_000  # Of one document: about twenty thousand pages.
MAX_PAGES = 10_000
MAX_MARKUP_DEPTH = 256  # libxml2's own limit, which RTF is held to as well.
MAX_SECONDS = 60.0  # For one document. A thousand pages take a few.
MAX_PARSER_MEMORY = 2**32
MAX_ARCHIVE_DEPTH = 3  # A zip in a zip in a zip.
MAX_ARCHIVE_FILES = 200_000
MAX_EXPANSION = 200  # Text packs about 4 to 1, XML up to 50, and a bomb 1,000.
_HARMLESS_BYTES = 2**24  # So little may expand by any factor.


def expansion_limit(packed: int) -> int:
    return max(_HARMLESS_BYTES, MAX_EXPANSION * packed)


def check_bytes(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{source} holds more than {MAX_BYTES / 2**30:g} GiB uncompressed, the limit for one file "
            "of its format. Split it into smaller files, or save it as CSV, JSON Lines or Parquet."
        )


@cache
def _memory() -> int:
    """The bytes of this machine, or of the container that this runs in. 0 where that cannot be asked."""
    sizes = []
    with suppress(AttributeError, ValueError, OSError):
        sizes.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(ValueError, OSError):
        sizes.append(int(_CONTAINER_LIMIT.read_text()))
    return min(sizes, default=0)


def check_shape(rows: int, columns: int, source: str) -> None:
    cells = min(max(_LEAST_CELLS, _memory() // _MEMORY_A_CELL), _MOST_CELLS)
    if columns > MAX_COLUMNS or rows * columns > cells:
        raise InputError(
            f"{source} spans {columns:,} columns and {counted(rows, 'row')}; "
            f"the limits are {MAX_COLUMNS:,} columns and, with this machine's memory, {cells:,} cells. "
            "Delete the rows and columns that you do not need."
        )
