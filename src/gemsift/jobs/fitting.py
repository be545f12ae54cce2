"""The stages of `cluster` that learn the groups from a sample and assign every document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gemsift.clustering.groups import Graph, Partition
from gemsift.clustering.levels import Subgroups, find_subgroups
from gemsift.clustering.view_weights import weigh_views
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.errors import InputError
from gemsift.features.corpus import Corpus, Wholes
from gemsift.features.documents import Documents, Preparation, learn_preparation
from gemsift.features.keywords import Keywords
from gemsift.features.space import Features, Space, learn_space, preload_views
from gemsift.jobs.request import Progress, Settings
from gemsift.language.answers import REASONS
from gemsift.results.model import BLOCK_DOCUMENTS, Block, Settle, Sorter, Verdicts

# A sentence is mostly about something else if its cosine with its theme's centre is below this, and below
# this share of the usual one.
_LOOSE_BELOW, _LOOSE_SHARE = 0.25, 0.65
# As many records as boilerplate and the subject are looked for in.
_WHOLES = 3000


@dataclass(frozen=True, eq=False)
class Fit:
    """The groups of a corpus.

    Attributes:
        sample: The corpus's first documents, and `vectors` theirs.
        learned: Those of them that were learned from, in the order of `partition`.
        verdicts: On the corpus's documents.
    """

    sorter: Sorter
    sample: Documents
    vectors: Floats
    learned: Ints
    partition: Partition
    verdicts: Verdicts

    def shown(self, count: int) -> Fit:
        """Without the documents that have no theme, and those of the labels from `count` on."""
        labels, whole = self.verdicts.labels, self.partition
        labels = np.where(labels < count, labels, -1)
        kept = np.flatnonzero(labels[self.learned] >= 0)
        if len(kept) == len(self.learned):
            return self
        parts = {name: getattr(whole, name)[kept] for name in ("labels", "vectors", "averaged")}
        partition = replace(whole, **parts, stability=whole.stability[:count])
        return replace(
            self,
            learned=self.learned[kept],
            partition=partition,
            verdicts=replace(self.verdicts, labels=labels),
        )


@dataclass(frozen=True, eq=False)
class Represented:
    """A corpus whose sample has been placed in a space. `learned` is as in `Fit`."""

    corpus: Corpus
    preparation: Preparation
    space: Space
    sample: Documents
    features: Features
    learned: Ints
    wholes: Wholes | None

    def graph(self, most: int | None = None) -> Graph:
        rows = self.learned[:most]
        holders = None if self.wholes is None else self.wholes.holders(self.corpus)[rows]
        return Graph.of(
            self.features.take(rows), lambda: self.space.vocabulary.counts(self.sample.terms)[rows], holders
        )


def fit(
    corpus: Corpus,
    settings: Settings,
    progress: Progress,
    known_names: Sequence[str] = (),
    wholes: Wholes | None = None,
) -> Fit:
    represented = represent(corpus, settings, progress, known_names, wholes)
    progress("Finding the groups")
    known = corpus.known[represented.learned]
    return sort_by(
        represented,
        represented.graph().partition(settings.k, settings.seed, settings.method, known),
        progress,
    )


def represent(
    corpus: Corpus,
    settings: Settings,
    progress: Progress,
    known_names: Sequence[str] = (),
    wholes: Wholes | None = None,
    needed: Flags | None = None,
) -> Represented:
    """The corpus holds sentences if it has `wholes`. Every `needed` document is learned from."""
    progress("Counting words")
    preload_views(settings.views)
    block = slice(BLOCK_DOCUMENTS)
    records = None if wholes is None else wholes.texts[:_WHOLES]
    preparation, sample = learn_preparation(*corpus.part(block), settings.wording, records)
    learned = _learnable(sample, settings, corpus.known[block], known_names)
    if needed is not None:
        learned = np.append(learned, np.setdiff1d(np.flatnonzero(needed[block]), learned))

    progress(
        "Representing the documents" + (f" with {settings.views[-1]}" if len(settings.views) > 2 else "")
    )
    weigh = partial(weigh_views, english=preparation.analyzer.languages == ("en",))
    space, features = learn_space(sample, learned, settings.views, weigh, settings.seed)
    return Represented(corpus, preparation, space, sample, features, learned, wholes)


def sort_by(
    represented: Represented,
    partition: Partition,
    progress: Progress,
    keywords: Keywords | None = None,
    settle: Settle | None = None,
    discarded: int = 0,
    most: int | None = None,
) -> Fit:
    """Make a sorter that repeats the partition, or what `settle` wants, and give every document its verdict.

    So many of the last labels are `discarded`, and need no subgroups. With `most`, only so many of the
    first documents are judged.
    """
    corpus, features, learned = represented.corpus, represented.features, represented.learned
    loose_below = -1.0
    if represented.wholes is not None:
        usual = np.median(partition.rule.cosines(features.vectors[learned], partition.labels))
        loose_below = round(min(_LOOSE_BELOW, _LOOSE_SHARE * float(usual)), 4)
    sorter = Sorter(
        represented.preparation,
        represented.space,
        partition.rule,
        Subgroups(features.vectors[:0], learned[:0]),
        corpus.hashes[:0],
        learned[:0],
        keywords or Keywords(),
        loose_below,
    )
    sample, rest = np.split(np.arange(len(corpus.texts))[:most], [len(features.vectors)])
    scores = sorter.scores(represented.sample, features)
    unpinned = sorter.unpinned(scores, represented.sample, features)
    wanted = (
        settle.of(sample)(unpinned, scores) if settle else as_partitioned(learned, partition.labels, unpinned)
    )
    settled, count = replace(partition, labels=wanted[learned]), len(partition.stability) - discarded
    sorter = replace(sorter, subgroups=find_subgroups(features.vectors[learned], settled, count))
    block = Block((), None, corpus.hashes[sample], corpus.known[sample], lambda *_: wanted)
    first, overruled = sorter.judge(block, represented.sample, features)
    if len(rest):
        progress(f"Assigning {len(corpus.texts):,} distinct documents")
    others, flags = sorter.sort_some(corpus, rest, settle)
    hashes, labels = (
        corpus.hashes[:most][np.append(overruled, flags)],
        [wanted[overruled], others.labels[flags]],
    )
    sorter, verdicts = _pinned(sorter, hashes, np.concatenate(labels)), Verdicts.join([first, others])
    return Fit(sorter, represented.sample, features.vectors, learned, partition, verdicts)


def as_partitioned(learned: Ints, labels: Ints, unpinned: Ints) -> Ints:
    """Documents that were learned from keep their labels. Loose ones stay so, unless all a group's are."""
    wanted, firm = unpinned.copy(), unpinned[learned] >= 0
    firm |= ~np.isin(labels, labels[firm])
    wanted[learned] = np.where(firm, labels, -1)
    return wanted


