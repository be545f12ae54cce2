"""A short, distinct name for each group, in the documents' own words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, zip_longest

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.describe.name_scores import Choice, NameScores
from gemsift.describe.phrases import find_phrases
from gemsift.describe.terms import TopTerms
from gemsift.describe.words import Words
from gemsift.language.cleaning import UNSPACED

#: Places words in the space of the documents.
type Embed = Callable[[Sequence[str]], Floats]

# A lone verb or adjective is half a name. A word is surely a noun if this share of its uses plainly are.
_NOT_A_NOUN, _NOUN_SHARE = 0.16, 0.15
# One character of a script without spaces is seldom a whole word.
_LONE_CHARACTER = 0.5
# A vague one-word name gives way to a phrase that holds it, if this share of the group uses that.
_PHRASE_USE = 0.08
_COMMAS = {"zh": "、", "ja": "、", "ar": "، ", "fa": "، "}
_ANDS = {"en": " and ", "de": " und ", "fr": " et ", "es": " y ", "it": " e ", "pt": " e ", "nl": " en "}


@dataclass(frozen=True)
class Name:
    """A name, which is empty if the group has no content words, and the stems in it."""

    text: str
    stems: frozenset[int]


@dataclass(frozen=True, eq=False)
class Namer:
    """Names groups of the documents whose `words` it holds, in their main language.

    Only `quotable` documents are examples. A `broad` name may be a word as general as "card", which suits
    a family.
    """

    words: Words
    embed: Embed
    language: str
    quotable: Flags
    broad: bool = False

    def name(
        self,
        labels: Ints,
        tops: list[TopTerms],
        centres: Floats,
        parents: Ints,
        taken: list[set[frozenset[int]]],
    ) -> list[Name]:
        """No set of stems is used twice under one parent, nor is one that is in `taken[parent]`."""
        phrases = find_phrases(self.words, labels, tops)
        stems = np.unique(np.concatenate([own.terms for own in phrases]))
        spelt = [self.words.term(stem) for stem in stems[1:].tolist()]
        # The first stem is NOT, which has no direction and never stands alone.
        vectors = np.vstack([np.zeros((1, centres.shape[1]), np.float32), self.embed(spelt)])
        flaws = np.append(0, self._flaws(stems[1:], spelt))
        scorers = []
        for group, (own, top) in enumerate(zip(phrases, tops, strict=True)):
            rows = np.searchsorted(stems, own.terms)
            rivals = centres[(parents == parents[group]) & (np.arange(len(parents)) != group)]
            precisions = np.array([top.precisions.get(stem, 0) for stem in own.terms.tolist()])
            scorers.append(NameScores(own, vectors[rows], precisions, flaws[rows], centres[group], rivals))
        choices = [scores.choose(taken[parent]) for scores, parent in zip(scorers, parents, strict=True)]
        names = []
        for scores, first, parent in zip(scorers, choices, parents, strict=True):
            choice = first if self.broad else _sharpened(scores, first, taken[parent])
            names.append(Name(self._write(scores, choice), choice.stems))
        return names

    def _flaws(self, stems: Ints, spelt: list[str]) -> Floats:
        """What each term loses if it stands alone. A capital marks a noun too."""
        shares = self.words.noun_shares
        nouns = np.minimum(shares[stems] / _NOUN_SHARE + [word[0].isupper() for word in spelt], 1)
        lone = np.array([len(word) == 1 and bool(UNSPACED.match(word)) for word in spelt], bool)
        return _NOT_A_NOUN * (1 - nouns) * shares.any() + _LONE_CHARACTER * lone

    def _write(self, scores: NameScores, choice: Choice) -> str:
        """Noun phrases are joined by "and". Anything else reads better as a list."""
        phrases = scores.phrases
        parts = [phrases.write(phrase, self.words) for phrase in choice.phrases]
        heads = np.searchsorted(phrases.terms, [phrases.stems[phrase][-1] for phrase in choice.phrases])
        comma = _COMMAS.get(self.language, ", ")
        last = _ANDS.get(self.language, comma)
        if (scores.flaws[heads] > _NOT_A_NOUN / 2).any() or any(last in part for part in parts):
            last = comma
        return last.join(filter(None, [comma.join(parts[:-1]), *parts[-1:]]))


def _sharpened(scores: NameScores, choice: Choice, taken: set[frozenset[int]]) -> Choice:
    """A fuller name for a vague word: "declined", or "card" beside "new card"."""
    if len(choice.stems) != 1:
        return choice
    term = np.searchsorted(scores.phrases.terms, min(choice.stems))
    shared = scores.precisions[term] < 0.5 or any(choice.stems < other for other in taken)
    if not shared and scores.flaws[term] < _NOT_A_NOUN / 2:
        return choice
    fuller = scores.choose(taken, choice.stems)
    return (
        fuller if fuller.phrases and scores.phrases.usage[fuller.phrases[0]].mean() >= _PHRASE_USE else choice
    )


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number after any that would read the same as an earlier one."""
    seen: set[str] = set()
    distinct = []
    for name in names:
        options = (name if copy == 1 else f"{name} ({copy})" for copy in count(1))
        distinct.append(next(option for option in options if option.casefold() not in seen))
        seen.add(distinct[-1].casefold())
    return distinct


def with_given_names(names: Sequence[str], given: Sequence[str]) -> list[str]:
    """Distinct names, in which those that were given for the first groups, unless "", stay as they are."""
    pairs = list(zip_longest(names, given[: len(names)], fillvalue=""))
    order = sorted(range(len(pairs)), key=lambda at: not pairs[at][1])
    distinct = dict(zip(order, distinct_names([pairs[at][1] or pairs[at][0] for at in order]), strict=True))
    return [distinct[at] for at in range(len(pairs))]
