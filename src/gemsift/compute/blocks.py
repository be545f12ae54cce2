"""Map a function over fixed blocks of work, on threads.

Blocks never depend on the number of threads and come back in order, so results are bit-identical
however many threads run. Each call makes its own pool, which keeps it safe after a fork.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np  # noqa: F401  Loads the BLAS that the controller must find.
from threadpoolctl import ThreadpoolController

_WAIT_SECONDS = 0.1

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_controller = cache(ThreadpoolController)


class _SerialBlas:
    """Holds BLAS to one thread while any caller needs it: its sums change with its thread count."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.limit = ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.holders:
                self.limit.enter_context(_controller().limit(limits=1, user_api="blas"))
            self.holders += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                self.limit.close()


_serial_blas = _SerialBlas()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_serial_blas, "lock", threading.Lock()))


def thread_count() -> int:
    """The threads that may be used here: all available cores unless `threads` says otherwise."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = _jobs.get() or -1
    return jobs if jobs > 0 else max(1, cores + 1 + jobs)


@contextmanager
def threads(jobs: int | None = None) -> Iterator[None]:
    """Run the enclosed work on `jobs` threads. None keeps the present number; -1 is every core."""
    token = _jobs.set(jobs or _jobs.get())
    try:
        with _serial_blas:
            yield
    finally:
        _jobs.reset(token)


def map_items[Item, Output](function: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """`function` of each item, in order. Maps inside `function` run on its own thread."""
    work = list(items)
    workers = min(thread_count(), len(work))
    with _serial_blas:
        if workers <= 1:
            return [function(item) for item in work]
        with ThreadPoolExecutor(workers, initializer=_jobs.set, initargs=(1,)) as pool:
            try:
                return [awaited(future) for future in [pool.submit(function, item) for item in work]]
            finally:
                pool.shutdown(cancel_futures=True)


def map_lazily[Item, Output](function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """As `map_items`, holding only a few items and results at a time."""
    rest = iter(items)
    first = deque(islice(rest, thread_count()))
    if len(first) <= 1:
        yield from map(function, chain(first, rest))
        return
    # One pool serves all, since the memory that a thread has used is not always given to the next.
    with _serial_blas, ThreadPoolExecutor(len(first), initializer=_jobs.set, initargs=(1,)) as pool:
        try:
            flying = deque(pool.submit(function, first.popleft()) for _ in range(len(first)))
            for item in rest:
                flying.append(pool.submit(function, item))
                yield awaited(flying.popleft())
            yield from map(awaited, flying)
        finally:
            pool.shutdown(cancel_futures=True)


def awaited[Output](future: Future[Output]) -> Output:
    """Polars has the system resume an untimed wait after Ctrl-C, so that Python would not see it."""
    while not future.done():
        wait([future], _WAIT_SECONDS)
    return future.result()


def side_by_side[Item, Output](
    first: Callable[[], Item], second: Callable[[], Output]
) -> tuple[Item, Output]:
    """The results of two unrelated tasks."""
    tasks: list[Callable[[], Any]] = [first, second]
    left, right = map_items(lambda task: task(), tasks)
    return left, right


def map_blocks[Output](function: Callable[[slice], Output], rows: int, size: int) -> list[Output]:
    """`function` of each slice of `size` rows, in order."""
    return map_items(function, (slice(start, min(start + size, rows)) for start in range(0, rows, size)))
