"""The evidence on the groups: findings, changes, contrasts, trends and the rows that fit least."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from markupsafe import Markup

from gemsift.report.contrast_tables import FEWEST_SHARED, contrast_parts
from gemsift.report.naming import Names
from gemsift.report.templating import fill
from gemsift.report.trend_charts import timeline_views
from gemsift.results.grouping import OWN_COLUMNS, Grouping
from gemsift.results.review import Changes, Stray
from gemsift.results.segments import Segmentation
from gemsift.results.values import clip

# Enough of a text to judge its group by, and as many of a table's columns as fit beside it.
_TEXT_LENGTH, _VALUE_LENGTH, _MOST_VALUES = 400, 40, 8
_MOST_CHANGES = 40
# Words or rows to start a new group from.
_SEEDS = 5


@dataclass(frozen=True)
class StrayTable:
    """`lines` hold a stray, its id, its values in `columns`, and its text."""

    columns: Sequence[str]
    lines: Sequence[tuple[Stray, str | None, list[str], str | None]]


def review_sections(
    grouping: Grouping | Segmentation, context: dict[str, Any], records: bool
) -> dict[str, Markup]:
    """Each section that has something to say, by its id. Without `records`, none shows a single record."""
    review, contrasts = grouping.review, grouping.review.contrasts
    names = Names(grouping.groups, context["colors"])
    readable = records and isinstance(grouping, Grouping)
    own: dict[str, dict[str, Any]] = {}
    if contrasts.headlines or contrasts.limits:
        own["findings"] = {}
    if review.changes:
        own["changes"] = _change_parts(grouping, review.changes, records)
    if contrasts.breakdowns and len(grouping.groups) > 1:
        own["contrasts"] = contrast_parts(contrasts, names, records, readable)
    if timelines := timeline_views(contrasts, names, records):
        own["trends"] = {"timelines": timelines}
    if records and review.least_fitting:
        own["strays"] = {"strays": _stray_table(grouping, review.least_fitting)}
    shared = context | {"contrasts": contrasts, "names": names, "readable": readable}
    return {key: Markup(fill(f"review/{key}.html", shared | parts)) for key, parts in own.items()}


def _change_parts(grouping: Grouping | Segmentation, changes: Changes, records: bool) -> dict[str, Any]:
    """Of many groups, those that changed most."""
    ranked = sorted(
        changes.groups, key=lambda own: (own.former == (own.name,), -own.gained - own.lost - own.new)
    )
    shown = sorted(ranked[:_MOST_CHANGES], key=lambda own: own.group)
    same = all(own.before == own.size and own.former == (own.name,) and not own.gained for own in ranked)
    terms = changes.stray_terms if records or changes.unfitting >= FEWEST_SHARED else ()
    strays = _stray_table(grouping, changes.strays) if records and changes.strays else None
    return {
        "changes": changes,
        "changed": [] if same and not changes.new_rows else shown,
        "terms": terms,
        "strays": strays,
        "recipe": _recipe(terms, strays),
    }


def _recipe(terms: Sequence[str], strays: StrayTable | None) -> str:
    """The line of a guide's entry that would gather the strays."""
    if terms:
        return f"keywords = {json.dumps(terms[:_SEEDS], ensure_ascii=False)}"
    rows = [stray.row if id is None else id for stray, id, *_ in strays.lines] if strays else []
    return f"rows = {json.dumps(rows[:_SEEDS], ensure_ascii=False)}"


def _stray_table(grouping: Grouping | Segmentation, strays: Sequence[Stray]) -> StrayTable:
    ids, table = grouping.review.ids, grouping.assignments
    columns = []
    if isinstance(grouping, Segmentation):
        columns = [facet.field.name for facet in grouping.portrait.facets if facet.used][:_MOST_VALUES]
    rows = [stray.row - 1 for stray in strays]
    cells = [_cells(table, name, rows) for name in columns]
    lines = [
        (stray, None if ids is None else ids[row], [own[at] for own in cells], _text(grouping, stray))
        for at, (stray, row) in enumerate(zip(strays, rows, strict=True))
    ]
    return StrayTable(columns, lines)


def _cells(table: pl.DataFrame, name: str, rows: list[int]) -> list[str]:
    """As the input spells them."""
    column = table.get_column(f"{name}_input" if name in OWN_COLUMNS else name, default=None)
    values = [None] * len(rows) if column is None else column.gather(rows).to_list()
    texts = (
        f"{value:.10g}" if isinstance(value, float) else "" if value is None else str(value)
        for value in values
    )
    return [clip(text, _VALUE_LENGTH) for text in texts]


def _text(grouping: Grouping | Segmentation, stray: Stray) -> str | None:
    if isinstance(grouping, Grouping) and grouping.sentences is not None and stray.sentence is not None:
        first = grouping.sentences["row"].search_sorted(stray.row, "left")
        return clip(grouping.sentences["text"][first + stray.sentence - 1] or "", _TEXT_LENGTH)
    return None if grouping.texts is None else clip(grouping.texts[stray.row - 1] or "", _TEXT_LENGTH)
