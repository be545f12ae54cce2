"""The slope of some series against time, within categories, with days as the independent units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Floats, Ints
from gemsift.describe.contrasts.factors import Factor, cross_table, follows, sums_at
from gemsift.describe.contrasts.periods import Calendar, period_numbers
from gemsift.describe.contrasts.sample import Marks
from gemsift.describe.contrasts.significance import Tests
from gemsift.reading.fields import CHOICES

# To hold a steady category fixed costs little, so a weak sign of a shift is enough: standard deviations.
_SHIFT = 2.0
# Categories are crossed while their combinations stay this few and this full. The rest are only added.
_MOST_STRATA, _RECORDS_A_STRATUM = 2000, 10
_SWEEPS = 8
# With less of the dates' variance than this left within the categories, nothing can be fitted there.
_LEAST_LEFT = 0.01
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Slopes:
    """Each series' change from the earliest record to the latest, along a line through the dates' ranks.

    Attributes:
        left: The share of those ranks' variance that lies within the categories.
    """

    slopes: Floats
    tests: Tests
    left: float


def shifting(calendar: Calendar, factors: Sequence[Factor]) -> list[Factor]:
    """The categories whose mix changes with the dates, most first."""
    dates = calendar.dates
    time, weights = np.append(dates.ranks, 0)[dates.codes], dates.weights * dates.known
    variance = max((weights * time**2).sum() / weights.sum(), _TINY)
    shifts = {}
    for factor in (factor for factor in factors if factor.field.kind in CHOICES):
        sizes, sums = np.bincount(factor.codes, weights), np.bincount(factor.codes, weights * time)
        freedom = max(int(np.count_nonzero(sizes)) - 1, 1)
        excess = (sums**2 / np.maximum(sizes, _TINY)).sum() / variance - freedom
        if excess > _SHIFT * np.sqrt(2 * freedom) and not _names_periods(factor, calendar):
            shifts[factor] = excess
    quantities = [factor for factor in factors if factor.is_quantity]
    mixes = [factor for factor in shifts if not any(follows(factor, source) for source in quantities)]
    return sorted(mixes, key=lambda factor: -shifts[factor])


def _names_periods(factor: Factor, calendar: Calendar) -> bool:
    """Whether a category is just the month, quarter or year of the date, and so no mix at all."""
    days, steps = cross_table(calendar.dates, factor).nonzero()
    if len(days) > len(calendar.days):
        return False
    for unit, fewest in (("month", 3), ("quarter", 3), ("year", 2)):
        periods = period_numbers(calendar.days[days], unit)
        pairs = len(np.unique(periods * factor.width + steps))
        if fewest <= pairs == len(np.unique(periods)) == len(np.unique(steps)):
            return True
    return False


def strata_of(factors: Sequence[Factor]) -> list[Ints]:
    """Codes for the combinations of the factors, in as few sets as keep them well filled."""
    sets: list[Ints] = []
    for factor in factors:
        if sets:
            cells = sets[-1].astype(np.int64) * (factor.width + 1) + factor.codes
            seen = np.bincount(cells) > 0
            if seen.sum() <= min(_MOST_STRATA, len(cells) / _RECORDS_A_STRATUM):
                sets[-1] = (seen.cumsum() - 1)[cells]
                continue
        sets.append(factor.codes)
    return sets


def time_within(dates: Factor, weights: Floats, strata: Sequence[Ints]) -> Floats:
    """(records,) each date's rank, less what its categories would lead one to expect."""
    time = np.append(dates.ranks, 0)[dates.codes]
    sizes = [np.maximum(np.bincount(codes, weights), _TINY) for codes in strata]
    for _ in range(_SWEEPS if len(strata) > 1 else 1):
        for codes, size in zip(strata[::-1], sizes[::-1], strict=True):
            time = time - (np.bincount(codes, weights * time) / size)[codes]
    return time


def fit_slopes(series: Marks, dates: Factor, weights: Floats, strata: Sequence[Ints]) -> Slopes:
    """A slope must stand out twice: among independent records, and among days (Bell and McCaffrey, 2002).

    `weights` are 0 for records without a date or a value.
    """
    from scipy.special import ndtr, stdtr  # Slow to import, and not needed without columns.

    everyone = [np.zeros(len(weights), np.int64)]
    time, codes = time_within(dates, weights, strata or everyone), (strata or everyone)[0]
    pull, width, days = weights * time, int(codes.max()) + 1, dates.width
    daily = sums_at(dates.codes, days, pull * time)
    whole = (weights * time_within(dates, weights, everyone) ** 2).sum() if strata else daily.sum()
    left, leverage = float(daily.sum() / np.maximum(whole, _TINY)), daily / np.maximum(daily.sum(), _TINY)
    if left < _LEAST_LEFT or (freedom := 1 / (leverage**2).sum() - 1) < 1:
        nothing = np.zeros(series.count)
        return Slopes(nothing, Tests(nothing, nothing + 0.5, np.ones((2, series.count))), left)

    sizes, sums = np.bincount(codes, weights), series.by(codes, width, weights)
    means = sums / np.maximum(sizes, _TINY)
    scatter = np.maximum(series.squared.by(codes, width, weights) - sums * means, 0)
    by_record = scatter @ (np.bincount(codes, pull * time) / np.maximum(sizes - 1, 0.5))
    mix = csr_matrix((pull, (dates.codes, codes)), (days + 1, width))[:-1]
    scores = series.by(dates.codes, days, pull) - (mix @ means.T).T
    total = scores.sum(axis=1)
    by_day = (scores - np.outer(total, leverage)) ** 2 @ (1 / (1 - leverage))

    varies = by_record > _TINY
    z, t = (varies * total / np.sqrt(np.maximum(variance, _TINY)) for variance in (by_record, by_day))
    p = np.maximum(ndtr(-np.abs(z)), stdtr(freedom, -np.abs(t)))
    return Slopes(total / daily.sum(), Tests(z, p, np.array([~varies, ~varies], float)), left)
