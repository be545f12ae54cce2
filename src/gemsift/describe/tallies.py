"""A column's values, gathered by group: a quantity's in rising order, and a choice's as counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.reading.fields import CHOICES, Column, Field

_QUARTERS = np.array([0.25, 0.5, 0.75])
# About so many of a quantity's values are kept, evenly spaced in rank. Its quartiles are from all of them.
_KEPT_VALUES, _FEWEST_KEPT = 250_000, 1000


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
    """A quantity: each group's size and rising values, and everyone's.

    Attributes:
        known: (groups,) the rows that have a value. In a long table, `values` holds only some of those.
        quartiles: (groups, 3) NaN for a group without values, and `overall` (3,) everyone's.
    """

    field: Field
    sizes: Ints
    known: Ints
    values: list[Floats]
    everyone: Floats
    quartiles: Floats
    overall: Floats

    def between(self, lows: Floats, highs: Floats, group: int | None = None) -> Floats:
        """The rows of a group, or of all, with a value in each of these closed ranges."""
        values, known = (
            (self.everyone, self.known.sum()) if group is None else (self.values[group], self.known[group])
        )
        return (values.searchsorted(highs, "right") - values.searchsorted(lows)) * (
            known / max(len(values), 1)
        )

    @cached_property
    def standings(self) -> list[Standing]:
        rows = int(self.known.sum())
        return [
            _standing(own, self.everyone, known, rows)
            for own, known in zip(self.values, self.known.tolist(), strict=True)
        ]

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
    values, known, quartiles = [], [], []
    gathered, step = np.empty(sizes.sum()), -(-max(int(sizes.sum()), 1) // _KEPT_VALUES)
    for rows, start in zip(members, offsets_of(sizes).tolist(), strict=False):
        own = column.values.take(rows, out=gathered[start : start + len(rows)], mode="clip")
        own = _finite(own)
        known.append(len(own))
        quartiles.append(quantiles(own))
        values.append(_thinned(own, step))
    everyone = _finite(gathered)
    return Spreads(
        column.field,
        sizes,
        np.array(known),
        values,
        _thinned(everyone, step),
        np.array(quartiles),
        quantiles(everyone),
    )


def _finite(values: Floats) -> Floats:
    """Sort in place, and return the stretch that is finite."""
    values.sort()
    return values[values.searchsorted(-np.inf, "right") : values.searchsorted(np.inf)]


def _thinned(rising: Floats, step: int) -> Floats:
    """About one value in `step`, with both ends; but all of a few."""
    count = max(len(rising) // step, min(len(rising), _FEWEST_KEPT))
    return rising[np.linspace(0, len(rising) - 1, count).round().astype(np.int64)]


def level_counts(column: Column, labels: Ints, count: int) -> Ints:
    """(count, levels) the rows of each label at each level."""
    known, levels = (labels >= 0) & ~np.isnan(column.values), len(column.field.levels)
    cells = labels[known].astype(np.int64) * levels + column.values[known].astype(np.int64)
    return np.bincount(cells, minlength=count * levels).reshape(count, levels)


def excess_share(own: Ints | Floats, size: Ints, everyone: Ints | Floats, rows: int) -> Floats:
    """The share of a group that has something, less the share of the rest. Zero if there is no rest."""
    return (own / size - (everyone - own) / np.maximum(rows - size, 1)) * (rows > size)


def quantiles(rising: Floats, shares: Floats = _QUARTERS) -> Floats:
    """NumPy's default quantiles, read from values that are already in order."""
    if not len(rising):
        return np.full(len(shares), np.nan)
    places = shares * (len(rising) - 1)
    under, over = rising[places.astype(np.int64)], rising[np.ceil(places).astype(np.int64)]
    return under + (over - under) * (places % 1)


def _standing(own: Floats, everyone: Floats, known: int, all_known: int) -> Standing:
    size, rows = len(own), len(everyone)
    if not size:
        return Standing(0.0, 0.5, 0, 0)
    # Twice each member's rank, less the middle rank's, is a whole number even among ties.
    leads = everyone.searchsorted(own, "left") + everyone.searchsorted(own, "right") - rows
    delta = int(leads.sum()) * all_known / (size * rows * max(all_known - known, 1))
    rank = 0.5 + int(leads[size // 2] + leads[(size - 1) // 2]) / (4 * rows)
    above, below = (int(np.count_nonzero(side)) * known // size for side in (leads > 0, leads < 0))
    return Standing(min(max(delta, -1.0), 1.0) * (all_known > known), rank, above, below)
