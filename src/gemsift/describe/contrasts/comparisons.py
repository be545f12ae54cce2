"""Each group against the other records, on one column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gemsift.compute.arrays import Flags, Floats
from gemsift.describe.contrasts.factors import Factor
from gemsift.describe.contrasts.figures import Moments, standardised
from gemsift.describe.contrasts.pools import shared_words
from gemsift.describe.contrasts.sample import Marks
from gemsift.describe.contrasts.significance import Tests, fisher_tests, joined, rank_tests
from gemsift.reading.fields import CATEGORY, YES_NO

# Among many records even a trifle is beyond chance. Odds must differ by this factor to be worth a line,
_LEAST_ODDS = 1.3
# and a group's mean rank by this much, which is about 0.15 standard deviations.
_LEAST_RANK = 0.04
# A column restates the groups if knowing the group removes this share of the errors in guessing it.
_RESTATES = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """The groups by one factor. A quantity's test of ranks follows the tests of the conditions.

    Attributes:
        conditions: The names of what is tested: levels, then words that levels share.
        covers: (conditions, steps) the steps that meet each.
        counts: With `evidence`, (groups, steps) records and their weights.
    """

    factor: Factor
    members: Marks
    conditions: tuple[str, ...]
    covers: Flags
    counts: Floats
    evidence: Floats

    @cached_property
    def margins(self) -> tuple[Floats, Floats, Floats, float]:
        """The weight in a group and a condition, in the group, in the condition, and in all."""
        both = np.einsum("gs,cs->gc", self.evidence, self.covers)
        totals = self.factor.evidence
        return (
            both,
            self.evidence.sum(axis=1, keepdims=True),
            (self.covers * totals).sum(axis=1),
            float(totals.sum()),
        )

    @cached_property
    def tests(self) -> Tests:
        """(groups, conditions), and one more column for a quantity."""
        parts = [fisher_tests(*self.margins)]
        if self.factor.is_quantity:
            ranked = rank_tests(self.evidence, self.factor.evidence, self.factor.ranks)
            parts.append(Tests(ranked.z[:, None], ranked.p[:, None], ranked.floors[..., None]))
        return joined(parts)

    @cached_property
    def sizeable(self) -> Flags:
        """As `tests`: whether a difference is large enough to matter, and shows in the plain counts too."""
        both, own, met, total = self.margins
        along, across = both * (total - own - met + both), (own - both) * (met - both)
        large = (along > _LEAST_ODDS * across) | (across > _LEAST_ODDS * along)
        shown = np.einsum("gs,cs->gc", self.counts, self.covers) * self.factor.counts.sum()
        shown -= np.outer(self.counts.sum(axis=1), self.covers @ self.factor.counts)
        large &= shown * (along - across) > 0
        if not self.factor.is_quantity:
            return large
        lead = np.abs(self.evidence @ self.factor.ranks)[:, None] * total
        return np.hstack([large, lead > _LEAST_RANK * own * (total - own)])

    @cached_property
    def moments(self) -> Moments:
        """A quantity's: in each group, then outside each group, then in all."""
        values, centre, scale = standardised(self.factor.values)
        sums = [
            (self.counts.sum(axis=1), self.factor.counts.sum()),
            (self.evidence.sum(axis=1), self.factor.evidence.sum()),
            (self.members.total(values), values.sum()),
            (self.members.total(values**2), (values**2).sum()),
        ]
        rows, evidence, first, second = (np.r_[own, whole - own, whole] for own, whole in sums)
        return Moments(rows, evidence, first, second, centre, scale)

    @cached_property
    def restates_groups(self) -> bool:
        """By Goodman and Kruskal's lambda, for a category with several levels."""
        if self.factor.field.kind != CATEGORY or self.factor.width < 3:
            return False
        guessed, blind = self.evidence.max(axis=1).sum(), self.evidence.sum(axis=0).max()
        return bool(guessed - blind > _RESTATES * (self.evidence.sum() - blind))

    def is_pool(self, condition: int) -> bool:
        return self.factor.field.kind == CATEGORY and condition >= len(self.factor.labels)


def compare(members: Marks, factor: Factor) -> Comparison:
    conditions = [(label, (step,)) for step, label in enumerate(factor.labels)]
    pools = shared_words(factor.labels) if factor.field.kind == CATEGORY else {}
    # A no is only the mirror of the yes.
    tested = [*conditions[factor.field.kind == YES_NO :], *pools.items()]
    covers = np.zeros((len(tested), factor.width), bool)
    for row, (_, steps) in zip(covers, tested, strict=True):
        row[list(steps)] = True
    counts, evidence = (members.by(factor.codes, factor.width, own) for own in (None, factor.weights))
    return Comparison(factor, members, tuple(name for name, _ in tested), covers, counts, evidence)
