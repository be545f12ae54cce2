"""TREC's files of runs and judgements: a line a document, with fields between white space."""

import re
from dataclasses import dataclass

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.wording import counted, excerpt

_FIRST_LINE = re.compile(rb"\s*+([^\n]{0,4096})")
_NUMBER = re.compile(rb"[+-]?(?:[0-9]+\.?[0-9]*(?:e[+-]?[0-9]+)?|\.[0-9]+|inf(?:inity)?|nan)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The names of a line's fields. The query comes first; `doc` and `value` are places."""

    fields: tuple[str, ...]
    doc: int
    value: int


RUN = Layout(("query", "Q0", "document", "rank", "score", "tag"), 2, 4)
QRELS = Layout(("query", "0", "document", "grade"), 2, 3)
SHORT_QRELS = Layout(("query", "document", "grade"), 1, 2)


def find_layout(text: bytes) -> Layout | None:
    """The layout that the first line fits. None for a header, JSON or CSV."""
    cells = (_FIRST_LINE.match(text) or [b"", b""])[1].split()
    if not cells or cells[0].startswith((b"{", b"[")):
        return None
    layouts = (own for own in (RUN, QRELS, SHORT_QRELS) if len(own.fields) == len(cells))
    return next((own for own in layouts if _NUMBER.fullmatch(cells[own.value])), None)


def read_trec(text: bytes, layout: Layout, source: str) -> pl.DataFrame:
    """`query`, `doc` and `value` of each line of UTF-8 text. Blank lines are skipped."""
    text = text.replace(b"\t", b" ") if b"\t" in text else text
    table = _read_regular(text, layout)
    return _read_ragged(text, layout, source) if table is None else table


def _read_regular(text: bytes, layout: Layout) -> pl.DataFrame | None:
    """The quick way, for one space between fields and no mistake; else None."""
    width = len(layout.fields)
    names = {0: "query", layout.doc: "doc", layout.value: "value"}
    schema = {names.get(at, str(at)): pl.Float64 if at == layout.value else pl.String for at in range(width)}
    try:
        table = pl.read_csv(text, has_header=False, separator=" ", quote_char=None, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    if any(table.null_count().row(0)) or table["value"].is_nan().any():
        return None
    return table.select(*names.values())


def _read_ragged(text: bytes, layout: Layout, source: str) -> pl.DataFrame:
    lines = pl.read_csv(
        text,
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"text": pl.String},
        encoding="utf8-lossy",
    )
    cells = pl.col("cells").list
    table = (
        lines.with_row_index("line", 1)
        .with_columns(cells=pl.col("text").str.extract_all("[^ ]+"))
        .filter(cells.len() > 0)
        .with_columns(
            query=cells.first(),
            doc=cells.get(layout.doc, null_on_oob=True),
            value=cells.get(layout.value, null_on_oob=True).cast(pl.Float64, strict=False).fill_nan(None),
        )
    )
    wrong = table.filter((cells.len() != len(layout.fields)) | pl.col("value").is_null())
    if wrong.height:
        line, content, found = wrong.select("line", "text", cells.len()).row(0)
        fault = f"has {counted(found, 'field')}" if found != len(layout.fields) else "lacks a number"
        raise InputError(
            f"{source}, line {line:,}: {excerpt(content)} {fault}. "
            f'Each line should be "{" ".join(layout.fields)}", with no space inside an id.'
        )
    return table.select("query", "doc", "value")
