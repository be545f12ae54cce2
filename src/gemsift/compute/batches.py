"""Gather quick items into tasks, since each task costs the driver and the scheduler some milliseconds."""

from collections import deque
from collections.abc import Iterable
from itertools import islice

# A task takes about this long at most, so that Ctrl-C and the progress shown are not held up.
_TASK_SECONDS = 1.0
# Its items and results hold about this much at most, and it has so few that a change of pace is soon seen.
_TASK_BYTES, _TASK_ITEMS = 12 * 2**20, 8


class Batches[Item]:
    """Runs of items, in order. They are single until the pace is known, and shrink again toward the end."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._rest, self._size = iter(items), 1
        self._waiting: deque[Item] = deque()

    def take(self, threads: int) -> list[Item]:
        """The next run, which is a small share of what is left, so that all the threads end together."""
        shares = 2 * threads
        wanted = (self._size - 1) * shares + 1
        self._waiting.extend(islice(self._rest, max(wanted - len(self._waiting), 0)))
        count = min(-(-len(self._waiting) // shares), self._size)
        return [self._waiting.popleft() for _ in range(count)]

    def took(self, items: int, seconds: float, size: int) -> None:
        """Learn from a run of so many items, which with their results had `size` bytes."""
        load = max(seconds / _TASK_SECONDS, size / _TASK_BYTES, items / _TASK_ITEMS)
        self._size = max(int(items / load), 1)
