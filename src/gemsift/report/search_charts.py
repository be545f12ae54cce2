"""The charts of the search: the centres' paths, the criterion against k, and the chains."""

from collections.abc import Mapping

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.report.charts import Chart, Mark, axis, column_axis, dots, dots_by_group, line, scale_over
from gemsift.report.colors import ACCENT, INK, heat
from gemsift.report.member_charts import places
from gemsift.results.findings import SearchRecord
from gemsift.results.views import Scale, Views

# Steps drawn of a path or a trace: enough to show its shape.
_MOST_STEPS = 120
# The first rounds lie so far below the rest that an axis holding them would flatten every trace.
_WARM_UP = 0.1
# Beyond this many components, the tries at small k would crowd together on a linear axis.
_LINEAR_COMPONENTS = 40


def path_chart(views: Views, colors: Mapping[int, str]) -> Chart | None:
    """Over the scatter of two quantities, or one against the step."""
    search, columns = views.search, views.path_columns
    paths = [own.facet.scale.place(search.paths[own.facet.field.name]) for own in columns]
    if not paths or not paths[0].size:
        return None
    if len(columns) == 2:
        across = column_axis(columns[0])
        strokes = dots_by_group(places(columns[0], 0), places(columns[1], 1), views.labels, colors)
    else:
        steps = np.arange(1.0, len(paths[0]) + 1)
        scale = scale_over(steps, 1)
        across, strokes = axis("step", scale), []
        paths.insert(0, np.broadcast_to(scale.place(steps)[:, None], paths[0].shape))
    marks, drawn = [], _thinned(len(paths[0]))
    for x, y, owner in zip(paths[0][drawn].T, paths[1][drawn].T, search.owners.tolist(), strict=True):
        color = colors.get(owner + 1, INK)
        strokes += [line(x, y, color, "trail"), dots(x[:1], y[:1], color, "start")]
        if owner >= 0 and np.isfinite(x[-1] + y[-1]):
            marks.append(Mark(float(x[-1]), float(y[-1]), str(owner + 1), color))
    return Chart(across, column_axis(columns[-1]), strokes, marks)


def trial_charts(search: SearchRecord) -> list[Chart]:
    """The criterion against the number of components, then the stability if several were measured."""
    if len(search.trials) < 2:
        return []
    table = np.array([(own.components, own.criterion, own.stability) for own in search.trials], float)
    tried, criteria, stabilities = table.T
    charts = [_against_components(tried, criteria, "BIC (lower is better)", scale_over(criteria), search)]
    if np.isfinite(stabilities).sum() > 1:
        charts.append(
            _against_components(tried, stabilities, "stability (adjusted Rand)", Scale(0, 1), search)
        )
    return charts


def trace_chart(search: SearchRecord) -> Chart | None:
    if not search.traces.size:
        return None
    rounds, drawn = np.arange(1.0, len(search.traces) + 1), _thinned(len(search.traces))
    across, up = scale_over(rounds, 1), scale_over(search.traces[int(_WARM_UP * len(rounds)) :])
    traces = np.where(search.traces < up.low, np.nan, search.traces)
    chains = zip(traces[drawn].T, heat(search.traces.shape[1]), strict=True)
    strokes = [line(across.place(rounds[drawn]), up.place(trace), color) for trace, color in chains]
    return Chart(axis("round", across), axis("penalised log-likelihood", up), strokes[::-1])


def _against_components(tried: Floats, values: Floats, label: str, up: Scale, search: SearchRecord) -> Chart:
    across = scale_over(tried, 1)
    if across.high > _LINEAR_COMPONENTS:
        across = Scale(across.low, across.high, knee=1, step=1)
    x, y = across.place(tried), np.where(np.isfinite(values), up.place(values), np.nan)
    chosen = across.place(np.full(2, float(search.components)))
    strokes = [line(chosen, np.array([0.0, 1.0]), ACCENT, "rule"), line(x, y, INK), dots(x, y, INK, "start")]
    there = y[(tried == search.components) & np.isfinite(y)].tolist()
    marks = [Mark(float(chosen[0]), place, str(search.components), ACCENT) for place in there]
    return Chart(axis("components (k)", across), axis(label, up), strokes, marks)


def _thinned(steps: int) -> Ints:
    return np.linspace(0, steps - 1, min(steps, _MOST_STEPS)).round().astype(np.int64)
