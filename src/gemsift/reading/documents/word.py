"""Word (.docx): the body, its tables and text boxes, then the footnotes and endnotes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from gemsift.reading.documents.outline import BODY, DEEPEST, TITLE, Block, Document, compose, table_blocks
from gemsift.reading.documents.packages import Element, Package, local_name, parse_xml

_CONTENTS = -1  # The level of a table of contents, which is navigation.
# Tracked deletions, the old place of moved text, a drawing's second copy, and phonetic guides.
_LEFT_OUT = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt", "{*}tabs")
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TEXT_TAGS = ("{*}t", *(f"{{*}}{name}" for name in _MARKS))
_OFF = ("0", "false", "off")


def read(data: bytes) -> Document:
    package = Package(data)
    main = package.main_name("word/document.xml")
    roots = [package.part(main)]
    for kind in ("footnote", "endnote"):
        if roots[0].find(f".//{{*}}{kind}Reference") is not None:
            roots += map(package.part, package.related(main, f"{kind}s").values())
    levels: dict[str, int] = {}
    # The list of styles is often the largest part, and an id such as "Heading1" speaks for itself.
    if not all(map(_named_level, {_attribute(style) for style in roots[0].iter("{*}pStyle")})):
        for name in package.related(main, "styles").values():
            levels = _style_levels(package.content(name))
    return compose([block for root in roots for block in _blocks(_visible(root), levels)], package.title())


def _attribute(element: Element | None, name: str = "val") -> str:
    """Attributes share their element's namespace, which differs in the strict form of the format."""
    return "" if element is None else element.get(element.tag.partition("}")[0] + "}" + name, "")


def _visible(root: Element) -> Element:
    for mark in list(root.iter("{*}vanish")):
        run = mark.getparent().getparent()
        if _attribute(mark) not in _OFF and local_name(run) == "r":
            run.clear()
    etree.strip_elements(root, *_LEFT_OUT)
    return root


def _blocks(parent: Element, levels: dict[str, int]) -> Iterator[Block]:
    for child in parent:
        name = local_name(child)
        if name == "p":
            yield from _paragraph(child, levels)
        elif name == "tr":
            yield from table_blocks([list(_blocks(cell, levels)) for cell in _cells(child)])
        elif len(child):
            yield from _blocks(child, levels)


def _cells(row: Element) -> list[Element]:
    return [child for child in row if local_name(child) in ("tc", "sdt")]


def _paragraph(paragraph: Element, levels: dict[str, int]) -> Iterator[Block]:
    boxes = list(paragraph.iter("{*}txbxContent"))
    for box in boxes:
        box.getparent().remove(box)
    level = BODY
    if len(paragraph) and local_name(properties := paragraph[0]) == "pPr":
        style = _attribute(properties.find("{*}pStyle"))
        level = _outline_level(properties) or levels.get(style) or _named_level(style)
    if level != _CONTENTS:
        pieces = (_MARKS.get(local_name(node)) or node.text or "" for node in paragraph.iter(*_TEXT_TAGS))
        yield level, "".join(pieces)
    for box in boxes:
        yield from _blocks(box, levels)


def _outline_level(properties: Element | None) -> int:
    value = "" if properties is None else _attribute(properties.find("{*}outlineLvl"))
    return min(int(value) + 1, DEEPEST) if value.isdecimal() and int(value) < 9 else BODY


def _named_level(name: str) -> int:
    name = name.lower().replace(" ", "")
    if heading := re.fullmatch(r"heading([1-9])", name):
        return min(int(heading[1]), DEEPEST)
    return TITLE if name == "title" else _CONTENTS if re.fullmatch(r"toc(\d|heading)", name) else BODY


@lru_cache(maxsize=4)  # The files of one folder tend to share a template.
def _style_levels(content: bytes) -> dict[str, int]:
    """A style's id is in the author's language, but the name of a built-in one is always English."""
    levels, bases = {}, {}
    for style in parse_xml(content).iterchildren("{*}style") if content else ():
        key = _attribute(style, "styleId")
        levels[key] = _named_level(_attribute(style.find("{*}name"))) or _outline_level(style.find("{*}pPr"))
        bases[key] = _attribute(style.find("{*}basedOn"))
    inherited = {key: level for key, level in levels.items() if level != TITLE}  # A subtitle is no title.
    return {key: level or inherited.get(bases[key], BODY) for key, level in levels.items()}
