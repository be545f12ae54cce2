"""Which of a group's phrases make its best name.

A good name means what the group means and not what its nearest rivals mean, is used by many of its
documents and few others, and is short. One phrase does for a narrow group; a broad one takes up to three.
"""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, unit_rows
from gemsift.describe.phrases import Phrases

_MOST_PHRASES, _MOST_TERMS = 3, 5
# A name scores its cosine with the group's centre, less this much of its cosine with the nearest other's,
_RIVAL_WEIGHT = 0.3
# plus these times the root of the share of the group that uses it, and the precision of its terms.
_USE_WEIGHT, _PRECISION_WEIGHT = 0.35, 0.2
# A phrase of several words says more than they do apart, once this share of the group uses it.
_PHRASE_BONUS, _WIDE_USE = 0.22, 0.3
# What a further phrase must add; less while the name is used by under this share of the group.
_PHRASE_COST, _ENOUGH_USE = 0.09, 0.55


@dataclass(frozen=True)
class Choice:
    """Some of a group's phrases, in order, and the stems in them."""

    phrases: tuple[int, ...] = ()
    stems: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class NameScores:
    """Scores the names that one group's phrases can make.

    Attributes:
        vectors: (terms, dimensions) each of `phrases.terms` in the space of the documents.
        precisions: (terms,) the share of a term's documents that are this group's.
        flaws: (terms,) what a term loses when it stands alone.
        rivals: (other groups, dimensions) their centres.
    """

    phrases: Phrases
    vectors: Floats
    precisions: Floats
    flaws: Floats
    centre: Floats
    rivals: Floats

    def choose(self, taken: set[frozenset[int]], holding: frozenset[int] = frozenset()) -> Choice:
        """Add phrases greedily while each pays its cost. The first holds the stems in `holding`.

        The name's stems are not in `taken`, and are added to it.
        """
        choice, score, merits = Choice(), -np.inf, self._merits()
        while len(choice.phrases) < _MOST_PHRASES:
            chosen = list(choice.phrases)
            options = [choice.stems.union(more) for more in self.phrases.stems]
            allowed = [
                len(stems) == len(choice.stems) + len(more) <= _MOST_TERMS
                and holding <= stems
                and stems not in taken
                for stems, more in zip(options, self.phrases.stems, strict=True)
            ]
            if not any(allowed):
                break
            use = self.phrases.usage[chosen].max(axis=0, initial=0)
            scores = self._meanings(chosen) + (merits + merits[chosen].sum()) / (len(chosen) + 1)
            scores += _USE_WEIGHT * np.sqrt(np.maximum(self.phrases.usage, use).mean(axis=1))
            best = int(np.where(allowed, scores, -np.inf).argmax())
            if scores[best] < score + _PHRASE_COST * min(float(use.mean()) / _ENOUGH_USE, 1):
                break
            choice, score = Choice((*chosen, best), options[best]), scores[best]
        taken.add(choice.stems)
        return choice

    def _meanings(self, chosen: list[int]) -> Floats:
        """How well the chosen phrases, with each other one added, point to this group and to no other."""
        spelling = self.phrases.spelling
        directions = unit_rows((spelling + spelling[chosen].sum(axis=0)) @ self.vectors)
        return directions @ self.centre - _RIVAL_WEIGHT * (directions @ self.rivals.T).max(axis=1, initial=0)

    def _merits(self) -> Floats:
        """Each phrase's own worth. Its terms narrow each other down, which separate phrases do not."""
        spelling = self.phrases.spelling
        lengths = spelling.sum(axis=1)
        bonuses = (
            _PHRASE_BONUS * np.sqrt(lengths - 1) * np.minimum(self.phrases.usage.mean(axis=1) / _WIDE_USE, 1)
        )
        precisions = 1 - np.exp(spelling @ np.log(1.001 - self.precisions))
        return np.where(lengths > 1, bonuses, -(spelling @ self.flaws)) + _PRECISION_WEIGHT * precisions
