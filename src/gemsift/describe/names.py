"""Choose a name for each group from its phrases.

A good name means what the group means and not what its nearest rivals mean, is used by many of its
documents, and is short. One phrase is enough for a narrow group; a broad one takes two or three.
"""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.describe.phrases import NOT, Phrases, write_phrase
from gemsift.describe.words import Words

#: Places words in the space of the documents.
Embed = Callable[[Sequence[str]], Floats]

_MOST_PHRASES, _MOST_TERMS = 3, 5
# What is taken off a name's cosine with its group for its cosine with the nearest other group.
_RIVAL_WEIGHT = 0.4
# Added for the square root of the share of documents that use the name.
_USE_WEIGHT = 0.35
# A phrase of several words is used less than its words are, but says more.
_PHRASE_BONUS = 0.09
# What a further phrase must add.
_PHRASE_COST = 0.09
_SEPARATORS = {
    "en": (", ", " and "),
    "zh": ("、", "、"),
    "ja": ("、", "、"),
    "ar": ("، ", "، "),
    "fa": ("، ", "، "),
}


def name_groups(
    words: Words,
    phrases: list[Phrases],
    centres: Floats,
    parents: Ints,
    embed: Embed,
    language: str,
    taken: list[set[frozenset[int]]],
) -> list[tuple[str, frozenset[int]]]:
    """Each group's name and its set of terms. No set is used twice under one parent, nor is one in `taken[parent]`."""
    stems = sorted({stem for own in phrases for phrase in own.stems for stem in phrase} - {NOT})
    vectors = embed([words.term(stem) for stem in stems])
    # The last row, of zeros, stands for a negation and pads the shorter phrases.
    vectors = np.vstack([vectors, np.zeros((1, vectors.shape[1]), vectors.dtype)])
    places = {stem: at for at, stem in enumerate(stems)}
    names = []
    for group, own in enumerate(phrases):
        rows = np.array(
            [[places.get(stem, -1) for stem in phrase] + [-1] * (4 - len(phrase)) for phrase in own.stems],
            np.int64,
        ).reshape(-1, 4)
        rivals = centres[(parents == parents[group]) & (np.arange(len(parents)) != group)]
        used = taken[parents[group]]
        chosen = _choose(own, vectors[rows].sum(axis=1), centres[group], rivals, used)
        terms = frozenset(stem for at in chosen for stem in own.stems[at])
        used.add(terms)
        names.append((_join([write_phrase(words, own.uses[at]) for at in chosen], language), terms))
    return names


def _choose(
    phrases: Phrases, vectors: Floats, centre: Floats, rivals: Floats, used: set[frozenset[int]]
) -> list[int]:
    """Add phrases greedily while each pays its cost, or while the name is one that is taken."""
    lengths = np.array([len(stems) for stems in phrases.stems])
    bonuses = _PHRASE_BONUS * np.sqrt(np.maximum(lengths - 1, 0))
    chosen: list[int] = []
    terms: frozenset[int] = frozenset()
    score = -np.inf
    while len(chosen) < _MOST_PHRASES:
        open_ = [
            terms.isdisjoint(stems)
            and len(terms) + len(stems) <= _MOST_TERMS
            and terms.union(stems) not in used
            for stems in phrases.stems
        ]
        if not any(open_):
            break
        directions = unit_rows(vectors + vectors[chosen].sum(axis=0))
        scores = directions @ centre - _RIVAL_WEIGHT * (directions @ rivals.T).max(axis=1, initial=0)
        scores += _USE_WEIGHT * np.sqrt((phrases.holders | phrases.holders[chosen].any(axis=0)).mean(axis=1))
        scores += (bonuses + bonuses[chosen].sum()) / (len(chosen) + 1)
        best = int(np.argmax(np.where(open_, scores, -np.inf)))
        if scores[best] < score + _PHRASE_COST:
            break
        chosen.append(best)
        terms, score = terms.union(phrases.stems[best]), scores[best]
    return chosen


def _join(phrases: list[str], language: str) -> str:
    comma, last = _SEPARATORS.get(language, (", ", ", "))
    if any(last in phrase for phrase in phrases):
        last = comma
    return last.join(filter(None, [comma.join(phrases[:-1]), *phrases[-1:]]))


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number after any that would read the same as an earlier one."""
    seen: set[str] = set()
    distinct = []
    for name in names:
        options = (name if copy == 1 else f"{name} ({copy})" for copy in count(1))
        distinct.append(next(option for option in options if option.casefold() not in seen))
        seen.add(distinct[-1].casefold())
    return distinct
