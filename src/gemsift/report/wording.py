"""Numbers as a reader sees them."""

import math

from gemsift.reading.fields import CHOICES
from gemsift.results.grouping import Value
from gemsift.results.values import clip, figure, thousands_mark
from gemsift.results.views import Facet

# A group that keeps three quarters of its members under resampling is safe to quote.
STABLE_FROM = 0.75
# Below one half, a group differs from its closest match more than it agrees with it.
FAIR_FROM = 0.5
# Enough of a header or a level to recognise it.
LABEL_LENGTH = 60
NOTHING = "–"


def stability_word(value: float) -> str:
    """Put a mean Jaccard overlap in a word: "stable" from 0.75, "fair" from 0.5, else "weak"."""
    if value >= STABLE_FROM:
        return "stable"
    return "fair" if value >= FAIR_FROM else "weak"


def stability_figure(value: float) -> str:
    """Two decimals, rounded down so that a "fair" 0.748 is not shown as a stable 0.75."""
    if math.isnan(value):
        return ""
    return f"{math.floor(round(value * 100, 4)) / 100:.2f}"


def number(value: int) -> str:
    """A whole number with its thousands marked."""
    return f"{value:,}"


def share(part: float, whole: float) -> str:
    """A percentage that never rounds some to none, or most to all."""
    if part == whole:
        return "100%"
    percent = 100 * part / whole
    if 0 < percent < 0.1:
        return "<0.1%"
    return ">99.9%" if percent > 99.9 else f"{percent:.1f}%"


def percent(part: float) -> str:
    """A share from 0 to 1 as a whole percentage, which likewise keeps "0%" and "100%" for none and all."""
    if 0 < part < 0.01:
        return "<1%"
    return ">99%" if 0.99 < part < 1 else f"{part:.0%}"


def cell_value(value: Value | None, facet: Facet, finer: float = 1) -> str:
    """A value of a column, with its unit and no more digits than tell it from the column's others."""
    field = facet.field
    if value is None:
        return NOTHING
    if not isinstance(value, str):
        step, comma = (
            min(facet.grain / finer, _whole_step(value)),
            thousands_mark(facet.scale.low, facet.scale.high),
        )
        return figure(value, step, field.prefix, field.suffix, comma)
    if field.kind in CHOICES:
        return clip(value, LABEL_LENGTH)
    # A column that spans only days needs its hours.
    return value.replace("T", " ") if facet.grain < 0.1 else value.partition("T")[0]


def _whole_step(value: float) -> float:
    """Keeps every whole digit, and two digits of a number under one."""
    return min(abs(value) / 10, 1) or 1
