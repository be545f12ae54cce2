"""A column's values, gathered by group: a quantity's in rising order, and a choice's as counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.reading.fields import CHOICES, Column, Field

_QUARTERS = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True, eq=False)
class Standing:
    """Where a group's values of a quantity stand among everyone's.

    Attributes:
        delta: Cliff's delta against the other groups' values.
        rank: The share of everyone that its median member exceeds, counting ties as half.
        above: With `below`, its members that rank in everyone's upper and lower half.
    """

    delta: float
    rank: float
    above: int
    below: int


@dataclass(frozen=True, eq=False)
class Spreads:
    """A quantity: each group's size and known values, and everyone's."""

    field: Field
    sizes: Ints
    values: list[Floats]
    everyone: Floats

    @cached_property
    def known(self) -> Ints:
        return np.array([len(own) for own in self.values])

    @cached_property
    def standings(self) -> list[Standing]:
        return [_standing(own, self.everyone) for own in self.values]

    @cached_property
    def quartiles(self) -> Floats:
        """(groups, 3), NaN for a group without values."""
        return np.array([quantiles(own) for own in self.values])

    @cached_property
    def deltas(self) -> Floats:
        return np.array([standing.delta for standing in self.standings])


@dataclass(frozen=True, eq=False)
class Counts:
    """A choice: each group's size, and (groups, levels) its rows at each level."""

    field: Field
    sizes: Ints
    counts: Ints

    @cached_property
    def known(self) -> Ints:
        return self.counts.sum(axis=1)

    @cached_property
    def totals(self) -> Ints:
        return self.counts.sum(axis=0)

    @cached_property
    def excess(self) -> Floats:
        """(groups, levels) a level's share of the group less its share of the rest."""
        return excess_share(self.counts, self.sizes[:, None], self.totals, int(self.sizes.sum()))


Tally = Spreads | Counts


def tally(column: Column, labels: Ints, members: list[Ints]) -> Tally:
    """`members` are the rows of each label. Nothing in the result depends on their order."""
    sizes = np.array([len(rows) for rows in members])
    if column.field.kind in CHOICES:
        return Counts(column.field, sizes, level_counts(column, labels, len(members)))
    gathered = (column.values[rows] for rows in members)
    values = [np.sort(own[np.isfinite(own)]) for own in gathered]
    return Spreads(column.field, sizes, values, np.sort(np.concatenate(values)))


def level_counts(column: Column, labels: Ints, count: int) -> Ints:
    """(count, levels) the rows of each label at each level."""
    known, levels = (labels >= 0) & ~np.isnan(column.values), len(column.field.levels)
    cells = labels[known].astype(np.int64) * levels + column.values[known].astype(np.int64)
    return np.bincount(cells, minlength=count * levels).reshape(count, levels)


def excess_share(own: Ints, size: Ints, everyone: Ints, rows: int) -> Floats:
    """The share of a group that has something, less the share of the rest. Zero if there is no rest."""
    return (own / size - (everyone - own) / np.maximum(rows - size, 1)) * (rows > size)


def quantiles(rising: Floats, shares: Floats = _QUARTERS) -> Floats:
    """NumPy's default quantiles, read from values that are already in order."""
    if not len(rising):
        return np.full(len(shares), np.nan)
    places = shares * (len(rising) - 1)
    under, over = rising[places.astype(np.int64)], rising[np.ceil(places).astype(np.int64)]
    return under + (over - under) * (places % 1)


def _standing(own: Floats, everyone: Floats) -> Standing:
    size, rows = len(own), len(everyone)
    if not size:
        return Standing(0.0, 0.5, 0, 0)
    # Twice each member's rank, less the middle rank's, is a whole number even among ties.
    leads = everyone.searchsorted(own, "left") + everyone.searchsorted(own, "right") - rows
    delta = int(leads.sum()) / (size * max(rows - size, 1))
    rank = 0.5 + int(leads[size // 2] + leads[(size - 1) // 2]) / (4 * rows)
    return Standing(delta, rank, int(np.count_nonzero(leads > 0)), int(np.count_nonzero(leads < 0)))
