"""The charts of the sampled rows: their values, and their memberships."""

from collections.abc import Mapping

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.report.charts import Axis, Chart, Mark, axis, column_axis, dots, dots_by_group, jittered, line
from gemsift.report.colors import INK
from gemsift.results.views import Plotted, Scale, Views

# The largest segments get charts of their own. More would go unread, and swell the file.
_MOST_CHARTED = 8
# A small chart needs fewer points, and those of a sample come in random order.
SMOOTH_POINTS = 400
# The axis of log membership ends between these: below the last, every row is equally out of the question.
_FLOORS = -30.0, -3.0
_MEMBERSHIP = Axis("membership", [(0, "0"), (0.5, "0.5"), (1, "1")])


def scatter_matrix(views: Views, colors: Mapping[int, str]) -> list[list[Chart]]:
    """The rows of the lower triangle. A lone column is drawn against the segments instead."""
    sides = [(column_axis(column), places(column, at)) for at, column in enumerate(views.scatter)]
    if len(sides) == 1:
        scale = Scale(0.5, len(colors) + 0.5, step=1)
        sides.append((axis("segment", scale), jittered(views.labels + 1.0, scale, 1)))
    return [
        [
            Chart(across, up, dots_by_group(x, y, views.labels, colors), _numbers(x, y, views.labels, colors))
            for across, x in sides[:row]
        ]
        for row, (up, y) in enumerate(sides)
        if row
    ]


def _numbers(x: Floats, y: Floats, labels: Ints, colors: Mapping[int, str]) -> list[Mark]:
    """The largest segments' numbers amid their dots, so that colour is not the only way to tell them."""
    drawn = np.isfinite(x) & np.isfinite(y)
    clouds = [drawn & (labels == at) for at in range(min(len(colors), _MOST_CHARTED))]
    return [
        Mark(float(np.median(x[own])), float(np.median(y[own])), str(number), colors[number])
        for number, own in enumerate(clouds, 1)
        if own.any() and len(colors) > 1
    ]


def membership_charts(views: Views, colors: Mapping[int, str]) -> list[Chart]:
    """One for each of the largest segments, with the rows in order of their own segment."""
    order = np.argsort(views.labels, kind="stable")
    logs, x = views.log_memberships[order, :_MOST_CHARTED], (np.arange(len(order)) + 0.5) / len(order)
    scale = Scale(float(np.clip(np.nanmin(logs), *_FLOORS)), 0)
    across, up = Axis("rows, by their own segment", ()), axis("log membership", scale)
    labels = views.labels[order]
    return [
        Chart(across, up, dots_by_group(x, y, labels, colors), _numbers(x, y, labels, colors))
        for y in map(scale.place, logs.T)
    ]


def smooth_charts(views: Views, colors: Mapping[int, str], points: int) -> list[list[Chart]]:
    """A row for each of the largest segments, with a chart for each column."""
    memberships = np.exp(views.log_memberships[:points, :_MOST_CHARTED])
    sides = [(own, column_axis(own.column), places(own.column, 0)[:points]) for own in views.smooths]
    return [
        [
            Chart(
                across,
                _MEMBERSHIP,
                [dots(x, y, colors[at + 1]), line(own.places, own.memberships[:, at], INK)],
            )
            for own, across, x in sides
        ]
        for at, y in enumerate(memberships.T)
        if sides
    ]


def places(column: Plotted, seed: int) -> Floats:
    return jittered(column.values, column.facet.scale, seed)
