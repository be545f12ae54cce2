"""The precision-recall curve as a picture of its own, in SVG or PNG."""

import io
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.report.axes import ticks
from gemsift.report.charts import SIDE, dots, line
from gemsift.report.colors import ACCENT, INK
from gemsift.results.views import Scale

_TITLE = "Precision against recall"
# Near the start of each file, so that a later run knows which pictures it may replace.
_SIGNATURE, _OPENING = "Drawn by gemsift evaluate", 512
# In the units of `charts`, whose square is SIDE across.
_LEFT, _TOP, _WIDTH, _HEIGHT = 150, 160, SIDE + 210, SIDE + 300
_GRID, _SOFT = "#dde1e6", "#566070"
_RULE, _LINE, _DOT = 2, 6, 20
_TICKS = ticks(Scale(0, 1))
_ENDS = np.array([0.0, 1.0])
# Pillow does not smooth its lines, so they are drawn this many times too large and shrunk.
_OVERSAMPLING = 2


class _Label(NamedTuple):
    """Text centred on a place, measured from the square's top left corner."""

    x: float
    y: float
    text: str
    size: int = 28
    color: str = _SOFT
    turn: int = 0


def curve_svg(recall: Floats, precision: Floats, caption: str) -> bytes:
    strokes = [(line(x, y, _GRID), _RULE) for x, y in _grid()]
    strokes += [(line(recall, precision, ACCENT), _LINE), (dots(recall, precision, ACCENT), _DOT)]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_LEFT} {-_TOP} {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH // 2}" height="{_HEIGHT // 2}" role="img">',
        f"<!-- {_SIGNATURE} -->",
        f"<title>{_TITLE}: {escape(caption)}</title>",
        f'<rect x="{-_LEFT}" y="{-_TOP}" width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>',
        '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
        *(f'<path stroke="{own.color}" stroke-width="{width}" d="{own.data}"/>' for own, width in strokes),
        '</g><g font-family="system-ui, sans-serif" text-anchor="middle">',
        *(
            f'<text transform="translate({own.x:.0f} {own.y:.0f}) rotate({-own.turn})" dy=".35em" '
            f'font-size="{own.size}" fill="{own.color}">{escape(own.text)}</text>'
            for own in _labels(caption)
        ),
        "</g></svg>\n",
    ]
    return "\n".join(parts).encode()


def curve_png(recall: Floats, precision: Floats, caption: str) -> bytes:
    """In Pillow's own font, so that it needs none on the machine."""
    from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

    image = Image.new("RGB", (_WIDTH * _OVERSAMPLING, _HEIGHT * _OVERSAMPLING), "#fff")
    pen = ImageDraw.Draw(image)
    for x, y in _grid():
        pen.line(_pixels(x, y), _GRID, _RULE * _OVERSAMPLING)
    pen.line(_pixels(recall, precision), ACCENT, _LINE * _OVERSAMPLING)
    for centre in _pixels(recall, precision):
        pen.circle(centre, _DOT * _OVERSAMPLING / 2, ACCENT)
    image = image.reduce(_OVERSAMPLING)
    for own in _labels(caption):
        mask = Image.new("L", (SIDE, 2 * own.size))
        font = ImageFont.load_default(own.size)
        ImageDraw.Draw(mask).text((SIDE // 2, own.size), own.text, 255, font, "mm")
        mask = mask.rotate(own.turn, expand=True)
        corner = round(_LEFT + own.x - mask.width / 2), round(_TOP + own.y - mask.height / 2)
        image.paste(own.color, corner, mask)
    content, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", _SIGNATURE)
    image.save(content, "PNG", pnginfo=notes)
    return content.getvalue()


FORMATS = {".svg": curve_svg, ".png": curve_png}


def is_curve(path: Path) -> bool:
    """Whether one of the above wrote this file."""
    try:
        with path.open("rb") as stream:
            return _SIGNATURE.encode() in stream.read(_OPENING)
    except OSError:
        return False


def _grid() -> list[tuple[Floats, Floats]]:
    levels = [np.full(2, place) for place, _ in _TICKS]
    return [ends for level in levels for ends in ((level, _ENDS), (_ENDS, level))]


def _labels(caption: str) -> list[_Label]:
    return [
        _Label(SIDE / 2, -105, _TITLE, 42, INK),
        _Label(SIDE / 2, -52, caption),
        _Label(SIDE / 2, SIDE + 95, "recall", 32, INK),
        _Label(-108, SIDE / 2, "interpolated precision", 32, INK, 90),
        *(_Label(place * SIDE, SIDE + 38, text) for place, text in _TICKS),
        *(_Label(-45, (1 - place) * SIDE, text) for place, text in _TICKS),
    ]


def _pixels(x: Floats, y: Floats) -> list[tuple[float, ...]]:
    points = np.column_stack([_LEFT + x * SIDE, _TOP + (1 - y) * SIDE]) * _OVERSAMPLING
    return list(map(tuple, points.tolist()))
