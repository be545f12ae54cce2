"""The stages of `cluster` that learn the groups from a sample and assign every document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gemsift.clustering.groups import Graph, Partition
from gemsift.clustering.levels import find_subgroups
from gemsift.clustering.view_weights import weigh_views
from gemsift.compute.arrays import Floats, Ints
from gemsift.errors import InputError
from gemsift.features.corpus import Corpus
from gemsift.features.documents import Documents, Preparation, learn_preparation
from gemsift.features.space import Features, Space, learn_space
from gemsift.jobs.request import Progress, Settings
from gemsift.language.answers import REASONS
from gemsift.results.model import BLOCK_DOCUMENTS, Sorter, Verdicts


@dataclass(frozen=True, eq=False)
class Fit:
    """The groups of a corpus.

    Attributes:
        sample: The corpus's first documents, and `vectors` theirs.
        learned: Those of them that were learned from, in the order of `partition`.
        verdicts: On every document of the corpus.
    """

    sorter: Sorter
    sample: Documents
    vectors: Floats
    learned: Ints
    partition: Partition
    verdicts: Verdicts


@dataclass(frozen=True, eq=False)
class Represented:
    """A corpus whose sample has been placed in a space. `learned` is as in `Fit`."""

    corpus: Corpus
    preparation: Preparation
    space: Space
    sample: Documents
    features: Features
    learned: Ints

    def graph(self, most: int | None = None) -> Graph:
        rows = self.learned[:most]
        return Graph.of(
            self.features.take(rows), lambda: self.space.vocabulary.counts(self.sample.terms)[rows]
        )


def fit(corpus: Corpus, settings: Settings, progress: Progress, known_names: Sequence[str] = ()) -> Fit:
    represented = represent(corpus, settings, progress, known_names)
    progress("Finding the groups")
    known = corpus.known[represented.learned]
    return sort_by(
        represented,
        represented.graph().partition(settings.k, settings.seed, settings.method, known),
        progress,
    )


def represent(
    corpus: Corpus, settings: Settings, progress: Progress, known_names: Sequence[str] = ()
) -> Represented:
    progress("Counting words")
    block = slice(BLOCK_DOCUMENTS)
    preparation, sample = learn_preparation(
        *corpus.part(block), settings.language, settings.stop_words, settings.stemmer, settings.grammar
    )
    learned = _learnable(sample, settings, corpus.known[block], known_names)

    progress(
        "Representing the documents" + (f" with {settings.views[-1]}" if len(settings.views) > 2 else "")
    )
    weigh = partial(weigh_views, english=preparation.analyzer.languages == ("en",))
    space, features = learn_space(sample, learned, settings.views, weigh, settings.seed)
    return Represented(corpus, preparation, space, sample, features, learned)


def sort_by(represented: Represented, partition: Partition, progress: Progress) -> Fit:
    """Make a sorter that repeats the partition, and give every document its verdict."""
    corpus, features, learned = represented.corpus, represented.features, represented.learned
    pinned = np.flatnonzero(partition.labels != partition.rule.scores(features).argmax(axis=1)[learned])
    pinned = pinned[np.argsort(corpus.hashes[learned[pinned]], kind="stable")]
    sorter = Sorter(
        represented.preparation,
        represented.space,
        partition.rule,
        find_subgroups(features.vectors[learned], partition),
        corpus.hashes[learned[pinned]],
        partition.labels[pinned],
    )
    if len(corpus.texts) > BLOCK_DOCUMENTS:
        progress(f"Assigning {len(corpus.texts):,} distinct documents")
    first = sorter.judge(features, represented.sample.reasons, corpus, slice(BLOCK_DOCUMENTS))
    verdicts = Verdicts.join([first, *sorter.sort(corpus, BLOCK_DOCUMENTS)])
    return Fit(sorter, represented.sample, features.vectors, learned, partition, verdicts)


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
