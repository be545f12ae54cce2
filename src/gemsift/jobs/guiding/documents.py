"""Group documents as a guide asks."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.clustering.groups import Graph
from gemsift.clustering.guided import Steering, divide, steer
from gemsift.compute.arrays import Flags, Floats, Ints, first_few, highest_of
from gemsift.errors import InputError
from gemsift.features.corpus import Corpus, Wholes
from gemsift.features.keywords import KEYWORD_SCORE, Keywords, find_phrases
from gemsift.features.units import Units
from gemsift.jobs.fitting import Fit, Represented, as_partitioned, represent, sort_by
from gemsift.jobs.guiding.following import Earlier, Following, absent, read_wishes
from gemsift.jobs.guiding.plan import Plan, compact_labels, wanted_count
from gemsift.jobs.guiding.rows import Wishes
from gemsift.jobs.guiding.strangers import find_unfit
from gemsift.jobs.request import Progress, Request
from gemsift.language.answers import NO_THEME
from gemsift.reading.wording import excerpt
from gemsift.results.model import BLOCK_DOCUMENTS, Sorter, Verdicts

# A group that has nothing but its name starts from so many documents, if their cosine with it reaches this.
_NEAREST, _LEAST_COSINE = 10, 0.35


@dataclass(frozen=True, eq=False)
class _Asked:
    """For each document: a label of the plan or -1 in the first three, and the guide's model's verdict."""

    start: Ints
    examples: Ints
    fixed: Ints
    sublabels: Ints
    loose: Flags

    def take(self, documents: Ints | slice) -> _Asked:
        return _Asked(*(values[documents] for values in vars(self).values()))


def follow_documents(
    request: Request,
    units: Units,
    corpus: Corpus,
    hashes: Ints,
    wholes: Wholes | None,
    progress: Progress,
) -> tuple[Corpus, Fit, Following]:
    """The corpus may come back in another order, so that no group misses the sample."""
    assert request.linked is not None
    plan, wishes = read_wishes(request, units, hashes, request.records.readable)
    old = Verdicts.join([]).take(np.full(len(corpus.texts), -1))
    if request.linked.model:
        sorter = request.linked.model[0]
        assert isinstance(sorter, Sorter)
        progress("Applying the guide's model")
        old = sorter.sort(corpus)
    asked, notes = _ask(corpus, units, plan, wishes, old)
    needed = first_few(asked.examples, 1000) | first_few(asked.fixed, 1000) | first_few(asked.start, 1)
    if len(corpus.texts) > BLOCK_DOCUMENTS:
        corpus, order = corpus.led_by(needed | first_few(asked.start))
        asked, needed, old = asked.take(order), needed[order], old.take(order)
    represented = represent(corpus, replace(request.settings, k=None), progress, (), wholes, needed)

    progress("Following the guide")
    graph, keywords = represented.graph(), _keywords(plan)
    steering = _steering(represented, plan, keywords, asked.take(represented.learned), notes)
    settings, count = request.settings, len(plan.entries)
    present = steering.seeds.any(axis=0) | np.isin(np.arange(count), [*steering.start, *steering.fixed])
    if (k := wanted_count(request.linked, plan, settings.k, present)) and k > len(represented.learned):
        raise InputError(
            f"-k {settings.k} asks for more groups than there are distinct documents. Ask for fewer."
        )
    steered = steer(graph, steering, k, settings.seed, settings.method)
    pieces = _pieces(graph, steered, plan, asked.sublabels[represented.learned])
    labels, origins, parts = compact_labels(plan, steered, pieces, notes)
    firsts = np.array([*(np.append(np.flatnonzero(origins == at), -1)[0] for at in range(count)), -1])
    fitted = sort_by(
        represented,
        graph.adopt(labels, settings.seed),
        progress,
        keywords.relabelled(firsts),
        _Settler(
            asked, represented.learned, labels, origins, firsts, np.append(steering.seeds.any(axis=0), True)
        ),
        sum(at >= 0 and plan.entries[at].discard for at in origins),
    )
    earlier = None
    if request.linked.model:
        memory = request.linked.model[1].memory
        new = absent(hashes, memory.row_hashes)
        known = corpus.places[~new[units.owners]]
        unfit = find_unfit(graph, represented.learned, old.fits, memory.low_fits, known)
        earlier = Earlier(old.take(corpus.places).labels, np.append(unfit, False)[corpus.places], hashes, new)
    own = np.append(fitted.verdicts.labels, -1)[corpus.places]
    return corpus, fitted, Following(plan, wishes, earlier, own, origins, parts, (*wishes.notes, *notes))


def _ask(corpus: Corpus, units: Units, plan: Plan, wishes: Wishes, old: Verdicts) -> tuple[_Asked, list[str]]:
    """Equal texts get one group, so of two wishes for one text the later group's holds."""
    fixed, examples = (
        highest_of(corpus.places, own, len(corpus.texts)) for own in (wishes.fixed, wishes.examples)
    )
    overruled = np.flatnonzero((wishes.fixed >= 0) & (wishes.fixed != np.append(fixed, -1)[corpus.places]))
    notes = [
        f"Row {units.place(unit)[0]:,} has the same text as a row that is given to "
        f"{excerpt(plan.entries[fixed[corpus.places[unit]]].name)}, so both are in that group."
        for unit in overruled[:3].tolist()
    ]
    start = plan.inherited[old.labels]
    return _Asked(start, examples, fixed, old.sublabels, old.reasons == NO_THEME), notes


