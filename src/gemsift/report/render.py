"""Fill the templates, and gather them with the styles and scripts into one file."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gemsift.reading.wording import counted
from gemsift.report import outcomes, wording
from gemsift.report.blocks import draw_blocks
from gemsift.report.colors import group_colors
from gemsift.report.payload import build_payload
from gemsift.report.relations import draw_graph
from gemsift.report.segments import segment_parts
from gemsift.results.grouping import Grouping
from gemsift.results.segments import Segmentation
from gemsift.results.values import clip

# The cards and the data share this. What is left of 10 MB, a common limit for attachments,
# holds the styles, the scripts and the top of the page.
CONTENT_BYTES = 9_000_000
# In cascade order.
STYLES = ("base", "header", "overview", "outcome", "map", "reader", "cards", "print")
SEGMENT_STYLES = ("base", "header", "overview", "outcome", "cards", "tables", "charts", "print")
# They share one module scope, and only the last two run anything as they load.
SCRIPTS = ("dom", "matching", "selection", "reader", "hits", "labels", "map", "gestures", "families", "main")
SEGMENT_SCRIPTS = ("families",)


def render_report(grouping: Grouping | Segmentation, *, records: bool = True) -> str:
    """Return the whole report as one HTML page that needs no network. Write it as UTF-8.

    A page of documents holds their text, shortened or sampled where it would pass 10 MB, and none of
    the input's other columns. A table's holds no rows but the members to interview and unnamed points.
    """
    context = _context(grouping)
    if isinstance(grouping, Segmentation):
        parts = segment_parts(grouping, context["colors"]) | _assets(SEGMENT_STYLES, SEGMENT_SCRIPTS)
        return _render("segments/report.html", context | parts)
    cards = _render("cards.html", context)
    sections = _method_sections(grouping, context)
    used = sum(len(part.encode()) for part in (cards, *sections.values()))
    payload = build_payload(grouping, context["colors"], CONTENT_BYTES - used)
    parts = {"cards": Markup(cards), "payload": payload, "sections": sections}
    return _render("report.html", context | parts | _assets((*STYLES, *sections), SCRIPTS))


def _method_sections(grouping: Grouping, context: dict[str, Any]) -> dict[str, Markup]:
    """The sections that only some methods and options give, by the name of their template and stylesheet."""
    own: dict[str, dict[str, Any]] = {}
    if grouping.taxonomy:
        own["taxonomy"] = {"taxonomy": grouping.taxonomy}
    if grouping.matrix:
        own["blocks"] = {"matrix": grouping.matrix, "picture": draw_blocks(grouping.matrix)}
    if grouping.graph:
        own["relations"] = {"graph": grouping.graph, "drawing": draw_graph(grouping.graph)}
    return {name: Markup(_render(f"{name}.html", context | parts)) for name, parts in own.items()}


def render_summary(grouping: Grouping | Segmentation) -> str:
    """Return a table of the groups as an HTML fragment with no scripts, for notebooks."""
    return _render("summary.html", _context(grouping))


def _context(grouping: Grouping | Segmentation) -> dict[str, Any]:
    table = isinstance(grouping, Segmentation)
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
        "row_noun": "record" if table else "document",
        "terms_noun": "Traits" if table else "Distinguishing terms",
        "undivided": undivided,
        "unreliable": undivided and grouping.run.k is None,
        "outcome": found[0] if len(found) == len(grouping.groups) else None,
        "outcome_axis": outcomes.shared_axis(found),
    }


def _assets(styles: tuple[str, ...], scripts: tuple[str, ...]) -> dict[str, Any]:
    script = _bundle("scripts", scripts, "js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {"style": _bundle("styles", styles, "css"), "script": script, "script_hash": Markup(digest)}


def _render(template: str, context: dict[str, Any]) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gemsift.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Folding constants costs more in compiling than it saves in one render.
        optimized=False,
    )
    environment.filters.update(
        clip=clip,
        counted=counted,
        number=wording.number,
        outcome_figure=outcomes.outcome_figure,
        percent=wording.percent,
        share=wording.share,
        stability_figure=wording.stability_figure,
        stability_word=wording.stability_word,
        whisker=outcomes.whisker,
    )
    environment.globals.update(STABLE_FROM=wording.STABLE_FROM, FAIR_FROM=wording.FAIR_FROM)
    return environment


@cache
def _bundle(folder: str, names: tuple[str, ...], suffix: str) -> Markup:
    root = files("gemsift.report") / folder
    return Markup("\n".join((root / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names))
