"""The kernels that split UTF-8 bytes into words and number the distinct ones."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gemsift.compute.arrays import Ints
from gemsift.compute.jit import kernel

Bytes = NDArray[np.uint8]

# What a character does. PAUSE ends a phrase; SOFT separates the parts of a compound.
LETTER, DIGIT, SILENT, SPACE, MARK, SOFT, APOSTROPHE, HYPHEN, DOT, PAUSE = range(10)
#: What stands before a word: a break in the phrase, nothing, or else the ASCII code of one character.
GAP_BREAK, GAP_NONE = 0, 1
# A longer run is a hash or encoded data, not a word. 40 letters of Hindi take 120 bytes.
_LONGEST_WORD = 120
# Above this lie only Han ideographs, tags and private use.
_TABLE_END = 0x20000
_SPECIAL = {
    SPACE: " \t\r\n",
    MARK: "\x1f\u200b",
    SOFT: "/_&",
    APOSTROPHE: "'’ʼ´`",
    HYPHEN: "-‐‑",
    DOT: ".",
    SILENT: "".join(map(chr, range(0xFE00, 0xFE10))) + "\u20e3",
}


@cache
def _classes(ascii_only: bool) -> Bytes:
    kinds = dict.fromkeys(("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nl"), LETTER)
    kinds |= {"Nd": DIGIT, "Cf": SILENT, "Zs": SPACE}
    table = np.full(_TABLE_END, PAUSE, np.uint8)
    end = 128 if ascii_only else _TABLE_END
    table[:end] = [kinds.get(kind, PAUSE) for kind in map(unicodedata.category, map(chr, range(end)))]
    for kind, characters in _SPECIAL.items():
        table[[ord(character) for character in characters]] = kind
    return table


def _padded(data: bytes) -> Bytes:
    """Kernels look up to eight bytes past a word, so that much must follow the last one."""
    return np.frombuffer(data + bytes(16), np.uint8)


def split_words(data: bytes, bounds: Ints) -> tuple[Ints, Ints, Bytes, Ints]:
    """Find the words of UTF-8 documents, each of which ends in a space.

    Returns each word's first byte and end, the gap before it, and each document's first word.
    """
    most = len(data) // 2 + 1
    starts, ends, gaps = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.uint8)
    offsets = np.zeros(len(bounds), np.int64)
    _split(_padded(data), bounds, _classes(data.isascii()), starts, ends, gaps, offsets)
    count = offsets[-1]
    return starts[:count], ends[:count], gaps[:count].copy(), offsets


def number_words(data: bytes, starts: Ints, ends: Ints) -> tuple[Ints, bytes]:
    """Number byte strings by first appearance. Returns the numbers, and the distinct strings as lines."""
    buffer = _padded(data)
    eights = np.ndarray(len(data) + 8, "<u8", buffer, strides=(1,))
    slots = np.zeros(1 << (2 * len(starts)).bit_length(), np.int32)
    ids, known = np.empty(len(starts), np.int32), np.empty((len(starts) + 1, 3), np.uint64)
    lines = np.empty(len(data) + len(starts), np.uint8)
    used = _number(buffer, eights, starts, ends, slots, known, ids, lines)
    return ids, lines[:used].tobytes()


def number_lines(lines: bytes) -> tuple[Ints, bytes]:
    """`number_words` for strings that each end in a newline."""
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    return number_words(lines, np.concatenate(([0], ends + 1))[:-1], ends)


def rank_lines(lines: bytes) -> tuple[Ints, bytes]:
    """`number_lines`, with the numbers in the strings' sorted order."""
    numbers, distinct = number_lines(lines)
    strings = distinct.split(b"\n")[:-1]
    order = sorted(range(len(strings)), key=strings.__getitem__)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return ranks[numbers], b"\n".join([*map(strings.__getitem__, order), b""])


def split_lines(lines: bytes) -> list[str]:
    return lines.decode().split("\n")[:-1]


@kernel
def _read(data: Bytes, at: int, classes: Bytes) -> tuple[int, int]:
    """The class of the character at `at`, and where the next one starts."""
    lead = int(data[at])
    if lead < 0x80:
        return int(classes[lead]), at + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0xFF >> (size + 1))
    for following in range(at + 1, at + size):
        point = point << 6 | data[following] & 0x3F
    if point >= _TABLE_END:
        return (LETTER if point < 0x40000 else SILENT), at + size
    return int(classes[point]), at + size