def _keywords(plan: Plan) -> Keywords:
    rows = [(word, at, own.strength) for at, own in enumerate(plan.entries) for word in own.keywords]
    return Keywords(*zip(*rows, strict=True))


def _steering(
    represented: Represented, plan: Plan, keywords: Keywords, asked: _Asked, notes: list[str]
) -> Steering:
    terms, analyzer, learned = (
        represented.sample.worded,
        represented.preparation.analyzer,
        represented.learned,
    )
    count, strengths = len(plan.entries), np.array([entry.strength for entry in plan.entries], np.float32)
    for phrase, label, rows in zip(
        keywords.phrases, keywords.labels, find_phrases(terms, analyzer, keywords.phrases), strict=True
    ):
        if not len(rows):
            notes.append(
                plan.entries[label].said("keywords", f"the keyword {excerpt(phrase)} matches nothing.")
            )
    bias = keywords.scores(terms, analyzer, count)[learned]
    examples = asked.examples[:, None] == np.arange(count)
    bias += KEYWORD_SCORE * strengths * examples
    seeds = (bias > 0) & plan.growing & ((asked.fixed < 0)[:, None] | examples)
    placed = np.isin(np.arange(count), [*asked.start, *asked.fixed])
    for label in np.flatnonzero(plan.growing & ~seeds.any(axis=0) & ~placed & (strengths > 0)).tolist():
        seeds[_like_name(represented, plan.entries[label].name), label] = True
        seeds[asked.fixed >= 0, label] = False
    return Steering(asked.start, asked.fixed, seeds, bias, strengths)


def _like_name(represented: Represented, name: str) -> Ints:
    """The documents, of those that are learned from, that hold a name or else are nearest to it."""
    preparation, learned = represented.preparation, represented.learned
    holders = np.flatnonzero(
        np.isin(learned, find_phrases(represented.sample.worded, preparation.analyzer, [name])[0])
    )
    if len(holders) >= _NEAREST or represented.sample.vectors is not None:
        return holders
    cosines = (
        represented.features.vectors[learned]
        @ represented.space.features(preparation.prepare_terms([name])).vectors[0]
    )
    nearest = np.argsort(-cosines, kind="stable")[: min(_NEAREST, len(learned) // 10 + 1)]
    return np.union1d(holders, nearest[cosines[nearest] >= _LEAST_COSINE])


def _pieces(graph: Graph, steered: Ints, plan: Plan, sublabels: Ints) -> Ints:
    """Each document's part of its group."""
    pieces = np.zeros(len(steered), np.int64)
    for label, entry in enumerate(plan.entries):
        if entry.split and len(rows := np.flatnonzero(steered == label)):
            pieces[rows] = divide(graph, rows, entry.split, sublabels[rows])
    return pieces


@dataclass(frozen=True, eq=False)
class _Settler:
    """Keeps each document in its known group, unless it is moved or the rule gives it to one that is growing.

    Attributes:
        firsts: For each place in the plan, its first label or -1; and `growing` whether it grows. Both
            end with an item for -1.
    """

    asked: _Asked
    learned: Ints
    labels: Ints
    origins: Ints
    firsts: Ints
    growing: Flags

    def of(self, documents: Ints) -> _Settler:
        """They are the whole sample, or lie beyond it."""
        count = len(self.learned) if documents[0] == 0 else 0
        learned, labels = self.learned[:count], self.labels[:count]
        return replace(self, asked=self.asked.take(documents), learned=learned, labels=labels)

    def __call__(self, unpinned: Ints, scores: Floats) -> Ints:
        asked, proposed = self.asked, as_partitioned(self.learned, self.labels, unpinned)
        drawn = (proposed >= 0) & self.growing[self.origins[proposed]]
        home = np.where(asked.fixed >= 0, asked.fixed, np.where(drawn, -1, asked.start))
        # Of the parts of a split group, the best.
        within = np.where(self.origins == home[:, None], scores, -np.inf).argmax(axis=1)
        wanted = np.where(self.firsts[home] >= 0, within, np.where(asked.loose & ~drawn, -1, proposed))
        same = (self.origins[self.labels] == home[self.learned]) & (home[self.learned] >= 0)
        lone = ~np.isin(self.labels, wanted[self.learned][wanted[self.learned] == self.labels])
        wanted[self.learned[same | lone]] = self.labels[same | lone]
        return wanted
