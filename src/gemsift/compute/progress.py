"""Say how far long work has come, to whoever asked, from however deep in it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: A stage says nothing until it has run for so long, and then speaks as often.
UPDATE_SECONDS = 1.0

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class Update(str):
    """A line such as "Assigning: 40%, about 12 s left", with its figures. They are None if unknown."""

    share: float | None = None
    seconds_left: float | None = None


@contextmanager
def reporting(listener: Callable[[str], None] | None) -> Iterator[None]:
    """Send the enclosed work's updates to `listener`. None changes nothing."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


class Meter:
    """One stage's progress toward a `total`. Without one, it counts bytes."""

    def __init__(self, stage: str, total: int | None) -> None:
        self._stage, self._total, self._listener = stage, total, _listener.get()
        self._done = 0
        self._start = self._spoke = time.monotonic()

    def advance(self, amount: int) -> None:
        self.reach(self._done + amount)

    def reach(self, done: int) -> None:
        self._done, now = done, time.monotonic()
        if self._listener and now - self._spoke >= UPDATE_SECONDS and 0 < done < (self._total or done + 1):
            self._spoke = now
            self._listener(self._update(now - self._start))

    def _update(self, taken: float) -> Update:
        if not self._total:
            return Update(f"{self._stage}: {self._done / 1e6:,.0f} MB so far")
        share = self._done / self._total
        left = taken * (1 - share) / share
        update = Update(f"{self._stage}: {int(100 * share)}%, about {duration(left)} left")
        update.share, update.seconds_left = share, left
        return update


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
