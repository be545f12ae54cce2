"""A column's header as plain words, and the phrases that say something of it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gemsift.reading.fields import COUNT, DATE, NUMBER, YES_NO, Field
from gemsift.results.values import clip

# Three phrases of this length still fit a heading.
_LONGEST = 36
_ACRONYM_END = re.compile(r"(?<=[A-Z])(?=[A-Z][a-z]{2})")
# The lone small letter of "pH" or "iOS" is no word.
_SMALL_START = re.compile(r"(?<![^\W_])([a-z]) (?=[A-Z](?![a-z]))")
_SEPARATORS = re.compile(r"[\s_]+|(?<=[^\W\d])\.(?=[^\W\d])")
_SPELT_OUT = {"amt": "amount", "mnt": "amount", "dt": "date", "qty": "quantity", "avg": "average"}
_COUNTERS = {"n", "nb", "nr", "num", "number", "cnt", "count"}
_PERIODS = {"day", "week", "month", "year"}
_UNITS = {"mm", "cm", "km", "g", "kg", "mg", "ml", "ms", "usd", "eur", "gbp"}
# Under these last words a level explains itself, and under the next it needs only the words before.
_SELF_EXPLAINING, _FILLERS = {"status", "gender", "sex", "species"}, {"type", "method", "category"}
_PLAIN, _MANY, _TIMES = ("low", "mid", "high"), ("few", "mid number of", "many"), ("early", "mid", "recent")
_SPANS = ("short", "mid", "long")
_DEGREES = {"tenure": _SPANS, "duration": _SPANS, "length": _SPANS, "age": ("young", "mid", "old")}


@dataclass(frozen=True)
class Heading:
    """How a column is spoken of.

    Attributes:
        degrees: Its words for low, middle and high values.
    """

    field: Field
    words: str
    degrees: tuple[str, str, str] = _PLAIN

    def ranked(self, side: int, extreme: bool = False) -> tuple[str, str]:
        """The phrase for being low (-1), in the middle (0) or high (1), and the same with the header."""
        very, plain = "very " if extreme else "", _TIMES if self.degrees == _TIMES else _PLAIN
        return f"{very}{self.degrees[side + 1]} {self.words}", f"{very}{plain[side + 1]} {self.field.name}"

    def having(self, has: bool) -> str:
        """The phrase for a yes or a no: "with partner", "no partner", "not active"."""
        first, _, rest = self.words.partition(" ")
        if first in ("is", "was") and rest:
            return rest if has else f"not {rest}"
        if len(first) > 5 and first.endswith("ed") and not first.endswith("eed"):
            return self.words if has else f"not {self.words}"
        return f"{'with' if has else 'no'} {rest if first in ('has', 'have') and rest else self.words}"

    def at(self, levels: Sequence[int]) -> str:
        """The phrase for having one of these levels: "two year contract", "plan B"."""
        names = [_lowered(_short(self.field.levels[level])) for level in levels]
        if self.field.kind == YES_NO:
            return self.having(levels[0] == 1)
        said = " or ".join(names)
        if said.lower() in ("yes", "true", "no", "false", "none"):
            return self.having(said.lower() in ("yes", "true"))
        if not all(
            len(name) > 2 and name[0].isalpha() and name.lower() not in ("yes", "none") for name in names
        ):
            return f"{self.words} {said}"
        before, _, last = self.words.rpartition(" ")
        negated = len(names) == 1 and said.lower().startswith("no ")
        if negated or last in _SELF_EXPLAINING or all(last in name.lower().split() for name in names):
            return said
        return f"{said} {before if last in _FILLERS and before else self.words}"


def headings(fields: Sequence[Field]) -> list[Heading]:
    """Columns whose words would be the same keep their headers."""
    found = [_heading(field) for field in fields]
    uses = Counter(heading.words for heading in found)
    return [own if uses[own.words] == 1 else replace(own, words=_verbatim(own.field)) for own in found]


def split_header(header: str) -> list[str]:
    """The words of camelCase, snake_case or dotted.names, in lower case but for acronyms and codes."""
    spaced = "".join(
        f" {letter}" if before.islower() and letter.isupper() else letter
        for before, letter in zip(f" {header}", header, strict=False)
    )
    spaced = spaced if " " in header else _SMALL_START.sub(r"\1", spaced)
    words = [word for word in _SEPARATORS.split(_ACRONYM_END.sub(" ", spaced)) if word]
    # A header all in capitals is shouting, unless it is short enough to be an acronym.
    shouted = header.isupper() and any(len(word) > 4 and word.isalpha() for word in words)
    return [word.lower() if shouted or (word.istitle() and len(word) > 1) else word for word in words]


def _heading(field: Field) -> Heading:
    words = [_SPELT_OUT.get(word, word) for word in split_header(field.name)]
    if len(words) > 1 and words[-1].strip("()[]").lower() in _UNITS and words[-2] not in ("per", "in"):
        words.pop()
    if len(words) > 1 and words[0] in ("amount", "date", "year") and words[1] not in ("of", "to", "in"):
        words = [*words[1:], words[0]] if not words[1].endswith("ed") else words
    if not words:
        return Heading(field, _verbatim(field))
    degrees = _DEGREES.get(words[-1], _PLAIN)
    if field.kind == DATE or (field.kind in (NUMBER, COUNT) and _is_year(words)):
        degrees = _TIMES
    elif (counted := _counted(words)) and field.kind != YES_NO:
        words, degrees = counted, _MANY
    elif field.kind == COUNT and _is_plural(words[-1]):
        degrees = _MANY
    return Heading(field, _short(" ".join(words)), degrees)


def _counted(words: list[str]) -> list[str]:
    """The things that a header such as "num_orders" or "number of orders" counts, if it does."""
    things = words[2:] if words[1:2] == ["of"] else words[1:]
    if len(things) > 1 and things[-1] in _PERIODS and _is_plural(things[-2]):
        things = [*things[:-1], "per", things[-1]]
    return things if words[0].lower() in _COUNTERS and any(map(_is_plural, things)) else []


def _is_year(words: list[str]) -> bool:
    """Of "birth year" or "year of birth", but not of "visits per year"."""
    return words[0] == "year" or (words[-1] == "year" and words[-2] in ("birth", "start", "signup", "model"))


def _is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _lowered(level: str) -> str:
    """Lower the capital of "Two year". One word alone may be a proper name, and keeps its capital."""
    phrase = len(re.split(r"[ -]", level)) > 1 and level[1:].islower()
    return level.lower() if phrase else level or "blank"


def _verbatim(field: Field) -> str:
    return _short(field.name) or "value"


def _short(text: str) -> str:
    return clip(" ".join(text.split()), _LONGEST)
