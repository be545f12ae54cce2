"""Split texts in any script into sentences, by rules made for text as people type it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Ints, offsets_of
from gemsift.language.abbreviations import goes_on_after

#: Characters. Few edited sentences are this long, and a longer one is no use as a unit or a quote.
LONGEST = 600
# Lines that a program has wrapped are between these lengths. Any other line was ended on purpose.
_NARROWEST, _WIDEST = 40, 130
_BLOCK = 10_000
# Stops that mean nothing else: Chinese and Japanese, Indic, Arabic, Ethiopic, Armenian, Myanmar and Khmer.
_SURE = "。！？｡।॥؟۔።։။។"
_MARK = re.compile(
    rf"[\0\n.!?…{_SURE}](?:(?<=[\0\n])|(?:[.!?…{_SURE}]| \.(?!\w))*"
    r"(?P<closers>(?:[\"'“«»*_](?!\w)|[”’)\]）」』】》]|&(?:#34|quot);(?!\w)|\s[»)](?!\w)|(?<=[。！？])\")*)"
    r"(?:\s?[:;]-?[()DP](?!\w))?)(?=(?P<gap>\s{0,200})(?P<next>[^\s\0]{0,24}))"
)
_BULLET = re.compile(r"[-–—*+>#]+$|[•·▪◦‣●○■|]|\(?(?:\d{1,2}|[a-z])[.)]$")
_OTHER_BREAKS = re.compile(r"<(?:br ?/?|/?(?:p|li|div))>|[\f\u2029]", re.IGNORECASE)
_ADDRESS = re.compile(r"[/\\@_=(`]|\w\.\w.*\.\w|\.(?:Com|Net|Org|Co|Js)\b")
_FRESH_START = re.compile(r"[^\W\d_]*(?:['’]\w+)?(?:[,.]*$|[!?])")
_LETTER = re.compile(r"[^\W_]")
_PAUSES = (("; ", "；", ": ", "\n", "... ", "…"), (", ", "，", "، ", " - ", "、"), (" ",))
_FIRST_UNSPACED = "\u2e80"


@dataclass(frozen=True, eq=False)
class Sentences:
    """The sentences of some documents, in order.

    Attributes:
        texts: Each sentence as it was written, without the space around it.
        owners: (sentences,) the document that holds each.
        starts: (sentences,) with `ends`, where each lies in its document, in characters.
    """

    texts: list[str]
    owners: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.texts)


def split_sentences(texts: Sequence[str]) -> Sentences:
    """Split texts into sentences of at most LONGEST characters. A blank text has none."""
    found: list[str] = []
    places = [np.zeros((3, 0), np.int64)]
    for first in range(0, len(texts), _BLOCK):
        block = texts[first : first + _BLOCK]
        offsets = offsets_of(np.fromiter(map(len, block), np.int64, len(block)) + 1)
        bounds = _spans(_joined(block))
        starts, ends = np.array(bounds, np.int64).reshape(-1, 2).T
        owners = np.searchsorted(offsets, starts, "right") - 1
        starts, ends = starts - offsets[owners], ends - offsets[owners]
        found += [
            block[owner][start:end]
            for owner, start, end in zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True)
        ]
        places.append(np.stack([owners + first, starts, ends]))
    return Sentences(found, *np.concatenate(places, axis=1))


def _joined(texts: Sequence[str]) -> str:
    """The texts, each ended by NUL and with its length unchanged, in which only newlines break lines."""
    joined = "\0".join([text.replace("\0", " ") if "\0" in text else text for text in texts]) + "\0"
    if "<" in joined or "\f" in joined or "\u2029" in joined:
        joined = _OTHER_BREAKS.sub(lambda found: "\n" * len(found[0]), joined)
    return joined.replace("\r\n", " \n").replace("\r", "\n")


def _spans(text: str) -> list[int]:
    """The start and end of each sentence in turn."""
    bounds: list[int] = []
    start, follows = 0, False
    for mark in _MARK.finditer(text):
        sign, end = mark[0][0], mark.end()
        if sign == "\0":
            end -= 1
        elif not (_ends_line(text, mark) if sign == "\n" else _ends_sentence(text, mark, start)):
            continue
        piece = text[start:end].lstrip()
        if piece:
            first = end - len(piece)
            last = first + len(piece.rstrip())
            # An emoji or a stray bracket belongs to the sentence before it.
            if follows and not _LETTER.search(piece) and last - bounds[-2] <= LONGEST:
                bounds[-1] = last
            else:
                bounds += (first, last) if last - first <= LONGEST else _shorter(text, first, last)
        start, follows = mark.end(), sign != "\0" and (follows or bool(piece))
    return bounds


def _ends_sentence(text: str, mark: re.Match[str], start: int) -> bool:
    stops, closers, gap, following = mark.group(0, "closers", "gap", "next")
    if not following:
        return False
    if stops[0] in _SURE:
        return not (closers and following[0] in "とっ的，、")
    if following[0] in ",;:" or (closers and stops[0] != "." and following[0].islower()):
        return False
    at = mark.start()
    before = text[max(start, at - 40) : at]
    if not gap:
        return _lacks_space(before, stops, following)
    if "!" in stops or "?" in stops:
        return not before.endswith("Yahoo")
    if stops.startswith(("...", "…", ". .")):
        return not following[0].islower()
    return len(stops) > 1 or not goes_on_after(before.split(), following)


def _lacks_space(before: str, stops: str, following: str) -> bool:
    """Whether a stop inside a run of characters is that of "Works well.Sounds good"."""
    following = following.removeprefix("(") or following
    if not before or before[-1].isspace():
        return (
            following[0].isupper() and following[1:2].islower() and _FRESH_START.match(following) is not None
        )
    if before[-1] >= _FIRST_UNSPACED and following[0] >= _FIRST_UNSPACED:
        return stops[0] in "!?"
    words = before.split()
    if _ADDRESS.search(words[-1] + stops + following) or not _FRESH_START.match(following):
        return False
    if stops[0] in "!?":
        return following[0].isalpha()
    capital = following[0].isupper() and (following[1:2].islower() or following[:2] in ("I", "I'", "I’", "A"))
    return capital and len(words[-1]) > 1 and not goes_on_after(words, following)


def _ends_line(text: str, mark: re.Match[str]) -> bool:
    """Whether a newline was typed to end something, as against one put in to wrap a long line."""
    gap, following = mark.group("gap", "next")
    if "\n" in gap or not following or _BULLET.match(following):
        return True
    at = mark.start()
    line = text[max(at - _WIDEST - 1, 0) : at].rpartition("\n")[2].rpartition("\0")[2].rstrip()
    if not line or line[-1] in ",，、":
        return False
    below = text[at + 1 : at + _WIDEST + 2].partition("\n")[0].partition("\0")[0]
    if following[0].islower():
        return 2 * len(line) < _NARROWEST and len(below) < _NARROWEST
    had_room = len(line) + len(following) < 0.8 * len(below)
    return had_room or not _NARROWEST <= len(line) <= _WIDEST or len(below) > _WIDEST


def _shorter(text: str, start: int, end: int) -> Iterator[int]:
    """The bounds of a run-on sentence's parts, each cut at the strongest pause that leaves it some length."""
    while end - start > LONGEST:
        low, high = start + LONGEST // 3, min(start + LONGEST, end - LONGEST // 6)
        cuts = (max(text.rfind(pause, low, high) for pause in pauses) for pauses in _PAUSES)
        cut = next((at + 1 for at in cuts if at >= 0), high)
        yield from (start, start + len(text[start:cut].rstrip()))
        start = cut
        while text[start].isspace():
            start += 1
    yield from (start, end)
