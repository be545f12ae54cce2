"""The stage of `cluster` that numbers, names and maps what was found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gemsift.clustering.levels import find_families
from gemsift.compute.arrays import Flags, Floats, Ints, members_of, ranks_by_size
from gemsift.compute.blocks import side_by_side
from gemsift.describe.branches import Branch, branch_of, cut_families, flatten
from gemsift.describe.coclusters import block_matrix, group_words
from gemsift.describe.descriptions import Description, describe_level
from gemsift.describe.entities import describe_entities
from gemsift.describe.layout import lay_out
from gemsift.describe.names import Namer, distinct_names, with_given_names
from gemsift.describe.taxonomy import build_taxonomy, describe_branches
from gemsift.describe.words import Words, gather_words
from gemsift.features.corpus import Corpus
from gemsift.features.units import Units
from gemsift.jobs.fitting import Fit
from gemsift.results.entities import Entity, EntityGraph
from gemsift.results.grouping import DocumentMap, Family, Group, Subgroup
from gemsift.results.structures import BlockMatrix, Taxon

_GROUP_EXAMPLES, _SUBGROUP_EXAMPLES = 5, 2


@dataclass(frozen=True, eq=False)
class Described:
    """The groups as a reader meets them, and the numbers that their labels and sublabels were given.

    Examples are the numbers of units, which are rows unless sentences were grouped.
    """

    groups: tuple[Group, ...]
    families: tuple[Family, ...]
    map: DocumentMap
    numbers: Ints
    subnumbers: Ints
    taxonomy: Taxon | None
    matrix: BlockMatrix | None
    graph: EntityGraph | None
    words: Words


@dataclass(frozen=True, eq=False)
class _Named:
    """The descriptions at every level, by label, and the words that they were made from."""

    words: Words
    groups: list[Description]
    subgroups: list[Description]
    families: list[Description]
    branches: dict[Branch, Description]


def describe(
    fit: Fit, corpus: Corpus, units: Units, seed: int, known_names: Sequence[str], banned: Flags
) -> Described:
    """`known_names` are the first labels', or "" to have one made. `banned` documents are no examples."""
    partition, owners = fit.partition, fit.sorter.subgroups.owners
    root = None if partition.tree is None else flatten(partition.tree)
    cut = cut_families(root) if root else []
    family_of = (
        branch_of(cut, len(partition.stability))
        if cut
        else find_families(partition.averaged, partition.labels)
    )
    # The map's kernel needs no Python, so it runs beside the naming.
    named, layout = side_by_side(
        lambda: _descriptions(fit, root, None if cut else family_of, known_names, banned),
        lambda: lay_out(partition.vectors, partition.averaged, partition.labels, seed),
    )
    groups, families = named.groups, [named.branches[branch] for branch in cut] or named.families
    rows, verdicts = corpus.first_rows + 1, fit.verdicts.take(corpus.places)
    sizes = units.sizes(verdicts.labels, len(groups))
    numbers = ranks_by_size(sizes)
    subsizes = units.sizes(verdicts.sublabels, len(owners))
    parts, subnumbers = _subgroups(named.subgroups, members_of(owners, len(groups)), subsizes, rows)
    gathered: tuple[Family, ...] = ()
    if family_of is not None:
        totals = units.sizes(np.append(family_of, -1)[verdicts.labels], len(families))
        gathered = _families(families, family_of, totals, numbers)
    family_numbers = {group: family.family for family in gathered for group in family.groups}
    words, matrix = _coclusters(fit, named.words, numbers, list(family_numbers))
    entities, graph = _entities(fit, units.owners[corpus.first_rows] + 1)
    described = tuple(
        Group(
            group=number,
            name=groups[label].name,
            size=int(sizes[label]),
            terms=groups[label].terms,
            frequent_terms=groups[label].frequent_terms,
            examples=_rows(groups[label], rows),
            stability=round(float(partition.stability[label]), 3),
            family=family_numbers.get(number),
            subgroups=parts[label],
            words=words.get(label),
            entities=entities.get(label),
        )
        for number, label in enumerate(np.argsort(numbers).tolist(), 1)
    )
    shown, positions, anchors = layout
    places = DocumentMap(rows[fit.learned[shown]].astype(np.int64), positions, anchors[np.argsort(numbers)])
    taxonomy = build_taxonomy(root, named.branches, sizes, numbers) if root else None
    return Described(described, gathered, places, numbers, subnumbers, taxonomy, matrix, graph, named.words)