@kernel
def _word_end(data: Bytes, start: int, classes: Bytes, in_compound: bool) -> int:
    """Where the word at `start` ends. don't, Wi-Fi, COVID-19, U.S, 3.5, R&D and C++ are each one word."""
    at, part, last = start, 0, LETTER
    while True:
        kind, after = _read(data, at, classes)
        if kind <= SILENT:
            at, part, last = after, part + 1, kind
            continue
        if kind == SPACE:
            return at
        following, beyond = _read(data, after, classes)
        if data[at] == 43 and data[after] == 43 and last == LETTER:  # ++
            return at + 2
        if following > DIGIT:
            return after if data[at] == 35 and after - start == 2 and last == LETTER else at  # #
        lone = _read(data, beyond, classes)[0] > DIGIT
        if kind == HYPHEN:
            joined = not in_compound and (part <= 2 or following == DIGIT or (lone and data[beyond] != 45))
            in_compound = True
        elif kind == DOT or data[at] == 44:  # ,
            joined = (last == DIGIT and following == DIGIT) or (kind == DOT and part == 1 and lone)
        else:
            joined = kind == APOSTROPHE or (data[at] == 38 and part <= 2)  # &
        if not joined:
            return at
        at, part = after, 0


@kernel
def _split(
    data: Bytes, bounds: Ints, classes: Bytes, starts: Ints, ends: Ints, gaps: Bytes, offsets: Ints
) -> None:
    """Fill the spans and gaps of every word. Web addresses, e-mail addresses and @handles are skipped."""
    count = 0
    for document in range(len(bounds) - 1):
        at, gap, unspaced_from = bounds[document], GAP_BREAK, count
        while at < bounds[document + 1]:
            kind, after = _read(data, at, classes)
            if kind <= DIGIT:
                after = _word_end(data, at, classes, gap == 45)
                scheme = data[after] == 58 and data[after + 1] == 47 and data[after + 2] == 47  # ://
                www = data[after] == 46 and after - at == 3 and data[at] == data[at + 1] == data[at + 2]
                gap_before, gap = gap, GAP_NONE
                if scheme or (www and data[at] | 32 == 119):
                    while data[after] > 32:
                        after += 1
                    gap = GAP_BREAK
                elif after - at <= _LONGEST_WORD:
                    starts[count], ends[count], gaps[count] = at, after, gap_before
                    count += 1
            elif kind == SPACE or kind == MARK:
                unspaced_from = count
                if kind == SPACE:
                    # A space after punctuation, or a second line end, ends the phrase.
                    plain = gap == GAP_NONE or gap == 32
                    gap = 32 if plain and not (data[at] == 10 and data[after] == 10) else GAP_BREAK
            elif data[at] == 64 and (data[after] == 95 or _read(data, after, classes)[0] <= DIGIT):  # @
                if at > 0 and count > unspaced_from and ends[count - 1] == at:
                    count = unspaced_from
                while True:
                    kind, beyond = _read(data, after, classes)
                    if not (kind <= DIGIT or kind == DOT or kind == HYPHEN or data[after] == 95):
                        break
                    after = beyond
                gap = GAP_BREAK
            elif kind != SILENT:
                joins = gap == GAP_NONE and kind != PAUSE and kind != APOSTROPHE
                gap = (45 if kind == HYPHEN else int(data[at])) if joins else GAP_BREAK
            at = after
        offsets[document + 1] = count


@kernel
def _number(
    data: Bytes, eights: Ints, starts: Ints, ends: Ints, slots: Ints, known: Ints, ids: Ints, lines: Bytes
) -> int:
    """Number spans through an open-addressed table, and copy each new one to `lines`.

    `eights[i]` is the eight bytes from i, so most words are hashed and compared in one step. `known`
    holds each numbered word's first eight bytes, length and start. Returns the bytes written.
    """
    mask, count, used = len(slots) - 1, 0, 0
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        head = eights[start]
        if length < 8:
            head &= (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
        mixed = head * np.uint64(0x9E3779B97F4A7C15)
        for at in range(8, length, 8):
            mixed = (mixed >> np.uint64(29)) ^ mixed ^ eights[start + min(at, length - 8)]
            mixed *= np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x94D049BB133111EB)
        slot = np.int64(mixed >> np.uint64(32)) & mask
        while slots[slot]:
            word = slots[slot]
            same = known[word, 0] == head and np.int64(known[word, 1]) == length
            for at in range(8, length if same else 0, 8):
                shift = min(at, length - 8)
                same &= eights[start + shift] == eights[np.int64(known[word, 2]) + shift]
            if same:
                break
            slot = (slot + 1) & mask
        if not slots[slot]:
            count += 1
            slots[slot] = count
            known[count, 0], known[count, 1], known[count, 2] = head, length, start
            for at in range(length):
                lines[used + at] = data[start + at]
            lines[used + length] = 10
            used += length + 1
        ids[token] = slots[slot] - 1
    return used
