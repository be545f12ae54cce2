"""The data that the page's scripts read, as JSON that fits a budget of bytes."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gemsift.compute.spool import slices
from gemsift.reading.guide import ROW_FIELDS, Guide
from gemsift.report import records
from gemsift.results.grouping import LEFT_OUT, Grouping
from gemsift.results.guide_text import guide_text
from gemsift.results.segments import Segmentation

# Lengths in characters to cut documents to, tried in turn before any row is left out.
# The last still gives a paragraph to read and search.
LENGTHS = (20_000, 8_000, 4_000, 2_000, 1_000, 500)
# Tried only when the rows that must stay are too large by themselves.
LAST_RESORT_LENGTHS = (250, 120, 60, 30, 10)
# What a row costs beside its text: its numbers, its empty note and the punctuation.
ROW_BYTES = 26
# Likewise a sentence, and a record's level of one category.
SENTENCE_BYTES, LEVEL_BYTES = 36, 2
# More points than this only paint over each other, and would crowd out the text.
MOST_POINTS = 40_000
# Set-aside rows are rare, so an even sample of all rows could miss every one of them.
SET_ASIDE_KEPT = 500
# Map positions are whole numbers up to this: under a pixel apart until the deepest zooms.
GRID = 9_999


@dataclass(frozen=True)
class Payload:
    """JSON that is safe inside a script element, and what was left out of it.

    Attributes:
        rows: Rows embedded, of the `picked` that --where left.
        shortened: How many of them were cut, to `length` characters.
        points: Points on the map.
    """

    json: str
    rows: int = 0
    picked: int = 0
    shortened: int = 0
    length: int = 0
    points: int = 0


def editable(result: Grouping | Segmentation, with_records: bool) -> bool:
    """A guide without its references to rows would quietly undo the edits that they made."""
    entries = result.review.guide.groups
    return with_records or not any(getattr(entry, name) for entry in entries for name in ROW_FIELDS)


def bare_payload(result: Grouping | Segmentation, colors: Mapping[int, str], with_records: bool) -> Payload:
    """Embed the groups and the guide; with records, also the rows that a table's report shows."""
    rows: set[int | None] = set()
    if with_records and isinstance(result, Segmentation):
        rows = {row for own in result.groups for row in (*own.examples, own.borderline)}
        rows |= {own.row for own in records.strays(result)}
    shown = result.assignments.select("row", "group", **records.references(result) if rows else {})
    shown = shown.filter(pl.col("row").is_in(sorted(filter(None, rows))))
    body = {"documents": shown, "strays": [own.row for own in records.strays(result) if rows]}
    return Payload(_object(_head(result, colors, with_records) | body).decode())


def build_payload(grouping: Grouping, colors: Mapping[int, str], budget: int) -> Payload:
    """Embed the groups, the guide, the map and as much of the documents as fits in `budget` bytes."""
    categories, points = records.categories(grouping), _points(grouping)
    documents, sentences = _documents(grouping, len(categories)), _sentences(grouping, points)
    required = _required(grouping, documents, points["row"])
    anchors = _on_grid(grouping.map.anchors).tolist()
    head = _head(grouping, colors, True) | {"grid": GRID, "anchors": anchors, "map": points}
    allowance = budget - (fixed := len(_object(head)))
    while True:
        keep, length = _plan(documents, required, allowance)
        kept = documents.filter(keep)
        shown = _shorten(kept, length)
        places = shown["row"].to_numpy() - 1
        body = {"categories": [own | {"codes": codes[places].tolist()} for own, codes in categories]}
        whole = _object(head | body | _units(shown, sentences, length))
        if len(whole) <= budget or allowance <= 0:
            break
        # Escapes and notes make some rows larger than planned: aim lower by that much.
        allowance = int(allowance * 0.95 * (budget - fixed) / (len(whole) - fixed))
    shortened = int((kept["characters"] > length).sum())
    return Payload(whole.decode(), kept.height, documents.height, shortened, length, points.height)


def _head(result: Grouping | Segmentation, colors: Mapping[int, str], with_records: bool) -> dict[str, Any]:
    groups = [
        {
            "group": group.group,
            "name": group.name,
            "size": group.size,
            "color": colors[group.group],
            "terms": list(dict.fromkeys(group.terms + group.frequent_terms)),
            "subgroups": [
                {"subgroup": part.subgroup, "name": part.name, "size": part.size, "terms": part.terms}
                for part in group.subgroups
            ],
        }
        for group in result.groups
    ]
    run = result.run
    return {
        "groups": groups,
        "families": [{"size": own.size, "groups": own.groups} for own in result.families],
        "run": {"source": run.source, "grouped": run.grouped, "unit": run.unit},
        "table": isinstance(result, Segmentation),
        "records": with_records,
        "guide": result.review.guide.as_table() if editable(result, with_records) else None,
        "preamble": guide_text(Guide(), {}),
    }


