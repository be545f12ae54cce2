"""Many strings in two flat arrays, which can be saved and mapped back without making Python objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gemsift.compute.arrays import Bytes, Ints, offsets_of, ranges
from gemsift.compute.jit import kernel

_BLOCK_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Strings(Sequence[str]):
    """UTF-8 strings that each end in a newline, and (strings + 1,) where each starts."""

    data: Bytes
    offsets: Ints

    @staticmethod
    def of_texts(texts: Any) -> Strings:
        """From a list or a Polars series, of which only a block is ever held as Python objects."""
        data, lengths = bytearray(), np.empty(len(texts), np.int64)
        for start in range(0, len(texts), _BLOCK_ROWS):
            encoded = [text.encode(errors="replace") for text in texts[start : start + _BLOCK_ROWS]]
            lengths[start : start + _BLOCK_ROWS] = np.fromiter(map(len, encoded), np.int64, len(encoded))
            data += b"\n".join([*encoded, b""])
        return Strings(np.frombuffer(data, np.uint8), offsets_of(lengths + 1))

    @staticmethod
    def of_lines(lines: bytes) -> Strings:
        data = np.frombuffer(bytearray(lines), np.uint8)
        return Strings(data, np.append(0, np.flatnonzero(data == ord("\n")) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, at: Any) -> Any:
        """One string, or for a slice without a step, `Strings` in the same memory."""
        if isinstance(at, slice):
            start, stop, _ = at.indices(len(self))
            offsets = self.offsets[start : stop + 1]
            return Strings(self.data[offsets[0] : offsets[-1]], offsets - offsets[0])
        return self.data[self.offsets[at] : self.offsets[at + 1] - 1].tobytes().decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        return (str(text, "utf-8", "replace") for text in self.encoded())

    @property
    def lengths(self) -> Ints:
        """In bytes, with the newline."""
        return np.diff(self.offsets)

    def encoded(self) -> Iterator[memoryview]:
        data = self.data.data
        return (data[start : end - 1] for start, end in pairwise(self.offsets.data))

    def __add__(self, other: Strings) -> Strings:
        offsets = np.append(self.offsets, other.offsets[1:] + len(self.data))
        return Strings(np.append(self.data, other.data), offsets)

    def take(self, places: Ints) -> list[str]:
        data, spans = self.data.data, (self.offsets[places].tolist(), self.offsets[places + 1].tolist())
        return [str(data[start : end - 1], "utf-8", "replace") for start, end in zip(*spans, strict=True)]

    def pick(self, places: Ints) -> Strings:
        """As `take`, without making Python objects."""
        spots, offsets = ranges(self.offsets[places], self.lengths[places])
        return Strings(self.data[spots], offsets)

    def find(self, wanted: Sequence[bytes]) -> Ints:
        """The place of each among these strings, which must be sorted, or -1."""
        places = np.empty(len(wanted), np.int64)
        _find(self.data, self.offsets, np.frombuffer(b"\n".join([*wanted, b""]), np.uint8), places)
        return places


@kernel
def _find(data: Bytes, offsets: Ints, lines: Bytes, places: Ints) -> None:
    """Look up each line by bisection. A newline sorts before every byte of a word."""
    start = 0
    for line in range(len(places)):
        low, high, places[line] = 0, len(offsets) - 1, -1
        while low < high:
            middle = (low + high) >> 1
            at, last, own = offsets[middle], offsets[middle + 1] - 1, start
            while at < last and data[at] == lines[own] and lines[own] != 10:
                at, own = at + 1, own + 1
            if data[at] == lines[own]:
                places[line] = middle
                break
            if data[at] < lines[own]:
                low = middle + 1
            else:
                high = middle
        while lines[start] != 10:
            start += 1
        start += 1
