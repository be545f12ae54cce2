"""Many files as one table, with a row for each document or message."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from gemsift.errors import InputError
from gemsift.reading import limits
from gemsift.reading.decoding import gunzipped
from gemsift.reading.documents.detection import (
    MAILBOX,
    MESSAGE_START,
    OTHER,
    PLAIN,
    TABLE,
    ZIP,
    detect,
    named_kind,
)
from gemsift.reading.documents.outline import Document, UnreadableError
from gemsift.reading.documents.parsing import parse
from gemsift.reading.documents.plain import NOT_TEXT
from gemsift.reading.documents.workers import Worker, map_with_workers
from gemsift.reading.documents.zips import check_expansion
from gemsift.reading.folders import Entry, check_size
from gemsift.reading.formats import format_suffix
from gemsift.reading.records import Records, make_records
from gemsift.reading.wording import counted, listed

_MEDIA = re.compile(r"\.(png|jpe?g|gif|svg|webp|ico|bmp|tiff?|heic|mp[34]|wav|mov|css|js|woff2?|ttf)")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_MOST_NAMED = 30  # Files with a note of their own. More would bury the other notes.


class _Item(NamedTuple):
    """A file or a message, before or after parsing."""

    name: str
    kind: str | None
    data: bytes = b""
    document: Document = Document()


def is_formatted(name: str) -> bool:
    return named_kind(name) not in (None, PLAIN, TABLE, ZIP, OTHER)


def are_documents(entries: list[Entry]) -> bool:
    """Whether the tables among the files, if any, are a side matter, such as an index of the documents."""
    names = [entry.name.rpartition("/")[2] for entry in entries]
    tables = sum(named_kind(name) == TABLE for name in names)
    texts = [
        name
        for name in names
        if named_kind(name) not in (TABLE, ZIP, OTHER)
        and not _is_media(name)
        and not name.upper().startswith(("README", "LICEN"))
    ]
    # In a tie, a text or Markdown file is taken for the table's description.
    formatted = sum(is_formatted(name) and named_kind(name) != "markdown" for name in texts)
    return tables < len(texts) or tables <= formatted


def _is_media(name: str) -> bool:
    return bool(_MEDIA.fullmatch(format_suffix(name)))


def skipped_notes(skipped: list[str], kind: str) -> list[str]:
    if not skipped:
        return []
    return [f"Skipped {counted(len(skipped), 'file')} other than {kind}: {listed(skipped, limit=3)}."]


def read_documents(entries: list[Entry], source: str, *, whole_files: bool = False) -> Records:
    """One record a file or message. One that cannot be read is kept, with the reason."""
    # Beside plain text alone, a table is most likely the list of the files and their labels.
    with_tables = whole_files or len(entries) == 1 or any(is_formatted(entry.name) for entry in entries)
    wanted = {
        e: None for e in entries if not _is_media(e.name) and (with_tables or named_kind(e.name) != TABLE)
    }
    parsed = map_with_workers(_parse, (item for entry in wanted for item in _load(entry)))
    binary = {item.name for item in parsed if item.kind is None and item.document.problem == NOT_TEXT}
    items = [item for item in parsed if item.name not in binary]
    skipped = [entry.name for entry in entries if entry not in wanted or entry.name in binary]
    if not items:
        found = f"only {listed(skipped, limit=3)}" if skipped else "no visible files"
        raise InputError(f"{source} has {found}. Give documents, plain text files or tables.")
    problems = [item.document.problem and f"{item.name} {item.document.problem}." for item in items]
    notes = [*_notes(items, whole_files), *skipped_notes(skipped, "documents")]
    return replace(
        make_records(_table(items), source, problems=problems, notes=notes),
        files=tuple(dict.fromkeys(entry.file for entry in wanted if entry.file)),
        outlines=tuple(item.document.levels for item in items),
    )


def _load(entry: Entry) -> Iterator[_Item]:
    # Mailboxes seldom have a suffix.
    most = limits.MAX_BYTES if named_kind(entry.name) in (MAILBOX, None) else limits.MAX_DOCUMENT_BYTES
    try:
        packed = entry.load(most)
        data = gunzipped(packed, entry.name, min(most, limits.expansion_limit(len(packed))))
        check_expansion(len(packed), len(data), most)
    except (UnreadableError, InputError) as error:
        problem = str(error).removeprefix(entry.name).strip(" .")
        yield _Item(entry.name, None, document=Document(problem=problem))
        return
    kind = detect(data, entry.name)
    if kind == ZIP and named_kind(entry.name) is None:  # Some program's own file, such as a model.
        yield _Item(entry.name, None, document=Document(problem=NOT_TEXT))
        return
    starts = list(MESSAGE_START.finditer(data)) if kind == MAILBOX else []
    if not starts:
        yield _Item(entry.name, "mail" if kind == MAILBOX else kind, data)
    for number, start in enumerate(starts, 1):
        message = data[start.end() : starts[number].start() if number < len(starts) else None]
        yield _Item(f"{entry.name}#{number}", "mail", _ESCAPED_FROM.sub(rb"\1", message))


def _parse(worker: Worker, item: _Item) -> _Item:
    if item.document.problem:
        return item
    arguments = item.data, item.name, item.kind or PLAIN
    try:
        check_size(len(item.data), limits.MAX_DOCUMENT_BYTES)
        # Plain text has no parser that could crash, and takes less time to read than to send.
        document = parse(*arguments) if item.kind in (PLAIN, None) else worker.call(parse, *arguments)
    except UnreadableError as error:
        document = Document(problem=str(error))
    return _Item(item.name, item.kind, document=document)


def _table(items: list[_Item]) -> pl.DataFrame:
    documents = [item.document for item in items]
    columns: dict[str, Sequence[str | None]] = {"file": _distinct([item.name for item in items])}
    if any(document.title for document in documents):
        columns["title"] = [item.document.title or item.name for item in items]
    columns["text"] = [document.text for document in documents]
    for name in dict.fromkeys(name for document in documents for name in document.fields):
        columns[name] = [document.fields.get(name) for document in documents]
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _distinct(names: list[str]) -> list[str]:
    """A zip can hold a name twice."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _notes(items: list[_Item], whole_files: bool) -> list[str]:
    problems = [f"{item.name} {item.document.problem}." for item in items if item.document.problem]
    remarks = [f"{item.name} {item.document.remark}." for item in items if item.document.remark]
    notes = [
        *_capped(problems, "could not be read. Each has a row, with the reason in its note"),
        *_capped(remarks, "had a wrong suffix, or pages with no text"),
    ]
    tables = [item.name for item in items if item.kind == TABLE and not item.document.problem]
    if tables and not whole_files:
        notes.append(
            f"Read each table among the documents as one document: {listed(tables, limit=3)}. "
            "For a record a row, give the table alone."
        )
    if attached := sum(bool(item.document.fields.get("attachments")) for item in items):
        notes.append(f"The attachments of {counted(attached, 'message')} are named, and not read.")
    return notes


def _capped(notes: list[str], rest: str) -> list[str]:
    more = len(notes) - _MOST_NAMED
    return notes if more <= 1 else [*notes[:_MOST_NAMED], f"{more:,} more files {rest}."]
