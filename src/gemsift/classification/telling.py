"""The terms and cells that set each class apart."""

from collections.abc import Iterator

import numpy as np

from gemsift.classification.cells import CellCoding, quantities
from gemsift.classification.learners import Lesson
from gemsift.classification.lexicon import Lexicon
from gemsift.classification.views import LEVELS, NUMBERS, Reader
from gemsift.compute.arrays import Floats
from gemsift.language.lexicons import lexicon as language

_TERMS, _TRAITS = 10, 5
# A number marks a class whose mean is this many deviations from the others', and a level one that has it
# this much more often.
_CLEAR_GAP, _CLEAR_SHARE = 0.3, 0.1


def telling_features(reader: Reader, lesson: Lesson) -> list[tuple[str, ...]]:
    """For each class, the cells and then the terms that set it apart. `reader` holds only the selected."""
    classes: list[list[str]] = [[] for _ in range(lesson.classes)]
    if lesson.weighing.cells is not None:
        for own, traits in zip(classes, _traits(lesson.weighing.cells, lesson), strict=True):
            own.extend(traits)
    if reader.lexicon is not None and reader.analyzer is not None:
        common = {word for code in reader.analyzer.languages for word in language(code).function_words}
        for own, terms in zip(classes, _terms(reader.lexicon, lesson.spoken(), common), strict=True):
            own.extend(terms)
    return [tuple(own) for own in classes]


def _terms(lexicon: Lexicon, sums: Floats, common: set[str]) -> Iterator[list[str]]:
    """By each term's part in the divergence of the class's wording from the others'."""
    uses, total = sums.sum(axis=0), sums.sum()
    for own in sums:
        held = np.flatnonzero(own)
        shares, elsewhere = own[held] / own.sum(), (uses[held] - own[held] + 1) / (total - own.sum() + 1)
        ratios = shares / elsewhere
        # A small class's words are all rare elsewhere, so the smoothing must not rule them out.
        scores = np.where((ratios > 1) | (own[held] == uses[held]), shares * np.log1p(ratios), 0)
        scores *= np.log1p(ratios)
        best = np.argsort(-scores, kind="stable")[: 6 * _TERMS]
        found = (lexicon.words(column) for column in held[best[scores[best] > 0]].tolist())
        yield [" ".join(words) for words in found if words[-1] not in common and not _padded(words, common)][
            :_TERMS
        ]


def _padded(words: list[str], common: set[str]) -> bool:
    """ "The card" says no more than "card", but "not working" does."""
    return words[0] in common and words[0] not in ("not", "no")


def _traits(coding: CellCoding, lesson: Lesson) -> Iterator[list[str]]:
    numbers = [field.name for field, own in zip(coding.fields, quantities(coding.fields), strict=True) if own]
    names = [
        *(f"high {name}" for name in numbers),
        *(f"low {name}" for name in numbers),
        *coding.level_names(),
    ]
    sizes = np.maximum(lesson.sizes, 1)[:, None]

    def gaps(sums: Floats) -> Floats:
        return sums / sizes - (sums.sum(axis=0) - sums) / np.maximum(sizes.sum() - sizes, 1)

    apart = gaps(lesson.sums(NUMBERS)) / _CLEAR_GAP
    for own in np.hstack([apart, -apart, gaps(lesson.sums(LEVELS)) / _CLEAR_SHARE]):
        yield [names[at] for at in np.argsort(-own, kind="stable")[:_TRAITS] if own[at] >= 1]
