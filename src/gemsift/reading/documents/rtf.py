"""RTF. striprtf's tables of control words serve a reader that also knows headings, rows and deletions."""

import codecs
import re
from dataclasses import dataclass, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from gemsift.reading import limits
from gemsift.reading.documents.outline import (
    BODY,
    DEEPEST,
    TITLE,
    Block,
    Document,
    UnreadableError,
    compose,
    table_row,
)

_TOKEN = re.compile(
    r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}])++)|\\(.)|([{}])", re.DOTALL
)
_HEX = re.compile(r"\\'(..)")
_FONT = re.compile(r"\\f(\d{1,9})[^;{}]{0,80}?\\fcharset(\d{1,3})")
_STYLE = re.compile(r"(?i)\{\\s(\d{1,9})\b[^;{}]{0,999}?\b(?:heading ([1-9])|(?<!toc )title);")
_LISTED_TITLE = re.compile(r"\{\\title ([^{}\\]{1,200})\}")
_PARAGRAPH_ENDS = frozenset({"par", "sect", "page", "\n", "\r"})


@dataclass
class _Group:
    """The settings that end with a closing brace."""

    skipped: bool = False
    deleted: bool = False
    hidden: bool = False
    encoding: str | None = None
    stand_ins: int = 1  # Characters that follow each Unicode one, for readers that lack it.


def read(data: bytes) -> Document:
    source = data.decode("latin-1")
    title = _LISTED_TITLE.search(source)
    return compose(_Reader(source).blocks(), title[1] if title else None)


def _known(encoding: str | None) -> str | None:
    try:
        return codecs.lookup(encoding or "").name
    except LookupError:
        return None


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        # Character sets 0 to 2 stand for the document's own code page.
        self.fonts = {int(f): _known(charset_map.get(int(c))) for f, c in _FONT.findall(source) if int(c) > 2}
        self.styles = {int(s): min(int(n), DEEPEST) if n else TITLE for s, n in _STYLE.findall(source)}
        self.groups = [_Group()]
        self.encoding = "cp1252"
        self.found: list[Block] = []
        self.cells: list[str] = []
        self.pieces: list[str] = []
        self.level, self.in_table, self.to_skip = BODY, False, 0

    def blocks(self) -> list[Block]:
        at = 0
        while token := _TOKEN.search(self.source, at):
            word, number, text, symbol, brace = token.groups()
            at = token.end()
            if brace:
                self._brace(brace)
                if len(self.groups) == 1:
                    break
            elif word == "bin":
                at += max(int(number or 0), 0)
            elif self.groups[-1].skipped:
                continue
            elif text:
                self._text(text)
            else:
                self._control(word or symbol, int(number) if number else None)
        return [*self.found, table_row(self.cells), (self.level, self._take())]

    def _brace(self, brace: str) -> None:
        self.to_skip = 0
        if brace == "}":
            self.groups.pop()
        elif len(self.groups) > limits.MAX_MARKUP_DEPTH:
            raise UnreadableError("is nested more deeply than the limit")
        else:
            group = self.groups[-1]
            self.groups.append(group if group.skipped else replace(group))

    def _text(self, text: str) -> None:
        text = text.replace("\r", "").replace("\n", "")
        if "\\" in text:
            text = _HEX.sub(lambda code: chr(int(code[1], 16)), text)
        text, self.to_skip = text[self.to_skip :], max(self.to_skip - len(text), 0)
        if not text.isascii():
            text = text.encode("latin-1").decode(self.groups[-1].encoding or self.encoding, "replace")
        self._add(text)

    def _add(self, text: str) -> None:
        if not (self.groups[-1].deleted or self.groups[-1].hidden):
            self.pieces.append(text)

    def _take(self) -> str:
        text, self.pieces = "".join(self.pieces), []
        return text

    def _control(self, word: str, number: int | None) -> None:
        if word in _PARAGRAPH_ENDS and not self.in_table:
            self.found.append((self.level, self._take()))
        elif word in ("cell", "nestcell"):
            self.cells.append(self._take())
        elif word == "row":
            self.found.append(table_row(self.cells))
            self.cells, self.in_table = [], False
        elif word in specialchars:
            self._add(specialchars[word])
        elif word == "u" and number is not None:
            self._add(chr(number % 0x10000))
            self.to_skip = self.groups[-1].stand_ins
        else:
            self._set(word, number)

    def _set(self, word: str, number: int | None) -> None:
        group = self.groups[-1]
        if word == "*" or word in destinations:
            group.skipped = True
        elif word in ("deleted", "v"):
            setattr(group, "hidden" if word == "v" else word, number != 0)
        elif word == "plain":
            group.deleted = group.hidden = False
        elif word == "pard":
            self.level, self.in_table = BODY, False
        elif word == "intbl":
            self.in_table = True
        elif number is None:
            return
        elif word == "f":
            group.encoding = self.fonts.get(number)
        elif word == "uc":
            group.stand_ins = max(number, 0)
        elif word == "s":
            self.level = self.styles.get(number, BODY)
        elif word == "outlinelevel" and 0 <= number < 9:
            self.level = self.level or min(number + 1, DEEPEST)
        elif word == "ansicpg":
            self.encoding = _known(f"cp{number}") or self.encoding
