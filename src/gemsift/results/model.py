"""A fitted clustering: all that is needed to give any document its group."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.levels import Subgroups
from gemsift.clustering.rule import Rule
from gemsift.compute.arrays import Floats, Ints, places_in
from gemsift.features.corpus import Corpus
from gemsift.features.documents import Preparation
from gemsift.features.space import Features, Space
from gemsift.reading.fields import Field

#: Distinct documents that are learned from, and that are then assigned at a time.
BLOCK_DOCUMENTS = 20_000


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each document's group and subgroup labels or -1, its confidence, and its reason for having none."""

    labels: Ints
    sublabels: Ints
    confidences: Floats
    reasons: Ints

    @staticmethod
    def join(parts: Iterable["Verdicts"]) -> "Verdicts":
        rows = ((part.labels, part.sublabels, part.confidences, part.reasons) for part in parts)
        columns = zip([np.zeros(0, np.int64)] * 4, *rows, strict=True)
        return Verdicts(*map(np.concatenate, columns))


@dataclass(frozen=True, eq=False)
class Sorter:
    """Gives documents their labels, each on its own.

    Attributes:
        pinned_hashes: Sorted hashes of the documents whose fitted label is not the rule's.
        pinned_labels: Their labels.
    """

    preparation: Preparation
    space: Space
    rule: Rule
    subgroups: Subgroups
    pinned_hashes: Ints
    pinned_labels: Ints

    def sort(self, corpus: Corpus, start: int = 0) -> list[Verdicts]:
        """The verdicts on the documents from `start` on, a block at a time."""
        verdicts = []
        for first in range(start, len(corpus.texts), BLOCK_DOCUMENTS):
            block = slice(first, first + BLOCK_DOCUMENTS)
            documents = self.preparation.prepare(*corpus.part(block))
            verdicts.append(self.judge(self.space.features(documents), documents.reasons, corpus, block))
        return verdicts

    def judge(self, features: Features, reasons: Ints, corpus: Corpus, block: slice) -> Verdicts:
        labels, probabilities = self.rule.judge(features)
        pins = places_in(self.pinned_hashes, corpus.hashes[block])
        labels[pins >= 0] = self.pinned_labels[pins[pins >= 0]]
        confidences = probabilities[np.arange(len(labels)), labels]
        given = corpus.known[block] >= 0
        labels[given], confidences[given] = corpus.known[block][given], 1
        labels[reasons > 0] = -1
        return Verdicts(labels, self.subgroups.assign(features.vectors, labels), confidences, reasons)


@dataclass(frozen=True, eq=False)
class Codebook:
    """What a reader is told for each label. Numbers count from 1.

    Attributes:
        numbers: (labels,) each label's group number.
        subnumbers: (sublabels,) each sublabel's number within its group.
        names: In group order.
        families: In group order; None where there are no families.
        text_columns: The columns that held the text.
        prior: The column of known groups, if there was one. Its levels are the first labels.
    """

    numbers: Ints
    subnumbers: Ints
    names: tuple[str, ...]
    families: tuple[int | None, ...]
    text_columns: tuple[str, ...]
    prior: Field | None
