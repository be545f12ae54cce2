"""The picture of co-clusters: a PNG of the reordered matrix, and where its blocks and labels go."""

import base64
import struct
import zlib
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Bytes, Flags, Floats
from gemsift.report.colors import INK
from gemsift.results.structures import BlockMatrix

# More shades than these cannot be told apart, and only swell the file.
_SHADES = 24
# Average density is always this dark, so that few groups and many both show their blocks.
_AVERAGE_SHADE = 0.16
# The share of a side that a label needs: a line of text down it, or a number across it.
_LINE, _NUMBER = 0.025, 0.04


@dataclass(frozen=True)
class Block:
    """A group's documents and words, in percent of the picture, and which sides have room for a label."""

    group: int
    top: float
    height: float
    left: float
    width: float
    row_label: bool
    column_label: bool


@dataclass(frozen=True)
class Picture:
    source: str
    blocks: tuple[Block, ...]


def draw_blocks(matrix: BlockMatrix) -> Picture:
    rows, columns = matrix.row_edges, matrix.column_edges
    places = np.column_stack([rows[:-1], np.diff(rows), columns[:-1], np.diff(columns)])
    named = _labelled(rows, _LINE, np.diff(rows) > 0)
    # A number over a column means something only if a row gives its name.
    numbered = _labelled(columns, _NUMBER, named & (np.diff(columns) > 0))
    sides = zip(named.tolist(), numbered.tolist(), strict=True)
    blocks = tuple(
        Block(group, top, height, left, width, *labels)
        for group, (top, height, left, width), labels in zip(
            matrix.groups, (100 * places).round(2).tolist(), sides, strict=True
        )
    )
    darkness = np.minimum(matrix.densities / matrix.peak, 1) ** (
        np.log(_AVERAGE_SHADE) / -np.log(matrix.peak)
    )
    image = _png(np.rint(darkness * (_SHADES - 1)).astype(np.uint8))
    return Picture("data:image/png;base64," + base64.b64encode(image).decode(), blocks)


def _labelled(edges: Floats, room: float, wanted: Flags) -> Flags:
    """Which `wanted` bands get a label at their middle: the widest first, and none too near another."""
    widths, middles = np.diff(edges), (edges[:-1] + edges[1:]) / 2
    chosen = np.zeros(len(widths), bool)
    for band in np.argsort(-widths, kind="stable"):
        chosen[band] = wanted[band] and (np.abs(middles[chosen] - middles[band]) >= room).all()
    return chosen


def _png(shades: Bytes) -> bytes:
    """An image with a palette from white to ink. Each row starts with a zero, for no filter."""
    palette = np.linspace([255] * 3, list(bytes.fromhex(INK[1:])), _SHADES).round().astype(np.uint8)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", *shades.shape[::-1], 8, 3, 0, 0, 0),
        b"PLTE": palette.tobytes(),
        b"IDAT": zlib.compress(np.pad(shades, ((0, 0), (1, 0))).tobytes()),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
