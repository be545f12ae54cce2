"""Fill the templates, and gather them with the styles and scripts into one file."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gemsift.reading.wording import counted
from gemsift.report import wording
from gemsift.report.colors import group_colors
from gemsift.report.payload import build_payload
from gemsift.results.grouping import Grouping
from gemsift.results.values import clip

# The cards and the data share this. What is left of 10 MB, a common limit for attachments,
# holds the styles, the scripts and the top of the page.
CONTENT_BYTES = 9_000_000
# In cascade order.
STYLES = ("base", "header", "overview", "map", "reader", "cards", "print")
# They share one module scope, and only the last runs anything as it loads.
SCRIPTS = ("dom", "matching", "selection", "reader", "hits", "labels", "map", "gestures", "main")


def render_report(grouping: Grouping) -> str:
    """Return the whole report as one HTML page that needs no network.

    The page holds the documents' text, shortened or sampled where it would pass 10 MB, and
    none of the input's other columns. Write it as UTF-8.
    """
    context = _context(grouping)
    cards = _render("cards.html", context)
    payload = build_payload(grouping, context["colors"], CONTENT_BYTES - len(cards.encode()))
    script = _bundle("scripts", SCRIPTS, "js")
    parts = {
        "cards": Markup(cards),
        "payload": payload,
        "style": _bundle("styles", STYLES, "css"),
        "script": script,
        "script_hash": Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    }
    return _render("report.html", context | parts)


def render_summary(grouping: Grouping) -> str:
    """Return a table of the groups as an HTML fragment with no scripts, for notebooks."""
    return _render("summary.html", _context(grouping))


def _context(grouping: Grouping) -> dict[str, Any]:
    return {
        "run": grouping.run,
        "notes": grouping.notes,
        "quotes": grouping.quotes,
        "groups": grouping.groups,
        "families": grouping.families,
        "group_by_number": {group.group: group for group in grouping.groups},
        "family_by_number": {family.family: family for family in grouping.families},
        "text_columns": [name for name, role in grouping.columns.items() if role == "text"],
        "colors": group_colors(grouping),
    }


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
        share=wording.share,
        stability_figure=wording.stability_figure,
        stability_word=wording.stability_word,
    )
    environment.globals.update(STABLE_FROM=wording.STABLE_FROM, FAIR_FROM=wording.FAIR_FROM)
    return environment


@cache
def _bundle(folder: str, names: tuple[str, ...], suffix: str) -> Markup:
    root = files("gemsift.report") / folder
    return Markup("\n".join((root / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names))
