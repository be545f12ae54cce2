"""Runs and relevance judgements, from files, tables or dicts, as one kind of table."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import polars as pl

from gemsift.errors import InputError
from gemsift.reading.cells import table_from_columns
from gemsift.reading.decoding import display_name, read_file, to_utf8
from gemsift.reading.delimited import read_delimited
from gemsift.reading.fields import NUMBER, Field
from gemsift.reading.formats import format_suffix, read_content
from gemsift.reading.inputs import read_records, standard_input
from gemsift.reading.numbers import parse_numbers
from gemsift.reading.objects import as_list
from gemsift.reading.records import Records, make_records
from gemsift.reading.tallies import Tally
from gemsift.reading.trec import QRELS, RUN, SHORT_QRELS, Layout, find_layout, read_trec
from gemsift.reading.wording import excerpt, listed

# Likeliest first, and without case or punctuation: those of gemsift, ir-measures, BEIR, PyTerrier and ranx.
_QUERY = ("queryid", "qid", "query", "topicid", "topic")
_DOC = ("docid", "documentid", "docno", "corpusid", "pid", "id", "document", "doc", "row")
_BINARY_STARTS = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class _Role:
    """What a run has where judgements have something else."""

    name: str
    layouts: tuple[Layout, ...]
    values: tuple[str, ...]

    @property
    def line(self) -> str:
        return " ".join(self.layouts[0].fields)


_RUN = _Role("the run", (RUN,), ("score", "similarity", "rank"))
_QRELS = _Role(
    "the judgements", (QRELS, SHORT_QRELS), ("relevance", "grade", "rel", "relevant", "score", "label")
)


def read_run(data: Any) -> Records:
    """A table of `query`, `doc` and `value`, which is higher for a better hit. A null `doc` is no hit."""
    return _read(hits if isinstance(hits := getattr(data, "hits", None), pl.DataFrame) else data, _RUN)


def read_qrels(data: Any) -> Records:
    """A table of `query`, `doc` and `value`, a whole grade. A null `doc` is a query with no judgement."""
    records = _read(data, _QRELS)
    value = pl.col("value")
    if (wrong := records.table.filter((value != value.floor()) | value.is_infinite())).height:
        query, doc, grade = wrong.row(0)
        raise InputError(
            f'In {records.source}, document "{doc}" has the grade {grade:g} for query "{query}". Grades are '
            "whole numbers, and 1 or more is relevant. If this is the run, swap the two."
        )
    return records


def respelled(run: pl.DataFrame, qrels: pl.DataFrame) -> pl.DataFrame:
    """The run, with ids that hold spaces written as the judgements write them: TREC's lines need %20."""
    for column in ("query", "doc"):
        ids = set(qrels[column].filter(qrels[column].str.contains(r"\s|%20")))
        others = {unquote(id) if id.split() == [id] else quote(id): id for id in sorted(ids)}
        if others := {other: id for other, id in others.items() if other not in ids}:
            run = run.with_columns(pl.col(column).replace(others))
    return run


def _read(data: Any, role: _Role) -> Records:
    if isinstance(data, str | os.PathLike):
        return _read_path(os.fspath(data), role)
    if isinstance(data, Mapping) and not (_find(data, _QUERY) and _find(data, _DOC)):
        return _from_table(make_records(_from_queries(data, role), role.name), role)
    if not (isinstance(data, Mapping) or hasattr(data, "columns")):
        data = [item._asdict() if hasattr(item, "_asdict") else item for item in as_list(data)]
    return _from_table(replace(read_records(data), source=role.name), role)


def _read_path(given: str, role: _Role) -> Records:
    path = Path(given).expanduser()
    if given != "-" and (not path.exists() or path.is_dir()):
        raise InputError(f'There is no file "{given}" to read {role.name} from. Check the path.')
    source = "standard input" if given == "-" else display_name(path.name)
    content = standard_input() if given == "-" else read_file(path, source)
    if not content or content.isspace():
        raise InputError(f"{source} is empty, and should hold {role.name}.")
    text, notes = (b"", []) if content.startswith(_BINARY_STARTS) else to_utf8(content, source)
    if layout := find_layout(text):
        if layout not in role.layouts:
            raise InputError(
                f'{source} should hold {role.name}, with lines of "{role.line}", but its lines have '
                f"{len(layout.fields)} fields. The run comes first, and the judgements after --qrels."
            )
        return make_records(read_trec(text, layout, source), source, notes=notes)
    if (table := _from_json(text, role)) is not None:
        return _from_table(make_records(table, source, notes=notes), role)
    # By its name, a .txt file would be read as a text a line.
    plain = format_suffix(source) == ".txt"
    records = read_delimited(text, source) if plain else read_content(content, source)
    trimmed = records.table.with_columns(pl.col(pl.String).str.strip_chars())
    return _from_table(replace(records, table=trimmed), role)


