"""A column of dates as a calendar, and whether it can bear a trend."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gemsift.compute.arrays import Ints
from gemsift.describe.contrasts.factors import Factor, cut
from gemsift.describe.contrasts.wording import Voice, percentage
from gemsift.describe.tallies import quantiles
from gemsift.reading.wording import counted
from gemsift.results.contrasts import Period
from gemsift.results.values import bare, iso_date

# Fewer days than this cannot show how much days differ anyway.
_FEWEST_DAYS = 8
# In under three weeks a trend cannot be told from the rhythm of the week.
_SHORTEST_SPAN = 21
# A day with more of the records than this decides any line drawn through it.
_BUSIEST = 0.25
_FEWEST_RECORDS = 40
# A chart has room for this many periods, and each should hold enough records for a share.
_MOST_PERIODS, _FEWEST_PERIODS, _RECORDS_A_PERIOD = 40, 4, 40
# A date further outside this bulk than the bulk is wide, and a year at least, is a slip such as 1970-01-01.
_BULK, _YEAR = np.array([0.02, 0.98]), 365
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_UNITS = ("day", "week", *_MONTHS)
# 1970 began on the fourth day of a week.
_SINCE_MONDAY = 3


@dataclass(frozen=True, eq=False)
class Calendar:
    """The days that have records, and the periods that they fall in.

    Attributes:
        dates: Its steps are the `days`. Stray dates are missing from it, and `strays` counts them.
        days: (steps,) since 1970, and `places` the period of each.
    """

    dates: Factor
    days: Ints
    strays: int
    unit: str
    periods: tuple[Period, ...]
    places: Ints

    def codes(self, by_day: Ints, width: int) -> Ints:
        """(records,) the code of each record's day, or `width` if it has no date."""
        return np.append(by_day, width)[self.dates.codes]


def calendar_of(dates: Factor) -> Calendar:
    first, last = quantiles(np.sort(dates.values[dates.known]), _BULK)
    reach = max(last - first, _YEAR)
    strays = (dates.values < first - reach) | (dates.values > last + reach)
    if strays.any():
        dates = cut(dates.field, np.where(strays, np.nan, dates.values), dates.weights)
    days = np.zeros(dates.width, np.int64)
    days[dates.codes[dates.known]] = np.floor(dates.values[dates.known])
    unit = _unit(days, int(dates.counts.sum()))
    numbers = period_numbers(days, unit)
    starts = _starts(np.arange(numbers[0], numbers[-1] + 2), unit).tolist()
    rows = np.bincount(numbers - numbers[0], dates.counts).astype(np.int64).tolist()
    periods = [
        Period(_label(start, unit), iso_date(start), iso_date(after - 1), count, False)
        for (start, after), count in zip(pairwise(starts), rows, strict=True)
    ]
    # Dates that come once a week or once a month stand for the days up to the next.
    gap = int(np.diff(days).min(initial=_YEAR))
    for at, uncovered in ((0, days[0] - starts[0]), (-1, starts[-1] - 1 - days[-1])):
        if uncovered > gap + (starts[1] - starts[0]) // 10 - 1:
            periods[at] = replace(periods[at], partial=True)
    return Calendar(dates, days, int(strays.sum()), unit, tuple(periods), numbers - numbers[0])


def obstacle(calendar: Calendar, voice: Voice) -> str | None:
    """Why these dates cannot bear a trend, if they cannot."""
    dates, days = calendar.dates, calendar.days
    rows, span, busiest = int(dates.counts.sum()), int(days[-1] - days[0]) + 1, int(dates.counts.argmax())
    if len(days) < _FEWEST_DAYS:
        reason = f"the {voice.nouns} fall on only {counted(len(days), 'day')}"
    elif (most := int(dates.counts[busiest])) > _BUSIEST * rows:
        reason = (
            f"one day, {iso_date(int(days[busiest]))}, holds {percentage(most / rows)} of the "
            f"{voice.nouns} ({most:,} of {rows:,})"
        )
    elif span < _SHORTEST_SPAN:
        reason = f"the {voice.nouns} span only {span} days"
    elif dates.evidence.sum() < _FEWEST_RECORDS:
        reason = f"it dates only {voice.count(round(dates.evidence.sum()))}, repeats apart"
    else:
        return None
    return f"No trend can be read from {bare(dates.field.name)}: {reason}"


def period_numbers(days: Ints, unit: str) -> Ints:
    """Periods since the one in which 1970 began."""
    if unit in _MONTHS:
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) // _MONTHS[unit]
    return days if unit == "day" else (days + _SINCE_MONDAY) // 7


def _starts(numbers: Ints, unit: str) -> Ints:
    if unit in _MONTHS:
        return (numbers * _MONTHS[unit]).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return numbers if unit == "day" else 7 * numbers - _SINCE_MONDAY


def _unit(days: Ints, rows: int) -> str:
    """The finest whose periods are few and well filled, unless the next would leave too few to draw."""
    numbers = [period_numbers(days, unit) for unit in _UNITS]
    spans = [int(own[-1] - own[0]) + 1 for own in numbers]
    for unit, own, span, coarser in zip(_UNITS, numbers, spans, spans[1:], strict=False):
        filled = rows >= _RECORDS_A_PERIOD * span and 2 * len(np.unique(own)) > span
        if span <= _MOST_PERIODS and (filled or coarser < _FEWEST_PERIODS):
            return unit
    return _UNITS[-1]


def _label(start: int, unit: str) -> str:
    date = iso_date(start)
    year, month, _ = date.rsplit("-", 2)
    labels = {"year": year, "quarter": f"{year} Q{(int(month) + 2) // 3}", "month": f"{year}-{month}"}
    return labels.get(unit, date)
