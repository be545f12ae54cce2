"""Undo what wrong encodings and typesetting do to words."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

# A misread character becomes two or more, none of them ASCII, though a no-break space may become a space.
_MAYBE_MOJIBAKE = re.compile(r"[^\x00-\x7f]{2}|[ÂÃ] |[\x80-\x9f]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
# Controls, soft hyphens, zero-width spaces and the bullets of symbol fonts. Joiners are part of spelling.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\uf000-\uf0ff\ufeff\ufffe\uffff]"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uff65]{2}")
_WORD = re.compile(r"\w+(?:-\w+)*")
_HYPHENS = "-\u2010"
_LONGEST_WORD = 60
_WHOLE_WORD = 4  # Shorter halves, as in "for-get" and "man-age", are words only by chance.
_HYPHENATED_PREFIXES = frozenset({"self", "well", "non", "half", "cross", "e", "x"})
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})  # As in "short- and long-term".


def tidy(text: str) -> str:
    """Valid, composed Unicode with single spaces, and no blank lines."""
    if not text.isascii():
        text = _mend_characters(text)
    if not text.isprintable():
        lines = _INVISIBLE.sub("", _COLOUR_CODE.sub("", text)).split("\n")
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    return " ".join(text.split()) if "  " in text else text.strip()


def _mend_characters(text: str) -> str:
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if _MAYBE_MOJIBAKE.search(text):
        import ftfy

        text = ftfy.fix_encoding(text)
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text.replace("\u2011", "-").replace("\u2010", "-"))


class LineJoiner:
    """Joins the lines of a paragraph. The rest of the document tells which hyphens belong to a word."""

    def __init__(self, document: str) -> None:
        self._document = document

    @cached_property
    def _words(self) -> frozenset[str]:
        # The halves of a broken word are no evidence.
        whole = re.sub(rf"[{_HYPHENS}\xad][ \t]*+\n[ \t]*+\w+", "_", self._document)
        return frozenset(_WORD.findall(unicodedata.normalize("NFKC", whole).replace("\u2010", "-").lower()))

    def join(self, lines: Sequence[str]) -> str:
        ends = [self._ended(line, following) for line, following in pairwise(lines)]
        return "".join([*ends, lines[-1]])

    def _ended(self, line: str, following: str) -> str:
        if line[-1] == "\xad" and line[-2:-1] != "Ã":  # That pair is a misread "í".
            return line[:-1]
        if line[-1] not in _HYPHENS or not line[-2:-1].isalnum():
            return line if _UNSPACED.match(line[-1] + following[0]) else line + " "
        head = _WORD.findall(line[-_LONGEST_WORD:-1])[-1]
        tail = _WORD.match(following)
        if tail is None:
            return line + " "
        if tail[0] in _CONJUNCTIONS and (head + tail[0]).lower() not in self._words:
            return line + " "
        return line if self._is_compound(head, tail[0]) else line[:-1]

    def _is_compound(self, head: str, tail: str) -> bool:
        if not (head[-1].isalpha() and tail[0].isalpha()) or head[-1].isupper() != tail[0].isupper():
            return True
        head, tail = (unicodedata.normalize("NFKC", half).lower() for half in (head, tail))
        if head + tail in self._words:
            return False
        if f"{head}-{tail}" in self._words or "-" in head + tail or head in _HYPHENATED_PREFIXES:
            return True
        return all(len(half) >= _WHOLE_WORD and half in self._words for half in (head, tail))
