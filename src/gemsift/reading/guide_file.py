"""Read a guide.toml. Every mistake gets its line and a fix."""

import difflib
import re
import tomllib
from collections.abc import Callable, Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from gemsift.errors import InputError
from gemsift.reading.decoding import display_name, read_file, to_utf8
from gemsift.reading.guide import DOCUMENT, ROW_FIELDS, SENTENCE, Entry, Guide, unit_named
from gemsift.reading.wording import excerpt

# Room for a million example rows, and quick to parse.
_LARGEST = 2**24
_MOST_PARTS, _MOST_STRENGTH = 100, 100
_HEADER = re.compile(r"\s*\[\[?\s*[\"']?([\w -]+?)[\"']?\s*(?:\.\s*[\"']?(.*?)[\"']?\s*)?\]\]?\s*(?:#.*)?$")
_FIELD = re.compile(r"\s*[\"']?([\w -]+?)[\"']?\s*=")
_SYNONYMS = {"groups": "group", "keyword": "keywords", "row": "rows", "stopwords": "stop_words"}
_SYNTAX_FIXES = (
    ("[“”‘’]", 'Use straight quotes, as in name = "Late deliveries".'),
    (r"\\", "Write / in place of \\, or put the text in single quotes."),
    (r"^\s*\[\s*groups?\s*\]", "Start each group with [[group]], in double brackets."),
    (r"=\s*(True|False|TRUE|FALSE|yes|no)\b", "Write true or false, in lower case."),
    ("", 'Put text in quotes and lists in brackets, as in keywords = ["late", "delay"], once in a group.'),
)

type Places = dict[str, str]


class _Misfit(ValueError):
    """Says what a field should hold."""


def read_guide(path: Path) -> Guide:
    name = display_name(path.name)
    if not path.is_file():
        raise InputError(f'--guide: there is no file "{path}". Give the guide.toml of an earlier run.')
    if path.stat().st_size > _LARGEST:
        raise InputError(
            f"--guide: {name} is over {_LARGEST >> 20} MiB, the limit. Use --prior for so many rows."
        )
    text = re.sub("\r\n?", "\n", to_utf8(read_file(path, name), name)[0].decode())
    # As it comes from a chat or a web page. A fence's lines stay, blank, to keep line numbers true.
    text = re.sub(r"(?m)^```\w*$", "", text.replace("\xa0", " "))
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text.rstrip().split("\n"), name) from error
    except RecursionError as error:
        raise InputError(f"{name} nests its brackets too deeply. A guide needs only plain lists.") from error
    return guide_from(table, *_places(text, name))


def guide_from(table: Mapping[str, Any], places: Places | None = None, *by_group: Places) -> Guide:
    """The inverse of `Guide.as_table`, checked."""
    places = places or {}
    found = _fields(table, _GUIDE_FIELDS, places)
    # Tables that are written inline have no lines of their own.
    entries = zip(found.pop("group", ()), chain(by_group, repeat(places)), strict=False)
    groups = tuple(entry_from(own, where) for own, where in entries)
    return Guide(**found, groups=groups, places=places)


def entry_from(table: Mapping[str, Any], places: Places | None = None) -> Entry:
    entry = Entry(**_fields(table, _ENTRY_FIELDS, places or {}), places=places or {})
    if not entry.name and not entry.key:
        raise entry.mistake("name", 'this group has no name. Add a line such as name = "Late deliveries".')
    if entry.split and entry.discard:
        raise entry.mistake("split", "a group cannot be both split and discarded. Remove one of the two.")
    return entry


def _fields(table: Mapping[str, Any], readers: Mapping[str, Callable], places: Places) -> dict[str, Any]:
    found = {}
    for written, value in table.items():
        name, fault = _key(written), Guide(places=places).mistake
        if name not in readers:
            raise fault(name, f"there is no field {excerpt(written)} here. {_field_fix(name, readers)}")
        if name in found:
            raise fault(name, f"{name} is given in two spellings. Keep one.")
        try:
            found[name] = readers[name](value)
        except _Misfit as misfit:
            raise fault(name, f"{name} must be {misfit}, not {excerpt(str(value))}.") from None
    return found


