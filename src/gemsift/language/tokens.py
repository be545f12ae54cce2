"""Texts as sequences of numbered words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from gemsift.compute.arrays import Flags, Ints, offsets_of
from gemsift.compute.blocks import map_items
from gemsift.language.cleaning import segment, strip_markup
from gemsift.language.scanner import GAP_BREAK, GAP_NONE, Bytes, number_lines, number_words, split_words

# Characters a block: its word table stays in the processor's cache, and merging the blocks is cheap.
_BLOCK = 1 << 19


@dataclass(frozen=True, eq=False)
class Tokens:
    """The words of some documents, in order and as they were written.

    Attributes:
        ids: (tokens,) each token's place in `words`.
        gaps: (tokens,) what stands before each token; see `scanner.GAP_BREAK`.
        offsets: (documents + 1,) each document's first token.
        lines: The distinct words, each followed by a newline, so that one call can fold them all.
    """

    ids: Ints
    gaps: Bytes
    offsets: Ints
    lines: str

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def words(self) -> list[str]:
        return self.lines.split("\n")[:-1]

    @cached_property
    def documents(self) -> Ints:
        """(tokens,) the document that holds each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def keep(self, kept: Flags) -> "Tokens":
        """Only the flagged tokens. Where some are removed, the phrase breaks."""
        gaps = np.where(np.roll(kept, 1), self.gaps, GAP_BREAK).astype(np.uint8)
        return Tokens(self.ids[kept], gaps[kept], offsets_of(kept)[self.offsets], self.lines)

    def separator(self, token: int) -> str:
        """What to write before a token so that it reads as it did in the text."""
        gap = self.gaps[token]
        return ". " if gap == GAP_BREAK else "" if gap == GAP_NONE else chr(gap)

    def text(self, document: int, most: int | None = None) -> str:
        """A document written out again from its words, or from its first `most`."""
        span = range(self.offsets[document], self.offsets[document + 1])[:most]
        return "".join(self.separator(token) + self.words[self.ids[token]] for token in span)[2:]


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts in any script into words."""
    sizes = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    cuts = [0, *np.unique(np.searchsorted(sizes, np.arange(_BLOCK, sizes[-1], _BLOCK))), len(texts)]
    blocks = map_items(_scan, (texts[start:end] for start, end in pairwise(cuts)))
    ids, gaps, lengths, lines = zip(*blocks, strict=True)
    merged, words = number_lines(b"".join(lines))
    firsts = offsets_of([block.count(b"\n") for block in lines])
    return Tokens(
        np.concatenate([merged[first:].take(block) for first, block in zip(firsts, ids, strict=False)]),
        np.concatenate(gaps),
        offsets_of(np.concatenate(lengths)),
        words.decode(),
    )


def _scan(texts: Sequence[str]) -> tuple[Ints, Bytes, Ints, bytes]:
    encoded = [text.encode(errors="replace") for text in segment(list(map(strip_markup, texts)))]
    data = b" ".join([*encoded, b""])
    bounds = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
    starts, ends, gaps, offsets = split_words(data, bounds)
    ids, lines = number_words(data, starts, ends)
    return ids, gaps, np.diff(offsets), lines