def _pinned(sorter: Sorter, hashes: Ints, labels: Ints) -> Sorter:
    order = np.argsort(hashes, kind="stable")
    return replace(sorter, pinned_hashes=hashes[order], pinned_labels=labels[order])


def _learnable(sample: Documents, settings: Settings, known: Ints, known_names: Sequence[str]) -> Ints:
    """The documents to learn from. Near copies are left out, unless their group is known or k needs them."""
    usable = np.flatnonzero(sample.reasons == 0)
    if not len(usable):
        why = " or ".join(str(REASONS[code]) for code in np.unique(sample.reasons)) or "could not be read"
        raise InputError(
            f"There is no document to group: every record is unusable ({why}). "
            "Check the text column, or name it with --text."
        )
    if (settings.k or 0) > len(usable):
        raise InputError(
            f"-k {settings.k} asks for more groups than there are distinct usable documents "
            f"({len(usable):,}). Ask for {len(usable):,} or fewer, or leave -k out."
        )
    if len(lacking := np.setdiff1d(np.arange(len(known_names)), known[usable])):
        raise InputError(
            f'--prior: no row of the group "{known_names[lacking[0]]}" has usable text. '
            "Give that group a row with text, or empty its cells."
        )
    learned = sample.representatives(settings.seed)
    learned = np.append(learned, np.setdiff1d(usable[known[usable] >= 0], learned))
    return learned if len(learned) >= (settings.k or 0) else usable
