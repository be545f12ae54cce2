"""Hand a file's content to the reader of its format, and turn any failure into a reason."""

from dataclasses import replace
from importlib import import_module

from gemsift.reading.documents import detection, plain
from gemsift.reading.documents.detection import OLD_OFFICE, OTHER, PLAIN, SIGNED, TABLE, named_kind
from gemsift.reading.documents.outline import Document, UnreadableError
from gemsift.reading.documents.zips import DAMAGED, ZIP_START
from gemsift.reading.formats import OLD_OFFICE_START, format_suffix

_SIGNATURES = (ZIP_START, OLD_OFFICE_START, b"%PDF-", b"{\\rtf")
_FEWEST_WORDS = 20  # With fewer different words, a ".pdf" of plain text is what a failed download left.


def parse(data: bytes, name: str, kind: str) -> Document:
    try:
        return _read(data, name, kind)
    except UnreadableError as error:
        return Document(problem=str(error))
    except RecursionError:
        return Document(problem="is nested more deeply than the limit")
    except MemoryError:
        return Document(problem="needs more memory than the limit")
    except ImportError:
        raise
    except Exception:  # A damaged file can fail in any way inside a library.
        return Document(problem=DAMAGED)


def _read(data: bytes, name: str, kind: str) -> Document:
    if not data or data.isspace():
        raise UnreadableError("is empty")
    if kind == OTHER:
        raise UnreadableError("is in a format that gemsift does not read. Unpack it, or save it in another")
    if kind in SIGNED and not any(signature in data[: detection.HEAD_BYTES] for signature in _SIGNATURES):
        return _read_misnamed_text(data, name)
    if kind == OLD_OFFICE:
        raise UnreadableError(detection.old_office_reason(data, name))
    if kind == detection.ZIP:
        raise UnreadableError(f"is damaged, or is not a {format_suffix(name)} file")
    # Imported here, so that each library loads only when a file needs it.
    reader = import_module(f"gemsift.reading.documents.{kind}")
    document: Document = reader.read(data, name) if kind == TABLE else reader.read(data)
    if named_kind(name) not in (kind, None, detection.MAILBOX) and kind != PLAIN and not document.remark:
        return replace(document, remark="has the wrong suffix, and was read by its content")
    return document


def _read_misnamed_text(data: bytes, name: str) -> Document:
    try:
        document = plain.read(data)
    except UnreadableError:
        document = Document()
    if len(set(filter(str.isalpha, (document.text or "").split()))) < _FEWEST_WORDS:
        if named_kind(name) == OLD_OFFICE:
            raise UnreadableError(detection.old_office_reason(data, name))
        raise UnreadableError(f"is damaged, or is not a {format_suffix(name)} file")
    return replace(document, remark="has the wrong suffix, and was read as plain text")
