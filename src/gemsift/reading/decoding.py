"""From a file to its bytes, and from bytes to UTF-8 with plain line ends."""

import gzip
import io
import os
import zlib
from pathlib import Path

import chardet

from gemsift.errors import InputError
from gemsift.reading import limits

_CHUNK_BYTES = 2**24  # The most by which a stream can overshoot the size limit.
_SCAN_BYTES = 2**14  # Blocks this small are searched in the processor's cache.
_CONTEXT_BYTES = 256  # Plain text is a clue to the language, but much more drowns a few other letters.


def display_name(path: str | os.PathLike[str]) -> str:
    """A file name as valid Unicode, whatever the locale and the bytes in it."""
    return os.fsencode(path).decode(errors="replace")


def read_file(path: Path, source: str) -> bytes:
    """The content of a file, decompressed if it is gzipped."""
    try:
        limits.check_bytes(path.stat().st_size, source)
        with path.open("rb") as stream:
            return read_stream(stream, source)
    except OSError as error:
        raise InputError(f"{source} could not be opened: {error.strerror}. Check the file.") from error


def read_stream(stream: io.BufferedIOBase, source: str) -> bytes:
    return gunzipped(_read_within_limit(stream, source), source)


def gunzipped(data: bytes, source: str, most: int | None = None) -> bytes:
    """The content, if it is gzipped. Unpacking stops one byte past `most`, for the caller to notice."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        stream = gzip.GzipFile(fileobj=io.BytesIO(data))
        return _read_within_limit(stream, source) if most is None else stream.read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{source} is a damaged or incomplete gzip file. Copy or export it again."
        ) from error


def _read_within_limit(stream: io.BufferedIOBase, source: str) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        limits.check_bytes(size, source)
        chunks.append(chunk)
    return b"".join(chunks)


def to_utf8(data: bytes, source: str) -> tuple[bytes, list[str]]:
    """Text as UTF-8 with \\n line ends, no byte-order mark and no NULs; and a note on a guessed encoding."""
    evidence = _from_first_non_ascii(data)
    if b"\x1b" in evidence:  # chardet would take a log with colour codes for a binary file.
        evidence = evidence.replace(b"\x1b[", b"  ")
    encoding = chardet.detect(
        evidence,
        max_bytes=len(evidence) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(f"{source} is not text or a table that gemsift reads. Save it as UTF-8 text or CSV.")
    if encoding not in ("ascii", "utf-8"):
        data = _transcode(data, encoding, source)
    data = data.removeprefix(b"\xef\xbb\xbf")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    if b"\r" in data:
        # \r\r\n is what a CSV writer leaves in a file opened in text mode on Windows.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if encoding.startswith(("ascii", "utf")):
        return data, []
    return data, [f"Read {source} in the {encoding} encoding. If letters look wrong, save it as UTF-8."]


def _from_first_non_ascii(data: bytes) -> bytes:
    """Cut a long ASCII opening: chardet weighs only the start of what it is given."""
    starts = range(0, len(data), _SCAN_BYTES)
    start = next((at for at in starts if not data[at : at + _SCAN_BYTES].isascii()), None)
    if start is None:
        return data[:_SCAN_BYTES]
    first = next(at for at in range(start, len(data)) if data[at] > 127)
    return data[max(0, first - _CONTEXT_BYTES) // 4 * 4 :]  # Whole code units, should it be UTF-16 or 32.


def _transcode(data: bytes, encoding: str, source: str) -> bytes:
    try:
        return data.decode(encoding).encode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, line {line}: some bytes are not valid {encoding}. Save the file again as UTF-8."
        ) from error
