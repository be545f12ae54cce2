"""PDF: PDFium gives each page's characters in the order drawn, and this finds where each line lies."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gemsift.reading import limits
from gemsift.reading.documents.outline import Document, UnreadableError, compose
from gemsift.reading.documents.page_layout import GAP, Line, page_blocks
from gemsift.reading.documents.zips import DAMAGED, LOCKED
from gemsift.reading.wording import counted

# PDFium puts U+FFFE in place of a hyphen and the line break after it.
_LINE = re.compile(r"[^\s\ufffe\x02](?:[^\r\n\ufffe\x02]*[^\s\ufffe\x02])?(?:[\ufffe\x02])?")
_BOLD = re.compile(rb"(?i)bold|black|cmbx|-medi")
_HEADING_CHARS = 80  # The font's name is looked up only for lines short enough to be a heading.
_MIN_SCAN_CHARS = 20  # A scanner may stamp a page number on each picture.
_SLACK = 0.35  # In font sizes: how far a letter's ink may lie from its origin.


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def read(data: bytes) -> Document:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            if len(document) > limits.MAX_PAGES:
                raise UnreadableError(f"has more than {limits.MAX_PAGES:,} pages, the limit")
            pages, scans = zip(*map(_read_page, document), strict=True)
            title = document.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(LOCKED if locked else DAMAGED) from error
    blocks = page_blocks(pages)
    if not blocks:
        what = "is a scan, and holds no text" if any(scans) else "holds no text, and may be a scan"
        raise UnreadableError(f"{what}. Run it through OCR")
    remark = f"has {counted(sum(scans), 'page')} of pictures or scans, with no text" if any(scans) else None
    return replace(compose(blocks, title), remark=remark)


def _read_page(page: pdfium.PdfPage) -> tuple[list[Line], bool]:
    """The lines, and whether the page is only a picture."""
    with closing(page), closing(page.get_textpage()) as characters:
        lines = list(_Page(characters.raw).lines())
        bare = sum(len(line.text) for line in lines) < _MIN_SCAN_CHARS
        return lines, bare and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))


class _Page:
    """Asks PDFium about a few characters of each line, since asking about all would take most of the time."""

    def __init__(self, handle: object) -> None:
        self.handle = handle
        count = max(raw.FPDFText_CountChars(handle), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        size = max(raw.FPDFText_GetText(handle, 0, count, units) - 1, 0)
        self.text = bytes(units)[: 2 * size].decode("utf-16-le", "surrogatepass")
        if len(self.text) != count:  # Then places in the text are not those of PDFium's characters.
            codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(count))
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        self.numbers = [ctypes.c_double() for _ in range(4)]
        self.matrix = raw.FS_MATRIX()
        self.font = ctypes.create_string_buffer(128)

    def lines(self) -> Iterator[Line]:
        for found in _LINE.finditer(self.text):
            line = self._line(*found.span())
            cuts = self._cuts(*found.span(), line.size)
            if cuts:
                yield from (self._line(*span) for span in pairwise([found.start(), *cuts, found.end()]))
            else:
                yield line

    def _origin(self, at: int) -> tuple[float, float]:
        x, y = self.numbers[:2]
        raw.FPDFText_GetCharOrigin(self.handle, at, x, y)
        return x.value, y.value

    def _line(self, start: int, end: int) -> Line:
        text = self.text[start:end].rstrip()
        last = start + len(text) - 1
        # The middle is neither a drop capital nor a footnote mark. Spaces may have no font.
        middle = next(at for at in range((start + last) // 2, end) if not self.text[at].isspace())
        matrix = self.matrix
        raw.FPDFText_GetMatrix(self.handle, middle, matrix)
        size = abs(raw.FPDFText_GetFontSize(self.handle, middle)) * math.hypot(matrix.c, matrix.d) or 1.0
        # Measured along and across the writing, so that a turned page reads like any other.
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        left, right = sorted(x * cos + y * sin for x, y in (self._origin(start), self._origin(last)))
        x, y = self._origin(middle)
        bold = len(text) <= _HEADING_CHARS and self._is_bold(start) and self._is_bold(last)
        text = text[:-1] + "-" if text[-1] in "\ufffe\x02" else text
        return Line(text, left, right + size / 2, y * cos - x * sin, round(size, 1), bold)

    def _is_bold(self, at: int) -> bool:
        length = raw.FPDFText_GetFontInfo(self.handle, at, self.font, len(self.font), None)
        return 0 < length <= len(self.font) and bool(_BOLD.search(self.font.value))

    def _cuts(self, start: int, end: int, size: float) -> list[int]:
        """Where the line leaps to another cell or column."""
        count = raw.FPDFText_CountRects(self.handle, start, end - start)
        if count < 2:
            return []
        boxes = [self._box(at) for at in range(count)]
        landings = [b for a, b in pairwise(boxes) if max(b.left - a.right, a.left - b.right) > GAP * size]
        if not landings:
            return []
        # PDFium does not say which characters a box holds, so look for the first word that starts in it.
        starts = (start + space.end() for space in re.finditer(r"\s+", self.text[start:end]))
        words, slack = [(at, *self._origin(at)) for at in starts], _SLACK * size
        cuts = [start]
        for box in landings:
            inside = (
                at
                for at, x, y in words
                if at > cuts[-1] and box.left - slack <= x <= box.right and box.bottom - slack <= y <= box.top
            )
            cuts += islice(inside, 1)
        return cuts[1:]

    def _box(self, at: int) -> _Box:
        raw.FPDFText_GetRect(self.handle, at, *self.numbers)
        return _Box(*(number.value for number in self.numbers))
