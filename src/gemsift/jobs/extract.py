"""Write out the title, headings and paragraphs of documents."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.options import PathLike, checked_jobs, with_paths
from gemsift.reading import Data, Records, choose_columns, join_texts, read_records
from gemsift.reading.documents.outline import sections
from gemsift.reading.documents.parsing import parse
from gemsift.storage import write_files
from gemsift.targets import opening, refuse_foreign, refuse_overwriting

_XML_START = b'<?xml version="1.0" encoding="UTF-8"?>\n<documents generator="gemsift">\n'
_JSONL_START = re.compile(rb'\{"id": "(?:[^"\\]|\\.)*", "title": .*?, "text": .*?, "sections": \[')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_ENDS = re.compile(
    "[\x7f-\x9f\u2028\u2029]"
)  # JSON allows them raw; readers of lines and terminals don't.
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".xml": "xml"}


class Extracted(list[dict[str, Any]]):
    """A list with a dict for each document: `id`, `title`, `text` and `sections`.

    A message also has `from`, `to`, `date`, `subject` and `attachments`, and a file that could not be read
    has a `note`. The list is itself good input to gemsift's other functions.

    Attributes:
        notes: Sentences on how the input was read.
    """

    notes: tuple[str, ...] = ()

    def encode(self, format: str = "jsonl") -> bytes:
        """The content of a JSON Lines or XML file."""
        if _checked_format(format, None) == "xml":
            return b"".join([_XML_START, *map(_as_xml, self), b"</documents>\n"])
        return b"".join(map(_as_json_line, self))


@fork_safe
def extract(
    data: Data,
    *,
    format: str | None = None,
    output: PathLike | None = None,
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Extracted:
    """Read each file, or each message of a mailbox, as one document.

    Args:
        data: A file, a folder or a zip, or a list of them. Texts in a list or a table are read as plain text.
        format: "jsonl" or "xml". By default it follows the suffix of `output`.
        output: A file to write.
        jobs: Processes to use; all cores by default.
        progress: Called with the name of each stage.

    Raises:
        InputError: No document could be read, or `output` is a file that gemsift did not extract.
    """
    path = None if output is None else Path(output).expanduser()
    format = _checked_format(format, path)
    if path:
        refuse_foreign(path, _is_extraction, "a file of gemsift extract")
    if progress:
        progress("Reading")
    with threads(checked_jobs(jobs)):
        records = read_records(with_paths(data), skip=path, whole_files=True)
    extracted = Extracted(_from_texts(records) if records.outlines is None else _from_files(records))
    extracted.notes = records.notes
    if path:
        refuse_overwriting([path], records.files)
        write_files({path: extracted.encode(format)})
    return extracted


def _checked_format(format: str | None, output: Path | None) -> str:
    if format is None:
        return _SUFFIXES.get(output.suffix.lower() if output else "", "jsonl")
    if (name := str(format).strip().lower()) not in _SUFFIXES.values():
        raise InputError(f"--format: there is no format {format!r}. Choose jsonl or xml.")
    return name


def _is_extraction(path: Path) -> bool:
    start = opening(path, len(_XML_START))
    return start.startswith(_XML_START) or bool(_JSONL_START.match(start))


def _from_files(records: Records) -> Iterator[dict[str, Any]]:
    rows = records.table.iter_rows(named=True)
    for row, levels, note in zip(rows, records.outlines or (), records.problems, strict=True):
        name, text = row.pop("file"), row.pop("text")
        yield _record(name, row.pop("title", name), text or "", levels, {**row, "note": note})


def _from_texts(records: Records) -> Iterator[dict[str, Any]]:
    columns = choose_columns(records.table, need_text=True)
    titles = records.table[columns.title] if columns.title else [None] * records.table.height
    for row, (text, title) in enumerate(zip(join_texts(records.table, columns.text), titles, strict=True), 1):
        found = parse(text.encode(), "", "plain")
        note = found.problem and f"Row {row} {found.problem}."
        yield _record(str(row), title or found.title or "", found.text or "", found.levels, {"note": note})


def _record(id: str, title: str, text: str, levels: bytes, more: dict[str, str | None]) -> dict[str, Any]:
    filled = {name: value for name, value in more.items() if value is not None}
    return {"id": id, "title": title, "text": text, "sections": sections(text, levels), **filled}


def _as_json_line(record: dict[str, Any]) -> bytes:
    line = json.dumps(record, ensure_ascii=False)
    return (_LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n").encode()


def _as_xml(record: dict[str, Any]) -> bytes:
    document = ElementTree.Element("document", id=record["id"])
    _add(document, ((name, value) for name, value in record.items() if name not in ("id", "sections")))
    outline = ElementTree.SubElement(document, "sections")
    for section in record["sections"]:
        element = ElementTree.SubElement(outline, "section", level=str(section["level"]))
        _add(element, [("heading", section["heading"]), *(("p", text) for text in section["paragraphs"])])
    ElementTree.indent(document)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(document, "unicode")).encode() + b"\n"


def _add(parent: ElementTree.Element, children: Iterable[tuple[str, str | None]]) -> None:
    for tag, text in children:
        if text is not None:
            ElementTree.SubElement(parent, tag).text = text
