"""From a file to its bytes, and from bytes to UTF-8 with plain line ends."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import chardet

from gemsift.errors import InputError
from gemsift.reading.streams import chunks_of, count_of, damaged_gzip, opened, whole, with_next

_SCAN_BYTES = 2**14  # Blocks this small are searched in the processor's cache.
_CONTEXT_BYTES = 256  # Plain text is a clue to the language, but much more drowns a few other letters.


def display_name(path: str | os.PathLike[str]) -> str:
    """A file name as valid Unicode, whatever the locale and the bytes in it."""
    return os.fsencode(path).decode(errors="replace")


def read_file(path: Path, source: str) -> bytes:
    """The content of a file, decompressed if it is gzipped."""
    with opened(path, source) as chunks:
        return whole(chunks, source)


def gunzipped(data: bytes, source: str, most: int | None = None) -> bytes:
    """The content, if it is gzipped. Unpacking stops one byte past `most`, for the caller to notice."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    if most is None:
        return whole(chunks_of(io.BytesIO(data), source), source)
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise damaged_gzip(source) from error


def to_utf8(data: bytes, source: str) -> tuple[bytes, list[str]]:
    """Text as UTF-8 with \\n line ends, no byte-order mark and no NULs; and a note on a guessed encoding."""
    decoder = Decoder(source)
    return b"".join(decoder.chunks([data])), decoder.notes


class Decoder:
    """`to_utf8` in chunks, which may end in half a letter.

    The first that is not plain ASCII settles the encoding, with the one after it.
    """

    def __init__(self, source: str) -> None:
        self._source, self._encoding, self._line = source, "ascii", 1

    @property
    def notes(self) -> list[str]:
        """Complete once the last chunk has been taken."""
        if self._encoding.startswith(("ascii", "utf")):
            return []
        return [
            f"Read {self._source} in the {self._encoding} encoding. If letters look wrong, save it as UTF-8."
        ]

    def chunks(self, raw: Iterable[bytes]) -> Iterator[bytes]:
        held = b""
        for at, (data, last) in enumerate(self._transcoded(raw)):
            data = held + (data if at else data.removeprefix(codecs.BOM_UTF8))
            if b"\0" in data:
                data = data.replace(b"\0", b"")
            if b"\r" in data:
                # The next chunk may bring the rest of a line's end.
                end = len(data) if last else len(data) - data.endswith(b"\r") - data.endswith(b"\r\r")
                data, held = data[:end], data[end:]
                # \r\r\n is what a CSV writer leaves in a file opened in text mode on Windows.
                data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield data

    def _transcoded(self, raw: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
        """Each chunk in UTF-8, and whether it is the last."""
        decoder = None
        for at, (data, following) in enumerate(with_next(raw)):
            if decoder is None and not (at and data.isascii()):
                self._encoding = self._detect(data if data.isascii() else data + _whole_letters(following))
                if self._encoding != "ascii":
                    decoder = codecs.getincrementaldecoder(self._encoding)()
            if decoder:
                data = self._decoded(decoder, data, last=not following)
            if following:
                self._line += count_of(data, b"\n")
            yield data, not following

    def _detect(self, data: bytes) -> str:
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
            raise InputError(
                f"{self._source} is not text or a table that gemsift reads. Save it as UTF-8 text or CSV."
            )
        return encoding

    def _decoded(self, decoder: codecs.IncrementalDecoder, data: bytes, *, last: bool) -> bytes:
        try:
            text = decoder.decode(data, last)
            return data if self._encoding == "utf-8" else text.encode()
        except UnicodeDecodeError as error:
            line = self._line + error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"{self._source}, line {line}: some bytes are not valid {self._encoding}. "
                "Save the file again as UTF-8."
            ) from error


def _whole_letters(data: bytes) -> bytes:
    """Without a last line that may end in half a letter. In UTF-16 and 32, a chunk holds whole code units."""
    return data if b"\0" in data else data[: data.rfind(b"\n") + 1] or data


def _from_first_non_ascii(data: bytes) -> bytes:
    """Cut a long ASCII opening: chardet weighs only the start of what it is given."""
    starts = range(0, len(data), _SCAN_BYTES)
    start = next((at for at in starts if not data[at : at + _SCAN_BYTES].isascii()), None)
    if start is None:
        return data[:_SCAN_BYTES]
    first = next(at for at in range(start, len(data)) if data[at] > 127)
    return data[max(0, first - _CONTEXT_BYTES) // 4 * 4 :]  # Whole code units, should it be UTF-16 or 32.
