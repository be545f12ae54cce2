"""Gather the sections of a report, with their styles and scripts, into one file."""

from typing import Any

from markupsafe import Markup

from gemsift.reading.guide import SENTENCE
from gemsift.report import outcomes
from gemsift.report.blocks import draw_blocks
from gemsift.report.colors import group_colors
from gemsift.report.payload import bare_payload, build_payload, editable
from gemsift.report.private import without_records
from gemsift.report.relations import draw_graph
from gemsift.report.review import review_sections
from gemsift.report.segments import segment_parts
from gemsift.report.templating import assets_of, fill
from gemsift.results.grouping import LEFT_OUT, Grouping
from gemsift.results.segments import Segmentation

# The cards and the data share this. What is left of 10 MB, a common limit for attachments,
# holds the styles, the scripts and the top of the page.
CONTENT_BYTES = 9_000_000
# In cascade order.
SHARED_STYLES = ("base", "header", "overview", "outcome", "cards", "review", "editing")
STYLES = (*SHARED_STYLES, "map", "reader")
SEGMENT_STYLES = (*SHARED_STYLES, "tables", "charts")
# They share one module scope. "families" and "main" run as they load.
EDITING_SCRIPTS = ("codebook", "guide", "history", "dialogs", "record", "marks", "editor")
SHARED_SCRIPTS = ("dom", "matching", "selection", "exports", "families", *EDITING_SCRIPTS)
EXPLORER_SCRIPTS = ("reader", "hits", "labels", "map", "region", "gestures", "explorer")


def render_report(grouping: Grouping | Segmentation, *, records: bool = True) -> str:
    """Return the whole report as one HTML page that needs no network. Write it as UTF-8.

    A page of documents holds their text, shortened or sampled where it would pass 10 MB, with their ids
    and levels of the described categories. A table's holds no rows but those it shows, and unnamed points.
    Without `records`, neither holds anything of a single record.
    """
    if isinstance(grouping, Segmentation):
        return _table_report(grouping if records else without_records(grouping), records)
    return _text_report(grouping if records else without_records(grouping), records)


def _text_report(grouping: Grouping, records: bool) -> str:
    context = _page_context(grouping, records)
    cards, sections = Markup(fill("cards.html", context)), _method_sections(grouping, context)
    if records:
        used = sum(len(part.encode()) for part in (cards, *sections.values(), *context["review"].values()))
        payload = build_payload(grouping, context["colors"], CONTENT_BYTES - used)
    else:
        payload = bare_payload(grouping, context["colors"], records)
    scripts = (*SHARED_SCRIPTS, *(EXPLORER_SCRIPTS if records else ()), "main")
    parts = {"cards": cards, "payload": payload, "sections": sections}
    return fill("report.html", context | parts | assets_of((*STYLES, *sections, "print"), scripts))


def _table_report(segmentation: Segmentation, records: bool) -> str:
    context = _page_context(segmentation, records)
    parts = segment_parts(segmentation, context["colors"], records)
    parts["payload"] = bare_payload(segmentation, context["colors"], records)
    assets = assets_of((*SEGMENT_STYLES, "print"), (*SHARED_SCRIPTS, "main"))
    return fill("segments/report.html", context | parts | assets)


def _page_context(grouping: Grouping | Segmentation, records: bool) -> dict[str, Any]:
    context = _context(grouping) | {"records": records, "editable": editable(grouping, records)}
    run = grouping.run
    context["unpicked"] = run.set_aside.get(LEFT_OUT, 0)
    # With sentences, `distinct` counts those and not the records.
    context["repeats"] = (
        grouping.review.contrasts.repeats if run.unit == SENTENCE else run.grouped - run.distinct
    )
    return context | {"review": review_sections(grouping, context, records)}


def _method_sections(grouping: Grouping, context: dict[str, Any]) -> dict[str, Markup]:
    """The sections that only some methods and options give, by the name of their template and stylesheet."""
    own: dict[str, dict[str, Any]] = {}
    if grouping.taxonomy:
        own["taxonomy"] = {"taxonomy": grouping.taxonomy}
    if grouping.matrix:
        own["blocks"] = {"matrix": grouping.matrix, "picture": draw_blocks(grouping.matrix)}
    if grouping.graph:
        own["relations"] = {"graph": grouping.graph, "drawing": draw_graph(grouping.graph)}
    return {name: Markup(fill(f"{name}.html", context | parts)) for name, parts in own.items()}


def render_summary(grouping: Grouping | Segmentation) -> str:
    """Return a table of the groups as an HTML fragment with no scripts, for notebooks."""
    return fill("summary.html", _context(grouping))


def _context(grouping: Grouping | Segmentation) -> dict[str, Any]:
    table = isinstance(grouping, Segmentation)
    sentences = grouping.run.unit == SENTENCE
    undivided = table and len(grouping.groups) == 1
    found = [group.outcome for group in grouping.groups if group.outcome]
    return {
        "run": grouping.run,
        "notes": grouping.notes,
        "groups": grouping.groups,
        "families": grouping.families,
        "group_by_number": {group.group: group for group in grouping.groups},
        "family_by_number": {family.family: family for family in grouping.families},
        "text_columns": [name for name, role in grouping.columns.items() if role == "text"],
        "colors": group_colors(grouping),
        "group_noun": "segment" if table else "group",
        "row_noun": "record" if table or sentences else "document",
        "by_sentence": sentences,
        "terms_noun": "Traits" if table else "Distinguishing terms",
        "undivided": undivided,
        "unreliable": undivided and grouping.run.k is None,
        "outcome": found[0] if len(found) == len(grouping.groups) else None,
        "outcome_axis": outcomes.shared_axis(found),
    }
