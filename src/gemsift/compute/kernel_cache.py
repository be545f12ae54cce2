"""Numba's cache of machine code, without the wait for its compiler."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Numba notices changes to a kernel's own file only, and this one is compiled into kernels of others.
_SHARED = zlib.crc32(Path(__file__).with_name("lanes.py").read_bytes())


class KernelCache(FunctionCache):
    """Numba's own cache first imports all that its compiler knows, which takes longer than most small jobs.

    Finished code needs only the runtime. On a miss, the compiler loads the rest itself.
    """

    def __init__(self, function: Callable[..., Any], on_miss: Callable[[], None]) -> None:
        super().__init__(function)
        self._on_miss = on_miss

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(sig, codegen), _SHARED

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(sig, target_context)
        if found is None:
            self._on_miss()
        return found
