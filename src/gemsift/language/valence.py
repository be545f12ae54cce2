"""The lists in the opinions folder, as the arrays that sentiment is scored by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain, repeat

import numpy as np

from gemsift.compute.arrays import Bytes, Floats, Ints, offsets_of
from gemsift.language.lexicons import fold

#: What a word or phrase does. Its value is a valence, except that of DEGREE, CONCESSION, CONDITION and STOP,
#: which is a factor. A HINT is a valence guessed from the word vectors. An EMPHASIS is a word of degree
#: before an opinion ("awfully good"), and otherwise an opinion itself.
ROLES = (
    *("plain", "opinion", "hint", "symbol", "negation", "degree", "emphasis", "excess"),
    *("contrast", "concession", "condition", "wish", "filler", "boundary", "stop"),
)
#: The end of a sentence, written as a word so that it outlives tokenising, and what the sentence counts for.
STOPS = {".": ("xxstop", 1.0), "!": ("xxexclaim", 1.2), "?": ("xxask", 0.5)}
#: How far after the word before it a phrase's word may stand, when it is written after two dots.
_REACH = 4
_LISTS = files("gemsift.language") / "opinions"
_CONTRACTED = (
    "aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt mustnt shouldnt wasnt werent wont "
    "wouldnt dosent doesent didn doesn isn wasn nt"
)
_STRETCHED = re.compile(r"([a-z])\1\1+")
# Verbs that double their last letter before -ed and -ing.
_DOUBLING = re.compile(r"^[^aeiou]*[aeiou][bdgmnpt]$")


@dataclass(frozen=True, eq=False)
class Phrases:
    """Phrases as runs of slots, each of which accepts some words.

    Attributes:
        starts, opened: For each entry, the span of `opened` that lists the phrases it can open.
        slots: (phrases + 1,) each phrase's first slot.
        choices, accepted: For each slot, the span of `accepted` that lists its entries. An empty one asks
            for the end of the clause.
        reaches: (slots,) how many words of any kind may stand before it.
    """

    starts: Ints
    opened: Ints
    slots: Ints
    choices: Ints
    accepted: Ints
    reaches: Ints


@dataclass(frozen=True, eq=False)
class Valences:
    """Entry 0 is any unlisted word. Then come the words, and last the phrases.

    Attributes:
        entries: Each word's entry.
        symbols: The word that stands for each emoji and emoticon.
        roles, values: (entries,) a place in `ROLES`, and its value.
    """

    entries: dict[str, int]
    symbols: dict[str, str]
    roles: Bytes
    values: Floats
    phrases: Phrases

    def look_up(self, lines: str) -> Ints:
        """The entry of each of some words, written one a line."""
        lines = fold(lines, "en")
        for clitic in ("'s\n", "'ll\n", "'d\n", "'m\n", "'re\n", "i've\n"):
            lines = lines.replace(clitic, "i\n" if clitic[0] == "i" else "\n")
        lines = lines.replace("'", "").replace("-", "")
        words = lines.split("\n")[:-1]
        found = np.fromiter(map(self.entries.get, words, repeat(0)), np.int32, len(words))
        for place in _stretched(lines):
            shorter = (_STRETCHED.sub(letters, words[place]) for letters in (r"\1\1", r"\1"))
            found[place] = found[place] or next(filter(None, map(self.entries.get, shorter)), 0)
        return found


def _stretched(lines: str) -> list[int]:
    """The lines that repeat a letter three times, as in "looove"."""
    codes = np.frombuffer(lines.encode(), np.uint8)
    thrice = (codes[2:] == codes[1:-1]) & (codes[2:] == codes[:-2]) & (codes[2:] >= 97) & (codes[2:] <= 122)
    return list(np.unique(np.searchsorted(np.flatnonzero(codes == 10), np.flatnonzero(thrice))))


def sections(name: str) -> Iterator[tuple[str, float, str]]:
    """The role, value and text under each heading of a list."""
    text = (_LISTS / f"{name}.txt").read_text(encoding="utf-8")
    for section in text.split("\n[")[1:]:
        heading, _, body = section.partition("]\n")
        role, _, value = (heading if heading[0].isalpha() else f"opinion {heading}").partition(" ")
        yield role, float(value or 0), body.partition("\n#")[0]


@cache
def forms(word: str) -> tuple[str, ...]:
    """A word, and its regular forms if it ends in a plus sign."""
    if not word.endswith("+"):
        return (word,)
    word = word[:-1]
    if word[-1] == "y" and word[-2] not in "aeiou":
        return word, word[:-1] + "ies", word[:-1] + "ied", word + "ing"
    stem = word + word[-1] if _DOUBLING.match(word) else word.removesuffix("e")
    return word, word + ("es" if word.endswith(("s", "sh", "ch", "x")) else "s"), stem + "ed", stem + "ing"


def listed_words(text: str) -> list[str]:
    words = text.split()
    return (
        words + [form for word in words if word[-1] == "+" for form in forms(word)] if "+" in text else words
    )


@cache
def valences() -> Valences:
    """The lists, read once."""
    groups = [
        (role, value, listed_words(text)) for role, value, text in chain(*map(sections, ("fitted", "words")))
    ]
    groups += [("stop", factor, [word]) for word, factor in STOPS.values()]
    symbols: dict[str, str] = {}
    for at, (_, value, text) in enumerate(sections("symbols")):
        symbols |= dict.fromkeys(text.split(), f"xxsymbol{at}")
        groups.append(("symbol", value, [f"xxsymbol{at}"]))
    phrases = [(role, value, text.strip().split("\n")) for role, value, text in sections("phrases")]
    words = list(chain.from_iterable(group[2] for group in groups))
    entries = dict(zip(words, range(1, len(words) + 1), strict=True))
    entries |= dict.fromkeys(_CONTRACTED.split(), entries["not"])
    patterns = [line.split() for _, _, lines in phrases for line in lines]
    slots = {slot: _slot_words(slot) for slot in dict.fromkeys(chain(*patterns))}
    unlisted = [word for word in dict.fromkeys(chain(*slots.values())) if word not in entries]
    entries |= zip(unlisted, range(len(words) + 1, len(words) + len(unlisted) + 1), strict=True)
    roles, values, members = zip(
        ("plain", 0.0, [""]), *groups, ("plain", 0.0, unlisted), *phrases, strict=True
    )
    sizes = list(map(len, members))
    return Valences(
        entries,
        symbols,
        np.repeat(np.array([ROLES.index(role) for role in roles], np.uint8), sizes),
        np.repeat(values, sizes),
        _phrases(
            patterns,
            {slot: [entries[word] for word in own] for slot, own in slots.items()},
            sum(sizes) - len(patterns),
        ),
    )


def _slot_words(slot: str) -> list[str]:
    return [] if slot == "$" else listed_words(slot.removeprefix("..").replace("|", " "))


def _phrases(patterns: list[list[str]], accepted: dict[str, list[int]], words: int) -> Phrases:
    slots = list(chain(*patterns))
    openers = [accepted[pattern[0]] for pattern in patterns]
    firsts = np.fromiter(chain(*openers), np.int64)
    return Phrases(
        offsets_of(np.bincount(firsts, minlength=words)),
        np.repeat(np.arange(len(patterns)), list(map(len, openers)))[np.argsort(firsts, kind="stable")],
        offsets_of(list(map(len, patterns))),
        offsets_of([len(accepted[slot]) for slot in slots]),
        np.fromiter(chain.from_iterable(map(accepted.__getitem__, slots)), np.int64),
        np.array([_REACH * slot.startswith("..") for slot in slots]),
    )
