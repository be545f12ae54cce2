"""Passes over all the rows of a table: in parts, which may go to other machines, and in blocks on threads."""

from collections.abc import Callable, Iterator
from typing import Any

from gemsift.clustering.gem.priors import Priors
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import map_blocks, thread_count
from gemsift.compute.long_tables import Excerpt, Table
from gemsift.compute.remote import is_distributed, map_threaded

# A part is some tens of megabytes at most. With so many parts each, threads finish at nearly the same time.
_PART_BLOCKS, _THREAD_PARTS = 32, 32

#: Takes what all blocks share, a block's rows, their log priors and their weights if they have any.
type Step[Output] = Callable[[Any, Floats, Floats, Any], Output]


def each_block[Output](
    step: Step[Output],
    shared: Any,
    size: int,
    table: Table,
    priors: Priors,
    rows: Ints | None = None,
    weights: Floats | None = None,
) -> Iterator[Output]:
    """`step` of each `size` of these rows or of all, in order. The `weights` are one for each of those."""
    chosen = range(table.shape[0]) if rows is None else rows
    blocks = _PART_BLOCKS if is_distributed() else len(chosen) // (size * _THREAD_PARTS * thread_count())
    length = size * min(max(blocks, 1), _PART_BLOCKS)

    def part(own: slice) -> tuple[Table, Priors, Floats | None]:
        guides = priors.take(own if rows is None else rows[own])
        return Excerpt(table, chosen[own]), guides, None if weights is None else weights[own]

    parts = (part(slice(start, start + length)) for start in range(0, len(chosen), length))
    for outputs in map_threaded(_run_part, parts, (step, shared, size)):
        yield from outputs


def _run_part[Output](
    task: tuple[Step[Output], Any, int], part: tuple[Table, Priors, Floats | None]
) -> list[Output]:
    (step, shared, size), (table, priors, weights) = task, part

    def run(block: slice) -> Output:
        return step(shared, table[block], priors[block], None if weights is None else weights[block])

    return map_blocks(run, table.shape[0], size)
