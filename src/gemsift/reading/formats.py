"""Choose the reader for the content of a file that holds a table, or lines."""

import io
import re
from dataclasses import replace
from pathlib import PurePath

import polars as pl

from gemsift.errors import InputError
from gemsift.reading.cells import writable_table
from gemsift.reading.decoding import to_utf8
from gemsift.reading.delimited import read_delimited, read_lines
from gemsift.reading.json_text import looks_like_json, read_json
from gemsift.reading.limits import check_shape
from gemsift.reading.records import Records, make_records
from gemsift.reading.workbooks import read_workbook

_DELIMITED = frozenset({".csv", ".tsv", ".tab", ".psv"})
_JSON_LINES = frozenset({".jsonl", ".ndjson"})
_WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
_PARQUET = frozenset({".parquet", ".pq"})
TABLE_SUFFIXES = _DELIMITED | _JSON_LINES | _WORKBOOKS | _PARQUET | {".json"}

OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
_WORKBOOK_STARTS = (b"PK\x03\x04", OLD_OFFICE_START)
_FENCE_START = re.compile(rb"\s*+```\w*+ *+\n")


def format_suffix(name: str) -> str:
    """The suffix that names the format: ".csv" for "Data.CSV.gz"."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_workbook(data: bytes, name: str) -> bool:
    """Many an ".xls" export is really tab-separated text."""
    return data.startswith(_WORKBOOK_STARTS) or (bool(data) and format_suffix(name) in _WORKBOOKS - {".xls"})


def read_content(data: bytes, source: str) -> Records:
    """Read decompressed content. `source` is the file's name, and its suffix the hint to the format."""
    suffix = format_suffix(source)
    if is_workbook(data, source):
        return read_workbook(data, source)
    if (data and suffix in _PARQUET) or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return _read_parquet(data, source)
    text, notes = to_utf8(data, source)
    records = _read_text(text, suffix, source)
    return replace(records, notes=(*notes, *records.notes))


def _read_text(data: bytes, suffix: str, source: str) -> Records:
    if suffix == ".txt":
        return read_lines(data, source)
    data = _without_code_fence(data)
    if suffix in _DELIMITED:
        return read_delimited(data, source)
    if suffix == ".json" or suffix in _JSON_LINES or looks_like_json(data):
        return read_json(data, source, lines=suffix in _JSON_LINES)
    return read_delimited(data, source, or_lines=True)


def _without_code_fence(data: bytes) -> bytes:
    """Data copied from a chat comes in a fence. Its first line stays, blank, to keep line numbers true."""
    start = _FENCE_START.match(data)
    if start and (body := data.rstrip()).endswith(b"\n```"):
        return b"\n" * start[0].count(b"\n") + body[start.end() : -3]
    return data


def _read_parquet(data: bytes, source: str) -> Records:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), source)
        return make_records(writable_table(scan.collect()), source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{source} is not a readable Parquet file. Copy or export it again.") from error
