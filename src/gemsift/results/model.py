"""A fitted clustering: all that is needed to give any document its group."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from gemsift.clustering.levels import Subgroups
from gemsift.clustering.rule import Rule
from gemsift.compute.arrays import Flags, Floats, Ints, places_in
from gemsift.compute.blocks import map_items
from gemsift.compute.progress import Meter
from gemsift.compute.remote import map_threaded
from gemsift.compute.spool import trim_heap
from gemsift.features.corpus import Corpus
from gemsift.features.documents import Documents, Preparation
from gemsift.features.keywords import Keywords
from gemsift.features.space import Features, Space
from gemsift.language.answers import NO_THEME
from gemsift.reading.fields import Field
from gemsift.reading.guide import Guide

#: Distinct documents that are learned from.
BLOCK_DOCUMENTS = 20_000


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each document's group and subgroup labels or -1, its confidence, and its reason for having none.

    Attributes:
        fits: How typical each is of its group: its cosine with the centre, or a row's log density.
    """

    labels: Ints
    sublabels: Ints
    confidences: Floats
    reasons: Ints
    fits: Floats = field(default_factory=lambda: np.zeros(0))

    def take(self, places: Ints) -> Verdicts:
        """Those of these documents. The place -1 gets no group."""

        def taken(own: tuple[Any, int]) -> Any:
            values, blank = own
            return np.append(values, blank).take(places) if len(values) else np.full(len(places), blank)

        return Verdicts(*map_items(taken, zip(vars(self).values(), (-1, -1, 0, 0, 0), strict=True)))

    @staticmethod
    def join(parts: Iterable[Verdicts]) -> Verdicts:
        rows = (vars(part).values() for part in parts)
        return Verdicts(*map(np.concatenate, zip([np.zeros(0, np.int64)] * 5, *rows, strict=True)))


class Settle(Protocol):
    """Overrules the rule."""

    def __call__(self, unpinned: Ints, scores: Floats) -> Ints:
        """The labels that are wanted, from the rule's labels and scores."""

    def of(self, documents: Ints) -> Settle:
        """The same for only these documents of the corpus."""


@dataclass(frozen=True, eq=False)
class Block:
    """All that is needed to judge some of a corpus's documents, wherever that is done."""

    texts: Sequence[str]
    vectors: Floats | None
    hashes: Ints
    known: Ints
    settle: Callable[[Ints, Floats], Ints] | None

    @staticmethod
    def of(corpus: Corpus, documents: Ints, settle: Settle | None) -> Block:
        own = settle and settle.of(documents)
        texts = corpus.texts.detached(documents)
        vectors = None if corpus.vectors is None else corpus.vectors[documents]
        return Block(texts, vectors, corpus.hashes[documents], corpus.known[documents], own)


@dataclass(frozen=True, eq=False)
class Sorter:
    """Gives documents their labels, each on its own.

    Attributes:
        pinned_hashes: Sorted hashes of the documents whose fitted label is not the rule's.
        pinned_labels: Their labels, or -1 for a sentence with no theme.
        loose_below: A sentence with a lower cosine to its theme's centre, unless pinned, has no theme.
    """

    preparation: Preparation
    space: Space
    rule: Rule
    subgroups: Subgroups
    pinned_hashes: Ints
    pinned_labels: Ints
    keywords: Keywords = field(default_factory=Keywords)
    loose_below: float = -1.0

    def sort(self, corpus: Corpus) -> Verdicts:
        return self.sort_some(corpus, np.arange(len(corpus.texts)))[0]

    def sort_some(
        self, corpus: Corpus, documents: Ints, settle: Settle | None = None
    ) -> tuple[Verdicts, Flags]:
        """As `judge`, for rising documents, a block at a time: on threads, or on a cluster's workers."""
        blocks, meter = corpus.blocks(documents), Meter("Assigning", len(documents))
        if len(blocks) > 1:
            trim_heap()
        parts = (Block.of(corpus, own, settle) for own in blocks)
        verdicts, overruled = [], [np.zeros(0, bool)]
        for found, flags in map_threaded(_judge, parts, self) if blocks else ():
            verdicts.append(found)
            overruled.append(flags)
            meter.advance(len(flags))
        if len(blocks) > 1:
            trim_heap()
        places = np.empty(len(corpus.texts), np.int64)
        places[np.concatenate([documents[:0], *blocks])] = np.arange(len(documents))
        order = places[documents]
        return Verdicts.join(verdicts).take(order), np.concatenate(overruled)[order]

    def scores(self, documents: Documents, features: Features) -> Floats:
        """(documents, labels) by the rule and the keywords."""
        scores = self.rule.scores(features)
        if self.keywords.phrases:
            scores += self.keywords.scores(documents.worded, self.preparation.analyzer, scores.shape[1])
        return scores

    def unpinned(self, scores: Floats, documents: Documents, features: Features) -> Ints:
        """Each document's best label, or -1 if it is unusable or loose."""
        labels = scores.argmax(axis=1)
        loose = self.loose_below > -1 and self.rule.cosines(features.vectors, labels) < self.loose_below
        return np.where((documents.reasons > 0) | loose, -1, labels)

    def judge(self, block: Block, documents: Documents, features: Features) -> tuple[Verdicts, Flags]:
        """The verdicts on a block's documents, and which of them the block's `settle` overruled."""
        scores = self.scores(documents, features)
        unpinned = self.unpinned(scores, documents, features)
        labels = np.array(block.settle(unpinned, scores) if block.settle else unpinned)
        overruled, pins = labels != unpinned, places_in(self.pinned_hashes, block.hashes)
        labels[pins >= 0] = self.pinned_labels[pins[pins >= 0]]
        confidences = self.rule.chances(scores)[np.arange(len(labels)), labels]
        given = (block.known >= 0) & (documents.reasons == 0)
        labels[given], confidences[given] = block.known[given], 1
        reasons = np.where(documents.reasons > 0, documents.reasons, NO_THEME) * (labels < 0)
        sublabels, fits = (
            self.subgroups.assign(features.vectors, labels),
            self.rule.cosines(features.vectors, labels),
        )
        return Verdicts(labels, sublabels, confidences, reasons, fits), overruled


def _judge(sorter: Sorter, block: Block) -> tuple[Verdicts, Flags]:
    documents = sorter.preparation.prepare(block.texts[:], block.vectors)
    return sorter.judge(block, documents, sorter.space.features(documents))


@dataclass(frozen=True, eq=False)
class Memory:
    """What a later run needs to follow a guide to this model, and to say what has changed.

    Attributes:
        guide: As it was written. Its first groups are the labels', in order; any others had no records.
        row_hashes: (records,) of what each record of the file was grouped by.
        sizes: (labels,) their records.
        low_fits: Nearly all the records fitted their groups better than the first, and most than the second.
    """

    guide: Guide = field(default_factory=Guide)
    row_hashes: Ints = field(default_factory=lambda: np.zeros(0, np.uint64))
    sizes: tuple[int, ...] = ()
    low_fits: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Codebook:
    """What a reader is told for each label. Numbers count from 1.

    Attributes:
        numbers: (labels,) each label's group number, or 0 for a discarded group.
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
    memory: Memory = field(default_factory=Memory)

    def groups_of(self, labels: Ints) -> Ints:
        """Each label's group from 0, or -1."""
        return (np.append(self.numbers, 0) - 1)[labels]
