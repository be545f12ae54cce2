"""The stage of `cluster` that numbers, names and maps what was found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gemsift.clustering.levels import find_families
from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.compute.blocks import map_items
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


def describe(fit: Fit, corpus: Corpus, seed: int) -> Described:
    labels, sublabels = fit.partition.labels, fit.verdicts.sublabels[fit.learned]
    owners = fit.sorter.subgroups.owners
    family_of = find_families(fit.partition.averaged, labels)
    # The map's kernel needs no Python, so it runs beside the naming.
    tasks = (
        lambda: _descriptions(fit, labels, sublabels, family_of),
        lambda: lay_out(fit.partition.vectors, fit.partition.averaged, labels, seed),
    )
    (groups, subgroups, families), (shown, positions, anchors) = map_items(lambda task: task(), tasks)

    copies = np.bincount(corpus.places[corpus.places >= 0])
    sizes, subsizes = (
        _sizes(fit.verdicts.labels, copies, len(groups)),
        _sizes(fit.verdicts.sublabels, copies, len(owners)),
    )
    numbers, subnumbers = _ranks(sizes), np.zeros(len(owners), np.int64)
    family_sizes = _sizes(family_of, sizes, len(families)) if family_of is not None else sizes[:0]
    family_numbers = _ranks(family_sizes)

    def rows(description: Description) -> tuple[int, ...]:
        return tuple((corpus.first_rows[list(description.examples)] + 1).tolist())

    described = []
    for label, (group, parts) in enumerate(zip(groups, members_of(owners, len(groups)), strict=True)):
        subnumbers[parts] = _ranks(subsizes[parts])
        own = tuple(
            Subgroup(
                int(subnumbers[part]),
                subgroups[part].name,
                int(subsizes[part]),
                subgroups[part].terms,
                rows(subgroups[part]),
            )
            for part in parts[np.argsort(subnumbers[parts])]
        )
        family = None if family_of is None else int(family_numbers[family_of[label]])
        stability = round(float(fit.partition.stability[label]), 3)
        described.append(
            Group(
                int(numbers[label]),
                group.name,
                int(sizes[label]),
                group.terms,
                group.frequent_terms,
                rows(group),
                stability,
                family,
                own,
            )
        )
    described.sort(key=lambda group: group.group)
    gathered = tuple(
        Family(
            number,
            families[label].name,
            int(family_sizes[label]),
            tuple(group.group for group in described if group.family == number),
        )
        for number, label in enumerate(np.argsort(family_numbers).tolist(), 1)
    )
    places = DocumentMap(corpus.first_rows[fit.learned[shown]] + 1, positions, anchors[np.argsort(numbers)])
    return Described(tuple(described), gathered, places, numbers, subnumbers)


def _descriptions(
    fit: Fit, labels: Ints, sublabels: Ints, family_of: Ints | None
) -> tuple[list[Description], ...]:
    """Those of the groups, the subgroups and the families."""
    preparation, space = fit.sorter.preparation, fit.sorter.space

    def embed(words: Sequence[str]) -> Floats:
        if fit.sample.vectors is not None or not words:
            return np.zeros((len(words), fit.vectors.shape[1]), np.float32)
        return space.features(preparation.prepare(words, None)).vectors

    def spread(own: Ints) -> Ints:
        everyone = np.full(len(fit.vectors), -1)
        everyone[fit.learned] = own
        return everyone

    languages = preparation.analyzer.languages
    namer = Namer(gather_words(fit.sample.terms, languages), embed, languages[0])
    level = partial(describe_level, namer, fit.vectors)
    groups = level(spread(labels), _GROUP_EXAMPLES)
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


def _ranks(sizes: Ints) -> Ints:
    """From 1, largest first. Ties keep the order of the labels, which content decides."""
    return np.argsort(np.argsort(-sizes, kind="stable")) + 1
