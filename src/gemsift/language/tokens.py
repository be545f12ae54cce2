"""Texts as sequences of numbered words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from gemsift.compute.arrays import Bytes, Flags, Ints, offsets_of
from gemsift.compute.blocks import map_items
from gemsift.language.cleaning import segment, strip_markup
from gemsift.language.numbering import Numbering, number_lines, number_spans, padded
from gemsift.language.scanner import GAP_BREAK, GAP_NONE, split_words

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
        counts: (words,) how often each is used.
    """

    ids: Ints
    gaps: Bytes
    offsets: Ints
    lines: str
    counts: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def words(self) -> list[str]:
        return self.lines.split("\n")[:-1]

    @cached_property
    def documents(self) -> Ints:
        """(tokens,) the document that holds each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def keep(self, kept: Flags) -> Tokens:
        """Only the flagged tokens. Where some are removed, the phrase breaks."""
        gaps = np.where(np.roll(kept, 1), self.gaps, GAP_BREAK).astype(np.uint8)
        return self._with(self.ids[kept], gaps[kept], offsets_of(kept)[self.offsets])

    def first(self, count: int) -> Tokens:
        """Only the first documents."""
        end = self.offsets[count]
        return self._with(self.ids[:end], self.gaps[:end], self.offsets[: count + 1])

    def _with(self, ids: Ints, gaps: Bytes, offsets: Ints) -> Tokens:
        return Tokens(ids, gaps, offsets, self.lines, np.bincount(ids, minlength=len(self.counts)))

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
    if len(texts) == 1:  # A search query: cutting and merging blocks would cost more than the scan.
        words, own_gaps, length = _scan(texts)
        return Tokens(words.ids, own_gaps, offsets_of(length), words.lines.decode(), words.counts)
    sizes = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    # An even number of equal blocks keeps the threads equally busy.
    count = 2 * -(-sizes[-1] // (2 * _BLOCK)) if 4 * sizes[-1] > _BLOCK else 1
    cuts = [0, *np.unique(np.searchsorted(sizes, np.linspace(0, sizes[-1], count + 1)[1:-1])), len(texts)]
    blocks, gaps, lengths = zip(
        *map_items(_scan, (texts[start:end] for start, end in pairwise(cuts))), strict=True
    )
    merged = number_lines(b"".join([block.lines for block in blocks]))
    firsts = offsets_of([len(block.counts) for block in blocks])
    return Tokens(
        np.concatenate(
            [merged.ids[first:].take(block.ids) for first, block in zip(firsts, blocks, strict=False)]
        ),
        np.concatenate(gaps),
        offsets_of(np.concatenate(lengths)),
        merged.lines.decode(),
        np.bincount(merged.ids, np.concatenate([block.counts for block in blocks])).astype(np.int64),
    )


def words_of(text: str) -> list[bytes]:
    """The words of one text in UTF-8, as `tokenize` finds them, at little cost for each call."""
    content = _cleaned(text.replace("\0", " "))
    starts, ends, _, _ = split_words(padded(content), 1)
    return [content[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _cleaned(text: str) -> bytes:
    return segment(strip_markup(text).encode(errors="replace"))


def _scan(texts: Sequence[str]) -> tuple[Numbering, Bytes, Ints]:
    """A block is cleaned as one string, since a call for each short text would cost more than the scan."""
    joined = "\0".join([text.replace("\0", " ") if "\0" in text else text for text in texts])
    data = padded(_cleaned(joined))
    starts, ends, gaps, offsets = split_words(data, len(texts))
    return number_spans(data, starts, ends), gaps, np.diff(offsets)
