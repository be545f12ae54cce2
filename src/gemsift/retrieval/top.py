"""The exact best documents: among given scores, or from postings by MaxScore (Turtle and Flood, 1995).

Documents are scored a window at a time. A query's terms are ordered by the most that each can add. Once
the last few together could not lift a document into the best so far, they no longer bring in documents,
and are only looked up for those that the other terms leave in the running.

A product of two float32 values is exact in float64, and terms are always added in the same order, so a
score does not depend on what was pruned. Of equal scores, the earlier row wins.
"""

from typing import NamedTuple

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_blocks, thread_count
from gemsift.compute.jit import kernel
from gemsift.retrieval.postings import Postings

# Windows start small, to learn a threshold early, and grow as far as the second-level cache allows.
_FIRST_WINDOW, _WINDOW = 1024, 32_768
# Looking one document up costs about as much as reading this many postings in order.
_LOOKUP_COST = 12
# Postings that it takes for threads to repay their start.
_THREADED_WORK = 400_000
# Sums of bounds are rounded too, so a document is dropped only if it falls short by more than that.
_MARGIN = 1 - 1e-9
_EVERY_ROW = np.zeros(0, bool)


class Hits(NamedTuple):
    """The best documents for each query, best first. Both arrays are (queries, top).

    Attributes:
        rows: Documents, from 0; -1 where a query has no more hits.
        scores: Above 0 for a hit, and 0 for none.
    """

    rows: Ints
    scores: Floats


def no_hits(queries: int, top: int) -> Hits:
    return Hits(np.full((queries, top), -1), np.zeros((queries, top)))


def best_of(scores: Floats, top: int) -> tuple[Ints, Floats]:
    """The places of the highest float32 scores above 0, and those scores: `top` or fewer."""
    rows, best = np.empty(min(top, len(scores)), np.int64), np.empty(min(top, len(scores)))
    count = _select(scores, rows, best)
    return rows[:count], best[:count]


