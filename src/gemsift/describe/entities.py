"""Gather documents' facts into a graph, and find the entities that mark each group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from gemsift.compute.arrays import Ints, offsets_of
from gemsift.compute.sparse import count_matrix
from gemsift.describe.terms import top_terms
from gemsift.language.facts import PHRASE, PRONOUN, Facts, Mention
from gemsift.results.entities import Entity, EntityGraph, Relation

type Key = tuple[str, bool]
type _Edge = tuple[Key, Key, str, str]
_ENTITIES_SHOWN = 8


class GraphBuilder:
    """Takes documents one at a time. The graph does not depend on their order."""

    def __init__(self) -> None:
        self._documents = 0
        self._holders: Counter[Key] = Counter()
        self._mentions: defaultdict[Key, Counter[Mention]] = defaultdict(Counter)
        self._counts: Counter[_Edge] = Counter()
        self._sources: dict[_Edge, tuple[int, str, int]] = {}

    def add(self, row: int, document: Iterable[Facts]) -> None:
        """A pronoun names nothing outside its own sentence, so its triples are left out."""
        mentions = set()
        for facts in document:
            mentions.update(facts.names)
            for kind, subject, verb, thing, negated in facts.links:
                if PRONOUN not in (subject.label, thing.label) and subject.key != thing.key:
                    mentions.update((subject, thing))
                    edge = (subject.key, thing.key, kind, f"not {verb}" if negated else verb)
                    source = (len(facts.sentence), facts.sentence, row)
                    self._counts[edge] += 1
                    self._sources[edge] = min(self._sources.get(edge, source), source)
        for mention in mentions:
            self._mentions[mention.key][mention] += 1
        self._holders.update({mention.key for mention in mentions})
        self._documents += 1

    def usual(self, key: Key) -> Mention:
        """A thing's commonest spelling and label. If it was ever taken for an entity, it is one."""
        counts = self._mentions[key]
        return min(counts, key=lambda mention: (mention.label == PHRASE, -counts[mention], mention))

    def graph(self) -> EntityGraph:
        keys = sorted(self._holders, key=lambda key: (-self._holders[key], key))
        places = {key: at for at, key in enumerate(keys)}
        relations = []
        for edge in sorted(self._counts, key=lambda edge: (-self._counts[edge], edge)):
            (source, target, kind, verb), (_, sentence, row) = edge, self._sources[edge]
            relations.append(
                Relation(places[source], places[target], kind, verb, self._counts[edge], row, sentence)
            )
        entities = tuple(Entity(*self.usual(key), self._holders[key]) for key in keys)
        return EntityGraph(entities, tuple(relations), self._documents)


def describe_entities(
    documents: Sequence[Sequence[Facts]], rows: Ints, labels: Ints, count: int
) -> tuple[list[tuple[Entity, ...]], EntityGraph]:
    """Each label's entities, ranked as its terms are, and the graph. Documents labelled -1 take no part."""
    builder, used = GraphBuilder(), np.flatnonzero(labels >= 0)
    for at in used.tolist():
        builder.add(int(rows[at]), documents[at])
    held = [sorted({name.key for facts in documents[at] for name in facts.names}) for at in used.tolist()]
    keys = sorted(set().union(*held))
    if not keys:
        return [()] * count, builder.graph()
    columns = {key: column for column, key in enumerate(keys)}
    ids = np.array([columns[key] for own in held for key in own], np.int32)
    presence = count_matrix(ids, offsets_of([len(own) for own in held]), np.arange(len(keys)), len(keys))
    found = []
    for label, top in enumerate(top_terms(presence, labels[used], np.zeros(count, np.int64))):
        best = top.distinguishing[:_ENTITIES_SHOWN]
        holders = presence[labels[used] == label][:, best].getnnz(axis=0).tolist()
        pairs = zip(best.tolist(), holders, strict=True)
        found.append(tuple(Entity(*builder.usual(keys[column]), size) for column, size in pairs))
    return found, builder.graph()
