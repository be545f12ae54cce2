"""OpenDocument text and slides (.odt, .odp). Page headers and footers lie in another part, never read."""

from collections.abc import Iterator

from lxml import etree

from gemsift.reading.documents.outline import (
    BODY,
    DEEPEST,
    TITLE,
    Block,
    Document,
    UnreadableError,
    compose,
    table_blocks,
)
from gemsift.reading.documents.packages import Element, Package, local_name
from gemsift.reading.documents.zips import LOCKED

_LEFT_OUT = ("tracked-changes", "annotation", "table-of-content", "note-citation", "ruby-text", "binary-data")
_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}
_SET_APART = frozenset({"note", "frame", "custom-shape"})  # Anchored in a sentence, but no part of it.
_FURNITURE = frozenset({"header", "footer", "page-number", "date-time"})


def read(data: bytes) -> Document:
    package = Package(data)
    if b"encryption-data" in package.content("META-INF/manifest.xml"):
        raise UnreadableError(LOCKED)
    root = package.part("content.xml")
    etree.strip_elements(root, *(f"{{*}}{name}" for name in _LEFT_OUT), with_tail=False)
    derived = (style for style in root.iter("{*}style") if _attribute(style, "parent-style-name") == "Title")
    titles = {"Title", *(_attribute(style, "name") for style in derived)}
    return compose(_blocks(root, titles), package.title("meta.xml"))


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _blocks(parent: Element, titles: set[str]) -> Iterator[Block]:
    for child in parent:
        name = local_name(child)
        role = _attribute(child, "class") if name == "frame" else ""
        if name in ("p", "h"):
            apart: list[Element] = []
            yield _level(child, titles), "".join(_pieces(child, apart))
            yield from (block for element in apart for block in _blocks(element, titles))
        elif name == "table-row":
            yield from table_blocks([list(_blocks(cell, titles)) for cell in child])
        elif role == "title":
            yield 1, " ".join(text for _, text in _blocks(child, titles))
        elif role not in _FURNITURE:
            yield from _blocks(child, titles)


def _level(paragraph: Element, titles: set[str]) -> int:
    if _attribute(paragraph, "style-name") in titles:
        return TITLE
    if local_name(paragraph) == "p":
        return BODY
    level = _attribute(paragraph, "outline-level")
    return min(max(int(level), 1), DEEPEST) if level.isdecimal() else 1


def _pieces(element: Element, apart: list[Element]) -> Iterator[str]:
    yield (element.text or "").replace("\n", " ")
    for child in element:
        name = local_name(child)
        if name in _SET_APART:
            apart.append(child)
        elif name in _MARKS:
            yield _MARKS[name]
        elif name:
            yield from _pieces(child, apart)
        yield (child.tail or "").replace("\n", " ")
