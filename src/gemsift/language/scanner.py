"""The kernel that splits UTF-8 bytes into words."""

import unicodedata
from functools import cache

import numpy as np

from gemsift.compute.arrays import Bytes, Ints
from gemsift.compute.jit import kernel

# What a character does. PAUSE ends a phrase; SOFT separates the parts of a compound.
LETTER, DIGIT, SILENT, SPACE, MARK, SOFT, APOSTROPHE, HYPHEN, DOT, PAUSE = range(10)
#: What stands before a word: a break in the phrase, nothing, or else the ASCII code of one character.
GAP_BREAK, GAP_NONE = 0, 1
# A longer run is a hash or encoded data, not a word. 40 letters of Hindi take 120 bytes.
_LONGEST_WORD = 120
# Above this lie only Han ideographs, tags and private use.
_TABLE_END = 0x20000
# What a host ends in, as numbers: one of these, or any two letters except the js of "node.js/express".
_ENDINGS = tuple(map(int.from_bytes, (b"com", b"org", b"net", b"gov", b"edu")))
_SCRIPT_ENDING = int.from_bytes(b"js")
_SPECIAL = {
    SPACE: " \t\r\n\0",
    MARK: "\x1f\u200b",
    SOFT: "/_&",
    APOSTROPHE: "'’ʼ´`",
    HYPHEN: "-‐‑",
    DOT: ".",
    SILENT: "".join(map(chr, range(0xFE00, 0xFE10))) + "\u20e3",
}


@cache
def _classes(end: int) -> Bytes:
    """Each character's class, for text that has none from `end` on."""
    kinds = dict.fromkeys(("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nl"), LETTER)
    kinds |= {"Nd": DIGIT, "Cf": SILENT, "Zs": SPACE}
    table = np.full(_TABLE_END, PAUSE, np.uint8)
    table[:end] = [kinds.get(kind, PAUSE) for kind in map(unicodedata.category, map(chr, range(end)))]
    for kind, characters in _SPECIAL.items():
        table[[ord(character) for character in characters]] = kind
    return table


def split_words(data: Bytes, documents: int) -> tuple[Ints, Ints, Bytes, Ints]:
    """Find the words of `numbering.padded` UTF-8 documents, each of which ends in the only NUL it holds.

    Returns each word's first byte and end, the gap before it, and each document's first word.
    """
    most = len(data) // 2
    starts, ends, gaps = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.uint8)
    offsets = np.zeros(documents + 1, np.int64)
    # NumPy takes two microseconds to start, which is long for a search query.
    is_ascii = data.tobytes().isascii() if len(data) < 4096 else bool(data.max() < 128)
    # The whole table is slow to make. Most alphabets, and their punctuation, start with a byte below 0xE3.
    end = 0x80 if is_ascii else 0x3000 if data.max() < 0xE3 else _TABLE_END
    _split(data, _classes(end), starts, ends, gaps, offsets)
    count = offsets[-1]
    return starts[:count], ends[:count], gaps[:count].copy(), offsets


@kernel
def _read(data: Bytes, at: int, classes: Bytes) -> tuple[int, int]:
    """The class of the character at `at`, and where the next one starts."""
    lead = int(data[np.uint64(at)])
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
def _split(data: Bytes, classes: Bytes, starts: Ints, ends: Ints, gaps: Bytes, offsets: Ints) -> None:
    """Fill the spans and gaps of every word. Web addresses, e-mail addresses and @handles are skipped."""
    # Were `at` to start as a literal, Numba would compile each kernel that it is passed to twice.
    at, count = int(np.int64(0)), 0
    for document in range(1, len(offsets)):
        gap, unspaced_from = GAP_BREAK, count
        while data[np.uint64(at)]:
            # Most words are ASCII letters before a space, and need none of the rules below.
            after = at
            while np.uint8((data[np.uint64(after)] | 32) - 97) < 26:
                after += 1
            if data[np.uint64(after)] == 32 and 0 < after - at <= _LONGEST_WORD:
                starts[np.uint64(count)], ends[np.uint64(count)], gaps[np.uint64(count)] = at, after, gap
                count += 1
                at, gap, unspaced_from = after + 1, 32, count
                continue
            kind, after = _read(data, at, classes)
            if kind <= DIGIT:
                after = _word_end(data, at, classes, gap == 45)
                if _is_address(data, at, after):
                    while data[after] > 32:
                        after += 1
                    gap = GAP_BREAK
                elif after - at <= _LONGEST_WORD:
                    starts[count], ends[count], gaps[count] = at, after, gap
                    count, gap = count + 1, GAP_NONE
            elif kind in (SPACE, MARK):
                unspaced_from = count
                if kind == SPACE:
                    # A space after punctuation, or an empty line, ends the phrase.
                    plain = gap == GAP_NONE or gap == 32
                    gap = 32 if plain and not (data[at] == 10 and data[after] == 10) else GAP_BREAK
            elif data[at] == 64:  # @
                after, gap = _handle_end(data, after, classes), GAP_BREAK
                if after > at + 1 and count > unspaced_from and ends[count - 1] == at:
                    count = unspaced_from
            elif kind != SILENT:
                joins = gap == GAP_NONE and kind != PAUSE and kind != APOSTROPHE
                gap = (45 if kind == HYPHEN else int(data[at])) if joins else GAP_BREAK
            at = after
        offsets[document], at = count, at + 1


@kernel
def _is_address(data: Bytes, start: int, end: int) -> bool:
    """Whether the word opens a web address: https://, www. or a host and a path, as in bit.ly/a1."""
    if data[end] != 46:
        return data[end] == 58 and data[end + 1] == 47 and data[end + 2] == 47
    if end - start == 3 and data[start] | 32 == data[start + 1] | 32 == data[start + 2] | 32 == 119:
        return True
    ending, at = 0, end
    while at < end + 64 and (97 <= data[at] <= 122 or data[at] == 46):
        ending, at = (0 if data[at] == 46 else (ending << 8 | data[at]) & 0xFFFFFFFF), at + 1
    return data[at] == 47 and (ending in _ENDINGS or (0xFF < ending <= 0xFFFF and ending != _SCRIPT_ENDING))


@kernel
def _handle_end(data: Bytes, at: int, classes: Bytes) -> int:
    """Where the name or the domain after an @ ends."""
    while True:
        kind, after = _read(data, at, classes)
        if not (kind <= DIGIT or kind in (DOT, HYPHEN) or data[at] == 95):  # _
            return at
        at = after
