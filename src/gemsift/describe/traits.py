"""What can be said of a group from one column. Every trait is true of most of the group's members."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Floats
from gemsift.describe.headings import Heading
from gemsift.describe.tallies import Counts, Spreads, Tally, excess_share, quantiles
from gemsift.reading.fields import AMOUNT, COUNT

# A level is claimed of a group when this share has it: a bare majority would mislead.
_MOST = 0.6
# A trait is worth saying when its share of the group exceeds its share of the rest by this much.
_LEAST_STRENGTH = 0.15
# Cliff's delta from which a group is high or low: a member then beats an outsider two times in three.
_CLEAR_DELTA = 0.3
# The middle is within this of everyone's median, in rank.
_MIDDLE_REACH = 0.17
# Being in the middle tells a reader less than being at an end, so it counts for this much.
_MIDDLE_WORTH = 0.75
# The shares of a group that may be left out at an end of its range, to set it further apart.
_TRIMS = np.array([0, 0.05, 0.1, 0.2, 0.3])
# From this share of zeros, having any says more than having a lot.
_MOSTLY_ZERO = 0.4
# "A or B" is a vaguer claim than "A", so it must be this much stronger to be preferred.
_EITHER_COST = 0.15


@dataclass(frozen=True)
class Trait:
    """A claim about a column.

    Attributes:
        phrase: As it reads in a name: "high income".
        term: With the column's own header: "high Income".
        strength: The share of the group that it covers, less the share of the rest; less for a vague claim.
        bounds: The least and greatest values that it covers; for a choice, its one or two `levels`.
            With neither, it covers the rows that have no value.
    """

    column: str
    phrase: str
    term: str
    strength: float
    bounds: tuple[float, float] | None = None
    levels: tuple[int, ...] = ()

    def covers(self, values: Floats) -> Flags:
        if self.bounds:
            return (values >= self.bounds[0]) & (values <= self.bounds[1])
        return np.isin(values, self.levels) if self.levels else np.isnan(values)


def column_traits(tally: Tally, heading: Heading) -> list[Trait | None]:
    """The best that the column says of each group, if it says anything."""

    def best(group: int) -> Trait | None:
        if tally.known[group] <= (1 - _MOST) * tally.sizes[group]:
            found = _unknown(tally, heading, group)
        elif isinstance(tally, Counts):
            found = _levels(tally, heading, group)
        else:
            found = _amounts(tally, heading, group)
        return next((trait for trait in found if trait.strength >= _LEAST_STRENGTH), None)

    return [best(group) for group in range(len(tally.sizes))]


def _unknown(tally: Tally, heading: Heading, group: int) -> Iterator[Trait]:
    missing, name = tally.sizes - tally.known, tally.field.name
    strength = excess_share(missing[group], tally.sizes[group], missing.sum(), int(tally.sizes.sum()))
    yield Trait(name, f"{heading.words} unknown", f"{name} missing", float(strength))


def _levels(tally: Counts, heading: Heading, group: int) -> Iterator[Trait]:
    """The commonest level, or either of the two commonest, whichever says more."""
    own, excess, field = tally.counts[group], tally.excess[group], tally.field
    first, *others = np.argsort(-own, kind="stable")[:2].tolist()
    options = [([first], excess[first])]
    if len(field.levels) > 2 and min(excess[first], excess[others[0]]) > 0:
        options.append(([first, *others], excess[first] + excess[others[0]] - _EITHER_COST))
    for levels, strength in sorted(options, key=lambda option: -option[1]):
        if own[levels].sum() >= _MOST * tally.sizes[group]:
            term = f"{field.name}: {' or '.join(field.levels[level] for level in levels)}"
            yield Trait(field.name, heading.at(levels), term, float(strength), levels=tuple(levels))


def _amounts(tally: Spreads, heading: Heading, group: int) -> Iterator[Trait]:
    """The plainest claim first: none or some, then middle, high or low."""
    if tally.field.kind in (COUNT, AMOUNT) and tally.everyone[0] == 0:
        yield from _none_or_some(tally, heading, group)
    side = _side(tally, group)
    if side is None:
        return
    own, far = tally.values[group], np.full(len(_TRIMS), np.inf)
    trims = _TRIMS if side else _TRIMS / 2
    lows = quantiles(own, trims) if side >= 0 else -far
    highs = quantiles(own, 1 - trims) if side <= 0 else far
    strength, bounds = _best_range(tally, group, lows, highs)
    phrase, term = heading.ranked(side, bool(side) and _is_extreme(tally, group, side))
    yield Trait(tally.field.name, phrase, term, strength * (1 if side else _MIDDLE_WORTH), bounds)


def _none_or_some(tally: Spreads, heading: Heading, group: int) -> Iterator[Trait]:
    known, name, least = tally.known[group], tally.field.name, _MOST * tally.sizes[group]
    zeros, all_zeros = (
        tally.between(np.zeros(1), np.zeros(1), group)[0],
        tally.everyone.searchsorted(0, "right"),
    )
    if zeros >= least:
        yield Trait(name, f"no {heading.words}", f"no {name}", *_best_range(tally, group, *np.zeros((2, 1))))
    elif known - zeros >= least and all_zeros >= _MOSTLY_ZERO * len(tally.everyone):
        some = _best_range(tally, group, tally.everyone[[all_zeros]], np.array([np.inf]))
        if not _is_extreme(tally, group, 1):
            yield Trait(name, f"with {heading.words}", f"some {name}", *some)


def _side(tally: Spreads, group: int) -> int | None:
    """1 for high, -1 for low, 0 for a group that has others clearly on both sides, else None."""
    own, half = tally.standings[group], tally.sizes[group] / 2
    lower, _, upper = tally.quartiles[group]
    medians = tally.quartiles[:, 1]
    if abs(own.rank - 0.5) <= _MIDDLE_REACH and (medians < lower).any() and (medians > upper).any():
        return 0 if tally.known[group] > _MOST * tally.sizes[group] else None
    if own.delta >= _CLEAR_DELTA and own.above > half:
        return 1
    return -1 if own.delta <= -_CLEAR_DELTA and own.below > half else None


def _is_extreme(tally: Spreads, group: int, side: int) -> bool:
    """Whether the group lies wholly beyond another that is itself high, or low, and none lies beyond it."""
    own, (_, medians, outer) = side * tally.quartiles[group, ::side], side * tally.quartiles[:, ::side].T
    passed = np.flatnonzero(outer < own[0])
    return not (medians > own[2]).any() and bool((side * tally.deltas[passed] >= _CLEAR_DELTA).any())


def _best_range(tally: Spreads, group: int, lows: Floats, highs: Floats) -> tuple[float, tuple[float, float]]:
    """The strength and bounds of whichever range best sets the group apart."""
    own, everyone = tally.between(lows, highs, group), tally.between(lows, highs)
    strengths = excess_share(own, tally.sizes[group], everyone, int(tally.sizes.sum()))
    best = int(strengths.argmax())
    return float(strengths[best]), (float(lows[best]), float(highs[best]))
