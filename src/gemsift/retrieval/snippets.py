"""The stretch of a document that best shows why it was found."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.language.cleaning import WORD_MARK, segment, strip_markup
from gemsift.language.numbering import number_spans, padded
from gemsift.language.scanner import GAP_BREAK, split_words
from gemsift.retrieval.queries import QueryReader

# About two lines of a terminal, and the words shown before the first match.
_WORDS, _LEAD = 30, 6
# What stands between two words may be a long address or a rule of dashes.
_LONGEST_GAP = 60
# Of a long document's matches, so many are tried as the start.
_MOST_STARTS = 2000
_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Snippet:
    """One line of plain text, and the start and end of each matching word in it."""

    text: str
    highlights: tuple[tuple[int, int], ...]

    def marked(self, before: str = "**", after: str = "**") -> str:
        """The text with marks around each match. Nothing is escaped."""
        text = self.text
        for start, end in reversed(self.highlights):
            text = f"{text[:start]}{before}{text[start:end]}{after}{text[end:]}"
        return text


def make_snippet(text: str, reader: QueryReader, weights: Mapping[int, float]) -> Snippet:
    """`weights` holds the terms to highlight."""
    content = segment(strip_markup(text.replace("\0", " ").replace(WORD_MARK, " ")).encode(errors="replace"))
    data = padded(content)
    starts, ends, gaps, _ = split_words(data, 1)
    words = number_spans(data, starts, ends)
    readings = reader.look_up(words.lines.decode())[1].tolist()
    best = [max(terms, key=lambda term: weights.get(term, 0.0)) for terms in readings]
    terms, values = np.array(best, np.int64), np.array([weights.get(term, 0.0) for term in best])
    first = _best_start(terms[words.ids], values[words.ids], gaps)
    last = min(first + _WORDS, len(starts))
    edges = np.column_stack([starts[first:last], ends[first:last]]).ravel().tolist()
    edges = [edges[0] if first else 0, *edges, edges[-1] if last < len(starts) else len(content)]
    pieces = [_plain(content[start:end]) for start, end in pairwise(edges)]
    pieces[0] = "… " if first else pieces[0].lstrip()
    pieces[-1] = " …" if last < len(starts) else pieces[-1].rstrip()
    bounds = offsets_of([len(piece) for piece in pieces]).tolist()
    matches = np.flatnonzero(values[words.ids[first:last]] > 0).tolist()
    return Snippet("".join(pieces), tuple((bounds[2 * at + 1], bounds[2 * at + 2]) for at in matches))


def _best_start(terms: Ints, values: Floats, gaps: Ints) -> int:
    """The first word of the window whose distinct terms weigh most: a phrase's start, if one is near."""
    matches = np.flatnonzero(values > 0)
    if len(terms) <= _WORDS or not len(matches):
        return 0
    found = list(zip(terms[matches].tolist(), values[matches].tolist(), strict=True))
    ends = np.searchsorted(matches, matches + _WORDS - _LEAD).tolist()
    tried = np.sort(np.argsort(-values[matches], kind="stable")[:_MOST_STARTS]).tolist()
    match = matches[max(tried, key=lambda at: round(sum(dict(found[at : ends[at]]).values()), 6))]
    early = max(min(match - _LEAD, len(terms) - _WORDS), 0)
    breaks = np.flatnonzero(gaps[early : match + 1] == GAP_BREAK)
    return int(early + (breaks[0] if len(breaks) else 0))


def _plain(piece: bytes) -> str:
    text = _SPACES.sub(" ", piece.decode(errors="replace").replace(WORD_MARK, ""))
    return text if len(text) <= 2 * _LONGEST_GAP else f"{text[:_LONGEST_GAP]}… "
