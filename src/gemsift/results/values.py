"""A column's numbers as plain values that JSON can hold, and as a reader sees them."""

import math

import numpy as np

from gemsift.reading.fields import CHOICES, DATE, Field
from gemsift.results.grouping import Value

_MINUTES_A_DAY = 24 * 60
# Enough for any measurement, and too few to show the noise of float arithmetic.
_DIGITS = 13


def plain(field: Field, number: float) -> Value | None:
    """A choice's level, a date in ISO form, or a Python float; None where it is missing."""
    if not math.isfinite(number):
        return None
    if field.kind in CHOICES:
        return field.levels[int(number)]
    return iso_date(number) if field.kind == DATE else float(f"{number:.{_DIGITS}g}")


def iso_date(days: float) -> str:
    """With the time of day, unless that is midnight."""
    return str(np.datetime64(round(days * _MINUTES_A_DAY), "m")).removesuffix("T00:00")


def magnitude(value: Value) -> float:
    """The number that a quantity's `plain` value stands for."""
    if isinstance(value, str):
        return int(np.datetime64(value, "m").astype(np.int64)) / _MINUTES_A_DAY
    return value


def thousands_mark(low: float, high: float) -> str:
    """None for a column that lies between these and looks like years."""
    return "" if low > 1800 and high < 2200 else ","


def figure(number: float, step: float = 0, prefix: str = "", suffix: str = "", comma: str = ",") -> str:
    """A number to the decimal place of `step`; without one, to three digits or all its whole ones."""
    if number == 0:
        return f"{prefix}0{suffix}"
    leading = math.floor(math.log10(abs(number)))
    places = min(-math.floor(math.log10(step)), _DIGITS - leading) if step > 0 else max(2 - leading, 0)
    size = abs(round(number, places))
    if not -6 <= leading < _DIGITS + 2:
        digits = f"{size:.{max(places + leading + 1, 1) if step > 0 else 3}g}"
    else:
        digits = f"{size:{comma}.{max(places, 0)}f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return f"{'−' if number < 0 and size else ''}{prefix}{digits}{suffix}"


def clip(text: str, length: int) -> str:
    """The text, cut to a length in characters and marked if it was cut."""
    return text if len(text) <= length else text[:length].rstrip() + "…"


def bare(name: str) -> str:
    """A user's name or value as a sentence holds it: on one line, and enough of it to recognise."""
    return clip(" ".join(name.split()), 60)
