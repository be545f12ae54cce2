"""XML of any vocabulary. An element with text of its own is a paragraph, and what it holds is inline."""

import html
import re
from collections.abc import Iterator

from gemsift.reading.documents.outline import BODY, DEEPEST, TITLE, Block, Document, compose, table_row
from gemsift.reading.documents.packages import Element, local_name, parse_xml

_HEADINGS = re.compile(r"(article-?|doc)?title|head(ing|line)?|h[1-6]")
_PARAGRAPHS = frozenset({"p", "para", "paragraph", "td", "th", "entry", "cell"})
_LEFT_OUT = frozenset({"script", "style", "nav", "binary-data", "bindata", "binarydata"})
_ESCAPED_HTML = re.compile(r"</(?:p|a|div|b|i|em|span|li)>|<br ?/?>")  # As feeds hold it.


def read(data: bytes) -> Document:
    root = parse_xml(data.lstrip())
    blocks = list(_blocks(root, 0, _entities(root)))
    depths = sorted({depth for depth, _ in blocks if depth})
    levels = {depth: min(rank, DEEPEST) for rank, depth in enumerate(depths, 1)}
    blocks = [(levels.get(depth, BODY), text) for depth, text in blocks]
    if blocks and blocks[0][0]:
        blocks[0] = TITLE, blocks[0][1]
    return compose(blocks)


def _entities(root: Element) -> dict[str, str]:
    """Those that the file itself defines as plain text."""
    dtd = root.getroottree().docinfo.internalDTD
    declared = dtd.iterentities() if dtd is not None else ()
    return {f"&{one.name};": one.content for one in declared if one.content and "&" not in one.content}


def _blocks(element: Element, depth: int, entities: dict[str, str]) -> Iterator[Block]:
    """Headings come with their depth in the tree in place of a level."""
    name = local_name(element).lower()
    if not name or name in _LEFT_OUT:
        return
    names = {local_name(child).lower() for child in element}
    own = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    if name in ("tr", "row"):
        yield table_row(_text(cell, entities) for cell in element)
    elif own or "" in names or (name in _PARAGRAPHS and name != "entry"):
        text = _text(element, entities)
        if _ESCAPED_HTML.search(text):
            from gemsift.reading.documents.html import html_blocks

            yield from ((BODY, piece) for _, piece in html_blocks(text))
        else:
            yield depth if _HEADINGS.fullmatch(name) else BODY, text
    else:
        for child in element:
            yield from _blocks(child, depth + 1, entities)


def _text(element: Element, entities: dict[str, str]) -> str:
    name = local_name(element).lower()
    if not name:
        character = html.unescape(element.text)
        return entities.get(element.text, "" if character == element.text else character)
    if name in _LEFT_OUT:
        return ""
    text = (element.text or "") + "".join(_text(child, entities) + (child.tail or "") for child in element)
    text = text.replace("\n", " ")
    return f" {text} " if name in _PARAGRAPHS or not text else text