def _from_json(text: bytes, role: _Role) -> pl.DataFrame | None:
    """The few fields that matter of sound JSON Lines, or one object of queries; None for anything else."""
    if not text.startswith(b"{"):
        return None
    try:
        end = text.find(b"\n")
        first = json.loads(text[:end] if end > 0 and text[end - 1 : end] == b"}" else text)
        query, doc, value = (_find(first, names) for names in (_QUERY, _DOC, role.values))
        if query and doc and value and not isinstance(first[query], list | dict):
            return pl.read_ndjson(text, schema={query: pl.String, doc: pl.String, value: pl.Float64})
        return None if query and doc else _from_queries(json.loads(text), role)
    except ValueError, RecursionError, pl.exceptions.PolarsError:
        return None


def _from_queries(data: Mapping[Any, Any], role: _Role) -> pl.DataFrame:
    """From each query's dict of scores or grades, or its list of documents: ranked, or all relevant."""
    if not data:
        raise InputError(f"There is no query in {role.name}. Give at least one.")
    groups = [_documents(query, docs, role) for query, docs in data.items()]
    queries = table_from_columns([("query", [str(query) for query in data])]).to_series()
    return table_from_columns(
        [
            ("query", queries.gather(np.repeat(np.arange(len(groups)), [len(docs) for docs, _ in groups]))),
            ("doc", _column(reduce(iadd, (docs for docs, _ in groups), []), pl.String)),
            ("score", _column(reduce(iadd, (values for _, values in groups), []), pl.Float64)),
        ]
    )


def _documents(query: Any, docs: Any, role: _Role) -> tuple[Any, Any]:
    if isinstance(docs, str) or not isinstance(docs, Iterable) or (role is _RUN and isinstance(docs, Set)):
        raise InputError(
            f'In {role.name}, query "{query}" holds a value of type {type(docs).__name__}. '
            "Give each query a dict of documents and their numbers, or a list of documents."
        )
    if isinstance(docs, Mapping):
        return (docs.keys(), docs.values()) if docs else ([None], [0.0])
    docs = list(docs) or [None]
    return docs, range(len(docs), 0, -1) if role is _RUN else [1.0] * len(docs)


def _column(values: list[Any], likely: Any) -> pl.Series | list[Any]:
    """Polars takes values of the one likely type far faster than the general reader does."""
    try:
        return pl.Series(values, dtype=likely)
    except TypeError, ValueError, pl.exceptions.PolarsError:
        return values


def _from_table(records: Records, role: _Role) -> Records:
    table, source = records.table, records.source
    if records.problems.count():
        row = int(records.readable.argmin())
        raise InputError(
            f"In {source}, row {row + 1:,} could not be read: {records.problems[row]}. Correct it."
        )
    query, doc, value = (_find(table.columns, names) for names in (_QUERY, _DOC, role.values))
    if query is None or doc is None:
        raise InputError(
            f'{source} should hold {role.name}: TREC\'s lines of "{role.line}", or a table with the '
            f'columns "query_id", "doc_id" and "{role.values[0]}". It has {listed(table.columns, 12)}.'
        )
    queries, docs, notes = _ids(table[query]), _ids(table[doc]), records.notes
    if queries.has_nulls():
        raise InputError(
            f'In {source}, row {queries.is_null().arg_true()[0] + 1:,} has no "{query}". Fill it in.'
        )
    if value is not None:
        values = _numbers(table[value], docs, source) * (-1 if _find([value], ("rank",)) else 1)
    elif role is _RUN:
        values = -table.select(pl.int_range(pl.len()).over(query)).to_series().cast(pl.Float64)
        notes += (f"There is no score or rank in {source}, so its order is the ranking.",)
    else:
        values = pl.repeat(1.0, table.height, eager=True)
        notes += (f'There is no "relevance" in {source}, so every document in it counts as relevant.',)
    return replace(records, table=pl.DataFrame({"query": queries, "doc": docs, "value": values}), notes=notes)


def _find(columns: Iterable[Any], names: tuple[str, ...]) -> str | None:
    keys = {re.sub(r"[\s_-]", "", name.casefold()): name for name in columns if isinstance(name, str)}
    return next((keys[name] for name in names if name in keys), None)


def _ids(cells: pl.Series) -> pl.Series:
    """Ids are compared as text. A spreadsheet's 12.0 is the id 12."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String)


def _numbers(cells: pl.Series, docs: pl.Series, source: str) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False).fill_nan(None)
    if cells.dtype == pl.String and values.null_count() > cells.null_count():
        # As a spreadsheet saves them: with a decimal comma, say, or as TRUE and FALSE.
        written = cells.str.to_lowercase().replace({"true": "1", "false": "0"})
        parsed = parse_numbers(Tally(written), Field(cells.name, NUMBER), learn=True)
        values = pl.Series(parsed.settled().values, nan_to_null=True)
    if (wrong := values.is_null() & docs.is_not_null()).any():
        row = wrong.arg_true()[0]
        found = "empty" if cells[row] is None else excerpt(str(cells[row]))
        raise InputError(
            f'In {source}, the "{cells.name}" of row {row + 1:,} is {found}. It must be a number.'
        )
    return values
