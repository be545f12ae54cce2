"""The exact best documents: among given scores, or from postings by MaxScore (Turtle and Flood, 1995).

Documents are scored a window at a time. A query's terms are ordered by the most that each can add. Once
the last few together could not lift a document into the best so far, they no longer bring in documents,
and are only looked up for those that the other terms leave in the running.

A product of two float32 values is exact in float64, and terms are always added in the same order, so a
score does not depend on what was pruned. A hit is one integer, its key: the float32 score counted down
from the largest, then the row. So rising keys are the best first, and of equal scores the earlier row wins.
"""

from typing import NamedTuple

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_blocks, thread_count
from gemsift.compute.jit import kernel
from gemsift.retrieval.postings import Postings

# Windows start small, to learn a threshold early, and grow as far as the second-level cache allows.
_FIRST_WINDOW, _GROWTH, _WINDOW = 1024, 3, 32_768
# Looking one document up costs about as much as reading this many postings in order.
_LOOKUP_COST = 12
# Postings that it takes for threads to repay their start.
_THREADED_WORK = 400_000
# Scores are rounded to float32, so a document is dropped only if it falls short by more than that.
_MARGIN = 1 - 1e-6
# The key of a score of 0 and a row of -1.
_NO_HIT = 2**63 - 1
# Scoring every document is quicker than skipping if they fit one window, and a query has a posting for
# every few. The best are then found from the maxima of so many lanes, which must be several times the top.
_DOCUMENTS_A_POSTING, _LANES, _LANES_A_HIT = 6, 256, 4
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
    hits = Hits(np.empty((queries, top), np.int64), np.zeros((queries, top)))
    hits.rows.fill(-1)
    return hits


def best_of(scores: Floats, top: int) -> tuple[Ints, Floats]:
    """The places of the highest float32 scores above 0, and those scores: `top` or fewer."""
    top = min(top, len(scores))
    keys = np.empty(2 * top + 1, np.int64)
    rows = np.sort(keys[: _select(scores, top, keys)]) & 0xFFFFFFFF
    return rows, scores[rows].astype(np.float64)