def _documents(grouping: Grouping, categories: int) -> pl.DataFrame:
    """The records that --where picked, with what each would cost."""
    table = records.verdicts(grouping.assignments, "row")
    table = table.with_columns(text=grouping.texts.fill_null(""), **records.references(grouping))
    overhead = pl.lit(ROW_BYTES + LEVEL_BYTES * categories)
    if "id" in table.columns:
        overhead += pl.col("id").str.len_bytes().fill_null(2) + 3
    if grouping.sentences is not None:
        overhead += pl.Series(SENTENCE_BYTES * np.bincount(grouping.sentences["row"].to_numpy())[1:])
    lengths = pl.concat([run["text"].str.len_chars() for run in slices(table.select("text"))])
    table = table.with_columns(characters=lengths, bytes=table["text"].str.len_bytes(), overhead=overhead)
    return table.filter(pl.col("note").ne_missing(LEFT_OUT))


def _sentences(grouping: Grouping, points: pl.DataFrame) -> pl.DataFrame | None:
    if grouping.sentences is None:
        return None
    shown = [place for place in records.shown_places(grouping) if place[1]]
    places = np.array([*points.select("row", "sentence").rows(), *shown], np.int64).reshape(-1, 2)
    table = records.verdicts(grouping.sentences, "row", "sentence")
    own = table.select("row", "sentence").to_numpy().astype(np.int64)
    required = np.isin(own[:, 0] << 32 | own[:, 1], places[:, 0] << 32 | places[:, 1])
    return table.with_columns(text=grouping.sentences["text"], required=required)


def _units(shown: pl.DataFrame, sentences: pl.DataFrame | None, length: int) -> dict[str, pl.DataFrame]:
    if sentences is None:
        return {"documents": shown}
    own = sentences.filter(pl.col("row").is_in(shown["row"].implode()))
    return {
        "documents": shown.drop("group", "subgroup", "confidence", "note"),
        "sentences": records.located(own, dict(shown.select("row", "text").iter_rows()), length),
    }


def _points(grouping: Grouping) -> pl.DataFrame:
    chosen = _evenly(np.arange(len(grouping.map.rows)), MOST_POINTS)
    cells, rows = _on_grid(grouping.map.positions[chosen]), grouping.map.rows[chosen]
    places = pl.DataFrame({"row": rows})
    if grouping.sentences is not None:
        places = grouping.sentences.select("row", "sentence")[rows - 1]
    return places.with_columns(x=cells[:, 0], y=cells[:, 1])


def _required(grouping: Grouping, documents: pl.DataFrame, mapped: pl.Series) -> NDArray[np.bool_]:
    """Mark the rows that sampling must keep: mapped, quoted, and some of the set-aside."""
    rows, quoted = documents["row"].to_numpy(), [row for row, _ in records.shown_places(grouping)]
    required = np.isin(rows, mapped.to_numpy()) | np.isin(rows, quoted)
    required[_evenly(np.flatnonzero(documents["group"].is_null().to_numpy()), SET_ASIDE_KEPT)] = True
    return required


def _plan(
    documents: pl.DataFrame, required: NDArray[np.bool_], allowance: int
) -> tuple[NDArray[np.bool_], int]:
    """Choose the rows to keep and the length to cut them to: shorten first, then sample."""
    characters = np.maximum(documents["characters"].to_numpy(), 1)
    sizes, overheads = documents["bytes"].to_numpy(), documents["overhead"].to_numpy()

    def costs(length: int) -> NDArray[np.float64]:
        return overheads + sizes * np.minimum(1.0, length / characters)

    for length in (int(characters.max()), *LENGTHS):
        if costs(length).sum() <= allowance:
            return np.ones_like(required), length
    for length in (LENGTHS[-1], *LAST_RESORT_LENGTHS):
        spare = allowance - costs(length)[required].sum()
        if spare >= 0:
            break
    keep, optional = required.copy(), np.flatnonzero(~required)
    if spare > 0 and len(optional):
        keep[_evenly(optional, int(spare / costs(length)[optional].mean()))] = True
    return keep, length


def _shorten(documents: pl.DataFrame, length: int) -> pl.DataFrame:
    text = pl.col("text")
    cut = pl.when(pl.col("characters") > length).then(text.str.slice(0, length) + "…").otherwise(text)
    shortened = pl.concat(run.with_columns(text=cut) for run in slices(documents))
    return shortened.drop("characters", "bytes", "overhead")


def _evenly(items: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    if len(items) <= most:
        return items
    return items[np.linspace(0, len(items) - 1, most).astype(np.intp)]


def _on_grid(positions: NDArray[np.float32]) -> NDArray[np.int32]:
    return np.rint(positions * GRID).astype(np.int32)


def _object(fields: Mapping[str, Any]) -> bytes:
    """Without "<", nothing in the JSON can close its script element or open a comment."""
    members = (b'"%b":%b' % (name.encode(), _json(value)) for name, value in fields.items())
    return (b"{%b}" % b",".join(members)).replace(b"<", rb"\u003c")


def _json(value: Any) -> bytes:
    """A table becomes one array a column, which spares each row its keys."""
    if not isinstance(value, pl.DataFrame):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=int).encode()
    buffer = io.BytesIO()
    value.select(pl.all().implode()).write_ndjson(buffer)
    return buffer.getvalue()
