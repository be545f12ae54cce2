"""Markdown (CommonMark, with tables and front matter)."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gemsift.reading.documents.html import html_blocks
from gemsift.reading.documents.outline import BODY, Block, Document, compose, table_row
from gemsift.reading.documents.plain import decode

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(\w[\w-]* ?[:=].*?)\n(?:\1|\.\.\.)(?:\n|$)", re.DOTALL)
_TITLE = re.compile(r"^title ?[:=](.*)", re.MULTILINE)


def read(data: bytes) -> Document:
    text, title = decode(data), None
    if front := _FRONT_MATTER.match(text):
        text, title = text[front.end() :], _TITLE.search(front[2])
    return compose(_blocks(_PARSER.parse(text)), title[1].strip(" \"'") if title else None)


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    cells: list[str] = []
    for at, token in enumerate(tokens):
        if token.type == "inline":
            opener = tokens[at - 1]
            if opener.tag in ("td", "th"):
                cells.append(_text(token))
            else:
                yield int(opener.tag[1]) if opener.type == "heading_open" else BODY, _text(token)
        elif token.type == "tr_close":
            yield table_row(cells)
            cells = []
        elif token.type in ("fence", "code_block"):
            yield BODY, token.content
        elif token.type == "html_block":
            yield from html_blocks(token.content)


def _text(inline: Token) -> str:
    pieces = []
    for token in inline.children or ():
        if token.type in ("text", "code_inline"):
            pieces.append(token.content)
        elif token.type == "softbreak":
            pieces.append(" ")
        elif token.type == "hardbreak" or token.content.startswith("<br"):
            pieces.append("\n")
    return "".join(pieces)
