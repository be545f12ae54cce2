"""From a matrix in the user's units to the rows that the kernels take."""

import math
from dataclasses import dataclass

import numpy as np

from gemsift.clustering.gem.records import Rows
from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.compute.hashing import scramble
from gemsift.compute.jit import kernel
from gemsift.compute.long_tables import by_column
from gemsift.features.fences import fences_of

# A value that this many rows share, and this share of them, shows the step that its column is rounded to.
_TIE_ROWS, _TIE_SHARE = 3, 0.02
# Beyond this many standard deviations, squares could overflow.
_FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class Coding:
    """Which columns are numbers and which categories, and how each is coded.

    Attributes:
        numeric: (d,) the columns of numbers, with their `centres` and `scales`.
        fences: (2, d) the least and the greatest value that is not absurd.
        categorical: (categories,) the other columns.
        levels: Each category's rising values, end to end, and `starts` where each category's begin.
    """

    numeric: Ints
    centres: Floats
    scales: Floats
    fences: Floats
    categorical: Ints
    levels: Floats
    starts: Ints

    def absurd(self, table: Floats) -> Flags:
        """(n, d) which numbers lie beyond the fences."""
        numbers = table[:, self.numeric]
        return (numbers < self.fences[0]) | (numbers > self.fences[1])

    def restore(self, numbers: Floats) -> Floats:
        """Standardised (..., d) numbers as whole rows in their own units, with NaN for each category."""
        whole = np.full((*numbers.shape[:-1], len(self.numeric) + len(self.categorical)), np.nan)
        whole[..., self.numeric] = numbers * self.scales + self.centres
        return whole

    def rows(self, table: Floats, weights: Floats, priors: Floats, *, fenced: bool = True) -> Rows:
        """Absurd numbers, if `fenced`, and levels that were never seen are missing."""
        numbers, patterns = np.empty((len(self.numeric), len(table))), np.zeros(len(table), np.uint64)
        fences = self.fences if fenced else np.repeat([[-np.inf], [np.inf]], len(numbers), axis=1)
        figures = np.array([*fences, self.centres, self.scales]).reshape(4, len(numbers))
        salts = scramble(np.arange(len(numbers), dtype=np.uint64))
        _standardise(by_column(table), self.numeric.copy(), figures, salts, numbers, patterns)
        codes = np.full((len(self.categorical), len(table)), len(self.levels), np.int32)
        for at, column in enumerate(self.categorical):
            levels = self.levels[self.starts[at] : self.starts[at + 1]]
            if len(levels):
                places = np.minimum(np.searchsorted(levels, table[:, column]), len(levels) - 1)
                np.copyto(codes[at], places + self.starts[at], "unsafe", levels[places] == table[:, column])
        return Rows(numbers, codes, weights, patterns, np.ascontiguousarray(priors))


@kernel
def _standardise(
    columns: Floats, numeric: Ints, figures: Floats, salts: Ints, numbers: Floats, patterns: Ints
) -> None:
    """Fill (d, n) `numbers` by each column's fences, centre and scale, and salt the missing ones' rows."""
    for a in range(len(numeric)):
        column, target, salt = columns[numeric[a]], numbers[a], salts[a]
        low, high, centre, scale = figures[0, a], figures[1, a], figures[2, a], figures[3, a]
        for i in range(len(target)):
            seen = (low <= column[i]) & (column[i] <= high)
            value = min(max((column[i] - centre) / scale, -_FARTHEST), _FARTHEST)
            target[i] = value if seen else math.nan
            patterns[i] += np.uint64(0) if seen else salt


def learn_coding(
    table: Floats, weights: Floats, categorical: Flags | None, same_scale: bool, share: float = 1.0
) -> Coding:
    """Learn from distinct rows, which are this `share` of all. By default, two values make a category."""
    columns = by_column(table)
    lows, highs = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
    if categorical is None:
        categorical = ~((columns > lows[:, None]) & (columns < highs[:, None])).any(axis=1)
    categorical = categorical | ~(highs > lows)
    levels = [np.unique(column[~np.isnan(column)]) for column in columns[categorical]]
    figures = np.array(
        [_measure(columns[at], weights, share) for at in np.flatnonzero(~categorical)]
    ).reshape(-1, 4)
    centres, scales, *fences = np.ascontiguousarray(figures.T)
    if same_scale and len(scales):
        scales = np.full(len(scales), scales.max())
    return Coding(
        np.flatnonzero(~categorical),
        centres,
        scales,
        np.array(fences),
        np.flatnonzero(categorical),
        np.concatenate([np.zeros(0), *levels]),
        offsets_of([len(own) for own in levels]),
    )


def _measure(column: Floats, weights: Floats, share: float) -> tuple[float, float, float, float]:
    """The mean, the standard deviation and the fences."""
    low, high = fences_of(column[~np.isnan(column)], share)
    kept = (column >= low) & (column <= high)
    values, shares = column[kept], weights[kept] / weights[kept].sum()
    # Taken about the least value and over the span, so that no size of number overflows or cancels.
    least, span = values.min(), np.ptp(values)
    units = (values - least) / span
    mean = (units * shares).sum()
    return least + span * mean, span * np.sqrt((np.square(units - mean) * shares).sum()), low, high


def rounding_noise(rows: Rows) -> Floats:
    """(d,) the variance of each number's rounding: a twelfth of its step squared.

    The step is the widest that a common value has to those near it, since after a logarithm the steps
    differ. With it, a component gains nothing by collapsing on to one value.
    """
    noise = np.zeros(len(rows.numbers))
    for at, column in enumerate(rows.numbers):
        seen = ~np.isnan(column)
        values, places = np.unique(column[seen].round(6), return_inverse=True)
        if len(values) > 1:
            ties = np.bincount(places, rows.weights[seen])
            gaps = np.pad(np.diff(values), 2, constant_values=np.inf)
            # A gap far wider than the next one on is a break in the data, not a step.
            reaches = (2, 1, 1, 2)
            near = np.minimum.reduce([by * gaps[at : at + len(values)] for at, by in enumerate(reaches)])
            step = near[ties >= max(_TIE_ROWS, _TIE_SHARE * ties.sum())].max(initial=near.min())
            noise[at] = step**2 / 12 * ties.sum() / rows.weights.sum()
    return noise


def level_shares(rows: Rows, starts: Ints) -> Floats:
    """(levels,) each level's share of its category, never quite 0."""
    counts = np.zeros(starts[-1] + 1)
    for codes in rows.codes:
        counts += np.bincount(codes, rows.weights, len(counts))
    counts = counts[:-1] + 0.01
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return counts / np.bincount(owners, counts)[owners]
