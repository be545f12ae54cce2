"""A chart as SVG paths in a square, which the page stretches to fit. Its text is laid over it as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.report.axes import Tick, ticks
from gemsift.results.views import Plotted, Scale

# The square's side: finer than a pixel in the widest chart, in three digits.
SIDE = 999
# Jitter fills this share of the gap between a column's values, so that they stay apart.
_JITTER = 0.6


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Sequence[Tick]


@dataclass(frozen=True)
class Stroke:
    """A path's `data`, drawn in a `style` of the stylesheet's: "dots", "line", "trail" or "rule"."""

    style: str
    color: str
    data: str


@dataclass(frozen=True)
class Mark:
    """A small label at a place in the unit square."""

    x: float
    y: float
    label: str
    color: str


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    strokes: Sequence[Stroke]
    marks: Sequence[Mark] = ()


def axis(label: str, scale: Scale) -> Axis:
    return Axis(label, ticks(scale))


def column_axis(column: Plotted) -> Axis:
    field, scale = column.facet.field, column.facet.scale
    return Axis(field.name + (" (log-like)" if scale.knee else ""), ticks(scale, field))


def scale_over(values: Floats, step: float = 0) -> Scale:
    """A linear scale that just holds the values."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    reach = step or abs(low) / 100 or 1
    return Scale(low, high, step=step) if low < high else Scale(low - reach, high + reach, step=step)


def jittered(values: Floats, scale: Scale, seed: int) -> Floats:
    """Places along the scale, shaken where the values are few. The same seed shakes them alike."""
    shake = np.random.default_rng(seed).uniform(-0.5, 0.5, len(values))
    return scale.place(values + shake * _JITTER * scale.step)


def dots(x: Floats, y: Floats, color: str, style: str = "dots") -> Stroke:
    """Each dot is a stroke of almost no length with round ends, a third of a circle element's size."""
    numbers = _coordinates(x, y)
    return Stroke(style, color, "M%d %dh.1" * (len(numbers) // 2) % numbers)


def dots_by_group(x: Floats, y: Floats, labels: Ints, colors: Mapping[int, str]) -> list[Stroke]:
    """The largest group is drawn first, so that it hides none of the smaller."""
    return [dots(x[labels == at], y[labels == at], colors[at + 1]) for at in np.unique(labels).tolist()]


def line(x: Floats, y: Floats, color: str, style: str = "line") -> Stroke:
    numbers = _coordinates(x, y)
    return Stroke(style, color, ("M" + "%d %d " * (len(numbers) // 2) + "h.1") % numbers if numbers else "")


def _coordinates(x: Floats, y: Floats) -> tuple[int, ...]:
    """x, y, x, y... of the points that have both, with y running down as in SVG."""
    points = np.column_stack([x, 1 - y])
    return tuple(np.rint(points[np.isfinite(points).all(axis=1)] * SIDE).astype(np.int64).ravel().tolist())
