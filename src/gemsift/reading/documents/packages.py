"""The zips of XML parts that Word, PowerPoint and OpenDocument files are."""

import io
import posixpath
import zipfile
from typing import Any

from lxml import etree

from gemsift.reading import limits
from gemsift.reading.documents.outline import UnreadableError
from gemsift.reading.documents.zips import check_expansion, read_member

type Element = Any


def parse_xml(data: bytes) -> Element:
    """No entity is expanded and no DTD is loaded, so the XML can open nothing."""
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise UnreadableError("is nested more deeply than the limit") from error
        if "amplification" in error.msg or "loop" in error.msg:
            raise UnreadableError("has entities that expand past the limit") from error
        raise UnreadableError(
            f"is damaged: its XML breaks off or is malformed at line {error.lineno}"
        ) from error


def local_name(element: Element) -> str:
    """Without the namespace; "" for an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


class Package:
    """Only the parts that are asked for are unpacked, so pictures cost nothing."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._packed, self._unpacked = len(data), 0

    def content(self, name: str) -> bytes:
        """Empty for a part that is not there."""
        member = self._archive.NameToInfo.get(name)
        if member is None:
            return b""
        self._unpacked += member.file_size
        check_expansion(self._packed, self._unpacked, limits.MAX_DOCUMENT_BYTES)
        return read_member(self._archive, member)

    def part(self, name: str) -> Element:
        if not (content := self.content(name)):
            raise UnreadableError("is damaged: a part of it is missing")
        return parse_xml(content)

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by id. Links out of the file are left out."""
        folder, base = posixpath.split(name)
        content = self.content(posixpath.join(folder, "_rels", f"{base}.rels"))
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:]
            for link in (parse_xml(content) if content else ())
            if link.get("Type", "").endswith(f"/{kind}") and link.get("TargetMode") != "External"
        }

    def main_name(self, usual: str) -> str:
        return next(iter(self.related("", "officeDocument").values()), usual)

    def title(self, name: str = "docProps/core.xml") -> str | None:
        content = self.content(name)
        return parse_xml(content).findtext(".//{*}title") if content else None
