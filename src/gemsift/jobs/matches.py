"""What a search found, and the forms that it is written in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import numpy as np
import polars as pl

from gemsift.compute.arrays import Floats, Ints
from gemsift.retrieval.snippets import Snippet

_SPACE = re.compile(r"\s")
# Python's splitlines and some terminals act on these, which JSON would leave as they are.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """The hits of some queries.

    Attributes:
        queries: Each query's text, by its id.
        rows: (queries, top) documents from 0, or -1, as `Index.search` gives them; and their `scores`.
        hits: One row a hit: `query`, `rank`, `id`, `row` (from 1) and `score`.
        columns: The hits' other columns, row for row.
        snippets: One for each hit, unless the format was "trec"; and `titles`, if the documents have them.
        rank: The name of the rank.
        notes: Sentences on how the queries were read and answered.
    """

    queries: dict[str, str]
    rows: Ints
    scores: Floats
    hits: pl.DataFrame
    columns: pl.DataFrame
    snippets: list[Snippet]
    titles: list[Snippet]
    rank: str
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`hits`, then `snippet`, then `columns`, with `_input` added to a name that is taken."""
        table = self.hits.clone()
        if len(self.snippets) == table.height:
            table = table.with_columns(
                snippet=pl.Series([own.text for own in self.snippets], dtype=pl.String)
            )
        for column in self.columns:
            name = column.name
            while name in table.columns:
                name += "_input"
            table = table.with_columns(column.alias(name))
        return table

    def __len__(self) -> int:
        return self.hits.height

    def __repr__(self) -> str:
        return repr(self.table)

    def as_jsonl(self) -> str:
        lines = (json.dumps(record, ensure_ascii=False) for record in self._records())
        return _UNSAFE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", "".join(f"{line}\n" for line in lines))

    def as_trec(self) -> str:
        """A run file. White space would split a field, so an id that holds any is percent-encoded."""
        ids = [map(_field, self.hits[name].to_list()) for name in ("query", "id")]
        fields = zip(*ids, self.hits["rank"].to_list(), self.hits["score"].to_list(), strict=True)
        return "".join(
            f"{query} Q0 {id} {at} {score:.9g} gemsift-{self.rank}\n" for query, id, at, score in fields
        )

    def _records(self) -> Iterator[dict[str, Any]]:
        # Polars knows how to write dates, decimals and NaN.
        others = json.loads(self.columns.write_json()) if self.columns.width else [{}] * len(self)
        for at, (hit, columns) in enumerate(zip(self.hits.iter_rows(named=True), others, strict=True)):
            if self.snippets:
                hit |= {"snippet": self.snippets[at].text, "highlights": self.snippets[at].highlights}
            yield hit | {"columns": columns}


def hit_table(query_ids: list[str], rows: Ints, scores: Floats, ids: pl.Series | None) -> pl.DataFrame:
    """`ids` holds every document's, or is None if they go by their rows."""
    queries, ranks = np.nonzero(rows >= 0)
    found = rows[queries, ranks]
    return pl.DataFrame(
        {
            "query": pl.Series(query_ids, dtype=pl.String).gather(queries),
            "rank": ranks + 1,
            "id": pl.Series(found + 1).cast(pl.String) if ids is None else ids.gather(found),
            "row": found + 1,
            "score": scores[queries, ranks],
        }
    )


def _field(id: str) -> str:
    return id if id.isprintable() and not _SPACE.search(id) else quote(id)
