"""Small charts along the dates: the records in each period, and each series with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats
from gemsift.report.axes import Tick, ticks
from gemsift.report.charts import SIDE, Stroke, dots, line, scale_over
from gemsift.report.colors import ACCENT
from gemsift.report.contrast_tables import FEWEST_SHARED
from gemsift.report.naming import Names
from gemsift.report.wording import LABEL_LENGTH
from gemsift.results.contrasts import MIX, NONE, Contrasts, Finding, Period, Series, Timeline
from gemsift.results.values import clip
from gemsift.results.views import Scale

# Charts in view and in all, for one column of dates; and such columns.
_IN_VIEW, _MOST_CHARTS, _MOST_TIMELINES = 11, 35, 4
_GREY = "#66707d"
# The part of its period that a bar fills.
_BAR = 0.8


@dataclass(frozen=True)
class TrendChart:
    """`group` is None for a measure or for the records, which `title` then names."""

    group: int | None
    title: str
    verdict: str
    words: str
    y: Sequence[Tick]
    strokes: Sequence[Stroke]


@dataclass(frozen=True)
class TimelineView:
    """`shown` starts with the chart of the records. `omitted` counts the series that have no chart."""

    timeline: Timeline
    findings: Sequence[Finding]
    x: Sequence[Tick]
    shown: Sequence[TrendChart]
    folded: Sequence[TrendChart]
    omitted: int


def timeline_views(contrasts: Contrasts, names: Names, records: bool) -> list[TimelineView]:
    """Those with trends come first."""
    dated = [own for own in contrasts.timelines if own.periods]
    dated.sort(key=lambda own: all(series.verdict == NONE for series in own.series))
    return [_view(own, contrasts, names, 1 if records else FEWEST_SHARED) for own in dated[:_MOST_TIMELINES]]


def _view(timeline: Timeline, contrasts: Contrasts, names: Names, fewest: int) -> TimelineView:
    # A lone group's share is always the whole.
    series = [own for own in timeline.series if own.group is None or len(contrasts.shares) > 1]
    series.sort(key=lambda own: (own.verdict == NONE, own.verdict == MIX, own.group is None))
    x = (np.arange(len(timeline.periods)) + 0.5) / len(timeline.periods)
    charts = [_series_chart(own, timeline, x, names, fewest) for own in series[:_MOST_CHARTS]]
    moving = sum(own.verdict != NONE for own in series)
    # Where something moved, the flat ones only fill its last row of three.
    in_view = min(moving + (2 - moving) % 3 if moving else 5, _IN_VIEW)
    ends = sorted({0, len(x) - 1} | ({len(x) // 2} if timeline.obstacle else set()))
    return TimelineView(
        timeline,
        [own for own in contrasts.trends if own.column == timeline.column],
        [(float(x[at]), timeline.periods[at].label) for at in ends],
        [_records_chart(timeline, x), *charts[:in_view]],
        charts[in_view:],
        len(series) - len(charts),
    )


def _records_chart(timeline: Timeline, x: Floats) -> TrendChart:
    periods = timeline.periods
    scale = Scale(0, max(max(own.rows for own in periods), 1), step=1)
    marks = ticks(scale)
    bars = [
        Stroke(style, _GREY, _bars(periods, x, scale, partial))
        for style, partial in (("bars", False), ("partial", True))
    ]
    words = f"A pale bar is only part of a {timeline.unit}" if bars[1].data else "Those that have a group"
    return TrendChart(None, f"Records per {timeline.unit}", NONE, words, marks, [_rules(marks), *bars])


def _bars(periods: Sequence[Period], x: Floats, scale: Scale, partial: bool) -> str:
    width = _BAR * SIDE / max(len(x), 6)
    return "".join(
        f"M{middle * SIDE - width / 2:.0f} {SIDE}v{-SIDE * own.rows / scale.high:.0f}h{width:.1f}V{SIDE}z"
        for own, middle in zip(periods, x.tolist(), strict=True)
        if own.rows and own.partial == partial
    )


def _series_chart(series: Series, timeline: Timeline, x: Floats, names: Names, fewest: int) -> TrendChart:
    value, low, high = np.array([(own.value, own.low, own.high) for own in series.points], float).T
    rows, thin = np.array([own.rows for own in series.points]), np.array([own.thin for own in series.points])
    value[rows < fewest] = np.nan
    is_share = any(own.count is not None for own in series.points)
    scale, marks = _y_axis(np.r_[value, low[~thin], high[~thin]], is_share, series)
    known = np.isfinite(value)
    low, high = (scale.place(np.asarray(np.where(np.isfinite(end), end, value))) for end in (low, high))
    value, color = scale.place(value), ACCENT if series.group is None else names.colors[series.group]
    if series.verdict == MIX:
        # No line joins these, so that no eye follows one up or down.
        color = _GREY
        spans = (line(x[[at, at]], np.array([low[at], high[at]]), color).data for at in np.flatnonzero(known))
        strokes = [Stroke("spans", color, "".join(spans))]
    else:
        runs = [run[known[run]] for run in np.split(np.arange(len(x)), np.flatnonzero(~known))]
        bands = (
            line(np.r_[x[run], x[run][::-1]], np.r_[high[run], low[run][::-1]], color).data for run in runs
        )
        strokes = [
            Stroke("band", color, "".join(bands)),
            Stroke("course", color, "".join(line(x[run], value[run], color).data for run in runs)),
        ]
    strokes += [dots(x, value, color, "points"), dots(x[thin], value[thin], "#fff", "hollow")]
    measure = clip(series.measure or "", LABEL_LENGTH)
    title = "" if series.group else f"{measure}, rate of yes" if is_share else f"{measure}, mean"
    words = _verdict_words(series.verdict, timeline.shifting)
    return TrendChart(series.group, title, series.verdict, words, marks, [_rules(marks), *strokes])


def _y_axis(values: Floats, is_share: bool, series: Series) -> tuple[Scale, list[Tick]]:
    """Shares start from zero."""
    scale = scale_over(values)
    if is_share:
        top = min(max(scale.high, 0.01), 1)
        return Scale(0, top), [(place, f"{text}%") for place, text in ticks(Scale(0, 100 * top))]
    return scale, [(place, f"{series.prefix}{text}{series.suffix}") for place, text in ticks(scale)]


def _rules(marks: Sequence[Tick]) -> Stroke:
    return Stroke("rules", "#e3e3df", "".join(f"M0 {SIDE * (1 - place):.0f}H{SIDE}" for place, _ in marks))


def _verdict_words(verdict: str, shifting: Sequence[str]) -> str:
    if verdict == NONE:
        return "No trend can be shown"
    if verdict == MIX:
        return "A change of mix, not a trend"
    within = f" within each {clip(', '.join(shifting), LABEL_LENGTH)}" if shifting else ""
    return verdict.capitalize() + within
