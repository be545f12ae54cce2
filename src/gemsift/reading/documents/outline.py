"""What the readers of all formats return, and how it becomes a document."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gemsift.reading import limits
from gemsift.reading.documents.repair import tidy

BODY, DEEPEST, TITLE = 0, 6, 7  # A block's level. Headings are 1 to DEEPEST.
type Block = tuple[int, str]

_TITLE_CHARS = 200  # Longer than this, it is a paragraph in a heading's style.
_FIRST_LINE = re.compile(r"[^\n|]{2,120}(?<![.,;:。])")
# What programs put in a file's properties when the author gave no title.
_DEFAULT_TITLE = re.compile(
    r"(?i)untitled.*|microsoft \w+ - .*|.*\.(docx?|pdf|dvi|tex|rtf|odt|pptx?|indd|qxd)"
    r"|(word |powerpoint )?(document|presentation|slide) ?\d*|\(?(anonymous|unspecified|no title)\)?"
)


class UnreadableError(Exception):
    """Why a file gives no text, in words that follow its name: "is locked with a password"."""


@dataclass(frozen=True)
class Document:
    """A file or a message.

    Attributes:
        text: Its blocks, with a blank line between them and none inside them.
        levels: The level of each block.
        fields: Further columns, such as a message's sender.
        problem: Why there is no text, and `remark` what else the user should know. Both follow its name.
    """

    title: str | None = None
    text: str | None = None
    levels: bytes = b""
    fields: Mapping[str, str | None] = field(default_factory=dict)
    problem: str | None = None
    remark: str | None = None


def compose(blocks: Iterable[Block], listed_title: str | None = None) -> Document:
    """Repair the blocks and find the title. `listed_title` is the one in the file's properties."""
    kept, length = [], 0
    for level, raw in blocks:
        check_length(length := length + len(raw))
        if text := tidy(raw):
            kept.append((level, text.replace("\n", " ") if level else text))
    if not kept:
        raise UnreadableError("holds no text")
    levels, texts = zip(*kept, strict=True)
    return Document(_title(kept, tidy(listed_title or "")), "\n\n".join(texts), bytes(levels))


def check_length(characters: int) -> None:
    if characters > limits.MAX_CHARACTERS:
        raise UnreadableError(f"holds more than {limits.MAX_CHARACTERS:,} characters, the limit")


def _title(blocks: list[Block], listed: str) -> str | None:
    """What a reader sees comes first: the properties often still name the file that this was copied from."""
    headings = [(level, text) for level, text in blocks if level and len(text) <= _TITLE_CHARS]
    if marked := [text for level, text in headings if level == TITLE]:
        return marked[0]
    if listed and len(listed) <= _TITLE_CHARS and not _DEFAULT_TITLE.fullmatch(listed):
        return listed.replace("\n", " ")
    first = blocks[0][1]
    if blocks[0] in headings[:1] or (len(blocks) > 1 and _FIRST_LINE.fullmatch(first)):
        return first
    return headings[0][1] if headings else None


def table_row(cells: Iterable[str]) -> Block:
    return BODY, " | ".join(cell.replace("\n", " ") for cell in cells if cell and not cell.isspace())


def table_blocks(cells: list[list[Block]]) -> list[Block]:
    """A row is one block, unless it has headings: then the table only lays out the page."""
    blocks = [block for cell in cells for block in cell]
    if any(level for level, _ in blocks):
        return blocks
    return [table_row(" ".join(text for _, text in cell) for cell in cells)]


def sections(text: str, levels: bytes) -> list[dict[str, Any]]:
    """Each heading with the paragraphs under it. Those before any heading have level 0."""
    found: list[dict[str, Any]] = []
    for level, block in zip(levels, text.split("\n\n"), strict=False):
        if level:
            found.append({"heading": block, "level": 1 if level == TITLE else level, "paragraphs": []})
        elif found:
            found[-1]["paragraphs"].append(block)
        else:
            found.append({"heading": None, "level": 0, "paragraphs": [block]})
    return found
