"""Many strings in two flat arrays, which can be saved and mapped back without making Python objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Bytes, Ints, offsets_of
from gemsift.compute.jit import kernel


@dataclass(frozen=True, eq=False)
class Strings:
    """UTF-8 strings that each end in a newline, and (strings + 1,) where each starts."""

    data: Bytes
    offsets: Ints

    @staticmethod
    def of_texts(texts: Sequence[str]) -> "Strings":
        encoded = [text.encode(errors="replace") for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1
        return Strings(np.frombuffer(bytearray(b"\n").join([*encoded, b""]), np.uint8), offsets_of(lengths))

    @staticmethod
    def of_lines(lines: bytes) -> "Strings":
        data = np.frombuffer(bytearray(lines), np.uint8)
        return Strings(data, np.append(0, np.flatnonzero(data == ord("\n")) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, at: int) -> str:
        return self.data[self.offsets[at] : self.offsets[at + 1] - 1].tobytes().decode(errors="replace")

    def __add__(self, other: "Strings") -> "Strings":
        offsets = np.append(self.offsets, other.offsets[1:] + len(self.data))
        return Strings(np.append(self.data, other.data), offsets)

    def take(self, places: Ints) -> list[str]:
        data, spans = self.data.data, (self.offsets[places].tolist(), self.offsets[places + 1].tolist())
        return [str(data[start : end - 1], "utf-8", "replace") for start, end in zip(*spans, strict=True)]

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
