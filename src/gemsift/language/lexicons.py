"""What gemsift knows of each language: its word lists, its stemmer, and how its words are folded."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from gemsift.errors import InputError

#: The code of text in a language that has no lists here: it is split and folded, and nothing more.
UNDETERMINED = "und"
_LISTS = files("gemsift.language") / "lists"
_STRETCH = 400
_PLAIN = (
    dict.fromkeys("’ʼ´`", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\xad\u0640\u200c\u200d\u200e\u200f\u2060\u202a\u202b\u202c\ufe0e\ufe0f\ufeff\u20e3", "")
)


@dataclass(frozen=True)
class Lexicon:
    """A language's word lists, folded.

    Attributes:
        function_words: Dropped from the terms.
        negations: Kept as terms.
        links: Function words that may stand inside a name, as in "proof of identity".
        fillers: Terms that say nothing of a subject, and so make no names.
        determiners: Function words that show a noun to follow. A name leaves them out.
        auxiliaries: Function words that a name leaves out, as in "payment [was] declined".
        particles: Fillers that complete a verb, as in "top up".
        wares: Words for any product, which name no theme where they are common.
        elisions: Prefixes joined by an apostrophe, as in "l'eau".
        empty_answers: Whole answers that say nothing.
    """

    code: str
    name: str
    stemmer: str = ""
    function_words: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    links: frozenset[str] = frozenset()
    fillers: frozenset[str] = frozenset()
    determiners: frozenset[str] = frozenset()
    auxiliaries: frozenset[str] = frozenset()
    particles: frozenset[str] = frozenset()
    wares: frozenset[str] = frozenset()
    elisions: tuple[str, ...] = ()
    empty_answers: tuple[str, ...] = ()


@cache
def language_codes() -> tuple[str, ...]:
    """The ISO 639-1 codes that have word lists, English first."""
    codes = (path.name.removesuffix(".toml") for path in _LISTS.iterdir() if path.name.endswith(".toml"))
    return tuple(sorted(codes, key=lambda code: (code != "en", code)))


@cache
def lexicon(code: str) -> Lexicon:
    """The lists of a language, given as "de" or "pt-BR"."""
    code = re.split("[-_]", code.strip().lower())[0]
    if code == UNDETERMINED:
        return Lexicon(code, "an undetermined language")
    if code not in language_codes():
        raise InputError(
            f"There are no word lists for the language {code!r}. Choose from {', '.join(language_codes())}, "
            f"or use {UNDETERMINED!r} to keep every word as it is."
        )
    lists = tomllib.loads((_LISTS / f"{code}.toml").read_text(encoding="utf-8"))
    words = {
        key: frozenset(fold(lists.get(key, ""), code).split())
        for key in (
            "function_words",
            "negations",
            "links",
            "fillers",
            "determiners",
            "auxiliaries",
            "particles",
            "wares",
        )
    }
    answers = tuple(filter(str.strip, re.split(r"[|\n]", lists["empty_answers"])))
    elisions = tuple(lists["elisions"].split())
    return Lexicon(code, lists["name"], lists["stemmer"], elisions=elisions, empty_answers=answers, **words)


def stop_words(language: str) -> frozenset[str]:
    """The function words that are dropped from text in a language. Edit a copy and pass it back.

    >>> words = stop_words("en") | {"acme"}
    """
    return lexicon(language).function_words


def fold(lines: str, code: str) -> str:
    """Words, one a line, without differences of case, width, composition or invisible characters."""
    for odd, plain in _PLAIN.items():
        if odd in lines:
            lines = lines.replace(odd, plain)
    # Stretch by stretch, so that the many that are normal already pass a quick check.
    lines = "".join([unicodedata.normalize("NFKC", stretch) for stretch in _stretches(lines)])
    return (lines.replace("I", "ı") if code == "tr" else lines).replace("İ", "i").casefold()


def _stretches(lines: str) -> Iterator[str]:
    start = 0
    while start < len(lines):
        end = lines.find("\n", start + _STRETCH) + 1 or len(lines)
        yield lines[start:end]
        start = end


def strip_clitics(lines: str, language: Lexicon) -> str:
    """Folded words without what an apostrophe attaches: l'eau, Anna's, İstanbul'da."""
    if language.elisions:
        lines = re.sub(rf"(?m)^(?:{'|'.join(language.elisions)})'", "", lines)
    return re.sub("'.*", "", lines) if language.code == "tr" else lines.replace("'s\n", "\n")
