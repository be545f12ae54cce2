"""The data that the page's scripts read, as JSON that fits a budget of bytes."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gemsift.results.grouping import Grouping

# Lengths in characters to cut documents to, tried in turn before any row is left out.
# The last still gives a paragraph to read and search.
LENGTHS = (20_000, 8_000, 4_000, 2_000, 1_000, 500)
# Tried only when the rows that must stay are too large by themselves.
LAST_RESORT_LENGTHS = (250, 120, 60, 30, 10)
# What a row costs beside its text: its numbers, its empty note and the punctuation.
ROW_BYTES = 26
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
        rows: Rows embedded.
        shortened: How many of them were cut, to `length` characters.
        points: Points on the map.
    """

    json: str
    rows: int
    shortened: int
    length: int
    points: int


def build_payload(grouping: Grouping, colors: Mapping[int, str], budget: int) -> Payload:
    """Embed the groups, the map and as much of the documents as fits in `budget` bytes."""
    documents = _documents(grouping)
    points = _points(grouping)
    required = _required(grouping, documents, points["row"])
    head = b'{"groups":%b,"grid":%d,"map":%b' % (_groups_json(grouping, colors), GRID, _columns_json(points))
    room = allowance = budget - len(head)
    while True:
        keep, length = _plan(documents, required, allowance)
        kept = documents.filter(keep)
        body = _columns_json(_shorten(kept, length))
        if len(body) <= room or allowance <= 0:
            break
        # Escapes and notes make some rows larger than planned: aim lower by that much.
        allowance = int(allowance * 0.95 * room / len(body))
    shortened = int((kept["characters"] > length).sum())
    whole = b'%b,"documents":%b}' % (head, body)
    return Payload(whole.decode(), kept.height, shortened, length, points.height)


def _documents(grouping: Grouping) -> pl.DataFrame:
    """Only named columns are taken, so that the input's other columns cannot reach the page."""
    return grouping.assignments.select(
        "row",
        "group",
        "subgroup",
        confidence=(pl.col("confidence").cast(pl.Float64) * 100).round().cast(pl.Int16, strict=False),
        note=pl.when(pl.col("group").is_null()).then(pl.col("note").cast(pl.String)),
        text=grouping.texts.fill_null(""),
    ).with_columns(characters=pl.col("text").str.len_chars(), bytes=pl.col("text").str.len_bytes())


def _points(grouping: Grouping) -> pl.DataFrame:
    chosen = _evenly(np.arange(len(grouping.map.rows)), MOST_POINTS)
    cells = _on_grid(grouping.map.positions[chosen])
    return pl.DataFrame({"row": grouping.map.rows[chosen], "x": cells[:, 0], "y": cells[:, 1]})


def _required(grouping: Grouping, documents: pl.DataFrame, mapped: pl.Series) -> NDArray[np.bool_]:
    """Mark the rows that sampling must keep: mapped, quoted, and some of the set-aside."""
    rows = documents["row"].to_numpy()
    required = np.isin(rows, mapped.to_numpy()) | np.isin(
        rows, [row for own in grouping.groups for part in (own, *own.subgroups) for row in part.examples]
    )
    required[_evenly(np.flatnonzero(documents["group"].is_null().to_numpy()), SET_ASIDE_KEPT)] = True
    return required


def _plan(
    documents: pl.DataFrame, required: NDArray[np.bool_], allowance: int
) -> tuple[NDArray[np.bool_], int]:
    """Choose the rows to keep and the length to cut them to: shorten first, then sample."""
    characters = np.maximum(documents["characters"].to_numpy(), 1)
    sizes = documents["bytes"].to_numpy()

    def costs(length: int) -> NDArray[np.float64]:
        return ROW_BYTES + sizes * np.minimum(1.0, length / characters)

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
    return documents.with_columns(text=cut).drop("characters", "bytes")


def _evenly(items: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    if len(items) <= most:
        return items
    return items[np.linspace(0, len(items) - 1, most).astype(np.intp)]


def _on_grid(positions: NDArray[np.float32]) -> NDArray[np.int32]:
    return np.rint(positions * GRID).astype(np.int32)


def _groups_json(grouping: Grouping, colors: Mapping[int, str]) -> bytes:
    groups = [
        {
            "group": group.group,
            "name": group.name,
            "size": group.size,
            "color": colors[group.group],
            "anchor": anchor,
            "terms": list(dict.fromkeys(group.terms + group.frequent_terms)),
            "subgroups": [
                {"subgroup": part.subgroup, "name": part.name, "size": part.size, "terms": part.terms}
                for part in group.subgroups
            ],
        }
        for group, anchor in zip(grouping.groups, _on_grid(grouping.map.anchors).tolist(), strict=True)
    ]
    return _inert(json.dumps(groups, ensure_ascii=False, separators=(",", ":"), default=int).encode())


def _columns_json(table: pl.DataFrame) -> bytes:
    """One array a column, which spares each row its keys."""
    buffer = io.BytesIO()
    table.select(pl.all().implode()).write_ndjson(buffer)
    return _inert(buffer.getvalue())


def _inert(text: bytes) -> bytes:
    """Without "<", nothing in the JSON can close its script element or open a comment."""
    return text.replace(b"<", rb"\u003c")
