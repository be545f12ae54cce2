"""What marks each class, and what led to each prediction."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from gemsift.classification.cells import CellCoding, quantities
from gemsift.classification.learners import Lesson, Linear
from gemsift.classification.lexicon import Lexicon
from gemsift.classification.predictor import Predictor
from gemsift.classification.views import CELL_VIEWS, LEVELS, NUMBERS, TERMS, Reader, Tallies
from gemsift.compute.arrays import Floats, Ints
from gemsift.language.lexicons import lexicon as language

TERM, COLUMN, OTHER = "term", "column", "other"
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


def evidence(predictor: Predictor, tallies: Tallies) -> pl.DataFrame:
    """What each feature adds to the log odds of each row's class against the runner-up.

    The columns are `place`, `label`, `rival`, `kind`, `feature` and `weight`. A table column's weight is
    what would be lost if its cell were empty.
    """
    rows = np.flatnonzero(~tallies.silent)
    views = predictor.weighing.views(tallies, rows, predictor.rule.weights)
    labels, rivals = np.argsort(-predictor.rule.scores(views), axis=1, kind="stable")[:, :2].T
    everyone = np.arange(len(rows))

    def part(places: Ints, kind: str, features: list[str], weights: Floats) -> pl.DataFrame:
        numbers = {"place": rows[places], "label": labels[places], "rival": rivals[places]}
        return pl.DataFrame(numbers).with_columns(
            kind=pl.lit(kind), feature=pl.Series(features, dtype=pl.String), weight=weights.astype(np.float64)
        )

    def lead(chosen: list[str], own: dict[str, Floats]) -> Floats:
        rule = Linear(
            {view: predictor.rule.weights[view] for view in chosen}, np.zeros(len(predictor.priors))
        )
        scores = rule.scores(own)
        return scores[everyone, labels] - scores[everyone, rivals]

    biases = predictor.rule.biases
    parts = [part(everyone, OTHER, ["(base rate)"] * len(rows), biases[labels] - biases[rivals])]
    if (lexicon := predictor.reader.lexicon) is not None and TERMS in views:
        entries, weights = views[TERMS].tocoo(), predictor.rule.weights[TERMS]
        places, columns = entries.row, entries.col
        leads = entries.data * (weights[columns, labels[places]] - weights[columns, rivals[places]])
        named = columns < lexicon.bounds[2]
        used, which = np.unique(columns[named], return_inverse=True)
        names = np.array([" ".join(lexicon.words(column)) for column in used.tolist()], object)
        parts.append(part(places[named], TERM, names[which].tolist(), leads[named]))
        letters = np.bincount(places[~named], leads[~named], len(rows))
        parts.append(part(everyone, OTHER, ["(runs of letters)"] * len(rows), letters))
    if encoded := list(predictor.weighing.means):
        parts.append(part(everyone, OTHER, ["(encoder)"] * len(rows), lead(encoded, views)))
    if tabular := [view for view in CELL_VIEWS if view in views]:
        whole = lead(tabular, views)
        for at, field in enumerate(predictor.reader.fields):
            cells = np.where(np.arange(tallies.cells.shape[1]) == at, np.nan, tallies.cells)
            without = predictor.weighing.views(replace(tallies, cells=cells), rows, tabular)
            parts.append(part(everyone, COLUMN, [field.name] * len(rows), whole - lead(tabular, without)))
    return pl.concat(parts).filter(pl.col("weight") != 0).sort("place", -pl.col("weight"), "feature")
