"""Blocks that are read many times and are too large for memory, kept in a temporary file."""

import copy
import mmap
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from gemsift.compute.spool import spool_folder
from gemsift.errors import OutputError

# Arrays start at multiples of this, as vector instructions like them to.
_ALIGNMENT = 64


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Could not write working data in {spool_folder()}: {error.strerror}. "
            "Free some space there, or name another folder in TMPDIR."
        ) from error


class Shelf[Block](Sequence[Block]):
    """A block's arrays are mapped from the file while it is in use, and changes to them last.

    The file has no name, so it goes when it is closed, or however the process ends. It holds bare numbers:
    what says how to read them stays in memory.
    """

    def __init__(self, blocks: Iterable[Block]) -> None:
        with _writing():
            self._file = tempfile.TemporaryFile(dir=spool_folder())  # noqa: SIM115
        self._view: Callable[[Any], Any] = lambda block: block
        try:
            self._places = [self._write(block) for block in blocks]
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        outline, start, spans, size = self._places[at]
        memory = memoryview(mmap.mmap(self._file.fileno(), size, offset=start))
        return self._view(pickle.loads(outline, buffers=[memory[span] for span in spans]))

    def seen_as[Other](self, view: Callable[[Block], Other]) -> Shelf[Other]:
        """The same file, whose blocks pass through `view` each time that they are read."""
        other: Any = copy.copy(self)
        other._view = view
        return other

    def close(self) -> None:
        with suppress(OSError):  # Closing tries again to write what a full disk refused.
            self._file.close()

    def _write(self, block: Block) -> tuple[bytes, int, list[slice], int]:
        arrays: list[pickle.PickleBuffer] = []
        outline, spans = pickle.dumps(block, 5, buffer_callback=arrays.append), []
        with _writing():
            start = self._pad(mmap.ALLOCATIONGRANULARITY)
            for array in arrays:
                first = self._pad(_ALIGNMENT) - start
                spans.append(slice(first, first + self._file.write(array.raw())))
            self._file.write(b"\0")  # An empty stretch cannot be mapped.
            self._file.flush()
        return outline, start, spans, self._file.tell() - start

    def _pad(self, multiple: int) -> int:
        self._file.write(bytes(-self._file.tell() % multiple))
        return self._file.tell()