def best_matches(
    postings: Postings, offsets: Ints, terms: Ints, weights: Floats, among: Flags | None, hits: Hits
) -> None:
    """Fill `hits`, given runs of each query's distinct terms and their float32 weights."""
    index = postings.starts, postings.rows, postings.impacts, postings.ceilings
    flags, count = _EVERY_ROW if among is None else among, len(hits.rows)
    work = postings.frequencies[terms].sum() if count > 1 else 0
    few = among is None and _LANES_A_HIT * hits.rows.shape[1] <= _LANES <= postings.documents <= _WINDOW
    score = _score_all if few and _DOCUMENTS_A_POSTING * work > count * postings.documents else _max_score

    def answer(block: slice) -> None:
        own, keys = offsets[block.start : block.stop + 1], hits.rows[block]
        score(own, terms, weights, index, postings.documents, flags, keys)
        keys.sort()
        _decode(keys, hits.scores[block])

    if work > _THREADED_WORK:
        map_blocks(answer, count, -(-count // (4 * thread_count())))
    else:
        answer(slice(0, count))


@kernel
def _max_score(
    offsets: Ints, terms: Ints, weights: Floats, index: tuple, documents: int, among: Flags, best: Ints
) -> None:
    """Fill each query's row of `best` with the keys of its hits, in no order."""
    starts, rows, impacts, ceilings = index
    top, size = min(best.shape[1], documents), min(_WINDOW, documents)
    sums, slots, keys = np.zeros(size), np.empty(size + 1, np.uint32), np.empty(2 * top + size + 1, np.int64)
    for query in range(len(offsets) - 1):
        own = slice(offsets[query], offsets[query + 1])
        cursors, ends, factors, rests = _plan(terms[own], weights[own], starts, ceilings)
        start, width, held, floor = 0, _FIRST_WINDOW, 0, 0.0
        while start < documents and rests[0] > floor:
            stop, live = min(start + width, documents), 0
            for term in range(len(ends)):
                essential = rests[term] > floor
                live = live if essential else _prune(sums, slots, live, floor - rests[term])
                if not (essential or live):
                    break
                low = cursors[term] if essential else _seek(rows, cursors[term], ends[term], start)
                high = cursors[term] = _seek(rows, low, ends[term], stop)
                if essential:
                    live = _gather(rows[low:high], impacts[low:high], factors[term], start, sums, slots, live)
                else:
                    _complete(rows[low:high], impacts[low:high], factors[term], start, sums, slots[:live])
            held = _collect(sums, slots[:live], start, floor, among, keys, held)
            if held > top + top // 2:
                held, floor = top, _keep_best(keys, held, top) * _MARGIN
            start, width = stop, min(_GROWTH * width, _WINDOW)
        if held > top:
            _keep_best(keys, held, top)
        for at in range(best.shape[1]):
            best[query, at] = keys[at] if at < min(held, top) else _NO_HIT


@kernel
def _score_all(
    offsets: Ints, terms: Ints, weights: Floats, index: tuple, documents: int, _: Flags, best: Ints
) -> None:
    """As `_max_score`, skipping nothing. No hit scores less than the `top`-th best of the lanes' maxima."""
    starts, rows, impacts, ceilings = index
    top, sums, peaks = best.shape[1], np.zeros(-(-documents // _LANES) * _LANES), np.empty(_LANES)
    # Floats from 0 up are in the order of their bits, whose maxima the compiler will vectorise.
    bits, peak_bits, keys = sums.view(np.int64), peaks.view(np.int64), np.empty(len(sums), np.int64)
    for query in range(len(offsets) - 1):
        own = slice(offsets[query], offsets[query + 1])
        cursors, ends, factors, _rests = _plan(terms[own], weights[own], starts, ceilings)
        for term in range(len(ends)):
            factor = factors[term]
            for at in range(np.uint64(cursors[term]), np.uint64(ends[term])):
                sums[np.uint32(rows[at])] += factor * impacts[at]
        peak_bits[:] = 0
        for start in range(0, len(sums), _LANES):
            some = bits[start : start + _LANES]
            for lane in range(_LANES):
                peak_bits[lane] = max(peak_bits[lane], some[lane])
        for lane in range(_LANES):
            keys[lane] = _key(peaks[lane], lane)
        floor, held = max(_keep_best(keys, _LANES, top) * _MARGIN, 1e-300), 0
        for lane in range(_LANES):
            for row in range(lane, documents if peaks[lane] >= floor else 0, _LANES):
                if sums[row] >= floor:
                    keys[held], held = _key(sums[row], row), held + 1
        if held > top:
            _keep_best(keys, held, top)
        for at in range(top):
            best[query, at] = keys[at] if at < held else _NO_HIT
        sums[:] = 0


@kernel
def _plan(terms: Ints, weights: Floats, starts: Ints, ceilings: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """By falling bound: each term's first posting and end, its weight, and the most that it and the
    terms after it can add, with a last 0."""
    count = len(terms)
    order, rests, factors = np.empty(count, np.int64), np.zeros(count + 1), np.empty(count)
    for new in range(count):
        at, bound = new, np.float64(weights[new]) * ceilings[terms[new]]
        while at and rests[at - 1] < bound:
            order[at], rests[at], at = order[at - 1], rests[at - 1], at - 1
        order[at], rests[at] = new, bound
    cursors, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    for at in range(count - 1, -1, -1):
        term = terms[order[at]]
        cursors[at], ends[at], factors[at] = starts[term], starts[term + 1], weights[order[at]]
        rests[at] += rests[at + 1]
    return cursors, ends, factors, rests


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
        after = sums[slot] = before + weight * impacts[at]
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
            sums[place] += weight * impacts[at] * (sums[place] > 0)
        return
    for slot in slots:
        row, low, size = start + slot, 0, len(rows)
        while size > 1:
            half = size >> 1
            low, size = low + half * (rows[np.uint64(low + half)] <= row), size - half
        sums[slot] += weight * impacts[np.uint64(low)] * (rows[np.uint64(low)] == row)


@kernel
def _collect(sums: Floats, slots: Ints, start: int, floor: float, among: Flags, keys: Ints, held: int) -> int:
    """Append the keys of the allowed slots that reach `floor`, and clear the window."""
    for slot in slots:
        keys[np.uint64(held)] = _key(sums[slot], start + slot)
        held += int((sums[slot] >= floor) & (not len(among) or among[np.uint64(start + slot)]))
        sums[slot] = 0
    return held


@kernel
def _key(score: float, row: int) -> int:
    return (0x7FFFFFFF - int(np.float32(score).view(np.int32))) << 32 | row


@kernel
def _score(key: int) -> float:
    return np.float64(np.int32(0x7FFFFFFF - (key >> 32)).view(np.float32))


@kernel
def _decode(keys: Ints, scores: Floats) -> None:
    """Turn keys into rows, where they stand, and write their scores."""
    for query in range(len(keys)):
        for at in range(keys.shape[1]):
            scores[query, at], keys[query, at] = _score(keys[query, at]), np.int32(keys[query, at])


@kernel
def _keep_best(keys: Ints, held: int, top: int) -> float:
    """Move the `top` least of the distinct keys held to the front, and return the last one's score.

    Quickselect, with a partition that has no branch: for a large `top` it beats a heap several times over.
    """
    low, high = 0, held - 1
    while low < high:
        a, b, c = low + (high - low) // 4, (low + high) // 2, high - (high - low) // 4
        middle = max(min(keys[a], keys[b]), min(max(keys[a], keys[b]), keys[c]))
        keys[a if keys[a] == middle else b if keys[b] == middle else c], split = keys[high], low
        for at in range(low, high):
            key = keys[np.uint64(at)]
            keys[np.uint64(at)], keys[np.uint64(split)] = keys[np.uint64(split)], key
            split += key < middle
        keys[high], keys[split] = keys[split], middle
        if split == top - 1:
            break
        low, high = (split + 1, high) if split < top else (low, split - 1)
    return _score(keys[top - 1])


@kernel
def _select(scores: Floats, top: int, keys: Ints) -> int:
    """Write the keys of the best positive scores, and return their number."""
    held, floor = 0, 0.0
    for row in range(len(scores)):
        if scores[row] > floor:
            keys[held], held = _key(np.float64(scores[row]), row), held + 1
            if held == len(keys):
                held, floor = top, _keep_best(keys, held, top)
    if held > top:
        _keep_best(keys, held, top)
    return min(held, top)
