"""Fit a corpus that is larger than its sample, without losing the groups that are too rare to show in it."""

from dataclasses import replace

import numpy as np

from gemsift.clustering.centroids import keep_groups
from gemsift.clustering.groups import Partition
from gemsift.clustering.islands import find_islands
from gemsift.clustering.methods import GRAPH
from gemsift.clustering.rule import learn_rule
from gemsift.compute.arrays import Floats, Ints, first_few
from gemsift.features.corpus import Corpus
from gemsift.jobs.fitting import Fit, represent, sort_by
from gemsift.jobs.request import Progress, Settings
from gemsift.results.model import BLOCK_DOCUMENTS, Verdicts

# Documents that are tried against the first groups: a group of one in a thousand has a hundred among them.
_SCOUTS = 100_000
# The share of those, the worst fitting, that rare groups are looked for in.
_MISFITS = 0.05
# Of each rare group, so many join the sample.
_JOINING = 100


def may_hide_groups(corpus: Corpus, settings: Settings) -> bool:
    """A number of groups or a method that the user chose is left to give its own answer."""
    return len(corpus.texts) > BLOCK_DOCUMENTS and settings.k is None and settings.method == GRAPH


def fit_with_rare_groups(corpus: Corpus, settings: Settings, progress: Progress) -> tuple[Corpus, Fit]:
    """The corpus comes back in another order if any is found, so that the sample holds them."""
    scouted = _scout(corpus, settings, progress)
    rare, stability = _find_rare(corpus, scouted, settings.seed)
    if not len(stability):
        progress(f"Assigning {len(corpus.texts):,} distinct documents")
        rest = scouted.sorter.sort_some(corpus, np.arange(len(scouted.verdicts.labels), len(corpus.texts)))[0]
        return corpus, replace(scouted, verdicts=Verdicts.join([scouted.verdicts, rest]))
    labels = np.where(rare < 0, scouted.verdicts.labels, rare + len(scouted.partition.stability))
    stability = np.append(scouted.partition.stability, stability)
    # One of each first group leads too, so that none is pushed out of the sample.
    leaders = np.zeros(len(corpus.texts), bool)
    leaders[: len(labels)] = first_few(rare, _JOINING) | first_few(labels, 1)
    del scouted
    corpus, order = corpus.led_by(leaders)
    sample = order[:BLOCK_DOCUMENTS]
    return corpus, _refit(corpus, settings, labels[sample], int(leaders.sum()), stability, progress)


def _scout(corpus: Corpus, settings: Settings, progress: Progress) -> Fit:
    represented = represent(corpus, settings, progress)
    progress("Finding the groups")
    partition = represented.graph().partition(None, settings.seed)
    progress("Looking for rare groups")
    return sort_by(represented, partition, lambda stage: None, most=_SCOUTS)


def _find_rare(corpus: Corpus, scouted: Fit, seed: int) -> tuple[Ints, Floats]:
    """Each scout's rare group or -1, and their stabilities."""
    sorter, verdicts = scouted.sorter, scouted.verdicts
    grouped = np.flatnonzero(verdicts.labels >= 0)
    # Rounded, since the last bit of a fit depends on the block that it was worked out in.
    ranked = grouped[np.argsort(verdicts.fits[grouped].round(3), kind="stable")]
    misfits = np.sort(ranked[: int(_MISFITS * len(ranked)) + 1])
    documents = sorter.preparation.prepare(*corpus.part(misfits))
    distinct, rare = documents.representatives(seed), np.full(len(verdicts.labels), -1)
    vectors = sorter.space.features(documents).vectors[distinct]
    rare[misfits[distinct]], stability = find_islands(vectors, scouted.vectors, len(rare), seed)
    return rare, stability


def _refit(
    corpus: Corpus, settings: Settings, labels: Ints, leaders: int, stability: Floats, progress: Progress
) -> Fit:
    """Learn the words and the rule again from the new sample. Its first documents keep their `labels`."""
    progress("Adding the rare groups")
    leading = np.arange(len(labels)) < leaders
    represented = represent(corpus, settings, lambda stage: None, needed=leading)
    graph, learned = represented.graph(), represented.learned
    start = labels[learned].clip(0)
    rule, fitted = learn_rule(graph.features, start, graph.links, np.where(leading[learned], start, -1))
    averaged = graph.averaged(np.arange(len(learned)))
    ruled = keep_groups(rule.scores(graph.features).argmax(axis=1), fitted, len(stability))
    partition = Partition(rule, ruled, stability, graph.vectors, averaged, graph.neighbours)
    return sort_by(represented, partition, progress)
