"""Fill a template, and bundle styles and scripts."""

import base64
import hashlib
import os
from contextlib import suppress
from functools import cache
from importlib.resources import files
from importlib.util import cache_from_source
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from gemsift.reading.wording import counted
from gemsift.report import outcomes, wording
from gemsift.results.values import clip


class _Compiled(FileSystemBytecodeCache):
    """Keeps the compiled templates beside Python's own bytecode, if that folder can be written."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def assets_of(styles: tuple[str, ...], scripts: tuple[str, ...]) -> dict[str, Any]:
    script = _bundle("scripts", scripts, "js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {"style": _bundle("styles", styles, "css"), "script": script, "script_hash": Markup(digest)}


def fill(template: str, context: dict[str, Any]) -> str:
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
        bytecode_cache=_Compiled(os.path.dirname(cache_from_source(__file__))),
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
