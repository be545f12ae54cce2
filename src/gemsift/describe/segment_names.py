"""A short, distinct name for each segment, from the traits that best set it apart."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.describe.headings import Heading, headings
from gemsift.describe.names import distinct_names
from gemsift.describe.tallies import Spreads, Tally
from gemsift.describe.traits import Trait, column_traits
from gemsift.reading.fields import DATE
from gemsift.results.values import figure, iso_date, thousands_mark

_MOST_TRAITS, _TRAITS_AFTER_TEXT = 3, 2
# How often a small group may get a trait by luck. Its best, and any near that, stay so that it has a name.
_FALSE_TRAITS, _NEAR_BEST = 0.002, 0.7
# Only a group's strongest traits compete for its name, and none under this share of the strongest.
_CANDIDATES, _LEAST_SHARE = 24, 0.4
# A trait that covers the very rows of one already chosen keeps only the rest of its strength.
_REDUNDANCY_COST = 0.8
# A third trait must earn its place, and leave a name that fits a slide's title.
_THIRD_MERIT, _LONGEST = 0.3, 72
# Up to this many groups with like names are told apart one by one, however few the groups.
_FEW_ALIKE = 3
# A group is near its median when its quartiles are closer together than this share of everyone's.
_TIGHT = 0.6
# A median is rounded to within this share of the gap between the quartiles, so neighbours stay apart.
_ROUNDING = 0.2


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the used columns say of some groups.

    Attributes:
        traits: Each group's, strongest first, with at most one a column.
        labels: With each column's `values`, a sample of the rows, on which traits are compared.
    """

    tallies: Sequence[Tally]
    headings: Sequence[Heading]
    traits: list[list[Trait]]
    labels: Ints
    values: Mapping[str, Floats]


def gather_evidence(
    tallies: Sequence[Tally], sizes: Sequence[int], labels: Ints, values: Mapping[str, Floats]
) -> Evidence:
    spoken = headings([tally.field for tally in tallies])
    by_column = list(map(column_traits, tallies, spoken, strict=True))
    traits = [
        _ranked([trait for own in by_column if (trait := own[group])], size, len(tallies))
        for group, size in enumerate(sizes)
    ]
    return Evidence(tallies, spoken, traits, labels, values)


def name_segments(evidence: Evidence, known: Sequence[str | None], texts: Sequence[str]) -> list[str]:
    """Names in words. Those that would be alike take a further trait, then values, and at last a number."""
    if len(known) == 1:
        return [known[0] or "All records"]
    chosen = [_choose(evidence, group) for group in range(len(known))]

    def spell(group: int, phrases: Sequence[str]) -> str:
        if texts and texts[group]:
            return "; ".join(filter(None, (texts[group], ", ".join(phrases[:_TRAITS_AFTER_TEXT]))))
        return _capitalised(", ".join(phrases))

    names = [known[at] or spell(at, [trait.phrase for trait in own]) for at, own in enumerate(chosen)]
    alike = _alike(names, known)
    # Where words fail many of the groups, values throughout read better than a mixture.
    if len(alike) > _FEW_ALIKE and len(alike) > len(names) / 2:
        alike = [group for group, given in enumerate(known) if not given]
    for group in alike:
        chosen[group] = _told_apart(evidence, group, chosen[group], [at for at in alike if at != group])
        names[group] = spell(group, [trait.phrase for trait in chosen[group]])
    still = _alike(names, known)
    for group in alike if len(still) > len(names) / 2 else still:
        names[group] = spell(group, _valued(evidence, group, chosen[group]))
    return _numbered_apart([name or "Mixed records" for name in names], known)


def _numbered_apart(names: Sequence[str], known: Sequence[str | None]) -> list[str]:
    """Number any name that an earlier group or a known name has taken."""
    given = [name for name in known if name]
    made = [name for name, own in zip(names, known, strict=True) if not own]
    distinct = iter(distinct_names([*given, *made])[len(given) :])
    return [name or next(distinct) for name in known]


def _ranked(traits: list[Trait], size: int, columns: int) -> list[Trait]:
    """Strongest first, without those that chance would explain or that read like an earlier one."""
    # The Dvoretzky-Kiefer-Wolfowitz bound, shared among the columns.
    chance = math.sqrt(math.log(max(columns, 1) / _FALSE_TRAITS) / (2 * size))
    kept: dict[str, Trait] = {}
    ranked = sorted(traits, key=lambda trait: -trait.strength)
    for trait in ranked:
        if trait.strength >= min(chance, _NEAR_BEST * ranked[0].strength):
            kept.setdefault(trait.phrase.casefold(), trait)
    return list(kept.values())


