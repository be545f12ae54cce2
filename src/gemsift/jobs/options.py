"""Check the options that the jobs share, and put them in one form."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from gemsift.errors import InputError
from gemsift.language.stemmers import STEMMERS
from gemsift.reading import Data
from gemsift.reading.decoding import read_file, to_utf8

PathLike = str | os.PathLike[str]


def as_names(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def as_kinds(kinds: Mapping[str, str] | str | Sequence[str] | None) -> Mapping[str, str]:
    """Columns and their kinds, from a mapping or from strings such as "zip=category"."""
    if isinstance(kinds, Mapping):
        return {str(name): kind for name, kind in kinds.items()}
    pairs = [str(item).rpartition("=") for item in as_names(kinds)]
    if wrong := [kind for name, _, kind in pairs if not name]:
        raise InputError(f'--kind takes COLUMN=KIND, such as "zip=category", not {wrong[0]!r}.')
    return {name: kind for name, _, kind in pairs}


def checked_stemmer(name: str | None) -> str:
    """Its name as it is listed. None means "none"."""
    if (stemmer := str(name).strip().lower()) not in STEMMERS:
        raise InputError(f"--stemmer: there is no stemmer {name!r}. Choose from {', '.join(STEMMERS)}.")
    return stemmer


def checked_choices(given: str | Sequence[str] | None, choices: Sequence[str], option: str) -> list[str]:
    """Those of the choices that are given, in any case, as a list or with commas between."""
    names = ",".join(map(str, as_names(given))).replace(",", " ").lower().split()
    if unknown := [name for name in names if name not in choices]:
        raise InputError(f"{option}: there is no {unknown[0]!r}. Choose from {', '.join(choices)}.")
    return [choice for choice in choices if choice in names]


def whole_number(value: Any, option: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{option} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def checked_jobs(jobs: int | None) -> int | None:
    """None and -1 both mean every core."""
    return None if jobs in (None, -1) else whole_number(jobs, "--jobs", 1, 1024)


def checked_stop_words(words: Iterable[str] | PathLike | None) -> frozenset[str] | None:
    """The words given, or those of a file with one or more on each line."""
    if words is None:
        return None
    if isinstance(words, str | os.PathLike):
        path = Path(words).expanduser()
        words = to_utf8(read_file(path, path.name), path.name)[0].decode().replace(",", " ").split()
    return frozenset(str(word).strip() for word in words)


def with_paths(data: Data) -> Data:
    """Strings in a list are texts, unless every one of them is the name of a data file."""
    if isinstance(data, list | tuple) and data and all(map(_names_a_file, data)):
        return [Path(name) for name in data]
    return data


def _names_a_file(item: Any) -> bool:
    return isinstance(item, str) and bool(os.path.splitext(item)[1]) and os.path.isfile(item)
