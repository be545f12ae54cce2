"""Check the options that the jobs share, and put them in one form."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from gemsift.clustering.methods import METHODS
from gemsift.errors import InputError
from gemsift.features.documents import Wording
from gemsift.features.space import GIVEN, LSI, STATIC
from gemsift.jobs.request import Settings
from gemsift.language.grammar import Grammar
from gemsift.language.lexicons import lexicon
from gemsift.language.marks import PARTS_OF_SPEECH
from gemsift.language.stemmers import STEMMERS
from gemsift.reading import Data
from gemsift.reading.decoding import read_file, to_utf8

PathLike = str | os.PathLike[str]
# The model holds a score for each term in each group, and the tree a cost for each pair of leaves.
_MOST_GROUPS = 1000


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


def checked_settings(
    k: int | None,
    method: str | None,
    encoder: PathLike | None,
    has_vectors: bool,
    language: str | None,
    stop_words: Iterable[str] | PathLike | None,
    seed: int,
    stemmer: str,
) -> Settings:
    """The method is "" for the default, which depends on the columns."""
    return Settings(
        None if k is None else whole_number(k, "-k", 1, _MOST_GROUPS),
        "" if method is None else checked_method(method),
        view_names(encoder, has_vectors),
        whole_number(seed, "--seed", 0, 2**32 - 1),
        Wording(
            language and lexicon(language).code, checked_stop_words(stop_words), checked_stemmer(stemmer)
        ),
    )


def checked_method(method: str) -> str:
    """Its name as it is listed. Case, hyphens and the spelling of "neighbour" make no difference."""
    names = {name.replace("-", ""): name for name in METHODS}
    if name := names.get(re.sub(r"[\s_-]", "", str(method).lower()).replace("our", "or")):
        return name
    raise InputError(f"--method: there is no method {method!r}. The methods are {', '.join(METHODS)}.")


def checked_stemmer(name: str | None) -> str:
    """Its name as it is listed. None means "none"."""
    if (stemmer := str(name).strip().lower()) not in STEMMERS:
        raise InputError(f"--stemmer: there is no stemmer {name!r}. Choose from {', '.join(STEMMERS)}.")
    return stemmer


def checked_grammar(
    pos: str | Sequence[str] | None, entities: bool, noun_phrases: bool, model: PathLike | None
) -> Grammar | None:
    """None if nothing needs spaCy."""
    tags = checked_choices(pos, [tag.lower() for tag in PARTS_OF_SPEECH], "--pos")
    if tags or entities or noun_phrases:
        name = None if model is None else os.fspath(model)
        return Grammar(tuple(map(str.upper, tags)), bool(entities), bool(noun_phrases), name)
    if model is not None:
        raise InputError("--model serves --pos, --entities and --noun-phrases. Add one, or leave it out.")
    return None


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


def view_names(encoder: PathLike | None, has_vectors: bool) -> tuple[str, ...]:
    """The views that an `encoder` option stands for. A folder is kept by its full path."""
    name = "none" if encoder is None else os.fspath(encoder).strip()
    if has_vectors:
        if name.lower() not in (STATIC, "none"):
            raise InputError("Give either vectors or a transformer encoder, not both.")
        return (GIVEN,)
    if name.lower() in (STATIC, "none"):
        return (LSI, STATIC) if name.lower() == STATIC else (LSI,)
    if name and (folder := Path(name).expanduser()).is_dir():
        return LSI, STATIC, str(folder.resolve())
    if "/" not in name:
        raise InputError(
            f"--encoder: {name!r} is not static, none, a folder, or a hub name "
            "such as Xenova/all-MiniLM-L6-v2."
        )
    return LSI, STATIC, name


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
