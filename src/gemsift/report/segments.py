"""The parts of a table's report, ready for its templates."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from gemsift.report.charts import SIDE
from gemsift.report.colors import heat
from gemsift.report.grids import correlation_grid, profile_grid
from gemsift.report.member_charts import SMOOTH_POINTS, membership_charts, scatter_matrix, smooth_charts
from gemsift.report.search_charts import path_chart, trace_chart, trial_charts
from gemsift.report.segment_cards import segment_cards
from gemsift.report.wording import LABEL_LENGTH
from gemsift.results.segments import Segmentation


def segment_parts(
    segmentation: Segmentation, colors: Mapping[int, str], records: bool = True
) -> dict[str, Any]:
    """Without `records` there are no dots, nor the paths of the centres, which start at rows."""
    portrait, views = segmentation.portrait, segmentation.portrait.views
    flagged = pl.col("group").is_not_null() & (pl.col("note").cast(pl.String) != "")
    # With one segment every membership is 1, and its centre has nowhere to go.
    several = len(portrait.groups) > 1
    return {
        "SIDE": SIDE,
        "SMOOTH_POINTS": SMOOTH_POINTS,
        "LABEL_LENGTH": LABEL_LENGTH,
        "flagged": segmentation.assignments.select(flagged.sum()).item(),
        "columns": segmentation.columns,
        "kinds": segmentation.kinds,
        "reasons": segmentation.reasons,
        "id_column": segmentation.id_column,
        "quoted": segmentation.texts is not None,
        "views": views,
        "search": views.search,
        "cards": segment_cards(segmentation),
        "profiles": profile_grid(portrait),
        "correlations": correlation_grid(portrait) if several else None,
        "scatter": scatter_matrix(views, colors) if records else [],
        "paths": path_chart(views, colors) if several and records else None,
        "memberships": membership_charts(views, colors) if several and records else [],
        "smooths": smooth_charts(views, colors, SMOOTH_POINTS if records else 0) if several else [],
        "trials": trial_charts(views.search),
        "traces": trace_chart(views.search),
        "chain_colors": heat(len(views.search.temperatures)),
    }
