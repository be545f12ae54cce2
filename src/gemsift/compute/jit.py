"""The one way that kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Full fastmath would break tests for NaN and infinity; these two flags are enough to vectorise sums.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache the machine code wherever that is possible.

    Numba checks no bounds, so callers validate indices. Its cache notices changes to the kernel's own
    file only, so a kernel calls no compiled function from another file. Kernels fill arrays that the
    caller allocates, which keeps them quick to compile.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


class _CompileListener(event.Listener):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callbacks = [callback]

    def on_start(self, _: event.Event) -> None:
        if self._callbacks:
            self._callbacks.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def on_first_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call back once if a kernel has to be compiled because the cache does not hold it."""
    with event.install_listener("numba:compile", _CompileListener(callback)):
        yield