def _entities(fit: Fit, rows: Ints) -> tuple[dict[int, tuple[Entity, ...]], EntityGraph | None]:
    """Each label's entities, and the graph, from the sample."""
    grammar, marks = fit.sorter.preparation.grammar, fit.sample.marks
    if not (grammar and grammar.entities and marks):
        return {}, None
    labels = fit.verdicts.labels[: len(marks.facts)]
    found, graph = describe_entities(marks.facts, rows, labels, len(fit.partition.stability))
    return dict(enumerate(found)), graph


def _coclusters(
    fit: Fit, words: Words, numbers: Ints, by_family: list[int]
) -> tuple[dict[int, tuple[str, ...]], BlockMatrix | None]:
    """Each label's words, and the matrix, in which a family's groups lie together."""
    if fit.partition.word_labels is None:
        return {}, None
    labels = _spread(fit, fit.partition.labels)
    stems = group_words(words, labels, fit.sorter.space.vocabulary.stems, fit.partition.word_labels)
    drawn = by_family or sorted(numbers.tolist())
    order, documents = np.argsort(numbers)[np.array(drawn) - 1], members_of(labels, len(numbers))
    matrix = block_matrix(words.presence, [documents[at] for at in order], [stems[at] for at in order], drawn)
    return {label: tuple(map(words.term, own.tolist())) for label, own in enumerate(stems)}, matrix


def _subgroups(
    found: list[Description], by_group: list[Ints], sizes: Ints, rows: Ints
) -> tuple[list[tuple[Subgroup, ...]], Ints]:
    """Each group's subgroups, largest first, and each sublabel's number within its group."""
    numbers = np.concatenate([ranks_by_size(sizes[own]) for own in by_group])
    parts = [
        Subgroup(number, part.name, size, part.terms, _rows(part, rows))
        for part, number, size in zip(found, numbers.tolist(), sizes.tolist(), strict=True)
    ]
    return [tuple(parts[at] for at in own[np.argsort(numbers[own])]) for own in by_group], numbers


def _families(found: list[Description], family_of: Ints, totals: Ints, numbers: Ints) -> tuple[Family, ...]:
    return tuple(
        Family(
            number, found[label].name, int(totals[label]), tuple(sorted(numbers[family_of == label].tolist()))
        )
        for number, label in enumerate(np.argsort(ranks_by_size(totals)).tolist(), 1)
    )


def _rows(description: Description, rows: Ints) -> tuple[int, ...]:
    return tuple(rows[list(description.examples)].tolist())


def namer_for(fit: Fit, banned: Flags | None = None) -> Namer:
    preparation, space = fit.sorter.preparation, fit.sorter.space

    def embed(words: Sequence[str]) -> Floats:
        if fit.sample.vectors is not None or not words:
            return np.zeros((len(words), fit.vectors.shape[1]), np.float32)
        return space.features(preparation.prepare_terms(words)).vectors

    languages = preparation.analyzer.languages
    quotable = np.ones(len(fit.vectors), bool) if banned is None else ~banned
    return Namer(gather_words(fit.sample.terms, languages, fit.sample.marks), embed, languages[0], quotable)


def _spread(fit: Fit, own: Ints) -> Ints:
    """Labels of the documents that were learned from, as labels of the whole sample."""
    everyone = np.full(len(fit.vectors), -1)
    everyone[fit.learned] = own
    return everyone


def _descriptions(
    fit: Fit, root: Branch | None, family_of: Ints | None, known_names: Sequence[str], banned: Flags
) -> _Named:
    namer, labels = namer_for(fit, banned), _spread(fit, fit.partition.labels)
    level = partial(describe_level, namer, fit.vectors)
    groups = level(labels, _GROUP_EXAMPLES)
    if known_names:
        names = with_given_names([group.name for group in groups], known_names)
        groups = [replace(group, name=name) for group, name in zip(groups, names, strict=True)]
    sublabels = _spread(fit, fit.verdicts.sublabels[fit.learned])
    subgroups = level(sublabels, _SUBGROUP_EXAMPLES, fit.sorter.subgroups.owners, groups)
    families = [] if family_of is None else _family_descriptions(fit, namer, family_of, groups)
    branches = describe_branches(namer, fit.vectors, labels, root, groups) if root else {}
    return _Named(namer.words, groups, subgroups, families, branches)


def _family_descriptions(
    fit: Fit, namer: Namer, family_of: Ints, groups: list[Description]
) -> list[Description]:
    labels = _spread(fit, family_of[fit.partition.labels])
    families = describe_level(replace(namer, broad=True), fit.vectors, labels, 1)
    # A family of one is that group.
    members = members_of(family_of, len(families))
    names = [
        groups[own[0]].name if len(own) == 1 else family.name
        for family, own in zip(families, members, strict=True)
    ]
    return [replace(family, name=name) for family, name in zip(families, distinct_names(names), strict=True)]
