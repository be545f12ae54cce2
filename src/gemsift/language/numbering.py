"""Number the distinct strings among many, without making Python objects of them.

"Lines" are UTF-8 strings that each end in a newline.
"""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Bytes, Ints
from gemsift.compute.jit import kernel


@dataclass(frozen=True, eq=False)
class Numbering:
    """Each string's number, the distinct strings as lines in that order, and how often each occurs."""

    ids: Ints
    lines: bytes
    counts: Ints


def padded(data: bytes) -> Bytes:
    """Kernels read eight bytes at a time, so at least that much must follow the last string."""
    return np.frombuffer(data + bytes(16), np.uint8)


def split_lines(lines: bytes) -> list[str]:
    return lines.decode().split("\n")[:-1]


def number_spans(data: Bytes, starts: Ints, ends: Ints) -> Numbering:
    """Number spans of `padded` data that do not overlap, by first appearance."""
    slots = np.zeros(1 << (3 * len(starts) // 2).bit_length(), np.int32)
    ids, known = np.empty(len(starts), np.int32), np.empty((len(starts) + 1, 4), np.int64)
    lines = np.empty(len(data) + len(starts), np.uint8)
    count, used = _number(data, _eights(data, "<i8"), starts, ends, slots, known, ids, lines)
    return Numbering(ids, lines[:used].tobytes(), known[1 : count + 1, 3].copy())


def number_lines(lines: bytes) -> Numbering:
    """Number lines by first appearance."""
    return number_spans(*_spans(lines))


def rank_lines(lines: bytes) -> Numbering:
    """Number lines in their sorted order."""
    first = number_lines(lines)
    data, starts, ends = _spans(first.lines)
    order = _sorted_order(_eights(data, ">u8"), starts, ends)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return Numbering(ranks.take(first.ids), pick_lines(first.lines, order), first.counts[order])


def pick_lines(lines: bytes, chosen: Ints) -> bytes:
    """The chosen ones among distinct lines, in the order given."""
    data, starts, ends = _spans(lines)
    return number_spans(data, starts[chosen], ends[chosen]).lines


def _spans(lines: bytes) -> tuple[Bytes, Ints, Ints]:
    data = padded(lines)
    ends = np.flatnonzero(data == ord("\n"))
    return data, np.append(0, ends + 1)[:-1], ends


def _eights(data: Bytes, dtype: str) -> Ints:
    """Item i is the eight bytes from byte i."""
    return np.ndarray(len(data) - 7, dtype, data, strides=(1,))


def _sorted_order(eights: Ints, starts: Ints, ends: Ints) -> Ints:
    """Sort distinct strings by their first eight bytes, then any ties by the next eight, and so on."""
    order, tied, ties = np.arange(len(starts)), np.arange(len(starts)), None
    for depth in range(0, int((ends - starts).max(initial=0)), 8):
        own = order[tied]
        spare = 8 * (8 - (ends[own] - starts[own] - depth).clip(0, 8)).astype(np.uint64)
        keys = eights[starts[own] + depth] >> spare << spare
        moves = np.argsort(keys) if ties is None else np.lexsort((keys, ties))
        order[tied], keys = own[moves], keys[moves]
        same = keys[1:] == keys[:-1] if ties is None else (keys[1:] == keys[:-1]) & (ties[1:] == ties[:-1])
        still = np.append(same, False) | np.append(False, same)
        tied, ties = tied[still], np.cumsum(np.append(True, ~same))[still]
        if not len(tied):
            break
    return order


@kernel
def _number(
    data: Bytes, eights: Ints, starts: Ints, ends: Ints, slots: Ints, known: Ints, ids: Ints, lines: Bytes
) -> tuple[int, int]:
    """Number spans through an open-addressed table, and copy each new one to `lines`.

    Most words fit in eight bytes, and are hashed and compared in one step. A row of `known` holds a
    string's first eight bytes, length, start and count. Returns the strings found and the bytes written.
    """
    mask, count, used = len(slots) - 1, 0, 0
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        half = 4 * min(length, 8)
        head = eights[np.uint64(start)] & ((1 << half << half) - 1)
        mixed = head * 0x1E3779B97F4A7C15
        for at in range(8, length, 8):
            mixed = ((mixed >> 29) ^ mixed ^ eights[start + min(at, length - 8)]) * 0x3F58476D1CE4E5B9
        slot = ((mixed ^ (mixed >> 32)) * 0x14D049BB133111EB >> 32) & mask
        word = np.uint64(slots[np.uint64(slot)])
        while word:
            same = (known[word, 0] == head) & (known[word, 1] == length)
            for at in range(8, length if same else 0, 8):
                shift = min(at, length - 8)
                same &= eights[start + shift] == eights[known[word, 2] + shift]
            if same:
                break
            slot = (slot + 1) & mask
            word = np.uint64(slots[slot])
        if not word:
            count += 1
            slots[slot], word = count, np.uint64(count)
            known[word, 0], known[word, 1], known[word, 2], known[word, 3] = head, length, start, 0
            for at in range(length):
                lines[np.uint64(used + at)] = data[np.uint64(start + at)]
            lines[used + length] = 10
            used += length + 1
        known[word, 3] += 1
        ids[token] = np.int32(word) - 1
    return count, used
