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
# Arrow's view of a cell is 16 bytes: its size, and then the text if it fits, or else where the text is.
_INLINE = 12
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
        views = views[16 * chunk.offset : 16 * (chunk.offset + chunk.length)]
        for place, content in enumerate([views, *buffers], -1):
            _flag(views.view(np.uint32).reshape(-1, 4), place, content, flags)
    return flags


@kernel
def _flag(views: Ints, place: int, content: Bytes, flags: Flags) -> None:
    """Flag each cell that could start a formula and is no bare negative number.

    Only those are judged whose text is in `content`: the buffer at this `place` or, for -1, the views.
    """
    for i in range(len(views)):
        size = np.int64(views[i, 0])
        start = 16 * i + 4 if size <= _INLINE else np.int64(views[i, 3])
        if not size or (-1 if size <= _INLINE else views[i, 2]) != place or start + size > len(content):
            continue
        first = content[start]
        odd = (first <= _SPACE) | (first >= _DELETE) | (first == _EQUALS) | (first == _AT) | (first == _PLUS)
        if first == _MINUS and size > 1:
            odd = not _ZERO <= content[start + 1] <= _NINE
            for at in range(start + 2, start + size):
                byte = content[np.uint64(at)]
                odd |= ((byte < _ZERO) | (byte > _NINE)) & (byte != _POINT) & (byte != _COMMA)
        flags[i] = odd
