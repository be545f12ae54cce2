"""The stage of `cluster` that numbers, names and maps what was found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gemsift.clustering.levels import find_families
from gemsift.compute.arrays import Floats, Ints, members_of, ranks_by_size
from gemsift.compute.blocks import side_by_side
from gemsift.describe.descriptions import Description, describe_level
from gemsift.describe.layout import lay_out
from gemsift.describe.names import Namer, distinct_names
from gemsift.describe.words import gather_words
from gemsift.features.corpus import Corpus
from gemsift.jobs.fitting import Fit
from gemsift.results.grouping import DocumentMap, Family, Group, Subgroup

_GROUP_EXAMPLES, _SUBGROUP_EXAMPLES = 5, 2


@dataclass(frozen=True, eq=False)
class Described:
    """The groups as a reader meets them, and the numbers that their labels and sublabels were given."""

    groups: tuple[Group, ...]
    families: tuple[Family, ...]
    map: DocumentMap
    numbers: Ints
    subnumbers: Ints


def describe(fit: Fit, corpus: Corpus, seed: int, known_names: Sequence[str]) -> Described:
    partition, owners = fit.partition, fit.sorter.subgroups.owners
    family_of = find_families(partition.averaged, partition.labels)
    # The map's kernel needs no Python, so it runs beside the naming.
    (groups, subgroups, families), (shown, positions, anchors) = side_by_side(
        lambda: _descriptions(
            fit, partition.labels, fit.verdicts.sublabels[fit.learned], family_of, known_names
        ),
        lambda: lay_out(partition.vectors, partition.averaged, partition.labels, seed),
    )
    copies, rows = np.bincount(corpus.places[corpus.places >= 0]), corpus.first_rows + 1
    sizes = _sizes(fit.verdicts.labels, copies, len(groups))
    numbers = ranks_by_size(sizes)
    subsizes = _sizes(fit.verdicts.sublabels, copies, len(owners))
    parts, subnumbers = _subgroups(subgroups, members_of(owners, len(groups)), subsizes, rows)
    gathered = () if family_of is None else _families(families, family_of, sizes, numbers)
    family_numbers = {group: family.family for family in gathered for group in family.groups}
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
        )
        for number, label in enumerate(np.argsort(numbers).tolist(), 1)
    )
    places = DocumentMap(rows[fit.learned[shown]].astype(np.int64), positions, anchors[np.argsort(numbers)])
    return Described(described, gathered, places, numbers, subnumbers)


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


def _families(found: list[Description], family_of: Ints, sizes: Ints, numbers: Ints) -> tuple[Family, ...]:
    totals = _sizes(family_of, sizes, len(found))
    return tuple(
        Family(
            number, found[label].name, int(totals[label]), tuple(sorted(numbers[family_of == label].tolist()))
        )
        for number, label in enumerate(np.argsort(ranks_by_size(totals)).tolist(), 1)
    )


def _rows(description: Description, rows: Ints) -> tuple[int, ...]:
    return tuple(rows[list(description.examples)].tolist())


def namer_for(fit: Fit) -> Namer:
    preparation, space = fit.sorter.preparation, fit.sorter.space

    def embed(words: Sequence[str]) -> Floats:
        if fit.sample.vectors is not None or not words:
            return np.zeros((len(words), fit.vectors.shape[1]), np.float32)
        return space.features(preparation.prepare(words, None)).vectors

    languages = preparation.analyzer.languages
    return Namer(gather_words(fit.sample.terms, languages), embed, languages[0])


def _descriptions(
    fit: Fit, labels: Ints, sublabels: Ints, family_of: Ints | None, known_names: Sequence[str]
) -> tuple[list[Description], ...]:
    """Those of the groups, the subgroups and the families."""

    def spread(own: Ints) -> Ints:
        everyone = np.full(len(fit.vectors), -1)
        everyone[fit.learned] = own
        return everyone

    namer = namer_for(fit)
    level = partial(describe_level, namer, fit.vectors)
    groups = level(spread(labels), _GROUP_EXAMPLES)
    if known_names:
        names = distinct_names([*known_names, *(group.name for group in groups[len(known_names) :])])
        groups = [replace(group, name=name) for group, name in zip(groups, names, strict=True)]
    subgroups = level(spread(sublabels), _SUBGROUP_EXAMPLES, fit.sorter.subgroups.owners, groups)
    if family_of is None:
        return groups, subgroups, []
    families = describe_level(replace(namer, broad=True), fit.vectors, spread(family_of[labels]), 1)
    # A family of one is that group.
    members = members_of(family_of, len(families))
    names = [
        groups[own[0]].name if len(own) == 1 else family.name
        for family, own in zip(families, members, strict=True)
    ]
    return (
        groups,
        subgroups,
        [replace(family, name=name) for family, name in zip(families, distinct_names(names), strict=True)],
    )


def _sizes(labels: Ints, weights: Ints, count: int) -> Ints:
    return np.bincount(labels + 1, weights, count + 1)[1:].astype(np.int64)
