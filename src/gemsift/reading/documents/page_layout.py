"""From lines placed on pages to headings and paragraphs in reading order."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median_low
from typing import NamedTuple

from gemsift.reading.documents.outline import BODY, DEEPEST, TITLE, Block
from gemsift.reading.documents.plain import ITEM
from gemsift.reading.documents.repair import LineJoiner

# Distances are in font sizes.
GAP = 0.9  # Wider than the spaces of justified text, and narrower than TeX's gap between columns.
_SAME_LINE = 0.6  # A superscript is raised by less.
_SET_OFF = 1.8  # Further than the next line of a paragraph.
_INDENT = 0.8
_LARGER = 1.12  # 11 points among 10 is a change of font; 12 is a heading.
_PARAGRAPH_SPACE = 1.25  # Times the usual distance between lines.
_EDGE_LINES = 3  # The most that a running header or footer has.
_REPEATS = 3  # Pages that must share a header; in a shorter document, two.
_COLUMN_LINES = 3  # Fewer lines side by side are an address or a signature.
_COLUMN_CHARS = 18  # Shorter lines side by side are cells.
_NEARBY = 4  # Lines on either side that show where the margin is.
_HEADING_CHARS = 200
_PAGE_NUMBER = re.compile(
    r"(?i)[-–— ]*(?:(?:page|seite|página|pagina|p\.) ?)?(?:\d{1,3}|[ivx]{1,5})"
    r"(?: ?(?:/|of|von|de|sur) ?\d{1,4})?[-–— ]*"
)
_SENTENCE_ENDS = '.!?:。！？"”'


class Line(NamedTuple):
    text: str
    left: float
    right: float
    y: float  # Of the baseline, upwards.
    size: float
    bold: bool = False
    is_row: bool = False


def page_blocks(pages: Sequence[list[Line]]) -> list[Block]:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    if not sizes:
        return []
    body = sizes.most_common(1)[0][0]
    lines = [line for page in _without_furniture(pages, body) for line in _whole_lines(_by_columns(page))]
    joiner = LineJoiner("\n".join(line.text for line in lines))
    paragraphs = [(run[0], joiner.join([line.text for line in run])) for run in _paragraphs(lines)]
    return _with_levels(paragraphs, body)


def _without_furniture(pages: Sequence[list[Line]], body: float) -> list[list[Line]]:
    """Drop the lines at the top or bottom of a page that are its number, or that other pages have too."""
    edges = [_edges(page) for page in pages]
    counts = Counter(
        key
        for number, sides in enumerate(edges)
        for key in {key for side in sides for line in side for key in _keys(line, number, body)}
    )
    needed = _REPEATS if len(pages) > _REPEATS + 1 else 2

    def furniture(side: list[Line], number: int) -> list[Line]:
        def repeats(line: Line) -> bool:
            is_number = abs(line.y - side[0].y) < line.size and _PAGE_NUMBER.fullmatch(line.text)
            return bool(is_number and _is_set_off(line, side)) or any(
                counts[key] >= needed for key in _keys(line, number, body)
            )

        found = list(takewhile(repeats, side))
        if len(found) < len(side):
            return found
        # The pages are alike throughout, as forms are.
        return [line for line in side[:1] if _PAGE_NUMBER.fullmatch(line.text) or _is_set_off(line, side)]

    dropped = [{line for side in sides for line in furniture(side, at)} for at, sides in enumerate(edges)]
    kept = [[line for line in page if line not in gone] for page, gone in zip(pages, dropped, strict=True)]
    if any(kept):
        return kept
    return [[line for line in page if not _PAGE_NUMBER.fullmatch(line.text)] for page in pages]


def _edges(page: list[Line]) -> tuple[list[Line], list[Line]]:
    """The outermost lines at the top and at the bottom. A header may be in a left, middle and right part."""
    heights = sorted({round(line.y) for line in page})
    ordered = sorted(page, key=lambda line: line.y)
    top, bottom = set(heights[-_EDGE_LINES - 1 :]), set(heights[: _EDGE_LINES + 1])
    return [a for a in reversed(ordered) if round(a.y) in top], [a for a in ordered if round(a.y) in bottom]


def _is_set_off(line: Line, side: list[Line]) -> bool:
    distances = [abs(other.y - line.y) for other in side if abs(other.y - line.y) > _SAME_LINE * line.size]
    return not distances or min(distances) > _SET_OFF * line.size


def _keys(line: Line, page: int, body: float) -> Iterator[tuple[object, ...]]:
    """What a running line shares with those of other pages: all of it, or all but a number that counts up."""
    place = round(line.y), line.size
    yield *place, line.text
    if line.size < _LARGER * body:  # Chapters of one page each count up too.
        for number in re.finditer(r"\d{1,5}", line.text):
            yield *place, line.text[: number.start()], int(number[0]) - page, line.text[number.end() :]


def _by_columns(page: list[Line]) -> list[Line]:
    """Most programs draw one column after another. Sort out those that draw straight across the page."""
    leaps = [
        after
        for before, after in pairwise(page)
        if after.left > before.right
        and abs(after.y - before.y) < _SET_OFF * after.size
        and min(len(before.text), len(after.text)) >= _COLUMN_CHARS
    ]
    # A cell starts afresh, where a column's line mostly starts inside a sentence.
    starts = Counter(round(a.left) for a in leaps if a.text[0].isalpha() and not a.text[0].isupper())
    aligned = Counter(round(line.left) for line in leaps)
    gutters = sorted(
        x - 1 for x, count in starts.items() if aligned[x] >= _COLUMN_LINES and 3 * count >= aligned[x]
    )
    if not gutters:
        return page
    places, band = {}, 0
    for line in sorted(page, key=lambda line: -line.y):
        column = bisect(gutters, line.left)
        across = column != bisect(gutters, line.right - line.size)
        places[line] = band + across, column
        band += 2 * across
    return sorted(page, key=lambda line: (*places[line], -round(line.y)))


def _whole_lines(page: list[Line]) -> Iterator[Line]:
    """Join the pieces that share a baseline: the cells of a row, or text on either side of a superscript."""
    runs: list[list[Line]] = []
    for line in page:
        if runs and abs(line.y - (last := runs[-1][-1]).y) < _SAME_LINE * max(line.size, last.size):
            runs[-1].append(line)
        else:
            runs.append([line])
    for run in runs:
        if len(run) == 1:
            yield run[0]
            continue
        is_row = sum(b.left - a.right > _SET_OFF * a.size for a, b in pairwise(run)) > 1
        text = (" | " if is_row else " ").join(line.text for line in run)
        main = max(run, key=lambda line: len(line.text))
        bold = main.bold and len(run) == 2  # A number and its heading. More pieces are a table's header.
        yield Line(text, run[0].left, run[-1].right, main.y, main.size, bold, is_row)


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    steps = [(a.y - b.y) / b.size for a, b in pairwise(lines) if a.y > b.y and a.size == b.size]
    leading = median_low(steps) if steps else 1.0
    runs: list[list[Line]] = []
    for at, line in enumerate(lines):
        if at and _continues(lines[at - 1], line, leading, lines[max(at - _NEARBY, 0) : at + _NEARBY]):
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _continues(before: Line, line: Line, leading: float, nearby: list[Line]) -> bool:
    if max(before.size, line.size) >= _LARGER * min(before.size, line.size) or before.is_row or line.is_row:
        return False
    ended = before.text[-1] in _SENTENCE_ENDS
    if ITEM.match(line.text) and (ended or not line.text[0].isalnum()):
        return False
    if line.text[0].islower() and not ended:
        return True
    if before.y - line.y > _PARAGRAPH_SPACE * leading * line.size or before.bold != line.bold:
        return False
    if ended and _INDENT * line.size < line.left - before.left < before.right - before.left:
        return False
    # The line ended by choice if the next word would have fitted, with room to spare.
    column = [other for other in nearby if other.left < before.right and other.size == before.size]
    margin = max(other.right for other in column)
    word = (line.right - line.left) * (len(line.text[:20].partition(" ")[0]) + 1) / len(line.text)
    return margin - before.right < word + (1 if ended else 5) * line.size


def _with_levels(paragraphs: list[tuple[Line, str]], body: float) -> list[Block]:
    """Headings are larger than the body, or bold and alone on their line. The largest may be the title."""

    def is_heading(first: Line, text: str) -> bool:
        if first.is_row or len(text) > _HEADING_CHARS or not any(map(str.isalpha, text)):
            return False
        bold = first.bold and first.size >= body and text == first.text and text[-1] not in ".,;"
        return bold or first.size >= _LARGER * body

    marks = [first.size if is_heading(first, text) else 0 for first, text in paragraphs]
    sizes = sorted(set(marks) - {0}, reverse=True)
    titled = (
        bool(sizes) and marks.count(sizes[0]) == 1 and sizes[0] in marks[:_EDGE_LINES] and sizes[0] > body
    )
    levels = {size: min(rank, DEEPEST) or TITLE for rank, size in enumerate(sizes, 0 if titled else 1)}
    return [(levels.get(mark, BODY), text) for mark, (_, text) in zip(marks, paragraphs, strict=True)]
