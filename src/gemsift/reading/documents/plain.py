"""Plain text: paragraphs between blank lines, with hard-wrapped lines joined again."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gemsift.errors import InputError
from gemsift.reading.decoding import to_utf8
from gemsift.reading.documents.outline import BODY, Block, Document, UnreadableError, check_length, compose
from gemsift.reading.documents.repair import LineJoiner

NOT_TEXT = "is not text in any common encoding"
_PRINTABLE = bytes(range(32, 127)) + b"\t\n"
_WRAP_WIDTHS = range(30, 133)  # From a narrow column to a line printer. Longer lines are whole paragraphs.
_NEARLY_FULL = 0.85  # People and proportional fonts break a line a little before they must.
_UNDERLINE = re.compile(r"={3,}|-{3,}|~{3,}")
ITEM = re.compile(r"(?:[-*•◦▪–>]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")


def decode(data: bytes) -> str:
    if not data.translate(None, _PRINTABLE):  # Detection takes as long as all the rest of a short file.
        return data.decode()
    try:
        return to_utf8(data, "")[0].decode()
    except InputError as error:
        raise UnreadableError(NOT_TEXT) from error


def read(data: bytes) -> Document:
    return compose(text_blocks(decode(data)))


def text_blocks(text: str) -> Iterator[Block]:
    check_length(len(text))
    joiner = LineJoiner(text)
    lines: list[str] = []
    for raw in [*text.replace("\f", "\n\n").split("\n"), ""]:
        line = raw.strip(" \t\r")
        if len(lines) == 1 and _UNDERLINE.fullmatch(line):
            yield 1 if line[0] == "=" else 2, lines.pop()
        elif line:
            lines.append(line)
        elif lines:
            yield BODY, lines[0] if len(lines) == 1 else _unwrapped(lines, joiner)
            lines = []


def _unwrapped(lines: list[str], joiner: LineJoiner) -> str:
    width = max(map(len, lines))
    runs = [[lines[0]]]
    for line, following in pairwise(lines):
        if _runs_on(line, following, width):
            runs[-1].append(following)
        else:
            runs.append([following])
    return "\n".join(map(joiner.join, runs))


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether the line ends only because the next word did not fit."""
    if ITEM.match(following):
        return False
    if following[0].islower() and (line[-1] in "-\u2010\xad" or len(line) >= _WRAP_WIDTHS.start):
        return True
    return width in _WRAP_WIDTHS and len(line) + len(following.partition(" ")[0]) >= _NEARLY_FULL * width
