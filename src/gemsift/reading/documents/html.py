"""HTML: the page's own content, without what the site puts around it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gemsift.reading.documents.outline import BODY, TITLE, Block, Document, compose, table_row
from gemsift.reading.documents.plain import decode

_NEVER_TEXT = (
    "script, style, noscript, template, svg, canvas, iframe, object, video, audio, select, button, textarea, "
    "dialog, del, rt, annotation, nav, [role=navigation], [role=search], .headerlink, .mw-editsection"
)
# These are furniture unless they hold most of the page, as they do when a site wraps everything in one.
_FURNITURE = (
    "aside, footer, [role=banner], [role=contentinfo], [role=complementary], [role=dialog], [hidden], "
    "[aria-hidden=true], [style*='display:none'], [style*='display: none']"
)
_FURNITURE_NAME = re.compile(
    r"(?i)(?:^|\s)(?:(?:site|main|top|page|left|right)[-_]?)?"
    r"(?:nav(?:bar|igation|box)?|menu|sidebar|breadcrumbs?|footer|masthead|pagination|toc|ads?|advert\w*"
    r"|cookie[-_]?(?:banner|notice|consent|bar)|skip[-_]?link|sr-only|share[-_]?buttons)(?:\s|$)"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer "  # noqa: SIM905
    "form header hr legend li main ol p pre section summary table td th tr ul".split()
)
_MENU_LINKS = 3  # A list of this many links, and of little else, is a menu.
_MENU_SHARE = 0.9


def read(data: bytes) -> Document:
    page = LexborHTMLParser(decode(data))
    listed = page.css_first("head > title")
    title = listed.text() if listed else None
    blocks = list(_walk(_content(page)))
    first = next((at for at, (level, text) in enumerate(blocks) if level == 1 and text.strip()), None)
    if first is not None and (not title or sum(level == 1 for level, _ in blocks) == 1):
        blocks[first] = TITLE, blocks[first][1]
    return compose(blocks, title)


def html_blocks(markup: str, without: str | None = None) -> list[Block]:
    """The blocks of HTML inside another format. `without` is a selector of more to leave out."""
    page = LexborHTMLParser(markup)
    if without:
        _remove(page.css(without))
    return list(_walk(_content(page)))


def _remove(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # Inner ones first.
        node.decompose(recursive=False)


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _content(page: LexborHTMLParser) -> LexborNode | None:
    if (body := page.body) is None:
        return None
    _remove(body.css(_NEVER_TEXT))
    main = max(body.css("main, [role=main]"), key=_size, default=None)
    root = main if main is not None and _size(main) else body
    named = [
        node
        for node in root.css("div, ul, ol, table, td, span, a, p")
        if (found := node.attributes) and _FURNITURE_NAME.search(f"{found.get('class')} {found.get('id')}")
    ]
    suspects = [*root.css(_FURNITURE), *named]
    if root is body:
        suspects += [*filter(_is_menu, body.css("ul, ol")), *_banners(body)]
    half = _size(root) / 2
    _remove([node for node in suspects if _size(node) <= half or _is_plainly_furniture(node)])
    return root


def _is_plainly_furniture(node: LexborNode) -> bool:
    """On a short page a footer can outweigh the content, but it does not hold the page's heading."""
    return node.tag in ("footer", "aside") and node.css_first("h1, article") is None


def _is_menu(node: LexborNode) -> bool:
    links = node.css("a[href]")
    return len(links) >= _MENU_LINKS and sum(map(_size, links)) >= _MENU_SHARE * _size(node)


def _banners(body: LexborNode) -> list[LexborNode]:
    """The site's headers. An article's own header stays, and so does one with the page's only heading."""
    own = {node.mem_id for node in body.css("article header, section header")}
    only_heading = len(body.css("h1")) == 1
    headers = (node for node in body.css("header, #header") if node.mem_id not in own)
    return [node for node in headers if not (only_heading and node.css_first("h1"))]


def _walk(root: LexborNode | None) -> Iterator[Block]:
    """With a stack of its own: unclosed tags can nest a page thousands deep."""
    pieces: list[str] = []
    stack: list[LexborNode | None] = [root]  # None ends a block.
    while stack:
        node = stack.pop()
        tag = "p" if node is None else node.tag or ""
        if pieces and (tag in _BLOCKS or tag in _HEADINGS):
            yield from ((BODY, text) for text in re.split(r"\n *\n", "".join(pieces)))
            pieces = []
        if node is None:
            continue
        if tag == "-text":
            pieces.append((node.text_content or "").replace("\n", " "))
        elif tag == "br":
            pieces.append("\n")
        elif tag in _HEADINGS and node.css_first("p") is None:
            yield _HEADINGS[tag], _flat(node)
        elif tag == "pre":
            yield BODY, node.text()
        elif tag == "tr" and node.css_first("table, h1, h2, h3, p + p, br + br") is None:
            yield table_row(_flat(cell) for cell in node.iter())
        else:
            stack += [None] * (tag in _BLOCKS or tag in _HEADINGS)
            stack += reversed(list(node.iter(include_text=True)))
    yield BODY, "".join(pieces)


def _flat(node: LexborNode) -> str:
    if node.is_comment_node:
        return ""
    for inner in node.css("br, p, div, li"):
        inner.insert_before(" ")
        inner.insert_after(" ")
    return node.text()