def _field_fix(name: str, readers: Mapping[str, Callable]) -> str:
    if name in _GUIDE_FIELDS:
        return "Move it to the top of the file, above the first [[group]]."
    if name in _ENTRY_FIELDS:
        return "Put a [[group]] line above it."
    close = difflib.get_close_matches(name, readers, 1)
    return f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(readers)}."


def _key(written: str) -> str:
    name = re.sub(r"[\s-]+", "_", written.strip().lower())
    return _SYNONYMS.get(name, name)


def _places(text: str, source: str) -> list[Places]:
    """The line of each field: those of the top, then each group's. "" is the table's own."""
    top: Places = {"": source}
    tables, current = [top], top
    for number, line in enumerate(text.split("\n"), 1):
        place = f"{source}, line {number}"
        if (header := _HEADER.match(line)) and _key(header[1]) == "group":
            tables.append(current := {"": place})
        elif header:
            top.setdefault(_key(header[1]), place)
            top[f"values.{header[2]}"], current = place, {}
        elif field := _FIELD.match(line):
            current.setdefault(_key(field[1]), place)
    return tables


def _syntax_error(message: str, lines: list[str], source: str) -> InputError:
    cause, _, place = message.partition(" (at ")
    number = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", place)) else len(lines)
    fix = next(fix for pattern, fix in _SYNTAX_FIXES if re.search(pattern, lines[number - 1]))
    return InputError(f"{source}, line {number}: {excerpt(lines[number - 1])} is not TOML ({cause}). {fix}")


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise _Misfit("text in quotes")
    return str(value).strip()


def _texts(value: Any) -> tuple[str, ...]:
    """A list, or one text with commas in it."""
    items = value.split(",") if isinstance(value, str) else value
    try:
        texts = map(_text, items if isinstance(items, list | tuple) else [items])
        return tuple(dict.fromkeys(filter(None, texts)))
    except _Misfit:
        raise _Misfit('a list such as ["late", "delay"] or [12, 40]') from None


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise _Misfit("true or false, without quotes")
    return value


def _strength(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= _MOST_STRENGTH:
        raise _Misfit(f"a number from 0 to {_MOST_STRENGTH}, such as 0.5 or 2")
    return float(value)


def _parts(value: Any) -> int:
    if not isinstance(value, int) or not (isinstance(value, bool) or 2 <= value <= _MOST_PARTS):
        raise _Misfit(f"a number of parts from 2 to {_MOST_PARTS}, or true for its subgroups")
    return value


def _unit(value: Any) -> str:
    if (unit := unit_named(value)) is None:
        raise _Misfit(f'"{DOCUMENT}" or "{SENTENCE}"')
    return unit


def _values(value: Any) -> dict[str, dict[str, tuple[str, ...]]]:
    if not isinstance(value, Mapping) or not all(isinstance(own, Mapping) for own in value.values()):
        raise _Misfit('tables such as [values.plan] above a line Paid = ["Plus", "Family"]')
    return {
        column: {new: _texts([old] if isinstance(old, str) else old) for new, old in merges.items()}
        for column, merges in value.items()
    }


def _tables(value: Any) -> list[Mapping[str, Any]]:
    tables = [value] if isinstance(value, Mapping) else value
    if not isinstance(tables, list) or not all(isinstance(own, Mapping) for own in tables):
        raise _Misfit("a table under a [[group]] line")
    return tables


_GUIDE_FIELDS: dict[str, Callable] = {"unit": _unit, "values": _values, "group": _tables}
_GUIDE_FIELDS |= dict.fromkeys(("model", "model_id", "where", "id"), _text)
_GUIDE_FIELDS |= dict.fromkeys(("stop_words", "keep_words"), _texts)
_ENTRY_FIELDS: dict[str, Callable] = {"key": _text, "name": _text, "strength": _strength}
_ENTRY_FIELDS |= {"split": _parts, "discard": _flag}
_ENTRY_FIELDS |= dict.fromkeys(("keywords", *ROW_FIELDS, "merge"), _texts)
