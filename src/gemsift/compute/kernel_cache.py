"""Numba's cache of machine code, without the wait for its compiler."""

from collections.abc import Callable
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):
    """Numba's own cache first imports all that its compiler knows, which takes longer than most small jobs.

    Finished code needs only the runtime. On a miss, the compiler loads the rest itself.
    """

    def __init__(self, function: Callable[..., Any], on_miss: Callable[[], None]) -> None:
        super().__init__(function)
        self._on_miss = on_miss

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(sig, target_context)
        if found is None:
            self._on_miss()
        return found
