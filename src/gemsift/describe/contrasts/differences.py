"""The comparisons that survived, as findings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.describe.contrasts.comparisons import Comparison
from gemsift.describe.contrasts.figures import share_effect, share_figure, tidy
from gemsift.describe.contrasts.ranking import Candidate, Variable
from gemsift.describe.contrasts.wording import Voice, amounts, fraction, percentage, quoted, yes_of
from gemsift.reading.fields import CATEGORY, YES_NO
from gemsift.results.contrasts import MEAN, MEDIAN, RATE, SHARE, Figure, Finding
from gemsift.results.values import bare

# That a group is rare at a level says less than where it is common, and one value less than a scale's mean.
_LESSER = 0.5
# A group's few best candidates on a column are enough to find the two that are no near-repeats.
_TRIED = 4


def differences(comparison: Comparison, standing: Ints, q: Floats, voice: Voice) -> Iterator[Candidate]:
    factor, tests, conditions = comparison.factor, comparison.tests, len(comparison.conditions)
    importance = np.abs(tests.z * standing) / np.sqrt(factor.evidence.sum())
    lacking = (standing < 0) & (factor.field.kind == CATEGORY)
    importance[lacking] *= _LESSER
    if factor.is_quantity:
        importance[:, :conditions] *= _LESSER
    for group in np.flatnonzero(standing.any(axis=1)).tolist():
        for at in np.argsort(-importance[group], kind="stable")[:_TRIED].tolist():
            if not standing[group, at]:
                break
            scores = comparison.covers[at].astype(float) if at < conditions else factor.ranks
            marks = tidy(importance[group, at]), tidy(tests.p[group, at]), tidy(q[group, at])
            write = partial(_level if at < conditions else _quantity, comparison, group, at, voice, marks)
            lesser = bool(lacking[group, at] or (factor.is_quantity and at < conditions))
            yield Candidate(
                group, Variable(factor, scores), marks[0], write, lesser, comparison.restates_groups
            )


def _level(
    comparison: Comparison, group: int, at: int, voice: Voice, marks: tuple[float, float, float]
) -> Finding:
    factor, cover, name = comparison.factor, comparison.covers[at], comparison.conditions[at]
    both, size = comparison.counts[group, cover].sum(), comparison.counts[group].sum()
    met, rows, evidence = factor.counts[cover].sum(), factor.counts.sum(), factor.evidence.sum()
    if factor.field.kind == YES_NO:
        kind, worth = RATE, comparison.evidence[group].sum()
        own, rest = share_figure(both, size, worth), share_figure(met - both, rows - size, evidence - worth)
        claim = (
            f"In {voice.group(group)}, {yes_of(factor.field)} for {percentage(own.value)} of {voice.nouns}"
        )
    else:
        kind, worth, column = SHARE, factor.evidence[cover].sum(), bare(factor.field.name)
        own, rest = share_figure(both, met, worth), share_figure(size - both, rows - met, evidence - worth)
        which = (
            f"with {quoted(name)} in their {column}"
            if comparison.is_pool(at)
            else f"whose {column} is {quoted(name)}"
        )
        claim = f"{voice.group(group)} is {percentage(own.value)} of {voice.nouns} {which}"
    sentence = (
        f"{claim} ({fraction(own)}), against {percentage(rest.value)} of the others ({fraction(rest)})."
    )
    first, second = own.value or 0.0, rest.value or 0.0
    sizes = tidy(first - second), tidy(first / second) if second else None, tidy(share_effect(first, second))
    values = tuple(factor.labels[step] for step in np.flatnonzero(cover))
    return Finding(kind, sentence, factor.field.name, group + 1, own, rest, *sizes, *marks, name, values)


def _quantity(
    comparison: Comparison, group: int, at: int, voice: Voice, marks: tuple[float, float, float]
) -> Finding | None:
    """By medians if a few extreme values turn the means against the ranks; None if neither shows it."""
    field, moments, side = comparison.factor.field, comparison.moments, comparison.tests.z[group, at]
    kind, (own, rest) = MEAN, moments.figures(comparison.factor.bounds)[group : -1 : comparison.members.count]
    if _gap(own, rest) * side <= 0:
        kind, (own, rest) = MEDIAN, _medians(comparison, group, own, rest)
    if (gap := _gap(own, rest)) * side <= 0:
        return None
    first, second = amounts(field, own.value, rest.value)
    sentence = (
        f"{voice.group(group)} has a {kind} {bare(field.name)} of {first} ({voice.count(own.rows)}), "
        f"against {second} for the others ({rest.rows:,})."
    )
    spread = np.sqrt(moments.squares[-1] / moments.rows[-1] - (moments.sums[-1] / moments.rows[-1]) ** 2)
    effect = tidy(gap / moments.scale / spread)
    return Finding(kind, sentence, field.name, group + 1, own, rest, tidy(gap), None, effect, *marks)


def _gap(own: Figure, rest: Figure) -> float:
    return (own.value or 0.0) - (rest.value or 0.0)


def _medians(comparison: Comparison, group: int, own: Figure, rest: Figure) -> list[Figure]:
    factor, members = comparison.factor, comparison.members
    inside = np.zeros(len(factor.codes), bool)
    inside[members.rows[members.columns == group]] = True
    return [
        replace(mean, value=tidy(float(np.median(factor.values[rows & factor.known]))), low=None, high=None)
        for mean, rows in ((own, inside), (rest, ~inside))
    ]
