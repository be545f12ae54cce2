"""The one way that kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

# Full fastmath would break tests for NaN and infinity; these two flags are enough to vectorise sums.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
# No kernel is called from C, so that entry need not be compiled.
_OPTIONS["no_cfunc_wrapper"] = True

_waiting: list[Callable[[], None]] = []


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, release the GIL, and cache the machine code wherever that is possible.

    Numba checks no bounds, so callers validate indices. Its cache notices changes to the kernel's own
    file only, so a kernel calls no compiled function from another file but `lanes`. Kernels fill
    arrays that the caller allocates, which keeps them quick to compile.
    """
    # Imported here, so that a command with no kernels does not wait for Numba.
    import numba

    from gemsift.compute.kernel_cache import KernelCache

    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No cache folder is writable.
        compiled._cache = KernelCache(function, _announce)
    return cast(Function, compiled)


def _announce() -> None:
    while _waiting:
        _waiting.pop()()


@contextmanager
def on_first_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call back once if a kernel has to be compiled because the cache does not hold it."""
    _waiting.append(callback)
    try:
        yield
    finally:
        with suppress(ValueError):
            _waiting.remove(callback)
