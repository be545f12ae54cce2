"""Passages of text, gathered into the units that each get a summary or key phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.describe.words import Words, gather_words
from gemsift.language.detection import detect_languages
from gemsift.language.terms import Analyzer
from gemsift.language.tokens import tokenize

# Tokens a block: its sorts stay quick, and its arrays small.
_BLOCK = 1 << 18


@dataclass(frozen=True, eq=False)
class Block:
    """The tokens of some whole units.

    Attributes:
        units: The units' numbers, and `passages` those of their passages.
        tokens: The block's place among all the tokens.
        holders: (tokens,) each token's passage, and `owners` each passage's unit, counted within the block.
    """

    units: range
    passages: slice
    tokens: slice
    holders: Ints
    owners: Ints


@dataclass(frozen=True, eq=False)
class Passages:
    """Sentences or whole texts, unit after unit.

    Attributes:
        units: (passages,) rising unit numbers below `count`. A unit may have no passage.
    """

    texts: Sequence[str]
    words: Words
    languages: tuple[str, ...]
    units: Ints
    count: int

    @staticmethod
    def of(texts: Sequence[str], units: Ints, count: int, analyzer: Analyzer | None = None) -> Passages:
        tokens = tokenize(texts)
        analyzer = analyzer or Analyzer(detect_languages(tokens))
        words = gather_words(analyzer.terms(tokens), analyzer.languages)
        return Passages(texts, words, analyzer.languages, units, count)

    @cached_property
    def lengths(self) -> Ints:
        """(passages,) in words."""
        return np.diff(self.words.terms.tokens.offsets)

    @cached_property
    def frequencies(self) -> Ints:
        """(stems,) how many passages hold each term."""
        return np.bincount(self.words.presence.indices, minlength=self.words.terms.stem_count)

    @cached_property
    def rarities(self) -> Floats:
        """(stems,) a smooth inverse frequency among the passages, from 1 for a term that all of them hold."""
        return 1 + np.log((1 + len(self.units)) / (1 + self.frequencies))

    def blocks(self) -> Iterator[Block]:
        offsets = self.words.terms.tokens.offsets
        firsts = offsets_of(np.bincount(self.units, minlength=self.count))
        cuts = np.searchsorted(offsets[firsts], np.arange(0, offsets[-1], _BLOCK))
        for start, end in pairwise(np.unique([0, *cuts, self.count]).tolist()):
            passages = slice(firsts[start], firsts[end])
            lengths = self.lengths[passages]
            yield Block(
                range(start, end),
                passages,
                slice(offsets[passages.start], offsets[passages.stop]),
                np.repeat(np.arange(len(lengths)), lengths),
                self.units[passages] - start,
            )


def places_within(labels: Ints) -> Ints:
    """Each item's place, from 0, in its run of equal labels. The labels rise."""
    return np.arange(len(labels)) - np.searchsorted(labels, labels)
