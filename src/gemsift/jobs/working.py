"""Where and how a job's work is done."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gemsift.compute.blocks import threads
from gemsift.compute.progress import reporting
from gemsift.compute.remote import distributed
from gemsift.compute.spool import trimming


@contextmanager
def working(
    jobs: int | None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Callable[[str], None] | None = None,
) -> Iterator[None]:
    """On these threads and that cluster, with updates to `progress`, and holding little of any spool."""
    with distributed(scheduler, client), threads(jobs), reporting(progress), trimming():
        yield
