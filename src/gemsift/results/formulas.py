"""Keep a spreadsheet from running a cell of text as a formula."""

from typing import Any

import nanoarrow
import numpy as np
import polars as pl

from gemsift.compute.arrays import Bytes, Flags, Ints
from gemsift.compute.jit import kernel

# What a spreadsheet would run as a formula, unless it is a number or a dash for "none".
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^\s*([+-]\s?[$€£]?[\d.,']*\d[\d.,']*([eE][+-]?\d+)?\s?[%€]?|[+-]+)\s*$"
# Arrow's view of a cell is four 32-bit words: its size, and then the text if that fits in so many bytes; or
# else a prefix of it, the place of its buffer, and its start there.
_INLINE, _PREFIX = 12, 4
_MINUS, _COMMA, _POINT, _ZERO, _NINE, _EQUALS, _AT, _PLUS, _SPACE, _DELETE = b"-,.09=@+ \x7f"


def inert(cells: pl.Series) -> pl.Series:
    """The cells, with an apostrophe before each that looks like a formula."""
    places = np.flatnonzero(
        np.concatenate([np.zeros(0, bool), *map(_suspects, nanoarrow.c_array_stream(cells))])
    )
    if not len(places):
        return cells
    few = cells.gather(places)
    risky = (few.str.contains(_FORMULA) & ~few.str.contains(_HARMLESS)).fill_null(False)
    return cells.clone().scatter(places[risky.to_numpy()], "'" + few.filter(risky)) if risky.any() else cells


def _suspects(chunk: Any) -> Flags:
    """The cells that the patterns need look at, which take ten times as long."""
    flags = np.zeros(chunk.length, bool)
    if chunk.null_count < chunk.length:
        _, views, *buffers, _ = (np.frombuffer(own, np.uint8) for own in chunk.view().buffers)
        words = views.view(np.uint32)[4 * chunk.offset : 4 * (chunk.offset + chunk.length)]
        _flag_starts(words, flags)
        for place, content in enumerate(buffers):
            _flag_ends(words, place, content, flags)
    return flags


@kernel
def _flag_starts(words: Ints, flags: Flags) -> None:
    """Flag each cell that could start a formula, unless all that its view holds is a bare negative number.

    There is no branch, so many cells are judged at once.
    """
    for i in range(len(flags)):
        size, start = words[4 * i], words[4 * i + 1]
        first, second, shown = start & 255, start >> 8 & 255, size if size <= _INLINE else _PREFIX
        mixed = (size < 2) | (second < _ZERO) | (second > _NINE)
        for at in range(2, _INLINE):
            mixed |= (at < shown) & _is_no_figure(words[4 * i + 1 + at // 4] >> 8 * (at % 4) & 255)
        odd = (first <= _SPACE) | (first >= _DELETE) | (first == _EQUALS) | (first == _AT) | (first == _PLUS)
        flags[i] = (size > 0) & (odd | ((first == _MINUS) & mixed))


@kernel
def _flag_ends(words: Ints, place: int, content: Bytes, flags: Flags) -> None:
    """Also flag each whose text is in the buffer at this place, and only starts as a negative number."""
    for i in range(len(flags)):
        size, start = words[4 * i], words[4 * i + 3]
        if size > _INLINE and words[4 * i + 2] == place and words[4 * i + 1] & 255 == _MINUS:
            mixed = False
            for byte in content[start + _PREFIX : start + size]:
                mixed |= _is_no_figure(byte)
            flags[i] |= mixed


@kernel
def _is_no_figure(byte: int) -> bool:
    return ((byte < _ZERO) | (byte > _NINE)) & (byte != _POINT) & (byte != _COMMA)
