"""Round values to mark along an axis, and their labels."""

import math

import numpy as np

from gemsift.reading.fields import CHOICES, DATE, Field
from gemsift.results.values import clip, figure, iso_date, thousands_mark
from gemsift.results.views import Scale

#: A place from 0 to 1 along an axis, and its label.
type Tick = tuple[float, str]

# As many labels as fit under the narrowest chart, and how far apart they must be.
_MOST_STEPS, _MOST_DATES, _LEAST_GAP = 5.5, 3, 0.17
_MOST_LEVELS, _LEVEL_LENGTH = 5, 24
_MULTIPLES = ((1e9, "bn"), (1e6, "M"), (1e3, "k"))
# From this many days, an axis has at least two of the unit's starts.
_CALENDAR = (("Y", 731), ("M", 93), ("D", 3))


def ticks(scale: Scale, field: Field | None = None) -> list[Tick]:
    if field and field.kind in CHOICES:
        shown = range(0, len(field.levels), math.ceil(len(field.levels) / _MOST_LEVELS))
        marks = [(float(at), clip(field.levels[at], _LEVEL_LENGTH)) for at in shown]
    elif field and field.kind == DATE:
        marks = _dates(scale)
    else:
        marks = _powers(scale) if scale.knee else []
        marks = marks if len(marks) > 1 else _steps(scale)
    places = scale.place(np.array([value for value, _ in marks]))
    kept: list[Tick] = []
    for place, (_, label) in zip(places.tolist(), marks, strict=True):
        if not kept or place - kept[-1][0] >= _LEAST_GAP:
            kept.append((place, label))
    return kept


def _steps(scale: Scale) -> list[tuple[float, str]]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = max((scale.high - scale.low) / _MOST_STEPS, scale.step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
    multiples = range(math.ceil(scale.low / step), math.floor(scale.high / step + 1e-9) + 1)
    largest = max(abs(scale.low), abs(scale.high))
    comma = thousands_mark(scale.low, scale.high)
    return [(at * step, _compact(at * step, step, largest, comma)) for at in multiples]


def _powers(scale: Scale) -> list[tuple[float, str]]:
    """Zero and the powers of ten, for a log-like axis."""
    first = math.floor(math.log10(scale.knee))
    sizes = [10.0**power for power in range(first, min(first + 20, 308))]
    values = [*(-size for size in reversed(sizes)), 0.0, *sizes]
    inside = [value for value in values if scale.low <= value <= scale.high]
    return [(value, _compact(value, abs(value), 10 * abs(value))) for value in inside]


def _dates(scale: Scale) -> list[tuple[float, str]]:
    unit = next((unit for unit, days in _CALENDAR if scale.high - scale.low >= days), None)
    if unit is None:
        values = np.linspace(scale.low, scale.high, 5)[1::2].tolist()
        return [(value, iso_date(value)[5:].replace("T", " ")) for value in values]
    first, last = np.array([scale.low, scale.high]).astype(np.int64).astype("M8[D]").astype(f"M8[{unit}]")
    starts = first + np.arange(1, (last - first).astype(int) + 1).astype(f"m8[{unit}]")
    starts = starts[:: math.ceil(len(starts) / _MOST_DATES)]
    return [(float(start.astype("M8[D]").astype(np.int64)), str(start)) for start in starts]


def _compact(value: float, step: float, largest: float, comma: str = ",") -> str:
    for size, letter in _MULTIPLES:
        if value and 10 * size <= largest < 1e13 and step >= size / 10:
            return figure(value / size, step / size) + letter
    return figure(value, step, comma=comma)
