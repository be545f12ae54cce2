"""Typical documents, and how they are quoted."""

import re

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.language.cleaning import strip_markup
from gemsift.results.grouping import Quote

# Examples are drawn from this many of the most central documents, so that all of them are typical.
_POOL = 40
# How much an example's likeness to those before it counts against its centrality.
_VARIETY = 0.6
_TITLE_LENGTH, _QUOTE_LENGTH = 120, 420
_HEADLINE = re.compile(rf"\s*([^\n]{{8,{_TITLE_LENGTH}}}?)[ \t]*\n(\s*)(?=\S)")


def typical_documents(vectors: Floats, rows: Ints, count: int) -> list[int]:
    """The medoid of `rows`, then other central ones that differ from those before them.

    The unit vector with the least total cosine distance to the rest is the one nearest their mean.
    """
    if not len(rows):
        return []
    own = vectors[rows]
    centrality = own @ own.mean(axis=0)
    pool = np.argsort(-centrality, kind="stable")[:_POOL]
    merit, cosines = centrality[pool] / max(centrality.max(), 1e-9), own[pool] @ own[pool].T
    chosen = [0]
    while len(chosen) < min(count, len(pool)):
        scores = merit - _VARIETY * cosines[chosen].max(axis=0)
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
    return rows[pool[chosen]].tolist()


def quote(text: str, title: str | None) -> Quote:
    """A document's opening, under its title: the given one, or else a first line that reads as a headline."""
    text = strip_markup(text[: 20 * _QUOTE_LENGTH]).strip()
    if title and title.strip():
        title = title.strip()
        text = text.removeprefix(title).strip() or text
    elif (line := _HEADLINE.match(text)) and _is_headline(line[1], bool(line[2]), text[line.end() :]):
        title, text = line[1], text[line.end() :]
    return Quote(_clip(title, _TITLE_LENGTH) if title and title != text else None, _clip(text, _QUOTE_LENGTH))


def _is_headline(line: str, stands_alone: bool, rest: str) -> bool:
    """Not a greeting, a sentence, or the first line of wrapped text."""
    longer_follows = len(rest.partition("\n")[0]) > 1.5 * len(line) and not rest[0].islower()
    return line[-1] not in ".,;:。，：" and len(rest) > len(line) and (stands_alone or longer_follows)


def _clip(text: str, length: int) -> str:
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 40, length)
    return text[: space if space > 0 else length] + "…"
