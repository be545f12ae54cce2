"""Each group's outcome, with its 95% interval."""

import math
from dataclasses import asdict

import numpy as np

from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.describe.tallies import level_counts
from gemsift.reading.fields import CHOICES, Column, Field
from gemsift.results.grouping import Estimate, Outcome
from gemsift.results.values import plain

# A 95% interval leaves 2.5% on each side, and this is the normal distribution's quantile there.
_UPPER, _Z = 0.975, 1.959963984540054


def outcome_by_group(outcome: Column, labels: Ints, count: int) -> tuple[Outcome, ...]:
    """The outcome of each label from 0 to count - 1. Rows labelled -1 or without a value take no part.

    With two levels, the rate is that of the second: the yes, or a category's rarer level.
    """
    field = outcome.field
    if field.kind in CHOICES and field.levels:
        counts = level_counts(outcome, labels, count)
        return tuple(_shares(field, own, counts.sum(axis=0)) for own in counts)
    known = np.where(np.isfinite(outcome.values), labels, -1)
    overall = _mean(outcome.values[known >= 0])
    return tuple(_average(field, outcome.values[rows], overall) for rows in members_of(known, count))


def wilson_interval(hits: int, rows: int) -> tuple[float, float]:
    """The 95% score interval of a rate, which stays within 0 and 1 however few the rows."""
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (rows - hits) / rows + _Z**2 / 4)
    low, high = (centre - reach) / (rows + _Z**2), (centre + reach) / (rows + _Z**2)
    return (low if hits else 0.0), (high if hits < rows else 1.0)


def _shares(field: Field, own: Ints, everyone: Ints) -> Outcome:
    rows, total = int(own.sum()), int(everyone.sum())

    def estimate(level: str, hits: int, all_hits: int) -> Estimate:
        low, high = wilson_interval(hits, rows) if rows else (None, None)
        return Estimate(
            level, hits, hits / rows if rows else None, low, high, all_hits / total if total else None
        )

    levels = tuple(map(estimate, field.levels, own.tolist(), everyone.tolist(), strict=True))
    if len(levels) <= 2:
        return Outcome(**asdict(levels[-1]), column=field.name, measure="rate", rows=rows)
    commonest = levels[int(own.argmax())]
    return Outcome(**asdict(commonest), column=field.name, measure="shares", rows=rows, levels=levels)


def _average(field: Field, values: Floats, overall: float) -> Outcome:
    """Student's interval for the mean."""
    # Imported here because it takes longer than describing a table, and most outcomes are rates.
    from scipy.special import stdtrit

    rows, mean, reach = len(values), _mean(values), math.nan
    if rows > 1:
        reach = stdtrit(rows - 1, _UPPER) * np.sort(values).std(ddof=1) / math.sqrt(rows)
    value, low, high, everyone = (plain(field, at) for at in (mean, mean - reach, mean + reach, overall))
    unit = field.prefix, field.suffix
    return Outcome(None, None, value, low, high, everyone, field.name, "mean", rows, (), *unit)


def _mean(values: Floats) -> float:
    """Summed in rising order, so that the order of the rows cannot change a digit."""
    return float(np.sort(values).mean()) if len(values) else math.nan
