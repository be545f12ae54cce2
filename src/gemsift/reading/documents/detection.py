"""Tell a file's format from its content, and from its suffix where the content leaves it open."""

import io
import re
import zipfile
from typing import BinaryIO

from gemsift.reading.documents.zips import ZIP_ERRORS, ZIP_START
from gemsift.reading.formats import OLD_OFFICE_START, TABLE_SUFFIXES, format_suffix

HEAD_BYTES = 2**12
PLAIN, TABLE, ZIP, MAILBOX, OLD_OFFICE, OTHER = "plain", "table", "zip", "mailbox", "old office", "other"
#: Formats with a signature, which a file of that suffix must have.
SIGNED = frozenset({"pdf", "word", "powerpoint", "opendocument", "rtf", OLD_OFFICE, ZIP})
_SUFFIXES = {
    "pdf": ".pdf",
    "word": ".docx .docm .dotx",
    "powerpoint": ".pptx .pptm .ppsx",
    "opendocument": ".odt .ott .odp",
    "rtf": ".rtf",
    "html": ".html .htm .xhtml",
    "xml": ".xml .rss .atom",
    "latex": ".tex .latex .ltx",
    "markdown": ".md .markdown",
    "mail": ".eml .mht .mhtml",
    MAILBOX: ".mbox .mbx",
    PLAIN: ".txt .text .rst",
    OLD_OFFICE: ".doc .dot .ppt .pps .msg",
    ZIP: ".zip",
    TABLE: " ".join(TABLE_SUFFIXES),
    OTHER: ".epub .pages .key .pst .ost .wpd .tar .tgz .bz2 .xz .zst .7z .rar",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# A body's own "From " may be unescaped, but it has no time of day, and no header follows it.
MESSAGE_START = re.compile(rb"^From \S.{0,200}\d:\d\d.{0,40}\n(?=[!-9;-~]+:)", re.MULTILINE)
_HEADER = rb"[!-9;-~]+:.*\n(?:[ \t].*\n)*+"
_STARTS = {
    "pdf": re.compile(rb"%PDF-\d"),
    "rtf": re.compile(rb"\{\\rtf"),
    "html": re.compile(rb"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html[\s>])"),
    "xml": re.compile(rb"<\?xml\s"),
    "latex": re.compile(rb"(?:%.*\n\s*)*+\\documentclass\b"),
    MAILBOX: MESSAGE_START,
    "mail": re.compile(
        rb"(?i)(?=(?:%b)*?from:)(?:%b)*?(?:message-id|mime-version|received):" % (_HEADER, _HEADER)
    ),
}
_FOLDERS = {"word/": "word", "ppt/": "powerpoint", "xl/": TABLE}


def named_kind(name: str) -> str | None:
    """The format that the suffix claims."""
    return _KINDS.get(format_suffix(name))


def detect(data: bytes, name: str) -> str | None:
    """The format; None when neither the content nor the suffix gives one."""
    claimed = named_kind(name)
    if data.startswith((ZIP_START, b"PK\x05\x06")):
        return claimed if claimed == OTHER else zip_kind(io.BytesIO(data), claimed)
    if data.startswith(OLD_OFFICE_START):
        return TABLE if claimed == TABLE or (not claimed and _has_stream(data, "Workbook")) else OLD_OFFICE
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    found = next((kind for kind, start in _STARTS.items() if start.match(head)), None)
    if claimed == "pdf" and b"%PDF-" in head:  # Readers allow other bytes before the signature.
        return claimed
    if (claimed, found) in (("html", "xml"), (MAILBOX, "mail")):
        return "html" if found == "xml" else found
    return found or claimed


def zip_kind(stream: BinaryIO, claimed: str | None) -> str:
    try:
        with zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
            if "mimetype" in names and "META-INF/manifest.xml" in names:
                with archive.open("mimetype") as label:
                    return TABLE if b"spreadsheet" in label.read(HEAD_BYTES) else "opendocument"
    except (*ZIP_ERRORS, RuntimeError):
        return claimed if claimed in (*_FOLDERS.values(), "opendocument") else ZIP
    if claimed == "opendocument" and "content.xml" in names:
        return claimed
    for folder, kind in _FOLDERS.items():
        if ("[Content_Types].xml" in names or claimed == kind) and any(n.startswith(folder) for n in names):
            return kind
    return ZIP


def old_office_reason(data: bytes, name: str) -> str:
    """Office also uses its old container for the newer formats, when they have a password."""
    if _has_stream(data, "EncryptedPackage"):
        return "is encrypted, or locked with a password"
    suffix = format_suffix(name)
    if named_kind(name) in ("word", "powerpoint") and not _has_stream(data, "Document"):
        return "is encrypted, or in an old binary Office format. Save it again with no password"
    modern = {".ppt": ".pptx", ".pps": ".pptx", ".msg": ".eml"}.get(suffix, ".docx")
    return f"is in an old binary Office format. Save it as {modern}"


def _has_stream(data: bytes, name: str) -> bool:
    return name.encode("utf-16-le") in data
