"""What a Dask worker runs."""

import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from gemsift import __version__
from gemsift.compute.blocks import threads
from gemsift.compute.parcels import Parcel, pack, size_of, unpack
from gemsift.errors import GemsiftError, InputError


class Reply(NamedTuple):
    """The results of a task's items, the seconds that they took, and the bytes that came with them."""

    results: list[Any]
    seconds: float
    size: int


class Work:
    """A function with its shared argument, unpacked once on each worker."""

    def __init__(self, release: str, message: Parcel) -> None:
        self._release, self._message, self._lock = release, message, threading.Lock()
        self._loaded: tuple[Callable[[Any, Any], Any], Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Work, (self._release, self._message)

    def __sizeof__(self) -> int:
        return size_of(self._message)

    def __call__(self, *calls: tuple[Any, ...]) -> Parcel:
        """A `Reply`, or the mistake that was found. A call is the values sent, then any that were held."""
        start = time.perf_counter()
        try:
            results = [self.run(*held, *unpack(sent)) for sent, *held in calls]
        except GemsiftError as error:  # Returned, or Dask would log the part's text beside it.
            return pack(error)
        return pack(Reply(results, time.perf_counter() - start, sum(size_of(call[0]) for call in calls)))

    def run(self, *values: Any) -> Any:
        """Dask runs as many calls at once as the worker has threads, so each call keeps to one."""
        function, shared = self._load()
        with threads(1):
            return function(shared, values if len(values) > 1 else values[0])

    def _load(self) -> tuple[Callable[[Any, Any], Any], Any]:
        with self._lock:
            if self._loaded is None:
                if __version__ != self._release:
                    raise InputError(
                        f"A Dask worker that joined has gemsift {__version__}, not {self._release}. "
                        "Install the same version on every worker."
                    )
                self._loaded = unpack(self._message)
            return self._loaded
