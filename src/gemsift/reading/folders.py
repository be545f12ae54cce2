"""A folder holds one document a file, or the parts of a table."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.decoding import display_name, read_file, to_utf8
from gemsift.reading.formats import ARCHIVE_SUFFIXES, DOCUMENT_SUFFIXES, TABLE_SUFFIXES, format_suffix
from gemsift.reading.records import Records, make_records
from gemsift.reading.wording import counted, listed

_TEXT_SUFFIXES = frozenset({".txt", ".text", ".md", ".rst"})
_MEDIA_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".mp3", ".wav", ".mp4", ".mov"}
)
_NEVER_TEXT = DOCUMENT_SUFFIXES | ARCHIVE_SUFFIXES | _MEDIA_SUFFIXES | TABLE_SUFFIXES
# Hidden files, Office's lock files, and what Spark, macOS and Windows leave beside data.
_HIDDEN_PREFIXES = (".", "~$", "_SUCCESS", "__MACOSX", "Thumbs.db", "desktop.ini")
# gemsift's results, with the copies that it makes to spare edited ones.
_OUTPUT_NAME = re.compile(
    r"(report|assignments|groups|guide|model)(\.(new|kept-\d+|[0-9a-f]{12}))*\.(html|csv|json|toml|gemsift)"
)


def list_files(folder: Path, skip: Path | None) -> dict[str, Path]:
    """The visible files by relative name, sorted, without those of the output folder `skip`."""
    output = Path(os.path.realpath(skip)) if skip else None
    files = {
        display_name(path.relative_to(folder).as_posix()): path for path in _walk(folder, output, seen=set())
    }
    return dict(sorted(files.items()))


def _walk(folder: Path, output: Path | None, seen: set[Path]) -> Iterator[Path]:
    here = folder.resolve()
    if here in seen:  # A link can lead back to a folder above it.
        return
    seen.add(here)
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(_HIDDEN_PREFIXES))
        subfolders = {path for path in paths if path.is_dir()}
    except OSError as error:
        raise InputError(f"The folder {folder} could not be listed: {error.strerror}.") from error
    for path in paths:
        if path in subfolders:
            if path.resolve() != output:
                yield from _walk(path, output, seen)
        # Reading a pipe would hang, but a broken link is a document that the user should hear about.
        elif (path.is_file() or not path.exists()) and not (
            here == output and _OUTPUT_NAME.fullmatch(path.name)
        ):
            yield path


def table_files(files: dict[str, Path]) -> dict[str, Path]:
    """The folder's tables, or none when they are a side matter, such as an index of its documents."""
    tables = {name: path for name, path in files.items() if format_suffix(name) in TABLE_SUFFIXES}
    texts = [
        name
        for name, path in files.items()
        if format_suffix(name) not in _NEVER_TEXT and not path.name.upper().startswith(("README", "LICEN"))
    ]
    return tables if len(tables) >= len(texts) else {}


def skipped_notes(skipped: list[str], kind: str) -> list[str]:
    if not skipped:
        return []
    return [f"Skipped {counted(len(skipped), 'file')} other than {kind}: {listed(skipped, limit=3)}."]


def read_documents(files: dict[str, Path], source: str) -> Records:
    """One record a text file. One that cannot be read is kept, with the reason."""
    rows: dict[str, tuple[str | None, str | None]] = {}
    for name, path in files.items():
        if format_suffix(name) not in _NEVER_TEXT and (row := _read_document(path, name)):
            rows[name] = row
    skipped = [name for name in files if name not in rows]
    if not rows:
        found = f"only {listed(skipped, limit=3)}" if skipped else "no visible files"
        raise InputError(f"The folder {source} has {found}. Give a folder of plain text files or of tables.")
    texts, problems = zip(*rows.values(), strict=True)
    table = pl.DataFrame({"file": list(rows), "text": texts}, schema={"file": pl.String, "text": pl.String})
    records = make_records(table, source, problems=problems, notes=skipped_notes(skipped, "plain text"))
    return replace(records, files=tuple(Path(os.path.realpath(files[name])) for name in rows))


def _read_document(path: Path, name: str) -> tuple[str | None, str | None] | None:
    """The text and the problem; None for a binary file that never claimed to be text."""
    data = None
    try:
        data = read_file(path, name)
        return to_utf8(data, name)[0].decode(), None
    except InputError as error:
        return (None, str(error)) if data is None or format_suffix(name) in _TEXT_SUFFIXES else None
