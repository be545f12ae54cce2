"""The records as the page may hold them. Only named columns are taken, so that no other can reach it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gemsift.reading.fields import CHOICES, Column
from gemsift.results.contrasts import Breakdown
from gemsift.results.grouping import Grouping
from gemsift.results.review import Stray
from gemsift.results.segments import Segmentation


def verdicts(table: pl.DataFrame, *places: str) -> pl.DataFrame:
    """What became of each record or sentence."""
    return table.select(
        *places,
        "group",
        "subgroup",
        confidence=(pl.col("confidence").cast(pl.Float64) * 100).round().cast(pl.Int16, strict=False),
        note=pl.when(pl.col("group").is_null()).then(pl.col("note").cast(pl.String)),
    )


def references(result: Grouping | Segmentation) -> dict[str, pl.Series]:
    """The `id` column, if a guide uses ids. It is null where an id would not single out one record."""
    if result.review.ids is None:
        return {}
    ids = result.review.ids.cast(pl.String).str.strip_chars()
    content = result.texts.hash() if isinstance(result, Grouping) else pl.int_range(len(ids), eager=True)
    usable = (pl.col("id") != "") & (pl.col("content").n_unique().over("id") == 1)
    return {"id": pl.DataFrame({"id": ids, "content": content}).select(pl.when(usable).then("id"))["id"]}


def strays(result: Grouping | Segmentation) -> tuple[Stray, ...]:
    """In the order of the page."""
    review = result.review
    return (*(review.changes.strays if review.changes else ()), *review.least_fitting)


def shown_places(grouping: Grouping) -> Iterator[tuple[int, int | None]]:
    """The row and sentence of everything that the page quotes."""
    for group in grouping.groups:
        quotes = (*group.quotes, *(own for part in group.subgroups for own in part.quotes))
        yield from ((own.row, own.sentence) for own in quotes)
        yield from ((own.row, None) for own in group.summary)
    yield from ((own.row, own.sentence) for own in strays(grouping))


def categories(grouping: Grouping) -> list[tuple[dict[str, Any], NDArray[np.int64]]]:
    """Each breakdown that has levels, and every record's place in those: -1 for none."""
    columns = {column.field.name: column for column in grouping.review.columns}
    grouped = grouping.assignments["group"].is_not_null().to_numpy()
    return [
        (
            {"column": at, "name": own.column, "levels": [level.name for level in own.levels]},
            _level_codes(own, columns[own.column], grouped),
        )
        for at, own in enumerate(grouping.review.contrasts.breakdowns)
        if own.levels
    ]


def _level_codes(breakdown: Breakdown, column: Column, grouped: NDArray[np.bool_]) -> NDArray[np.int64]:
    known = grouped & np.isfinite(column.values)
    codes = np.full(len(known), -1)
    if column.field.kind in CHOICES:
        places = {value: at for at, level in enumerate(breakdown.levels) for value in level.values}
        by_value = np.array([places.get(value, len(breakdown.levels) - 1) for value in column.field.levels])
        codes[known] = by_value[column.values[known].astype(np.intp)]
    else:
        # A scale's levels are its distinct values, rising.
        codes[known] = np.unique(column.values[known], return_inverse=True)[1]
    return codes


def located(sentences: pl.DataFrame, texts: dict[int, str], length: int) -> pl.DataFrame:
    """The sentences as stretches of their records' `texts`, so that the page holds each word once.

    One that is not there keeps its own text, unless its record was cut and it is not `required`.
    """
    starts, last_row, offset = [], 0, 0
    for row, sentence in sentences.select("row", "text").iter_rows():
        start = texts[row].find(sentence, offset if row == last_row else 0)
        offset = start + len(sentence) if start >= 0 else offset * (row == last_row)
        last_row = row
        starts.append(start)
    lost, text = pl.col("start") < 0, pl.col("text")
    cut = pl.col("row").is_in([row for row, own in texts.items() if len(own) > length])
    return (
        sentences.with_columns(start=pl.Series(starts, dtype=pl.Int64))
        .filter(pl.col("required") | ~(lost & cut))
        .with_columns(length=text.str.len_chars(), text=pl.when(lost).then(text.str.slice(0, length)))
        .drop("required")
    )
