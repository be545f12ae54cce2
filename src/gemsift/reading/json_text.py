"""JSON and JSON Lines, told apart by content since each is often saved under the other's name."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from gemsift.compute.spool import Spool
from gemsift.errors import InputError
from gemsift.reading.cells import Unreadable, join_runs, records_from_items, table_from_columns
from gemsift.reading.limits import MAX_NESTING, check_shape
from gemsift.reading.records import Records, make_records
from gemsift.reading.streams import peek, whole
from gemsift.reading.wording import listed

_DECODER = json.JSONDecoder(strict=False)  # A raw tab or line break in a string has one meaning.
_JSON_START = re.compile(rb'\s*+(?://.*+\s*+)*+(?:\{\s*+["}]|\[\s*+(?:[{\]]|"(?:[^"\\\n]|\\.)*+"\s*+[,\]]))')
_OPEN_FIRST_LINE = re.compile(r"\s*+.*[\[{] *\n")
_SPACE = re.compile(r"\s*")
_FIRST_LINES = 100  # Enough to tell JSON Lines from one value that is spread over lines.


def looks_like_json(data: bytes) -> bool:
    """Stricter than the first character, because "[urgent] ..." starts many a line of text."""
    return _JSON_START.match(data) is not None


def read_json(chunks: Iterable[bytes], source: str, *, lines: bool = False) -> Records:
    """From chunks of whole lines. `lines` says that the file's name promises one record a line."""
    first, more, chunks = peek(chunks)
    if more and _is_record_a_line(first.decode()):
        return _read_lines(chunks, source)
    text = whole(chunks, source).decode()
    try:
        values = _parse_all(text)
    except (ValueError, RecursionError) as error:
        items = _parse_lines(text, 1)
        # Lines of a broken array or object would parse too, but as fragments.
        is_lines = bool(items) and (lines or not _OPEN_FIRST_LINE.match(text))
        if not is_lines or not _are_mostly_records(items):
            raise InputError(
                f"{source} is not valid JSON: {_fault(error)}. Correct it or export it again."
            ) from None
        return records_from_items(items, source)
    if len(values) == 1 and isinstance(values[0], list):
        return records_from_items(values[0], source)
    if len(values) == 1 and isinstance(values[0], dict) and not lines:
        return _read_object(values[0], source)
    return records_from_items(values, source)


def _is_record_a_line(text: str) -> bool:
    items = _parse_lines("\n".join(text.split("\n", _FIRST_LINES)[:-1]), 1)
    return bool(items) and not _OPEN_FIRST_LINE.match(text) and _are_mostly_records(items)


def _are_mostly_records(items: list[Any]) -> bool:
    return 2 * sum(isinstance(item, dict | str) for item in items) >= len(items)


def _read_lines(chunks: Iterable[bytes], source: str) -> Records:
    spool, tables, problems, line, keyed = Spool(), [], [], 1, False
    names: set[str] = set()
    for text in map(bytes.decode, chunks):
        try:
            items = _parse_all(text)
        except ValueError, RecursionError:
            items = _parse_lines(text, line)
        line, keyed = line + text.count("\n"), keyed or any(isinstance(item, dict) for item in items)
        run = records_from_items(items, source, keyed)
        # Objects with no fields are rows too.
        tables.append(spool.keep(run.table) if run.table.width else pl.DataFrame(height=len(items)))
        problems.append(run.problems)
        names.update(run.table.columns)
        check_shape(line, len(names), source)
    table, found = join_runs(tables), pl.concat(problems)
    if found.count() and "raw" in table.columns:
        table = table.drop("raw").hstack([table["raw"]])
    return make_records(table, source, problems=found)


def _parse_lines(text: str, first: int) -> list[Any]:
    return [_parse_line(line, at) for at, line in enumerate(text.split("\n"), first) if _has_record(line)]


def _parse_all(text: str) -> list[Any]:
    """The values that follow one another in a text."""
    values, position = [], 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = _DECODER.raw_decode(text, space.end())
        values.append(value)
    return values


def _has_record(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("//", "#"))


def _parse_line(line: str, number: int) -> Any:
    try:
        return _DECODER.decode(line.strip().removesuffix(","))
    except ValueError, RecursionError:
        return Unreadable(line, f"line {number} is not valid JSON")


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        hint = " (JSON allows no comments)" * error.doc.startswith(("/", "#"), error.pos)
        return f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}{hint}"
    if isinstance(error, RecursionError):
        return f"it is nested more than {MAX_NESTING} levels deep"
    return "a number has too many digits"


def _read_object(document: dict[str, Any], source: str) -> Records:
    """A top-level object is a table by columns, a wrapper around the records, or one record."""
    if columns := _as_columns(document):
        return make_records(table_from_columns(columns), source)
    if isinstance(document.get("text"), str):
        return records_from_items([document], source)
    values = list(document.values())
    arrays = _record_arrays(document)
    if len(values) > 1 and all(
        isinstance(value, dict) and value.keys() == values[0].keys() for value in values
    ):
        return records_from_items([{"key": key} | value for key, value in document.items()], source)
    # One record can have a list too, of tags say; a wrapper's list is the bulk of it.
    own_text = max((len(value) for value in values if isinstance(value, str)), default=0)
    arrays = {key: items for key, items in arrays.items() if len(str(items[:100])) > own_text}
    arrays = {key: items for key, items in arrays.items() if isinstance(items[0], dict)} or arrays
    if len(arrays) > 1:
        raise InputError(
            f"{source} holds several lists of records: {listed(list(arrays))}. "
            "Save the one you want as a file of its own."
        )
    if not arrays:
        return records_from_items([] if [] in values and not own_text else [document], source)
    [(key, items)] = arrays.items()
    return replace(records_from_items(items, source), notes=(f'Read the list "{key}" in {source}.',))


def _as_columns(document: dict[str, Any]) -> list[tuple[str, list[Any]]]:
    """The columns of {name: [values]}, or of pandas' {name: {row number: value}}; otherwise none."""
    values = list(document.values())
    if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if values and all(key.isdigit() for key in values[0]):
            return [(name, [column[key] for key in values[0]]) for name, column in document.items()]
    elif all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and not all(
        value and isinstance(value[0], dict) for value in values
    ):
        return list(document.items())
    return []


def _record_arrays(document: dict[str, Any], depth: int = 2) -> dict[str, list[Any]]:
    """The arrays of objects or strings by dotted path, down to {"response": {"data": {"items": [...]}}}."""
    arrays = {}
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | str):
            arrays[key] = value
        elif isinstance(value, dict) and depth:
            arrays |= {f"{key}.{path}": items for path, items in _record_arrays(value, depth - 1).items()}
    return arrays
