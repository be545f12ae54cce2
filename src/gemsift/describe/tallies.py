"""A column's values, gathered by group: a quantity's in rising order, and a choice's as counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gemsift.compute.arrays import Floats, Ints, offsets_of
from gemsift.compute.blocks import map_blocks
from gemsift.compute.jit import kernel
from gemsift.reading.fields import CHOICES, Column, Field

_QUARTERS = np.array([0.25, 0.5, 0.75])
# About so many of a quantity's values are kept, evenly spaced in rank. Its quartiles are from all of them.
_KEPT_VALUES, _FEWEST_KEPT = 250_000, 1000
# Copies of so many labels stay in the cache.
_BLOCK_ROWS = 2**18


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
    standings: list[Standing]

    def between(self, lows: Floats, highs: Floats, group: int | None = None) -> Floats:
        """The rows of a group, or of all, with a value in each of these closed ranges."""
        values, known = (
            (self.everyone, self.known.sum()) if group is None else (self.values[group], self.known[group])
        )
        return (values.searchsorted(highs, "right") - values.searchsorted(lows)) * (
            known / max(len(values), 1)
        )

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


type Tally = Spreads | Counts


def tally(column: Column, labels: Ints, sizes: Ints) -> Tally:
    """`sizes` are the rows of each label. Nothing in the result depends on the order of the rows."""
    if column.field.kind in CHOICES:
        return Counts(column.field, sizes, level_counts(column, labels, len(sizes)))
    gathered, starts = np.empty(sizes.sum()), offsets_of(sizes)
    _gather(_read_only(column.values, np.float64), _read_only(labels, np.int32), starts.copy(), gathered)
    runs = [_finite(own) for own in np.split(gathered, starts[1:-1])]
    step = -(-max(len(gathered), 1) // _KEPT_VALUES)
    everyone, overall = _pooled(runs, step)
    known, quartiles = np.array([len(own) for own in runs]), np.array([quantiles(own) for own in runs])
    values = [_thinned(own, step) for own in runs]
    pairs = zip(values, known.tolist(), strict=True)
    standings = [_standing(own, everyone, size, int(known.sum())) for own, size in pairs]
    return Spreads(column.field, sizes, known, values, everyone, quartiles, overall, standings)


def _read_only(values: Floats | Ints, dtype: type) -> Any:
    """Polars lends only such arrays, and a kernel would be compiled again for the other kind."""
    view: Any = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _gather(values: Floats, labels: Ints, places: Ints, gathered: Floats) -> None:
    """Write each value at its label's place, which then moves on. The label -1 is passed over."""
    for i in range(len(values)):
        if labels[i] >= 0:
            gathered[places[labels[i]]] = values[i]
            places[labels[i]] += 1


def _pooled(runs: list[Floats], step: int) -> tuple[Floats, Floats]:
    """Of several rising runs together: about one value in `step` with both ends, and the exact quartiles."""
    runs, known = [own for own in runs if len(own)], sum(map(len, runs))
    if (step := min(step, known // _FEWEST_KEPT)) <= 1:
        return (everyone := np.sort(np.concatenate([np.zeros(0), *runs]))), quantiles(everyone)
    ends = [min(own[0] for own in runs), max(own[-1] for own in runs)]
    everyone = np.sort(np.concatenate([ends, *(own[step // 2 :: step] for own in runs)]))

    def ranked(rank: int) -> float:
        """Each run's marks miss its count below any value by less than a step, so few values need sorting."""
        marks = np.clip(rank // step + np.array([-1, 1]) * (len(runs) + 2), 0, len(everyone) - 1)
        bounds = [own.searchsorted(everyone[marks]) for own in runs]
        near = np.sort(np.concatenate([own[low:high] for own, (low, high) in zip(runs, bounds, strict=True)]))
        at = rank - sum(low for low, _ in bounds)
        return float(near[at] if at < len(near) else everyone[marks[1]])

    places = _QUARTERS * (known - 1)
    under, over = (np.array([ranked(int(at)) for at in side]) for side in (places, np.ceil(places)))
    return everyone, under + (over - under) * (places % 1)


def _finite(values: Floats) -> Floats:
    """Sort in place, and return the stretch that is finite."""
    values.sort()
    return values[values.searchsorted(-np.inf, "right") : values.searchsorted(np.inf)]


def _thinned(rising: Floats, step: int) -> Floats:
    """About one value in `step`, with both ends; but all of a few."""
    count = max(len(rising) // step, min(len(rising), _FEWEST_KEPT))
    return rising[np.linspace(0, len(rising) - 1, count).round().astype(np.int64)]


def label_sizes(labels: Ints, count: int) -> Ints:
    """(count,) the rows of each label. Any other, such as -1, is passed over."""
    parts = map_blocks(
        lambda part: np.bincount(labels[part] + 1, minlength=count + 1), len(labels), _BLOCK_ROWS
    )
    return sum((own[1 : count + 1] for own in parts), np.zeros(count, np.int64))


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
