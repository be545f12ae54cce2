"""A batch of queries, from a file, a table or a list."""

import re

import polars as pl

from gemsift.errors import InputError
from gemsift.jobs.ids import as_ids, check_ids, is_id, named_ids
from gemsift.reading import Data, join_texts, read_records
from gemsift.reading.columns import find_column
from gemsift.reading.prose import is_named_text
from gemsift.reading.wording import excerpt, listed

_HEADER = re.compile(r"\W*q?id\W*[,;\t]\W*(?:text|query)\W*", re.IGNORECASE)


def read_queries(data: Data, notes: list[str]) -> dict[str, str]:
    """Each query's text by its id, which is its number from 1 if it has no other."""
    records = read_records(data)
    notes.extend(records.notes)
    table = _split_lines(records.table, records.source) if records.files else records.table
    text = _text_column(table, records.source)
    if table.width == 1 and not (is_named_text(text) or find_column(table, "query")):
        notes.append(f"Took {excerpt(text)} for a header. If it is a query, save the list as a .txt file.")
    others = table.drop(text)
    id = next((name for name in named_ids(others) if name != "file"), None)
    if id is None and others.width == 1 and is_id(others.to_series()):
        id = others.columns[0]
    if id is not None:
        check_ids(table[id], "query", "")
    elif records.files:
        notes.append("The queries go by their row numbers, from 1, since no column is named id.")
    ids = map(str, range(1, table.height + 1)) if id is None else as_ids(table[id]).to_list()
    return dict(zip(ids, join_texts(table, [text]).to_list(), strict=True))


def _split_lines(table: pl.DataFrame, source: str) -> pl.DataFrame:
    """Test collections often keep an id, a tab and the query on each line of a .txt file."""
    if table.columns != ["text"] or table["text"].dtype != pl.String:
        return table
    lines = table["text"].drop_nulls().str.strip_chars()
    lines = lines.filter(lines != "")
    has_header = bool(len(lines) and _HEADER.fullmatch(lines[0]))
    if len(lines) and lines.str.contains(r"^\S+\t").all():
        return (
            lines.slice(int(has_header))
            .str.splitn("\t", 2)
            .struct.rename_fields(["id", "text"])
            .struct.unnest()
        )
    if has_header:
        raise InputError(f"{source} starts like a table, but is read as one query a line. Name it .csv.")
    return table


def _text_column(table: pl.DataFrame, source: str) -> str:
    free = [name for name in table.columns if name not in named_ids(table)]
    named = [name for key in ("text", "query") if (name := find_column(table, key))]
    named += [name for name in free if is_named_text(name)]
    if named or (free and (len(free) == 1 or table.width == 2)):
        return named[0] if named else free[-1]
    raise InputError(
        f"--queries: {source} has the columns {listed(table.columns)}. "
        'Name the one that holds the queries "text", and the one that names them "id".'
    )
