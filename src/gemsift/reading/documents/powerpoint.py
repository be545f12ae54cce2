"""PowerPoint (.pptx): each slide in the order shown, under its title, and then its speaker notes."""

from collections.abc import Iterator

from lxml import etree

from gemsift.reading.documents.outline import BODY, TITLE, Block, Document, compose, table_row
from gemsift.reading.documents.packages import Element, Package, local_name

_FURNITURE = frozenset({"sldNum", "ftr", "hdr", "dt", "sldImg"})  # Placeholders that every slide repeats.


def read(data: bytes) -> Document:
    package = Package(data)
    main = package.main_name("ppt/presentation.xml")
    slides = package.related(main, "slide")
    keys = [
        key
        for slide in package.part(main).iterfind("{*}sldIdLst/{*}sldId")
        for name, key in slide.items()
        if name.endswith("}id") and key in slides
    ]
    blocks: list[Block] = []
    for at, name in enumerate(dict.fromkeys(slides[key] for key in keys)):
        shown = _blocks(package.part(name), 1 if at else TITLE)
        blocks += sorted(shown, key=lambda block: block[0] == BODY)
        for part in (
            *package.related(name, "diagramData").values(),
            *package.related(name, "notesSlide").values(),
        ):
            blocks += _blocks(package.part(part), BODY)
    return compose(blocks, package.title())


def _blocks(slide: Element, title_level: int) -> Iterator[Block]:
    etree.strip_elements(slide, "{*}Fallback")
    for shape in slide.iter("{*}sp", "{*}tr", "{*}pt"):
        placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
        role = None if placeholder is None else placeholder.get("type")
        if local_name(shape) == "tr":
            yield table_row(" ".join(_paragraphs(cell)) for cell in shape)
        elif role in ("title", "ctrTitle"):
            yield title_level, " ".join(_paragraphs(shape))
        elif role not in _FURNITURE:
            yield from ((BODY, text) for text in _paragraphs(shape))


def _paragraphs(shape: Element) -> Iterator[str]:
    for paragraph in shape.iter("{*}p"):
        nodes = paragraph.iter("{*}t", "{*}br")
        yield "".join("\n" if local_name(node) == "br" else node.text or "" for node in nodes)