def _choose(evidence: Evidence, group: int) -> list[Trait]:
    """The strongest trait, then those that are strong, unlike it, and rule out the outsiders it lets in."""
    traits = evidence.traits[group][:_CANDIDATES]
    traits = [trait for trait in traits if trait.strength >= _LEAST_SHARE * traits[0].strength]
    if len(traits) < 2:
        return traits
    covers = np.array([trait.covers(evidence.values[trait.column]) for trait in traits])
    strengths, likeness, chosen = np.array([trait.strength for trait in traits]), _likeness(covers), [0]
    while len(chosen) < min(_MOST_TRAITS, len(traits)):
        mistaken = covers[chosen].all(axis=0) & (evidence.labels != group)
        # The members in the divisor keep a handful of outsiders from deciding the name.
        ruled_out = (~covers[:, mistaken]).sum(axis=1) / (
            mistaken.sum() + (evidence.labels == group).sum() / 2
        )
        merits = strengths * (1 - _REDUNDANCY_COST * likeness[chosen].max(axis=0) + ruled_out)
        merits[chosen] = -1
        best = int(merits.argmax())
        length = len(", ".join(traits[at].phrase for at in (*chosen, best)))
        if len(chosen) > 1 and (merits[best] < _THIRD_MERIT or length > _LONGEST):
            break
        chosen.append(best)
    return [traits[at] for at in chosen]


def _likeness(covers: Flags) -> Floats:
    """(traits, traits) the correlation between the rows that they cover, without its sign."""
    both = covers.astype(np.float32) @ covers.T.astype(np.float32) / covers.shape[1]
    shares = np.diag(both)
    deviations = np.sqrt(np.maximum(shares * (1 - shares), 1e-9))
    return np.abs(both - np.outer(shares, shares)) / np.outer(deviations, deviations)


def _alike(names: Sequence[str], known: Sequence[str | None]) -> list[int]:
    """The groups whose made names are blank, or say what another's says, in whatever order."""
    claims = [frozenset(name.casefold().split(", ")) for name in names]
    uses = Counter(claims)
    return [at for at, name in enumerate(names) if not known[at] and (not name or uses[claims[at]] > 1)]


def _told_apart(evidence: Evidence, group: int, chosen: list[Trait], others: list[int]) -> list[Trait]:
    """End the name with the strongest trait that no group with the same name has, if there is one."""
    said = {trait.phrase for trait in chosen}
    theirs = ({trait.phrase for trait in evidence.traits[other]} for other in others)
    shared = said.union(*(phrases for phrases in theirs if said <= phrases))
    own = next((trait for trait in evidence.traits[group] if trait.phrase not in shared), None)
    return [*chosen[: _MOST_TRAITS - 1], own] if own else chosen


def _valued(evidence: Evidence, group: int, chosen: list[Trait]) -> list[str]:
    """The group's levels, and its medians in the quantities where it is most tightly gathered."""
    medians = [
        (*_median_phrase(tally, heading, group), at)
        for at, (tally, heading) in enumerate(zip(evidence.tallies, evidence.headings, strict=True))
        if isinstance(tally, Spreads) and tally.known[group] > tally.sizes[group] / 2
    ]
    tightest = sorted(sorted(medians)[: _MOST_TRAITS - 1], key=lambda median: median[2])
    levels = [trait.phrase for trait in chosen if not trait.bounds]
    return [*levels[: _MOST_TRAITS - len(tightest)], *(phrase for _, phrase, _ in tightest)]


def _median_phrase(tally: Spreads, heading: Heading, group: int) -> tuple[float, str]:
    """The group's spread as a share of everyone's, and its median, rounded to suit that spread."""
    (lower, median, upper), field = tally.quartiles[group].tolist(), tally.field
    whole = float(np.ptp(tally.overall))
    spread = (upper - lower) / whole if whole else 1.0
    if field.kind == DATE:
        value = iso_date(median if whole < 1 else median // 1)
    else:
        comma = thousands_mark(tally.everyone[0], tally.everyone[-1])
        value = figure(median, (upper - lower) * _ROUNDING, field.prefix, field.suffix, comma)
    return spread, f"{heading.words} near {value}" if spread < _TIGHT else f"median {heading.words} {value}"


def _capitalised(name: str) -> str:
    """Leaves a symbol such as "x" or "pH" as it is."""
    first = name.partition(" ")[0]
    return name[0].upper() + name[1:] if len(first) > 1 and first.islower() else name
