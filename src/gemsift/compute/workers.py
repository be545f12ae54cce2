"""Send parts to Dask's workers, and take their results in order.

Everything travels as a parcel inside a task, never as scattered data. The scheduler can therefore
rebuild whatever a lost worker held, and it needs no gemsift of its own.
"""

import asyncio
import operator
import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple
from uuid import uuid4
from weakref import WeakSet

from gemsift import __version__
from gemsift.compute.batches import Batches
from gemsift.compute.parcels import Parcel, sealed, size_of, unpack
from gemsift.compute.remote import is_delayed
from gemsift.compute.work import Reply, Work
from gemsift.errors import GemsiftError, InputError

# Tasks in flight for each thread: one running, and enough waiting that a slow one idles no other worker.
_AHEAD = 3
# Seconds between looks at who is in the cluster, and without any worker before the job is given up.
_LOOK_EVERY, _GRACE = 2.0, 30.0
# Seconds of each wait for a result, after which Ctrl-C is sure to be seen.
_WAIT = 0.25


@contextmanager
def in_contact(client: Any) -> Iterator[None]:
    """Dask has several errors for a scheduler that has gone, and some are bare exceptions."""
    from distributed.comm import CommClosedError

    try:
        yield
    except Exception as error:
        if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
            raise InputError("The Dask scheduler stopped, or cancelled the job. See its log.") from error
        raise


class _Task(NamedTuple):
    place: str | None
    items: int
    reply: Future[Parcel]


