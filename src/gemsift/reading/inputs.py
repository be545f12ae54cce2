"""The one way in: decide what kind of input this is, read it, and stack several into one table."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, cast

import polars as pl

from gemsift.compute.progress import Meter
from gemsift.compute.remote import map_parts
from gemsift.compute.spool import Spool, trimming
from gemsift.errors import InputError
from gemsift.reading.archives import with_zips_opened
from gemsift.reading.collection import are_documents, is_formatted, read_documents, skipped_notes
from gemsift.reading.decoding import display_name, gunzipped
from gemsift.reading.documents.detection import PLAIN, TABLE, ZIP, detect, named_kind
from gemsift.reading.documents.outline import UnreadableError
from gemsift.reading.folders import Entry, file_entry, list_folder
from gemsift.reading.formats import is_workbook, read_chunks, read_content
from gemsift.reading.limits import MAX_BYTES, check_shape
from gemsift.reading.names import name_key, unique_names
from gemsift.reading.objects import as_list, read_items, read_object
from gemsift.reading.records import Records, make_records
from gemsift.reading.streams import chunks_of, opened, peek, whole
from gemsift.reading.wording import counted, excerpt

_STANDARD_INPUT = "standard input"


class ArrowData(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


type Data = (
    str | os.PathLike[str] | Iterable[Any] | Mapping[str, Any] | pl.DataFrame | pl.LazyFrame | ArrowData
)


@trimming()
def read_records(data: Data, *, skip: Path | None = None, whole_files: bool = False) -> Records:
    """Read any input as one table, with a row for every record. A large one's text is spooled, not loaded.

    Args:
        data: A path ("-" is standard input); a sequence of `Path` objects; texts in a list, an array or a
            series; a list of dicts; a dict of lists; or a pandas, Polars, Arrow or Dask table. Strings in a
            list are always texts, never paths.
        skip: The output folder or file. It is not input, should it lie inside an input folder.
        whole_files: Read every file as one document, even a table or a file of lines.

    Raises:
        InputError: The input cannot be read, is ambiguous, or holds no records.
    """
    if isinstance(data, str | os.PathLike):
        records = _read_paths([os.fspath(data)], skip, whole_files)
    elif hasattr(type(data), "to_delayed"):
        records = _read_partitions(data)
    else:
        records = read_object(data) or _read_list(as_list(data), skip, whole_files)
    if records.table.is_empty():
        header = ", only column names" if records.table.width else ""
        raise InputError(f"There are no records in {records.source}{header}. Give at least one.")
    if records.outlines is not None and not records.readable.any():
        several = f"No document in {records.source} could be read. " if records.table.height > 1 else ""
        raise InputError(several + " ".join(records.notes))
    return records


def _read_list(items: list[Any], skip: Path | None, whole_files: bool) -> Records:
    paths = [os.fspath(item) for item in items if isinstance(item, os.PathLike)]
    if not paths:
        return read_items(items)
    if len(paths) < len(items):
        raise InputError("The list mixes paths with other values. Make every path a pathlib.Path.")
    return _read_paths(paths, skip, whole_files)


def _read_paths(paths: list[str], skip: Path | None, whole_files: bool) -> Records:
    if whole_files or any(map(is_formatted, paths)):
        entries = with_zips_opened(_entries(paths, skip))
        source = _name(paths[0]) if len(paths) == 1 else counted(len(entries), "file")
        if whole_files or are_documents(entries):
            return read_documents(entries, source, whole_files=whole_files)
    if len(paths) == 1:
        return _read_path(paths[0], skip)
    files = {given: _existing(given) for given in paths if given != "-"}
    tables = [given for given in paths if given in files and _is_table_file(files[given])]
    read = _read_parts(_read_file, [(files[given].resolve(), _name(given)) for given in tables])
    found = dict(zip(tables, read, strict=True))
    parts = [found.get(given) or _read_path(given, skip) for given in paths]
    # Names alone would confuse 2023/data.csv with 2024/data.csv.
    distinct = len({part.source for part in parts}) == len(parts)
    labels = [part.source for part in parts] if distinct else [display_name(path) for path in paths]
    return _stack(parts, labels, counted(sum(len(part.files) or 1 for part in parts), "file"))


def _is_table_file(path: Path) -> bool:
    return path.is_file() and named_kind(path.name) == TABLE


def _read_parts(read: Callable[[None, Any], Records], parts: list[Any]) -> list[Records]:
    """On a cluster, each is read by a worker."""
    spool, found = Spool(gather=True), []
    meter = Meter(f"Reading {counted(len(parts), 'part')}", len(parts))
    for part in map_parts(read, parts):
        found.append(replace(part, table=spool.keep(part.table)))
        meter.advance(1)
    return found


def _read_partitions(frame: Any) -> Records:
    """A Dask DataFrame, or one column of it."""
    parts = _read_parts(_read_partition, frame.to_delayed())
    tables = _with_shared_types([part.table for part in parts if part.table.height] or [parts[0].table])
    return make_records(pl.concat(tables, how="diagonal_relaxed", rechunk=False), parts[0].source)


def _read_partition(_: None, partition: Any) -> Records:
    return read_object(partition) or read_items(as_list(partition))


def _entries(paths: list[str], skip: Path | None) -> list[Entry]:
    names = [_name(given) for given in paths]
    if len(set(names)) < len(names):
        names = [display_name(given) for given in paths]
    entries = []
    for given, name in zip(paths, names, strict=True):
        if given == "-":
            entries.append(_held(standard_input(), name, None))
        elif (path := _existing(given)).is_dir():
            entries += list_folder(path, skip, prefix=f"{name}/" if len(paths) > 1 else "")
        else:
            entries.append(file_entry(path, name))
    return entries


def _name(given: str) -> str:
    return _STANDARD_INPUT if given == "-" else display_name(Path(os.path.abspath(_existing(given))).name)


def _existing(given: str) -> Path:
    path = Path(given if os.path.exists(given) else os.path.expanduser(given))
    if not given or not os.path.exists(path):
        raise InputError(_missing_message(given))
    return path


def _held(data: bytes, name: str, file: Path | None) -> Entry:
    return Entry(name, file, lambda _: data, is_zip=detect(data, name) == ZIP)


def _read_path(given: str, skip: Path | None) -> Records:
    name = _name(given)
    if given == "-":
        return _read_one(_standard_chunks(), name, None)
    if (path := _existing(given)).is_dir():
        return _read_entries(list_folder(path, skip), name)
    with opened(path, name) as chunks:
        return _read_one(chunks, name, path.resolve())


def _read_file(_: None, part: tuple[Path, str]) -> Records:
    with opened(*part) as chunks:
        return _read_one(chunks, part[1], part[0])


def standard_input() -> bytes:
    return whole(_standard_chunks(), _STANDARD_INPUT)


def _standard_chunks() -> Iterable[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError('"-" means standard input, but nothing is piped in. Pipe the data, or name a file.')
    if not hasattr(sys.stdin, "buffer"):  # As in notebooks and some test runners.
        return [sys.stdin.read().encode(errors="replace")]
    return chunks_of(cast(io.BufferedIOBase, sys.stdin.buffer), _STANDARD_INPUT)


def _missing_message(given: str) -> str:
    if "://" in given:
        return f"{excerpt(given)} is a web address, and gemsift reads local files only. Download it first."
    if "*" in given:
        return f'There is no file "{given}". Patterns are not expanded: name the files or their folder.'
    if " " in given and not Path(given).suffix[1:].isalnum():
        return f"There is no file or folder {excerpt(given)}. In Python, pass texts in a list."
    return f'There is no file or folder "{given}". Check the path.'


def _read_one(chunks: Iterable[bytes], name: str, file: Path | None) -> Records:
    data, _, chunks = peek(chunks)
    # A container shows what it holds only at its end.
    if is_workbook(data, name) or detect(data, name) not in (None, PLAIN, TABLE):
        chunks = [data := whole(chunks, name)]
    if detect(data, name) in (None, PLAIN, TABLE):
        return replace(read_chunks(chunks, name, file), files=(file,) if file else ())
    return _read_entries([_held(data, name, file)], name, tables=detect(data, name) == ZIP)


def _read_entries(entries: list[Entry], source: str, tables: bool = True) -> Records:
    """The files of a folder or a zip: documents, or the parts of a table."""
    entries = with_zips_opened(entries)
    if not tables or are_documents(entries):
        return read_documents(entries, source)
    chosen = [entry for entry in entries if named_kind(entry.name) == TABLE]
    own = [entry for entry in chosen if entry.is_file]
    found = dict(zip(own, _read_parts(_read_table, own), strict=True))
    spool = Spool(gather=True)
    for entry in (entry for entry in chosen if not entry.is_file):
        part = _read_table(None, entry)
        found[entry] = replace(part, table=spool.keep(part.table))
    records = _stack([found[entry] for entry in chosen], [entry.name for entry in chosen], source)
    skipped = skipped_notes([entry.name for entry in entries if named_kind(entry.name) != TABLE], "tables")
    return replace(records, notes=(*records.notes, *skipped))


def _read_table(_: None, entry: Entry) -> Records:
    if entry.is_file and entry.file:
        with opened(entry.file, entry.name) as chunks:
            return replace(read_chunks(chunks, entry.name, entry.file), files=(entry.file,))
    try:
        data = gunzipped(entry.load(MAX_BYTES), entry.name)
    except UnreadableError as error:
        raise InputError(f"{entry.name} {error}.") from error
    return replace(read_content(data, entry.name), files=(entry.file,) if entry.file else ())


def _stack(parts: list[Records], labels: list[str], source: str) -> Records:
    """The union of the parts' columns, after a column that says where each row came from."""
    tables = _with_shared_types(_with_shared_names([part.table for part in parts]))
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    check_shape(sum(table.height for table in tables), len(names), source)
    origin = unique_names([*names, "source_file" if "file" in map(name_key, names) else "file"])[-1]
    labelled = [
        table.clone().insert_column(0, pl.repeat(label, table.height, eager=True).alias(origin))
        for label, table in zip(labels, tables, strict=True)
        if table.width
    ]
    empty = [f"There are no records in {part.source}." for part in parts if part.table.is_empty()]
    return Records(
        table=pl.concat(labelled, how="diagonal_relaxed", rechunk=False) if labelled else pl.DataFrame(),
        problems=pl.concat([part.problems for part in parts]),
        source=source,
        files=tuple(dict.fromkeys(path for part in parts for path in part.files)),
        notes=(*(note for part in parts for note in part.notes), *empty),
    )


def _with_shared_names(tables: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Make "Text" in one file the same column as "text" in another."""
    spelling: dict[str, str] = {}
    renamed = []
    for table in tables:
        names = [spelling.setdefault(name_key(name), name) for name in table.columns]
        distinct = len(set(names)) == len(names)
        renamed.append(table.rename(dict(zip(table.columns, names, strict=True))) if distinct else table)
    return renamed


def _with_shared_types(tables: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """A column whose type differs between files becomes text, unless it is numbers in all."""
    types: dict[str, set[pl.DataType]] = {}
    for table in tables:
        for name, dtype in table.schema.items():
            types.setdefault(name, set()).add(dtype)
    mixed = {
        name for name, found in types.items() if len(found) > 1 and not all(t.is_numeric() for t in found)
    }
    return [table.with_columns(c.cast(pl.String) for c in table if c.name in mixed) for table in tables]