def best_matches(
    postings: Postings, owners: Ints, terms: Ints, weights: Floats, among: Flags | None, hits: Hits
) -> None:
    """Fill `hits`, given each query's distinct terms and their float32 weights."""
    bounds = weights * postings.ceilings[terms].astype(np.float64)
    order = np.lexsort((-bounds, owners))
    terms, offsets = terms[order], owners.searchsorted(np.arange(len(hits.rows) + 1))
    lists = postings.starts[terms], postings.starts[terms + 1], weights[order], bounds[order]
    index = postings.rows, postings.impacts, postings.documents, _EVERY_ROW if among is None else among

    def answer(block: slice) -> None:
        sums, slots = np.zeros(min(_WINDOW, postings.documents)), np.empty(_WINDOW + 1, np.uint32)
        own = offsets[block.start : block.stop + 1]
        _max_score(own, lists, index, sums, slots, hits.rows[block], hits.scores[block])

    count = len(hits.rows)
    if count > 1 and (lists[1] - lists[0]).sum() > _THREADED_WORK:
        map_blocks(answer, count, -(-count // (4 * thread_count())))
    else:
        answer(slice(0, count))


def all_scores(postings: Postings, groups: Ints, terms: Ints, weights: Floats) -> Floats:
    """(documents,) every score, where only the best of each group of terms counts. `groups` are offsets."""
    scores, best = np.zeros(postings.documents, np.float32), np.zeros(postings.documents, np.float32)
    _add_groups(postings.starts, postings.rows, postings.impacts, groups, terms, weights, best, scores)
    return scores


@kernel
def _max_score(
    offsets: Ints, lists: tuple, index: tuple, sums: Floats, slots: Ints, best_rows: Ints, best: Floats
) -> None:
    """`lists` holds each term's next posting and last, weight and bound; the first and last are used up."""
    cursors, ends, weights, rests = lists
    rows, impacts, documents, among = index
    for query in range(len(offsets) - 1):
        first, last = offsets[query], offsets[query + 1]
        for term in range(last - 2, first - 1, -1):
            rests[term] += rests[term + 1]
        heap_rows, heap, held, floor = best_rows[query], best[query], 0, 0.0
        start, width, essential = 0, _FIRST_WINDOW, last
        while start < documents and essential > first:
            stop, live = min(start + width, documents), 0
            for term in range(first, essential):
                low = cursors[term]
                high = cursors[term] = _seek(rows, low, ends[term], stop)
                live = _gather(rows[low:high], impacts[low:high], weights[term], start, sums, slots, live)
            for term in range(essential, last):
                live = _prune(sums, slots, live, floor * _MARGIN - rests[term])
                if not live:
                    break
                low = _seek(rows, cursors[term], ends[term], start)
                high = cursors[term] = _seek(rows, low, ends[term], stop)
                _complete(rows[low:high], impacts[low:high], weights[term], start, sums, slots[:live])
            for slot in slots[:live]:
                score, row, sums[slot] = sums[slot], start + slot, 0.0
                if score >= floor and (not len(among) or among[row]):
                    held = _offer(heap_rows, heap, held, row, score)
                    floor = heap[0] if held == len(heap) else 0.0
            while essential > first and rests[essential - 1] < floor * _MARGIN:
                essential -= 1
            start, width = stop, min(2 * width, _WINDOW)
        _sort(heap_rows, heap, held)


@kernel
def _seek(rows: Ints, low: int, high: int, row: int) -> int:
    """The first place from `low` whose row is `row` or more, by galloping and then bisection."""
    step = 8
    while low + step < high and rows[np.uint64(low + step)] < row:
        low, step = low + step, 2 * step
    size = min(step, high - low)
    while size > 1:
        half = size >> 1
        low, size = low + half * (rows[np.uint64(low + half - 1)] < row), size - half
    return low + (size > 0 and rows[np.uint64(low)] < row)


@kernel
def _gather(
    rows: Ints, impacts: Floats, weight: float, start: int, sums: Floats, slots: Ints, live: int
) -> int:
    """Add postings to the window's sums, and list the slots that become positive."""
    for at in range(len(rows)):
        slot = np.uint64(rows[at] - start)
        before = sums[slot]
        after = sums[slot] = before + np.float64(weight) * impacts[at]
        slots[np.uint64(live)] = slot
        live += int((before == 0) & (after > 0))
    return live


@kernel
def _prune(sums: Floats, slots: Ints, live: int, least: float) -> int:
    """Keep the slots whose sum reaches `least`, and clear the others."""
    kept = 0
    for at in range(live):
        slot = slots[np.uint64(kept)] = slots[at]
        stays = sums[slot] >= least
        sums[slot] *= stays
        kept += stays
    return kept


@kernel
def _complete(rows: Ints, impacts: Floats, weight: float, start: int, sums: Floats, slots: Ints) -> None:
    """Add postings to the listed slots alone: by looking each up if they are few, else in one pass."""
    if len(slots) * _LOOKUP_COST >= len(rows):
        for at in range(len(rows)):
            place = np.uint64(rows[at] - start)
            sums[place] += np.float64(weight) * impacts[at] * (sums[place] > 0)
        return
    for slot in slots:
        row, low, size = start + slot, 0, len(rows)
        while size > 1:
            half = size >> 1
            low, size = low + half * (rows[np.uint64(low + half)] <= row), size - half
        sums[slot] += np.float64(weight) * impacts[np.uint64(low)] * (rows[np.uint64(low)] == row)


@kernel
def _is_worse(row: int, score: float, other_row: int, other: float) -> bool:
    return (score < other) | ((score == other) & (row > other_row))


@kernel
def _offer(rows: Ints, heap: Floats, held: int, row: int, score: float) -> int:
    """Put a document in a heap that has its worst on top, if it belongs there. Returns the number held."""
    if held == len(heap):
        if _is_worse(rows[0], heap[0], row, score):
            _sink(rows, heap, held, row, score)
        return held
    at = held
    while at and _is_worse(row, score, rows[(at - 1) >> 1], heap[(at - 1) >> 1]):
        rows[at], heap[at], at = rows[(at - 1) >> 1], heap[(at - 1) >> 1], (at - 1) >> 1
    rows[at], heap[at] = row, score
    return held + 1


@kernel
def _sink(rows: Ints, heap: Floats, held: int, row: int, score: float) -> None:
    """Replace the top of the heap."""
    at = 0
    while 2 * at + 1 < held:
        left, right = np.uint64(2 * at + 1), np.uint64(min(2 * at + 2, held - 1))
        child = np.uint64(2 * at + 1 + _is_worse(rows[right], heap[right], rows[left], heap[left]))
        if not _is_worse(rows[child], heap[child], row, score):
            break
        rows[np.uint64(at)], heap[np.uint64(at)], at = rows[child], heap[child], np.int64(child)
    rows[at], heap[at] = row, score


@kernel
def _sort(rows: Ints, heap: Floats, held: int) -> None:
    for last in range(held - 1, 0, -1):
        row, score = rows[last], heap[last]
        rows[last], heap[last] = rows[0], heap[0]
        _sink(rows, heap, last, row, score)


@kernel
def _select(scores: Floats, rows: Ints, heap: Floats) -> int:
    held, floor = np.int64(0), 0.0
    for row in range(len(scores)):
        if scores[row] > floor:
            held = _offer(rows, heap, held, row, np.float64(scores[row]))
            floor = heap[0] if held == len(heap) else 0.0
    _sort(rows, heap, held)
    return held


@kernel
def _add_groups(
    starts: Ints,
    rows: Ints,
    impacts: Floats,
    groups: Ints,
    terms: Ints,
    weights: Floats,
    best: Floats,
    scores: Floats,
) -> None:
    """Add to each document its largest weight × impact in each group. `best` is zeros before and after."""
    for group in range(len(groups) - 1):
        for at in range(groups[group], groups[group + 1]):
            for posting in range(starts[terms[at]], starts[terms[at] + 1]):
                row = np.uint64(rows[posting])
                best[row] = max(best[row], weights[at] * impacts[posting])
        for term in terms[groups[group] : groups[group + 1]]:
            for row in rows[starts[term] : starts[term + 1]]:
                scores[row] += best[row]
                best[row] = 0
