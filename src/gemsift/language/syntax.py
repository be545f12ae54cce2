"""A parsed sentence as plain values, so that nothing which reads one needs spaCy."""

from itertools import pairwise
from typing import NamedTuple

#: Labels of entities that measure something, and name nothing.
MEASURES = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"})
NOUNS = frozenset({"NOUN", "PROPN"})
_TITLES = frozenset({"Mr", "Mrs", "Ms", "Dr"})


class Word(NamedTuple):
    """A token. `start` counts characters from its sentence's start; `head` is -1 for the root."""

    text: str
    start: int
    lemma: str
    pos: str
    tag: str
    features: str
    head: int
    dep: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Span(NamedTuple):
    """A sentence's words from `first` up to `end`. An entity has a label."""

    first: int
    end: int
    label: str = ""


class Sentence(NamedTuple):
    """A verbatim slice of a document, from the character `start`, and what a model found in it."""

    text: str
    start: int
    words: list[Word]
    entities: list[Span]
    noun_phrases: list[Span]

    def bounds(self, span: Span) -> tuple[int, int]:
        """Where a span starts and ends, in characters from the document's start."""
        return self.start + self.words[span.first].start, self.start + self.words[span.end - 1].end

    def write(self, span: Span | None = None) -> str:
        """A span, or the whole sentence, on one line."""
        words = self.words if span is None else self.words[span.first : span.end]
        spaces = (" " * (word.start > before.end) for before, word in pairwise(words))
        return words[0].text + "".join(gap + word.text for gap, word in zip(spaces, words[1:], strict=True))

    def names(self) -> list[Span]:
        """The entities that name something, without a leading "the" or "Mr", a trailing "'s", or quotes."""
        found = []
        for first, end, label in self.entities:
            while first < end and _is_prefix(self.words[first]):
                first += 1
            while first < end and self.words[end - 1].pos in ("PART", "PUNCT"):
                end -= 1
            if label not in MEASURES and any(map(_has_letters, self.words[first:end])):
                found.append(Span(first, end, label))
        return found


def _is_prefix(word: Word) -> bool:
    return word.pos in ("DET", "PUNCT") or word.text.removesuffix(".") in _TITLES


def _has_letters(word: Word) -> bool:
    return any(map(str.isalpha, word.text))
