"""How membership of each segment goes with the columns, on a sample of the rows."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.describe.lowess import lowess
from gemsift.reading.fields import CHOICES, Column
from gemsift.results.findings import Findings
from gemsift.results.views import Correlation, Facet, Plotted, Smooth, Views

# More points than this only paint over each other. Many groups get more, up to a bound on the file's size.
_POINTS, _POINTS_A_GROUP, _MOST_POINTS = 1_000, 30, 3_000
# A correlation over this many rows is good to about 0.03.
_CORRELATED = 5_000
_SCATTERED, _SMOOTHED, _CORRELATED_COLUMNS, _CORRELATED_LEVELS = 5, 4, 30, 6
# The share of the points in each local fit: narrow enough to show a segment that lies in the middle.
_SPAN, _SMOOTH_PLACES = 0.3, 40
# Beyond these quantiles, a smooth would follow a few stray points.
_SMOOTH_REACH = 0.01, 0.99
# log(-log M) is infinite at 0 and 1, and grows much faster towards 1, so that end is clipped sooner.
_CLIP = 0.001, 0.99


def leading_places(findings: Findings, most: int) -> Ints:
    """Places in the sample: its first `most`, and a few more of any group that those would slight."""
    count = len(findings.stability)
    least = max(most // (4 * count), 1)
    firsts = [own[:least] for own in members_of(findings.labels[findings.sample], count)]
    return np.union1d(np.arange(min(most, len(findings.sample))), np.concatenate(firsts))


def build_views(findings: Findings, facets: Sequence[Facet], columns: Mapping[str, Column]) -> Views:
    """`facets` are in the order of how telling they are."""
    points = min(max(_POINTS, _POINTS_A_GROUP * len(findings.stability)), _MOST_POINTS)
    shown = leading_places(findings, points)
    rows, logs = findings.sample[shown], findings.log_memberships[shown]
    plotted = [Plotted(facet, columns[facet.field.name].values[rows]) for facet in facets if facet.used]
    plotted = [column for column in plotted if np.isfinite(column.values).any()]
    quantities = [column for column in plotted if column.facet.field.kind not in CHOICES]
    # A scatter of two choices is only a grid of blots, so choices make up the numbers and no more.
    choices = [column for column in plotted if column.facet.field.kind in CHOICES]
    scatter = (quantities + choices[: max(_SCATTERED - 1 - len(quantities), 0)])[:_SCATTERED]
    tracked = [column for column in quantities if column.facet.field.name in findings.search.paths]
    wider = leading_places(findings, _CORRELATED)
    memberships = np.exp(findings.log_memberships[wider].astype(np.float64))
    correlated = (columns[facet.field.name] for facet in facets[:_CORRELATED_COLUMNS])

    def in_order(chosen: list[Plotted]) -> tuple[Plotted, ...]:
        """As in the table, so that an "x" runs across and a "y" up."""
        return tuple(sorted(chosen, key=lambda own: list(columns).index(own.facet.field.name)))

    return Views(
        labels=findings.labels[rows],
        log_memberships=logs,
        scatter=in_order(scatter),
        path_columns=in_order(tracked[:2]),
        correlations=tuple(
            line
            for column in correlated
            for line in _correlations(column, findings.sample[wider], memberships)
        ),
        correlated=len(wider),
        smooths=tuple(smooth(column, logs) for column in scatter[:_SMOOTHED]),
        search=findings.search,
    )


def smooth(column: Plotted, log_memberships: Floats) -> Smooth:
    """Smooth log(-log M) and turn it back, which keeps the curve between 0 and 1. A choice gets means."""
    known = np.isfinite(column.values)
    x = column.facet.scale.place(column.values[known])
    y = np.log(-np.clip(log_memberships[known], *np.log(_CLIP)))
    places = np.unique(x)
    if column.facet.field.kind in CHOICES:
        fitted = np.array([y[x == place].mean(axis=0) for place in places])
    else:
        if len(places) > _SMOOTH_PLACES:
            first, last = np.quantile(x, _SMOOTH_REACH)
            places = np.linspace(first, last, _SMOOTH_PLACES)
        fitted = lowess(x, y, places, _SPAN)
    # A line fitted at the end of the range can overshoot every point.
    return Smooth(column, places, np.exp(-np.exp(np.clip(fitted, y.min(axis=0), y.max(axis=0)))))


def correlate(values: Floats, memberships: Floats) -> Floats:
    """(groups,) Pearson's r over the rows that have a value; NaN where either side does not vary."""
    known = np.isfinite(values)
    if not known.all():
        values, memberships = values[known], memberships[known]
    if not len(values) or not np.ptp(values):
        return np.full(memberships.shape[1], np.nan)
    x, y = (values - values.mean()) / np.ptp(values), memberships - memberships.mean(axis=0)
    lengths = np.sqrt(np.einsum("p,p", x, x) * np.einsum("pg,pg->g", y, y))
    return np.einsum("p,pg->g", x, y) / np.where(lengths > 1e-9, lengths, np.nan)


def _correlations(column: Column, rows: Ints, memberships: Floats) -> Iterator[Correlation]:
    field, values = column.field, column.values[rows]
    if field.kind not in CHOICES:
        yield Correlation(field.name, None, correlate(values, memberships))
        return
    levels = list(enumerate(field.levels))
    # Of two levels, the first would only mirror the second.
    for at, level in levels[1:] if len(levels) == 2 else levels[:_CORRELATED_LEVELS]:
        has = np.where(np.isnan(values), np.nan, values == at)
        yield Correlation(field.name, level, correlate(has, memberships))
