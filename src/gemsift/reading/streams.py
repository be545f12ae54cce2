"""A file or a pipe as chunks of its decompressed bytes."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from gemsift.compute.progress import Meter
from gemsift.errors import InputError
from gemsift.reading import limits

_GZIP_START = b"\x1f\x8b"


@contextmanager
def opened(path: Path, source: str) -> Iterator[Iterator[bytes]]:
    """The file's chunks."""
    try:
        with path.open("rb") as stream:
            yield chunks_of(stream, source, os.fstat(stream.fileno()).st_size)
    except OSError as error:
        raise InputError(f"{source} could not be opened: {error.strerror}. Check the file.") from error


def chunks_of(stream: io.BufferedIOBase, source: str, size: int | None = None) -> Iterator[bytes]:
    """Every chunk but the last has `CHUNK_BYTES`. `size` is the stream's, if that is known."""
    raw: Any = _Metered(stream, Meter(f"Reading {source}", size))
    reader = gzip.GzipFile(fileobj=raw) if raw.start == _GZIP_START else raw
    try:
        while chunk := reader.read(limits.CHUNK_BYTES):
            yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged_gzip(source) from error


def damaged_gzip(source: str) -> InputError:
    return InputError(f"{source} is a damaged or incomplete gzip file. Copy or export it again.")


class _Metered:
    """A stream whose first bytes have been looked at, which a pipe could not give again."""

    def __init__(self, stream: io.BufferedIOBase, meter: Meter) -> None:
        self.stream, self.meter, self.start = stream, meter, stream.read(len(_GZIP_START))

    def read(self, size: int) -> bytes:
        start, self.start = self.start[:size], self.start[size:]
        data = start + self.stream.read(size - len(start))
        self.meter.advance(len(data))
        return data


def count_of(data: bytes, byte: bytes) -> int:
    """As `bytes.count`, many times as fast, and without holding up other threads."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == byte[0]))


def peek(chunks: Iterable[bytes]) -> tuple[bytes, bool, Iterator[bytes]]:
    """The first chunk, whether more follow, and all the chunks."""
    rest = iter(chunks)
    first = list(islice(rest, 2))
    return first[0] if first else b"", len(first) > 1, chain(first, rest)


def with_next(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk and the one after it, which is empty at the end."""
    rest = filter(None, chunks)
    current = next(rest, b"")
    while current:
        following = next(rest, b"")
        yield current, following
        current = following


def whole(chunks: Iterable[bytes], source: str) -> bytes:
    """All the content, for a format that cannot be read in chunks."""
    held, size = [], 0
    for chunk in chunks:
        size += len(chunk)
        limits.check_bytes(size, source)
        held.append(chunk)
    return b"".join(held)


def whole_lines(chunks: Iterable[bytes], source: str) -> Iterator[bytes]:
    """The same content, cut only after line breaks."""
    held: list[bytes] = []
    for chunk, following in with_next(chunks):
        if end := chunk.rfind(b"\n") + 1 if following else len(chunk):
            yield b"".join([*held, memoryview(chunk)[:end]])
            held = []
        held.append(chunk[end:])
        limits.check_bytes(sum(map(len, held)), f"One line of {source}")
