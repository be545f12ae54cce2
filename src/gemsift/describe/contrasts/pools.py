"""The words that several levels of a category share, such as "Plus" in "Black Plus" and "White Plus"."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from gemsift.language.cleaning import segment
from gemsift.reading.names import name_key

# A word this short that never begins or ends a level is a link, such as "of", "and" or "de".
_LINK_LETTERS = 3
# Longer levels are sentences rather than compound names.
_MOST_WORDS = 8
# More pools than this would cost the single levels their power. Those of the commonest levels are kept.
_MOST_POOLS = 200


def shared_words(levels: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Each word, as it is first spelled, and the levels that hold it: at least two, and not all.

    Words that pick the same levels are one pool, named by the first run of them, such as "Fire TV".
    """
    split = [words if len(words := _words(level)) <= _MOST_WORDS else [] for level in levels]
    keys = [[name_key(word) for word in words] for words in split]
    holders = defaultdict(list)
    for place, own in enumerate(keys):
        for key in dict.fromkeys(own):
            holders[key].append(place)
    outer = {key for own in keys for key in (*own[:1], *own[-1:])}
    # Capitals amid small letters, as in "Fire TV Stick", are no link either.
    outer |= {
        name_key(word) for own in split for word in own if word.isupper() and not "".join(own).isupper()
    }
    pools = {
        key: tuple(own)
        for key, own in holders.items()
        if 1 < len(own) < len(levels) and _can_name(key, key in outer)
    }
    names: dict[tuple[int, ...], str] = {}
    for level, words, own in zip(levels, split, keys, strict=True):
        for pool, run in groupby(zip(words, own, strict=True), lambda pair: pools.get(pair[1])):
            if pool and pool not in names:
                names[pool] = _stretch(level, [word for word, _ in run])
    return {name: pool for pool, name in list(names.items())[:_MOST_POOLS]}


def _words(level: str) -> list[str]:
    """Runs of letters, marks and digits. Scripts without spaces are split by dictionary."""
    marked = segment(level.encode(errors="replace")).decode()
    runs = groupby(marked, lambda letter: unicodedata.category(letter)[0] in "LMN")
    return ["".join(run) for inside, run in runs if inside]


def _can_name(word: str, is_outer: bool) -> bool:
    """Short numbers and single Latin letters are parts of ranges and codes; a year is a name."""
    if word.isdigit():
        return len(word) == 4
    if len(word) == 1 and word.isascii():
        return False
    return is_outer or len(word) > _LINK_LETTERS or unicodedata.east_asian_width(word[0]) == "W"


def _stretch(level: str, words: list[str]) -> str:
    """The part of a level from the first of some words to the last."""
    start = level.find(words[0])
    end = level.find(words[-1], start)
    return level[start : end + len(words[-1])] if 0 <= start <= end else words[0]