class Workers:
    """The workers behind one client."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._futures: WeakSet[Any] = WeakSet()
        self._functions: dict[Callable[..., Any], Any] = {}
        self._known: dict[str, int] = {}
        self._looked = -_LOOK_EVERY

    def map(self, function: Callable[[Any, Any], Any], items: Iterable[Any], shared: Any) -> Iterator[Any]:
        """`function(shared, item)` of each item, each on the worker with the least still to do."""
        work, batches = self.share(function, shared), Batches(map(self._call, items))
        flying: deque[_Task] = deque()
        while True:
            count = max(sum(self._threads().values()), 1)
            if len(flying) < _AHEAD * count and (batch := batches.take(count)):
                flying.append(self._start(work, batch, flying))
            elif flying:
                reply = self.result(flying.popleft().reply)
                batches.took(len(reply.results), reply.seconds, reply.size)
                yield from reply.results
            else:
                return

    def _call(self, item: Any) -> tuple[Any, ...]:
        return (sealed(()), self._computed(item)) if is_delayed(item) else (sealed((item,)),)

    def _start(self, work: Any, calls: list[tuple[Any, ...]], flying: Iterable[_Task]) -> _Task:
        waiting = (task for task in flying if not task.reply.done())
        place = self._idlest(Counter(task.place for task in waiting for _ in range(task.items)))
        return _Task(place, len(calls), self.ask(work, calls, place))

    def hold(self, items: Iterable[Any]) -> Held:
        """Deal the items out to the workers, in proportion to their threads."""
        loads: Counter[str | None] = Counter()
        blocks, unpacking = [], self._loaded(unpack)
        for item in items:
            place = self._idlest(loads)
            loads[place] += 1
            block = (
                self._computed(item)
                if is_delayed(item)
                else self.submit(operator.call, unpacking, sealed(item), place=place)
            )
            blocks.append((place, block))
        return Held(self, blocks)

    def share(self, function: Callable[[Any, Any], Any], shared: Any) -> Any:
        """The future of a `Work`. It is sent once, and the workers copy it from each other."""
        return self.submit(operator.call, self._loaded(Work), __version__, sealed((function, shared)))

    def submit(self, function: Callable[..., Any], *arguments: Any, place: str | None = None) -> Any:
        import dask

        hint = {"workers": [place], "allow_other_workers": True} if place else {}
        # Dask's advice on large tasks is to scatter them, and scattered data dies with its worker.
        with (
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}),
            in_contact(self._client),
        ):
            future = self._client.submit(function, *arguments, key=f"gemsift-{uuid4().hex}", **hint)
        self._futures.add(future)
        return future

    def ask(self, work: Any, calls: list[tuple[Any, ...]], place: str | None) -> Future[Parcel]:
        """Start a task, whose reply is fetched as soon as there is one.

        Dask's own wait, given a time limit, would drop a reply that was under way and ask for it again.
        """
        task = self.submit(operator.call, work, *calls, place=place)
        with in_contact(self._client):
            fetching = self._client.gather(task, asynchronous=True)
            return asyncio.run_coroutine_threadsafe(fetching, self._client.loop.asyncio_loop)

    def result(self, reply: Future[Parcel]) -> Reply:
        """What a `Work` returned, or its error raised."""
        from distributed import KilledWorker

        try:
            with in_contact(self._client):
                outcome = unpack(parcel := self._wait(reply))
        except KilledWorker as error:
            raise InputError(
                "One part of the job ended every Dask worker that tried it, most likely for want of memory. "
                "Raise the workers' --memory-limit, or give each fewer threads."
            ) from error
        except ModuleNotFoundError as error:
            raise InputError(
                f"A Dask worker lacks the package {error.name}. Install the same packages on every worker."
            ) from error
        if isinstance(outcome, GemsiftError):
            raise outcome
        return outcome._replace(size=outcome.size + size_of(parcel))

    def close(self) -> None:
        """Cancel what has not run, and free what the workers hold."""
        # The scheduler drops tasks that nobody wants. `Client.cancel` makes it fail on a chain of them.
        for future in list(self._futures):
            future.release()

    def _wait(self, reply: Future[Parcel]) -> Parcel:
        staffed = time.monotonic()
        while not reply.done():
            if self._threads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > _GRACE:
                raise InputError("Every Dask worker has left the cluster. Start some, and run the job again.")
            wait([reply], _WAIT)
        return reply.result()

    def _loaded(self, function: Callable[..., Any]) -> Any:
        """The future of one of gemsift's functions, which the scheduler cannot import."""
        if function not in self._functions:
            self._functions[function] = self.submit(pickle.loads, pickle.dumps(function))
        return self._functions[function]

    def _computed(self, item: Any) -> Any:
        future = self._client.compute(item)
        self._futures.add(future)
        return future

    def _threads(self) -> dict[str, int]:
        if time.monotonic() - self._looked >= _LOOK_EVERY:
            with in_contact(self._client):
                self._known, self._looked = self._client.nthreads(), time.monotonic()
        return self._known

    def _idlest(self, loads: Counter[str | None]) -> str | None:
        counts = self._threads()
        return min(counts, key=lambda worker: (loads[worker] + 1) / counts[worker], default=None)


class Held:
    """Blocks in the workers' memory, each with the worker that it was dealt to."""

    def __init__(self, workers: Workers, blocks: list[tuple[str | None, Any]]) -> None:
        self._workers, self._blocks = workers, blocks

    def __len__(self) -> int:
        return len(self._blocks)

    def map(self, function: Callable[[Any, Any], Any], shared: Any, each: Iterable[Any] | None) -> list[Any]:
        work = self._workers.share(function, shared)
        extras = [()] * len(self) if each is None else [(value,) for value in each]
        replies = [
            self._workers.ask(work, [(sealed(extra), block)], place)
            for (place, block), extra in zip(self._blocks, extras, strict=True)
        ]
        return [self._workers.result(reply).results[0] for reply in replies]

    def derive(self, function: Callable[[Any, Any], Any], shared: Any, states: Held) -> Held:
        work, submit = self._workers.share(function, shared), self._workers.submit
        run = submit(getattr, work, "run")
        pairs = zip(self._blocks, states._blocks, strict=True)
        derived = [
            (place, submit(operator.call, run, block, state, place=place))
            for (place, block), (_, state) in pairs
        ]
        return Held(self._workers, derived)
