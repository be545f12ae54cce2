"""Run parts of a job here, or on the workers of a Dask cluster that the user names.

A function is `function(shared, item)`, defined at the top of a module. It changes neither argument and
may be run twice for one item, because that is how the work of a lost worker is recovered. Results come
back once each and in order, so sums over them are the same wherever they were computed.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from gemsift.compute.blocks import map_items, map_lazily
from gemsift.errors import InputError

if TYPE_CHECKING:
    from gemsift.compute.workers import Held, Workers


_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def distributed(scheduler: str | None = None, client: Any | None = None) -> Iterator[None]:
    """Run the enclosed parts on the cluster at `scheduler`, or on `client`'s. Neither changes nothing."""
    if scheduler is None and client is None:
        yield
        return
    if scheduler is not None and client is not None:
        raise InputError("Give either a scheduler's address or a client, not both.")
    from gemsift.compute.connection import connected

    with connected(scheduler, client) as workers:
        token = _workers.set(workers)
        try:
            yield
        finally:
            _workers.reset(token)


def is_distributed() -> bool:
    """Whether parts go to a cluster. They never do from a worker, or from a thread of `map_items`."""
    return _workers.get() is not None


def map_parts[Output](
    function: Callable[[Any, Any], Output], items: Iterable[Any], shared: Any = None
) -> Iterator[Output]:
    """`function(shared, item)` of each item, in order, with only a few items taken ahead.

    An item that is a `dask.delayed`, such as a partition of a Dask DataFrame, stands for its value.
    """
    if workers := _workers.get():
        return workers.map(function, items, shared)
    return (function(shared, _value(item)) for item in items)


def map_threaded[Output](
    function: Callable[[Any, Any], Output], items: Iterable[Any], shared: Any = None
) -> Iterator[Output]:
    """As `map_parts`, but without a cluster the items run side by side, one on each thread."""
    if is_distributed():
        return map_parts(function, items, shared)
    return map_lazily(lambda item: function(shared, item), items)


class Resident:
    """Blocks that stay where they are computed on, for statistics that take many passes."""

    def __init__(self, blocks: list[Any], held: Held | None) -> None:
        self._blocks, self._held = blocks, held

    @classmethod
    def keep(cls, items: Iterable[Any]) -> Resident:
        """Hold the items on the workers, until this object is dropped or `distributed` ends."""
        if workers := _workers.get():
            return cls([], workers.hold(items))
        return cls([_value(item) for item in items], None)

    def __len__(self) -> int:
        return len(self._blocks if self._held is None else self._held)

    def map[Output](
        self, function: Callable[[Any, Any], Output], shared: Any = None, each: Iterable[Any] | None = None
    ) -> list[Output]:
        """`function(shared, block)` of each block, in order. Without a cluster, they run on threads.

        With `each`, which has one value a block, it is `function(shared, (block, value))`.
        """
        if self._held is not None:
            return self._held.map(function, shared, each)
        work = self._blocks if each is None else zip(self._blocks, each, strict=True)
        return map_items(lambda item: function(shared, item), work)

    def derive(self, function: Callable[[Any, Any], Any], shared: Any, states: Resident) -> Resident:
        """`function(shared, (block, state))` of each block, left where it was computed.

        A lost state is computed again from the last that came from `keep`, so keep them anew now and then.
        Without a cluster the blocks run one at a time, and the function may use threads.
        """
        if self._held is not None and states._held is not None:
            return Resident([], self._held.derive(function, shared, states._held))
        return Resident(
            [function(shared, pair) for pair in zip(self._blocks, states._blocks, strict=True)], None
        )


keep = Resident.keep


def is_delayed(item: Any) -> bool:
    return type(item).__module__ == "dask.delayed"


def _value(item: Any) -> Any:
    # Named, because Dask's default is whichever client was made last.
    return item.compute(scheduler="synchronous") if is_delayed(item) else item
