"""The groups' shares, or one measure, along a calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.describe.contrasts.factors import Factor, follows, sums_at
from gemsift.describe.contrasts.figures import Moments, share_figure, standardised
from gemsift.describe.contrasts.periods import Calendar
from gemsift.describe.contrasts.sample import Marks, Sample
from gemsift.describe.contrasts.significance import Tests, joined
from gemsift.describe.contrasts.slopes import Slopes, fit_slopes, strata_of, time_within
from gemsift.describe.tallies import quantiles
from gemsift.reading.fields import YES_NO
from gemsift.results.contrasts import Figure

# Slopes are fitted to values drawn in to these quantiles, so that a few huge ones neither make nor hide one.
_BULK = np.array([0.01, 0.99])


@dataclass(frozen=True, eq=False)
class Track:
    """Some series that have values for the same records.

    Attributes:
        measure: None for the groups' shares.
        series: The values, less `centre` and over `scale`, and `tamed` those without their extremes.
        known: (records,) those with a date and a value.
        mixes: The categories to hold fixed.
    """

    calendar: Calendar
    measure: Factor | None
    series: Marks
    tamed: Marks
    known: Flags
    mixes: Sequence[Factor]
    centre: float = 0
    scale: float = 1

    @property
    def is_share(self) -> bool:
        return self.measure is None or not self.measure.is_quantity

    @cached_property
    def weights(self) -> Floats:
        return self.calendar.dates.weights * self.known

    @cached_property
    def overall(self) -> Slopes:
        return fit_slopes(self.tamed, self.calendar.dates, self.weights, [])

    @cached_property
    def within(self) -> Slopes:
        if not self.mixes:
            return self.overall
        return fit_slopes(self.tamed, self.calendar.dates, self.weights, strata_of(self.mixes))

    @cached_property
    def tests(self) -> Tests:
        """Each series within the categories; then, if there are any, each as it stands."""
        return joined([self.within.tests, self.overall.tests]) if self.mixes else self.within.tests

    @cached_property
    def spreads(self) -> Floats:
        """(series,) the standard deviations of the tamed values."""
        total = max(float(self.weights.sum()), 1)
        means = self.tamed.total(self.weights) / total
        return np.sqrt(np.maximum(self.tamed.squared.total(self.weights) / total - means**2, 0))

    @cached_property
    def late(self) -> Ints:
        """(days,) 1 for the days of the later half of the records, else 0."""
        rows = self._days[0]
        return (np.arange(len(rows)) > np.abs(rows.cumsum() - rows.sum() / 2)[:-1].argmin()).astype(np.int64)

    @cached_property
    def stride(self) -> float:
        """How far the later half lies from the earlier in the dates' ranks."""
        evidence, ranks = self._days[1], self.calendar.dates.ranks
        early, late = np.bincount(self.late, evidence * ranks) / np.bincount(self.late, evidence).clip(1e-9)
        return float(late - early)

    @cached_property
    def halves(self) -> list[list[Figure]]:
        return self.figures(self.late, 2)

    @cached_property
    def alone(self) -> Floats:
        """(mixes, series) the slopes within each category by itself."""
        times = [time_within(self.calendar.dates, self.weights, [factor.codes]) for factor in self.mixes]
        return np.array(
            [
                self.tamed.total(self.weights * time) / max((self.weights * time**2).sum(), 1e-9)
                for time in times
            ]
        )

    def figures(self, by_day: Ints, width: int) -> list[list[Figure]]:
        """(series, width) the figures of some runs of days, given each day's run."""
        rows, evidence, sums, squares = (_sum_runs(part, by_day, width) for part in self._days)
        worth = evidence / self._dispersion[:, None]
        if self.measure is None or self.is_share:
            return [
                list(map(share_figure, counts, rows.tolist(), own, strict=True))
                for counts, own in zip(sums.tolist(), worth.tolist(), strict=True)
            ]
        moments = Moments(rows, worth[0], sums[0], squares[0], self.centre, self.scale)
        return [moments.figures(self.measure.bounds)]

    @cached_property
    def _days(self) -> tuple[Floats, Floats, Floats, Floats]:
        """By day: the records and their weight; then for each series its sums, and those of its squares."""
        codes, days, known = self.calendar.dates.codes, self.calendar.dates.width, self.known.astype(float)
        rows, evidence = (sums_at(codes, days, own) for own in (known, self.weights))
        return rows, evidence, self.series.by(codes, days), self.series.squared.by(codes, days)

    @cached_property
    def _dispersion(self) -> Floats:
        """(series,) how many times more the days of a period differ than independent records would."""
        dates, places, evidence = self.calendar.dates, self.calendar.places, self._days[1]
        sums, periods = self.tamed.by(dates.codes, dates.width, self.weights), len(self.calendar.periods)
        sizes = _sum_runs(evidence, places, periods)
        means = _sum_runs(sums, places, periods) / sizes.clip(1e-9)
        scatter = ((sums - evidence * means[:, places]) ** 2 / evidence.clip(1e-9)).sum(axis=1)
        freedom = max(np.count_nonzero(evidence) - np.count_nonzero(sizes), 1)
        return np.maximum(scatter / freedom / self.spreads.clip(1e-9) ** 2, 1)


def tracks_of(sample: Sample, calendar: Calendar, mixes: Sequence[Factor]) -> list[Track]:
    """The groups', then each quantity's and each yes/no column's."""
    dated = calendar.dates.known
    tracks = [Track(calendar, None, sample.members, sample.members, dated, mixes)]
    for factor in sample.factors:
        known = dated & factor.known
        if not known.any():
            continue
        if factor.is_quantity:
            values, centre, scale = standardised(factor.values)
            tamed = values if factor.labels else _tamed(values, known)
            series = _marks(values, known), _marks(tamed, known)
            tracks.append(Track(calendar, factor, *series, known, mixes, centre, scale))
        elif factor.field.kind == YES_NO:
            yes, others = _marks(factor.values, known), [mix for mix in mixes if not follows(mix, factor)]
            tracks.append(Track(calendar, factor, yes, yes, known, others))
    return tracks


def _tamed(values: Floats, known: Flags) -> Floats:
    low, high = quantiles(np.sort(values[known]), _BULK)
    return values.clip(low, high) if low < high else values


def _marks(values: Floats, known: Flags) -> Marks:
    rows = np.flatnonzero(known)
    return Marks(rows, np.zeros(len(rows), np.int64), values[rows], 1)


def _sum_runs(daily: Floats, by_day: Ints, width: int) -> Floats:
    """Sums along the last axis, by each day's code."""
    sums = np.zeros((width, *daily.shape[:-1]))
    np.add.at(sums, by_day, daily.T)
    return sums.T
