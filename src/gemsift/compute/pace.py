"""Keep pace with a stage: report its progress, by its blocks or by the clock, or work beside it."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context

from gemsift.compute.blocks import awaited, thread_count
from gemsift.compute.progress import Meter

_TICK_SECONDS = 0.1


def paced[Item](stage: str, results: Iterable[Item], count: int) -> Iterator[Item]:
    """The same `count` results, which each take about as long."""
    meter = Meter(stage, count)
    for result in results:
        yield result
        meter.advance(1)


def watched[Item](stage: str, seconds: float, work: Callable[[], Item], stop: Callable[[], None]) -> Item:
    """The result of `work`, which should take about so long. After Ctrl-C, `stop` must make it end soon."""
    meter = Meter(stage, 1 + int(seconds / _TICK_SECONDS))
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(copy_context().run, work)
        try:
            while not wait([future], _TICK_SECONDS).done:
                meter.advance(1)
        except BaseException:
            stop()
            raise
    return future.result()


@contextmanager
def meanwhile[Item](work: Callable[[], Item]) -> Iterator[Callable[[], Item]]:
    """Do `work` beside the enclosed code, which keeps its threads. Afterwards, a call gives the result."""
    if thread_count() == 1:
        result = work()
        yield lambda: result
        return
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(copy_context().run, work)
        yield future.result
        awaited(future)
